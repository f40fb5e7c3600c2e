import pickle
import re

import pytest

import workbench as wb
from workbench.core.input_files import register_input_files
from workbench.extractors.entities import EntityExtractor
from workbench.templates.builtin import resolve_template

BASE_TEMPLATE = wb.TEMPLATES["WS XML Text"]
REPORT = "The worker fell 12 foot from a ladder and hurt his foot."


def find_capitals(text):
    return [(*match.span(), "Shout", match[0]) for match in re.finditer(r"[A-Z]{2,}", text)]


def test_a_saved_template_reads_back_equal(falls, tmp_path):
    repeated_extractors = [
        *falls.extractors,
        wb.NamelistExtractor({"a": {"b": ["c"]}}),
        wb.RegexExtractor({"d": "e"}),
        EntityExtractor(),
    ]
    spacy = wb.Template("s", [wb.SpacyExtractor("xx_not_installed", keywords=True)], None, keep=[])
    for template in (
        falls,
        falls.derive(extractors=repeated_extractors),
        spacy,
        *wb.TEMPLATES.values(),
    ):
        template.save(tmp_path / "t.toml")
        assert (
            resolve_template(tmp_path / "t.toml")
            == template
            == pickle.loads(pickle.dumps(template))
        )


def test_a_file_may_omit_default_settings(tmp_path):
    (tmp_path / "names.csv").write_text("category,value\nkit,ladder\n")
    text = "namelist = 'names.csv'\r\nkeep = ['kit', 'n']\r\n"
    text += "[[patterns]]\r\ncategory = 'n'\r\nregex = '\\d+'"
    (tmp_path / "mine.toml").write_bytes(text.encode("utf-8-sig"))
    corpus = wb.ingest([wb.Document("1", REPORT)], template=str(tmp_path / "mine.toml"))
    assert corpus.template.name == "mine"
    assert corpus.pairs()[["a", "b"]].to_numpy().tolist() == [["kit:ladder", "n:12"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stopwords = ['a']", "Did you mean 'stop_words'"),
        ("extractors = ['os.system']", "no extractor 'os.system'"),
        ("extractors = ['regex']\nstop_words = ['a']", "does not list 'wordnet'"),
        ('[[patterns]]\ncategory = "n"\nregex = "\\d"', "line 3.*single quotes"),
        ("[[patterns]]\ncategory = 'n'", "regex. is required"),
        ("[namelist]\nkit = ['ladder']\ndrop = ['verb']", "drop.*above"),
        ("", "empty"),
        ("stop_words = 3", "stop_words.*string"),
        ("day_first = 'no'", "day_first.*true or false"),
    ],
)
def test_an_invalid_file_error_names_the_path_and_the_cause(tmp_path, text, message):
    (tmp_path / "t.toml").write_text(text)
    with pytest.raises(wb.WorkbenchError, match=f"t.toml: .*{message}"):
        resolve_template(tmp_path / "t.toml")


@pytest.mark.parametrize("edit", [{"extractors": [find_capitals]}, {"segment": find_capitals}])
def test_saving_python_code_raises_and_leaves_the_file_unchanged(tmp_path, edit):
    (path := tmp_path / "t.toml").write_text("old")
    with pytest.raises(wb.WorkbenchError, match="'find_capitals' is Python code"):
        BASE_TEMPLATE.derive(**edit).save(path)
    assert path.read_text() == "old"


COMMENTED_FILE = """\
# Falls, for the annual report.
name = "Falls"  # Shown in summaries.
namelist = "names.csv"  # Shared with the other templates.
drop = [
    "adverb",  # Noise.
    "verb",
]

# Heights in feet.
[[patterns]]
category = "height"
regex = '(\\d+) feet'  # No inches.

# Obsolete.
[[patterns]]
category = "weight"
regex = '\\d+ lb'

# From the first audit.
[[examples]]
text = "A ladder fell."
attributes = ["kit:ladder"]
"""
NAMELIST_FILE = "category,value,aliases,owner\nkit,ladder,,ada\nkit,crane,hoist,bo\nkit,rope,,cy\n"


@pytest.fixture
def linked_path(tmp_path):
    (tmp_path / "names.csv").write_text(NAMELIST_FILE)
    (tmp_path / "falls.toml").write_text(COMMENTED_FILE)
    return tmp_path / "falls.toml"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_saving_an_unedited_template_changes_no_byte(linked_path, newline):
    linked_path.write_bytes(content := COMMENTED_FILE.replace("\n", newline).encode())
    wb.Template.load(linked_path).save(linked_path)
    assert linked_path.read_bytes() == content


