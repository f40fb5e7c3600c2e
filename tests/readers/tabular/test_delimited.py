import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.readers import InputFile
from workbench.readers.tabular.delimited import iter_delimited_rows


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('"He said "no, never" and left."', 'He said "no, never" and left.'),
        ('"A pipe of 6" burst."', 'A pipe of 6" burst.'),
        ('"It never closes, as you see.', "It never closes, as you see."),
        ('"No," said Bo.', "No, said Bo."),
        ('"First line.\nThen "this" one.\nLast."', 'First line.\nThen "this" one.\nLast.'),
    ],
)
def test_a_stray_quote_affects_only_its_cell(read_file, cell, expected):
    table = f'id,text,site\n1,"Ada.",A\n2,{cell},B\n3,"Bo, too.",C\n'
    assert [
        (document.text, document.fields) for document in read_file("t.csv", table).documents
    ] == [
        ("Ada.", {"site": "A"}),
        (expected, {"site": "B"}),
        ("Bo, too.", {"site": "C"}),
    ]


@pytest.mark.parametrize("row_format", ["{},{}", "{},{},A", "{},A,{}"])
def test_two_stray_quotes_do_not_merge_the_rows_between_them(read_file, row_format):
    texts = ["text", '"It fell.', "It broke.", 'It was 5"', "It sank."]
    rows = map(row_format.format, ["id", 1, 2, 3, 4], texts, strict=True)
    result = read_file("t.csv", "\n".join(rows), header=1)
    assert [document.text for document in result.documents] == ["It fell.", *texts[2:]]
    assert "stray quote" in result.notes[0]


@pytest.mark.parametrize("text", ["It fell.\n2 men, 3 dogs, all safe.", "Items:\nrope,tar"])
def test_a_quoted_cell_with_line_breaks_and_separators_is_one_cell(read_file, text):
    [document] = read_file("t.csv", f'id,site,text\n1,A,"{text}"\n').documents
    assert document.text == text


def test_many_unclosed_quotes_lose_no_rows(read_file):
    table = "a,b\n" + "".join(f'{n}","x\n' for n in range(3000))
    assert len(read_file("t.csv", table).documents) == 3000


def test_a_nul_character_does_not_fail_a_table(read_file):
    assert len(read_file("t.csv", "id,text\n1,The tug left.\0\n2,The tug sank.\n").documents) == 2


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text('ab,;"\n', max_size=5), min_size=2, max_size=2), max_size=5))
def test_valid_csv_is_parsed_as_the_csv_module_wrote_it(rows):
    csv.writer(stream := io.StringIO()).writerows(rows)
    file = InputFile("", "", f"sep=,\n{stream.getvalue()}".encode())
    assert list(iter_delimited_rows(file, (), [])) == rows
