"""Container files: ZIP, tar, compressed streams and mbox."""

import bz2
import gzip
import itertools
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.validation import as_list
from workbench.readers.content import Content, EmbeddedFile
from workbench.readers.directory_walker import is_hidden
from workbench.readers.expansion_limit import ExpansionLimit
from workbench.readers.file_format import UNKNOWN_SUFFIX, FileFormat
from workbench.readers.input_file import InputFile
from workbench.readers.options import ReadOptions

ENCRYPTED_MESSAGE = "The file is encrypted. Pass its password in passwords=."
#: The errors that the decompression modules raise on invalid data.
CORRUPTION_ERRORS = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, NotImplementedError, UnicodeError),
)

#: The minimum size counted for a member, which bounds the number of empty ones.
_MIN_MEMBER_BYTES = 1000
_OPENERS_BY_MAGIC: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_MBOX_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From \S+ .*\d\d:\d\d|From (?:-|\S+@\S+)?\s*$")
_MBOX_START = re.compile(rb"(?:\xef\xbb\xbf)?From \S+ .*\n[\w-]+: ")


def read_zip(file: InputFile, options: ReadOptions) -> Content:
    """Return a ZIP archive's members, which are unpacked one at a time."""
    limit = file.get_expansion_limit(options.max_bytes)
    members = _iter_zip_members(file, as_list(options.passwords), limit)
    return Content(route="archive", embedded_files=members)


def read_tar(file: InputFile, options: ReadOptions) -> Content:
    """Return a tar archive's members, which are unpacked one at a time."""
    members = _iter_tar_members(file, file.get_expansion_limit(options.max_bytes))
    return Content(route="archive", embedded_files=members)


def decompress_file(file: InputFile, options: ReadOptions) -> Iterator[InputFile]:
    """Yield the file inside a gzip, bzip2 or xz file. It keeps the outer file's id."""
    name = os.path.splitext(file.basename)[0] + (".tar" if file.suffix.startswith(".t") else "")
    if (open_stream := _OPENERS_BY_MAGIC.get(file.read(2))) is None:
        raise WorkbenchError(f"The file is corrupt: it lacks the {file.suffix} signature.")
    with _translate_errors("compressed file"), file.open() as stream:
        data = file.get_expansion_limit(options.max_bytes).read_stream(open_stream(stream))
    yield replace(file, content=data, name=name)


def split_mailbox(file: InputFile, options: ReadOptions) -> Iterator[InputFile]:
    """Yield each message of an mbox file as an EML file."""
    for number, data in enumerate(filter(None, _iter_messages(file)), 1):
        id, source = f"{file.id}#{number}", f"{file.source}#{number}"
        yield replace(file, id=id, source=source, content=data, name="message.eml")


def _iter_messages(file: InputFile) -> Iterator[bytes]:
    # The mailbox module needs a path, and splits at any body line that starts with "From ".
    lines: list[bytes] | None = None
    with file.open() as stream:
        for line, next_line in itertools.pairwise(itertools.chain(stream, [b""])):
            if _MBOX_SEPARATOR.match(line) and re.match(rb">?From |[!-9;-~]+:|\Z", next_line):
                yield b"".join(lines or ())
                lines = []
            elif lines is not None:
                lines.append(line[1:] if re.match(rb">+From ", line) else line)
            elif line.strip():
                raise WorkbenchError("The mailbox is corrupt: it does not start with 'From '.")
    yield b"".join(lines or ())


@contextmanager
def _translate_errors(container_type: str) -> Iterator[None]:
    try:
        yield
    except CORRUPTION_ERRORS as error:
        raise WorkbenchError(f"The {container_type} is corrupt: {error}.") from error


def _is_visible(path: str) -> bool:
    return not any(is_hidden(part) for part in path.split("/") if part not in (".", ".."))


def _iter_zip_members(
    file: InputFile, passwords: Sequence[str], limit: ExpansionLimit
) -> Iterator[EmbeddedFile]:
    with _translate_errors("archive"), file.open() as stream:
        archive = zipfile.ZipFile(stream)
        entries = [
            entry
            for entry in archive.infolist()
            if not entry.is_dir() and _is_visible(entry.filename)
        ]
        limit.reserve_bytes(sum(max(entry.file_size, _MIN_MEMBER_BYTES) for entry in entries))
        for entry in entries:
            yield _read_zip_member(archive, entry, passwords)


def _read_zip_member(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, passwords: Sequence[str]
) -> EmbeddedFile:
    is_encrypted = entry.flag_bits & 1
    # zipfile bounds its output only for deflate: other methods could exceed the declared size.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        method = "encrypted with AES" if is_encrypted else "compressed by an unsupported method"
        return EmbeddedFile(entry.filename, b"", f"The file is {method}. Unpack the archive first.")
    for password in passwords if is_encrypted else [""]:
        try:
            with archive.open(entry, pwd=password.encode()) as member:
                return EmbeddedFile(entry.filename, member.read(entry.file_size + 1))
        except (*CORRUPTION_ERRORS, RuntimeError) as error:
            if not is_encrypted:
                return EmbeddedFile(entry.filename, b"", f"The file is corrupt: {error}.")
    return EmbeddedFile(entry.filename, b"", ENCRYPTED_MESSAGE)


def _iter_tar_members(file: InputFile, limit: ExpansionLimit) -> Iterator[EmbeddedFile]:
    with (
        _translate_errors("archive"),
        file.open() as stream,
        tarfile.open(fileobj=stream, mode="r:", errors="replace") as archive,
    ):
        for entry in archive:
            if entry.isfile() and _is_visible(entry.name) and (data := archive.extractfile(entry)):
                # Only a sparse member is larger than its bytes in the archive.
                limit.reserve_bytes(entry.size if entry.issparse() else 0)
                yield EmbeddedFile(entry.name.removeprefix("./"), data.read())


FORMATS = (
    FileFormat(
        name="zip",
        read=read_zip,
        suffixes=(".zip",),
        sniff=lambda sample: sample.head.startswith(b"PK\x03\x04"),
        sniff_suffixes=(UNKNOWN_SUFFIX,),
        options=("passwords",),
    ),
    FileFormat(name="tar", read=read_tar, suffixes=(".tar",)),
    FileFormat(
        name="compressed",
        read=decompress_file,
        suffixes=(".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz"),
        sniff=lambda sample: sample.head.startswith(b"\x1f\x8b"),
        has_records=True,
    ),
    FileFormat(
        name="mbox",
        read=split_mailbox,
        suffixes=(".mbox", ".mbx"),
        sniff=lambda sample: _MBOX_START.match(sample.head),
        has_records=True,
    ),
)
