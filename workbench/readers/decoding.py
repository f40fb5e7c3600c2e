"""Bytes to text."""

import codecs
import re

lazy import chardet

from workbench.core.errors import WorkbenchError

# Encodings that no export uses, and that win over Windows-1252 or ASCII on short texts.
_EXCLUDED_ENCODINGS = (
    *("utf-7", "hz", "hp-roman8", "cp737", "cp775", "cp855", "cp856", "cp857", "cp860", "cp861"),
    *("cp862", "cp863", "cp864", "cp865", "cp869"),
)
_BINARY_BYTE = re.compile(rb"[\0-\x06]")
# The first bytes of a common UTF-8 character, which as letters of a code page rarely end a word.
_TRUNCATED_CHARACTER = re.compile(rb"(?:[\xc2\xc3]|\xe2[\x80-\x84]?|\xf0\x9f[\x80-\xbf]?)\Z")
_CHUNK_BYTES = 1 << 20
#: Shorter data gives no evidence for a code page, so only the commonest are candidates.
_MIN_EVIDENCE_BYTES = 24
_COMMON_ENCODINGS = (
    *("ascii", "cp1252", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)


def detect_encoding(data: bytes) -> str:
    """Return the Python codec name of `data`. An HTML or XML charset declaration is honoured.

    Raises
    ------
    WorkbenchError
        If `data` is binary.
    """
    # chardet rejects UTF-8 at its first invalid byte, and costs more than reading a small file.
    if _is_utf8_text(data):
        return "utf-8"
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME,
        include_encodings=_COMMON_ENCODINGS if len(data) < _MIN_EVIDENCE_BYTES else None,
        exclude_encodings=_EXCLUDED_ENCODINGS,
        max_bytes=len(data) or 1,
        prefer_superset=not data.isascii(),
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise WorkbenchError(
            "The format is unknown, or the file is corrupt: its content is binary, not text. "
            "If it is text, pass its encoding=."
        )
    return encoding


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """Return `data` as text, with ``\\n`` for each line end and U+FFFD for each invalid byte.

    Parameters
    ----------
    encoding
        The declared encoding. If it is None or not a known codec, the encoding is detected.

    >>> decode_text("São Tomé\\r\\n".encode("cp1252"))
    'São Tomé\\n'
    """
    if encoding is None or not is_encoding(encoding):
        encoding = detect_encoding(data)
    text = data.decode(encoding, "replace")
    return normalize_newlines(text.removeprefix("\ufeff"))


def is_encoding(name: str) -> bool:
    """Return whether `name` is a codec that decodes any bytes to text."""
    try:
        return bool(b"\xff".decode(name, "replace"))
    except LookupError, TypeError, ValueError:
        return False


def is_unicode(encoding: str) -> bool:
    """Return whether a detected `encoding` is ASCII or one of Unicode's own."""
    return encoding.startswith(("utf", "ascii"))


def normalize_newlines(text: str) -> str:
    """Return `text` with ``\\n`` for each line end."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _is_utf8_text(data: bytes) -> bool:
    """Return whether `data` is UTF-8 text, apart from a few invalid bytes."""
    # Binary data and UTF-16 have low control bytes, and ISO-2022 has escapes.
    if b"\x1b" in data or _BINARY_BYTE.search(data, 0, 1024):
        return False
    if data.isascii():
        return True
    invalid_count = character_count = 0
    if truncated_character := _TRUNCATED_CHARACTER.search(data[-3:]):
        data = data[: -len(truncated_character[0])]
    chunks = (data[start : start + _CHUNK_BYTES] for start in range(0, len(data), _CHUNK_BYTES))
    for text in codecs.iterdecode(chunks, "utf-8", "replace"):
        invalid_count += text.count("\ufffd")
        character_count += len(text)
    continuation_count = len(data) - character_count
    return 3 * invalid_count <= continuation_count
