"""The SQLite catalog. All of the store's SQL is in this package, one module for each table."""

from workbench.workspace.storage.catalog.database import FORMAT_VERSION, Catalog, FileLock
from workbench.workspace.storage.catalog.records import (
    DiscoveredItem,
    ItemRecord,
    ItemState,
    PartitionManifest,
    PartitionRecord,
    SourceRecord,
)

__all__ = [
    "FORMAT_VERSION",
    "Catalog",
    "DiscoveredItem",
    "FileLock",
    "ItemRecord",
    "ItemState",
    "PartitionManifest",
    "PartitionRecord",
    "SourceRecord",
]
