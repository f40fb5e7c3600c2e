"""The browser's half of the protocol, on a minimal widget and a slowed kernel."""

import pytest
from playwright.sync_api import expect

WIDGET_CODE = '''
import pydantic
from workbench import WorkbenchError
from workbench.views.protocol.widget import *

class WordState(pydantic.BaseModel, frozen=True):
    words: tuple[str, ...] = ()
    title: str = ""

class WordWidget(StatefulWidget[WordState]):
    _esm = PROTOCOL_SCRIPT + "export default defineWidget('words');"
    _css = PROTOCOL_STYLE
    ACTIONS = frozenset({"add_word", "remove_word", "set_title"})

    def add_word(self, word):
        self.commit_state(self.state.model_copy(update={"words": (*self.state.words, word)}))

    def remove_word(self, word):
        words = tuple(other for other in self.state.words if other != word)
        self.commit_state(self.state.model_copy(update={"words": words}))

    def set_title(self, title):
        if "!" in title:
            raise WorkbenchError("The title contains '!'.")
        self.commit_state(self.state.model_copy(update={"title": title}))

    def describe_draft(self, state):
        return " ".join(state.words) or None

    def render_panels(self):
        words, title = self.state.words, self.state.title
        buttons = "".join(
            f"""<button data-key={word} data-item data-action=remove_word
            data-arguments='["{word}"]'>{word}</button>""" for word in words
        )
        root = f"""<form data-action=add_word><input name=word data-clear></form>
            <form data-action=set_title data-submit=change><input name=title value="{title}"></form>
            <h1>{title}</h1><div data-list>{buttons}</div><p data-panel=total></p>"""
        return {"root": root, "total": DeferredPanel(words, lambda: str(len(words)))}

WordWidget(WordState(), __import__("os").getcwd())
'''


@pytest.fixture(scope="module")
def notebook(open_notebook):
    notebook = open_notebook(WIDGET_CODE)
    notebook.set_kernel_delay(0.3)
    return notebook


def test_typed_text_and_focus_survive_slow_replies(notebook):
    page = notebook.page
    buttons, title = page.locator(".words [data-item]"), page.locator(".words [name=title]")
    page.locator(".words [name=word]").click()
    page.keyboard.type("ladder\ncrane\nsling\nrope\n", delay=30)
    page.keyboard.press("Tab")
    page.keyboard.type("dd feet", delay=100)
    expect(buttons).to_have_text(["ladder", "crane", "sling", "rope"])
    expect(page.locator("[data-panel=total]")).to_have_text("4")
    expect(title).to_have_value("dd feet")

    page.keyboard.type("!\n")
    expect(title).to_have_attribute("aria-invalid", "true")
    page.keyboard.press("Backspace")
    page.keyboard.press("Tab")
    expect(page.locator(".words h1")).to_have_text("dd feet")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(buttons).to_have_text(["ladder", "sling", "rope"])
    expect(page.locator(".words [data-item]:focus")).to_have_count(1)

    notebook.set_kernel_delay(0)
    notebook.click_at(buttons.first, click_count=2, delay=150)
    notebook.wait_until_idle()
    expect(buttons).to_have_text(["sling", "rope"])


def test_the_state_survives_a_reload_a_rerun_and_a_restart(notebook):
    page = notebook.page
    page.locator(".words [name=word]").click()
    page.keyboard.type("hook\n")
    last_button = page.locator(".words [data-item]").last
    expect(last_button).to_have_text("hook")
    notebook.reload_page()
    expect(last_button).to_have_text("hook")

    notebook.wait_for_kernel()
    notebook.run_cell(0)
    page.get_by_role("button", name="Restore").click()
    expect(last_button).to_have_text("hook")

    notebook.restart_kernel()
    expect(page.locator(".wb-connection")).to_contain_text("The kernel is gone")
    notebook.run_cell(0)
    page.get_by_role("button", name="Restore").click()
    expect(last_button).to_have_text("hook")
    notebook.shut_down_kernel()
    expect(page.locator(".wb-connection")).to_contain_text("The kernel is gone")
