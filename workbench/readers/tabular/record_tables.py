"""Flattening nested records, such as JSON objects and XML elements, to a table."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from workbench.core.attribute_names import normalize_value
from workbench.core.batching import iter_batches
from workbench.core.fields import FieldPath, iter_leaves
from workbench.readers.decoding import normalize_newlines
from workbench.readers.tabular.table import (
    BATCH_CHARACTERS,
    Cell,
    Table,
    TableBuilder,
    get_cell_values,
    validate_shape,
)

type FlatRecord = dict[FieldPath, Cell]

#: The size counted for a cell apart from its characters.
_CELL_OVERHEAD = 10


def build_record_table(
    records: Iterable[tuple[int, Mapping[Any, Any]]], errors: list[str] | None = None
) -> Table:
    """Return a table with one column for each path to a value.

    Parameters
    ----------
    records
        Pairs of a row number and a record.
    errors
        Becomes `Table.errors`, with a message added for each record that is nested too deeply.

    Examples
    --------
    >>> table = build_record_table([(1, {"id": 7, "to": [{"city": "Oslo"}, {"city": "Bern"}]})])
    >>> {name: list(column) for name, column in table.columns.items()}
    {'id': ['7'], 'city': [['Oslo', 'Bern']]}
    """
    builder = TableBuilder[FieldPath]()
    builder.table.errors = errors = [] if errors is None else errors
    paths_by_key: dict[FieldPath, FieldPath] = {}
    get_key = functools.cache(lambda path: tuple(map(normalize_value, path)))
    for batch in iter_batches(_iter_flat_records(records, errors), _get_size, BATCH_CHARACTERS):
        cells_by_key: dict[FieldPath, list[Cell]] = {}
        for index, (_, record) in enumerate(batch):
            for path, cell in record.items():
                # Keys that differ only in case are one column, except within one record.
                key = get_key(path)
                while (cells := cells_by_key.get(key)) and cells[index]:
                    key = (*key, "")
                if cells is None:
                    paths_by_key.setdefault(key, path)
                    validate_shape(len(builder.table) + len(batch), len(paths_by_key))
                    cells = cells_by_key[key] = [""] * len(batch)
                cells[index] = cell
        builder.add_batch([row_number for row_number, _ in batch], cells_by_key)
    # A key that is always null must not force another column to go by its whole path.
    filled_keys = {key for key, column in builder.columns.items() if column.packed_batches}
    filled_leaves = {key[-1] for key in filled_keys}
    return builder.build_table(
        {
            key: path
            for key, path in paths_by_key.items()
            if key in filled_keys or key[-1] not in filled_leaves
        }
    )


def flatten_record(record: Mapping[Any, Any]) -> FlatRecord:
    """Return the cell at each key path of `record`. Several values at one path form a list."""
    cells: FlatRecord = {}
    for key, value in record.items():
        if type(value) is str:
            cells[(str(key),)] = normalize_newlines(value)
            continue
        is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
        for path, text in iter_leaves(value, (str(key),)):
            text, cell = normalize_newlines(text), cells.get(path, "")
            if not text:
                cells[path] = cell
            elif isinstance(cell, list):
                cell.append(text)
            elif cell or (is_list and len(path) == 1):
                cells[path] = [*get_cell_values(cell), text]
            else:
                cells[path] = text
    return cells


def _iter_flat_records(
    records: Iterable[tuple[int, Mapping[Any, Any]]], errors: list[str]
) -> Iterator[tuple[int, FlatRecord]]:
    for row_number, record in records:
        try:
            yield row_number, flatten_record(record)
        except RecursionError:
            errors.append(f"Record {row_number} is nested too deeply.")


def _get_size(row: tuple[int, FlatRecord]) -> int:
    cells = row[1].values()
    lengths = (len(cell) if type(cell) is str else sum(map(len, cell)) for cell in cells)
    return sum(lengths) + _CELL_OVERHEAD * (len(cells) + 1)
