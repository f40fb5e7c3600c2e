"""A persistent collection: connectors discover and fetch, and the catalog commits."""

from workbench.workspace.connectors.base import Connector, Item
from workbench.workspace.workspace import Workspace

__all__ = ["Connector", "Item", "Workspace"]
