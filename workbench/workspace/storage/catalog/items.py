"""The ``items`` table, and every transition between an item's states.

====================  ===================================================================
Method                Transition
====================  ===================================================================
save_discovered       no row, or any state -> pending or skipped
requeue_items         a post-processed item -> pending, to be read from its raw copy
save_fetch_results    pending -> ok, failed, skipped, duplicate or pending
mark_deleted          any state -> deleted (a tombstone)
====================  ===================================================================

Post-processing (deleting or moving the source file) is a second state machine, on the columns
``leaving`` (a path) and ``taken``:

========================  ===============================================================
save_fetch_results        none (NULL, 0) -> scheduled (path, 0)
cancel_post_processing    scheduled -> none; also on rediscovery, deletion or lost access
commit_post_processing    scheduled -> committed (path, 1): the file has its staging name
finish_post_processing    committed -> complete (NULL, 1): the staging file is deleted
========================  ===============================================================
"""

import itertools
import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from workbench.core.errors import Problem
from workbench.workspace.access_control import DENY_ALL_JSON
from workbench.workspace.storage.catalog.records import DiscoveredItem, ItemRecord, ItemState

#: The columns of `ItemRecord`, in order.
_SELECT_RECORDS = """SELECT item, source, key, state, resource, location, entity, details, readers,
    stored_readers, digest, basis, problems, notes, raw, projected, leaving, destination, taken,
    (SELECT ifnull(sum(size), 0) FROM contents WHERE item = i.item) FROM items i"""
#: The items that the source still contains, according to the catalog.
_IS_IN_SOURCE = "source = :source AND state != 'deleted' AND NOT taken"

_get_fetch_values = attrgetter(
    *("state", "stored_acl_json", "content_digest", "reading_digest", "problems_json"),
    *("notes_json", "raw_path", "is_exported", "post_process_path", "destination_path", "item_id"),
)


