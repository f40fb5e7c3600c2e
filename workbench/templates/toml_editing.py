"""Editing TOML text so that it holds new settings and retains its comments and layout."""

import re
import tomllib
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.items import AoT, Array, KeyType, SingleKey

_MAX_INLINE_ARRAY_LENGTH = 72
#: tomlkit attaches the comments above a table header to the previous table. During an edit they
#: are marked and moved below the header, so that they stay with the table that they describe.
_MARKER = "#\ue000"
_COMMENTS_ABOVE_HEADER = re.compile(r"(?m)^((?:[ \t]*#.*\n)+)(\[.*\n)")
_COMMENTS_BELOW_HEADER = re.compile(rf"(?m)^(.*\n)((?:{_MARKER}.*\n)+)")


def update_toml(
    text: str,
    settings: Mapping[str, Any],
    *,
    table_arrays: Collection[str] = (),
    quoted_keys: Collection[str] = (),
) -> str:
    r"""Return `text` with the smallest edits that make it parse as `settings`.

    Parameters
    ----------
    table_arrays
        Top-level keys whose lists are written as ``[[key]]`` tables.
    quoted_keys
        Keys that are written in quotes inside a top-level table.

    Examples
    --------
    >>> update_toml("a = [1]  # Odd.\nb = 2\n", {"a": [1, 3]})
    'a = [1, 3]  # Odd.\n'
    """
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n").rstrip("\n") + "\n" if text else ""
    document = tomlkit.parse(_COMMENTS_ABOVE_HEADER.sub(_move_below_header, text))
    for key in [key for key in document if key not in settings]:
        del document[key]
    for key in document.keys() & settings.keys():
        _update_item(document, key, settings[key], quoted_keys)
    # The order of a table's keys is significant, and tomlkit can only append. A table that is
    # now out of order is written anew, like a setting that the text lacks.
    updated = tomllib.loads(tomlkit.dumps(document))
    for key, value in settings.items():
        if updated.get(key) == value and _get_keys(updated[key]) == _get_keys(value):
            continue
        document.pop(key, None)
        if key in table_arrays:
            document[key] = [_create_item(table) for table in value]
        else:
            document[key] = _create_item(value, quoted_keys)
    text = _COMMENTS_BELOW_HEADER.sub(_move_above_header, tomlkit.dumps(document))
    return text.replace("\n", newline)


def _get_keys(value: Any) -> list[str]:
    return list(value) if isinstance(value, dict) else []


def _move_below_header(match: re.Match[str]) -> str:
    return match[2] + re.sub(r"(?m)^(?=.)", _MARKER, match[1])


def _move_above_header(match: re.Match[str]) -> str:
    return match[2].replace(_MARKER, "") + match[1]


def _update_item(parent: Any, key: str, value: Any, quoted_keys: Collection[str] = ()) -> None:
    item = parent[key]
    if item == value:
        return
    if isinstance(item, dict) and isinstance(value, dict):
        _update_table(item, value, quoted_keys)
    elif (isinstance(item, Array) and isinstance(value, list)) or (
        isinstance(item, AoT) and all(isinstance(table, dict) for table in value)
    ):
        _update_array(item, value)
    else:
        parent[key] = _create_item(value, quoted_keys)


def _update_table(table: Any, values: dict[str, Any], quoted_keys: Collection[str] = ()) -> None:
    for key in [key for key in table if key not in values]:
        del table[key]
    for key, value in values.items():
        if key in table:
            _update_item(table, key, value)
        else:
            table[_create_key(key, quoted_keys)] = _create_item(value)


def _update_array(array: Array | AoT, values: list) -> None:
    matcher = SequenceMatcher(None, list(map(repr, array.unwrap())), list(map(repr, values)))
    # Later edits come first, so that the indexes of the earlier ones stay valid.
    for operation, old_start, old_end, new_start, new_end in reversed(matcher.get_opcodes()):
        if operation == "equal":
            continue
        new_values = values[new_start:new_end]
        # Tables are edited in place as far as they pair up, which retains their comments.
        pair_count = min(old_end - old_start, len(new_values)) if isinstance(array, AoT) else 0
        for offset in range(pair_count):
            _update_table(array[old_start + offset], new_values[offset])
        for index in reversed(range(old_start + pair_count, old_end)):
            del array[index]
        for index, value in enumerate(new_values[pair_count:], old_start + pair_count):
            array.insert(index, _create_item(value))


def _create_key(key: str, quoted_keys: Collection[str]) -> Any:
    return SingleKey(key, KeyType.Basic) if key in quoted_keys else key


def _create_item(value: Any, quoted_keys: Collection[str] = ()) -> Any:
    """Return `value` styled: backslashes stay single, and a long list has one item per line."""
    if isinstance(value, str):
        is_literal = "\\" in value and "'" not in value and value.isprintable()
        return tomlkit.string(value, literal=True) if is_literal else value
    if isinstance(value, dict):
        return {_create_key(key, quoted_keys): _create_item(item) for key, item in value.items()}
    if isinstance(value, list):
        # A leading string keeps a list of tables inline, instead of becoming [[tables]].
        array: Any = tomlkit.item(["", *map(_create_item, value)])
        del array[0]
        return array.multiline(len(str(value)) > _MAX_INLINE_ARRAY_LENGTH)
    return value
