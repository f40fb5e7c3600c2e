"""Chains of co-occurrences that link two attributes."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array, diags_array
from scipy.sparse.csgraph import dijkstra

from workbench.core.arrays import IntArray
from workbench.core.errors import WorkbenchError
from workbench.core.validation import OneOrMany, validate_count
from workbench.index.cooccurrence import ItemsetCounts
from workbench.index.incidence import Incidence
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.itemsets import SupportThreshold
from workbench.queries.itemset_query import ItemsetQuery
from workbench.queries.scores import ContingencyTable, FloatArray
from workbench.queries.top_k import select_top_k, validate_ranking_options

#: The attributes that the beam search from each end retains per step.
BEAM_WIDTH = 150


def paths(
    corpus: IndexedCorpus,
    a: str,
    b: str,
    *,
    category: OneOrMany | None = None,
    min_count: int = 1,
    max_steps: int = 4,
    top: int | None = 10,
) -> pd.DataFrame:
    """List the strongest chains from `a` to `b` through other attributes.

    The strongest chains of two links are found exactly. Longer ones run through the strongest
    partners of either end.

    Parameters
    ----------
    category
        One or several. Every intermediate attribute is in them.
    min_count
        The least count of a link.
    max_steps
        The most links in a chain.
    top
        Keep this many rows.

    Returns
    -------
    DataFrame
        `path` is the chain, `via` its intermediate attributes, `steps` its number of links, and
        `counts` the count of each. `strength` is the product of their correlations, each times
        ``count / (count + 3)``, so a chain through something ubiquitous or seen once is weak. A
        link that is no more frequent than chance has a strength near 0.

    Raises
    ------
    WorkbenchError
        If an attribute or category is unknown, `a` is `b`, or a keyword has an invalid value.

    Examples
    --------
    >>> corpus.paths("john", "bob", category="person").loc[0, "path"]
    ('person:john', 'person:mary', 'person:bob')
    """
    validate_ranking_options(min_count, "count", top)
    validate_count("max_steps", max_steps)
    endpoints = corpus.vocabulary.get_codes([a, b])
    if len(endpoints) < 2:
        raise WorkbenchError(f"A path needs two different attributes, and {a!r} is {b!r}.")
    query = ItemsetQuery.from_corpus(corpus, 2, category)
    nodes = _search_nodes(query, endpoints, min_count, max_steps)
    query = query.restrict_candidates(nodes)
    blocks = query.iter_pairs(SupportThreshold(max(min_count, 1)), exact_resources=False)
    edges = ItemsetCounts.concat_blocks(list(blocks), 2)
    edges = edges.take_rows(np.isin(edges.members, endpoints).sum(axis=1) < 2)

    def build_adjacency_matrix(values: np.ndarray) -> np.ndarray:
        cells = tuple(np.searchsorted(nodes, edges.members.T))
        triangle = coo_array((values, cells), shape=(len(nodes),) * 2).toarray()
        return triangle + triangle.T

    strengths = build_adjacency_matrix(_compute_strengths(corpus.incidence, edges))
    counts = build_adjacency_matrix(edges.counts)
    rows = []
    for path in _find_paths(strengths, *np.searchsorted(nodes, endpoints).tolist()):
        if len(path) - 1 <= max_steps:
            names, cells = tuple(corpus.vocabulary.names[nodes[list(path)]]), (path[:-1], path[1:])
            # Sorted factors give a path and its reverse exactly the same product.
            strength = float(np.sort(strengths[cells]).prod())
            via = " → ".join(names[1:-1])
            rows.append((names, via, len(path) - 1, strength, tuple(counts[cells].tolist())))
    rows.sort(key=lambda row: (-row[3], row[2], row[0]))
    table = pd.DataFrame(rows[:top], columns=["path", "via", "steps", "strength", "counts"])
    return table.astype({"via": "str", "steps": int, "strength": float})


def _compute_strengths(incidence: Incidence, edges: ItemsetCounts) -> FloatArray:
    """Return shrunk correlations over observations, for fields too: two scales cannot multiply."""
    x, y = incidence.counts[edges.members].T
    tables = ContingencyTable.from_counts(edges.counts, x, y, len(incidence))
    correlations = np.maximum(tables.compute_correlation(), tables.compute_jaccard() / 1000)
    # A word that is seen once correlates with all of its neighbors, so small counts are shrunk.
    return correlations * tables.joint / (tables.joint + 3)


def _search_nodes(
    query: ItemsetQuery, endpoints: list[int], min_count: int, max_steps: int
) -> IntArray:
    """Return the nodes that a beam search from both `endpoints` visits, ascending."""
    origins = [(np.arange(len(query.vocabulary)) == code).astype(float) for code in endpoints]
    frontiers = [_extend_frontier(query, origin, min_count) for origin in origins]
    nodes = [np.array(endpoints), _select_beam(frontiers[0] * frontiers[1])]
    for remaining_steps in range(max_steps // 2 if max_steps > 2 else 0, 0, -1):
        nodes += map(_select_beam, frontiers)
        if remaining_steps > 1:
            frontiers = [_extend_frontier(query, frontier, min_count) for frontier in frontiers]
    return np.unique(np.concatenate(nodes))


def _extend_frontier(query: ItemsetQuery, frontier: FloatArray, min_count: int) -> FloatArray:
    """Return, per attribute, the strength of the best path one edge past the beam of `frontier`."""
    is_in_beam = np.isin(np.arange(len(frontier)), _select_beam(frontier))
    next_frontier, threshold = np.zeros(len(frontier)), SupportThreshold(min_count)
    for edges in query.iter_pairs(threshold, anchor_mask=is_in_beam, exact_resources=False):
        strengths = _compute_strengths(query.incidence, edges)
        for sources, targets in (edges.members.T, edges.members.T[::-1]):
            np.maximum.at(
                next_frontier, targets, frontier[sources] * is_in_beam[sources] * strengths
            )
    return next_frontier


def _select_beam(strengths: FloatArray) -> IntArray:
    codes = np.flatnonzero(strengths)
    return codes[select_top_k(strengths[codes], codes[:, None], BEAM_WIDTH)]


def _find_paths(strengths: FloatArray, source: int, target: int) -> set[tuple[int, ...]]:
    """Return, for each node, the two-edge path through it and the strongest path through it."""
    common_neighbors = np.flatnonzero(strengths[source] * strengths[target]).tolist()
    simple_paths: set[tuple[int, ...]] = {(source, node, target) for node in common_neighbors}
    # The strongest path is the shortest one under the weights -log(strength).
    weights = csr_array(strengths)
    weights.data = -np.log(weights.data)
    paths_to_ends = []
    for origin, excluded in ((source, target), (target, source)):
        node_filter = diags_array(np.arange(len(strengths)) != excluded, dtype=float)
        _, predecessors = dijkstra(weights @ node_filter, indices=origin, return_predecessors=True)
        predecessors = predecessors.tolist()
        paths_to_ends.append([_trace_path(predecessors, node) for node in range(len(strengths))])
    for to_source, to_target in zip(*paths_to_ends, strict=True):
        path = (*to_source[::-1], *to_target[1:])
        if path[0] == source and path[-1] == target and len(set(path)) == len(path) > 2:
            simple_paths.add(path)
    return simple_paths


def _trace_path(predecessors: list[int], node: int) -> list[int]:
    path = [node]
    while predecessors[path[-1]] >= 0:
        path.append(predecessors[path[-1]])
    return path
