import numpy as np
import pandas as pd

import workbench as wb


def test_a_first_screen_leaves_out_two_fields_unless_there_is_nothing_else(topic_corpus):
    assert topic_corpus.pairs(sort="g2").loc[0, ["a", "b"]].tolist() == ["f:0", "g:0"]
    table = topic_corpus.strongest()
    assert set(table["scored_over"]) == {"observations"}
    assert "left out" in table.attrs["note"]
    assert "g:0" in topic_corpus.strongest("f:0")["attribute"].tolist()
    assert len(topic_corpus.strongest(category=["f", "g"], top=1)) == 1
    assert (
        (topic_corpus.strongest("x:0.0", triples=True)[["a", "b", "c"]] == "x:0.0")
        .any(axis=1)
        .all()
    )


def test_a_first_screen_of_very_wide_observations_compares_fewer_attributes_and_says_so(
    build_corpus,
):
    wide_segment = " ".join(map(str, range(3000)))
    assert (
        "were compared"
        in build_corpus(wide_segment, wide_segment, "a").strongest(triples=True).attrs["note"]
    )
    assert (
        "were compared"
        not in build_corpus(wide_segment, *["1 2 3"] * 3).strongest(triples=True).attrs["note"]
    )


def test_triples_of_many_columns_keep_the_attributes_of_strong_pairs():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(5, size=(300, 60))).add_prefix("c")
    table["z1"] = table["z2"] = table["z3"] = rng.integers(5, size=300)
    documents = [wb.Document(str(n), fields=row) for n, row in enumerate(table.to_dict("records"))]
    triples = wb.ingest(documents).strongest(triples=True, top=5)
    assert "were compared" in triples.attrs["note"]
    assert set(triples["a"].str[:2] + triples["b"].str[:2] + triples["c"].str[:2]) == {"z1z2z3"}


def test_the_triples_of_a_given_attribute_are_bounded_on_wide_observations(build_corpus):
    wide_segment = " ".join(map(str, range(3000)))
    table = build_corpus(wide_segment, wide_segment, "a").strongest("999", triples=True)
    assert "were compared" in table.attrs["note"]
    assert (table[["a", "b", "c"]] == "x:999").sum(axis=1).tolist() == [1] * 20
