import random
import tracemalloc

import numpy as np
import pytest

import workbench as wb


def measure_peak_megabytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_repeats_count_once_and_nothing_pairs_with_itself():
    corpus = wb.ingest(
        [wb.Document("1", "Ada met Bo, then Ada left Bo.")], namelist={"p": ["ada", "bo"]}
    )
    assert corpus.pairs(category="p").loc[:, :"count"].values.tolist() == [["p:ada", "p:bo", 1]]
    assert corpus.count("ada", "ada") == 1


def test_three_pairs_make_no_triple(build_corpus):
    corpus = build_corpus("a b", "b c", "a c")
    assert (len(corpus.pairs()), len(corpus.triples())) == (3, 0)
    assert corpus.count("a", "b") == corpus.count("b", "a") == 1


@pytest.mark.parametrize(
    "segments", [("a b c", "a b c", "d", "d"), ("a b c", "a", "a b"), ("a b c",)]
)
def test_scores_are_finite_at_the_extremes(build_corpus, segments):
    corpus = build_corpus(*segments, fields={"f": "everywhere"})
    for table in (
        corpus.pairs(),
        corpus.triples(),
        corpus.associations("a"),
        corpus.compare(corpus),
    ):
        assert len(table)
        assert np.isfinite(table.select_dtypes("number")).all(axis=None)


def test_an_empty_corpus_gives_empty_frames_with_their_columns(reports):
    empty_selection = reports.where("ada", "cy")
    for empty in (wb.ingest([]), empty_selection):
        for query in ("frequencies", "associations", "pairs", "triples", "evidence", "strongest"):
            table = getattr(empty, query)()
            assert table.empty
            assert table.dtypes.equals(getattr(reports, query)().dtypes)
        for name in ("resources", "texts", "segments", "attributes", "problems", "categories"):
            assert getattr(empty, name).empty
            assert list(getattr(empty, name)) == list(getattr(reports, name))
        assert empty.count() == len(empty.graph()) == len(empty.per("resource").trend()) == 0
        assert empty.search("ladder").empty
        assert "0 observations" in repr(empty)
    assert empty_selection.similar("ada").empty
    assert empty_selection.paths("ada", "bo").empty
    assert empty_selection.crosstab("person", "tool").empty


def test_large_counts_do_not_overflow(build_corpus):
    corpus = build_corpus(*["a b c"] * 60_000, *["d"] * 60_000)
    for table in (corpus.pairs(), corpus.triples(), corpus.associations("a")):
        assert table.loc[0, ["count", "lift", "jaccard"]].tolist() == [60_000, 2, 1]
        assert table.loc[0, "g2"] == pytest.approx(240_000 * np.log(2))


def test_one_very_wide_segment_answers_or_is_refused_without_eating_memory(build_corpus):
    corpus = build_corpus(" ".join(f"{n:03}" for n in range(1000)))

    def run_queries():
        assert corpus.count("000", "500", "999") == 1
        assert len(corpus.associations("007")) == 999
        assert corpus.triples(top=10)["c"].tolist() == [f"x:{n:03}" for n in range(2, 12)]
        assert len(corpus.triples(sort="g2", top=10)) == 10
        with pytest.raises(wb.WorkbenchError, match=r"20,000,000 rows.*min_count=.*top="):
            corpus.triples()

    assert measure_peak_megabytes(run_queries) < 100


def test_a_table_is_refused_as_it_passes_max_rows_but_top_answers(build_corpus):
    corpus = build_corpus("a b", "c d", "e f")
    with pytest.raises(wb.WorkbenchError, match="max_rows=2"):
        corpus.pairs(max_rows=2)
    assert len(corpus.pairs(max_rows=3)) == len(corpus.pairs(max_rows=2, top=3)) == 3


def test_many_fields_are_not_copied_into_many_segments(build_corpus):
    corpus = build_corpus(*["a", "b"] * 10_000, fields={"f": [f"{n:03}" for n in range(500)]})

    def run_queries():
        assert corpus.count("f:000", "f:499", "a") == 10_000
        assert corpus.associations("f:001")["count"].value_counts().to_dict() == {
            20_000: 499,
            10_000: 2,
        }
        assert len(corpus.pairs()) == 500 * 499 // 2 + 1000
        assert corpus.triples(top=3)["count"].tolist() == [20_000] * 3

    assert measure_peak_megabytes(run_queries) < 100


def test_per_widens_what_counts_as_together(reports):
    counts = [reports.per(unit).count("verb:slip", "ada") for unit in ("sentence", "paragraph")]
    assert counts == [0, 1]
    assert [reports.per(unit).count("ada", "bo") for unit in ("paragraph", "resource")] == [0, 1]
    assert reports.per("paragraph").evidence("verb:slip")["text"].tolist() == [
        "The ladder slipped. Ada fell from the ladder."
    ]
    with pytest.raises(wb.WorkbenchError, match="only widen"):
        reports.per("resource").per("paragraph")


def test_an_attribute_at_both_levels_counts_once(build_corpus):
    corpus = build_corpus("a b", "b", fields={"x": "a"})
    assert (corpus.count("a"), corpus.count("a", "b")) == (2, 2)
    assert corpus.pairs()["count"].tolist() == [2]


def test_the_order_of_documents_changes_no_table_or_graph():
    rng = random.Random(1)
    documents = [
        wb.Document(
            str(n),
            fields={"f": n % 5},
            segments=[
                [wb.Attribute("x", str(rng.randrange(90))) for _ in range(5)] for _ in range(4)
            ],
        )
        for n in range(60)
    ]
    forward, backward = (
        wb.ingest(order, template="WS XML Raw") for order in (documents, documents[::-1])
    )
    for query in ("frequencies", "pairs", "triples", "strongest"):
        assert getattr(forward, query)().equals(getattr(backward, query)())
    assert forward.similar("x:1").equals(backward.similar("x:1"))
    assert forward.paths("x:1", "x:2").equals(backward.paths("x:1", "x:2"))
    assert list(forward.graph().nodes.items()) == list(backward.graph().nodes.items())
    assert list(forward.graph().edges.items()) == list(backward.graph().edges.items())


def test_names_are_found_loosely_and_mistakes_get_the_nearest(reports, build_corpus):
    assert reports.count("Person: ADA") == reports.count("ada") == reports.count("person:ada") == 2
    with pytest.raises(wb.WorkbenchError, match="Nearest: 'tool:ladder'"):
        reports.count("noun:lader")
    with pytest.raises(wb.WorkbenchError, match=r"ambiguous.*'f:a', 'x:a'"):
        build_corpus("a", fields={"f": "a"}).count("a")
    with pytest.raises(wb.WorkbenchError, match=r"no category 'tools'. It has 'tool'"):
        reports.pairs(category="tools")
    assert reports.where("crane").count("ada") == 0


@pytest.mark.parametrize(
    "keywords", [{"top": -1}, {"sort": "best"}, {"min_count": 1.5}, {"between": "tool"}]
)
def test_a_bad_keyword_is_named(reports, keywords):
    with pytest.raises(wb.WorkbenchError, match=next(iter(keywords))):
        reports.pairs(**keywords)
