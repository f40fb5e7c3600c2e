"""Cleaning one cell: HTML, placeholders and several values."""

import html
import re
from dataclasses import dataclass
from html.entities import html5

from workbench.core.attribute_names import normalize_value
from workbench.readers.documents.html import parse_html
from workbench.readers.tabular.table import Cell, get_cell_values

#: Values that often mean "no value". They are counted unless `missing` lists them.
PLACEHOLDERS = frozenset({"-", "--", "?", "n/a", "#n/a", "na", "nan", "null", "(blank)", r"\n"})
#: Serialized empty collections, which yield nothing unless `split` is False.
EMPTY_LISTS = frozenset({"[]", "{}", "[ ]", "['']", '[""]'})

_MAX_PLACEHOLDER_LENGTH = 200
# Inline tags alone do not count, since a text may be about them.
_HTML_MARKUP = re.compile(r"</(?:p|div|li|td|span|a)>|<br ?/?>", re.IGNORECASE)
# The semicolon is required, or "&copy=1" in a URL would be decoded. Feeds often escape twice.
_HTML_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[a-zA-Z]\w{1,31};)")


@dataclass(frozen=True)
class CellCleaner:
    """The conversion of one column's cells to values.

    Parameters
    ----------
    missing_values
        Normalized values that yield nothing.
    separator
        A regular expression that separates the values in a cell.
    """

    missing_values: frozenset[str] = frozenset()
    separator: str | None = None

    def clean_cell(self, cell: Cell) -> Cell:
        """Return `cell` with entities decoded, values separated and missing values removed."""
        values = self._drop_missing(list(map(decode_entities, get_cell_values(cell))))
        if self.separator:
            parts = (part for value in values for part in re.split(self.separator, value))
            values = self._drop_missing([part.strip() for part in parts])
        elif isinstance(cell, list):
            return values or ""
        return values[0] if len(values) == 1 else values or ""

    def clean_cells(self, cells: list[Cell]) -> list[Cell]:
        """Return `clean_cell` of each cell. Equal strings are cleaned once."""
        strings = {cell: self.clean_cell(cell) for cell in {c for c in cells if type(c) is str}}
        return [strings[cell] if type(cell) is str else self.clean_cell(cell) for cell in cells]

    def drop_missing_cell(self, cell: Cell) -> Cell:
        """Return `cell` without its missing values, and otherwise unchanged."""
        return self._drop_missing(get_cell_values(cell))

    def _drop_missing(self, values: list[str]) -> list[str]:
        return [
            value
            for value in values
            if len(value) > _MAX_PLACEHOLDER_LENGTH
            or (value.strip() and normalize_value(value) not in self.missing_values)
        ]


def convert_to_plain_text(text: str) -> str:
    """Return `text` without the HTML tags and entities that ticket systems and feeds store.

    >>> convert_to_plain_text("fish &amp; chips"), convert_to_plain_text("<p>Ada</p><p>Bo</p>")
    ('fish & chips', 'Ada\\n\\nBo')
    """
    if "<" in text and _HTML_MARKUP.search(text):
        return parse_html(text).text
    if "&" not in text:
        return text
    text = decode_entities(text)
    return parse_html(text).text if _HTML_MARKUP.search(text) else text


def decode_entities(text: str) -> str:
    """Return `text` with its HTML character references decoded."""
    return _HTML_ENTITY.sub(_decode_entity, text) if "&" in text else text


def _decode_entity(match: re.Match[str]) -> str:
    if match[1].startswith("#") or match[1] in html5:
        return html.unescape(f"&{match[1]}")
    return match[0].replace("&amp;", "&")
