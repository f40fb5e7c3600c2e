import pandas as pd
import pytest

import workbench as wb
from workbench.readers import ReadOptions, read_frame


def read_column(name, cells, **options):
    result = read_frame(pd.DataFrame({name: cells}), ReadOptions(**options))
    return [document.fields.get(name, document.text) for document in result.documents]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("gear", ["boots, gloves", "gloves", "boots"], ["boots", "gloves"]),
        ("gear", ["boots;gloves;", "mask;"], ["boots", "gloves"]),
        ("gear", ["boots|gloves", "n/a"], ["boots", "gloves"]),
        ("gear", ["['boots', \"men's gloves\"]", "[]"], ["boots", "men's gloves"]),
        ("keywords", ["ice; salt", "rust; paint"], ["ice", "salt"]),
        (
            "harm",
            ["burn (heat, acid), cut", "cut, bruise", "bruise, cut"],
            ["burn (heat, acid)", "cut"],
        ),
        ("q1", ["Saw,Drill", "Drill", "Saw,Drill,Vice", "Saw"], ["Saw", "Drill"]),
        ("q1", ["Yes, by car,By bus", "By bus", "Yes, by car"], ["Yes, by car", "By bus"]),
        ("gear", ["Saw, Drill", "Drill", "Saw, Drill, Vice", "Vice"], ["Saw", "Drill"]),
        (
            "gear",
            [*["Saw, Drill", "Saw", "Drill"] * 20, *(f"Saw, tool {n}" for n in range(6))],
            ["Saw", "Drill"],
        ),
        (
            "authors",
            ["Lund, A., Berg, B.-C., Kim, D.", "Lund, A."],
            ["Lund, A.", "Berg, B.-C.", "Kim, D."],
        ),
        ("gear", ["['boots', 'mask']", "None"], ["boots", "mask"]),
        ("gear", ["[boots, mask]", "[gloves]"], ["boots", "mask"]),
        ("gear", ["boots\nmask", "mask\nboots"], ["boots", "mask"]),
        ("code", ["1;3", "3;2;1", "2"], ["1", "3"]),
    ],
)
def test_cells_that_clearly_are_lists_are_split_unless_split_is_false(name, cells, expected):
    assert read_column(name, cells)[0] == expected
    assert read_column(name, cells, split=False) == cells
    assert read_column(name, cells, split={name: False}) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["Austin, Texas", "Dallas, Texas", "Texas", "Akron, Ohio"],
        ["Lund, Ada", "Berg, Bo", "Lee, Kim", "Kim, Ann"],
        ["Manager, Sales", "Manager", "Director, Sales", "Sales"],
        ["Leeds, Yorkshire, UK", "York, Yorkshire, UK", "Bath, Somerset, UK", "Bath, UK"],
        ["Yes, often", "Yes, sometimes", "No, never", "Yes", "No"],
        ["[59.9, 10.7]", "[60.4, 5.3]"],
        ["1,250", "250", "1", "3,5"],
        ["Foremen; painters", "Foremen; masons", "Foremen", "painters", *"abcdef"],
        ["text/html; charset=utf-8", "image/png"],
        ["Acme, Inc.", "Zeta, Inc.", "Acme"],
        ["It fell; nobody was hurt.", "Nobody was hurt; it fell."],
    ],
)
def test_values_that_only_contain_a_separator_are_not_split(cells):
    assert read_column("value", cells) == cells


def test_long_lists_of_codes_are_attributes_and_not_prose():
    codes = [f"Ramp Event Of Type {letter} With Damage" for letter in "ABC"]
    cells = ["; ".join(codes[index:] + codes[:index]) for index in range(3)]
    assert read_column("event", cells)[0] == codes


def test_a_location_is_not_split_although_its_parts_occur_alone():
    cells = ["Oslo, Norway", "Oslo", "Norway"]
    assert read_column("user_location", cells) == cells


def test_clear_lists_make_the_semicolon_the_separator_of_other_columns():
    hours = [f"Crew Total Hours On Type {n}; Crew Hours In Last Month {n}" for n in (5, 6)]
    lists = ["ice; wind", "wind; ice"]
    frame = pd.DataFrame({"cause": lists, "weather": lists, "hours": hours})
    document = read_frame(frame, ReadOptions()).documents[0]
    assert (document.text, document.fields["hours"]) == (None, hours[0].split("; "))


def test_japanese_sentences_are_prose_although_they_have_no_spaces(read_file):
    [document] = read_file("t.csv", "都市,内容\n東京,ウインチが昨日故障しました。\n").documents
    assert (document.text, document.fields) == ("ウインチが昨日故障しました。", {"都市": "東京"})


def test_placeholders_are_counted_and_the_note_suggests_the_option(read_file):
    result = read_file("t.csv", "cause\nn/a\nice\n")
    assert result.documents[0].fields == {"cause": "n/a"}
    assert result.notes[0].endswith("missing={'cause': ['n/a']}.")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("It&#39;s &quot;odd&quot; &amp;amp; late", 'It\'s "odd" & late'),
        ("&lt;p&gt;Ada&lt;/p&gt;&lt;p&gt;Bo&lt;/p&gt;", "Ada\n\nBo"),
        ("R&D; see a.example?x=1&copy=2", "R&D; see a.example?x=1&copy=2"),
    ],
)
def test_html_entities_in_a_text_are_decoded(cell, expected):
    assert read_column("text", [cell]) == [expected]


def test_html_entities_in_a_field_are_decoded_and_are_no_separators():
    assert read_column("firm", ["Lund &amp; Berg", "Berg"]) == ["Lund & Berg", "Berg"]


def test_a_prose_title_is_the_first_segment_and_no_attribute():
    frame = pd.DataFrame(
        {"title": ["Storm shuts the dock", "Tug sinks at sea"], "text": ["Ice.", ""]}
    )
    corpus = wb.ingest(frame)
    assert corpus.segments["text"].tolist() == ["Storm shuts the dock", "Ice.", "Tug sinks at sea"]
    assert corpus.resources["title"].tolist() == frame["title"].tolist()
    assert all(not document.fields for document in corpus.documents)
    assert wb.ingest(frame, text="text").segments["text"].tolist() == ["Ice."]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("headline", ["Tug sinks", "Dock shuts"]),
        ("article_title", ["Tug sinks at sea", "Storm shuts the dock"]),
        ("please explain", ["the soup was cold", "no parking"]),
    ],
)
def test_headlines_and_answers_to_a_prompt_are_text(name, cells):
    documents = read_frame(pd.DataFrame({name: cells}), ReadOptions()).documents
    assert [document.text for document in documents] == cells


def test_a_title_that_is_a_label_remains_an_attribute():
    assert read_column("title", ["Dr", "Site Manager"]) == ["Dr", "Site Manager"]


def test_the_note_lists_only_the_first_columns(read_file):
    table = ",".join(f"c{n}" for n in range(40)) + "\n" + "x," * 40
    assert read_file("t.csv", table).notes[0].endswith("c3, c4 and 35 more.")
