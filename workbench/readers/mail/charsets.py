"""Decoding of mail bodies and headers. A declared charset wins, and no input raises."""

import re
from email.errors import HeaderParseError
from email.header import decode_header

from workbench.core.errors import WorkbenchError
from workbench.readers.decoding import decode_text

#: Mail clients declare a charset and write its superset. None means that it must be detected.
_CHARSET_SUPERSETS = {
    **dict.fromkeys(("us-ascii", "ascii", "ansi_x3.4-1968", "unknown-8bit")),
    **dict.fromkeys(("iso-8859-1", "latin1"), "cp1252"),
    **dict.fromkeys(("gb2312", "gbk", "x-gbk"), "gb18030"),
    **dict.fromkeys(("ks_c_5601-1987", "euc-kr"), "cp949"),
    **dict.fromkeys(("shift_jis", "x-sjis"), "cp932"),
    "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
}
# Adjacent RFC 2047 words are decoded together, because a character may be split between them.
_ENCODED_WORD = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*")


def decode_body(data: bytes, charset: str | None) -> str:
    """Return `data` decoded as `charset`, or as the detected encoding if that is None or ASCII."""
    try:
        return decode_text(data, _CHARSET_SUPERSETS.get((charset or "").lower(), charset))
    except WorkbenchError:  # Control bytes make detection report binary data.
        return decode_text(data, "utf-8")


def decode_raw_header(value: str, charset: str | None) -> str:
    """Return a header on one line, with its raw 8-bit bytes decoded as UTF-8 or else `charset`."""
    data = value.encode("utf-8", "surrogateescape")
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = decode_body(data, charset)
    return " ".join(text.split())


def decode_encoded_words(value: str) -> str:
    """Return `value` with its RFC 2047 words decoded.

    >>> decode_encoded_words("Re: =?iso-8859-1?q?S=E3o?= =?utf-8?b?IFRvbcOp?=")
    'Re: São Tomé'
    """

    def decode_match(match: re.Match[str]) -> str:
        try:
            chunks = decode_header(match[0])
        except HeaderParseError:
            return match[0]
        # RFC 2231 allows a language after the charset: "utf-8*en".
        return "".join(decode_body(data, (name or "").partition("*")[0]) for data, name in chunks)

    return _ENCODED_WORDS.sub(decode_match, value)
