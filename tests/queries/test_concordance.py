import pytest

import workbench as wb


@pytest.fixture(scope="module")
def corpus():
    text = "A tall ladder fell. Two old ladders stood by a wet\nladder, bent. He slept."
    return wb.ingest([wb.Document("1", text, fields={"site": "north"})])


def test_each_occurrence_is_a_row_as_written(corpus):
    assert corpus.get_concordance("site:north", "noun:ladder").values.tolist() == [
        ["1", 0, "A tall", "ladder", "fell."],
        ["1", 1, "Two old", "ladders", "stood by a wet ladder, bent."],
        ["1", 1, "Two old ladders stood by a wet", "ladder", ", bent."],
    ]


@pytest.mark.parametrize(
    ("sort", "expected"), [("left", ["old", "tall", "wet"]), ("right", ["wet", "tall", "old"])]
)
def test_rows_sort_by_the_nearest_words(corpus, sort, expected):
    table = corpus.get_concordance("noun:ladder", sort=sort)
    assert [left.split()[-1] for left in table["left"]] == expected
    page = corpus.get_concordance("noun:ladder", sort=sort, top=1, offset=1)
    assert page.values.tolist() == table.values.tolist()[1:2]


def test_context_is_cut_between_words(corpus):
    row = corpus.per("resource").get_concordance("noun:ladder", width=12).loc[1]
    assert (row["left"], row["right"]) == ("… Two old", "stood by a …")


def test_an_attribute_without_offsets_shows_its_observations(corpus):
    assert corpus.get_concordance("site:north")["right"].tolist()[-1] == "He slept."
    assert corpus.get_concordance("noun:ladder", "verb:sleep").empty


@pytest.mark.parametrize(
    ("keyword", "expected"),
    [
        ("code:slip", ["wet ladder"]),
        ('"old ladders"', ["old ladders"]),
        ("ladd*", ["ladder", "ladders", "ladder"]),
    ],
)
def test_a_code_phrase_or_prefix_is_aligned_on_its_match(corpus, keyword, expected):
    coded = corpus.assign_codes({"Slip": "(wet OR icy) NEAR/1 noun:ladder -tall"})
    assert coded.get_concordance(keyword)["match"].tolist() == expected


def test_a_code_of_a_template_is_aligned_too():
    template = wb.TEMPLATES["Standard"].derive(codes={"slip": "wet"})
    corpus = wb.ingest([wb.Document("1", "A wet step.")], template=template)
    assert corpus.get_concordance("code:slip")["match"].tolist() == ["wet"]
