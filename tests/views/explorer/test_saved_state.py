"""The code of a view, saved states and drafts."""

import networkx as nx
import pandas as pd
import pytest

import workbench as wb


def test_the_code_reproduces_the_view_and_ends_with_its_table(sample, read_sentences):
    explorer = wb.explore(sample, "noun:sling", start="2024-07", per="paragraph", sort="npmi")
    explorer.merge("noun:chain", "noun:sling")
    explorer.hide("verb:snap")
    explorer.show(period=1)
    namespace = {"sample": sample, "wb": wb}
    exec(explorer.code, namespace)
    *_, comment, last_line = explorer.code.splitlines()
    pd.testing.assert_frame_equal(eval(last_line, namespace), explorer.frame)
    assert nx.utils.graphs_equal(namespace["graph"], explorer.graph)
    assert namespace["evidence"]["text"].tolist() == read_sentences(explorer)
    assert eval(comment.partition(": ")[2], namespace).state == explorer.state


def test_the_code_names_the_collection_that_was_explored(office, sample):
    namespace = {"wb": wb, "corpus": sample, "notes": office}
    exec(
        "first = wb.explore(notes, 'ada'); second = wb.explore(notes.where('bo'), 'ada')", namespace
    )
    assert namespace["first"].code.startswith("table = notes.strongest(")
    assert namespace["second"].code.startswith("explored_corpus = notes.where('bo')\n")
    namespace["notes"] = sample
    with pytest.raises(NameError, match="explored_corpus"):
        exec(namespace["first"].code, namespace)


def test_the_code_repeats_an_ingest_that_has_no_variable():
    explorer = wb.explore(wb.ingest([wb.Document("1", "Ice fell.")]), "ice")
    assert explorer.code.startswith("explored_corpus = wb.ingest([wb.Document('1', 'Ice fell.')])")


def test_a_saved_state_reopens_the_same_view(office, tmp_path, read_counts):
    explorer = wb.explore(office, "ada", per="resource")
    explorer.merge("bob", "bo")
    explorer.hide("cy")
    explorer.show(view="concordance", period=0)
    explorer.save_state(path := tmp_path / "views" / "ada.json")
    reopened = wb.explore(office, state=path)
    assert (reopened.state, read_counts(reopened)) == (explorer.state, {"bo": 2, "oslo": 2})
    assert read_counts(wb.explore(office, "oslo", state=path, per=None)) == {"bo": 2, "ada": 1}


def test_a_state_applies_to_a_changed_collection_as_far_as_it_can(office, read_counts):
    state = {"query": {"attributes": ["person:cy"], "edits": [["person:bob", "person:bo"]]}}
    explorer = wb.explore(office.drop("person:cy"), state=state)
    assert "person:cy" in explorer.error
    assert read_counts(explorer)["oslo+bo"] == 2


@pytest.mark.parametrize("content", [None, "", "[1]", '{"query": {"tops": 1}}'])
def test_an_invalid_state_file_is_named(office, tmp_path, content):
    path = tmp_path / "view.json"
    if content is not None:
        path.write_text(content)
    with pytest.raises(wb.WorkbenchError, match=r"view\.json"):
        wb.explore(office, state=path)


def test_a_state_is_never_saved_over_an_input(tmp_path):
    (path := tmp_path / "note.txt").write_text("Ice fell.")
    with pytest.raises(wb.WorkbenchError, match="input"):
        wb.explore(wb.ingest(path)).save_state(path)


def test_edits_are_offered_to_the_next_run_until_they_are_saved(office, send_request, tmp_path):
    explorer = wb.explore(office)
    send_request(explorer, "merge", "bob", "bo")
    send_request(explorer, "hide", "cy")
    assert "1 merge, 1 hidden" in wb.explore(office).get_panel("status")
    explorer.save_state(tmp_path / "view.json")
    assert "Restore" not in wb.explore(office).get_panel("status")
