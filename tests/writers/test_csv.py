import csv
import io

import pandas as pd
import pytest

import workbench as wb


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_keeps_accents_and_numbers_and_runs_no_formula(tmp_path):
    values = ["São Tomé", "=1+1", "+1-555-0100", "@x", " =2", "a\n-b", None]
    frame = pd.DataFrame({"=text": values, "kind": pd.Categorical(values), "score": -0.5})
    frame["mixed"] = pd.Series([-1, "-x", ("=a", "b"), *[None] * 4], dtype=object)
    wb.to_csv(frame, tmp_path / "new" / "out.csv")
    assert (tmp_path / "new" / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    header, *rows = read_rows(tmp_path / "new" / "out.csv")
    text, kind, score, mixed = zip(*rows, strict=True)
    assert header == ["'=text", "kind", "score", "mixed"]
    assert text == kind == ("São Tomé", "'=1+1", "'+1-555-0100", "'@x", "' =2", "a\n-b", "")
    assert set(score) == {"-0.5"}
    assert mixed[:3] == ("-1", "'-x", "'=a | b")
    assert frame.loc[1, "=text"] == "=1+1"
    assert wb.to_csv(frame[["=text"]][1:2], excel=False) == '"=text"\n"=1+1"\n'


def test_csv_keeps_the_labels_of_a_crosstab_and_takes_every_query(reports, tmp_path):
    wb.to_csv(reports.crosstab("tool", "site"), tmp_path / "t.csv")
    assert read_rows(tmp_path / "t.csv")[:2] == [["tool", "north", "south"], ["ladder", "1", "2"]]
    tables = [
        reports.triples(),
        reports.paths("ada", "bo"),
        reports.evidence(spans=True),
        reports.problems,
    ]
    for table in tables:
        wb.to_csv(table, tmp_path / "t.csv")
        assert len(read_rows(tmp_path / "t.csv")) == len(table) + 1


def test_csv_with_a_decimal_comma_changes_only_numbers():
    frame = pd.DataFrame({"text": ["1.5; a", "b"], "score": [-1.5, None], "count": [1, 2]})
    frame["mixed"] = pd.Series([0.5, "v1.2"], dtype=object)
    restored = pd.read_csv(io.StringIO(wb.to_csv(frame, decimal=",")), sep=";", decimal=",")
    assert restored.drop(columns="mixed").equals(frame.drop(columns="mixed"))
    assert restored["mixed"].tolist() == ["0,5", "v1.2"]


@pytest.mark.parametrize("name", ["rows.csv", "link.csv", "names.csv"])
def test_csv_does_not_replace_an_input(tmp_path, name):
    (tmp_path / "rows.csv").write_text("text\nThe ice fell.\n")
    (tmp_path / "names.csv").write_text("category,value\nhazard,ice\n")
    (tmp_path / "link.csv").symlink_to(tmp_path / "rows.csv")
    content = (tmp_path / name).read_text()
    pairs = wb.ingest(tmp_path / "rows.csv", namelist=tmp_path / "names.csv").pairs()
    with pytest.raises(wb.WorkbenchError, match=name):
        wb.to_csv(pairs, tmp_path / name)
    assert (tmp_path / name).read_text() == content


def test_an_edited_namelist_replaces_its_original(tmp_path):
    (path := tmp_path / "names.csv").write_text("category,value\nhazard,ice\n")
    wb.ingest([wb.Document("1", "The ice fell.")], namelist=path)
    wb.to_csv(pd.DataFrame({"category": ["hazard"], "value": ["fog"]}), path)
    assert read_rows(path)[1] == ["hazard", "fog"]
