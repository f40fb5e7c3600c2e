"""A directed graph between the values of two roles, such as senders and recipients."""

import numpy as np
import pandas as pd
lazy import networkx as nx

from workbench.core.arrays import NO_INDEX
from workbench.core.errors import WorkbenchError
from workbench.core.formatting import format_count
from workbench.core.validation import OneOrMany, as_list, validate_count
from workbench.index.cooccurrence import iter_cooccurrences
from workbench.index.indexed_corpus import IndexedCorpus

#: networkx takes about 400 bytes per edge.
MAX_EDGES = 5_000_000


def build_network(
    corpus: IndexedCorpus, source: OneOrMany, target: OneOrMany, *, min_count: int = 1
) -> nx.DiGraph:
    """Link each value of the `source` categories to each `target` value that occurs with it.

    A value is one node in all its roles, so ``from:bo`` and ``to:bo`` are both ``"bo"``. Nothing is
    pruned, which makes the graph fit for centralities and paths.

    Parameters
    ----------
    source, target
        One category or several, such as ``"from"`` and ``["to", "cc"]``.
    min_count
        The minimum `count` of an edge.

    Returns
    -------
    networkx.DiGraph
        Edges and nodes have a `count` of observations and a number of `resources`. An edge's
        `weight` is its `resources` if either side is a field, such as the number of mails, and its
        `count` otherwise. A node's `category` is its most frequent role. A value links to itself
        only across different categories.

    Raises
    ------
    WorkbenchError
        If a category is unknown, or the graph would exceed `MAX_EDGES`.

    Examples
    --------
    >>> list(corpus.build_network("person", ["company", "city"]).edges)
    [('bob', 'san jose'), ('john', 'acme'), ('mary', 'acme'), ('mary', 'san jose')]
    """
    validate_count("min_count", min_count)
    source, target = as_list(source), as_list(target)
    if not (source and target):
        raise WorkbenchError("source and target each need a category, such as 'from' and 'to'.")
    vocabulary, incidence = corpus.vocabulary, corpus.incidence
    is_source, is_target = (
        vocabulary.match_categories(categories) & (incidence.counts > 0)
        for categories in (source, target)
    )
    codes = np.flatnonzero(is_source | is_target)
    node_numbers, values = vocabulary.values[codes].factorize(sort=True)
    # Relabelling unites a value's columns, so one that is in both `to` and `cc` counts once.
    members = incidence.take_columns(codes)
    nodes, sources, targets = (
        members.relabel_codes(np.where(mask, node_numbers, NO_INDEX), len(values))
        for mask in (True, is_source[codes], is_target[codes])
    )
    roles = pd.Series(vocabulary.categories[codes], node_numbers)
    roles = roles.iloc[np.argsort(-incidence.counts[codes], kind="stable")].groupby(level=0).first()

    graph = nx.DiGraph()
    node_columns = values, roles, nodes.counts.tolist(), nodes.count_resources().tolist()
    for value, category, count, resource_count in zip(*node_columns, strict=True):
        graph.add_node(value, category=category, count=count, resources=resource_count)
    has_field = bool(incidence.is_field[codes].any())
    shares_categories = (is_source & is_target).any()
    edge_count = 0
    for block in iter_cooccurrences(sources, targets, min_count=min_count):
        if shares_categories:
            block = block.take_rows(block.members[:, 0] != block.members[:, 1])
        edge_count += len(block.members)
        if edge_count > MAX_EDGES:
            raise WorkbenchError(f"The network exceeds {MAX_EDGES:,} edges. Raise min_count=.")
        weights = block.resource_counts if has_field else block.counts
        ends = (values[column].tolist() for column in block.members.T)
        totals = (column.tolist() for column in (block.counts, block.resource_counts, weights))
        for a, b, count, resource_count, weight in zip(*ends, *totals, strict=True):
            graph.add_edge(a, b, count=count, resources=resource_count, weight=weight)
    graph.graph["note"] = (
        f"{format_count(edge_count, 'link')} from {', '.join(source)} to "
        f"{', '.join(target)}, weighted by {'resources' if has_field else 'count'}."
    )
    return graph
