"""The rows of workbooks, and of the HTML tables that many systems export as ``.xls``."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from lxml import etree
lazy from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from workbench.core.errors import WorkbenchError
from workbench.core.fields import format_value
from workbench.core.validation import as_list
from workbench.readers.documents.html import parse_html
from workbench.readers.expansion_limit import ExpansionLimit

type Grid = list[list[str]]

#: A merged cell with more words is a text, whose sentences must not count once per row.
_MAX_LABEL_WORDS = 5
#: A cell takes at least one pointer.
_CELL_BYTES = 8


def iter_sheet_grids(
    data: bytes, sheet_names: str | Sequence[str] | None, limit: ExpansionLimit
) -> Iterator[tuple[str, Grid]]:
    """Yield the name and rows of each non-empty sheet in `sheet_names`, or of each visible one."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        has_merges = b"opendocument" not in data[:100]  # calamine cannot read those of ODS.
        for name in _select_sheets(workbook, as_list(sheet_names)):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
            if sheet.start is not None:
                grid = [_format_row(row, limit) for row in sheet.iter_rows()]
                if has_merges:
                    _fill_merged_labels(grid, sheet, limit)
                yield name, grid
    except CalamineError as error:
        raise WorkbenchError(f"The spreadsheet is corrupt or too large: {error}.") from error


def iter_html_grids(html: str) -> Iterator[tuple[str, Grid]]:
    """Yield a name and the rows of each non-empty table in `html`."""
    tables = etree.HTML(html.encode(), etree.HTMLParser(encoding="utf-8")).xpath("//table[.//td]")
    for number, table in enumerate(tables, 1):
        if table.xpath("normalize-space()"):
            yield f"table {number}", [list(_iter_html_cells(tr)) for tr in table.xpath("tr | */tr")]


def _iter_html_cells(row: Any) -> Iterator[str]:
    for cell in row.iterchildren("td", "th"):
        yield parse_html(etree.tostring(cell, encoding="unicode", with_tail=False)).text
        column_span = int(re.sub(r"\D", "", cell.get("colspan", ""))[:3] or 1)
        yield from [""] * (column_span - 1)


def _select_sheets(workbook: Any, requested_names: list[Any]) -> list[str]:
    names_by_key = {name.lower(): name for name in workbook.sheet_names}
    for name in requested_names:
        if str(name).lower() not in names_by_key:
            raise WorkbenchError(f"There is no sheet {name!r}, only {workbook.sheet_names}.")
    return [names_by_key[str(name).lower()] for name in requested_names] or [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _format_row(row: Sequence[Any], limit: ExpansionLimit) -> list[str]:
    blank_count = row.count("")
    if blank_count == len(row):  # One stray cell can give a sheet a million empty rows.
        return []
    cells = [value if type(value) is str else format_value(value) for value in row]
    limit.reserve_bytes(sum(map(len, cells)) + _CELL_BYTES * (len(cells) - blank_count))
    return cells


def _fill_merged_labels(grid: Grid, sheet: Any, limit: ExpansionLimit) -> None:
    """Copy a label that is merged over several rows into each of them."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        index = left - sheet.start[1]
        first_row, *other_rows = grid[top : bottom + 1] or [[]]
        if 0 <= index < len(first_row) and len(first_row[index].split()) <= _MAX_LABEL_WORDS:
            for row in filter(None, other_rows):
                limit.reserve_bytes(len(first_row[index]))
                row[index] = first_row[index]
