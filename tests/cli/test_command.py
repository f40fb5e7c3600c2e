from pathlib import Path

import pandas as pd
import pytest

import workbench as wb
from workbench.cli import main
from workbench.cli.lab import copy_samples

DATA = Path(__file__).parents[2] / "data"
SAMPLE = ["count", str(DATA / "reports"), "--namelist", str(DATA / "names.csv")]


@pytest.fixture(scope="module")
def sample():
    return wb.ingest(DATA / "reports", namelist=DATA / "names.csv")


def test_count_prints_a_first_screen_and_says_so(capsys):
    assert main(SAMPLE) == 0
    _, table, note = capsys.readouterr().out.split("\n\n")
    assert len(table.splitlines()) == 21
    assert "The top 20 pairs" in note
    assert "--out" in note


def test_out_is_uncut_whatever_is_printed(sample, tmp_path):
    person = sample.frequencies(category="person").loc[0, "attribute"]
    for arguments, table in (
        ([], sample.pairs()),
        (["--about", person], sample.associations(person)),
        (["--triples", "--min-count", "2"], sample.triples(min_count=2)),
        (
            ["--between", "person", "place", "--per", "resource"],
            sample.per("resource").pairs(between=("person", "place")),
        ),
    ):
        assert main([*SAMPLE, *arguments, "--top", "3", "--out", str(tmp_path / "out.csv")]) == 0
        table_in_file = pd.read_csv(tmp_path / "out.csv")
        assert table_in_file.loc[:, :"resources"].equals(table.loc[:, :"resources"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["count", "no/such/folder"], "no file or"),
        ([*SAMPLE, "--about", "noun:laddder"], "Nearest: 'noun:ladder'"),
        ([*SAMPLE, "--template", "WS XML Txt"], "WS XML Text"),
        ([*SAMPLE, "--out", "workbench.toml"], "should end in .csv"),
    ],
)
def test_a_mistake_is_a_message_and_status_1(capsys, arguments, message):
    assert main(arguments) == 1
    assert message in capsys.readouterr().err


def test_out_never_overwrites_an_input(tmp_path, capsys):
    (rows := tmp_path / "rows.csv").write_text("text\nThe ice fell.\n")
    assert main(["count", str(tmp_path), "--out", str(rows)]) == 1
    assert "overwrite the input" in capsys.readouterr().err
    assert rows.read_text() == "text\nThe ice fell.\n"


def test_a_document_cannot_drive_the_terminal(tmp_path, capsys):
    (tmp_path / "t.jsonl").write_text('{"text": "Ice fell.", "k\\u001b[2J": "v\\u001b[31m"}')
    assert main(["count", str(tmp_path / "t.jsonl")]) == 0
    printed = capsys.readouterr().out
    assert "[31m" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("expected", "status", "message"),
    [("noun:ice", 0, "1 of 1"), ("noun:sun", 1, "missing: noun:sun")],
)
def test_check_reports_the_examples_that_fail(tmp_path, capsys, expected, status, message):
    template = wb.TEMPLATES["WS XML Text"].derive("Mine", examples={"The ice.": [expected]})
    template.save(tmp_path / "t.toml")
    assert main(["check", str(tmp_path / "t.toml")]) == status
    assert message in capsys.readouterr().out


def test_lab_copies_the_samples_and_overwrites_nothing(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "names.csv").write_text("mine")
    assert tmp_path / "notebooks" / "tour.ipynb" in copy_samples(tmp_path)
    assert (tmp_path / "data" / "names.csv").read_text() == "mine"
    assert copy_samples(tmp_path) == []
