import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable, Table2x2
from statsmodels.stats.multitest import multipletests

import workbench as wb


def ingest_table(table):
    """Return a corpus with a resource per row, a word per true boolean, and the other fields."""
    words, fields = table.select_dtypes(bool), table.select_dtypes(exclude=bool)
    documents = [
        wb.Document(
            str(row),
            segments=[[wb.Attribute("x", word)] for word in words.columns[words.loc[row]]] * 2,
            fields=fields.loc[row].to_dict(),
            date="1990" if table.loc[row, "site"] == "north" else "2020",
        )
        for row in table.index
    ]
    return wb.ingest(documents, template="WS XML Raw")


def count_cells(table, word):
    return pd.crosstab(~table[word], table["degree"]).reindex([False, True], fill_value=0).values


@pytest.fixture(scope="module")
def table():
    """The site raises the odds of both ice and death. Only a ladder has an effect of its own."""
    random = np.random.default_rng(1).random((5, 600))
    is_north, has_ladder = random[0] < 0.5, random[1] < 0.4
    is_fatal = random[2] < 0.1 + 0.45 * is_north + 0.3 * has_ladder
    return pd.DataFrame(
        {
            "site": np.where(is_north, "north", "south"),
            "degree": np.where(is_fatal, "fatal", "minor"),
            "ladder": has_ladder,
            "ice": random[3] < 0.15 + 0.65 * is_north,
            "rare": random[4] < 0.015,
        }
    )


@pytest.fixture(scope="module")
def corpus(table):
    return ingest_table(table)


def test_crude_statistics_match_statsmodels_and_scipy(corpus, table):
    result = corpus.compute_odds_ratios("degree:fatal", category="x").set_index("attribute")
    assert len(result) == 3
    for word in ("ladder", "ice", "rare"):
        cells, row = count_cells(table, word), result.loc[f"x:{word}"]
        reference = Table2x2(cells)
        assert row["resources"] == cells[0, 0]
        assert row["target_rate":"p_value"].tolist() == pytest.approx(
            [
                *cells[0] / cells.sum(axis=0),
                reference.oddsratio,
                *reference.oddsratio_confint(),
                stats.fisher_exact(cells).pvalue,
            ],
            abs=0,
            rel=1e-6,
        )
    expected_q_values = multipletests(result["p_value"], method="fdr_bh")[1]
    assert np.allclose(result["q_value"], expected_q_values, atol=0)


@pytest.mark.parametrize("control", ["site", "decade", ["site", "year"]])
def test_stratified_statistics_match_statsmodels(corpus, table, control):
    result = corpus.compute_odds_ratios("degree:fatal", control=control).set_index("attribute")
    for word in ("ladder", "ice"):
        reference = StratifiedTable([count_cells(rows, word) for _, rows in table.groupby("site")])
        expected = [reference.oddsratio_pooled, *reference.oddsratio_pooled_confint()]
        expected.append(reference.test_null_odds(correction=True).pvalue)
        assert result.loc[f"x:{word}", "odds_ratio":"p_value"].tolist() == pytest.approx(expected)


def test_a_sparse_stratified_table_gets_the_exact_p_value(corpus, table):
    strata = [count_cells(rows, "rare") for _, rows in table.groupby("site")]
    distributions = [
        stats.hypergeom(cells.sum(), cells[0].sum(), cells[:, 0].sum()).pmf(range(30))
        for cells in strata
    ]
    distribution = np.convolve(*distributions)
    observed = distribution[sum(cells[0, 0] for cells in strata)]
    result = corpus.compute_odds_ratios("degree:fatal", control="site").set_index("attribute")
    expected = distribution[distribution <= observed].sum()
    assert result.loc["x:rare", "p_value"] == pytest.approx(expected)


def test_a_confounded_attribute_vanishes_under_control(corpus):
    def list_findings(**options):
        return set(corpus.compute_odds_ratios("fatal", **options).query("q_value < 0.05").attribute)

    assert list_findings() == {"x:ladder", "x:ice", "site:north", "site:south"}
    assert list_findings(control="site") == {"x:ladder"}


def test_a_zero_cell_gives_a_finite_interval():
    rows = [("north", "fatal", True)] * 4 + [("north", "minor", False)] * 6
    corpus = ingest_table(pd.DataFrame(rows, columns=["site", "degree", "ice"]))
    [row] = corpus.compute_odds_ratios("degree:fatal").to_dict("records")
    assert row["odds_ratio"] == pytest.approx(4.5 * 6.5 / 0.25)
    assert 1 < row["ci_low"] < row["ci_high"] < np.inf
    assert row["summary"] == "4 of 4, against 0% elsewhere"


def test_selection_and_top_are_respected(corpus, table):
    result = corpus.where("site:north").compute_odds_ratios("degree:fatal", top=1)
    expected = Table2x2(count_cells(table.query("site == 'north'"), "ladder")).oddsratio
    assert result["odds_ratio"].tolist() == pytest.approx([expected])
    assert corpus.compute_odds_ratios("fatal", min_count=9999, control="length").empty


@pytest.mark.parametrize(("control", "expected"), [("degree", "no two groups"), ("sit", "'site'")])
def test_an_unusable_control_is_named(corpus, control, expected):
    with pytest.raises(wb.WorkbenchError, match=expected):
        corpus.compute_odds_ratios("degree:fatal", control=control)


def test_the_words_that_define_a_code_are_no_finding_about_it():
    texts = ["A trench collapsed and killed him."] * 3 + ["A saw cut him."] * 3
    corpus = wb.ingest([wb.Document(str(number), text) for number, text in enumerate(texts)])
    table = corpus.assign_codes({"fatal": "killed"}).compute_odds_ratios("code:fatal")
    assert set(table.query("odds_ratio > 1")["attribute"]) == {"noun:trench", "verb:collapse"}


def test_a_category_as_the_target_is_refused_with_an_example(corpus):
    with pytest.raises(wb.WorkbenchError, match="degree:fatal"):
        corpus.compute_odds_ratios("degree")
