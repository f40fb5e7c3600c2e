"""Restoring the header of a delimited file that was appended to after it was deleted or moved.

A program that appends rows to ``log.csv`` recreates the file without its header. Read alone, the
new file would lose its first row, and name its columns after that row's values.
"""

import codecs
import csv
import io
import itertools
import re
import statistics
from typing import NamedTuple

from workbench.core.attribute_names import normalize_value
from workbench.readers import InputFile, ReadOptions
from workbench.readers.tabular.headers import find_header
from workbench.workspace.storage.catalog import ItemRecord
from workbench.workspace.storage.store import Store

#: The note on an item whose header was restored. The catalog is searched for this exact text.
RESTORED_HEADER_NOTE = (
    "Rows that were appended after the file was deleted or moved were read with its earlier header."
)
AMBIGUOUS_HEADER_MESSAGE = (
    "Its first row was read as a header, but it shares no column name with the earlier file at "
    "this path, and may be an appended row. If it is a row, insert the header above it; "
    "otherwise rename the file."
)

_DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_DELIMITERS = ",;\t|"
_SAMPLE_BYTES, _SAMPLE_ROWS = 100_000, 20
#: Up to three words that start with a letter, as opposed to a number, a date or a sentence.
_COLUMN_NAME = re.compile(r"[^\W\d][\w-]*( [\w-]+){0,2}")


class HeaderCheck(NamedTuple):
    """The outcome of comparing a file with the earlier one at its path."""

    #: The content with the earlier header prepended, if the file continues the earlier one.
    restored_content: bytes | None = None
    #: Whether the first row could equally be a new header or an appended row.
    is_ambiguous: bool = False


def check_header(
    store: Store, record: ItemRecord, file: InputFile, options: ReadOptions
) -> HeaderCheck:
    """Return whether `file` continues a table that was post-processed at the same path.

    It does if its first row is as wide as the earlier header, and contains none of its names.
    """
    if file.suffix not in _DELIMITED_SUFFIXES or not options.convert or options.header == 0:
        return HeaderCheck()
    raw_path = store.catalog.items.find_previous_raw_path(record, RESTORED_HEADER_NOTE)
    if raw_path is None or not (store.directory / raw_path).is_file():
        return HeaderCheck()
    with (store.directory / raw_path).open("rb") as raw_file:
        earlier_sample = raw_file.read(_SAMPLE_BYTES)
    # Latin-1 maps bytes to characters one to one, which preserves any ASCII-compatible encoding.
    is_utf16 = earlier_sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if is_utf16 else "latin-1"
    earlier_text, new_text = (
        content.removeprefix(codecs.BOM_UTF8).decode(encoding, "replace")
        for content in (earlier_sample, file.read())
    )
    delimiter = max(_DELIMITERS, key=lambda char: _count_columns(_parse_rows(earlier_text, char)))
    earlier_rows, new_rows = (_parse_rows(text, delimiter) for text in (earlier_text, new_text))
    if not new_rows or len(first_cells := new_rows[0].cells) != _count_columns(earlier_rows):
        return HeaderCheck()

    cells_by_number = {row.number: row.cells for row in earlier_rows}
    header_numbers = find_header(cells_by_number, options.header, ()).row_numbers
    header_rows = [row for row in earlier_rows if row.number in header_numbers]
    column_names = {normalize_value(cell) for row in header_rows for cell in row.cells} - {""}
    if not header_rows or not column_names.isdisjoint(map(normalize_value, first_cells)):
        return HeaderCheck()
    data_rows = [row for row in earlier_rows if row.number > header_rows[-1].number]
    if _resembles_header(first_cells) and not any(
        _resembles_header(row.cells) for row in data_rows
    ):
        return HeaderCheck(is_ambiguous=True)
    earlier_lines = io.StringIO(earlier_text, newline="").readlines()
    header_text = "".join(earlier_lines[: header_rows[-1].line_count]).rstrip("\r\n")
    return HeaderCheck(f"{header_text}\n{new_text}".encode(encoding))


class _Row(NamedTuple):
    number: int
    cells: list[str]
    #: The number of lines up to and including this row.
    line_count: int


def _parse_rows(text: str, delimiter: str) -> list[_Row]:
    """Return the first non-empty rows of `text`, numbered from 1."""
    reader = csv.reader(io.StringIO(text[:_SAMPLE_BYTES], newline=""), delimiter=delimiter)
    rows = (_Row(number, cells, reader.line_num) for number, cells in enumerate(reader, 1))
    return list(itertools.islice((row for row in rows if any(row.cells)), _SAMPLE_ROWS))


def _count_columns(rows: list[_Row]) -> int:
    """Return the most frequent row width. Title lines above a header are narrower."""
    return statistics.mode([len(row.cells) for row in reversed(rows)] or [0])


def _resembles_header(cells: list[str]) -> bool:
    return all(_COLUMN_NAME.fullmatch(cell.strip()) for cell in cells)
