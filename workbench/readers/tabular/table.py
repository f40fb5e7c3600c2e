"""A table of strings, whatever it was read from, stored in packed batches of rows."""

import itertools
import pickle
import re
from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from workbench.core.attribute_names import normalize_value
from workbench.core.errors import WorkbenchError
from workbench.core.fields import FieldPath
from workbench.readers.names import deduplicate_names

type Cell = str | list[str]

#: Readers hold about this many characters of a table as Python objects at a time.
BATCH_CHARACTERS = 100_000
MAX_WIDE_COLUMNS, MAX_WIDE_CELLS = 1000, 50_000_000
#: Roles are inferred from at most this many cells of a column, drawn from this many batches.
_SAMPLE_CELLS, _SAMPLE_BATCHES = 1000, 20


@dataclass
class Column:
    """The cells of one column. Each batch is pickled, which takes a fifth of the memory of a list.

    Parameters
    ----------
    batch_lengths
        The number of rows in each batch of the table.
    packed_batches
        The pickled list of cells by batch index. A batch of blank cells is absent.
    path
        The names as written, from the outermost group or key down.
    descriptions
        What further header rows say of the column, such as the question of a survey.
    """

    batch_lengths: list[int]
    packed_batches: dict[int, bytes] = field(default_factory=dict)
    path: FieldPath = ()
    descriptions: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(map(self.get_batch, range(len(self.batch_lengths))))

    def get_batch(self, batch_index: int) -> list[Any]:
        """Return the cells of one batch."""
        packed_batch = self.packed_batches.get(batch_index)
        return (
            pickle.loads(packed_batch) if packed_batch else [""] * self.batch_lengths[batch_index]
        )

    def set_batch(self, batch_index: int, cells: Sequence[Any]) -> None:
        """Store the cells of one batch."""
        if any(cells):
            self.packed_batches[batch_index] = pickle.dumps(list(cells))

    @cached_property
    def sample_cells(self) -> list[Cell]:
        """Non-blank cells, spread evenly over the table."""
        batch_indices = _take_evenly(list(self.packed_batches), _SAMPLE_BATCHES)
        cells = [cell for index in batch_indices for cell in self.get_batch(index) if cell]
        return _take_evenly(cells, _SAMPLE_CELLS)

    @cached_property
    def sample_values(self) -> list[str]:
        """The trimmed, non-blank values in `sample_cells`."""
        values = (value.strip() for cell in self.sample_cells for value in get_cell_values(cell))
        return list(filter(None, values))


@dataclass
class Table:
    """Named columns of equal length.

    Parameters
    ----------
    columns
        By name: the leaf of the path in lower case, or the whole path where leaves collide.
    row_numbers
        The number of each row in its file.
    batch_lengths, batch_sizes
        The number of rows and of characters in each batch.
    errors
        Messages about the rows that could not be read.
    """

    columns: dict[str, Column] = field(default_factory=dict)
    row_numbers: array[int] = field(default_factory=lambda: array("q"))
    batch_lengths: list[int] = field(default_factory=list)
    batch_sizes: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def find_column(self, name: object) -> str | None:
        """Return the column that a user's `name` refers to, by its name, path or description."""
        name = ".".join(map(str, name)) if isinstance(name, tuple) else str(name)
        if normalize_value(name) in self.columns:
            return normalize_value(name)
        key = normalize_column_name(name)
        for column_name, column in self.columns.items():
            spellings = [column_name, ".".join(column.path), *column.descriptions]
            if key in map(normalize_column_name, spellings):
                return column_name
        return None

    def require_column(self, name: object, option: str) -> str:
        """Return `find_column(name)`, or raise `WorkbenchError` with the choices for `option`."""
        if (column_name := self.find_column(name)) is None:
            raise WorkbenchError(
                f"There is no column {name!r} for {option}. The columns: {', '.join(self.columns)}."
            )
        return column_name

    def pack_column(self, cells: Iterable[Any]) -> Column:
        """Return one value per row as a column with this table's batches."""
        column, cells = Column(self.batch_lengths), iter(cells)
        for batch_index, length in enumerate(self.batch_lengths):
            column.set_batch(batch_index, list(itertools.islice(cells, length)))
        return column

    def select_rows(self, row_mask: Sequence[bool]) -> Table:
        """Return a table of the rows where `row_mask` is true."""
        offsets = itertools.pairwise(itertools.accumulate(self.batch_lengths, initial=0))
        table = replace(
            self,
            row_numbers=array("q", itertools.compress(self.row_numbers, row_mask)),
            batch_lengths=[sum(row_mask[start:stop]) for start, stop in offsets],
        )
        table.columns = {
            name: replace(
                table.pack_column(itertools.compress(column, row_mask)),
                path=column.path,
                descriptions=column.descriptions,
            )
            for name, column in self.columns.items()
        }
        return table


class TableBuilder[K: Hashable]:
    """Collects batches of rows. Columns are identified by keys until they are named."""

    def __init__(self) -> None:
        self.table = Table()
        self.columns: dict[K, Column] = {}

    def add_batch(
        self, row_numbers: Sequence[int], cells_by_key: Mapping[K, Sequence[Cell]]
    ) -> None:
        """Append rows. A column that is absent from `cells_by_key` is blank in them."""
        table = self.table
        batch_index, size = len(table.batch_lengths), 0
        table.row_numbers.extend(row_numbers)
        table.batch_lengths.append(len(row_numbers))
        for key, cells in cells_by_key.items():
            column = self.get_column(key)
            column.set_batch(batch_index, cells)
            size += len(column.packed_batches.get(batch_index, b""))
        table.batch_sizes.append(size)
        validate_shape(len(table), len(self.columns))

    def get_column(self, key: K) -> Column:
        """Return the column of `key`, which is created if necessary."""
        if key not in self.columns:
            self.columns[key] = Column(self.table.batch_lengths)
        return self.columns[key]

    def build_table(self, paths_by_key: Mapping[K, FieldPath]) -> Table:
        """Return the table of the columns in `paths_by_key`. Equal names are numbered."""
        paths = [
            [normalize_value(part.lstrip("\ufeff")) for part in path]
            for path in paths_by_key.values()
        ]
        leaf_counts = Counter(path[-1] for path in paths)
        names = deduplicate_names(
            path[-1] if leaf_counts[path[-1]] == 1 else ".".join(path) for path in paths
        )
        for name, (key, path) in zip(names, paths_by_key.items(), strict=True):
            self.table.columns[name] = self.get_column(key)
            self.table.columns[name].path = path
        return self.table


def validate_shape(row_count: int, column_count: int) -> None:
    """Raise `WorkbenchError` for a huge sparse table, as when each record has its own keys."""
    if column_count > MAX_WIDE_COLUMNS and row_count * column_count > MAX_WIDE_CELLS:
        raise WorkbenchError(
            f"The table is too wide: with over {MAX_WIDE_COLUMNS:,} columns, the limit is "
            f"{MAX_WIDE_CELLS:,} cells."
        )


def normalize_column_name(name: str) -> str:
    """Return `name` without the case and punctuation in which its spellings differ.

    >>> normalize_column_name(" Report_ID"), normalize_column_name("report id")
    ('report id', 'report id')
    """
    return re.sub(r"[\s_./\-\ufeff]+", " ", normalize_value(name)).strip()


def get_cell_values(cell: Cell) -> list[str]:
    """Return the values in `cell` as a list."""
    return cell if isinstance(cell, list) else [cell] if cell else []


def _take_evenly[T](items: list[T], max_count: int) -> list[T]:
    return items[:: len(items) // max_count + 1]
