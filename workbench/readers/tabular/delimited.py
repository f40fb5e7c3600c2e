"""The rows of delimited text: detecting the separator, and recovering from stray quotes."""

import csv
import io
import itertools
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from workbench.readers.input_file import InputFile
from workbench.readers.tabular.table import normalize_column_name

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_SEPARATOR_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_CODE_FENCE = "```"
#: The separator is detected in this many characters and rows.
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 200_000, 50
#: A row with a stray quote may span this many lines.
_MAX_RECOVERY_LINES = 100
#: After this many longer failed reads, every row is limited likewise, which keeps the time linear.
_MAX_LONG_FAILURES = 10


@contextmanager
def allow_long_cells() -> Iterator[None]:
    """Lift the `csv` module's process-wide limit of 128 kB per cell."""
    previous_limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(previous_limit)


def iter_delimited_rows(
    file: InputFile, expected_names: Collection[str], notes: list[str]
) -> Iterator[list[str]]:
    """Yield the rows of `file`, and add a note on any stray quotes to `notes`.

    A separator that yields one of the normalized `expected_names` is preferred.

    >>> list(iter_delimited_rows(InputFile("", "", b"city;note\\nOslo;cold, dark\\n"), (), []))
    [['city', 'note'], ['Oslo', 'cold, dark']]
    """
    lines = _iter_lines(file)
    first_line = next(lines, "")
    if declaration := _SEPARATOR_DECLARATION.match(first_line):
        separator = declaration[1]
    else:
        lines = itertools.chain([first_line], lines)
        sample = "".join(line[:_SAMPLE_CHARACTERS] for line in _iter_sample_lines(file))
        separator = _detect_separator(sample, expected_names)
    if separator == "\t" and _has_unescaped_quotes(_iter_lines(file)):
        return csv.reader(lines, delimiter="\t", skipinitialspace=True, quoting=csv.QUOTE_NONE)
    return _RowParser(lines, separator).iter_rows(notes)


def _iter_lines(file: InputFile) -> Iterator[str]:
    with file.open_text() as stream:
        first_line = stream.readline().removeprefix("\ufeff")
        if first_line.startswith(_CODE_FENCE):  # Copied from a chat or a README.
            yield from io.StringIO(stream.read().rstrip().removesuffix(_CODE_FENCE))
        else:
            yield first_line
            yield from stream


def _iter_sample_lines(file: InputFile) -> Iterator[str]:
    character_count = 0
    for line in _iter_lines(file):
        yield line
        if (character_count := character_count + len(line)) > _SAMPLE_CHARACTERS:
            return


def _detect_separator(sample: str, expected_names: Collection[str]) -> str:
    """Choose by the expected names that each yields, then by how many rows agree on a width."""

    def score_separator(separator: str) -> tuple[int, int, int, float]:
        reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        rows = list(itertools.islice(filter(any, reader), _SAMPLE_ROWS))
        name_count = max(
            (count_expected_names(row, expected_names) for row in rows if row[1:]), default=0
        )
        widths = list(itertools.dropwhile((1).__eq__, map(len, rows)))  # Skips title rows.
        width_counts = Counter(width for width in widths if width > 1)
        [(width, row_count)] = width_counts.most_common(1) or [(1, 0)]
        return name_count, row_count, width, row_count / max(len(widths), 1)

    scores = {separator: score_separator(separator) for separator in _SEPARATORS}
    separator = max(scores, key=scores.__getitem__)
    name_count, _, _, agreement = scores[separator]
    first_line, *other_lines = sample.strip().split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS]
    # Excel quotes only its own separator, so a single column has unquoted commas in its prose.
    is_punctuation = separator != "\t" and not any(
        re.search(rf"[{separator}]\S", line) for line in other_lines
    )
    if separator not in first_line and not name_count and (agreement < 0.6 or is_punctuation):
        return _NO_SEPARATOR
    return separator


def count_expected_names(row: Iterable[str], expected_names: Collection[str]) -> int:
    """Return how many of the normalized `expected_names` are cells of `row`."""
    return len(
        {normalize_column_name(cell) for cell in row if len(cell) < 1000} & {*expected_names}
    )


def _has_unescaped_quotes(lines: Iterable[str]) -> bool:
    """Return whether each line is a whole row although a quote is open, as in a database dump."""
    tab_counts, has_open_quote = set(), False
    for line in filter(str.strip, lines):
        tab_counts.add(line.count("\t"))
        if len(tab_counts) > 1:
            return False
        has_open_quote = has_open_quote or line.count('"') % 2 == 1
    return has_open_quote


