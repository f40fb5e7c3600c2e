"""The table, graph, filters and edits, through the state. tests/browser drives them by mouse."""

import datetime
import json

import pytest

import workbench as wb
from workbench.views.explorer import downloads


def test_pairs_are_shown_with_the_evidence_of_the_first(office, read_counts, read_sentences):
    explorer = wb.explore(office, sort="count")
    expected = {"ada+bo": 2, "oslo+ada": 1, "oslo+bo": 1, "oslo+bob": 1, "ada+cy": 1}
    assert read_counts(explorer) == expected
    assert read_sentences(explorer) == ["Ada met Bo in Oslo.", "Ada met Bo."]


def test_two_chips_ask_for_triples_and_back_retraces_each_step(office, read_counts, read_sentences):
    explorer = wb.explore(office, "ada")
    explorer.select("ada", "cy")
    explorer.add("bo")
    assert read_counts(explorer) == {"oslo": 1}
    explorer.remove("ada")
    assert explorer.given == ("person:bo",)
    explorer.back()
    explorer.back()
    assert read_counts(explorer) == {"bo": 2, "oslo": 1, "cy": 1}
    assert read_sentences(explorer) == ["Ada saw Cy."]
    explorer.back()
    assert explorer.given == ("person:ada",)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"category": "city"}, {"oslo": 1}),
        ({"min_count": 2}, {"bo": 2}),
        ({"start": "2024-02"}, {"bo": 1}),
        ({"end": "2024-01"}, {"bo": 1, "oslo": 1}),
        ({"end": datetime.date(2024, 1, 10)}, {"bo": 1, "oslo": 1}),
        ({"start": 2024}, {"bo": 2, "oslo": 1}),
        ({"per": "paragraph"}, {"bo": 2, "cy": 2, "oslo": 1}),
        ({"per": "resource"}, {"bo": 2, "cy": 2, "oslo": 2, "bob": 1}),
        ({"triples": True}, {"oslo+ada+bo": 1}),
    ],
)
def test_a_filter_applies_until_it_is_cleared(office, read_counts, filters, expected):
    explorer = wb.explore(office, "ada")
    explorer.filter(**filters)
    assert read_counts(explorer) == expected
    explorer.filter(**dict.fromkeys(filters))
    assert read_counts(explorer) == {"bo": 2, "oslo": 1, "cy": 1}


def test_one_of_each_excludes_pairs_within_a_category(office, read_counts):
    explorer = wb.explore(office, category=["person", "city"], between=True)
    assert read_counts(explorer) == {"ada+oslo": 1, "bo+oslo": 1, "bob+oslo": 1}
    assert read_counts(wb.explore(office, between=("person", "city"))) == read_counts(explorer)
    explorer.choose("oslo")
    assert read_counts(explorer) == {"ada": 1, "bo": 1, "bob": 1}


def test_merging_and_hiding_follow_the_chips_and_can_be_undone(office, read_counts):
    explorer = wb.explore(office, "bob")
    explorer.merge("bob", "bo")
    assert explorer.given == ("person:bo",)
    explorer.hide("ada")
    assert read_counts(explorer) == {"oslo": 2}
    explorer.restore("bob")
    assert read_counts(explorer) == {"oslo": 1}
    explorer.hide("bo")
    assert explorer.given == ()


def test_a_chain_of_merges_ends_at_its_last_target(office, read_counts):
    explorer = wb.explore(office, "oslo")
    explorer.merge("bob", "bo")
    explorer.merge("bo", "cy")
    assert read_counts(explorer) == {"cy": 2, "ada": 1}
    explorer.hide("cy")
    assert read_counts(explorer) == {"ada": 1}


def test_hiding_the_last_attribute_of_a_chosen_category_clears_that_filter(office, read_counts):
    explorer = wb.explore(office, "ada", category="city")
    explorer.hide("oslo")
    assert read_counts(explorer) == {"bo": 2, "cy": 1}


def test_the_clicked_row_stays_selected_when_the_unit_changes(office, read_sentences):
    explorer = wb.explore(office)
    explorer.select("ada", "cy")
    explorer.filter(per="paragraph")
    assert read_sentences(explorer) == ["Ada met Bo in Oslo. Cy left.", "Ada saw Cy."]


@pytest.mark.parametrize("chips", [(), ("noun:sling",), ("noun:sling", "corvane rigging")])
@pytest.mark.parametrize("triples", [False, True])
def test_every_row_and_link_opens_as_many_sentences_as_it_counts(
    sample, parse_panel, chips, triples
):
    explorer = wb.explore(sample, *chips, triples=triples)
    rows = parse_panel(explorer, "table").xpath("//td/a/@data-arguments")
    assert [sample.count(*json.loads(row)) for row in rows] == explorer.frame["count"].tolist()
    links = parse_panel(explorer, "graph").xpath("//a[@class='wb-edge']/@data-arguments")
    assert len(links) == explorer.graph.number_of_edges() > 0
    for source, target in map(json.loads, links):
        assert sample.count(source, target) == explorer.graph.edges[source, target]["count"]


