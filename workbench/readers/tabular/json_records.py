"""JSON Lines, an array of objects, or an object that contains records, as a table."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.readers.input_file import InputFile
from workbench.readers.tabular.record_tables import build_record_table
from workbench.readers.tabular.table import Table, normalize_column_name

#: The assignment before the array in the files of a Twitter archive.
ARCHIVE_PREFIX = r"window\.YTD\.[\w.]+ ?= ?"

# Numbers stay as they were written: 1.10 may be a version, and an id may have 30 digits.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: "", strict=False
)
_MAX_ERROR_COUNT = 3
_PADDING = "\ufeff\x1a, \t\n"


def load_json_table(file: InputFile) -> Table:
    """Return the records of `file`. JSON Lines are streamed, and an invalid line is skipped.

    >>> table = load_json_table(InputFile("", "", b'{"id": 1.10, "where": {"city": "Oslo"}}'))
    >>> {name: list(column) for name, column in table.columns.items()}
    {'id': ['1.10'], 'city': ['Oslo']}
    """
    errors: list[str] = []
    notes: list[str] = []
    with file.open_text() as stream:
        first_lines = list(itertools.islice(filter(str.strip, stream), 2))
    is_json_lines = len(first_lines) == 2 and all(map(_is_object_line, first_lines))
    with file.open_text() as stream:
        values: Iterable[tuple[int, Any]]
        if is_json_lines:
            values = _decode_pieces(enumerate(stream, 1), errors)
        else:
            values = _decode_document(stream.read().removeprefix("\ufeff"), errors, notes)
        table = build_record_table(_iter_records(values, errors), errors)
    if errors and not table:
        raise WorkbenchError(errors[0])
    if excess_count := len(errors[_MAX_ERROR_COUNT:]):
        errors[_MAX_ERROR_COUNT:] = [f"More records that are not valid: {excess_count:,}."]
    table.notes += notes
    return table


def _is_object_line(line: str) -> bool:
    line = line.strip(_PADDING)
    return line.startswith("{") and line.endswith("}")


def _decode_document(text: str, errors: list[str], notes: list[str]) -> Iterable[tuple[int, Any]]:
    """Return the numbered records of one JSON value, or else of concatenated values."""
    if match := re.match(ARCHIVE_PREFIX, text):
        text = text[match.end() :]
    try:
        return enumerate(_find_records(_DECODER.decode(text), notes), 1)
    except json.JSONDecodeError as error:
        if text.lstrip().startswith("[") and error.msg != "Extra data":
            raise WorkbenchError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from error
    except RecursionError:
        pass  # Each line is decoded separately below, so that only the deep one is lost.
    is_indented = re.match(r"\s*\{\s*\n", text)
    pieces = re.split(r"\n(?=\{)", text) if is_indented else text.split("\n")
    line_numbers = itertools.accumulate((piece.count("\n") + 1 for piece in pieces), initial=1)
    return _decode_pieces(zip(line_numbers, pieces, strict=False), errors)


def _decode_pieces(
    pieces: Iterable[tuple[int, str]], errors: list[str]
) -> Iterator[tuple[int, Any]]:
    """Yield the first line number and the value of each piece of text that is valid JSON."""
    for line_number, piece in pieces:
        try:
            if piece := piece.strip(_PADDING):
                yield line_number, _DECODER.decode(piece)
        except json.JSONDecodeError as error:
            errors.append(f"Line {line_number + error.lineno - 1} is not valid JSON: {error.msg}.")
        except RecursionError:
            errors.append(f"Record {line_number} is nested too deeply.")


def _iter_records(
    values: Iterable[tuple[int, Any]], errors: list[str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    for row_number, value in values:
        if isinstance(value, str):
            yield row_number, {"text": value}
        elif not isinstance(value, dict):
            errors.append(f"Record {row_number} is not a JSON object.")
        elif _is_response_page(value):
            yield from _iter_records(
                ((row_number, tweet) for tweet in _join_authors(value)), errors
            )
        else:
            yield row_number, value


def _is_response_page(value: dict[str, Any]) -> bool:
    """Return whether `value` is one page of an API's results, as Twitter's collectors save it."""
    metadata = value.get("meta")
    is_page = isinstance(metadata, dict) and "result_count" in metadata
    return is_page and isinstance(value.get("data"), list)


def _join_authors(page: dict[str, Any]) -> list[Any]:
    """Return the records of `page`, each with the name of its author if the page includes it."""
    match page:
        case {"includes": {"users": list(users)}}:
            names = {str(u.get("id")): u.get("username") for u in users if isinstance(u, dict)}
            for record in page["data"]:
                if isinstance(record, dict) and (name := names.get(str(record.get("author_id")))):
                    record.setdefault("author", {"username": name})
    return page["data"]


def _find_records(value: Any, notes: list[str]) -> list[Any]:
    """Return the records in a file's only value. Read as one record, they would all co-occur."""
    if not isinstance(value, dict) or not value or _is_response_page(value):
        return value if isinstance(value, list) else [value]
    names, members = set(map(normalize_column_name, value)), list(value.values())
    if members[1:] and all(isinstance(member, dict) for member in members):
        shared_keys = set(members[0]).intersection(*members)
        if shared_keys and ("text" in names or all(map(str.isdecimal, shared_keys))):
            # pandas' orient="columns".
            labels = dict.fromkeys(label for member in members for label in member)
            return [{name: cells.get(label) for name, cells in value.items()} for label in labels]
        if shared_keys:
            return [{"id": key} | member for key, member in value.items()]
    if all(isinstance(value.get(key), list) for key in ("columns", "data")):
        columns, rows = value["columns"], value["data"]  # pandas' orient="split".
        if all(isinstance(row, list) and len(row) == len(columns) for row in rows):
            return [dict(zip(map(str, columns), row, strict=True)) for row in rows]
    is_columnar = all(isinstance(member, list) and not _has_object(member) for member in members)
    if is_columnar and len(set(map(len, members))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)]
    return [value] if {"text", "id"} & names else _unwrap_records(value, notes)


def _has_object(value: Any) -> bool:
    """Return whether `value` is an object, or an array that starts with one at any depth."""
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_has_object, value[:1])))


def _unwrap_records(wrapper: dict[str, Any], notes: list[str]) -> list[Any]:
    """Return the array of objects that is the bulk of `wrapper`, and others with the same keys."""
    members = dict(_iter_members(wrapper, ""))
    arrays = {
        path: value
        for path, value in members.items()
        if isinstance(value, list) and isinstance(value[0], dict)
    }
    sizes = {
        path: len(value) * len(str(value[0])) if path in arrays else len(str(value))
        for path, value in members.items()
    }
    if (largest_path := max(sizes, key=sizes.__getitem__, default="")) not in arrays:
        return [wrapper]
    paths = [path for path in arrays if arrays[path][0].keys() == arrays[largest_path][0].keys()]
    if omitted_paths := [path for path in members if path not in paths]:
        notes.append(
            f"The rows are those of {', '.join(paths)}. Left out: {', '.join(omitted_paths)[:200]}."
        )
    return [record for path in paths for record in arrays[path]]


def _iter_members(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Yield the dotted path and the value of each non-empty array and scalar."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _iter_members(value, f"{prefix}{key}.")
        elif value:
            yield prefix + key, value
