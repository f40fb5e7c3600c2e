import random

import pytest

import workbench as wb

WORDS = {
    "sea": "anchor boat crew deck harbour mast sail".split(),
    "farm": "barn cow field goat hay pig plough".split(),
    "court": "appeal bench clerk judge jury trial verdict".split(),
}


@pytest.fixture(scope="module")
def documents():
    generator = random.Random(0)
    return [
        wb.Document(
            f"{topic}{number}",
            segments=[
                [wb.Attribute("noun", word) for word in generator.sample(words, 3)]
                for _ in range(2)
            ],
            fields={"topic": topic},
            date=f"{2000 + number}",
        )
        for topic, words in WORDS.items()
        for number in range(len(topic) * 5)
    ]


@pytest.fixture(scope="module")
def corpus(documents):
    return wb.ingest(documents, template="WS XML Raw")


@pytest.mark.parametrize("unit", ["sentence", "resource"])
def test_planted_themes_are_recovered_and_countable(corpus, unit):
    table, assigned = corpus.per(unit).find_themes(3), corpus.per(unit).assign_themes(3)
    assert [sorted(terms.split(", ")) for terms in table["terms"]] == [
        WORDS[topic] for topic in ("court", "farm", "sea")
    ]
    assert table["resources"].tolist() == [25, 20, 15]
    assert table["count"].tolist() == [len(assigned.evidence(name)) for name in table["theme"]]
    assert (assigned.crosstab("theme", "topic") > 0).sum().tolist() == [1, 1, 1]


def test_themes_do_not_depend_on_document_order(corpus, documents):
    reordered = wb.ingest(documents[::-1], template="WS XML Raw")
    assert reordered.find_themes(5).equals(corpus.find_themes(5))


def test_assigning_again_replaces_the_themes(corpus):
    assigned = corpus.assign_themes(5).assign_themes(3)
    assert assigned.frequencies(category="theme")["count"].tolist() == [50, 40, 30]


def test_an_example_is_evidence_of_its_theme(reports):
    assigned = reports.assign_themes(2)
    for theme, example in reports.find_themes(2)[["theme", "example"]].itertuples(index=False):
        assert example in assigned.evidence(theme)["text"].tolist()


@pytest.mark.parametrize(("text", "expected"), [("", 0), ("The ice.", 0), ("The ice. The ice.", 1)])
def test_a_tiny_corpus_has_fewer_themes(text, expected):
    corpus = wb.ingest([wb.Document("1", text)])
    assert len(corpus.find_themes()) == expected
    assert corpus.assign_themes().count() == corpus.count()
