"""One Document per row. Ids and dates need whole columns; the rest is built per batch."""

import itertools
import pickle
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from workbench.core.document import Document
from workbench.core.errors import Problem, WorkbenchError
from workbench.readers.dates import parse_dates
from workbench.readers.document_sequence import DocumentSequence
from workbench.readers.names import deduplicate_names
from workbench.readers.record import combine_texts
from workbench.readers.result import ReadResult
from workbench.readers.tabular.cells import convert_to_plain_text, decode_entities
from workbench.readers.tabular.role_notes import format_role_notes
from workbench.readers.tabular.roles import Roles, find_profile_columns
from workbench.readers.tabular.table import Cell, Column, Table, get_cell_values


@dataclass(frozen=True, kw_only=True)
class RowOrigin:
    """What the Documents of one table share. Each id starts with `id_prefix`."""

    source: str
    id_prefix: str = ""
    route: str = "table"


def build_row_documents(
    table: Table,
    roles: Roles,
    origin: RowOrigin,
    date_format: str | None = None,
    labels: Sequence[str] | None = None,
) -> ReadResult:
    """Return one Document per row. Those of a table of several batches are built on access.

    Parameters
    ----------
    labels
        The ids of rows that have none. By default their positions, counted from 1.
    """
    notes, errors = list(table.notes), list(table.errors)
    if (row_mask := _find_retained_rows(table, roles)) and not all(row_mask):
        notes.append(f"System messages were left out: {row_mask.count(False):,}.")
        table = table.select_rows(row_mask)
        labels = labels and list(itertools.compress(labels, row_mask))
    ids = _resolve_ids(table, roles, labels, notes)
    dates = _resolve_dates(table, roles, date_format, errors)
    names = {roles.title, *roles.text, *roles.text_alternatives, *roles.fields}
    documents = DocumentSequence(
        _RowChunk(
            roles=roles,
            origin=origin,
            packed_ids=ids.packed_batches[index],
            packed_dates=dates.packed_batches.get(index),
            packed_columns={
                name: column.packed_batches[index]
                for name, column in table.columns.items()
                if name in names and index in column.packed_batches
            },
            rows=range(length),
            mean_size=table.batch_sizes[index] / length,
        )
        for index, length in enumerate(table.batch_lengths)
        if length
    )
    return ReadResult(
        documents if len(documents.chunks) > 1 else list(documents),
        [Problem(origin.source, "read", message) for message in errors],
        notes + format_role_notes(table, roles),
    )


def _find_retained_rows(table: Table, roles: Roles) -> list[bool] | None:
    if not roles.profile.skipped_rows:
        return None
    keys, pattern = roles.profile.skipped_rows
    rows = zip(*(table.columns[name] for name in find_profile_columns(table, keys)), strict=True)
    return [not re.fullmatch(pattern, "".join(map(str, cells))) for cells in rows]


def _read_strings(table: Table, roles: Roles, name: str) -> list[str]:
    """Return each cell of a column as one trimmed string."""
    cleaner, column = roles.cleaners[name], table.columns[name]
    cells = map(cleaner.drop_missing_cell, column) if cleaner.missing_values else column
    return [(cell if type(cell) is str else ", ".join(cell)).strip() for cell in cells]


def _resolve_ids(
    table: Table, roles: Roles, labels: Sequence[str] | None, notes: list[str]
) -> Column:
    default_ids = iter(labels or map(str, range(1, len(table) + 1)))
    if not (roles.id or labels):
        return table.pack_column(default_ids)
    raw_ids = _read_strings(table, roles, roles.id) if roles.id else [""] * len(table)
    raw_ids = [id or default_id for id, default_id in zip(raw_ids, default_ids, strict=True)]
    ids = deduplicate_names(raw_ids)
    if repeats := [id for id, raw_id in zip(ids, raw_ids, strict=True) if id != raw_id]:
        notes.append(f"Ids repeat in {len(repeats):,} rows, which are kept, as in {repeats[0]!r}.")
    return table.pack_column(id or " " for id in ids)