def test_the_graph_is_laid_out_for_the_size_that_the_browser_reports(office, send_request):
    explorer = wb.explore(office, "ada")
    send_request(explorer, "_resize_graph", 400, 300)
    assert 'viewBox="0 0 400 300"' in explorer.get_panel("graph")


def test_with_two_chips_the_graph_draws_the_rows_of_the_table(sample, parse_panel):
    explorer = wb.explore(sample, "noun:sling", "north quay", category="person")
    nodes = parse_panel(explorer, "graph").xpath("//a[@class='wb-node']/@data-arguments")
    assert all(sample.count(*json.loads(node)) for node in nodes)
    assert set(explorer.graph) == {*explorer.given, *explorer.frame["attribute"]}


def test_a_set_with_a_field_is_counted_in_resources_and_says_so(accidents, parse_panel, read_total):
    explorer = wb.explore(accidents, "ice")
    assert "scored over resources" in parse_panel(explorer, "table").text_content()
    labels = parse_panel(explorer, "graph").xpath("//a[@class='wb-edge']/@aria-label")
    assert "event:fall + hazard:ice: 5 resources" in labels
    explorer.select("ice", "fall")
    assert read_total(explorer) == "5 resources (13 sentences)"
    bars = parse_panel(explorer, "evidence").find_class("wb-bar")
    assert [bar.get("title") for bar in (bars[0], bars[1], bars[-1])] == [
        "Jun 2020: 3 resources",
        "Jul 2020: no documents",
        "Jun 2021: 2 resources",
    ]


def test_the_download_has_every_row_of_the_current_query(sample, send_request):
    explorer = wb.explore(sample, "noun:sling", top=5)
    send_request(explorer, "filter", category=["verb"], min_count="1")
    reply = send_request(explorer, "_download_table", "table")
    expected = sample.associations("noun:sling", category="verb", sort="g2")
    assert reply["file_name"] == "associations-noun-sling.csv"
    assert reply["buffers"] == [wb.to_csv(expected).encode()]


def test_a_download_too_long_for_a_spreadsheet_is_refused(office, send_request, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_ROW_COUNT", 4)
    explorer = wb.explore(office, sort="count")
    assert send_request(explorer, "_download_table", "table")["buffers"] == []
    assert "more than a spreadsheet holds" in explorer.error


@pytest.mark.parametrize(
    ("action", "arguments", "keywords", "message"),
    [
        ("add", ["osla"], {}, "city:oslo"),
        ("filter", [], {"start": "soon"}, "not a date"),
        ("filter", [], {"start": "2025", "end": "2024"}, "is after"),
        ("filter", [], {"min_count": -1}, "an integer"),
        ("filter", [], {"min_count": "many"}, "min_count"),
        ("merge", ["bo", "bo"], {}, "another attribute"),
        ("show", [], {"period": 99}, "period=99"),
        ("open_tab", ["map"], {}, "'map'"),
        ("open_document", ["feb"], {}, "'feb'"),
    ],
)
def test_invalid_input_is_shown_in_the_widget_and_changes_nothing(
    office, send_request, read_counts, action, arguments, keywords, message
):
    explorer = wb.explore(office, "ada")
    state, table = explorer.state, explorer.get_panel("table")
    send_request(explorer, action, *arguments, **keywords)
    assert message in explorer.error
    assert (explorer.state, explorer.get_panel("table")) == (state, table)
    send_request(explorer, "add", "bo")
    assert (explorer.error, read_counts(explorer)) == ("", {"oslo": 1})


def test_an_empty_corpus_or_period_is_explained(office, parse_panel):
    for explorer in (wb.explore(office.where("bob", "cy")), wb.explore(office, start="2030")):
        explorer.open_tab("associations")
        assert "Nothing occurs together" in parse_panel(explorer, "table").text_content()
        assert "date" not in parse_panel(explorer, "evidence").text_content()
        assert explorer.all_rows().empty


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Joaquin", "person:joaquín serra"),
        ("hall", "company:hallam & roe"),
        ("dock", "noun:dock"),
        ("slings", "noun:sling"),
        ("fell", "verb:fall"),
        ("injuries", "noun:injury"),
    ],
)
def test_search_prefers_a_whole_value_or_the_lemma_of_a_form(sample, send_request, text, expected):
    explorer = wb.explore(sample)
    send_request(explorer, "_accept_search", text)
    assert explorer.given == (expected,)


def test_search_without_a_match_says_so(office, send_request):
    reply = send_request(wb.explore(office), "_render_suggestions", "(zz")
    assert "No other attribute" in reply["value"]


def test_a_chip_is_a_merge_target_and_the_merged_attribute_is_not(office, send_request):
    explorer = wb.explore(office, "bo")
    options = send_request(explorer, "_render_suggestions", "", "person:cy")["value"]
    assert options.index("person:bo") < options.index("person:ada")
    assert "person:cy" not in options
    send_request(explorer, "_accept_search", "bo", "person:cy")
    assert explorer.state.query.edits == (("person:cy", "person:bo"),)
