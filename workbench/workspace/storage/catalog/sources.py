"""The ``sources`` table."""

import sqlite3

from workbench.workspace.storage.catalog.records import SourceRecord


class SourceTable:
    """The result of each source's last scan."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def list_records(self) -> dict[str, SourceRecord]:
        """Return the sources by name, in sorted order."""
        rows = self._connection.execute(
            "SELECT source, settings, volume, synced, error, problems FROM sources ORDER BY source"
        )
        return {row[0]: SourceRecord(*row) for row in rows}

    def save_record(self, record: SourceRecord) -> None:
        """Update a source's row. If no value changes, SQLite writes nothing to disk."""
        self._connection.execute(
            """UPDATE sources SET settings = :fingerprint, volume = :volume, synced = :synced_at,
            error = :error, problems = :problems_json WHERE source = :name""",
            record._asdict(),
        )

    def set_error(self, name: str, message: str) -> None:
        self._connection.execute("UPDATE sources SET error = ? WHERE source = ?", [message, name])

    def insert_source(self, name: str) -> None:
        self._connection.execute("INSERT INTO sources (source) VALUES (?)", [name])

    def delete_source(self, name: str) -> None:
        self._connection.execute("DELETE FROM sources WHERE source = ?", [name])

    def rename_source(self, old_name: str, new_name: str) -> None:
        """Rename a source in every table."""
        for table in ("sources", "items", "parts"):
            self._connection.execute(
                f"UPDATE {table} SET source = ? WHERE source = ?", [new_name, old_name]
            )
