"""The input of a reader: a file on disk or in memory, with its known metadata."""

import io
import os
import re
import stat
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, Self, TextIO

from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.readers.decoding import decode_text, detect_encoding
from workbench.readers.expansion_limit import ExpansionLimit

_ISO_DAY = re.compile(r"(?<!\d)(1[5-9]|2[01])\d\d-\d\d-\d\d(?!\d)")


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file on disk or in memory.

    Parameters
    ----------
    id
        The id of its resource. The records inside it get ``id#record``.
    source
        Its origin, as shown to the user.
    content
        Its path or its bytes.
    name
        The name whose suffix selects the format. By default that of `content` or `id`.
    fields, date, title
        Metadata known before reading. It takes precedence over a converted file's own metadata,
        and is the default for the records of a table, IDX or XML file.
    parent
        The id of the containing mail or archive.
    encoding
        The encoding of a text format. By default it is detected.
    expansion_limit
        The limit that it shares with the containing archive.
    """

    id: str
    source: str
    content: Path | bytes = field(repr=False)
    _: KW_ONLY
    name: str | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    date: Any = None
    title: str | None = None
    parent: str | None = None
    encoding: str | None = None
    expansion_limit: ExpansionLimit | None = None

    @property
    def basename(self) -> str:
        """The name without its directories."""
        name = self.name or (self.id if isinstance(self.content, bytes) else self.content.name)
        return name.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        """The extension, in lower case."""
        return os.path.splitext(self.basename)[1].lower()

    @property
    def date_in_name(self) -> datetime | None:
        """The day in a name like ``2024-03-05-fire.txt``."""
        match = _ISO_DAY.search(self.basename)
        try:
            return datetime.fromisoformat(match[0]) if match else None
        except ValueError:
            return None

    def get_size(self) -> int:
        """Return the number of bytes."""
        if isinstance(self.content, bytes):
            return len(self.content)
        status = os.stat(self.content)
        if not stat.S_ISREG(status.st_mode):
            raise WorkbenchError("This is not a regular file.")
        return status.st_size

    def get_expansion_limit(self, max_bytes: int) -> ExpansionLimit:
        """Return the containing archive's limit, or else a new one for this file."""
        return self.expansion_limit or ExpansionLimit.from_file_size(self.get_size(), max_bytes)

    def open(self) -> BinaryIO:
        """Return the content as a binary stream."""
        content = self.content
        return io.BytesIO(content) if isinstance(content, bytes) else open(content, "rb")

    def read(self, size: int | None = None) -> bytes:
        """Return the content, or its first `size` bytes."""
        if isinstance(self.content, bytes):
            return self.content[:size]
        with open(self.content, "rb", buffering=0) as stream:
            return stream.read(size or -1)

    def read_text(self) -> str:
        """Return the content as text, with ``\\n`` for each line end."""
        return decode_text(self.read(), self.encoding)

    def open_text(self) -> TextIO:
        """Return the content as a text stream, which is decoded as `read_text` decodes it."""
        encoding = self.encoding or detect_encoding(self.read())
        return io.TextIOWrapper(self.open(), encoding, errors="replace")

    def load_content(self) -> Self:
        """Return a copy whose content is in memory, so that another machine can read it."""
        return replace(self, content=self.read(), name=self.basename)

    def create_document(self) -> Document:
        """Return the Document of the file itself, with its metadata and no text."""
        return Document(
            self.id,
            fields=self.fields,
            date=self.date or self.date_in_name,
            title=self.title,
            source=self.source,
            parent=self.parent,
        )
