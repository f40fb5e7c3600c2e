from workbench.queries import cost_limits


def test_similar_finds_an_alias_that_never_meets_its_original(build_corpus):
    corpus = build_corpus(*["gun shot loud"] * 3, *["rifle shot loud"] * 3, *["tea cup hot"] * 3)
    first = corpus.similar("gun").loc[0]
    assert first.tolist() == ["x:rifle", 1.0, 0, 2, "x:loud, x:shot"]


def test_similar_on_wide_observations_compares_fewer_partners_and_says_so(
    build_corpus, monkeypatch
):
    monkeypatch.setitem(cost_limits.COST_LIMITS, 2, cost_limits.CostLimit(1, 500, 500))
    first, second = (" ".join(f"{letter}{n}" for n in range(30)) for letter in "ab")
    table = build_corpus(f"gun {first}", f"rifle {first}", second).similar("gun", top=100)
    assert "were compared" in table.attrs["note"]
    assert "x:rifle" in table["attribute"].tolist()
    assert table["shared"].max() < 30
