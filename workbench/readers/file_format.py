"""The declaration of a file format: how it is recognized, and how it is read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from workbench.core.errors import WorkbenchError
from workbench.readers.content import Content
from workbench.readers.decoding import decode_text, detect_encoding, is_unicode
from workbench.readers.input_file import InputFile
from workbench.readers.options import ReadOptions
from workbench.readers.result import ReadResult

#: One resource, several records, or the files that replace a compressed file or a mailbox.
type ReaderOutput = Content | ReadResult | Iterator[InputFile]

SAMPLE_BYTES = 8192
#: In `FileFormat.sniff_suffixes`, any suffix that no format claims, or none.
UNKNOWN_SUFFIX = ""


@dataclass(frozen=True)
class FileSample:
    """The input of a sniffer: a file's name and suffix, and its first `SAMPLE_BYTES` bytes."""

    name: str
    suffix: str
    head: bytes
    options: ReadOptions

    @cached_property
    def text(self) -> str:
        """`head` as text, or the empty string if it is binary. Non-ASCII letters may be wrong."""
        # Sniffers look for ASCII markers, so detection is needed only for UTF-16 and UTF-32.
        encoding = self.options.encoding or (None if b"\0" in self.head else "utf-8")
        try:
            return decode_text(self.head, encoding)
        except WorkbenchError:
            return ""


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """One entry of the registry. Detection tries `magic`, then `sniff`, then `suffixes`.

    Parameters
    ----------
    read
        A module-level function. It raises `WorkbenchError` if nothing can be read.
    suffixes
        The extensions that select this format, in lower case and with the dot.
    magic
        A regular expression for the first bytes, which selects this format whatever the suffix.
    sniff, sniff_suffixes
        A test of the content, applied to files with one of these suffixes.
    is_text
        Whether `read` calls `InputFile.read_text`. The encoding is then resolved beforehand.
    is_isolated
        Whether `read` may crash or hang, and so runs in a worker process under `timeout`.
    needs_local_files
        Whether `read` opens other files, so that its worker must be on this machine.
    has_records
        Whether the file is no resource itself, so that `before` hooks see only its records.
    options
        The format-specific fields of `ReadOptions` that `read` uses.
    """

    name: str
    read: Callable[[InputFile, ReadOptions], ReaderOutput]
    suffixes: tuple[str, ...] = ()
    magic: bytes | None = None
    sniff: Callable[[FileSample], object] | None = None
    sniff_suffixes: tuple[str, ...] = (UNKNOWN_SUFFIX, ".txt")
    is_text: bool = False
    is_isolated: bool = False
    needs_local_files: bool = False
    has_records: bool = False
    options: tuple[str, ...] = ()

    @property
    def applicable_options(self) -> tuple[str, ...]:
        """`options`, and `encoding` for a text format."""
        return (*self.options, "encoding") if self.is_text else self.options

    def read_file(self, file: InputFile, options: ReadOptions) -> tuple[ReaderOutput, str | None]:
        """Return the output of `read`, and the encoding if a non-Unicode one was detected."""
        encoding = options.encoding or file.encoding
        if not self.is_text or encoding:
            return self.read(replace(file, encoding=encoding), options), None
        encoding = detect_encoding(data := file.read())
        file = replace(file, content=data, name=file.basename, encoding=encoding)
        output = self.read(file, options)
        return output, None if is_unicode(encoding) else encoding
