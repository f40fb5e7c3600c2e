"""What `strongest` and `graph` leave out, on reports with one planted pattern of each kind."""

import random

import pytest

import workbench as wb

FOOTER = "The recipient must delete the attachment from every mailbox immediately."
NOUNS = ["truck", "roof", "door", "pipe", "wall", "floor", "pump", "tank", "rope", "beam", "valve"]


def generate_documents():
    rng = random.Random(0)
    documents = []
    for number in range(200):
        nouns = rng.sample(NOUNS, 6)
        patterns = [
            f"The {nouns[0]} was right beside the power line.",
            f"The ladder was by the {nouns[0]}, as was the {nouns[1]}, with all of the mud.",
            f"They took steps at the {nouns[0]}." if number % 2 else "Steps were taken.",
            f"By the {nouns[0]} was an Acme sling." if number % 2 else "A sling. So Acme.",
            f"The gauge was by the {nouns[0]}, and it was at 500.",
            f"He had a fracture from the {nouns[0]}.",
        ]
        text = f"{patterns[number // 2 % 6]} The {' or some other '.join(nouns[2:])} {number}."
        fields = {"injury": "rib fractures" if "fracture" in text else "none"}
        text += f"\n\n{FOOTER}" if number % 2 else ""
        documents.append(wb.Document(f"{number:03}", text, fields=fields))
    return documents


@pytest.fixture(scope="module")
def corpus():
    return wb.ingest(generate_documents(), namelist={"company": ["acme"]})


def list_pairs(table):
    return set(zip(table["a"], table["b"], strict=True))


@pytest.mark.parametrize(
    "pair",
    [
        ("noun:line", "noun:power"),
        ("noun:step", "verb:take"),
        ("noun:attachment", "noun:recipient"),
        ("noun:gauge", "number:500"),
        ("injury:rib fractures", "noun:fracture"),
    ],
    ids=["term", "idiom", "copy", "number", "restatement"],
)
def test_a_pair_that_is_no_finding_is_in_pairs_but_not_on_the_first_screen(corpus, pair):
    assert pair in list_pairs(corpus.pairs(sort="g2", top=30))
    assert pair not in list_pairs(corpus.strongest(top=30))
    assert not corpus.graph(max_nodes=30).has_edge(*pair)


def test_findings_come_first_and_the_note_says_what_was_left_out(corpus):
    table = corpus.strongest(top=10)
    assert {("noun:ladder", "noun:mud"), ("company:acme", "noun:sling")} <= list_pairs(table)
    for phrase in ("one expression", "numbers", "field's value", "duplicate passages"):
        assert phrase in table.attrs["note"]


def test_numbers_are_listed_when_their_category_is_named(corpus):
    assert ("noun:gauge", "number:500") in list_pairs(corpus.strongest(category=["noun", "number"]))


def test_the_terms_of_a_given_attribute_are_offered_beside_the_table(corpus):
    table = corpus.strongest("noun:line", top=3)
    assert "noun:power" not in table["attribute"].tolist()
    assert table.attrs["terms"] == ["term:power line"]
    assert corpus.join_terms(table.attrs["terms"]).count("term:power line") == corpus.count("line")


def test_a_verb_is_an_association_of_a_given_noun(corpus):
    assert corpus.strongest("noun:step", top=2).loc[0, "attribute"] == "verb:take"


@pytest.mark.parametrize(
    "keywords", [{"category": "noun"}, {"triples": True}, {"sort": "count"}], ids=str
)
def test_counts_include_every_copy(corpus, keywords):
    table = corpus.strongest(**keywords, top=60, min_count=1)
    for row in table.loc[:, :"resources"].itertuples(index=False):
        evidence = corpus.evidence(*row[:-2])
        assert row[-2:] == (len(evidence), evidence["resource"].nunique())


def test_scores_count_a_copied_passage_once(corpus):
    row = corpus.strongest("noun:recipient", category="noun", top=1).loc[0]
    originals = corpus.drop_duplicates().associations("noun:recipient").set_index("attribute")
    assert (row["count"], row["scored_over"]) == (100, "distinct observations")
    assert row["g2"] == originals.loc[row["attribute"], "g2"]


def test_a_triple_contains_no_expression(corpus):
    triples = corpus.strongest(triples=True, top=30)[["a", "b", "c"]].values.tolist()
    assert len(triples) == 30
    assert not any({"noun:line", "noun:power"} <= set(triple) for triple in triples)


def test_a_rare_pair_must_occur_in_two_resources():
    rows = [["a b", "a b"], ["c d"], ["c d"], *([f"e{n} f{n}"] for n in range(20))]
    segments = ([[wb.Attribute("x", x) for x in row.split()] for row in texts] for texts in rows)
    documents = [wb.Document(str(n), segments=segment) for n, segment in enumerate(segments)]
    table = wb.ingest(documents, template="WS XML Raw").strongest(top=1)
    assert list_pairs(table) == {("x:c", "x:d")}


def test_the_rule_gives_way_if_it_would_leave_nothing():
    corpus = wb.ingest([wb.Document("a", "The power line. The fuel tank. " * 3)])
    assert len(corpus.strongest(top=1)) == 1


def test_the_order_of_documents_with_copies_changes_no_first_screen(corpus):
    backward = wb.ingest(generate_documents()[::-1], namelist={"company": ["acme"]})
    assert backward.strongest(top=60).equals(corpus.strongest(top=60))
