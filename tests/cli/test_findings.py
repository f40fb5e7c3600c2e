import pandas as pd
import pytest

import workbench as wb
from workbench.cli import main

ROWS = [("A wet ladder fell.", "ada", "bo")] * 5 + [("A saw blade broke.", "bo", "cy")] * 6


@pytest.fixture
def source(tmp_path):
    pd.DataFrame(ROWS, columns=["text", "from", "to"]).to_csv(tmp_path / "in.csv", index=False)
    return str(tmp_path / "in.csv")


@pytest.mark.parametrize(
    ("arguments", "query"),
    [
        (["odds-ratios", "--target", "from:ada"], lambda c: c.compute_odds_ratios("from:ada")),
        (["themes", "--count", "2"], lambda c: c.find_themes(2)),
        (["concordance", "--about", "ladder"], lambda c: c.get_concordance("ladder")),
        (
            ["odds-ratios", "--code", "a=wet OR dry", "--target", "code:a"],
            lambda c: c.assign_codes({"a": "wet OR dry"}).compute_odds_ratios("code:a"),
        ),
    ],
)
def test_a_command_writes_the_table_of_its_query(source, tmp_path, capsys, arguments, query):
    output_path = tmp_path / "out.csv"
    assert main([arguments[0], source, *arguments[1:], "--out", str(output_path)]) == 0
    expected = query(wb.ingest(source))
    assert output_path.read_text() == wb.to_csv(expected)
    assert str(expected.iloc[0, 0]) in capsys.readouterr().out


def test_network_lists_the_heaviest_link_first(source, capsys):
    assert main(["network", source, "--from", "from", "--to", "to"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split() == ["bo", "cy", "6", "6", "6"]
