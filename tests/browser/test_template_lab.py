"""The template lab in JupyterLab, with real clicks and keystrokes against a slowed kernel.

The tests share one notebook, which is slow to start. Each opens a new lab in it.
"""

import re

import pytest
from playwright.sync_api import expect

import workbench as wb

SETUP_CODE = """import shutil, workbench as wb
from workbench.views.protocol.drafts import get_draft_root
sample = wb.ingest("data/reports", namelist="data/names.csv")
corpus = sample
def ingest_texts(*texts, **options):
    return wb.ingest([wb.Document(str(n), text) for n, text in enumerate(texts)], **options)"""
OPEN_CODE = "lab = wb.template_lab(corpus)\nlab"
KERNEL_DELAY_SECONDS = 0.3


class LabPage:
    def __init__(self, notebook):
        self.notebook, self.page = notebook, notebook.page
        self.root = self.page.locator(".lab")
        self.status = self.root.locator(".lab-status")
        self.notice = self.root.locator("main [role=status]")
        self.changes = self.root.locator(".lab-changes")
        self.segments = self.root.locator("article p")
        self.entries = self.root.locator(".lab-entry [name=value]")

    def get_field(self, label):
        return self.root.get_by_label(label, exact=True)

    def get_button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def get_marks(self, category):
        return self.root.locator(f"mark[data-category='{category}']")

    def click_button(self, name, **options):
        self.notebook.click_at(self.get_button(name), **options)

    def open_tab(self, name):
        self.notebook.click_at(self.root.get_by_role("tab", name=name, exact=True))

    def type_text(self, text, delay=15):
        """Type at the focus. A tab and a line feed press those keys."""
        for part in re.split(r"(\t)", text):
            if part == "\t":
                self.page.keyboard.press("Tab")
            else:
                self.page.keyboard.type(part, delay=delay)

    def type_into(self, label, text, delay=15):
        """Click a field, and type over its content."""
        self.notebook.click_at(self.get_field(label), y_fraction=0.4)
        self.page.keyboard.press("Control+a")
        self.type_text(text, delay)

    def evaluate_code(self, expression):
        self.notebook.wait_until_idle()
        return self.notebook.run_code(f"print({expression})")

    def rerun_cell(self):
        self.root.evaluate_all("(roots) => roots.forEach((root) => root.dataset.stale = '')")
        self.notebook.run_cell(1)
        expect(self.page.locator(".lab:not([data-stale]) header")).to_be_visible()
        self.root.evaluate("(root) => root.scrollIntoView({ block: 'center' })")

    def reload_page(self):
        self.notebook.wait_until_idle()
        self.notebook.reload_page()
        self.notebook.wait_for_kernel()
        self.notebook.wait_until_idle()


@pytest.fixture(scope="module")
def notebook(open_notebook):
    notebook = open_notebook(SETUP_CODE, OPEN_CODE)
    notebook.wait_until_idle()
    return notebook


@pytest.fixture
def open_lab(notebook):
    def open_on_corpus(corpus_code="sample"):
        notebook.set_kernel_delay(KERNEL_DELAY_SECONDS)
        notebook.run_code(f"shutil.rmtree(get_draft_root(), True); corpus = {corpus_code}")
        lab = LabPage(notebook)
        lab.rerun_cell()
        notebook.wait_until_idle()
        return lab

    return open_on_corpus


def test_edits_show_without_scrolling_and_the_saved_file_gives_the_same_counts(open_lab, notebook):
    lab = open_lab()
    expect(lab.changes).to_contain_text("None yet")
    lab.type_into("Category", "kit\tladder\ncrane\n")
    expect(lab.entries.nth(0)).to_have_value("crane")
    expect(lab.entries.nth(1)).to_have_value("ladder")
    first_change = lab.changes.locator(".lab-change").first
    expect(first_change).to_contain_text("kit:crane")
    for locator in (
        lab.get_field("Value"),
        lab.entries.first,
        lab.get_marks("kit").first,
        first_change,
    ):
        expect(locator).to_be_in_viewport(ratio=0.99)

    notebook.click_at(lab.changes.get_by_text("was noun:ladder"))
    expect(lab.get_marks("kit").first).to_have_attribute(
        "title", "kit:ladder, from namelist; was noun:ladder"
    )
    lab.type_into("Find", "zeppelin\n")
    expect(lab.root).to_contain_text("No passage contains")
    expect(lab.changes).to_contain_text("kit:ladder")
    lab.click_button("Apply to all")
    expect(lab.changes).to_contain_text("whole collection")

    lab.type_into("File name", "kit\n")
    expect(lab.notice).to_contain_text("Saved to kit.toml")
    corpus = wb.ingest(
        notebook.directory / "data/reports", template=notebook.directory / "kit.toml"
    )
    assert corpus.count("kit:ladder") > 0
    assert lab.evaluate_code("lab.corpus.pairs()['count'].sum()") == str(
        corpus.pairs()["count"].sum()
    )


