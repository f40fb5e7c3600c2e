"""The text, metadata and embedded files that a converter extracts from one file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

#: Joins the cells of a table row, so that no match spans two cells.
CELL_SEPARATOR = " | "


class EmbeddedFile(NamedTuple):
    """An attachment or an archive member. `error` is set if it could not be unpacked."""

    name: str
    data: bytes
    error: str | None = None


class ScannedPage(NamedTuple):
    """A page that needs OCR. `data` is a PNG image or a single-page PDF."""

    page_number: int
    data: bytes


@dataclass
class Content:
    """The text and metadata of one file.

    Parameters
    ----------
    blocks
        Paragraphs, list items, table rows and pages that still need OCR, in reading order.
    route, title, date, fields
        The values for the file's `Document`.
    embedded_files
        Attachments or archive members, each of which becomes a resource.
    errors
        One message for each portion of the file that could not be read.
    quoted_character_count
        The number of characters of quoted mail that were excluded from `blocks`.
    """

    blocks: Sequence[str | ScannedPage] = ()
    route: str = "content"
    title: str | None = None
    date: datetime | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    embedded_files: Iterable[EmbeddedFile] = ()
    errors: list[str] = field(default_factory=list)
    quoted_character_count: int = 0

    @property
    def text(self) -> str:
        """The non-blank text blocks, separated by blank lines."""
        texts = [block for block in self.blocks if isinstance(block, str)]
        return "\n\n".join([text for text in texts if text and not text.isspace()])
