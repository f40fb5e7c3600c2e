import math

import pytest

import workbench as wb
from workbench.queries.word_forms import match_word_forms


def test_bm25_measures_length_in_tokens():
    texts = ["Ice is on it now.", "Ice overwhelmed infrastructure.", "Ice, ice and more.", "Rain."]
    corpus = wb.ingest([wb.Document(str(number), text) for number, text in enumerate(texts)])
    idf, mean_length = math.log(1 + 1.5 / 3.5), 13 / 4
    expected = {
        resource: idf * frequency * 2.2 / (frequency + 1.2 * (0.25 + 0.75 * length / mean_length))
        for resource, frequency, length in [("2", 2, 4), ("1", 1, 3), ("0", 1, 5)]
    }
    results = corpus.search("ice")
    assert results["resource"].tolist() == list(expected)
    assert results["score"].tolist() == pytest.approx(list(expected.values()))


@pytest.mark.parametrize(
    ("query", "expected"),
    [("site:south ladder", 2), ("(ada fell) OR sold", 2), ("fell NEAR/2 tool:crane", 1)],
)
def test_search_accepts_the_syntax_of_codes(reports, query, expected):
    assert len(reports.search(query)) == expected


def test_a_query_that_only_excludes_is_refused(reports):
    with pytest.raises(wb.WorkbenchError, match="-crane"):
        reports.search("-crane")


@pytest.mark.parametrize(
    ("text", "expected"), [("Fell", ["verb:fall"]), ("ladders", ["tool:ladder"]), ("", [])]
)
def test_a_word_form_matches_its_lemma(reports, text, expected):
    assert reports.vocabulary.names[match_word_forms(reports, text)].tolist() == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("LADDER", 4),
        ("ladd", 0),
        ("ladd*", 4),
        ('"fell from"', 2),
        ('"from fell"', 0),
        ("fell -crane", 1),
        ("fell AND NOT crane", 1),
        ("ladder OR crane", 6),
        ("fell OR sold ladder", 2),
        ("cafe\u0301", 1),
        ("caf", 0),
        ("ladder. (ada", 2),
        ("l.dder", 0),
    ],
)
def test_search_finds_words_phrases_and_prefixes(reports, query, expected):
    assert len(reports.search(query)) == expected


def test_search_ranks_and_finds_pending_documents_by_name():
    documents = [
        wb.Document("a", "A long report that mentions ice once, among much else. Ice, ice."),
        wb.Document("inbox/ice_storm.pdf", status="pending"),
    ]
    matches = wb.ingest(documents).search("ice")
    assert matches["text"].tolist()[::2] == ["Ice, ice.", "inbox/ice_storm.pdf"]
    assert matches["segment"].isna().tolist() == [False, False, True]
