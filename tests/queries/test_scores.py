import random
from itertools import combinations

import numpy as np
import pytest
from nltk.metrics import BigramAssocMeasures as Nltk
from scipy import stats
from scipy.spatial import distance

import workbench as wb


@pytest.fixture(scope="module")
def corpus():
    rng = random.Random(0)

    def generate_segment():
        values = {value for value in "abcde" if rng.random() < 0.4}
        return [wb.Attribute("x", v) for v in (values | {"b"} if {"a", "c"} <= values else values)]

    documents = [
        wb.Document(
            str(n),
            fields={"f": rng.choice("uv")},
            segments=[generate_segment() for _ in range(rng.randint(1, 4))],
        )
        for n in range(80)
    ]
    return wb.ingest(documents, template="WS XML Raw")


def match_observations(corpus, *attributes):
    """Return a mask of the observations that contain `attributes`."""
    all_rows, matches = (
        corpus.evidence(*query_attributes).set_index(["resource", "segment"])
        for query_attributes in ((), attributes)
    )
    return all_rows.index.isin(matches.index)


def assert_scored_as(row, x, y):
    table = stats.contingency.crosstab(x, y).count
    g2 = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    counts = (x & y).sum(), (x.sum(), y.sum()), len(x)
    assert row["g2"] == pytest.approx(
        g2 * np.sign(stats.pearsonr(x * 1, y * 1).statistic), abs=1e-9
    )
    assert row["lift"] == pytest.approx(2 ** Nltk.pmi(*counts))
    assert row["npmi"] == pytest.approx(Nltk.pmi(*counts) / -np.log2((x & y).mean()))
    assert row["log_dice"] == pytest.approx(14 + np.log2(Nltk.dice(*counts)))
    assert row["jaccard"] == pytest.approx(1 - distance.jaccard(x, y))
    assert row["confidence"] == pytest.approx(
        table[1, 1] / stats.contingency.margins(table)[0][1, 0]
    )


def test_pair_scores_agree_with_scipy_and_nltk(corpus):
    table = corpus.pairs()
    assert (table["g2"] < 0).any()
    for _, row in table.iterrows():
        over_resources = row["a"].startswith("f:")
        assert row["scored_over"] == ("resources" if over_resources else "observations")
        unit = corpus.per("resource") if over_resources else corpus
        assert_scored_as(
            row, match_observations(unit, row["a"]), match_observations(unit, row["b"])
        )


def test_associations_score_the_given_against_each_attribute(corpus):
    for _, row in corpus.associations("x:a", "x:d", category="x").iterrows():
        assert_scored_as(
            row,
            match_observations(corpus, "x:a", "x:d"),
            match_observations(corpus, row["attribute"]),
        )


def test_a_triple_is_scored_by_its_weakest_member(corpus):
    for _, row in corpus.triples(category="x").iterrows():
        members = {row["a"], row["b"], row["c"]}
        assert_scored_as(
            row,
            match_observations(corpus, *members - {row["weakest"]}),
            match_observations(corpus, row["weakest"]),
        )
        for member in members:
            split = corpus.associations(*members - {member}).set_index("attribute")
            assert split.loc[member, "g2"] >= row["g2"] - 1e-9


def test_a_triple_with_one_field_scores_the_field_against_the_two_words(corpus):
    for _, row in corpus.triples(between=("f", "x", "x")).iterrows():
        split = corpus.associations(row["b"], row["c"]).set_index("attribute").loc[row["a"]]
        assert (row["weakest"], row["g2"]) == (row["a"], pytest.approx(split["g2"]))


def test_the_expected_count_is_that_of_iterative_proportional_fitting(corpus):
    table = corpus.triples(category="x", sort="excess")
    for _, row in table.iterrows():
        observed = stats.contingency.crosstab(
            *(match_observations(corpus, row[m]) for m in "abc")
        ).count
        fit = np.ones((2, 2, 2))
        for axis in [0, 1, 2] * 300:
            fit *= observed.sum(axis, keepdims=True) / fit.sum(axis, keepdims=True)
        assert row["expected"] == pytest.approx(fit[1, 1, 1], abs=0.05)
        assert row["excess"] == pytest.approx(row["count"] - row["expected"], abs=1e-3)
    assert table.loc[0, ["a", "b", "c"]].tolist() == ["x:a", "x:b", "x:c"]


def test_g2_of_two_perfect_pairs_in_four(build_corpus):
    assert build_corpus("a b c", "a b c", "d", "d").pairs().loc[0, "g2"] == pytest.approx(
        5.545, abs=1e-3
    )


def test_a_shuffled_field_is_significant_no_more_often_than_chance():
    rng = random.Random(2)
    documents = []
    for n in range(600):
        # A report dwells on its topics, so its sentences are far from independent.
        topics = [wb.Attribute("x", str(topic)) for topic in rng.sample(range(30), 4)]
        segments = [rng.sample(topics, 2) for _ in range(rng.randint(2, 20))]
        fields = {"f": rng.randrange(5), "g": rng.randrange(5)}
        documents.append(wb.Document(str(n), fields=fields, segments=segments))
    table = wb.ingest(documents, template="WS XML Raw").pairs()
    g2 = table.loc[table["scored_over"] == "resources", "g2"].abs()
    assert len(g2) == 325
    for level in (0.05, 0.01, 0.001):
        assert (g2 > stats.chi2.isf(level, 1)).sum() <= stats.binom.isf(0.01, len(g2), level)


def test_compare_scores_one_selection_against_another(corpus):
    here, there = corpus.where("x:a"), corpus.where(without="x:a")
    for _, row in here.compare(there, category="x").iterrows():
        name = row["attribute"]
        assert (row["count"], row["other_count"]) == (here.count(name), there.count(name))
        table = [[side.count(name), side.count() - side.count(name)] for side in (here, there)]
        g2 = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
        expected = np.copysign(g2, row["share"] - row["other_share"]) / row["design_effect"]
        assert row["g2"] == pytest.approx(expected)


def test_similarity_is_the_cosine_of_two_profiles(corpus):
    names = corpus.frequencies()["attribute"].tolist()
    for a, b in combinations(names[:4], 2):
        others = [name for name in names if name not in (a, b)]
        profiles = [
            corpus.associations(name).set_index("attribute")["g2"].reindex(others, fill_value=-1)
            for name in (a, b)
        ]
        weights = [np.sqrt((g2 + 0.01).where(g2 >= 0, 0)) for g2 in profiles]
        expected = 1 - distance.cosine(*weights) if weights[0] @ weights[1] else 0
        matches = corpus.similar(a, min_count=1).set_index("attribute")["similarity"]
        assert matches.get(b, 0) == pytest.approx(expected)


def test_compare_ranks_a_word_in_five_documents_above_one_repeated_in_one():
    def ingest_segments(*documents):
        segments = ([[wb.Attribute("x", word)] for word in words] for words in documents)
        documents = [wb.Document(str(n), segments=rows) for n, rows in enumerate(segments)]
        return wb.ingest(documents, template="WS XML Raw")

    other = ingest_segments(*[["filler"] * 5] * 8)
    table = ingest_segments(["repeated"] * 30, *[["common"]] * 5).compare(other, top=2)
    assert table["attribute"].tolist() == ["x:common", "x:repeated"]
    assert table["design_effect"].tolist() == [1, 30]
    # A single document is described by what it repeats.
    table = ingest_segments(["repeated"] * 30 + ["common"] * 5).compare(other, top=1)
    assert table.loc[0, ["attribute", "design_effect"]].tolist() == ["x:repeated", 1]
