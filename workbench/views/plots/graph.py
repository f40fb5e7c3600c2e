"""A picture of an association graph or a directed network."""

from typing import Any, Literal

import networkx as nx
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.patheffects import withStroke

from workbench.core.errors import WorkbenchError
from workbench.core.formatting import format_count
from workbench.core.validation import validate_choice
from workbench.corpus import Corpus
from workbench.views.corpus_access import get_category_colors, resolve_attributes
from workbench.views.graph_layout import Edge, compute_layout
from workbench.views.graph_svg import describe_graph
from workbench.views.plots.figure import add_legend, create_figure
from workbench.views.theme import assign_colors

_EDGE_COLOR = "#8b96a3"
_POINTS_PER_PIXEL = 0.75


def plot_graph(
    source: Corpus | nx.Graph,
    *around: str,
    colour: Literal["category", "community"] = "category",
    **keywords: Any,
) -> Figure:
    """Draw a graph. A node's size and a link's width grow with their counts.

    Parameters
    ----------
    source
        A corpus, or a graph from `Corpus.graph` or `Corpus.build_network`. The links of a directed
        graph are arrows.
    *around, **keywords
        For a corpus, the arguments of `Corpus.graph`.
    colour
        What a node's color shows.

    Returns
    -------
    matplotlib.figure.Figure
        ``.savefig("graph.svg")`` writes it.

    Raises
    ------
    WorkbenchError
        If the graph has more than 500 nodes, or `keywords` accompany a graph.

    Examples
    --------
    >>> sorted(text.get_text() for text in wb.plot_graph(corpus, "bob").axes[0].texts)
    ['bob', 'mary', 'san jose', 'work']
    """
    validate_choice("colour", colour, ("category", "community"))
    if not isinstance(source, nx.Graph):
        around = resolve_attributes(source, around)
        graph = source.graph(*around, **keywords)
        note = describe_graph(source, graph)
    elif keywords:
        raise WorkbenchError(f"{min(keywords)}= applies to a corpus. This graph is already built.")
    else:
        graph, note = source, source.graph.get("note", "")
    if graph.is_directed() and (isolated_nodes := list(nx.isolates(graph))):
        # A network lists every value, and those without a link would displace the rest.
        graph = nx.restricted_view(graph, isolated_nodes, [])
        note += f" Not drawn: {format_count(len(isolated_nodes), 'node')} without a link."
    layout = compute_layout(graph, around, 820, 500)
    groups = _assign_groups(graph, colour)
    colors = assign_colors(sorted(set(groups.values()), key=lambda group: (len(group), group)))
    if colour == "category" and isinstance(source, Corpus):
        colors = {
            name: color for name, color in get_category_colors(source).items() if name in colors
        }

    title = "Directed network" if graph.is_directed() else "The strongest associations"
    title = f"Around {' and '.join(around)}" if around else title
    with create_figure(layout.width + 20, layout.height + 100, title, note) as (figure, axes):
        axes.set(xlim=(0, layout.width), ylim=(layout.height, 0))
        axes.set_axis_off()
        (_draw_arrows if graph.is_directed() else _draw_lines)(axes, layout.edges)
        halo = [withStroke(linewidth=2.5, foreground="white")]
        for name, label, x, y, radius, label_offset in layout.nodes:
            diameter = 2 * radius * _POINTS_PER_PIXEL + 1
            axes.plot(x, y, "o", ms=diameter, color=colors[groups[name]], mec="white")
            font: dict[str, Any] = {"size": 8.5, "weight": "bold" if name in around else "normal"}
            axes.text(x, y + label_offset, label, ha="center", path_effects=halo, **font)
        add_legend(axes, colors)
    return figure


def _assign_groups(graph: nx.Graph, grouping: str) -> dict[str, str]:
    """Return each node's legend label. Communities are computed if `graph` has none."""
    if grouping == "category":
        return dict(graph.nodes(data="category", default="node"))
    communities = dict(graph.nodes(data="community"))
    if None in communities.values():
        # On integers, since the order of a set of strings differs between processes.
        names, numbered_graph = list(graph), nx.convert_node_labels_to_integers(graph)
        partition = sorted(nx.community.louvain_communities(numbered_graph, seed=0), key=min)
        communities = {
            names[node]: number for number, nodes in enumerate(partition) for node in nodes
        }
    return {name: f"community {number}" for name, number in communities.items()}


def _draw_lines(axes: Axes, edges: list[Edge]) -> None:
    lines = LineCollection(
        [[(edge.source.x, edge.source.y), (edge.target.x, edge.target.y)] for edge in edges],
        linewidths=[edge.width * _POINTS_PER_PIXEL for edge in edges],
        colors=[(_EDGE_COLOR, 0.22 if edge.is_hub_edge else 0.55) for edge in edges],
        zorder=1,
    )
    axes.add_collection(lines)


def _draw_arrows(axes: Axes, edges: list[Edge]) -> None:
    for source, target, _, width, _ in edges:
        arrow = FancyArrowPatch(
            (source.x, source.y),
            (target.x, target.y),
            arrowstyle="-|>",
            connectionstyle="arc3,rad=0.12",  # Curved, so that opposite arrows do not coincide.
            mutation_scale=7 + width,
            shrinkB=target.radius * _POINTS_PER_PIXEL + 2,
            linewidth=width * _POINTS_PER_PIXEL,
            color=(_EDGE_COLOR, 0.6),
            zorder=1,
        )
        axes.add_artist(arrow)
