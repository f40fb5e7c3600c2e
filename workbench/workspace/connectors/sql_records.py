"""Converting the result rows of one id to a document, through the readers' `Table`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from workbench.core.attribute_names import normalize_value
from workbench.core.document import Document
from workbench.core.fields import format_value
from workbench.core.validation import as_list
from workbench.readers import ReadOptions, parse_dates
from workbench.readers.tabular.cells import CellCleaner
from workbench.readers.tabular.record_tables import build_record_table
from workbench.readers.tabular.roles import Roles
from workbench.readers.tabular.row_documents import RowOrigin, build_row_documents
from workbench.workspace.config.settings import SqlSettings

#: A result row, by normalized column name.
type Row = dict[str, Any]
#: The distinct non-NULL values of each column, over the rows of one id.
type Record = dict[str, list[Any]]


def merge_rows(rows: Sequence[Row]) -> Record:
    """Return the record of the rows that share an id."""
    record = {}
    for column in rows[0]:
        # Values are compared by their repr, since those of a JSON or array column are unhashable.
        values_by_repr = {repr(row[column]): row[column] for row in rows if row[column] is not None}
        record[column] = list(values_by_repr.values())
    return record


def is_binary(value: Any) -> bool:
    return isinstance(value, bytes | memoryview)


def build_record_document(
    record: Record, text_columns: list[str], settings: SqlSettings, options: ReadOptions
) -> Document:
    """Return the text, title, date and fields of `record`, as a document without an id.

    The roles of the columns are never inferred, since one record is too small a sample.
    """
    cells = {name: list(map(format_value, record[name])) for name in text_columns}
    title_column, date_column = normalize_value(settings.title), normalize_value(settings.date)
    title, date_text = (
        None if name in cells else next(map(format_value, record.get(name, [])), None)
        for name in (title_column, date_column)
    )
    date = parse_dates([date_text], options.date_format)[0] if date_text else None
    # A date that cannot be parsed stays a field.
    metadata_columns = {title_column, date_column} if date else {title_column}
    for name, values in record.items():
        if values and not (name in cells or name in metadata_columns or is_binary(values[0])):
            cells[name] = sorted(values, key=str)  # The order of rows is not defined.
    if not cells:
        return Document("", title=title, date=date)
    table = build_record_table([(1, cells)])
    field_columns = [name for name in table.columns if name not in text_columns]
    roles = Roles(
        text=text_columns,
        fields=_select_fields(field_columns, options),
        cleaners={name: _create_cleaner(name, options) for name in (*text_columns, *field_columns)},
    )
    [document] = build_row_documents(table, roles, RowOrigin(source="")).documents
    return replace(document, id="", title=title, date=date, source=None, route=None)


def _select_fields(columns: list[str], options: ReadOptions) -> dict[str, str]:
    """Return the category of each column that the option `fields` retains."""
    if options.fields is None:
        return {name: name for name in columns}
    renames = options.fields if isinstance(options.fields, Mapping) else {}
    return {
        normalize_value(name): normalize_value(renames.get(name, name))
        for name in as_list(options.fields)
        if normalize_value(name) in columns  # Otherwise it is a column of the other statement.
    }


def _create_cleaner(column: str, options: ReadOptions) -> CellCleaner:
    def get_column_option(value: Any) -> Any:
        if not isinstance(value, Mapping):
            return value
        return next((item for name, item in value.items() if normalize_value(name) == column), None)

    missing_values = map(str, as_list(get_column_option(options.missing)))
    separator = get_column_option(options.split)
    return CellCleaner(
        frozenset(map(normalize_value, missing_values)), re.escape(separator) if separator else None
    )
