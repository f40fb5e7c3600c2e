"""The reading keywords of `ingest`."""

import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.validation import as_list
from workbench.readers.decoding import is_encoding
from workbench.readers.input_file import InputFile

type Hook = Callable[[Document], Document | None]
type FileHook = Callable[[InputFile], InputFile | bytes | None]
type PathLike = str | os.PathLike[str]
type Separator = str | Literal[False]

#: The options that take functions.
HOOK_OPTIONS = ("preprocess", "before", "after")
#: The options that apply to every table, whatever its file format.
TABLE_OPTIONS = ("text", "id", "date", "title", "fields", "split", "missing", "date_format")
#: The options that apply to every file.
FILE_OPTIONS = ("convert", "preprocess", "timeout", "max_bytes")


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How files and tables become Documents. Wherever a list is accepted, so is a single item.

    Parameters
    ----------
    text, id, date, title
        The columns with these roles, in any letter case; several for `text`, or ``[]`` for none.
        By default they are inferred from the names, and a column of prose is text.
    fields
        The columns to keep as attributes, or a mapping from column to category. By default, all
        that have no other role.
    header
        The number of header rows (0 for none), or their indices counted from 0, such as
        ``[0, 1]``. By default they are detected.
    sheet
        The names of the sheets to read. By default, all that are not hidden.
    split
        The separator in cells that hold several values, False to split none, or a mapping from
        column to either. By default, separators are detected.
    missing
        Placeholders that stand for no value, or a mapping from column to placeholders.
    date_format
        A `strptime` format for the date column, such as ``"%d/%m/%Y"``.
    record
        An XPath to the records of an XML file. The roles above are then XPaths from a record.
    transforms
        Pairs of an XML schema and an XSLT stylesheet. The first whose schema matches is run.
    default_transform
        The stylesheet for XML that matches no schema.
    keep_quoted
        Whether to count the quoted replies and embedded header blocks of mail.
    passwords
        Tried on encrypted PDFs, Office files and ZIP archives.
    ocr_language
        Tesseract's languages, such as ``"eng+deu"``.
    encoding
        The encoding of text files, such as ``"cp1250"``. By default it is detected.
    convert
        If False, every file is one UTF-8 text, whatever its name.
    preprocess
        Hooks that receive each `InputFile` before its format is detected. They return it, a
        changed copy, new bytes for it, or None to reject it.
    before, after
        Hooks that return a Document, changed or not, or None to reject it. `before` runs ahead
        of conversion, when a file's Document has no text yet.
    timeout
        The seconds that an isolated reader may spend on a file, or Tesseract on a page.
    max_bytes
        The size of the largest file, and of all that one archive expands to.

    Raises
    ------
    WorkbenchError
        If a value is not valid.
    """

    text: str | Sequence[str] | None = None
    id: str | None = None
    date: str | None = None
    title: str | None = None
    fields: str | Sequence[str] | Mapping[str, str] | None = None
    header: int | Sequence[int] | None = None
    sheet: str | Sequence[str] | None = None
    split: Separator | Mapping[str, Separator] | None = None
    missing: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None = None
    date_format: str | None = None
    record: str | None = None
    transforms: Mapping[PathLike, PathLike] | Sequence[tuple[PathLike, PathLike]] = ()
    default_transform: PathLike | None = None
    keep_quoted: bool = False
    passwords: str | Sequence[str] = ()
    ocr_language: str = "eng"
    encoding: str | None = None
    convert: bool = True
    preprocess: FileHook | Sequence[FileHook] | None = None
    before: Hook | Sequence[Hook] | None = None
    after: Hook | Sequence[Hook] | None = None
    timeout: float = 120
    max_bytes: int = 2_000_000_000

    def __post_init__(self) -> None:
        for name in HOOK_OPTIONS:
            is_valid = all(map(callable, as_list(getattr(self, name))))
            self._validate_option(name, is_valid, "a function or a list of functions")
        indices = [0] if self.header is None else as_list(self.header)
        is_valid = bool(indices) and all(type(index) is int and index >= 0 for index in indices)
        self._validate_option("header", is_valid, "a number of rows, or indices like [0, 1]")
        separators = self.split.values() if isinstance(self.split, Mapping) else [self.split]
        is_valid = self.split is None or all(
            separator is False or (separator and isinstance(separator, str))
            for separator in separators
        )
        self._validate_option("split", is_valid, "a separator, False or {column: separator}")
        is_valid = self.encoding is None or is_encoding(self.encoding)
        self._validate_option("encoding", is_valid, "a codec name like 'cp1252'")
        for name in ("timeout", "max_bytes"):
            value = getattr(self, name)
            self._validate_option(
                name, isinstance(value, int | float) and value > 0, "a number above 0"
            )

    def get_explicit_names(self) -> list[str]:
        """Return the names of the options that differ from their defaults."""
        return [
            field.name
            for field in dataclasses.fields(self)
            if as_list(getattr(self, field.name)) != as_list(field.default)
        ]

    def _validate_option(self, name: str, is_valid: bool, expected: str) -> None:
        if not is_valid:
            raise WorkbenchError(f"{name}= takes {expected}, not {getattr(self, name)!r}.")


def validate_file_size(size: int, max_bytes: int) -> None:
    """Raise `WorkbenchError` if a file's `size` in bytes exceeds `max_bytes`."""
    if size > max_bytes:
        raise WorkbenchError(f"The file has {size:,} bytes, over max_bytes={max_bytes:,}.")
