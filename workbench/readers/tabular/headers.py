"""Finding the header among the first rows of a grid: titles, groups, units and survey rows."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from workbench.core.errors import WorkbenchError
from workbench.core.fields import FieldPath
from workbench.readers.names import deduplicate_names
from workbench.readers.tabular.cells import PLACEHOLDERS
from workbench.readers.tabular.column_types import has_text_name
from workbench.readers.tabular.delimited import count_expected_names
from workbench.readers.tabular.profiles import (
    Profile,
    find_profile,
    find_profile_by_subheader,
    get_profile_key,
)

#: The non-empty rows at the start of a grid, by row number.
type Rows = Mapping[int, list[str]]

_CAPTION = re.compile(r":\s*$|\d[-/.]\d+[-/.]\d")
_SENTENCE_OR_DATE = re.compile(r"(\S+ ){3,}\S+[.!]|\d+[-/.]\d+[-/.]\d+( .*)?")
_NUMBER_OR_DATE = re.compile(r"[-+(<>$€£ ]*\.?\d[-+\d.,:/ TZeE]*(?:[%)$€£]|[AP]M)?")
#: What stands in a numeric column in place of a number, and so is no name or unit.
_NON_VALUES = PLACEHOLDERS | {"unknown", "none", "missing", "tbd", "pending", "n.a.", "x", "."}
_MAX_UNIT_LENGTH = 20
#: What a row of units has under a column that is not numeric.
_UNIT_FILLER = re.compile(r"\[.*\]|\(.*\)|-+|(free )?text|string|units?", re.IGNORECASE)


@dataclass
class Header:
    """The header rows of a grid.

    Parameters
    ----------
    row_numbers
        The rows that are no data.
    paths, descriptions
        For each column, the values of `Column.path` and `Column.descriptions`.
    """

    row_numbers: list[int]
    paths: list[FieldPath]
    descriptions: list[tuple[str, ...]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_header(
    rows: Rows, header_option: int | Sequence[int] | None, expected_names: Collection[str]
) -> Header:
    """Return the header that `header_option` selects, or detect it if that is None."""
    if header_option is None:
        header = _detect_header(rows, expected_names)
    elif isinstance(header_option, int):
        first_number = _find_first_row(rows, header_option, expected_names)
        header = _create_header(rows, [n for n in rows if n >= first_number][:header_option])
    else:
        row_numbers = [index + 1 for index in header_option]
        if empty_rows := [number for number in row_numbers if number not in rows]:
            raise WorkbenchError(
                f"header={list(header_option)} names row {empty_rows[0]}, which is empty."
            )
        header = _create_header(rows, row_numbers)
    match [number for number in rows if number < min(header.row_numbers, default=0)]:
        case [number]:
            is_wide = len(get_filled_indices(rows[number])) > 1
            header.notes.append(
                f"Row {number} ({_quote_row(rows[number])}) is above the header and was left out."
                + (" If it groups the columns, pass header=2." if is_wide else "")
            )
        case [first, *_, last]:
            header.notes.append(
                f"Rows {first} ({_quote_row(rows[first])}) to {last} are above the header and were "
                "left out. To choose other header rows, pass their positions as header=[...]."
            )
    match header.row_numbers:
        case [number] if any(_SENTENCE_OR_DATE.fullmatch(name.strip()) for name in rows[number]):
            if not find_profile(header.paths):  # A survey's header may be a statement.
                header.notes.append(
                    f"The header in row {number} looks like data. If it is, pass header=0."
                )
    return header


def get_filled_indices(row: Sequence[str]) -> list[int]:
    """Return the indices of the non-blank cells."""
    return [index for index, cell in enumerate(row) if cell.strip()]


def _detect_header(rows: Rows, expected_names: Collection[str]) -> Header:
    if header := _detect_survey_header(rows):
        return header
    number = _find_first_row(rows, 1, expected_names)
    row_numbers = [number]
    if _is_group_row(rows, number):
        row_numbers.append(number + 1)
    elif _completes_names(rows.get(number - 1, []), rows[number]):
        row_numbers.insert(0, number - 1)
    header = _create_header(rows, row_numbers)
    if len(row_numbers) > 1:
        # An option may name a column as it would without the group row.
        names = (_get_cell(rows[row_numbers[1]], index) for index in range(len(header.paths)))
        header.descriptions = [(name,) for name in deduplicate_names(names)]
        header.notes.append(
            f"Rows {row_numbers[0]} and {row_numbers[1]} were read as a grouped header. "
            f"If row {row_numbers[1]} is data, pass header=1."
        )
    if _is_units_row(rows, units_number := row_numbers[-1] + 1):
        header.row_numbers.append(units_number)
        header.notes.append(
            f"Row {units_number} ({_quote_row(rows[units_number])}) holds units and was left out. "
            f"If it is data, pass header={len(row_numbers)}."
        )
    return header


def _create_header(rows: Rows, row_numbers: list[int]) -> Header:
    """Name each column from the top down. A group's name extends right to the next one."""
    header_rows = [rows[number] for number in row_numbers]
    paths = []
    names: list[str] = []
    for index in range(max(map(len, header_rows), default=0)):
        cells = [_get_cell(row, index) for row in header_rows]
        level = next((level for level, cell in enumerate(cells) if cell), 0)
        names = names[:level] + cells[level:]
        paths.append(tuple(filter(None, names)))
    return Header(list(row_numbers), paths)


