"""The ``parts`` and ``contents`` tables."""

import sqlite3
from collections.abc import Iterable

from workbench.workspace.storage.catalog.records import PartitionManifest, PartitionRecord


class PartitionTable:
    """The partitions, and the items whose rows in them are live (not superseded).

    A trigger reduces a partition's live size as its contents are deleted, and deletes its row at 0.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def list_records(self) -> list[PartitionRecord]:
        """Return the partitions by source, oldest first."""
        rows = self._connection.execute(
            "SELECT part, source, entity, recipe, size, live FROM parts ORDER BY source, rowid"
        )
        return list(map(PartitionRecord._make, rows))

    def list_live_items(self, name: str) -> list[int]:
        """Return the ids of the live items in the partition `name`."""
        rows = self._connection.execute("SELECT item FROM contents WHERE part = ?", [name])
        return [item_id for (item_id,) in rows]

    def list_visible_items(self, name: str) -> list[int]:
        """Return the ids of the live, visible items in the partition `name`."""
        rows = self._connection.execute(
            """SELECT item FROM contents JOIN items USING (item)
            WHERE part = ? AND is_visible(readers, stored_readers)""",
            [name],
        )
        return [item_id for (item_id,) in rows]

    def find_by_item(self, item_id: int) -> list[str]:
        """Return the names of the partitions in which an item is live."""
        rows = self._connection.execute("SELECT part FROM contents WHERE item = ?", [item_id])
        return [name for (name,) in rows]

    def insert_partitions(self, manifests: Iterable[PartitionManifest]) -> None:
        for record, contents in manifests:
            self._connection.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)", record)
            self._connection.executemany(
                "INSERT INTO contents (part, item, size, counted) VALUES (?, ?, ?, ?)",
                ((record.name, *row) for row in contents),
            )

    def delete_partitions(self, records: Iterable[PartitionRecord]) -> None:
        self._connection.executemany(
            "DELETE FROM contents WHERE part = ?", ([record.name] for record in records)
        )
