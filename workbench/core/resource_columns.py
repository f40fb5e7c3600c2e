"""The columns of `Frames.resources`, built from documents."""

import datetime as dt
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import pandas as pd

from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.fields import format_value, replace_surrogates


def build_resource_columns(documents: Sequence[Document]) -> dict[str, Any]:
    """Return the columns of `Frames.resources`, with one row per document."""

    def get_strings(name: str) -> list[str | None]:
        return [
            value
            if value is None or (type(value) is str and value.isascii())
            else replace_surrogates(str(value))
            for value in map(attrgetter(name), documents)
        ]

    columns = {name: get_strings(name) for name in ("source", "title", "status", "route", "parent")}
    dates = pd.DatetimeIndex([_parse_date(document) for document in documents]).as_unit("s")
    return {"resource": get_strings("id"), "date": dates, **columns}


def _parse_date(document: Document) -> dt.datetime | None:
    """Return the document's date as a naive datetime. An aware one is converted to UTC."""
    value = document.date
    if value is None or value is pd.NaT:
        return None
    try:
        if not isinstance(value, dt.datetime):
            if not (text := format_value(value).strip()):
                return None
            try:
                value = dt.datetime.fromisoformat(text)
            except ValueError:
                value = pd.to_datetime(text, format="ISO8601")  # A year or a month alone.
        return value.astimezone(dt.UTC).replace(tzinfo=None) if value.tzinfo else value
    except ValueError:
        raise WorkbenchError(
            f"The date of document {document.id!r} is {document.date!r}. "
            "Pass a date, a datetime or an ISO string such as '2021-03-05'."
        ) from None
