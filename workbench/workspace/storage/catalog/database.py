"""The catalog's schema and connection, and the empty databases that serve as locks."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.workspace.access_control import AccessPredicate
from workbench.workspace.storage.catalog.items import ItemTable
from workbench.workspace.storage.catalog.partitions import PartitionTable
from workbench.workspace.storage.catalog.problems import ProblemQueries
from workbench.workspace.storage.catalog.sources import SourceTable

FORMAT_VERSION = 1
_BUSY_TIMEOUT_SECONDS = 120

# docs/workspaces.md describes the tables. SQLite uses a partial index only if the query repeats
# the index's condition verbatim, which is why some queries have a redundant "state != 'ok'".
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE sources (
    source TEXT PRIMARY KEY, settings TEXT, volume TEXT, synced REAL, error TEXT, problems TEXT
);
CREATE TABLE items (
    item INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, key TEXT NOT NULL,
    state TEXT NOT NULL, updated REAL,
    -- Written by discovery.
    version, wanted TEXT, resource TEXT, location TEXT, entity TEXT, details TEXT, readers TEXT,
    -- Written by the last fetch.
    digest TEXT, basis TEXT, stored_readers TEXT, problems TEXT, notes TEXT,
    -- Post-processing.
    raw TEXT, projected INTEGER, leaving BLOB, destination BLOB, taken INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX by_key ON items (source, key, version, state, taken);
CREATE UNIQUE INDEX by_resource ON items (resource);
CREATE INDEX renamed ON items (wanted) WHERE wanted != resource;
CREATE INDEX unfinished ON items (source) WHERE state != 'ok';
CREATE INDEX troubled ON items (source) WHERE problems IS NOT NULL OR notes IS NOT NULL;
CREATE INDEX leaving ON items (source) WHERE leaving IS NOT NULL;
CREATE INDEX unprojected ON items (item) WHERE projected = 0;
CREATE TABLE parts (
    part TEXT PRIMARY KEY, source TEXT, entity TEXT, recipe TEXT, size INTEGER, live INTEGER
);
CREATE TABLE contents (
    item INTEGER, part TEXT, size INTEGER, counted INTEGER, PRIMARY KEY (item, part)
) WITHOUT ROWID;
CREATE INDEX by_part ON contents (part);
CREATE TRIGGER supersede AFTER DELETE ON contents BEGIN
    UPDATE parts SET live = live - old.size WHERE part = old.part;
    DELETE FROM parts WHERE part = old.part AND live = 0;
END;
CREATE VIEW listing AS SELECT *, CASE
    WHEN state != 'pending' AND (SELECT sum(counted) FROM contents c WHERE c.item = i.item) = 0
    THEN 'skipped' ELSE state END AS status
FROM items i;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
#: Optional in format 1: a writer adds them, and a reader works without them.
_OPTIONAL_SCHEMA = """
CREATE INDEX IF NOT EXISTS moved ON items (destination) WHERE destination NOT NULL;
CREATE TABLE IF NOT EXISTS extraction_problems (item INTEGER PRIMARY KEY, problems TEXT);
"""
# WAL mode is not used, since its readers need write access, free space and a local disk.
# On macOS, a commit is durable only with fullfsync. Other systems ignore it.
_WRITER_PRAGMAS = """
PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
PRAGMA secure_delete = ON; PRAGMA cache_size = -200000;
"""


class Catalog:
    """A connection to the catalog at `path`, with an accessor for each table."""

    def __init__(self, path: Path | str) -> None:
        self._connection = sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS)
        self.sources = SourceTable(self._connection)
        self.items = ItemTable(self._connection)
        self.partitions = PartitionTable(self._connection)
        self.problems = ProblemQueries(self._connection)
        self._set_access_predicate(None)

    def close(self) -> None:
        self._connection.close()

    def get_format_version(self) -> int:
        """Return the format version, which is 0 until the schema exists."""
        return self._connection.execute("PRAGMA user_version").fetchone()[0]

    def prepare_for_writing(self) -> None:
        """Set the durability options, and create whatever the schema lacks."""
        self._connection.executescript(_WRITER_PRAGMAS)
        if not self.get_format_version():
            self._connection.executescript(_SCHEMA)
        self._connection.executescript(_OPTIONAL_SCHEMA)

    @contextmanager
    def write_transaction(self) -> Iterator[None]:
        """Commit the block's changes, or roll them back if it raises."""
        with self._connection:
            yield

    @contextmanager
    def read_transaction(self, can_read: AccessPredicate | None = None) -> Iterator[None]:
        """Read one commit. In the block, "visible" items are those whose ACLs pass `can_read`."""
        self._set_access_predicate(can_read)
        with self._connection:
            self._connection.execute("BEGIN")
            yield
        self._set_access_predicate(None)

    def _set_access_predicate(self, can_read: AccessPredicate | None) -> None:
        def is_visible(acl_json: str | None, stored_acl_json: str | None) -> bool:
            # The stored text may predate the current ACL, so the ACL of its fetch applies too.
            return can_read is None or (can_read(acl_json) and can_read(stored_acl_json))

        self._connection.create_function("is_visible", 2, is_visible)


class FileLock:
    """A lock on an empty SQLite database: it works between threads, and ends with its process."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, timeout=0)

    def close(self) -> None:
        """Release the lock."""
        self._connection.close()

    def acquire_shared(self) -> None:
        """Acquire a shared lock, waiting for an exclusive one to end."""
        self._connection.executescript(
            f"PRAGMA busy_timeout = {_BUSY_TIMEOUT_SECONDS * 1000};"
            "BEGIN; SELECT * FROM sqlite_master;"
        )

    def try_acquire_exclusive(self) -> bool:
        """Acquire an exclusive lock without waiting, and return whether that succeeded."""
        try:
            self._connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            return False
        return True
