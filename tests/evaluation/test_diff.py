import random

import pytest

import workbench as wb

BASE_TEMPLATE = wb.TEMPLATES["WS XML Text"]


def diff_edit(texts, before=BASE_TEMPLATE, **edit):
    documents = [wb.Document(str(n), text, fields={"site": "a"}) for n, text in enumerate(texts)]
    corpus = wb.ingest(documents, template=before)
    return wb.diff(corpus, wb.ingest(corpus, template=before.derive(**edit)))


def list_changes(changes):
    table = changes.attributes.fillna("")
    return sorted(
        table[["change", "before", "after", "mentions", "resources"]].itertuples(False, None)
    )


def test_mentions_are_gained_lost_or_recategorised():
    texts = ["The ladder hit a ladder. The fire door shut.", "It hit the ladder."]
    changes = diff_edit(texts, namelist={"kit": ["ladder", "fire door"]})
    assert list_changes(changes) == [
        ("gained", "", "kit:fire door", 1, 1),
        ("lost", "noun:door", "", 1, 1),
        ("lost", "noun:fire", "", 1, 1),
        ("recategorised", "noun:ladder", "kit:ladder", 3, 2),
    ]
    assert changes.gained["attribute"].tolist() == ["kit:fire door"]
    assert changes.lost["example"].tolist() == ["The fire door shut."] * 2
    evidence = changes.evidence("kit:ladder")[["resource", "segment", "start", "length"]]
    assert evidence.to_numpy().tolist() == [["0", 0, 4, 6], ["0", 0, 17, 6], ["1", 0, 11, 6]]


@pytest.mark.parametrize("segment", ["paragraph", None, str.splitlines])
def test_resegmenting_changes_associations_but_no_mention(segment):
    changes = diff_edit(["The dog ran. The dog ran. The cat sat.\n\nThe dog ran."], segment=segment)
    assert changes.attributes.empty
    pairs = changes.associations(99).set_index(["a", "b"])
    assert pairs.loc["noun:cat", "noun:dog"].tolist() == [0, 1, 1]


def test_an_inherited_attribute_is_one_mention():
    title = wb.Attribute("title", "The dog", [wb.Span(4, 7, "about", "dog")])
    segment = [
        title,
        wb.Attribute("k", "v"),
        wb.Attribute("text", "A cat sat. The dog ran. It hid."),
    ]
    unsplit = wb.ingest([wb.Document("1", segments=[segment])], template="WS XML Text Extraction")
    assert wb.diff(unsplit, wb.ingest(unsplit)).attributes.empty


def test_a_longer_span_for_the_same_attribute_is_no_change():
    before = BASE_TEMPLATE.derive(namelist={"kit": ["ladder"]}, keep=["kit"])
    assert (
        list_changes(
            diff_edit(["A step ladder."], before, namelist={"kit": {"ladder": "step ladder"}})
        )
        == []
    )


def test_a_renamed_field_is_recategorised():
    assert list_changes(diff_edit(["It is.", "It is."], rename={"site": "place"})) == [
        ("recategorised", "site:a", "place:a", 2, 2)
    ]


def test_a_diff_includes_corpus_filters_and_merges(mary):
    assert list_changes(wb.diff(mary, mary.merge({"person:bob": "person:john"}))) == [
        ("recategorised", "person:bob", "person:john", 1, 1)
    ]
    assert wb.diff(mary.where("bob"), mary).totals == {"gained": 4, "lost": 0, "recategorised": 0}


def test_equal_and_empty_corpora_give_empty_tables(mary):
    empty = wb.ingest([wb.Document("1")])
    for changes in (wb.diff(mary, mary), wb.diff(empty, empty)):
        assert changes.attributes.empty and changes.evidence().empty
        assert list(changes.associations().columns) == ["a", "b", "before", "after", "change"]
    assert wb.diff(mary, empty).totals["lost"] == 8


def test_the_html_repr_escapes_text():
    html = diff_edit(["A <b>ladder</b> for $5."], namelist={"kit": ["ladder"]})._repr_html_()
    assert "&lt;b&gt;ladder" in html and "mathjax_ignore" in html


@pytest.mark.parametrize(
    "edit",
    [
        {"segment": "paragraph"},
        {"segment": None},
        {"drop": ["w:w1", "site"]},
        {"merge": {"w:w0": "w:w2"}},
    ],
)
def test_the_top_pair_changes_equal_those_of_the_full_tables(edit):
    generator = random.Random(0)
    words, weights = [f"w{n}" for n in range(150)], [1 / (n + 3) for n in range(150)]
    texts = [
        "".join(f"So {' '.join(generator.choices(words, weights, k=5))} end. " for _ in range(4))
        for _ in range(40)
    ]
    changes = diff_edit(texts, wb.Template("t", [wb.RegexExtractor({"w": r"w\d+"})]), **edit)
    old, new = (
        corpus.pairs().set_index(["a", "b"])["count"] for corpus in (changes.before, changes.after)
    )
    differences = new.sub(old, fill_value=0).astype(int).loc[lambda difference: difference != 0]
    expected = sorted(
        ((*pair, difference) for pair, difference in differences.items()),
        key=lambda row: (-abs(row[2]), row),
    )
    for top in (0, 5, 300, 99_999):
        table = changes.associations(top)
        assert list(table[["a", "b", "change"]].itertuples(False, None)) == expected[:top]
