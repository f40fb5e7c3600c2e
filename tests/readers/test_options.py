import gzip

import pandas as pd
import pytest

import workbench as wb


@pytest.mark.parametrize(
    "option", [{"record": "item"}, {"text": "body"}, {"sheet": "May"}, {"keep_quoted": True}]
)
def test_an_option_that_applies_to_no_input_is_an_error(tmp_path, option):
    (tmp_path / "a.txt").write_text("Ada left.")
    for source in (tmp_path, [wb.Document("a", "Ada left.")]):
        with pytest.raises(wb.WorkbenchError, match=f"{next(iter(option))}= applies to none"):
            wb.ingest(source, **option)


def test_a_file_option_does_not_apply_to_a_dataframe():
    with pytest.raises(wb.WorkbenchError, match="header= applies to none"):
        wb.ingest(pd.DataFrame({"text": ["Ada left."]}), header=2)


def test_an_option_that_applies_to_one_nested_input_is_accepted(tmp_path):
    (tmp_path / "a.txt").write_text("Ada left.")
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(b"k,body\n1,Bo\n"))
    corpus = wb.ingest(tmp_path, text="body", keep_quoted=False)
    assert [document.text for document in corpus.documents] == ["Ada left.", "Bo"]


def test_a_text_file_whose_header_has_the_named_column_is_a_table(read_file):
    assert read_file("t.dat", "k;body\n1;Bo\n", text="Body").documents[0].text == "Bo"
