"""Choosing the nodes of a graph."""

from itertools import chain, zip_longest

import numpy as np

from workbench.core.arrays import IntArray
from workbench.index.incidence import Incidence
from workbench.queries.cost_limits import describe_cost_limit, limit_query_cost
from workbench.queries.itemset_query import ItemsetQuery
from workbench.queries.ranking_rule import RankingRule
from workbench.queries.top_k import select_top_k

#: How many of the top pairs are considered for each node of a graph without centers.
_PAIRS_PER_NODE = 12


def find_reachable_nodes(
    query: ItemsetQuery, centers: list[int], depth: int, min_count: int
) -> IntArray:
    """Return every attribute that the graph could show, ascending."""
    incidence = query.incidence
    if not centers:
        return np.flatnonzero(query.candidate_mask & (incidence.counts >= min_count))
    nodes = np.sort(centers)
    rows = np.concatenate(
        [incidence.find_rows(codes) for codes in _list_sources(incidence, centers)]
    )
    for level in range(depth):
        rows = np.flatnonzero(incidence.match_any(nodes.tolist())) if level else np.unique(rows)
        is_neighbor = query.candidate_mask & (incidence.take_rows(rows).counts >= min_count)
        previous_count, nodes = len(nodes), np.union1d(nodes, np.flatnonzero(is_neighbor))
        if len(nodes) == previous_count:
            break
    return nodes


def select_nodes(
    rule: RankingRule,
    query: ItemsetQuery,
    centers: list[int],
    depth: int,
    supports: list[int],
    sort: str,
    max_nodes: int,
) -> tuple[IntArray, int, list[str]]:
    """Return at most `max_nodes` ascending nodes, their support, and a note if cost was limited.

    The support falls until half of `max_nodes` is used, and `rule` is relaxed if none is.
    """
    notes: list[str] = []
    for _ in rule.iter_relaxations():
        for support in supports:
            if centers:
                nodes = _expand_from_centers(rule, query, centers, depth, support, sort, max_nodes)
            else:
                ruled_query = rule.restrict_itemsets(query, support)
                limited = limit_query_cost(ruled_query, support)
                notes = (
                    [] if limited is ruled_query else [describe_cost_limit(limited.candidate_mask)]
                )
                nodes = _select_dense_subgraph(limited, support, sort, max_nodes)
            if len(nodes) >= max_nodes // 2:
                break
        if len(nodes) > len(centers):
            break
    return np.sort(nodes), support, notes


def _select_dense_subgraph(
    query: ItemsetQuery, support: int, sort: str, max_nodes: int
) -> IntArray:
    """Return nodes that have several strong edges each, by peeling off the weakest nodes.

    The top pairs alone would be mostly disconnected.
    """
    edges = query.find_itemsets(support, sort, _PAIRS_PER_NODE * max_nodes).members
    # Weights come from ranks, so that one very high score cannot outweigh several high ones.
    weights, nodes = 1 / np.sqrt(np.arange(len(edges)) + 10), np.unique(edges)
    while len(nodes) > max_nodes:
        degrees = np.bincount(edges.ravel(), np.repeat(weights, 2), nodes.max() + 1)
        retained_count = max(max_nodes, len(nodes) * 4 // 5)
        nodes = nodes[select_top_k(degrees[nodes], nodes[:, None], retained_count)]
        is_internal = np.isin(edges, nodes).all(axis=1)
        edges, weights = edges[is_internal], weights[is_internal]
    return nodes


def _expand_from_centers(
    rule: RankingRule,
    query: ItemsetQuery,
    centers: list[int],
    depth: int,
    support: int,
    sort: str,
    max_nodes: int,
) -> IntArray:
    """Search breadth first, with the nodes of a level adding their best partners round robin."""

    def list_partners(codes: list[int]) -> list[int]:
        mask = query.candidate_mask
        if len(set(query.column_categories)) > 1:
            categories = query.vocabulary.categories.codes
            mask = mask & ~np.isin(categories, categories[codes])
        partners = rule.restrict_associations(codes, mask, support).find_itemsets(
            support, sort, max_nodes
        )
        return partners.members[:, 0].tolist()

    nodes, sources = list(centers), _list_sources(rule.incidence, centers)
    for remaining_levels in range(depth, 0, -1):
        capacity = max_nodes - len(nodes)
        if remaining_levels > 1:
            capacity = -(-capacity // (remaining_levels + 1))
        if capacity <= 0:
            break
        partners = dict.fromkeys(chain.from_iterable(zip_longest(*map(list_partners, sources))))
        new_nodes = [code for code in partners if code is not None and code not in nodes][:capacity]
        nodes += new_nodes
        sources = [[code] for code in new_nodes]
    return np.array(nodes)


def _list_sources(incidence: Incidence, centers: list[int]) -> list[list[int]]:
    """Return the attribute sets whose partners are the first level: `centers`, or each of them."""
    return [centers] if len(incidence.find_rows(centers)) else [[code] for code in centers]
