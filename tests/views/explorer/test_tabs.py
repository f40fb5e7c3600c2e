"""The overview, the switches, the odds ratios and the comparison."""

import io
import json

import pandas as pd
import pytest

import workbench as wb

OVERVIEW_PANELS = ("overview", "themes", "terms", "links")


@pytest.fixture(scope="module")
def mail():
    """A recurring term, one passage in three documents, and two names of one person."""
    passage = "This message is confidential and is intended only for the named recipient today."
    texts = [f"A crane hit the power line on day {day}." for day in range(12)]
    texts += [passage] * 3 + ["Mr. Darcy bowed.", "Mr. Darcy left.", "She wrote to Darcy."]
    return wb.ingest([wb.Document(str(index), text) for index, text in enumerate(texts)])


def assert_code_reproduces_frame(explorer, **variables):
    exec(explorer.code, variables)
    pd.testing.assert_frame_equal(variables["table"], explorer.frame)


def test_the_overview_paints_before_its_slow_panels(sample, parse_panel):
    explorer = wb.explore(sample)
    assert set(explorer._pending_panels) == {"themes", "terms", "links"}
    assert "corvane rigging" in parse_panel(explorer, "overview").text_content()


@pytest.mark.parametrize("panel_name", OVERVIEW_PANELS)
def test_an_entry_of_the_overview_opens_as_many_sentences_as_it_counts(
    sample, mail, parse_panel, read_total, send_request, panel_name
):
    explorer = wb.explore(mail if panel_name == "terms" else sample)
    entry = parse_panel(explorer, panel_name).find_class("wb-entry")[0]
    arguments, keywords = entry.get("data-arguments"), entry.get("data-keywords", "{}")
    send_request(explorer, entry.get("data-action"), *json.loads(arguments), **json.loads(keywords))
    assert explorer.state.tab == "associations"
    assert read_total(explorer) == entry[-1].text.split()[0] + " sentences"


def test_a_large_corpus_finds_themes_only_on_request(sample, send_request, monkeypatch):
    monkeypatch.setattr("workbench.views.explorer.queries.LARGE_OBSERVATION_COUNT", 10)
    explorer = wb.explore(sample)
    assert (explorer._pending_panels, "find_themes" in explorer.code) == (["links"], False)
    send_request(explorer, "_complete_overview")
    assert "wb-entry" in explorer.get_panel("themes")


def test_a_term_beside_the_table_opens_its_associations(mail, parse_panel, send_request):
    explorer = wb.explore(mail, "noun:power", top=1)
    (button,) = parse_panel(explorer, "table").xpath("//button[. = 'power line']")
    arguments, keywords = (
        json.loads(button.get(f"data-{name}")) for name in ("arguments", "keywords")
    )
    send_request(explorer, button.get("data-action"), *arguments, **keywords)
    assert (explorer.given, explorer.corpus.count("term:power line")) == (("term:power line",), 12)


def test_the_overview_has_code_and_a_download(sample, send_request):
    explorer, namespace = wb.explore(sample), {"sample": sample}
    exec(explorer.code, namespace)
    (content,) = send_request(explorer, "_download_table", "table")["buffers"]
    people = pd.read_csv(io.BytesIO(content)).query("table == 'top_person'")
    assert people["attribute"].tolist() == namespace["top_person"]["attribute"].tolist()


def test_the_overview_of_a_tiny_or_empty_corpus_has_no_error(office, accidents):
    for corpus in (office, accidents, office.where("bob", "cy")):
        explorer = wb.explore(corpus)
        assert "wb-error" not in "".join(map(explorer.get_panel, OVERVIEW_PANELS))


