import pandas as pd
import pytest

import workbench as wb
from workbench.extractors.entities import EntityExtractor

TEMPLATE = wb.Template("entities", extractors=[EntityExtractor()])
COLUMNS = ["attribute", "canonical", "reason", "confidence", "example", "count"]


def build_corpus(texts, template=TEMPLATE):
    documents = [wb.Document(str(index), text) for index, text in enumerate(texts)]
    return wb.ingest(documents, template=template)


def find_links(counts):
    """Return each alias's canonical attribute, in a corpus with the given attribute `counts`."""

    def extract_attribute(text):
        category, _, value = text.partition(":")
        yield 0, len(text), category, value

    template = wb.Template("verbatim", extractors=[extract_attribute], segment="paragraph")
    texts = [attribute for attribute, count in counts.items() for _ in range(count)]
    aliases = build_corpus(texts, template=template).find_aliases()
    return dict(aliases[["attribute", "canonical"]].to_numpy())


@pytest.mark.parametrize(
    ("alias", "canonical"),
    [
        ("person:darcy", "person:mr. darcy"),
        ("person:lizzy", "person:elizabeth"),
        ("person:bill holt", "person:william holt"),
        ("person:ann", "person:ann holt"),
        ("person:dr. holt", "person:ann holt"),
        ("person:ann b. holt", "person:ann holt"),
        ("person:holt, ann", "person:ann holt"),
        ("person:jose diaz", "person:josé díaz"),
        ("person:doctor kemp", "person:dr. kemp"),
        ("organization:acme", "organization:acme corp"),
        ("organization:acme corporation", "organization:acme corp"),
        ("organization:acme", "organization:acme steel inc"),
        ("organization:sec", "organization:securities and exchange commission"),
        ("location:u.s.", "location:united states"),
        ("name:acme", "organization:acme"),
        ("organization:norvik", "organization:norvik haulage"),
        ("name:norvik", "organization:norvik haulage"),
        ("person:norvik haulage", "organization:norvik haulage"),
    ],
)
def test_spellings_of_one_entity_are_linked(alias, canonical):
    assert find_links({alias: 1, canonical: 2}) == {alias: canonical}


@pytest.mark.parametrize(
    "attributes",
    [
        ["person:mr. bennet", "person:mrs. bennet", "person:miss bennet"],
        ["person:john holt", "person:mrs. john holt"],
        ["person:holt", "person:ann holt", "person:john holt"],
        ["person:george w. bush", "person:george h. w. bush"],
        ["person:captain tilney", "person:general tilney"],
        ["person:washington", "location:washington"],
        ["organization:senate", "organization:senate finance committee"],
        ["organization:acme corp", "organization:acme finance corp"],
        ["location:york", "location:new york"],
        ["location:texas", "organization:texas instruments inc"],
    ],
)
def test_different_or_ambiguous_names_are_not_linked(attributes):
    assert find_links(dict.fromkeys(attributes, 2)) == {}


def test_a_stray_type_does_not_become_canonical():
    assert find_links({"name:norvik": 9, "location:norvik": 1}) == {
        "location:norvik": "name:norvik"
    }


def test_a_bare_surname_is_the_man_and_not_his_sister():
    counts = {"person:mr. darcy": 3, "person:miss darcy": 9, "person:darcy": 1}
    assert find_links(counts) == {"person:darcy": "person:mr. darcy"}


def test_miss_with_a_surname_is_not_the_younger_sister():
    names = ["person:miss holt", "person:miss ann holt", "person:jane holt"]
    assert find_links(dict(zip(names, [2, 9, 3], strict=True))) == {}


def test_pronouns_decide_between_siblings():
    texts = ["Henry Tilney shook his head.", "Eleanor Tilney took her seat."] * 2
    aliases = build_corpus([*texts, "Mr. Tilney bowed.", "Miss Tilney smiled."]).find_aliases()
    assert dict(aliases[["attribute", "canonical"]].to_numpy()) == {
        "person:miss tilney": "person:eleanor tilney",
        "person:mr. tilney": "person:henry tilney",
    }


@pytest.fixture(scope="module")
def texts():
    return ["Ann Holt flew to Oslo.", "Ann Holt wrote a memo.", "Ms. Holt flew to Oslo again."]


def test_a_row_has_a_reason_and_an_example(texts):
    [row] = build_corpus(texts).find_aliases().to_numpy().tolist()
    assert row == ["person:ms. holt", "person:ann holt", "surname", 0.8, texts[2], 1]


def test_merge_accepts_the_frame(texts):
    corpus = build_corpus(texts)
    assert corpus.count("person:ann holt", "location:oslo") == 1
    assert corpus.merge(corpus.find_aliases()).count("person:ann holt", "location:oslo") == 2


def test_untyped_names_are_linked_too(texts):
    aliases = build_corpus(texts, template="WS XML Text").find_aliases()
    assert aliases[["attribute", "canonical"]].to_numpy().tolist() == [
        ["name:ms. holt", "name:ann holt"]
    ]


def test_the_order_of_documents_does_not_matter(texts):
    expected = build_corpus(texts).find_aliases()
    pd.testing.assert_frame_equal(build_corpus(texts[::-1]).find_aliases(), expected)


@pytest.mark.parametrize("options", [{"category": "location"}, {"min_count": 2}, {"top": 0}])
def test_an_empty_result_has_its_columns(texts, options):
    aliases = build_corpus(texts).find_aliases(**options)
    assert aliases.empty
    assert aliases.columns.tolist() == COLUMNS


def test_an_unknown_category_is_an_error(texts):
    with pytest.raises(wb.WorkbenchError, match="persons"):
        build_corpus(texts).find_aliases(category="persons")