class _RowParser:
    """A strict CSV parser that parses a malformed row again leniently, and then resumes."""

    def __init__(self, lines: Iterator[str], separator: str) -> None:
        self._lines, self._separator = lines, separator
        self._unread_lines: deque[str] = deque()
        self._row_lines: list[str] = []
        self._long_failure_count = 0
        escaped = re.escape(separator)
        # A quote closes a cell only before a separator or the end of the row.
        self._cell_pattern = re.compile(
            rf' *(?:"(?P<quoted>.*?)" *|(?P<open>".*)|(?P<plain>[^{escaped}]*))(?:{escaped}|\Z)',
            re.DOTALL,
        )

    def iter_rows(self, notes: list[str]) -> Iterator[list[str]]:
        row_count, width = 0, 1
        malformed_rows = []
        while True:
            try:
                for row in self._create_reader(self._iter_row_lines(), strict=True):
                    if len(self._row_lines) > 1 and self._has_row_per_line(width):
                        raise csv.Error("Two stray quotes enclose whole rows.")
                    self._row_lines.clear()
                    row_count += 1
                    if row_count <= _SAMPLE_ROWS:
                        width = max(width, len(row))
                    yield row
                break
            except csv.Error:
                malformed_rows.append(row_count := row_count + 1)
                yield self._recover_row(width)
        if malformed_rows:
            notes.append(
                f"Row {malformed_rows[0]} has a stray quote, so check its cells. "
                f"Rows with one: {len(malformed_rows):,}."
            )

    def _has_row_per_line(self, width: int) -> bool:
        """Return whether each of `_row_lines` has `width` cells, with no separator in prose."""
        lines, separator = self._row_lines, self._separator
        if width < 3 and not all(line[0].isdecimal() for line in lines):
            return False  # One separator per line is too little evidence without a numeric id.
        return width > 1 and all(
            line.count(separator) == width - 1 and f"{separator} " not in line for line in lines
        )

    def _create_reader(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=strict)

    def _read_line(self) -> str:
        return self._unread_lines.popleft() if self._unread_lines else next(self._lines, "")

    def _iter_row_lines(self) -> Iterator[str]:
        """Yield lines, and record in `_row_lines` those of the current row."""
        is_limited = self._long_failure_count > _MAX_LONG_FAILURES
        unread_lines = (self._unread_lines.popleft() for _ in range(len(self._unread_lines)))
        for line in itertools.chain(unread_lines, self._lines):
            self._row_lines.append(line)
            yield line
            if is_limited and len(self._row_lines) > _MAX_RECOVERY_LINES:
                return

    def _recover_row(self, width: int) -> list[str]:
        """Return the row that starts in `_row_lines`, and put the lines after it back."""
        first_line, *other_lines = self._row_lines
        self._long_failure_count += len(other_lines) > _MAX_RECOVERY_LINES
        self._unread_lines.extendleft(reversed(other_lines))
        self._row_lines.clear()
        cells, is_closed = self._split_leniently(first_line)
        if is_closed:
            return cells
        if first_line.count('"') % 2 == 0:  # A quotation opens the cell, as in `"No," said Bo`.
            return next(self._create_reader([first_line]))
        # The cell continues on the next lines, unless one of them is a row of its own.
        lines = [first_line]
        while len(lines) < _MAX_RECOVERY_LINES and (line := self._read_line()):
            lines.append(line)
            if len(next(self._create_reader([line]), [])) >= width:
                break
            if '"' in line and (result := self._split_leniently("".join(lines)))[1]:
                return result[0]
        self._unread_lines.extendleft(reversed(lines[1:]))
        *closed_cells, open_cell = cells
        # The open cell takes the separators that the remaining columns do not need.
        return closed_cells + open_cell.rsplit(self._separator, max(width - len(cells), 0))

    def _split_leniently(self, text: str) -> tuple[list[str], bool]:
        """Return the cells of one row, and whether its last cell is closed."""
        text = text.removesuffix("\n")
        cells: list[str] = []
        for match in self._cell_pattern.finditer(text):
            if match["open"]:
                return [*cells, match["open"][1:]], False
            is_plain = match["quoted"] is None
            cells.append(match["plain"] if is_plain else match["quoted"].replace('""', '"'))
            if match.end() == len(text) and not text.endswith(self._separator):
                break
        return cells, True
