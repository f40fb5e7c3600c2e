"""A graph as GraphML and GEXF, for Gephi, Cytoscape and the like."""

from pathlib import Path
from typing import Any

lazy import networkx as nx

from workbench.writers.saffron import replace_invalid_xml_characters


def write_graph_files(graph: nx.Graph, directory: Path) -> list[str]:
    """Write `graph`, directed or not, into `directory`, and return the file names."""
    xml_graph = graph.__class__(**_convert_values(graph.graph))
    for node, data in graph.nodes.items():
        xml_graph.add_node(_convert_text(node), **_convert_values(data))
    for source, target, data in graph.edges(data=True):
        # Graph tools size and lay out edges by `weight`.
        edge_data = {"weight": data.get("count", 1)} | _convert_values(data)
        xml_graph.add_edge(_convert_text(source), _convert_text(target), **edge_data)
    nx.write_graphml(xml_graph, directory / "graph.graphml")
    nx.write_gexf(xml_graph, directory / "graph.gexf")
    return ["graph.graphml", "graph.gexf"]


def _convert_values(data: dict[str, Any]) -> dict[str, Any]:
    """Return `data` with only the value types that both formats store: numbers and text."""
    return {
        key: value if isinstance(value, int | float) else _convert_text(value)
        for key, value in data.items()
    }


def _convert_text(value: object) -> str:
    return replace_invalid_xml_characters(str(value))