def test_entries_are_edited_in_place(open_lab):
    lab = open_lab("ingest_texts('Darcy met Fitz.', namelist={'person': {'mr. darcy': 'darcy'}})")
    lab.type_into("Category", "person\tdarcy\tN/A\n")
    expect(lab.get_field("Aliases of person:darcy")).to_have_value("N/A")
    lab.click_button("Remove person:darcy", click_count=2, delay=50)
    expect(lab.entries).to_have_count(1)
    expect(lab.get_field("Aliases of person:mr. darcy")).to_have_value("darcy")

    # The rename is painted while the next field is being typed in.
    lab.type_into("Value of person:mr. darcy", "Fitzwilliam\tdarcy; fitz\n", delay=90)
    expect(lab.get_marks("person")).to_have_count(2)
    expect(lab.get_field("Aliases of person:fitzwilliam")).to_be_focused()
    assert lab.evaluate_code("lab.template.namelist.entries.values.tolist()") == str(
        [["person", "Fitzwilliam", "darcy; fitz"]]
    )


def test_patterns_keep_typed_text_and_report_their_own_matches(open_lab, notebook):
    lab = open_lab("ingest_texts('He fell 12 feet, very quickly.')")
    rows = lab.root.locator("[data-panel=patterns] form")
    lab.open_tab("Patterns")
    lab.type_into("Pattern category", "dc:height\t\\d+ feet\nmetres\nyards\n")
    expect(rows.locator("p")).to_contain_text(["12 feet (1)", "No match", "No match"])
    notebook.set_kernel_delay(0)
    lab.click_button("Remove pattern 2", click_count=2, delay=200)
    assert (
        lab.evaluate_code("[pattern.regex for pattern in lab.template.patterns][1:]") == "['yards']"
    )
    notebook.set_kernel_delay(KERNEL_DELAY_SECONDS)

    lab.type_into("Pattern 1", "(\\d+) feet\t\\1 feet\n", delay=90)
    assert lab.evaluate_code("lab.template.patterns[0].value") == r"\1 feet"

    invalid_regex = r"(?i)\b(\d+(?:\.\d+)?)[\s-]*(?:ft|feet|foot|metres|meters\b"
    lab.type_into("Pattern 1", invalid_regex)
    assert lab.get_field("Pattern 1").evaluate("(box) => box.scrollHeight <= box.offsetHeight")
    lab.click_button("Save")
    expect(lab.get_field("Pattern 1")).to_be_focused()
    notebook.wait_until_idle()
    expect(lab.root.get_by_role("alert")).to_contain_text("not valid")
    expect(lab.get_field("Pattern 1")).to_have_value(invalid_regex)
    assert not (notebook.directory / "my-template.toml").exists()
    lab.page.keyboard.press("Escape")

    lab.open_tab("Settings")
    lab.type_into("Stop words", "fall\tadverb, number\n", delay=90)
    assert lab.evaluate_code("lab.template.drop") == "('adverb', 'number')"