class ItemTable:
    """One row for each file or record of a source."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    # Discovery

    def get_versions(self, source: str) -> dict[str, Any]:
        """Return the version of each item that `source` is known to contain, by key."""
        query = f"SELECT key, version FROM items WHERE {_IS_IN_SOURCE}"
        return dict(self._connection.execute(query, {"source": source}))

    def save_discovered(self, item: DiscoveredItem) -> None:
        """Insert or update an item, or revive its tombstone. Its documents count until fetched."""
        row = self._connection.execute(
            "SELECT item FROM items WHERE source = ? AND key = ? AND NOT taken",
            [item.source, item.key],
        ).fetchone()
        item_id = row[0] if row else None
        resource_id = item.requested_id and self._allocate_resource_id(item.requested_id, item_id)
        self._connection.execute(
            """INSERT INTO items (item, resource, updated, source, key, version, state, wanted,
            location, entity, details, readers) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (item) DO UPDATE SET leaving = NULL,
            (resource, updated, version, state, wanted, location, entity, details, readers) = (
                excluded.resource, excluded.updated, excluded.version, excluded.state,
                excluded.wanted, excluded.location, excluded.entity, excluded.details,
                excluded.readers
            )""",
            (item_id, resource_id, time.time(), *item),
        )
        if item_id and item.state == ItemState.SKIPPED:
            self.supersede_documents([item_id])
            self._update_items([item_id], "digest = NULL, problems = NULL")

    def requeue_items(self, source: str, *, include_failed: bool, include_all: bool) -> list[str]:
        """Return the keys to fetch even if unchanged, and set post-processed items to pending.

        Those are the pending items, and the ones whose requested id has become available.
        """
        if include_all:
            query = """SELECT item, key, taken FROM items
            WHERE source = :source AND state != 'deleted'"""
        else:
            query = """SELECT item, key, taken FROM items i INDEXED BY unfinished
            WHERE source = :source AND state != 'ok' AND (
                state = 'pending' OR state = 'failed' AND :include_failed
                AND (SELECT status FROM listing WHERE item = i.item) = 'failed'
            )
            UNION ALL SELECT item, key, taken FROM items i INDEXED BY renamed
            WHERE source = :source AND wanted != resource AND NOT taken
            AND NOT EXISTS (SELECT 1 FROM items WHERE resource = i.wanted)"""
        parameters = {"source": source, "include_failed": include_failed}
        rows = self._connection.execute(query, parameters).fetchall()
        raw_copy_ids = [item_id for item_id, _, is_post_processed in rows if is_post_processed]
        self._update_items(raw_copy_ids, "state = 'pending'")
        return [key for _, key, is_post_processed in rows if not is_post_processed]

    def revoke_access(self, source: str, keys: Iterable[str]) -> None:
        """Deny all users access to items whose permissions are unknown, until rediscovered."""
        assignments = f"readers = '{DENY_ALL_JSON}', version = NULL, leaving = NULL"
        self._update_items(self._find_ids(source, keys), assignments)

    def mark_deleted(self, source: str, keys: Iterable[str]) -> None:
        """Replace the items that `source` no longer contains with tombstones."""
        self._write_tombstones(self._find_ids(source, keys))

    def mark_all_deleted(self, source: str) -> None:
        """Replace all items of `source` with tombstones, including the post-processed ones."""
        query = "SELECT item FROM items WHERE source = ? AND state != 'deleted'"
        self._write_tombstones(self._select_column(query, [source]))

    # Fetching

    def list_pending(self, source: str) -> list[ItemRecord]:
        """Return the pending items of `source`, by entity and key."""
        return self._select_records(
            """INDEXED BY unfinished WHERE source = ? AND state != 'ok' AND state = 'pending'
            ORDER BY entity, key""",
            [source],
        )

    def save_fetch_results(self, records: Iterable[ItemRecord]) -> None:
        """Write the state of `records`, and the other columns that a fetch determines."""
        self._connection.executemany(
            """UPDATE items SET updated = ?, state = ?, stored_readers = ?, digest = ?, basis = ?,
            problems = ?, notes = ?, raw = ?, projected = ?, leaving = ?, destination = ?
            WHERE item = ?""",
            ((time.time(), *_get_fetch_values(record)) for record in records),
        )

    def supersede_documents(self, item_ids: Sequence[int]) -> None:
        """Stop counting the stored documents of some items."""
        for table in ("contents", "extraction_problems"):
            self._connection.executemany(f"DELETE FROM {table} WHERE item = ?", zip(item_ids))

    # Post-processing

    def list_post_processing(self) -> list[ItemRecord]:
        """Return the items whose post-processing is scheduled or committed."""
        return self._select_records("WHERE leaving IS NOT NULL")

    def cancel_post_processing(self, item_id: int) -> None:
        """Unschedule an item whose file has changed, so that it is discovered again."""
        self._update_items([item_id], "leaving = NULL, version = NULL")

    def commit_post_processing(self, item_id: int, destination_path: bytes | None) -> None:
        self._update_items([item_id], "taken = 1, destination = ?", [destination_path])

    def finish_post_processing(self, item_id: int) -> None:
        """Record that the source file is gone. A duplicate's row is deleted with it."""
        query = "DELETE FROM items WHERE item = ? AND state = 'duplicate'"
        self._connection.execute(query, [item_id])
        self._update_items([item_id], "leaving = NULL, problems = NULL")

    def set_problem(self, item_id: int, problem: Problem) -> None:
        self._update_items([item_id], "problems = ?", [json.dumps([problem])])

    def has_post_processed(self, source: str) -> bool:
        query = "SELECT 1 FROM items WHERE source = ? AND taken LIMIT 1"
        return bool(self._select_column(query, [source]))

    def find_post_processed_copy(
        self, record: ItemRecord, path: bytes, content_digest: str
    ) -> ItemRecord | None:
        """Return an item with the same content that was removed from `path`, or moved to it."""
        select_copies = f"{_SELECT_RECORDS} WHERE taken AND digest = :digest"
        # The unary + stops SQLite from preferring the index on source to that on destination.
        row = self._connection.execute(
            f"""{select_copies} AND source = :source AND key = :key
            UNION ALL {select_copies} AND destination = :path AND +source = :source""",
            {"source": record.source, "key": record.key, "path": path, "digest": content_digest},
        ).fetchone()
        return row and ItemRecord(*row)

    def find_previous_raw_path(self, record: ItemRecord, excluded_note: str) -> str | None:
        """Return the raw copy of the last earlier file at this key without `excluded_note`."""
        raw_paths = self._select_column(
            """SELECT raw FROM items WHERE source = ? AND key = ? AND taken AND item < ?
            AND NOT instr(ifnull(notes, ''), ?) ORDER BY item DESC LIMIT 1""",
            [record.source, record.key, record.item_id, excluded_note],
        )
        return raw_paths[0] if raw_paths else None

    # Asset export

    def list_unexported(self) -> list[ItemRecord]:
        """Return the assets whose ``FullData.json`` is missing or out of date."""
        return self._select_records("WHERE projected = 0")

    def mark_exported(self, item_ids: Iterable[int]) -> None:
        self._update_items(item_ids, "projected = 1")

    def invalidate_exports(self, item_ids: Iterable[int]) -> None:
        """Mark the assets among `item_ids` for export. NULL (not an asset) stays NULL."""
        self._update_items(item_ids, "projected = projected * 0")

    # Reports

    def get_status(self, item_id: int) -> str:
        """Return an item's state, or ``skipped`` if the rules skipped all its documents."""
        return self._select_column("SELECT status FROM listing WHERE item = ?", [item_id])[0]

    def count_by_status(self) -> dict[tuple[str, str], int]:
        """Return the number of items for each source and status."""
        query = "SELECT source, status, count(*) FROM listing GROUP BY 1, 2"
        return {
            (source, status): count for source, status, count in self._connection.execute(query)
        }

    def list_summaries(self) -> list[tuple[Any, ...]]:
        """Return each item's id, source, key, resource id, status, update time and raw path."""
        return self._connection.execute(
            """SELECT item, source, key, ifnull(resource, wanted), status, updated, raw
            FROM listing ORDER BY source, key, item"""
        ).fetchall()

    def list_unstored(self, *, visible_only: bool) -> list[ItemRecord]:
        """Return the pending or failed items that have no stored documents, by source."""
        return self._select_records(
            """INDEXED BY unfinished WHERE state != 'ok' AND state IN ('pending', 'failed')
            AND (NOT ? OR is_visible(readers, stored_readers))
            AND NOT EXISTS (SELECT 1 FROM contents WHERE item = i.item) ORDER BY source, item""",
            [visible_only],
        )

    def list_source_names(self) -> list[str]:
        """Return the names of the sources that have items, including removed sources."""
        return self._select_column("SELECT DISTINCT source FROM items")

    def list_locations(self) -> list[str]:
        """Return the locations of the items that are still in their sources."""
        query = "SELECT location FROM items WHERE state != 'deleted' AND NOT taken"
        return self._select_column(query)

    def has_item_in_directory(self, source: str, directory: str) -> bool:
        """Return whether some item of `source` was discovered with `directory` as the root."""
        query = """SELECT 1 FROM items WHERE source = ? AND state != 'deleted'
        AND location = ? || '/' || key LIMIT 1"""
        return bool(self._select_column(query, [source, directory]))

    def _allocate_resource_id(self, requested_id: str, item_id: int | None) -> str:
        """Return `requested_id` or, if another item has it, a numbered form such as ``a (2)``."""
        find_owner = "SELECT item FROM items WHERE resource = ?"
        if self._select_column(find_owner, [requested_id]) in ([], [item_id]):
            return requested_id
        query = "SELECT item, resource FROM items WHERE wanted = ? AND wanted != resource"
        numbered_ids = dict(self._connection.execute(query, [requested_id]))
        if item_id in numbered_ids:
            return numbered_ids[item_id]
        candidates = (f"{requested_id} ({n})" for n in itertools.count(len(numbered_ids) + 2))
        return next(name for name in candidates if not self._select_column(find_owner, [name]))

    def _write_tombstones(self, item_ids: Sequence[int]) -> None:
        self.supersede_documents(item_ids)
        self.invalidate_exports(item_ids)
        self._update_items(
            item_ids,
            """state = 'deleted', updated = ?, resource = NULL, version = NULL, details = NULL,
            digest = NULL, problems = NULL, notes = NULL, leaving = NULL""",
            [time.time()],
        )

    def _find_ids(self, source: str, keys: Iterable[str]) -> list[int]:
        query = f"SELECT item FROM items WHERE key = :key AND {_IS_IN_SOURCE}"
        return [
            item_id
            for key in keys
            for item_id in self._select_column(query, {"source": source, "key": key})
        ]

    def _update_items(
        self, item_ids: Iterable[int], assignments: str, values: Sequence[Any] = ()
    ) -> None:
        self._connection.executemany(
            f"UPDATE items SET {assignments} WHERE item = ?",
            ((*values, item_id) for item_id in item_ids),
        )

    def _select_column(self, query: str, parameters: Any = ()) -> list[Any]:
        return [value for (value,) in self._connection.execute(query, parameters)]

    def _select_records(self, clauses: str, parameters: Any = ()) -> list[ItemRecord]:
        rows = self._connection.execute(f"{_SELECT_RECORDS} {clauses}", parameters)
        return list(map(ItemRecord._make, rows))