def _find_first_row(rows: Rows, header_height: int, expected_names: Collection[str]) -> int:
    """Return the first row that is about as full as the data, or one with `expected_names`."""
    filled_indices = {number: get_filled_indices(row) for number, row in rows.items()}
    margin = min(indices[0] for indices in filled_indices.values())
    wide_rows = [number for number in rows if filled_indices[number] != [margin]] or list(rows)
    if header_height != 1:
        return wide_rows[0]
    width = sorted(len(filled_indices[number]) for number in wide_rows)[len(wide_rows) * 2 // 3]

    def is_header(number: int) -> bool:
        # A header may have gaps, unless an empty row follows it or it is like "Exported:, 5 May".
        count = len(filled_indices[number])
        is_caption = number + 1 not in rows or any(map(_CAPTION.search, rows[number]))
        return count >= width or (not is_caption and (count > width / 2 or count == width - 1))

    default_row = next(filter(is_header, wide_rows))
    name_counts = {number: count_expected_names(rows[number], expected_names) for number in rows}
    # A data row with the cell "text" is no header, but one with several expected names is.
    candidates = [
        number
        for number, count in name_counts.items()
        if count > 1 or (count and (number <= default_row or width == 1))
    ]
    return max(
        candidates,
        key=lambda number: (name_counts[number], number == default_row),
        default=default_row,
    )


def _detect_survey_header(rows: Rows) -> Header | None:
    """Return the header of a survey export, whose further rows its profile describes."""
    row_numbers = list(rows)
    for start, number in enumerate(row_numbers[:3]):
        names = [(name,) for name in rows[number]]
        if (profile := find_profile(names)) and profile.subheader:
            key, pattern = profile.subheader
            index = list(map(get_profile_key, names)).index(key)
            stop = start + 1
            while stop < min(len(rows), start + 3) and re.fullmatch(
                pattern, _get_cell(rows[row_numbers[stop]], index)
            ):
                stop += 1
            return _create_survey_header(rows, row_numbers[start:stop], profile)
        if start and (profile := find_profile_by_subheader(rows[number])):
            return _create_survey_header(rows, row_numbers[: start + 1], profile)
    return None


def _create_survey_header(rows: Rows, row_numbers: list[int], profile: Profile) -> Header:
    header = _create_header(rows, row_numbers[:1])
    header.row_numbers = row_numbers
    subheaders = [rows[number] for number in row_numbers[1:]]
    header.paths += [()] * (max(map(len, subheaders), default=0) - len(header.paths))
    question = ""
    for index, path in enumerate(header.paths):
        descriptions = tuple(filter(None, (_get_cell(row, index) for row in subheaders)))
        header.descriptions.append(descriptions)
        question = path[0] if path else question
        if profile.generic_subheader and descriptions:
            is_generic = re.fullmatch(profile.generic_subheader, descriptions[0])
            header.paths[index] = (question if is_generic else f"{question} - {descriptions[0]}",)
    return header


def _is_group_row(rows: Rows, number: int) -> bool:
    """Return whether a row has spanning names, and the next row has the column names."""
    names = [cell.strip() for cell in rows[number]]
    next_cells = [cell.strip() for cell in rows.get(number + 1, [])]
    has_span = any(
        _get_cell(next_cells, index) and names[index] in ("", names[index - 1])
        for index in range(1, len(names))
    )
    if not has_span or any(map(_NUMBER_OR_DATE.fullmatch, next_cells)):
        return False
    if any(map(_SENTENCE_OR_DATE.fullmatch, next_cells)):
        return False
    columns = [_get_cells_below(rows, number + 1, index) for index in range(len(next_cells))]
    labelled_columns = [pair for pair in zip(next_cells, columns, strict=True) if pair[0]]
    if any(cell in column or cell.lower() in _NON_VALUES for cell, column in labelled_columns):
        return False
    # A label above numbers or dates is no value. Nor is one above prose, if it is like "Comment"
    # or if another label is absent from a column whose values all recur.
    has_categories = any(
        min(Counter(column).values(), default=0) > 1 for _, column in labelled_columns
    )
    return any(
        _is_numeric(column)
        or (_is_prose(column) and (_is_text_label(cell) or (has_categories and " " not in cell)))
        for cell, column in labelled_columns
    )


def _completes_names(group_row: list[str], name_row: list[str]) -> bool:
    """Return whether `group_row` is needed to name the blank or repeated cells of `name_row`."""
    if any(map(_CAPTION.search, group_row)) or get_filled_indices(group_row) in ([], [0]):
        return False
    names = [name.strip().lower() for name in name_row if name.strip()]
    has_gap = any(not _get_cell(name_row, index) for index in get_filled_indices(group_row))
    return has_gap or len(set(names)) < len(names)


def _is_units_row(rows: Rows, number: int) -> bool:
    """Return whether a row has only short labels, which stand above numeric columns."""
    units, has_gap, has_other_label = [], False, False
    for index, cell in enumerate(map(str.strip, rows.get(number, []))):
        column = _get_cells_below(rows, number, index)
        if len(cell) > _MAX_UNIT_LENGTH or _NUMBER_OR_DATE.fullmatch(cell):
            return False
        if cell and _is_numeric(column) and cell.lower() not in _NON_VALUES:
            units.append(cell)
        elif not cell or _UNIT_FILLER.fullmatch(cell):
            has_gap = has_gap or bool(column)
        elif cell in column:
            return False
        else:
            has_other_label = True
    if has_other_label:  # The row may be data, like "Ada, absent, absent".
        return len(set(units)) > 2
    return len(units) > 1 or (len(units) == 1 and has_gap)


def _get_cell(row: Sequence[str], index: int) -> str:
    return row[index].strip() if index < len(row) else ""


def _get_cells_below(rows: Rows, row_number: int, index: int) -> list[str]:
    cells = (_get_cell(row, index) for number, row in rows.items() if number > row_number)
    return [cell for cell in cells if cell and cell.lower() not in _NON_VALUES]


def _is_numeric(cells: list[str]) -> bool:
    return bool(cells) and all(map(_NUMBER_OR_DATE.fullmatch, cells))


def _is_text_label(cell: str) -> bool:
    return cell.endswith("?") or has_text_name(cell)


def _is_prose(cells: list[str]) -> bool:
    return bool(cells) and all(len(cell.split(maxsplit=5)) > 5 for cell in cells)


def _quote_row(row: list[str]) -> str:
    return repr(" ".join(filter(None, row))[:60])
