"""Merging the metadata of documents and files."""

from dataclasses import replace
from typing import Any

from workbench.core.document import Document
from workbench.readers.content import Content
from workbench.readers.input_file import InputFile

type MetadataSource = Document | InputFile | Content


def merge_metadata[T: (Document, InputFile)](
    target: T,
    *,
    defaults: MetadataSource | None = None,
    overrides: MetadataSource | None = None,
    **changes: Any,
) -> T:
    """Return `target` with merged `fields`, `date` and `title`, and any other `changes`.

    The order of precedence is `overrides`, `target`, `defaults`.

    >>> row = Document("1", fields={"site": "North"})
    >>> merged = merge_metadata(row, defaults=Document("", title="Log", fields={"site": "South"}))
    >>> merged.title, merged.fields
    ('Log', {'site': 'North'})
    """
    fields: dict[str, Any] = {}
    date = title = None
    for source in filter(None, (defaults, target, overrides)):
        fields |= source.fields
        date, title = source.date or date, source.title or title
    return replace(target, fields=fields, date=date, title=title, **changes)