def test_saving_retains_the_comments_of_what_remains(linked_path):
    loaded = wb.Template.load(linked_path)
    edited = loaded.derive(
        patterns=loaded.patterns[:1], drop=["adverb", "noun"], negation=True, merge={"a:b": "a:c"}
    ).extend(examples={"A rope.": "kit:rope"})
    edited.save(linked_path)
    text = linked_path.read_text()
    assert wb.Template.load(linked_path) == edited
    assert re.findall("#.*", text) == [
        comment for comment in re.findall("#.*", COMMENTED_FILE) if comment != "# Obsolete."
    ]
    assert "# Heights in feet.\n[[patterns]]" in text
    assert "# From the first audit.\n[[examples]]" in text


@pytest.mark.parametrize("output_name", ["falls.toml", "copies/falls.toml"])
def test_edits_to_a_linked_namelist_are_saved_as_differences(linked_path, output_name):
    loaded = wb.Template.load(linked_path)
    namelist = loaded.namelist.remove("kit:rope").add({"kit": ["saw", {"crane": ["derrick"]}]})
    output_path = linked_path.parent / output_name
    (edited := loaded.derive(namelist=namelist)).save(output_path)
    assert wb.Template.load(output_path) == edited
    assert (linked_path.parent / "names.csv").read_text() == NAMELIST_FILE
    (linked_path.parent / "names.csv").write_text(NAMELIST_FILE + "kit,drill,,ada\n")
    values = wb.Template.load(output_path).namelist.entries["value"].tolist()
    assert values == ["ladder", "crane", "drill", "saw"]


def test_a_link_is_dropped_if_its_file_is_missing_or_unused(linked_path):
    loaded = wb.Template.load(linked_path)
    assert "names.csv" not in loaded.to_toml()
    loaded.derive(namelist={"city": ["oslo"]}).save(linked_path)
    assert "names.csv" not in linked_path.read_text()
    (linked_path.parent / "names.csv").unlink()
    loaded.save(linked_path)
    assert wb.Template.load(linked_path) == loaded


@pytest.mark.parametrize(
    "text",
    [
        "namelist = {kit = ['ladder']}\nmerge = {'a:b' = 'a:c'}",
        "namelist.kit = ['ladder']\nkeep = 'kit'\nnamelist.part = 'rib'",
        "[namelist.kit]\nladder = ['steps']\n[rename]\nx = 'y'\n[namelist.part]\nrib = []",
        "patterns = [{category = 'n', regex = 'x'}]\nexamples = {text = 'x'}\nday_first = 1",
        "[patterns]\ncategory = 'n'\nregex = 'x'",
        "[[extractors]]\ntype = 'namelist'\n[[extractors]]\ntype = 'wordnet'",
        "[[namelist.kit]]\nladder = ['steps']",
        "[[examples]]\ntext = '''\n# A heading\n[1] A note\n'''",
    ],
)
def test_any_layout_of_a_file_survives_an_edit(tmp_path, text):
    (path := tmp_path / "t.toml").write_text(text)
    edited = wb.Template.load(path).extend(
        namelist={"kit": ["saw", {"rope": ["cord"]}], "drop": ["high"]},
        patterns={"height": r"\d+ ft"},
        stop_words="say",
        examples={"A saw.": "kit:saw"},
    )
    edited.save(path)
    assert wb.Template.load(path) == edited


@pytest.mark.parametrize("category", ["drop", "keep", "extractors", "language", "patterns"])
def test_a_category_may_have_the_name_of_a_setting(tmp_path, category):
    template = BASE_TEMPLATE.derive(namelist={category: ["high"]}, rename={category: "x"})
    template.save(tmp_path / "t.toml")
    assert wb.Template.load(tmp_path / "t.toml") == template


def test_saving_never_replaces_an_input_file(tmp_path):
    (path := tmp_path / "report.txt").write_text(REPORT)
    register_input_files([path])
    with pytest.raises(wb.WorkbenchError, match=r"report\.txt"):
        BASE_TEMPLATE.save(path)
    assert path.read_text() == REPORT


def test_a_failed_write_leaves_the_old_file(linked_path):
    resource = pytest.importorskip("resource")
    template, limits = wb.Template.load(linked_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, limits[1]))
    try:
        with pytest.raises(wb.WorkbenchError, match="Cannot write"):
            template.save(linked_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert linked_path.read_text() == COMMENTED_FILE
    assert len(list(linked_path.parent.iterdir())) == 2
