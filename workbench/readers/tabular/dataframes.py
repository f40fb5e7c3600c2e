"""DataFrames as tables. Imported lazily, so that worker processes start without pandas."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.fields import FieldPath, format_value
from workbench.readers.decoding import normalize_newlines
from workbench.readers.tabular.record_tables import flatten_record
from workbench.readers.tabular.table import (
    BATCH_CHARACTERS,
    Cell,
    Table,
    TableBuilder,
    validate_shape,
)

#: The index of a DataFrame's column, and the path of a value nested in its cells.
type ColumnKey = tuple[int, FieldPath]

#: Slicing a column costs as much as converting this many cells.
_MIN_BATCH_LENGTH = 100


def build_frame_table(frame: pd.DataFrame) -> Table:
    """Return a table of the columns of `frame`, and of its named index levels."""
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    paths = [_get_path(label, number) for number, label in enumerate(frame.columns, 1)]
    arrays = [series.array for _, series in frame.items()]
    row_size = frame.memory_usage(index=False, deep=True).sum() / max(len(frame), 1)
    batch_length = max(int(BATCH_CHARACTERS / max(row_size, 1)), _MIN_BATCH_LENGTH)
    builder = TableBuilder[ColumnKey]()
    for start in range(0, len(frame), batch_length):
        row_numbers = range(start + 1, min(start + batch_length, len(frame)) + 1)
        cells_by_key = {
            (index, path): cells
            for index, values in enumerate(arrays)
            for path, cells in _convert_values(values[start : start + batch_length]).items()
        }
        builder.add_batch(row_numbers, cells_by_key)
    nested_indices = {index for index, path in builder.columns if path}
    keys = [key for key, column in builder.columns.items() if key[1] or column.packed_batches]
    keys += [(index, ()) for index in range(len(paths)) if index not in nested_indices]
    keys.sort(key=lambda key: key[0])
    return builder.build_table({key: (*paths[key[0]], *key[1]) for key in keys})


def _get_path(label: Any, column_number: int) -> FieldPath:
    names = map(str, label if isinstance(label, tuple) else [label])
    path = tuple(name for name in names if name and not name.startswith("Unnamed: "))
    return path or (f"column {column_number}",)


def _convert_values(array: Any) -> Mapping[FieldPath, Sequence[Cell]]:
    """Return the cells of a column's slice, by their path within nested values."""
    # NumPy's own float32 scalars let `format_value` print 0.1 and not 0.10000000149.
    values = list(array.to_numpy()) if str(array.dtype) == "float32" else array.tolist()
    if array.dtype.kind != "O" or set(map(type, values)) <= {str, float, type(None), np.str_}:
        return {(): [normalize_newlines(format_value(value)) for value in values]}
    cells_by_path: dict[FieldPath, list[Cell]] = {}
    for index, value in enumerate(values):
        for (_, *path), cell in flatten_record({"": value}).items():
            if tuple(path) not in cells_by_path:
                validate_shape(len(values), len(cells_by_path))
                cells_by_path[tuple(path)] = [""] * len(values)
            cells_by_path[tuple(path)][index] = cell
    return cells_by_path