def test_pasted_text_follows_the_settings_and_becomes_an_example(open_lab, notebook):
    lab = open_lab("ingest_texts('A text.', template='WS XML Text')")
    lines = ["Mr. Holt paid $5 and $7 for <b>_x_</b>.", "The ACFT did not hit the fence."]
    lab.open_tab("Paste a text")
    expect(lab.get_field("Text to try")).to_be_visible()
    lab.type_into("Text to try", " ".join(lines))
    expect(lab.segments).to_have_text(lines)
    notebook.click_at(lab.segments.get_by_text("ACFT"))
    expect(lab.get_field("Value")).to_have_value("ACFT")
    lab.type_text("noun\taircraft\tACFT\n")
    expect(lab.segments.get_by_text("ACFT")).to_have_attribute("data-value", "aircraft")

    lab.open_tab("Settings")
    for label in ("Entities", "Negation"):
        notebook.click_at(lab.get_field(label))
    lab.type_text("xdd")  # JupyterLab's shortcuts for cutting and deleting the cell.
    expect(lab.get_marks("person")).to_have_text("Mr. Holt")
    expect(lab.segments.get_by_text("hit")).to_have_attribute("data-value", "not hit")
    lab.open_tab("Codes")
    lab.type_into("Code name", "near miss\tnoun:aircraft NEAR/9 fence\n")
    expect(lab.segments.last).to_contain_text("code:near miss")

    lab.click_button("Keep as example")
    expect(lab.notice).to_contain_text("Kept as an example")
    lab.type_into("File name", "aircraft\n")
    expect(lab.notice).to_contain_text("Saved")
    template = wb.Template.load(notebook.directory / "aircraft.toml")
    assert len(template.examples) == 1 and template.check().empty

    lab.type_into("Rule of code 1", "noun:aircraft NEAR/1 fence\n")
    expect(lab.status).to_contain_text("1 failing example")
    lab.click_button("1 failing example")
    expect(lab.root.get_by_text("missing: code:near miss")).to_be_visible()


def test_suggestions_are_reviewed_in_bulk(open_lab, notebook):
    text = (
        "Mr. Darcy flew to Norway. We met Darcy in Peru. He broke his wrist. He broke his ankle. "
    )
    lab = open_lab(f"ingest_texts({text * 2!r}, 'I saw Mr. Darcy.', template='Standard')")
    lab.open_tab("Suggested")
    expect(lab.get_field("Select wrist")).to_be_visible()
    lab.type_into("Category for the suggestions", "part")
    lab.click_button("Accept wrist")
    expect(lab.get_field("Select wrist")).to_have_count(0)
    lab.type_into("Category for the suggestions", "")
    lab.page.keyboard.press("Delete")
    lab.click_button("Similar")
    notebook.wait_until_idle()
    expect(lab.root.locator(".lab-suggestion").first).to_contain_text("ankle")
    lab.click_button("Accept ankle")

    for kind, last_suggestion in (("Aliases", "darcy"), ("Entities", "peru")):
        lab.click_button(kind)
        notebook.wait_until_idle()
        notebook.click_at(lab.get_field("Select all"))
        expect(lab.get_field(f"Select {last_suggestion}")).to_be_checked()
        notebook.click_at(lab.root.get_by_role("button", name=re.compile(r"Add \d selected")))
        notebook.wait_until_idle()
        expect(lab.get_field(f"Select {last_suggestion}")).to_have_count(0)
    expect(lab.status).to_contain_text("4 edits")
    assert lab.evaluate_code(
        "sorted(lab.corpus.frequencies(category=['person', 'part']).attribute)"
    ) == str(["part:ankle", "part:wrist", "person:mr. darcy"])


def test_the_keyboard_alone_works_and_keeps_the_focus(open_lab, notebook):
    lab = open_lab()
    keyboard = lab.page.keyboard
    lab.root.get_by_role("tab", name="Namelist").focus()
    lab.type_text("\tkit\tladder\n")
    expect(lab.status).to_contain_text("1 edit")
    for _ in range(16):
        keyboard.press("Tab")
        if lab.page.evaluate("document.activeElement.ariaLabel") == "Passages":
            break
    expect(lab.get_field("Passages")).to_be_focused()

    lab.entries.first.focus()
    keyboard.press("ArrowDown")
    expect(lab.entries.nth(1)).to_be_focused()
    lab.type_text("\t\t\t\n")
    expect(lab.status).to_contain_text("2 edits")
    expect(lab.root.locator(".lab-entry").nth(1).locator(":focus")).to_have_count(1)

    lab.root.get_by_role("tab", name="Namelist").focus()
    keyboard.press("ArrowRight")
    keyboard.press("Enter")
    expect(lab.root.locator(".lab-suggestion").first).to_be_visible()
    lab.type_text("\t\t\t\tkit\t\t\t\t\n")
    expect(lab.status).to_contain_text("3 edits")
    notebook.wait_until_idle()
    expect(lab.root.locator(".lab-suggestion").first.locator(":focus")).to_have_count(1)

    lab.get_button("Undo").focus()
    lab.type_text("\n\n\n")
    expect(lab.changes).to_contain_text("None yet")
    expect(lab.get_button("Undo")).to_be_focused()


