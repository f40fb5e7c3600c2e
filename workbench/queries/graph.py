"""A co-occurrence graph that is small enough to read."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
lazy import networkx as nx

from workbench.core.arrays import IntArray
from workbench.core.attribute_names import split_attribute_name
from workbench.core.validation import OneOrMany, validate_count
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.queries.graph_nodes import find_reachable_nodes, select_nodes
from workbench.queries.itemset_query import ItemsetQuery
from workbench.queries.ranking_rule import RankingRule
from workbench.queries.strongest import format_sort_column
from workbench.queries.support import choose_default_support, describe_support, iter_supports
from workbench.queries.top_k import validate_ranking_options

#: A graph with no more edges than this is readable as it is, and is never pruned.
MAX_UNPRUNED_EDGES = 80


def graph(
    corpus: IndexedCorpus,
    *around: str,
    depth: int = 1,
    category: OneOrMany | None = None,
    between: Sequence[str] | None = None,
    min_count: int | None = None,
    sort: str = "g2",
    top: int | None = None,
    max_nodes: int | None = 50,
    backbone: int | None = 3,
) -> nx.Graph:
    """Build a networkx graph of the strongest associations, overall or `around` some attributes.

    A graph that fits is returned whole, and ``max_nodes=None, backbone=None`` gives every pair.

    Parameters
    ----------
    *around
        Attributes that are always shown. Their neighbors occur with all of them, or with any if
        they never occur together.
    depth
        How many edges away from `around` to go.
    category, between, min_count, sort
        As in `pairs`.
    top
        Keep at most this many edges: the strongest.
    max_nodes
        If more attributes qualify, nodes and edges are chosen by the rule of `strongest`.
    backbone
        Each node keeps this many of its strongest edges, and any to `around`.

    Returns
    -------
    networkx.Graph
        Nodes are ``"category:value"``, with `category`, `value`, `count`, `resources` and
        `community`. Edges have `count`, `resources`, the scores of `pairs`, and `weight`: their
        `resources` if an end is a field, and otherwise their `count`. ``graph.graph["note"]`` says
        how much is shown of how much, and what was left out.

    Raises
    ------
    WorkbenchError
        If an attribute or category is unknown, or a keyword has an invalid value.

    Examples
    --------
    >>> graph = corpus.graph("person:bob")
    >>> sorted(graph)
    ['city:san jose', 'person:bob', 'person:mary', 'verb:work']
    >>> graph.edges["person:mary", "verb:work"]["count"]
    2
    """
    validate_ranking_options(min_count or 0, sort, top)
    for parameter, value in (("depth", depth), ("max_nodes", max_nodes), ("backbone", backbone)):
        validate_count(parameter, value or 0)
    centers, names = corpus.vocabulary.get_codes(around), corpus.vocabulary.names
    query, support = ItemsetQuery.from_corpus(corpus, 2, category, between), max(min_count or 1, 1)
    nodes = find_reachable_nodes(query, centers, depth, support)
    reachable_count, sentences = len(nodes), []
    if max_nodes is None or reachable_count <= max_nodes:
        edges = query.restrict_candidates(nodes).build_table(support, sort, None)
    else:
        rule = RankingRule(corpus, centers, category is not None or between is not None)
        initial_support = min_count or choose_default_support(
            len(rule.incidence.find_rows(centers))
        )
        supports = list(iter_supports(initial_support, support))
        nodes, support, notes = select_nodes(rule, query, centers, depth, supports, sort, max_nodes)
        query = rule.restrict_itemsets(query.restrict_candidates(nodes), support)
        # With `top`, resources are counted only for the edges that the rule retains.
        edges = rule.build_frame(query, query.find_itemsets(support, sort, top=len(nodes) ** 2))
        ranking_note = f"They have the strongest links by {format_sort_column(sort)}."
        sentences = [ranking_note, *notes, *rule.describe_exclusions()]
    edge_count = len(edges)
    if backbone is not None and edge_count > MAX_UNPRUNED_EDGES:
        edges = _extract_backbone(edges, backbone, names[centers])
        sentences.append(f"Each attribute keeps its {backbone} strongest links.")
    edges = edges[:top]
    if sentences or between or min_count or top is not None:
        has_edge = names[nodes].isin(pd.concat([edges["a"], edges["b"]]))
        nodes = nodes[has_edge | np.isin(nodes, centers)]
    headline = (
        f"Showing {len(nodes):,} of {reachable_count:,} attributes, "
        f"and {len(edges):,} of their {edge_count:,} links{describe_support(support)}."
    )
    return _build_networkx_graph(corpus, nodes, edges, " ".join([headline, *sentences]))


def _extract_backbone(edges: pd.DataFrame, edges_per_node: int, centers: pd.Index) -> pd.DataFrame:
    """Return those of the ranked `edges` that are among the first `edges_per_node` of an end."""
    is_central = edges["a"].isin(centers) | edges["b"].isin(centers)
    ends = edges.loc[~is_central, ["a", "b"]].stack()
    ranks = ends.groupby(ends).cumcount().groupby(level=0).min().reindex(edges.index)
    # A negative association is drawn only where a node would otherwise be isolated.
    rank_limits = np.where(edges["g2"] >= 0, edges_per_node, 0 if len(centers) else 1)
    return edges[is_central | (ranks < rank_limits)]


def _build_networkx_graph(
    corpus: IndexedCorpus, nodes: IntArray, edges: pd.DataFrame, note: str
) -> nx.Graph:
    network, incidence = nx.Graph(note=note), corpus.incidence
    names = corpus.vocabulary.names[nodes].tolist()
    counts, resource_counts = incidence.counts[nodes], incidence.count_resources(nodes)[nodes]
    for name, count, resources in zip(
        names, counts.tolist(), resource_counts.tolist(), strict=True
    ):
        category, value = split_attribute_name(name)
        network.add_node(name, category=category, value=value, count=count, resources=resources)
    has_field = edges["scored_over"].str.endswith("resources").astype(bool)
    edges = edges.assign(weight=edges["resources"].where(has_field, edges["count"]))
    network.add_edges_from((row.pop("a"), row.pop("b"), row) for row in edges.to_dict("records"))
    # Louvain runs on integers, since the order of a set of strings varies between processes.
    numbered = nx.convert_node_labels_to_integers(network)
    communities = nx.community.louvain_communities(numbered, weight="jaccard", seed=0)
    communities.sort(key=lambda community: (-len(community), min(community)))
    for number, community in enumerate(communities):
        nx.set_node_attributes(network, {names[node]: number for node in community}, "community")
    return network
