import pandas as pd
import pytest

import workbench as wb

TEXTS = [
    "A crane touched the power line. The crew had the power.",
    "Two power lines fell near the truck.",
    "The truck hit a power\r\n   line, and the power line broke.",
    "It was about power, line by line.",
]


def ingest_texts(texts):
    return wb.ingest([wb.Document(str(number), text) for number, text in enumerate(texts)])


@pytest.fixture(scope="module")
def corpus():
    return ingest_texts(TEXTS)


def test_a_term_is_found_in_the_plural_and_across_a_line_break_but_not_a_comma(corpus):
    assert corpus.find_terms().loc[:, :"resources"].values.tolist() == [["power line", 3, 3]]


def test_a_joined_term_replaces_its_words_only_where_it_occurs(corpus):
    joined = corpus.join_terms()
    assert [joined.count(name) for name in ("term:power line", "noun:power", "noun:line")] == [
        3,
        2,
        1,
    ]
    assert joined.count("term:power line", "noun:truck") == 2
    assert joined.steps == ("join_terms()",)
    assert corpus.count("noun:power") == 5


def test_the_span_of_a_term_covers_all_of_its_words(corpus):
    table = corpus.join_terms().evidence("term:power line", spans=True)
    phrases = [
        " ".join(row.text[span.start : span.end].split())
        for row in table.itertuples()
        for span in row.spans
        if span.category == "term"
    ]
    assert phrases == ["power line", "power lines", "power line", "power line"]


def test_joining_commutes_with_where_per_and_merge(corpus):
    def derive_corpus(source):
        return source.where(without="noun:crane").per("resource").merge({"noun:truck": "noun:van"})

    joined_first = derive_corpus(corpus.join_terms("power line"))
    joined_last = derive_corpus(corpus).join_terms(pd.DataFrame({"term": ["Power Line"]}))
    pd.testing.assert_frame_equal(joined_first.pairs(), joined_last.pairs())
    pd.testing.assert_frame_equal(joined_first.attributes, joined_last.attributes)


def test_the_longer_of_two_overlapping_terms_counts():
    corpus = ingest_texts(["He hit the overhead power line."] * 3 + ["The power line fell."] * 4)
    assert corpus.find_terms()[["term", "count"]].values.tolist() == [
        ["power line", 4],
        ["overhead power line", 3],
    ]
    assert corpus.join_terms().count("term:power line") == 4


def test_the_more_frequent_of_two_overlapping_terms_counts():
    corpus = ingest_texts(["The fuel tank cap broke.", "The tank cap fell."])
    joined = corpus.join_terms(["fuel tank", "tank cap"])
    assert (joined.count("term:tank cap"), joined.count("term:fuel tank")) == (2, 0)


def test_a_negated_head_negates_the_term():
    corpus = ingest_texts(["There was no fall protection."] * 3)
    assert corpus.find_terms()["term"].tolist() == ["no fall protection"]


def test_a_term_that_never_occurs_is_reported(corpus):
    with pytest.warns(wb.WorkbenchWarning, match="'power cable'"):
        assert corpus.join_terms(["power cable", "power line"]).count("term:power cable") == 0
    with pytest.raises(wb.WorkbenchError, match="'term'"):
        corpus.join_terms(corpus.pairs())


def test_a_corpus_without_text_has_no_terms(build_corpus):
    for corpus in (wb.ingest([]), build_corpus(*["a b"] * 5)):
        assert corpus.find_terms().empty
        assert corpus.join_terms().pairs().equals(corpus.pairs())
