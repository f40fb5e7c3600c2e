"""Text as an array of one byte per code point, so that rules run on a whole batch at once."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import BoolArray, IntArray

type CharArray = NDArray[np.uint8]

LOWER = b"abcdefghijklmnopqrstuvwxyz"
UPPER = LOWER.upper()
DIGITS = b"0123456789"
SPACE = b" \t\n\r\v\f"

#: Byte values for the character classes that have no ASCII representative.
DASH, BULLET, ELLIPSIS, FULL_STOP, CASELESS, MARK = (bytes([code]) for code in range(128, 134))
IDEOGRAPH, KATAKANA = bytes([134]), bytes([135])
#: Chinese and Japanese have no spaces between words, so each of these characters is a token.
UNSPACED_LETTERS = IDEOGRAPH + KATAKANA
#: A run of these is one token.
WORD_CHARACTERS = LOWER + UPPER + CASELESS + MARK + DIGITS
LETTERS = LOWER + UPPER + CASELESS + MARK + UNSPACED_LETTERS
TERMINATORS = b".!?" + ELLIPSIS + FULL_STOP
OPENING_PUNCTUATION, CLOSING_PUNCTUATION = b"\"'([_*", b"\"')]_*"

_BYTE_BY_CHARACTER = {
    character: folded_byte
    for characters, folded_byte in {
        "‘’‚ʼ´": b"'",
        "“”„«»": b'"',
        "‐‑−": b"-",
        "‒–—―": DASH,
        "•‣◦▪▫■□●○·⁃➢►✓\uf0b7\uf0a7": BULLET,
        "…": ELLIPSIS,
        "。！？।؟": FULL_STOP,
        "\x85\u2028": b"\n",
        "\u2029": b"\f",
        "\u200b\ufeff": b" ",
        "\xad\u200c\u2060": MARK,
        "\ufe0e\ufe0f": b"^",  # Variation selectors belong to the preceding emoji, not to a word.
    }.items()
    for character in characters
}
_BYTE_BY_UNICODE_CATEGORY = {
    "Lu": b"X",
    "Lt": b"X",
    "Ll": b"x",
    "Lo": CASELESS,
    "Lm": CASELESS,
    "Mn": MARK,
    "Mc": MARK,
    "Nd": b"0",
    "Zs": b" ",
    "Sc": b"$",
    "Ps": b"(",
    "Pe": b")",
}


def encode_code_points(text: str) -> NDArray[np.uint32]:
    """Return the code point of each character of `text`."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def fold_characters(code_points: NDArray[np.uint32]) -> CharArray:
    """Return one byte per code point: ASCII unchanged, and otherwise a byte of the same class.

    >>> fold_characters(encode_code_points("“Zoë’s €5”")).tobytes()
    b'"Zox\\'s $5"'
    """
    chars = code_points.astype(np.uint8)
    non_ascii_offsets = np.flatnonzero(code_points > 127)
    unique_points, inverse = np.unique(code_points[non_ascii_offsets], return_inverse=True)
    folded_bytes = b"".join(map(_fold_character, map(chr, unique_points.tolist())))
    chars[non_ascii_offsets] = np.frombuffer(folded_bytes, np.uint8)[inverse]
    return chars


def _fold_character(character: str) -> bytes:
    category_byte = _BYTE_BY_UNICODE_CATEGORY.get(unicodedata.category(character), b"^")
    if category_byte == CASELESS:
        name = unicodedata.name(character, "")
        if "KATAKANA" in name:
            return KATAKANA
        if name.startswith(("CJK", "HIRAGANA", "IDEOGRAPHIC")):
            category_byte = IDEOGRAPH
    return _BYTE_BY_CHARACTER.get(character, category_byte)


def match_characters(chars: CharArray, character_class: bytes) -> BoolArray:
    """Return a mask of the `chars` that are in `character_class`.

    A `bytes.translate` lookup is several times faster than `numpy.isin`.
    """
    flags = bytearray(chars.data).translate(_build_class_table(character_class))
    return np.frombuffer(flags, np.bool_).reshape(chars.shape)


@cache
def _build_class_table(character_class: bytes) -> bytes:
    return bytes(byte in character_class for byte in range(256))


def select_first_case(cases: Sequence[tuple[BoolArray, Any]], default: Any) -> np.ndarray:
    """Return, for each element, the result of the first true ``(condition, result)`` case."""
    conditions, results = zip(*cases, strict=True)
    return np.select(conditions, results, default)


def get_characters(chars: CharArray, offsets: IntArray) -> CharArray:
    """Return ``chars[offsets]``, with a line feed for each offset that is out of bounds."""
    is_in_bounds = (offsets >= 0) & (offsets < len(chars))
    return np.where(is_in_bounds, chars.take(offsets, mode="clip"), np.uint8(ord("\n")))
