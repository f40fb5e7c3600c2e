"""The problems and notes in all tables."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from workbench.core.errors import Problem
from workbench.workspace.storage.catalog.records import decode_list, decode_problems

#: The visible items that have problems or notes, except those that the rules skipped entirely.
_REPORTED_ITEMS = """FROM items i INDEXED BY troubled
    WHERE (problems IS NOT NULL OR notes IS NOT NULL) AND is_visible(readers, stored_readers)
    AND (SELECT total(counted) > 0 OR count(*) = 0 FROM contents WHERE item = i.item)"""


class ProblemQueries:
    """Reads and writes the problems and notes of sources and items.

    `since` restricts a list to the items updated at or after that Unix time.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def list_all(self, since: float = 0) -> list[Problem]:
        """Return the problems of the sources and of their items."""
        item_problems = [problem for _, problem in self.list_item_problems(since)]
        return self.list_source_problems(since) + item_problems

    def list_source_problems(self, since: float = 0) -> list[Problem]:
        """Return the problems that no single ACL covers, and that a restricted corpus omits."""
        problems = []
        rows = self._connection.execute("SELECT source, error, problems FROM sources ORDER BY 1")
        for source, error, problems_json in rows.fetchall():
            if error:
                problems.append(Problem(source, "source", error))
            for key, stage, message in decode_problems(problems_json):
                problems.append(Problem(f"{source}:{key}", stage, message))
        id_collisions = self._connection.execute(
            """SELECT a.location, a.wanted, a.resource, b.location FROM (
                SELECT * FROM items INDEXED BY renamed WHERE wanted != resource AND updated >= ?
            ) a JOIN items b ON b.resource = a.wanted
            WHERE (a.source, a.key) != (b.source, b.key)""",
            [since],
        )
        for location, requested_id, resource_id, other_location in id_collisions:
            message = (
                f"Its id {requested_id!r} clashes with that of {other_location}, so it is counted "
                f"as {resource_id!r}."
            )
            problems.append(Problem(location, "discover", message))
        return problems

    def list_item_problems(self, since: float = 0) -> list[tuple[int, Problem]]:
        """Return the visible items' ids and problems: those of reading, then of extraction."""
        rows = self._connection.execute(
            f"""SELECT item, problems {_REPORTED_ITEMS}
            AND (updated >= ? OR leaving IS NOT NULL) ORDER BY source, key""",
            [since],
        ).fetchall()
        if self._connection.execute("PRAGMA table_info(extraction_problems)").fetchall():
            rows += self._connection.execute(
                """SELECT item, e.problems FROM extraction_problems e CROSS JOIN items USING (item)
                WHERE updated >= ? AND is_visible(readers, stored_readers) ORDER BY source, key""",
                [since],
            )
        return [
            (item_id, problem)
            for item_id, problems_json in rows
            for problem in decode_problems(problems_json)
        ]

    def list_notes(self) -> list[str]:
        """Return the readers' notes on the visible items."""
        rows = self._connection.execute(f"SELECT notes {_REPORTED_ITEMS} ORDER BY source, key")
        return [note for (notes_json,) in rows for note in decode_list(notes_json)]

    def insert_extraction_problems(self, item_problems: Iterable[tuple[int, Problem]]) -> None:
        """Store the problems that templates reported, each given with the id of its item."""
        problems_by_item = defaultdict(list)
        for item_id, problem in item_problems:
            problems_by_item[item_id].append(problem)
        self._connection.executemany(
            "INSERT OR REPLACE INTO extraction_problems VALUES (?, ?)",
            ((item_id, json.dumps(problems)) for item_id, problems in problems_by_item.items()),
        )
