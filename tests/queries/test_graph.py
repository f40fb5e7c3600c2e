import networkx as nx


def test_a_graph_that_fits_is_whole(mary):
    graph = mary.graph()
    assert type(graph) is nx.Graph
    assert {(*sorted(edge), n) for *edge, n in graph.edges(data="count")} == set(
        mary.pairs().loc[:, :"count"].itertuples(False)
    )


def test_a_large_graph_is_cut_and_says_so(topic_corpus):
    graph = topic_corpus.graph(max_nodes=40)
    assert 30 <= len(graph) <= 40
    assert graph.number_of_edges() <= 3 * len(graph)
    assert f"Showing {len(graph)} of 125 attributes" in graph.graph["note"]
    assert all(count == topic_corpus.count(a, b) for a, b, count in graph.edges(data="count"))
    community_topics = {
        (data["community"], data["value"].split(".")[0]) for data in graph.nodes.values()
    }
    assert len(community_topics) == len(dict(community_topics))
    assert topic_corpus.graph(max_nodes=None, backbone=None).number_of_edges() == len(
        topic_corpus.pairs()
    )


def test_graphs_follow_categories_and_depth(topic_corpus, build_corpus):
    assert {c for _, c in topic_corpus.graph(category="x").nodes(data="category")} == {"x"}
    assert all(a[0] != b[0] for a, b in topic_corpus.graph(between=("x", "y")).edges)
    ego_graph = topic_corpus.graph("x:0.0", category="y", max_nodes=4)
    assert len(ego_graph) == 4
    assert ego_graph.degree["x:0.0"] == 3
    assert topic_corpus.graph(top=3).number_of_edges() == 3
    assert sorted(build_corpus("a b", "a b", "c", "c").graph(min_count=2)) == ["x:a", "x:b"]
    chain = build_corpus("a b", "b c", "c d")
    assert [len(chain.graph("a", depth=depth)) for depth in (1, 2, 3)] == [2, 3, 4]


def test_a_graph_around_several_attributes_has_only_their_common_partners(build_corpus):
    corpus = build_corpus("a b c", "a d", "b e", "f g")
    assert sorted(corpus.graph("a", "b")) == ["x:a", "x:b", "x:c"]
    assert sorted(corpus.graph("d", "f")) == ["x:a", "x:d", "x:f", "x:g"]


def test_the_weight_of_an_edge_with_a_field_is_its_resources(build_corpus):
    graph = build_corpus("a b", "a b", fields={"f": "u"}).graph()
    assert (graph.edges["x:a", "x:b"]["weight"], graph.edges["x:a", "f:u"]["weight"]) == (2, 1)
