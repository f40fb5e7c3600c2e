"""The explorer in real JupyterLab at 1280 by 720, by mouse and keyboard, on a slowed kernel."""

from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import workbench as wb
from workbench.core.formatting import format_count

DATA_DIRECTORY = Path(__file__).parents[2] / "data"
CELLS = (
    """import workbench as wb
reports = wb.ingest("data/reports", namelist="data/names.csv")""",
    "explorer = wb.explore(reports)\nexplorer",
)
CORVANE = "company:corvane rigging"
SCROLL_SCRIPT = "(element) => element.closest('.jp-Cell').scrollIntoView()"


class ExplorerPage:
    """The controls and panels of the explorer in `notebook`."""

    def __init__(self, notebook):
        self.notebook, self.page = notebook, notebook.page
        self.root = self.page.locator(".wb-explorer")
        self.search_box = self.root.get_by_label("Search attributes")
        self.chips = self.root.locator(".wb-search .wb-chip")
        self.rows = self.root.locator(".wb-row-link")
        self.quotes = self.root.locator(".wb-quote")

    def get_button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def get_input(self, name):
        return self.root.locator(f"[name={name}]")

    def open_tab(self, name):
        self.root.get_by_role("tab", name=name).click()
        expect(self.root.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
        self.notebook.wait_until_idle()

    def type_search(self, text):
        self.search_box.click()
        self.page.keyboard.type(f"{text}\n")
        self.notebook.wait_until_idle()

    def replace_text(self, input_name, text):
        self.get_input(input_name).click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.press("Delete")
        self.page.keyboard.type(text)

    def click_attribute_menu(self, index, command):
        self.root.locator(".wb-attribute-menu summary").nth(index).click()
        self.get_button(command).click()
        self.notebook.wait_until_idle()

    def download_csv(self, button_name):
        with self.page.expect_download() as download:
            self.get_button(button_name).click()
        return pd.read_csv(download.value.path())

    def expect_total(self, count, unit="sentence"):
        expect(self.root.locator(".wb-total")).to_have_text(format_count(count, unit))


@pytest.fixture(scope="module")
def sample():
    return wb.ingest(DATA_DIRECTORY / "reports", namelist=DATA_DIRECTORY / "names.csv")


@pytest.fixture(scope="module")
def notebook(open_notebook):
    return open_notebook(*CELLS)


@pytest.fixture
def explorer(notebook):
    """A new explorer without drafts, scrolled to the top of the window, on a slowed kernel."""
    notebook.set_kernel_delay(0)
    notebook.run_code("explorer.close()")
    notebook.run_cell(1)
    notebook.run_code("explorer.discard_drafts(); explorer.refresh_panels()")
    notebook.wait_until_idle()
    notebook.set_kernel_delay(0.15)
    explorer = ExplorerPage(notebook)
    explorer.root.evaluate(SCROLL_SCRIPT)
    return explorer


def test_from_the_overview_to_the_sentences_a_document_and_a_csv(explorer, sample):
    page, first_quote = explorer.page, explorer.quotes.first
    explorer.root.locator(f".wb-entry[title='{CORVANE}']").click()
    explorer.expect_total(sample.count(CORVANE))

    explorer.notebook.click_at(explorer.rows.and_(page.get_by_title("noun:sling", exact=True)))
    explorer.expect_total(sample.count(CORVANE, "noun:sling"))
    sentences = sample.evidence(CORVANE, "noun:sling")["text"]
    expect(first_quote).to_contain_text(sentences[0])
    expect(first_quote).to_be_in_viewport(ratio=1)
    expect(explorer.rows.first).to_be_in_viewport(ratio=1)
    expect(first_quote.locator("mark")).to_have_text(["Corvane", "sling"])
    explorer.get_button("Next page").click()
    expect(first_quote).to_contain_text(sentences[8])

    first_quote.locator(".wb-source").click()
    expect(explorer.root.locator(".wb-target")).to_have_text(sentences[8])
    assert sentences[8] in explorer.download_csv("Download the evidence")["text"].tolist()
    explorer.get_button("Close the document").click()
    explorer.get_button("Concordance").click()
    expect(explorer.root.locator(".wb-concordance b").first).to_have_text("Corvane")

    explorer.root.get_by_text("All categories").click()
    explorer.root.locator("[name=category][value=noun]").check()
    explorer.replace_text("min_count", "1")
    table = explorer.download_csv("Download CSV")
    expected = sample.associations(CORVANE, category="noun", sort="g2")
    assert table[["attribute", "count"]].values.tolist() == (
        expected[["attribute", "count"]].values.tolist()
    )

    explorer.root.get_by_text("Python for this view").click()
    code = explorer.root.locator(".wb-code pre").inner_text()
    assert "reports.strongest(" in code
    assert explorer.notebook.run_code(f"{code}\nprint(table.equals(explorer.frame))") == "True"


def test_the_tabs_and_switches(explorer, sample):
    explorer.type_search("slings")
    expect(explorer.chips).to_have_text(["sling noun×"])
    explorer.open_tab("Odds ratios")
    table = explorer.download_csv("Download CSV")
    assert (
        table["attribute"].tolist()
        == sample.compute_odds_ratios("noun:sling")["attribute"].tolist()
    )
    explorer.notebook.click_at(explorer.rows.first)
    explorer.expect_total(table["resources"][0], "resource")

    explorer.open_tab("Compare")
    explorer.get_button("Compare another selection with this one").click()
    explorer.type_search("forklift")
    expect(explorer.root.locator(".wb-side")).to_have_text(["noun:forklift", "noun:sling"])

    explorer.root.get_by_text("Options").click()
    for label in ("Join terms", "Drop duplicates", "Merge aliases"):
        explorer.root.get_by_role("checkbox", name=label).check()
    expect(explorer.root.get_by_text("Options (3)")).to_be_visible()
    expect(explorer.root.locator(".wb-code pre")).to_contain_text("drop_duplicates().join_terms()")


def test_a_filter_box_and_its_filter_always_agree(explorer, sample):
    page, total = explorer.page, sample.count("noun:sling")
    explorer.type_search("sling")
    explorer.replace_text("end", "1899\n")
    explorer.expect_total(0)
    explorer.replace_text("end", "")
    explorer.root.locator(".wb-total").click()
    explorer.expect_total(total)

    explorer.replace_text("min_count", "999\n")
    expect(explorer.rows).to_have_count(0)
    explorer.replace_text("min_count", "")
    explorer.root.locator(".wb-total").click()
    expect(explorer.rows.first).to_be_visible()

    explorer.replace_text("end", "1899\n")
    explorer.replace_text("start", "2024-10")
    page.keyboard.press("Tab")
    expect(explorer.root.locator(".wb-error")).to_contain_text("is after")
    expect(explorer.get_input("start")).to_have_attribute("aria-invalid", "true")
    page.keyboard.type("2024-11\n", delay=60)
    explorer.expect_total(sample.where(start="2024-10", end="2024-11").count("noun:sling"))
    expect(explorer.get_input("start")).to_have_value("2024-10")
    expect(explorer.root.locator(".wb-error, [aria-invalid]")).to_have_count(0)


def test_a_bar_opens_its_own_period_and_back_retains_the_date(explorer, sample):
    explorer.type_search("sling")
    explorer.replace_text("start", "2024-08")
    # The button is held down until the date's reply has arrived.
    explorer.notebook.click_at(explorer.root.locator(".wb-bar[title^='Oct 2024']"), delay=1000)
    expect(explorer.root.locator("[data-key=period]")).to_contain_text("Oct 2024")
    explorer.expect_total(sample.where(start="2024-10", end="2024-10").count("noun:sling"))
    explorer.get_button("← Back").click()
    explorer.expect_total(sample.where(start="2024-08").count("noun:sling"))
    expect(explorer.get_input("start")).to_have_value("2024-08")


def test_a_merge_target_is_chosen_by_list_by_node_or_by_typing(explorer, sample):
    expected_total = sample.where(any_of=["noun:sling", CORVANE]).count()
    explorer.type_search("corvane")
    for method in ("list", "node", "typing"):
        explorer.rows.and_(explorer.page.get_by_title("noun:sling", exact=True)).click()
        explorer.expect_total(sample.count("noun:sling", CORVANE))
        explorer.click_attribute_menu(1, "Merge into…")
        options = explorer.root.get_by_role("listbox").get_by_role("option")
        expect(options.first).to_contain_text("corvane rigging")
        expect(options.get_by_title("noun:sling", exact=True)).to_have_count(0)
        if method == "list":
            options.first.click()
        elif method == "node":
            node = explorer.root.locator(".wb-node", has_text="corvane rigging")
            explorer.notebook.click_at(node.locator("circle"))
        else:
            explorer.page.keyboard.type("corvane\n")
        explorer.expect_total(expected_total)
        explorer.root.get_by_text("1 edit", exact=True).click()
        explorer.root.get_by_role("button", name="Restore").click()
        explorer.expect_total(sample.count(CORVANE))
        explorer.notebook.wait_until_idle()


def test_a_double_click_goes_on_once(explorer):
    explorer.type_search("sling")
    explorer.notebook.set_kernel_delay(0)
    arrow = explorer.root.locator(".wb-row-button button").first
    explorer.notebook.click_at(arrow, click_count=2, delay=400)
    explorer.notebook.wait_until_idle()
    expect(explorer.chips).to_have_count(2)


def test_the_keyboard_alone_suffices(explorer, sample):
    keyboard, focused_element = explorer.page.keyboard, explorer.root.locator(":focus")

    def press_tab_until(locator, max_count):
        for _ in range(max_count):
            keyboard.press("Tab")
            if locator.and_(focused_element).count():
                return
        pytest.fail(f"{locator} was not reached within {max_count} tab stops.")

    explorer.search_box.focus()
    keyboard.type("fell")
    expect(explorer.root.get_by_role("listbox")).to_be_visible()
    keyboard.press("Escape")
    expect(explorer.root.get_by_role("listbox")).to_be_hidden()
    keyboard.press("ControlOrMeta+a")
    keyboard.type("slings\n")
    explorer.notebook.wait_until_idle()

    press_tab_until(explorer.root.locator("[data-key=categories] summary"), 7)
    keyboard.press("Enter")
    expect(explorer.root.locator("[data-key=categories] .wb-menu")).to_be_visible()
    keyboard.press("Escape")
    expect(explorer.root.locator("[data-key=categories] .wb-menu")).to_be_hidden()

    press_tab_until(explorer.rows, 7)
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "d", "d", "Enter"):  # "dd" deletes a cell.
        keyboard.press(key)
    explorer.expect_total(sample.strongest("noun:sling")["count"][1])
    expect(explorer.rows.nth(1)).to_be_focused()
    keyboard.press("Home")
    expect(explorer.rows.first).to_be_focused()
    explorer.notebook.run_code("explorer.select('noun:sling')")
    explorer.expect_total(sample.count("noun:sling"))

    press_tab_until(explorer.get_button("Next page"), 12)
    keyboard.press("Enter")
    expect(explorer.root.locator(".wb-pager")).to_contain_text("9–")
    expect(explorer.get_button("Next page")).to_be_focused()
    press_tab_until(explorer.root.locator(".wb-source"), 1)
    keyboard.press("Enter")
    expect(explorer.root.locator(".wb-document")).to_be_visible()
    expect(focused_element).to_have_count(1)


