"""The adapter for a `Connector`: the SQL connector, or a user's object."""

from workbench.core.errors import Problem, WorkbenchError
from workbench.workspace.connectors.base import (
    Connector,
    Content,
    Item,
    ScanResult,
    SourceConnector,
)
from workbench.workspace.storage.document_codec import compute_digest, encode_json


class ItemListConnector(SourceConnector):
    """Validates the items that `connector` discovers, and computes their versions."""

    def __init__(self, connector: Connector) -> None:
        self._connector = connector
        self._items_by_key: dict[str, Item] = {}

    def scan_source(self) -> ScanResult:
        result = ScanResult()
        self._items_by_key = {}
        for item in self._connector.discover():
            if isinstance(item, Problem):
                result.problems.append(item)
            elif not isinstance(item, Item):
                raise WorkbenchError(f"discover() must return wb.Item objects, not {item!r:.60}.")
            elif self._items_by_key.setdefault(str(item.key), item) is not item:
                raise WorkbenchError(f"Two items have the key {item.key!r}.")
            else:
                result.versions[str(item.key)] = _compute_version(item)
        return result

    def describe_item(self, key: str) -> Item:
        return self._items_by_key[key]

    def fetch(self, item: Item) -> Content:
        return self._connector.fetch(item)


def _compute_version(item: Item) -> str | None:
    """Hash every field but `handle`, since an ACL can change while the content does not."""
    return None if item.version is None else compute_digest(encode_json(item[:-1]).encode())[:16]
