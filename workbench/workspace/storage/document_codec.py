"""The JSON form in which the store keeps documents."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from datetime import datetime
from operator import attrgetter
from typing import Any

import pandas as pd

from workbench.core.document import Attribute, Document, Span
from workbench.core.fields import format_value
from workbench.core.resource_columns import build_resource_columns

_FIELD_NAMES = [field.name for field in fields(Document)]
_get_field_values = attrgetter(*_FIELD_NAMES)


def _convert_to_json_type(value: Any) -> Any:
    """Return a JSON-serializable value that produces the same attributes as `value`."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if pd.api.types.is_list_like(value) else format_value(value)


encode_json = json.JSONEncoder(default=_convert_to_json_type, separators=(",", ":")).encode


def compute_digest(content: bytes) -> str:
    """Return the hexadecimal SHA-256 of `content`."""
    return hashlib.sha256(content).hexdigest()


def encode_document(document: Document) -> str:
    """Return `document` as JSON, without its empty fields.

    An invalid text or date raises `WorkbenchError` here, where it fails one item, and not during
    extraction, where it would fail a whole partition.

    >>> encode_document(Document("a", "Ada left.", date=datetime(2024, 3, 5)))
    '{"id":"a","text":"Ada left.","date":"2024-03-05","status":"ok"}'
    """
    _ = document.texts
    if not isinstance(document.date, datetime | None):
        build_resource_columns([document])
    values = zip(_FIELD_NAMES, _get_field_values(document), strict=True)
    return encode_json({name: value for name, value in values if value or value == ""})


def decode_document(document_json: str, **overrides: Any) -> Document:
    """Return the document that `encode_document` wrote, with the fields in `overrides` replaced."""
    values = json.loads(document_json) | overrides
    if "date" in values:
        with suppress(TypeError, ValueError):  # A partial date, such as a year, stays a string.
            values["date"] = datetime.fromisoformat(values["date"])
    if "attributes" in values:
        values["attributes"] = _decode_attributes(values["attributes"])
    if "segments" in values:
        values["segments"] = list(map(_decode_attributes, values["segments"]))
    return Document(**values)


def _decode_attributes(rows: list[list[Any]]) -> list[Attribute]:
    return [
        Attribute(category, value, spans and [_decode_span(*span) for span in spans])
        for category, value, spans in rows
    ]


def _decode_span(start: int | str, end: int | str, category: str, value: str) -> Span:
    return Span(int(start), int(end), category, value)  # NumPy integers are stored as strings.
