"""Deterministic graph layout, in which linked nodes are close and no two labels overlap."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
lazy import networkx as nx

from workbench.core.errors import WorkbenchError
from workbench.views.markup import truncate_label
from workbench.views.node_positions import (
    choose_label_sides,
    compute_distances,
    fit_points,
    minimize_stress,
    move_nodes_off_edges,
    remove_overlaps,
)

#: Lengths are in pixels, for labels of this size.
FONT_SIZE = 12
MAX_NODE_COUNT = 500
_MIN_HUB_DEGREE = 13
#: If the nodes would cover more of the box than this, labels are cut to the next length, and after
#: the last the box is enlarged.
_MAX_COVERAGE = 0.45
_LABEL_LENGTHS = (32, 26, 21)
#: Nodes are moved off edges only in a graph that is sparse enough for that to converge.
_REFINEMENT_COUNT, _MAX_REFINED_NODE_COUNT = 12, 60


class Node(NamedTuple):
    """A node's center, and the vertical offset of its label's baseline from there."""

    name: str
    label: str
    x: float
    y: float
    radius: float
    label_offset: float


class Edge(NamedTuple):
    """A line between two nodes."""

    source: Node
    target: Node
    weight: float
    width: float
    #: The many edges of the attribute that a graph was built around are drawn lightly.
    is_hub_edge: bool


class GraphLayout(NamedTuple):
    """The nodes and edges of a graph, in a box of `width` by `height` pixels."""

    nodes: list[Node]
    edges: list[Edge]
    width: float
    height: float


def compute_layout(
    graph: nx.Graph, center_names: Collection[str], width: float, height: float
) -> GraphLayout:
    """Lay out `graph` in a box of at least `width` by `height` pixels.

    Raises
    ------
    WorkbenchError
        If `graph` has more than `MAX_NODE_COUNT` nodes.
    """
    if len(graph) > MAX_NODE_COUNT:
        raise WorkbenchError(
            f"{len(graph):,} nodes are too many for one picture: the limit is {MAX_NODE_COUNT}. "
            "Lower max_nodes=, pass a subgraph, or export the graph to a program such as Gephi."
        )
    if not graph:
        return GraphLayout([], [], width, height)
    names = sorted(graph, key=str)
    hubs = {
        name for name in names if name in center_names and graph.degree[name] >= _MIN_HUB_DEGREE
    }
    values = [str(graph.nodes[name].get("value", name)) for name in names]
    radii = _scale_sizes([_get_weight(graph.nodes[name]) for name in names], 4.5, 13)
    for label_length in _LABEL_LENGTHS:
        labels = [truncate_label(value, label_length) for value in values]
        # boxes: (nodes, 2), the width and height of each circle with its label and a margin.
        widths = np.maximum([_estimate_label_width(label) for label in labels], 2 * radii)
        boxes = np.column_stack([widths + 8, 2 * radii + FONT_SIZE + 10])
        coverage = boxes.prod(axis=1).sum() / (width * height)
        if coverage <= _MAX_COVERAGE:
            break
    size = np.array([width, height]) * max(1, np.sqrt(coverage / _MAX_COVERAGE))
    # Fewer than 16 nodes use only the middle of the box.
    extent = (size - boxes.mean(axis=0) - 16) * min(1, np.sqrt(len(names) / 16))
    edge_lengths = _build_edge_lengths(graph, names, hubs)
    points = minimize_stress(compute_distances(edge_lengths))
    centers = remove_overlaps(fit_points(points, extent) + size / 2, boxes, size)

    # A circle is off the center of its box, on the side away from its label.
    is_label_above = choose_label_sides(centers[:, 0], centers[:, 1], edge_lengths > 0)
    circle_offsets = np.where(is_label_above[:, None], 1, -1) * np.array([0, FONT_SIZE / 2])
    edge_indices = np.argwhere(np.triu(edge_lengths))
    for _ in range(_REFINEMENT_COUNT if len(names) <= _MAX_REFINED_NODE_COUNT else 0):
        circles = move_nodes_off_edges(centers + circle_offsets, edge_indices, radii)
        centers = remove_overlaps(circles - circle_offsets, boxes, size)
    x, y = (centers + circle_offsets).T
    label_offsets = np.where(is_label_above, -radii - 4, radii + FONT_SIZE)
    geometries = np.column_stack([x, y, radii, label_offsets]).round(1).tolist()
    nodes = {
        name: Node(name, label, *geometry)
        for name, label, geometry in zip(names, labels, geometries, strict=True)
    }
    return GraphLayout(
        list(nodes.values()), _build_edges(graph, nodes, hubs), *size.round().tolist()
    )


def _get_weight(attributes: dict[str, float]) -> float:
    """Return the number that a node or edge stands for: resources if it has a field."""
    return attributes.get("weight", attributes.get("count", 1))


def _build_edges(graph: nx.Graph, nodes: dict[str, Node], hubs: set[str]) -> list[Edge]:
    weights = {
        (source, target) if graph.is_directed() else tuple(sorted((source, target), key=str)): (
            _get_weight(attributes)
        )
        for source, target, attributes in graph.edges(data=True)
        if source != target
    }
    endpoints = sorted(weights, key=str)
    widths = _scale_sizes([weights[pair] for pair in endpoints], 1, 4.5).round(1).tolist()
    return [
        Edge(nodes[pair[0]], nodes[pair[1]], weights[pair], width, not hubs.isdisjoint(pair))
        for pair, width in zip(endpoints, widths, strict=True)
    ]


def _estimate_label_width(label: str) -> float:
    wide_count = sum(
        unicodedata.east_asian_width(character) in "WF" or character in "mwMW@"
        for character in label
    )
    return FONT_SIZE * (0.57 * len(label) + 0.42 * wide_count)


def _scale_sizes(weights: Sequence[float], minimum: float, maximum: float) -> np.ndarray:
    """Map the square roots of `weights` linearly onto the range from `minimum` to `maximum`."""
    roots = np.sqrt(weights)
    if not len(roots):
        return roots
    return minimum + (maximum - minimum) * (roots - roots.min()) / max(np.ptp(roots), 2)


def _build_edge_lengths(graph: nx.Graph, names: list[str], hubs: set[str]) -> np.ndarray:
    """Return the symmetric (nodes, nodes) target lengths, shortest within a community."""
    indices = {name: index for index, name in enumerate(names)}
    communities = dict(graph.nodes(data="community"))
    lengths = np.zeros((len(names), len(names)))
    for source, target in graph.edges():
        length = 1 if communities[source] == communities[target] else 1.6
        lengths[indices[source], indices[target]] = 2.2 if {source, target} & hubs else length
    np.fill_diagonal(lengths, 0)
    return np.maximum(lengths, lengths.T)