@pytest.mark.parametrize(
    ("switch", "attribute", "count", "expected_text"),
    [
        ("join_terms", "term:power line", 12, b"power line"),
        ("drop_duplicates", "noun:recipient", 1, b"confidential"),
        ("merge_aliases", "person:mr. darcy", 3, b"person:darcy"),
    ],
)
def test_a_switch_changes_the_counts_and_has_code_and_a_download(
    mail, send_request, switch, attribute, count, expected_text
):
    explorer = wb.explore(mail, attribute, **{switch: True})
    assert explorer.corpus.count(attribute) == count
    assert_code_reproduces_frame(explorer, mail=mail)
    assert expected_text in send_request(explorer, "_download_table", switch)["buffers"][0]


def test_every_tab_works_on_a_workspace_without_loading_its_frames(tmp_path, monkeypatch):
    (source := tmp_path / "notes").mkdir()
    for index, text in enumerate(["Ice hid the step.", "Ice hid a rail. It slid.", "A rail bent."]):
        (source / f"{index}.txt").write_text(text)
    workspace = wb.Workspace(tmp_path / "study")
    workspace.add_source("notes", path=source)
    workspace.sync()
    corpus = workspace.corpus()
    monkeypatch.setattr(wb.Corpus, "frames", property(lambda _: pytest.fail("frames were loaded")))
    explorer, panels = wb.explore(corpus, "noun:rail"), []
    explorer._resize_graph(600, 400)
    for tab in ("overview", "odds_ratios", "compare", "associations"):
        explorer.open_tab(tab)
        panels += map(explorer.get_panel, list(explorer._panels))
    assert "wb-error" not in "".join(panels)
    explorer.open_document(corpus.evidence("noun:rail")["resource"][0], 0)
    assert "It slid." in explorer.get_panel("evidence")


def test_a_chip_follows_its_alias(mail):
    explorer = wb.explore(mail, "person:darcy")
    explorer.filter(merge_aliases=True)
    assert explorer.given == ("person:mr. darcy",)


def test_an_edit_of_a_term_applies_again_when_terms_are_joined_again(mail):
    explorer = wb.explore(mail, join_terms=True)
    explorer.hide("term:power line")
    explorer.filter(join_terms=False)
    assert explorer.corpus.count("noun:line") == 12
    explorer.filter(join_terms=True)
    assert "term:power line" not in explorer.corpus.vocabulary.names


def test_odds_ratios_ask_for_an_outcome_and_follow_the_control(accidents, parse_panel):
    explorer = wb.explore(accidents)
    explorer.open_tab("odds_ratios")
    assert "Search for an outcome" in parse_panel(explorer, "table").text_content()
    explorer.choose("fall")
    assert explorer.frame.set_index("attribute")["odds_ratio"]["hazard:ice"] == pytest.approx(25)
    explorer.filter(control="year")
    assert "strata of year" in parse_panel(explorer, "table").text_content()
    assert_code_reproduces_frame(explorer, accidents=accidents)


def test_the_evidence_of_an_odds_ratio_is_the_resources_that_it_counts(sample, read_total):
    explorer = wb.explore(sample, "noun:sling")
    explorer.open_tab("odds_ratios")
    row = explorer.frame.iloc[0]
    explorer.select("noun:sling", row["attribute"])
    assert read_total(explorer) == f"{row['resources']} resources"


def test_a_selection_is_compared_with_the_rest_or_a_pinned_baseline(office, read_sentences):
    explorer = wb.explore(office, "ada")
    explorer.open_tab("compare")
    assert explorer.frame.set_index("attribute")["other_count"]["person:bob"] == 1
    explorer.select("cy", is_baseline=True)
    assert read_sentences(explorer) == ["Cy left."]

    explorer.choose()
    explorer.filter(end="2024-01")
    explorer.pin_baseline()
    explorer.filter(start="2024-03")
    counts = explorer.frame.set_index("attribute")[["count", "other_count"]]
    assert counts.loc[["person:bob", "person:cy"]].to_numpy().tolist() == [[1, 0], [0, 1]]
    with pytest.warns(wb.WorkbenchWarning, match="undated"):
        assert_code_reproduces_frame(explorer, office=office)
