"""The SQL connector: one statement lists the records, and another fetches one of them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

from workbench.core.attribute_names import normalize_value
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.fields import format_value
from workbench.readers import InputFile, ReadOptions, merge_metadata
from workbench.workspace.access_control import split_principals
from workbench.workspace.config.references import resolve_path
from workbench.workspace.config.settings import SqlSettings
from workbench.workspace.connectors.base import Item, ItemNotReadyError, SourceUnavailableError
from workbench.workspace.connectors.sql_records import (
    Record,
    Row,
    build_record_document,
    is_binary,
    merge_rows,
)

_SQLITE_URL = re.compile(r"sqlite(?:\+\w+)?:///([^?]*)")


class SqlConnector:
    """The records of a database. Rows with the same id, as from a join, make one document.

    Columns have roles by name: `id`, `version`, `readers`, `title`, `date`, `text`, and `content`
    with its file `name`. The others are fields. No transaction is ever committed.
    """

    def __init__(self, settings: SqlSettings, options: ReadOptions, base_directory: Path) -> None:
        self._settings, self._options, self._base_directory = settings, options, base_directory
        self._id_column = normalize_value(settings.id)
        self._readers_column = normalize_value(settings.readers or "readers")
        self._password = os.environ.get(settings.password_env or "")
        self._connection: Any = None

    def discover(self) -> Iterator[Item]:
        rows_by_id: dict[Any, list[Row]] = defaultdict(list)
        for row in self._execute_statement("discover", self._settings.parameters):
            if row.get(self._id_column) is None:
                raise WorkbenchError(
                    f"Each row of discover needs a value in a column {self._id_column!r}."
                )
            rows_by_id[row.pop(self._id_column)].append(row)
        for record_id, rows in rows_by_id.items():
            record = merge_rows(rows)
            if self._settings.readers and self._readers_column not in record:
                raise WorkbenchError(
                    f"discover returns no column {self._readers_column!r} for the setting readers."
                )
            readers = record.pop(self._readers_column, None)
            if readers is not None:
                readers = sorted(set(chain.from_iterable(map(split_principals, readers))))
            key = format_value(record_id)
            version = sorted(map(repr, record.pop("version", []))) or None
            metadata = build_record_document(record, [], self._settings, self._options)
            yield Item(
                key,
                version,
                id=f"{self._settings.name}#{key}",
                name=next(map(str, record.get("name", [])), None),
                title=metadata.title,
                date=metadata.date,
                fields=metadata.fields,
                readers=readers,
                handle=record_id,
            )

    def fetch(self, item: Item) -> Document | InputFile:
        rows = self._execute_statement("fetch", self._settings.parameters | {"id": item.handle})
        if not rows:
            raise ItemNotReadyError("discover lists it, but fetch returns no row.")
        record = merge_rows(rows)
        if self._readers_column in record and item.readers is None:
            raise WorkbenchError("Access lists come from discover, so select readers there.")
        for column in (self._id_column, self._readers_column, "version"):
            record.pop(column, None)
        if any(map(is_binary, record.get("content", []))):
            return self._build_file(record, item)
        return self._build_document(record)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()

    def _build_file(self, record: Record, item: Item) -> InputFile:
        content, *other_contents = record.pop("content")
        if other_contents:
            raise WorkbenchError("fetch returns several files. In discover, give each its own id.")
        names = record.pop("name", None) or [item.name or item.key]
        metadata = build_record_document(record, [], self._settings, self._options)
        file = InputFile("", "", bytes(content), name=str(names[0]))
        return merge_metadata(file, overrides=metadata)

    def _build_document(self, record: Record) -> Document:
        if self._settings.text is not None:
            text_columns = list(map(normalize_value, self._settings.text))
        else:
            text_columns = [name for name in ("text", "content") if name in record] or ["text"]
        for name in text_columns:
            if name not in record:
                raise WorkbenchError(
                    f"fetch returns no column {name!r}, only {', '.join(record)}. "
                    "Write AS text, or name the text column with the setting text."
                )
        return build_record_document(record, text_columns, self._settings, self._options)

    def _execute_statement(self, setting: str, parameters: dict[str, Any]) -> list[Row]:
        """Run the statement of the setting `discover` or `fetch`, and roll back."""
        connection = self._connection = self._connection or self._open_connection()
        from sqlalchemy import text

        statement = _separate_casts(getattr(self._settings, setting), parameters)
        try:
            result = connection.execute(text(statement), parameters)
            columns = list(map(normalize_value, result.keys()))
            rows = result.fetchall()
        except Exception as error:
            error_type = SourceUnavailableError if connection.invalidated else WorkbenchError
            raise error_type(
                f"The statement {setting} failed: {self._redact_error(error)}"
            ) from None
        finally:
            connection.rollback()
        if repeated_columns := [name for name in columns if columns.count(name) > 1]:
            raise WorkbenchError(
                f"{setting} returns several columns named {repeated_columns[0]!r}. Select one of "
                "them, or rename them with AS."
            )
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def _open_connection(self) -> Any:
        try:
            import sqlalchemy
        except ImportError as error:
            raise SourceUnavailableError(
                "SQL needs SQLAlchemy. In the workbench's directory, run: pip install '.[sql]'"
            ) from error
        if self._settings.password_env is not None and self._password is None:
            # The name is not shown, in case the password itself was put there.
            raise SourceUnavailableError(
                "The environment variable named by password_env is not set."
            )
        try:
            url = sqlalchemy.make_url(self._settings.url).set(password=self._password)
            if is_sqlite := url.get_backend_name() == "sqlite":
                path = resolve_path(self._base_directory, url.database or "")
                if not path.is_file():  # SQLite would create an empty database.
                    raise WorkbenchError(f"There is no file {path}.")
                url = url.set(database=str(path))
            connection = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect()
            if is_sqlite:  # Its driver runs statements such as DROP outside any transaction.
                connection.exec_driver_sql("PRAGMA query_only = ON")
            return connection
        except Exception as error:
            raise SourceUnavailableError(f"No connection: {self._redact_error(error)}") from None

    def _redact_error(self, error: Exception) -> str:
        """Return the driver's message without the password. Never chain `error`, which has it."""
        message = str(getattr(error, "orig", None) or error)
        if secret := self._password:
            for form in (quote(secret, safe=""), quote_plus(secret), repr(secret)[1:-1], secret):
                message = message.replace(form, "***")
        return " ".join(message.split())


def find_sqlite_path(url: str, base_directory: Path) -> Path | None:
    """Return the file that a SQLite `url` refers to, or None for another database."""
    match = _SQLITE_URL.match(url)
    return resolve_path(base_directory, match[1]) if match else None


def _separate_casts(statement: str, parameters: dict[str, Any]) -> str:
    """Insert a space before a cast, since SQLAlchemy binds no name that a colon follows.

    >>> _separate_casts("WHERE id = :id::uuid AND host = ' :a::b'", {"id": 1})
    "WHERE id = :id ::uuid AND host = ' :a::b'"
    """
    return re.sub(
        r"(?<![:\w\\]):(\w+)(?=::)",
        lambda match: f"{match[0]} " if match[1] in parameters else match[0],
        statement,
    )
