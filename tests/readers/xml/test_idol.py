from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

IDX = """#DREREFERENCE a/1
#DRECONTENT
Ada left. Not a #DREAM.
#DRETITLE Two
lines
#DREFIELD City="Oslo"
#DREFIELD city="Bern
East"
#DREFIELD said="a "raw" and a \\"kept\\" quote"
#DREFIELD size=12
#DREAUTHOR Bo
#DREDATE 2024/03/05
#DREENDDOC

#DREENDDATANOOP
"""


def format_document(reference, text, *tags):
    return "\n".join([f"#DREREFERENCE {reference}", *tags, "#DRECONTENT", text, "#DREENDDOC", ""])


@pytest.mark.parametrize("content", [IDX, IDX.replace("\n", "\r\n").encode("utf-16")])
def test_tags_come_in_any_order_and_values_span_lines(read_file, content):
    [document] = read_file("x.idx", content).documents
    assert (document.id, document.text) == ("x.idx#a/1", "Ada left. Not a #DREAM.")
    assert (document.title, document.route) == ("Two lines", "idx")
    assert document.fields == {
        "city": ["Oslo", "Bern\nEast"],
        "said": ['a "raw" and a "kept" quote'],
        "size": ["12"],
        "author": ["Bo"],
    }


@pytest.mark.parametrize("raw_date", ["2024/03/05", "2024-03-05T00:00:00Z", "1709596800"])
def test_a_date_has_three_spellings(read_file, raw_date):
    [document] = read_file("x.idx", format_document("a", "Ada.", f"#DREDATE {raw_date}")).documents
    assert document.date == datetime(2024, 3, 5)


def test_sections_merge_in_order_and_their_fields_count_once(read_file):
    sections = [
        format_document("a", f"Part {n}", f"#DRESECTION {n}", "#DREFIELD x=1") for n in (1, 0)
    ]
    [document] = read_file("x.idx", "".join(sections)).documents
    assert (document.text, document.fields) == (["Part 0", "Part 1"], {"x": ["1"]})


def test_a_repeated_reference_replaces_the_earlier_document(read_file):
    result = read_file(
        "x.idx", format_document("a", "Old.", "#DREFIELD x=1") + format_document("a", "New.")
    )
    assert [(document.text, document.fields) for document in result.documents] == [("New.", {})]


@pytest.mark.parametrize(
    ("idx", "expected_message"),
    [
        ("Ada left.", "no #DREREFERENCE"),
        ("#DREREFERENCE a\n#DRECONTENT\nAda left.", "line 1 has no #DREENDDOC"),
        ("#DREREFERENCE z\n" + format_document("a", "Ada left."), "line 1 has no #DREENDDOC"),
        (format_document("a", "Ada left.", "#DREFIELD city"), "line 2"),
    ],
)
def test_idx_that_cannot_be_parsed_falls_back_and_is_a_problem(read_file, idx, expected_message):
    result = read_file("x.idx", idx)
    [document] = result.documents
    assert (document.id, document.route, document.status) == ("x.idx", "fallback", "ok")
    assert "Ada left." in document.text and "#DRE" not in document.text
    assert expected_message in result.problems[0].message


values = st.text('ab"=# \né', min_size=1).map(str.strip).filter(bool)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(values, st.lists(values, min_size=1, max_size=3)), min_size=1, max_size=3)
)
def test_any_documents_read_back_as_they_were_written(read_file, documents):
    idx = "".join(
        format_document(n, text, *(f'#DREFIELD x="{value}"' for value in field_values))
        for n, (text, field_values) in enumerate(documents)
    )
    assert [
        (document.text, document.fields["x"]) for document in read_file("x.idx", idx).documents
    ] == documents
