"""Polynomial hashes of phrases, invariant to case, spacing and inner hyphens.

The 64-bit hash of a phrase ``c[0] c[1] ...`` is the sum of ``term(c[i]) * BASE ** (i + 1)``. The
hash of a concatenation therefore follows from the hashes and lengths of its parts.
"""

import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.core.arrays import IntArray
from workbench.nlp.characters import (
    DASH,
    SPACE,
    WORD_CHARACTERS,
    encode_code_points,
    fold_characters,
    match_characters,
)

type HashArray = NDArray[np.uint64]

HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
_INVERSE_BASE = np.uint64(pow(int(HASH_BASE), -1, 1 << 64))
#: Phrases per chunk, so that the intermediate arrays fit the CPU cache.
_CHUNK_SIZE = 4000


class PhraseHashes(NamedTuple):
    """The hash (`key`) and hashed `length` of each phrase, and the hashes of all word prefixes."""

    key: HashArray
    length: IntArray
    prefix_keys: HashArray


def hash_phrases(phrases: Any) -> PhraseHashes:
    """Return hashes that are equal for the spellings that a namelist does not distinguish.

    >>> len(set(hash_phrases(["Rolls-Royce", "rolls  royce", "RollsRoyce"]).key))
    2
    """
    phrases = pa.array(phrases, pa.large_string())
    starts = range(0, max(len(phrases), 1), _CHUNK_SIZE)
    chunks = [_hash_chunk(phrases[start : start + _CHUNK_SIZE]) for start in starts]
    return PhraseHashes(*map(np.concatenate, zip(*chunks, strict=True)))


def compute_powers(base: np.uint64, exponents: IntArray) -> HashArray:
    """Return ``base ** exponents`` modulo 2 ** 64, through a table of the small exponents."""
    return (base ** np.arange(exponents.max(initial=0) + 1, dtype=np.uint64))[exponents]


def _hash_chunk(phrases: pa.Array | pa.ChunkedArray) -> PhraseHashes:
    code_points = encode_code_points(_join_casefolded_lines(phrases))
    chars = fold_characters(code_points)
    is_alphanumeric = match_characters(chars, WORD_CHARACTERS)
    is_space, is_dash = match_characters(chars, SPACE), match_characters(chars, b"-" + DASH)
    precedes_alphanumeric = np.roll(is_alphanumeric, -1)
    is_inner_hyphen = is_dash & precedes_alphanumeric & ~np.roll(is_space | is_dash, 1)
    hashed_offsets = np.flatnonzero(~(is_space | is_inner_hyphen))
    ends_word = ~(is_alphanumeric & precedes_alphanumeric)[hashed_offsets]
    # Typographic quotes and dashes hash like the ASCII ones.
    characters = np.where(match_characters(chars, b"'\""), chars, code_points)
    characters[is_dash] = ord("-")

    stop = np.searchsorted(hashed_offsets, np.flatnonzero(code_points == ord("\n")))
    length = np.diff(stop, prepend=0)
    start = stop - length
    # One prefix sum serves all phrases. Each difference is divided by BASE ** start.
    prefix_sums = np.full(len(hashed_offsets) + 1, HASH_BASE)
    np.cumprod(prefix_sums, out=prefix_sums)
    prefix_sums[1:] *= 2 * characters[hashed_offsets] + ends_word
    np.cumsum(prefix_sums, out=prefix_sums)
    scale = np.cumprod(compute_powers(_INVERSE_BASE, np.diff(start, prepend=0)))

    word_ends = np.flatnonzero(ends_word)
    word_counts = np.diff(np.searchsorted(word_ends, stop), prepend=0)
    prefix_keys = prefix_sums[word_ends + 1] - np.repeat(prefix_sums[start], word_counts)
    prefix_keys *= np.repeat(scale, word_counts)
    return PhraseHashes((prefix_sums[stop] - prefix_sums[start]) * scale, length, prefix_keys)


def _join_casefolded_lines(phrases: pa.Array | pa.ChunkedArray) -> str:
    """Return the phrases, case-folded and in NFC, each terminated by a line feed."""
    lines = pa.concat_arrays([*getattr(phrases, "chunks", [phrases]), pa.array([""], phrases.type)])
    line_list = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    text = pc.binary_join(line_list, pa.scalar("\n", lines.type))[0].as_py()
    if text.count("\n") > len(phrases):
        return _join_casefolded_lines(pc.replace_substring(phrases, "\n", " "))
    if text.isascii():
        return text.lower()
    # "İ" folds to an "i" with a second dot.
    text = unicodedata.normalize("NFC", text.casefold()).replace("i\u0307", "i")
    return text.replace("\xad", "").replace("\u2060", "")