def test_the_graph_opens_the_nearest_link_and_downloads(explorer, sample):
    explorer.type_search("sling")
    explorer.open_tab("Graph")
    line = explorer.root.locator(".wb-edge[aria-label*='verb:snap'][aria-label*='noun:sling'] line")
    explorer.notebook.click_at(line)
    explorer.expect_total(sample.count("noun:sling", "verb:snap"))
    with explorer.page.expect_download() as download:
        explorer.get_button("Download PNG").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    node = explorer.root.locator(".wb-node", has_text="corvane rigging").locator("circle")
    explorer.notebook.click_at(node, click_count=2)
    expect(explorer.chips).to_contain_text(["corvane rigging"])


def test_edits_survive_a_reload_a_rerun_and_a_restart(explorer, sample):
    notebook, edits_menu = explorer.notebook, explorer.root.get_by_text("20 edits", exact=True)
    explorer.type_search("sling")
    header_height = explorer.root.locator("header").bounding_box()["height"]
    names = sample.frequencies(category="verb", top=20)["attribute"].tolist()
    notebook.run_code(f"for name in {names[:4]}: explorer.merge(name, 'noun:sling')")
    notebook.run_code(f"for name in {names[4:]}: explorer.hide(name)")
    expect(edits_menu).to_be_visible()
    assert explorer.root.locator("header").bounding_box()["height"] == header_height

    notebook.reload_page()
    expect(edits_menu).to_be_visible()
    notebook.wait_for_kernel()
    notebook.run_cell(1)
    expect(explorer.root.locator(".wb-draft")).to_contain_text("4 merges, 16 hidden")

    notebook.restart_kernel()
    expect(explorer.root.locator(".wb-connection")).to_contain_text("The kernel is gone")
    explorer.get_button("Restore").click()
    expect(explorer.root).to_have_attribute("aria-busy", "false")
    notebook.run_all_cells()
    explorer.get_button("Restore").click()
    expect(edits_menu).to_be_visible()
    explorer.expect_total(sample.where(any_of=["noun:sling", *names[:4]]).count())


def test_text_is_literal_in_the_dark_theme_and_a_static_view_outlives_the_kernel(open_notebook):
    sentence = "Ada paid $5 and Bo paid $7 for <b>_x_</b>."
    notebook = open_notebook(
        f"import workbench as wb\ncorpus = wb.ingest([wb.Document('1', {sentence!r})])",
        "wb.highlight(corpus)",
        "wb.explore(corpus, 'verb:pay')",
        "from IPython.display import Latex\nLatex('$x$')",
        theme="dark",
    )
    page = notebook.page
    expect(page.locator(".wb-explorer .wb-text")).to_have_text(sentence)
    expect(page.locator(".wb-explorer .wb-text")).to_have_css("color", "rgb(255, 255, 255)")
    expect(page.locator(".wb-explorer")).to_have_css("background-color", "rgb(17, 17, 17)")
    expect(page.locator("mjx-container")).to_have_count(1)
    expect(page.locator(".wb-text:visible")).to_have_text([sentence] * 2)

    notebook.shut_down_kernel()
    notebook.reload_page()
    expect(page.locator(".wb-static-view .wb-text")).to_be_visible()
    expect(page.locator(".wb-static-view .wb-text")).to_have_text(sentence)
