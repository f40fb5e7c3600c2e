import pandas as pd
import pytest

import workbench as wb


def test_trend_fills_empty_periods_and_splits_by_a_category(reports):
    with pytest.warns(wb.WorkbenchWarning, match="1 undated"):
        table = reports.trend("ladder", freq="quarter")
    assert table["count"].tolist() == [2, 0, 0, 0, 1]
    assert table["share"].dropna().to_dict() == {0: 2 / 5, 4: 1}
    assert table.attrs["undated"] == 1
    dated = reports.where(without="cy")
    table = dated.trend("ada", by="site", freq="Y").set_index(["period", "attribute"])["count"]
    assert table.unstack().values.tolist() == [[1, 0], [0, 1]]
    assert dated.trend(freq="decade")["period"].tolist() == [pd.Timestamp("2020-01-01")]


def test_a_trend_with_a_field_shares_out_resources(reports):
    table = reports.where(without="cy").trend("site:north", "ada", freq="year")
    assert table[["count", "resources", "total_resources"]].values.tolist() == [
        [1, 1, 2],
        [0, 0, 1],
    ]
    assert table["share"].tolist() == [0.5, 0]
    assert table.attrs["values"] == "resources"


def test_only_undated_resources_with_the_attributes_are_reported(reports):
    assert reports.trend("ada").attrs["undated"] == 0


def test_a_trend_by_position_divides_each_resource_into_twenty_parts(build_corpus):
    corpus = build_corpus(*["a"] * 3, *["b"] * 36, "a b")
    table = corpus.trend("a", freq="position").set_index("period")
    assert table.loc[table["count"] > 0, "share"].to_dict() == {0: 1, 5: 0.5, 95: 0.5}
    assert set(table["observations"]) == {2}
    table = corpus.where("a").trend(by="x", freq="position").query("count > 0")
    assert table[["period", "attribute", "count"]].values.tolist() == [
        [0, "x:a", 2],
        [5, "x:a", 1],
        [95, "x:a", 1],
        [95, "x:b", 1],
    ]


def test_a_trend_by_position_per_resource_follows_the_document_order(reports):
    table = reports.per("resource").trend("ladder", freq="position").dropna()
    assert dict(zip(table["period"], table["count"], strict=True)) == {0: 1, 25: 0, 50: 1, 75: 1}
