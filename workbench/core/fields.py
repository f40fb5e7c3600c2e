"""Conversion of field values and table cells of any type to text."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

lazy import numpy as np
lazy import pandas as pd

from workbench.core.attribute_names import join_attribute_name, normalize_value

type FieldPath = tuple[str, ...]

_SURROGATE = re.compile("[\ud800-\udfff]")


def format_value(value: Any) -> str:
    """Return a scalar as text. A missing value is the empty string.

    >>> [format_value(value) for value in (7.0, 0.1 + 0.2, True, None, float("nan"), "NA")]
    ['7', '0.3', 'true', '', '', 'NA']
    """
    # Built-in types come first, so that reading a file does not import pandas.
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, float):
        if value != value:
            return ""
        # pandas converts an integer column with a missing value to floats.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, dt.date | dt.time):
        return str(value).removesuffix(" 00:00:00") if value == value else ""
    if isinstance(value, np.floating):
        return format_value(float(str(value)))  # Widened directly, 0.1 becomes 0.10000000149.
    return "" if pd.isna(value) else str(value.item() if isinstance(value, np.bool_) else value)


def iter_leaves(value: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, str]]:
    """Yield the key path and the formatted value of each scalar in nested mappings and lists.

    >>> list(iter_leaves({"to": [{"city": "Oslo"}, {"city": None}], "n": 2.0}))
    [(('to', 'city'), 'Oslo'), (('to', 'city'), ''), (('n',), '2')]
    """
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from iter_leaves(item, (*path, str(key)))
    elif (
        isinstance(value, Iterable)
        and not isinstance(value, bytes)
        and getattr(value, "ndim", True)
    ):
        for item in sorted(value, key=str) if isinstance(value, set | frozenset) else value:
            yield from iter_leaves(item, path)
    else:
        yield path, format_value(value)


def flatten_fields(fields: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return one category and value per item. A nested field takes its leaf name if unambiguous.

    >>> flatten_fields({"n": [1, 2.0], "to": {"city": "Oslo", "id": "a"}, "from": {"id": None}})
    [('n', '1'), ('n', '2'), ('city', 'Oslo'), ('to.id', 'a'), ('from.id', '')]
    """
    leaves = [(tuple(map(normalize_value, path)), value) for path, value in iter_leaves(fields)]
    path_counts = Counter(path[-1] for path in {path for path, _ in leaves})
    return [
        (path[-1] if path_counts[path[-1]] == 1 else ".".join(path), value)
        for path, value in leaves
    ]


def format_field_attribute(category: object, value: str) -> str | None:
    """Return the attribute name that a field counts as, or None if `value` is blank."""
    value = normalize_value(value)
    return join_attribute_name(normalize_value(str(category)), value) if value else None


def replace_surrogates(text: str) -> str:
    r"""Replace lone surrogates, which UTF-8 cannot encode, without changing any offset.

    >>> replace_surrogates("a\ud83db")
    'a�b'
    """
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", text)
    return text
