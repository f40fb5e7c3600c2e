"""Detecting the columns whose cells hold several values."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from workbench.readers.tabular.cells import EMPTY_LISTS, PLACEHOLDERS, decode_entities
from workbench.readers.tabular.table import Column, normalize_column_name

#: Matches everything in ``['a', "b"]`` but the items.
_LIST_LITERAL_SEPARATOR = r"""^\s*\[\s*['"]|['"]\s*,\s*['"]|['"]\s*\]\s*$"""
#: Matches everything in ``[a, b]`` but the items.
_UNQUOTED_LIST_SEPARATOR = r"^\s*\[|,|\]\s*$"
# A separator inside parentheses belongs to its item, as in "Burn (heat, chemical)".
_OUTSIDE_PARENTHESES = r"(?![^()]{0,200}\))"
_BAR, _SEMICOLON = (character + _OUTSIDE_PARENTHESES for character in (r"\|", ";"))
#: A comma, unless initials or a suffix follow it, as in "Berg, A." and "Acme, Inc.".
COMMA = rf",(?! (?:(?:[^\W\d]\.[- ]?)+|(?i:inc|ltd|llc|jr)\.?)(?:,|$)){_OUTSIDE_PARENTHESES}"
#: A comma that a program has put between items, which may contain ", " and "1,000" themselves.
_UNSPACED_COMMA = rf",(?! |(?<=\d,)\d){_OUTSIDE_PARENTHESES}"

_LIST_LITERAL = re.compile(r"""\[\s*['"].*['"]\s*\]""", re.DOTALL)
_UNQUOTED_LIST = re.compile(r"""\[[^\[\]{}'"]*\]""")
_LIST_NAME = re.compile(
    r"\b(keywords?|tags|authors|codes|categories|labels|topics|terms|all that apply)\b"
)
#: In such a column, commas and line breaks separate parts of one value that also occur alone.
_COMPOUND_VALUE_NAME = re.compile(r"(address|location|city|place|\bname)$")
#: Items with more words on average are clauses of prose.
_MAX_ITEM_WORDS = 12
#: The limits for items that do not recur, by whether the table has other lists with semicolons.
_MAX_UNIQUE_ITEM_WORDS = {False: 4, True: 8}
#: Where no item changes position, as in "Supervisors; painters", this share must also occur alone.
_MIN_FIXED_ORDER_SHARE = 0.75


def detect_separators(columns: Mapping[str, Column]) -> dict[str, str | None]:
    """Return a regular expression for the separator of each column whose cells clearly are lists.

    Parameters
    ----------
    columns
        The columns of one table that may be attributes, by name.
    """
    separators = {name: _detect_separator(name, column) for name, column in columns.items()}
    # An export has one convention, so several clear lists settle the columns with less evidence.
    if list(separators.values()).count(_SEMICOLON) > 1:
        for name, column in columns.items():
            separators[name] = separators[name] or _detect_separator(name, column, _SEMICOLON)
    return separators


def _detect_separator(name: str, column: Column, table_separator: str | None = None) -> str | None:
    if any(isinstance(cell, list) and len(cell) > 1 for cell in column.sample_cells):
        return None
    values = [decode_entities(value).lower() for value in column.sample_values]
    values = [value for value in values if value not in EMPTY_LISTS and value not in PLACEHOLDERS]
    literals = set(values) - {"none"}
    if literals and all(map(_LIST_LITERAL.fullmatch, literals)):
        return _LIST_LITERAL_SEPARATOR
    # Brackets of one length are a coordinate or a remark.
    if all(map(_UNQUOTED_LIST.fullmatch, literals)) and len({v.count(",") for v in literals}) > 1:
        return _UNQUOTED_LIST_SEPARATOR
    name, text = normalize_column_name(" ".join([*column.descriptions, name])), " ".join(values)
    separators = [_BAR, _SEMICOLON]
    if not _COMPOUND_VALUE_NAME.search(name):
        is_unspaced = 3 * len(re.findall(r",[^\s\d]", text)) >= text.count(",")
        separators += [_UNSPACED_COMMA if is_unspaced else COMMA, "\n"]
    for separator in separators:
        if re.search(separator, text):
            lists = [[item.strip() for item in re.split(separator, value)] for value in values]
            if _is_list_column(lists, separator, name, separator == table_separator):
                return separator
    return None


def _is_list_column(
    split_values: Sequence[list[str]], separator: str, name: str, is_table_separator: bool
) -> bool:
    """Return whether values that were split at `separator` are lists, unlike "Oslo, Norway"."""
    lists = [list(filter(None, items)) for items in split_values]
    long_lists = [items for items in lists if len(items) > 1]
    items = [item for items in lists for item in items]
    mean_words = fmean([len(item.split()) for row in long_lists or lists for item in row] or [0])
    is_comma = separator in (COMMA, _UNSPACED_COMMA)
    if mean_words > _MAX_ITEM_WORDS or (is_comma and all(map(_is_number, items))):
        return False
    # Some systems write the separator before or after every item: ",Fracture" or "Drill;Saw;".
    if all(len(items) > 1 and "" in (items[0], items[-1]) for items in split_values):
        return True
    if not long_lists:
        return False
    if _have_interchangeable_items(lists, min_share=1 / 2 if is_comma else 1 / 3):
        return True
    is_markup = any("=" in item or "://" in item for item in items)
    if is_markup or mean_words > _MAX_UNIQUE_ITEM_WORDS[is_table_separator]:
        return False
    has_list_name = bool(_LIST_NAME.search(name))
    if separator == _BAR:
        return has_list_name or len(long_lists) > len(lists) / 20
    if separator == _SEMICOLON:
        has_varied_lengths = len(set(map(len, lists))) > 1 and len(long_lists) > len(lists) / 3
        return has_list_name or has_varied_lengths or is_table_separator
    # A pair may be "Berg, Ada" or "Yes, often".
    return has_list_name and (separator == _UNSPACED_COMMA or max(map(len, lists)) > 2)


def _have_interchangeable_items(lists: Sequence[list[str]], min_share: float) -> bool:
    """Return whether, on each side of a separator, items also occur alone or on the other side.

    Occurrences are counted, so a survey's few options outweigh its many write-in answers.
    """
    single_items = {items[0] for items in lists if len(items) == 1}
    pairs = [pair for items in lists for pair in pairwise(items) if pair[0] != pair[1]]
    if not pairs:
        return False
    # The middle item of "Leeds, Yorkshire, UK" is on both sides, but never first or last.
    first_items = {items[0] for items in lists if len(items) > 1}
    last_items = {items[-1] for items in lists if len(items) > 1}
    left_items, right_items = zip(*pairs, strict=True)
    left_share = fmean(item in single_items or item in last_items for item in left_items)
    right_share = fmean(item in single_items or item in first_items for item in right_items)
    shares = (left_share, right_share)
    if first_items.isdisjoint(right_items) and last_items.isdisjoint(left_items):
        return min(shares) >= _MIN_FIXED_ORDER_SHARE
    # In a small table, the first option may never be alone, so one share may be a little lower.
    return fmean(shares) >= min_share and min(shares) >= 0.6 * min_share


def _is_number(item: str) -> bool:
    return not any(map(str.isalpha, item))