def test_a_large_linked_namelist_is_browsed_and_saved_with_its_comments(open_lab, notebook):
    rows = "".join(f"item,thing {index}\n" for index in range(5000))
    (notebook.directory / "big.csv").write_text(f"category,value\n{rows}")
    (path := notebook.directory / "big.toml").write_text('# Parts.\nnamelist = "big.csv"\n')
    lab = open_lab("ingest_texts('A fork-lift.', *['A dog.'] * 999, template='big.toml')")
    lab.click_button("Next entries")
    expect(lab.entries.first).to_have_value("thing 50")
    lab.type_into("Filter the entries", "4999")
    expect(lab.entries.first).to_have_value("thing 4999")

    lab.type_into("Category", "drop\ttruck\tfork lift\n")
    expect(lab.entries.first).to_have_value("truck")
    expect(lab.entries.first).to_be_in_viewport()
    expect(lab.get_field("Filter the entries")).to_have_value("")
    lab.click_button("Apply to all")
    expect(lab.get_button("Show drop:truck")).to_have_text("1")
    lab.click_button("Find it in all documents")
    expect(lab.get_marks("drop")).to_have_text("fork-lift")

    lab.click_button("Save")
    expect(lab.notice).to_contain_text("Saved to big.toml")
    assert path.read_text().startswith('# Parts.\nnamelist = "big.csv"\n')
    assert "thing" not in path.read_text() and len(wb.Template.load(path).namelist) == 5001

    path.write_text(outside_edit := f"# Edited elsewhere.\n{path.read_text()}")
    lab.click_button("Save")
    expect(lab.notice).to_contain_text("changed on disk")
    assert path.read_text() == outside_edit
    lab.click_button("Replace it")
    expect(lab.notice).to_contain_text("Saved")
    assert path.read_text() != outside_edit


def test_text_is_light_in_the_dark_theme(open_lab):
    lab = open_lab()
    lab.page.emulate_media(color_scheme="dark")
    for locator in (lab.entries.first, lab.segments.first, lab.get_marks("person").first):
        expect(locator).to_have_css("color", re.compile(r"rgba?\(2\d\d, 2\d\d, 2\d\d"))
    expect(lab.root).to_have_css("background-color", re.compile(r"rgb\(\d\d, \d\d, \d\d\)"))
    lab.page.emulate_media(color_scheme="light")


def test_the_state_survives_a_reload_a_rerun_and_a_restart(open_lab, notebook):
    lab = open_lab()
    lab.type_into("Category", "kit\tladder\n")
    lab.type_into("File name", "falls\n")
    expect(lab.status).to_contain_text("falls")
    lab.type_into("Filter the entries", "ladd")
    lab.open_tab("Paste a text")
    expect(lab.get_field("Text to try")).to_be_visible()
    lab.type_into("Text to try", "A ladder and a crane.")

    lab.reload_page()
    expect(lab.get_field("Filter the entries")).to_have_value("ladd")
    expect(lab.entries).to_have_count(1)
    expect(lab.get_field("Text to try")).to_have_value("A ladder and a crane.")
    lab.type_into("Category", "kit\tcrane\n")
    expect(lab.status).to_contain_text("unsaved")
    lab.click_button("Save")
    expect(lab.notice).to_contain_text("Saved to falls.toml")
    assert wb.Template.load(notebook.directory / "falls.toml").name == "falls"

    lab.type_into("Category", "kit\thook\n")
    expect(lab.status).to_contain_text("3 edits, unsaved")
    lab.rerun_cell()
    lab.click_button("Restore")
    expect(lab.entries.first).to_have_value("hook")

    notebook.restart_kernel()
    lab.click_button("Save")
    expect(lab.root.locator(".wb-connection")).to_contain_text("The kernel is gone")
    notebook.run_cell(0)
    lab.rerun_cell()
    lab.click_button("Restore")
    expect(lab.entries.first).to_have_value("hook")
    lab.click_button("Save")
    expect(lab.notice).to_contain_text("Saved to falls.toml")
