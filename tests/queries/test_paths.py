def test_paths_prefer_a_specific_go_between_and_can_be_long(build_corpus):
    corpus = build_corpus(
        "a spy", "spy b", "a the", "the b", "a b", *["the"] * 5, "b p", "p q", "q r", "r z"
    )
    assert corpus.paths("a", "b")["via"].tolist() == ["x:spy", "x:the"]
    assert corpus.paths("b", "z").loc[0, "path"] == ("x:b", "x:p", "x:q", "x:r", "x:z")
    assert corpus.paths("b", "z", max_steps=3).empty
