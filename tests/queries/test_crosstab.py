def test_crosstab_sets_one_category_against_another(reports):
    table = reports.crosstab("tool", "site", values="count")
    assert table.to_dict("index") == {
        "ladder": {"north": 2, "south": 2},
        "crane": {"north": 2, "south": 0},
    }
    assert reports.crosstab("tool", "site", values="resources").loc["crane", "north"] == 1
    square = reports.per("resource").crosstab("person", "person")
    assert (square.loc["ada", "bo"], square.loc["bo", "ada"], square.loc["bo", "bo"]) == (1, 1, 0)


def test_a_crosstab_with_a_field_counts_resources_and_says_so(reports):
    table = reports.crosstab("tool", "site")
    assert table.loc["ladder"].to_dict() == {"north": 1, "south": 2}
    assert table.attrs["values"] == "resources"
    assert reports.crosstab("tool", "person").attrs["values"] == "count"
