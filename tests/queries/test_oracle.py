"""Random resources, counted by the product and by brute force from the written rules."""

import random
from collections import defaultdict
from itertools import combinations, permutations

import pytest

import workbench as wb
from workbench.index import cooccurrence, itemsets, pair_table
from workbench.queries import itemset_query

SEEDS = range(40)


def generate_documents(seed):
    rng = random.Random(seed)
    width = rng.choice([2, 4, 25])
    # p and q occur only in segments, f only at resource level, and m at both.
    local, shared = rng.choice([("pq", "f"), ("pqm", "fm"), ("pq", ""), ("m", "m")])

    def choose_name(categories):
        return rng.choice(categories), f"v{min(rng.randrange(width), rng.randrange(width))}"

    def generate_attributes(categories, max_count):
        items = []
        for _ in range(rng.randint(0, max_count) if categories else 0):
            if rng.random() < 0.2:
                children = [
                    wb.Span(i, i + 1, *choose_name(categories)) for i in range(rng.randrange(3))
                ]
                items.append(wb.Attribute("text", "abc", children))
            else:
                items.append(wb.Attribute(*choose_name(categories)))
        return items

    return [
        wb.Document(
            f"r{number}",
            attributes=generate_attributes(shared, 3),
            segments=[generate_attributes(local, 7) for _ in range(rng.choice([0, 1, 3, 6]))],
            status=rng.choice(["ok"] * 9 + ["pending"]),
        )
        for number in range(rng.randint(1, 14))
    ]


def list_observations(documents):
    def list_names(attributes):
        return {
            f"{item.category}:{item.value}"
            for attribute in attributes
            for item in ([attribute] if attribute.extractions is None else attribute.extractions)
        }

    return [
        (document.id, list_names(segment) | list_names(document.attributes))
        for document in documents
        if document.status == "ok"
        for segment in document.segments or [[]]
    ]


def count_by_brute_force(observations, size, arrange_members=lambda members: [members]):
    resources_by_itemset = defaultdict(list)
    for resource, names in observations:
        for members in combinations(sorted(names), size):
            for row in arrange_members(members)[:1]:
                resources_by_itemset[row].append(resource)
    rows = [
        (*members, len(items), len(set(items))) for members, items in resources_by_itemset.items()
    ]
    return sorted(rows, key=lambda row: (-row[-2], row[:-2]))


def list_rows(table):
    return list(table.loc[:, :"resources"].itertuples(index=False, name=None))


def assert_counts_match(corpus, observations):
    assert corpus.count() == len(observations)
    assert list_rows(corpus.frequencies()) == count_by_brute_force(observations, 1)
    assert list_rows(corpus.pairs()) == count_by_brute_force(observations, 2)
    assert list_rows(corpus.triples()) == count_by_brute_force(observations, 3)


@pytest.fixture(params=SEEDS)
def random_case(request, monkeypatch):
    if request.param % 4 == 0:
        monkeypatch.setattr(cooccurrence, "BLOCK_CELLS", 300)
        monkeypatch.setattr(pair_table, "BATCH_KEYS", 20)
        monkeypatch.setattr(itemset_query, "SEED_PAIR_COUNT", 3)
    if request.param % 2 == 0:
        monkeypatch.setattr(itemsets, "FIRST_ROUND_SIZE", 2)
    documents = generate_documents(request.param)
    corpus = wb.ingest(documents, template="WS XML Raw")
    return corpus, list_observations(documents), random.Random(request.param)


def test_every_frequency_pair_and_triple_is_exact(random_case):
    assert_counts_match(*random_case[:2])


def test_counts_evidence_and_associations_agree_with_the_oracle(random_case):
    corpus, observations, rng = random_case
    names = sorted({name for _, attribute_names in observations for name in attribute_names})
    for size in (1, 1, 2, 2, 3, 4):
        query_attributes = set(rng.sample(names, min(size, len(names))))
        matches = [
            (resource, attribute_names - query_attributes)
            for resource, attribute_names in observations
            if query_attributes <= attribute_names
        ]
        assert corpus.count(*query_attributes) == len(matches)
        assert corpus.evidence(*query_attributes)["resource"].tolist() == [
            match[0] for match in matches
        ]
        assert list_rows(corpus.associations(*query_attributes)) == count_by_brute_force(matches, 1)


@pytest.mark.parametrize("query", ["pairs", "triples"])
def test_a_cut_table_is_the_start_of_the_whole_one(random_case, query):
    corpus, _, rng = random_case
    run_query = getattr(corpus, query)
    for sort in ("count", "g2", rng.choice(["resources", "lift", "npmi"])):
        complete_table, top = run_query(sort=sort), rng.choice([1, 3, 20])
        assert run_query(sort=sort, top=top).equals(complete_table.head(top))
    assert list_rows(run_query(sort=sort, min_count=2)) == list_rows(
        complete_table[complete_table["count"] >= 2]
    )


def test_between_puts_each_category_in_its_column(random_case):
    corpus, observations, rng = random_case
    categories = corpus.categories["category"].tolist()
    for query, size in ((corpus.pairs, 2), (corpus.triples, 3)) if categories else ():
        between = rng.choices(categories, k=size)

        def arrange_members(members, between=between):
            return [row for row in permutations(members) if [n[0] for n in row] == between]

        expected = count_by_brute_force(observations, size, arrange_members)
        assert list_rows(query(between=between)) == expected
        assert list_rows(query(between=between, top=4)) == expected[:4]


def test_derived_corpora_count_exactly_and_survive_xml(random_case, tmp_path):
    corpus, observations, rng = random_case
    names = corpus.frequencies()["attribute"].tolist()
    if len(names) >= 4:
        excluded, old, new, dropped = rng.sample(names, 4)
        corpus = corpus.where(without=excluded).merge({old: new}).drop(dropped)
        observations = [
            (resource, {new if name == old else name for name in attribute_names} - {dropped})
            for resource, attribute_names in observations
            if excluded not in attribute_names
        ]
    assert_counts_match(corpus, observations)
    names_by_resource = defaultdict(set)
    for resource, attribute_names in observations:
        names_by_resource[resource] |= attribute_names
    assert_counts_match(corpus.per("resource"), list(names_by_resource.items()))
    if observations:
        (tmp_path / "out.xml").write_text(wb.to_xml(corpus), "utf-8")
        assert_counts_match(wb.ingest(tmp_path / "out.xml", template="WS XML Raw"), observations)
