"""Rows of cells to a table, without titles, repeated headers, totals and footnotes."""

import itertools
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence

from workbench.core.batching import iter_batches
from workbench.core.errors import WorkbenchError
from workbench.readers.tabular.headers import Header, find_header, get_filled_indices
from workbench.readers.tabular.table import BATCH_CHARACTERS, Table, TableBuilder, validate_shape

type NumberedRow = tuple[int, list[str]]

#: The header is sought in this many first rows, and the footer in this many last rows.
_SEARCH_ROWS = 50
_MAX_FOOTER_ROWS = 20
_TOTAL_ROW = re.compile(r"(grand )?(totals?|sum):? [\W\d]+", re.IGNORECASE)


def build_grid_table(
    grid: Iterable[list[str]],
    header_option: int | Sequence[int] | None,
    expected_names: Collection[str] = (),
) -> Table:
    """Return the table in `grid`, which is consumed in batches.

    Parameters
    ----------
    header_option
        As `ReadOptions.header`.
    expected_names
        Normalized column names that identify the header row.
    """
    rows = ((number, row) for number, row in enumerate(grid, 1) if "".join(row).strip())
    last_header_index = max(header_option) if isinstance(header_option, Sequence) else header_option
    first_rows = dict(itertools.islice(rows, _SEARCH_ROWS + (last_header_index or 0)))
    if not first_rows:
        raise WorkbenchError("The table is empty.")
    header = find_header(first_rows, header_option, expected_names)
    builder = TableBuilder[int]()
    notes = builder.table.notes = header.notes
    last_header_row = max(header.row_numbers, default=0)
    header_rows = [first_rows[number] for number in header.row_numbers]
    body: Iterator[NumberedRow] = (
        (number, row)
        for number, row in itertools.chain(first_rows.items(), rows)
        if number > last_header_row and row not in header_rows  # Pasted exports repeat it.
    )
    body = _drop_footer(body, len(header.paths) or max(map(len, first_rows.values())), notes)
    if header.paths:
        body = _drop_overlong_rows(body, header, builder.table.errors)
    for batch in iter_batches(body, _get_row_size, BATCH_CHARACTERS):
        row_numbers, batch_rows = zip(*batch, strict=True)
        validate_shape(len(batch_rows), max(map(len, batch_rows)))
        columns = itertools.zip_longest(*batch_rows, fillvalue="")
        builder.add_batch(
            row_numbers,
            {index: cells for index, cells in enumerate(columns) if any(map(str.strip, cells))},
        )
    for index, descriptions in enumerate(header.descriptions):
        builder.get_column(index).descriptions = descriptions
    paths = {
        index: (f"column {index + 1}",)
        for index, column in builder.columns.items()
        if column.packed_batches
    } | {index: path for index, path in enumerate(header.paths) if path}
    return builder.build_table(dict(sorted(paths.items())))


def _get_row_size(numbered_row: NumberedRow) -> int:
    row = numbered_row[1]
    return len("".join(row)) + len(row)


def _drop_overlong_rows(
    rows: Iterable[NumberedRow], header: Header, errors: list[str]
) -> Iterator[NumberedRow]:
    width = len(header.paths)
    overlong_count = first_number = first_length = 0
    for number, row in rows:
        if len(row) <= width:
            yield number, row
        elif not any(map(str.strip, row[width:])):
            yield number, row[:width]
        elif (overlong_count := overlong_count + 1) == 1:
            first_number, first_length = number, len(row)
    if overlong_count:
        errors.append(
            f"Row {first_number} has {first_length} cells, but the header in row "
            f"{max(header.row_numbers)} has {width}. A cell that holds the separator needs quotes "
            f"around it. Rows left out for this reason: {overlong_count:,}."
        )


def _drop_footer(
    rows: Iterator[NumberedRow], width: int, notes: list[str]
) -> Iterator[NumberedRow]:
    """Yield `rows` without the footnotes and the row of totals at their end."""
    buffer = deque(itertools.islice(rows, _SEARCH_ROWS))
    for numbered_row in rows:
        buffer.append(numbered_row)
        yield buffer.popleft()
    last_rows = dict(buffer)
    if width > 2 and (footer_start := _find_footer_start(last_rows)):
        notes.append(f"The notes under the table, from row {footer_start}, were left out.")
        last_rows = {number: row for number, row in last_rows.items() if number < footer_start}
    last_row = last_rows[max(last_rows)] if last_rows else []
    if "" in last_row and _TOTAL_ROW.fullmatch(" ".join(last_row).strip()):
        notes.append(f"Row {last_rows.popitem()[0]} holds totals and was left out.")
    yield from last_rows.items()


def _find_footer_start(rows: dict[int, list[str]]) -> int | None:
    """Return the first of the final single-cell rows that follow an empty row."""
    footer_numbers = list(
        itertools.takewhile(lambda number: get_filled_indices(rows[number]) == [0], reversed(rows))
    )
    while footer_numbers and footer_numbers[-1] - 1 in rows:
        footer_numbers.pop()
    if not 0 < len(footer_numbers) < min(len(rows), _MAX_FOOTER_ROWS):
        return None
    # Under a first column of texts, such a row is one more text whose other cells are blank.
    first_cells = (row[0] for number, row in rows.items() if number < footer_numbers[-1])
    return None if any(len(cell.split()) > 3 for cell in first_cells) else footer_numbers[-1]
