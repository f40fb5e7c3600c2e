import re

import pandas as pd
import pytest

import workbench as wb
from workbench.templates.builtin import resolve_template

BASE_TEMPLATE = wb.TEMPLATES["WS XML Text"]
REPORT = "The worker fell 12 foot from a ladder and hurt his foot."


def find_capitals(text):
    return [(*match.span(), "Shout", match[0]) for match in re.finditer(r"[A-Z]{2,}", text)]


def extract_names(template, text=REPORT):
    return template.extract(text)["attribute"].tolist()


def test_derive_applies_every_edit_without_mutating_its_base(falls):
    assert extract_names(falls) == ["height:12 ft", "equipment:ladder", "verb:injure", "part:foot"]
    assert BASE_TEMPLATE.order == ["namelist", "regex", "wordnet"] and not len(
        BASE_TEMPLATE.namelist
    )


def test_extractors_are_dropped_and_reordered_by_name(falls):
    edited = falls.derive(extractors=["namelist", "patterns", find_capitals])
    assert extract_names(edited, "12 foot UP") == ["part:foot", "shout:up"]
    with pytest.raises(wb.WorkbenchError, match="no extractor 'spacy'"):
        falls.derive(extractors=["spacy"])


def test_extend_adds_where_derive_replaces(falls):
    extended = falls.extend(namelist={"part": ["rib"]}, patterns={"n": "7"}, stop_words="say")
    assert (len(extended.namelist), len(extended.patterns), extended.stop_words) == (
        4,
        3,
        ("say", "worker"),
    )
    assert len(resolve_template(extended, namelist={"part": ["rib"]}).namelist) == 1


def test_keep_applies_after_renaming_and_ignores_case(falls):
    assert extract_names(falls.derive(keep=["Equipment", "part:foot"])) == [
        "equipment:ladder",
        "part:foot",
    ]


def test_a_function_yields_only_free_spans_within_a_paragraph(extract_matches):
    def find_overlapping(text):
        return [(0, 6, "a", "taken"), (4, 11, "a", "crosses"), (3, 6, "a", 1), (5, 6, "a", "late")]

    assert extract_matches("OK is so\n\nhere", find_capitals, find_overlapping) == [
        ("shout:ok", "OK"),
        ("a:1", "is"),
    ]


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda: [(0, 99, "a", "b")], "the span 0:99 is outside the text"),
        (lambda: [(-1, 2, "a", "b")], "the span -1:2 is outside the text"),
        (lambda: ["Bo"], r"it returned 'Bo', not \(start, end, category, value\)"),
        (lambda: [(0, 2, None, "b")], "it returned None as a category"),
        (lambda: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_an_error_names_the_extractor_and_the_document(result, message):
    def find_spans(text):
        return result() if text == "Bo" else None

    documents = [wb.Document("a", ["Ada", "Cy"]), wb.Document("b", "Bo")]
    with pytest.raises(wb.WorkbenchError, match=f"'find_spans' failed on document 'b': {message}"):
        wb.ingest(documents, template=wb.Template("t", [find_spans]))


@pytest.mark.parametrize("result", [["other"], [(0, 9)], [(0, 2), (1, 2)], None])
def test_an_error_in_segmenting_names_the_function_and_the_document(result):
    with pytest.raises(wb.WorkbenchError, match="'<lambda>' failed on document 'b'"):
        wb.ingest([wb.Document("b", "Bo")], template=wb.Template("t", segment=lambda text: result))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"segment": "sentences"}, "is not 'sentence', 'paragraph', None or a function"),
        ({"extractors": [wb.RegexExtractor]}, r"write RegexExtractor\(...\)"),
        ({"extractors": ["regex"]}, "is not an extractor"),
        ({"merge": {"a": ["b"]}}, "each old name to one new name"),
        ({"examples": {"text": ["ladder"]}}, "category:value"),
    ],
)
def test_an_invalid_template_is_rejected_on_construction(arguments, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.Template("t", **arguments)


def test_check_lists_what_is_missing_and_what_is_unexpected(falls):
    assert falls.check().empty
    assert falls.derive(patterns=[]).check().to_numpy().tolist() == [
        [1, REPORT, ["height:12 ft"], ["number:12"]]
    ]
    other = falls.derive(examples={"A rib and a heel": "part:rib"})
    assert other.check()[["missing", "unexpected"]].to_numpy().tolist() == [
        [["part:rib"], ["part:foot"]]
    ]


def test_an_unknown_name_lists_the_templates():
    assert resolve_template("ws xml  raw") is wb.TEMPLATES["WS XML Raw"]
    with pytest.raises(wb.WorkbenchError, match="'WS XML Text Extraction'"):
        resolve_template("WS Text")


def test_applying_to_a_corpus_equals_a_new_ingest_and_reads_no_file(falls, tmp_path):
    (tmp_path / "a.txt").write_text(f"{REPORT} He left.")
    (tmp_path / "b.csv").write_text("text,site\nA heel hit a ladder.,North\n")
    old, expected = wb.ingest(tmp_path, template="WS XML Raw"), wb.ingest(tmp_path, template=falls)
    for file in tmp_path.iterdir():
        file.unlink()
    reapplied = wb.ingest(old, template=falls)
    for frame in ("resources", "segments", "texts", "attributes"):
        pd.testing.assert_frame_equal(getattr(reapplied, frame), getattr(expected, frame))


def test_codes_are_saved_counted_and_checked_by_examples(falls, tmp_path):
    falls.extend(
        codes={"Ladder fall": "fell NEAR/5 equipment:ladder", "other": "noun:crane"},
        examples=[wb.Example("He fell off a ladder.", ["code:ladder fall"])],
    ).save(tmp_path / "t.toml")
    template = wb.Template.load(tmp_path / "t.toml")
    assert template.check().empty
    assert extract_names(template)[-1] == "code:ladder fall"
    documents = [wb.Document("1", f"{REPORT} The ladder broke."), wb.Document("2")]
    corpus = wb.ingest(documents, template=template)
    assert corpus.evidence("code:ladder fall")["text"].tolist() == [REPORT]
    broken = template.derive(codes={"ladder fall": "fell NEAR/1 equipment:ladder"})
    assert broken.check()["missing"].tolist() == [["code:ladder fall"]]
    with pytest.raises(wb.WorkbenchError, match="'open'"):
        template.derive(codes={"open": "(fell"})


@pytest.mark.parametrize("text", ["", REPORT])
@pytest.mark.parametrize("base", wb.TEMPLATES.values(), ids=wb.TEMPLATES)
def test_codes_work_under_any_template(base, text):
    names = extract_names(base.derive(codes={"fall": "fell"}), text)
    has_text = bool(text) and base.name != "WS XML Raw"  # There the text is an attribute.
    assert ("code:fall" in names) == has_text
