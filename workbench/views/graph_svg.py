"""A graph as SVG in which every node and edge links to its evidence."""

import hashlib
from collections.abc import Callable, Mapping, Sequence

from markupsafe import Markup
lazy import networkx as nx

from workbench.corpus import Corpus
from workbench.views.corpus_access import count_fields, get_unit_name
from workbench.views.graph_layout import compute_layout
from workbench.views.rendering import get_macros

#: Returns the HTML attributes of a link to the evidence for a set of attributes.
type LinkRenderer = Callable[[Sequence[str]], Markup]


def render_graph_svg(
    corpus: Corpus,
    graph: nx.Graph,
    center_names: Sequence[str],
    colors: Mapping[str, str],
    render_link: LinkRenderer,
    size: tuple[float, float] = (660, 400),
) -> Markup:
    """Render `graph`, the result of ``corpus.graph(*center_names)``, for `assets/graph.js`."""
    layout = compute_layout(graph, center_names, *size)
    unit = get_unit_name(corpus)
    return get_macros("graph.html").render_svg(
        layout,
        # A new key makes the browser replace the element, and so reset the zoom and any drags.
        key=hashlib.sha256(repr(layout).encode()).hexdigest()[:12],
        units={name: "resource" if count_fields(corpus, [name]) else unit for name in graph},
        node_attributes=graph.nodes,
        node_members={name: _get_node_members(corpus, graph, center_names, name) for name in graph},
        center_names=center_names,
        colors=colors,
        render_link=render_link,
    )


def describe_graph(corpus: Corpus, graph: nx.Graph) -> str:
    """Return the note of `graph`, with the unit of the edges that have a field."""
    note = graph.graph["note"]
    if count_fields(corpus, list(graph)) and get_unit_name(corpus) != "resource":
        note += " The width of a link to a field counts resources."
    return note


def _get_node_members(
    corpus: Corpus, graph: nx.Graph, center_names: Sequence[str], name: str
) -> tuple[str, ...]:
    """Return `name` with all centers or, if it never occurs with them all, with one of them."""
    linked_centers = [center for center in center_names if graph.has_edge(center, name)]
    if len(linked_centers) > 1 and not corpus.count(*linked_centers, name):
        linked_centers = linked_centers[:1]
    return (*linked_centers, name)