def _resolve_dates(
    table: Table, roles: Roles, date_format: str | None, errors: list[str]
) -> Column:
    if roles.date is None:
        return Column(table.batch_lengths)
    values = _read_strings(table, roles, roles.date)
    try:
        dates = parse_dates(values, date_format)
    except WorkbenchError as error:
        dates = parse_dates(values, roles.profile.date_format) if roles.profile.date_format else []
        if not any(dates):
            errors.append(f"Column {roles.date!r} was not read, so its rows have no date. {error}")
            return Column(table.batch_lengths)
    if indices := [index for index, date in enumerate(dates) if date is None and values[index]]:
        errors.append(
            f"{values[indices[0]][:60]!r} in row {table.row_numbers[indices[0]]} of column "
            f"{roles.date!r} was not read as a date. Rows without a date for this reason: "
            f"{len(indices):,}. Pass date_format=, or missing= for a placeholder."
        )
    return table.pack_column(dates)


@dataclass(frozen=True, kw_only=True)
class _RowChunk:
    """A `LazyChunk`: the `rows` of one batch of a table."""

    roles: Roles
    origin: RowOrigin
    packed_ids: bytes
    packed_dates: bytes | None
    packed_columns: dict[str, bytes]
    rows: range
    mean_size: float

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: slice, /) -> Self:
        return replace(self, rows=self.rows[index])

    def __iter__(self) -> Iterator[Document]:
        origin, titles = self.origin, self._build_titles()
        columns = self._build_fields()
        for id, date, title, text, *cells in zip(
            self._unpack_cells(self.packed_ids),
            self._unpack_cells(self.packed_dates),
            titles,
            self._iter_texts(titles),
            *columns.values(),
            strict=True,
        ):
            yield Document(
                origin.id_prefix + id,
                text,
                fields={name: cell for name, cell in zip(columns, cells, strict=True) if cell},
                date=date or None,
                title=title or None,
                source=origin.source,
                route=origin.route,
            )

    def _unpack_cells(self, packed_cells: bytes | None) -> list[Any]:
        if packed_cells is None:
            return [""] * len(self.rows)
        return pickle.loads(packed_cells)[self.rows.start : self.rows.stop]

    def _get_cells(self, name: str) -> list[Cell]:
        cells = self._unpack_cells(self.packed_columns.get(name))
        cleaner = self.roles.cleaners[name]
        return list(map(cleaner.drop_missing_cell, cells)) if cleaner.missing_values else cells

    def _build_titles(self) -> list[str]:
        if self.roles.title is None:
            return [""] * len(self.rows)
        cells = self._get_cells(self.roles.title)
        return [decode_entities(", ".join(get_cell_values(cell))).strip() for cell in cells]

    def _build_fields(self) -> dict[str, list[Cell]]:
        columns: dict[str, list[Cell]] = {}
        for name, category in self.roles.fields.items():
            if name not in self.packed_columns:
                continue
            cells = self._unpack_cells(self.packed_columns[name])
            cells = self.roles.cleaners[name].clean_cells(cells)
            if category in columns:  # Several columns have one category.
                cells = [
                    get_cell_values(first) + get_cell_values(second)
                    for first, second in zip(columns[category], cells, strict=True)
                ]
            columns[category] = cells
        return columns

    def _iter_texts(self, titles: list[str]) -> Iterator[Cell | None]:
        roles = self.roles
        columns: list[list[Any]] = list(map(self._get_cells, roles.text))
        if alternatives := list(map(self._get_cells, roles.text_alternatives)):
            rows = zip(*alternatives, strict=True)
            columns.insert(0, [next(filter(None, cells), "") for cells in rows])
        clean_text = self._clean_text if roles.profile.text_substitutions else convert_to_plain_text
        if len(columns) == 1 and not roles.is_title_analysed and {*map(type, columns[0])} == {str}:
            # The usual case, which is three times as fast without a list per row.
            yield from [text if text.strip() else None for text in map(clean_text, columns[0])]
            return
        for title, *cells in zip(titles, *columns, strict=True):
            texts = [clean_text(text) for cell in cells for text in get_cell_values(cell)]
            # Many feeds repeat the headline as the first line of the text.
            if roles.is_title_analysed and not (texts and texts[0].partition("\n")[0] == title):
                texts.insert(0, convert_to_plain_text(title))
            yield combine_texts(texts)

    def _clean_text(self, text: str) -> str:
        for pattern, replacement in self.roles.profile.text_substitutions:
            text = re.sub(pattern, replacement, text)
        return convert_to_plain_text(text)
