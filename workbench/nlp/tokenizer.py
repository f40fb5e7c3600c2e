"""Tokenization: each token is a span of the text and an index into its distinct forms."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.attribute_names import normalize_value
from workbench.nlp.characters import (
    DIGITS,
    SPACE,
    UPPER,
    WORD_CHARACTERS,
    CharArray,
    get_characters,
    match_characters,
)
from workbench.nlp.lexicon import load_lexicon
from workbench.nlp.shapes import compute_shapes

_CLITICS = [b"s", b"d", b"m", b"ll", b"re", b"ve"]
#: These are not words on their own, so a hyphen after one does not end the token.
_BOUND_PREFIXES = b"""
    anti bi co de e eco ex extra infra inter intra macro micro mid mini mis multi neo non pre pro
    pseudo quasi re semi socio sub t trans tri u ultra un x
""".split()
#: The characters examined on each side of a punctuation mark inside a word.
_CONTEXT_WIDTH = 8
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’ʼ´", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("\xad\u2060", "")
    | {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)


@dataclass(frozen=True, eq=False)
class TokenArray:
    """The tokens of a text. Token ``i`` is ``text[start[i]:end[i]]``, or ``forms[form_index[i]]``.

    String operations run once per distinct form, and `form_index` broadcasts them to the tokens.
    `first_char` is each token's first character, folded as in `Batch.chars`.
    """

    start: IntArray
    end: IntArray
    form_index: IntArray
    forms: pa.LargeStringArray
    first_char: CharArray

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def lowercase_forms(self) -> pa.LargeStringArray:
        """Per form: the result of `normalize_forms`."""
        return normalize_forms(self.forms)

    @cached_property
    def lexicon_rows(self) -> IntArray:
        """Per form: its row in the lexicon, or 0."""
        return load_lexicon().get_rows(self.lowercase_forms)

    @cached_property
    def form_shapes(self) -> NDArray[np.uint8]:
        """Per form: its `Shape`."""
        return compute_shapes(self.forms)

    @cached_property
    def shapes(self) -> NDArray[np.uint8]:
        """Per token: its `Shape`."""
        return self.form_shapes.take(self.form_index)

    @cached_property
    def is_attached(self) -> BoolArray:
        """Per token: whether it follows the previous token without whitespace."""
        return np.append(False, self.start[1:] == self.end[:-1])

    def match_lowercase(
        self, word_list: Collection[str], token_indices: IntArray | slice = slice(None)
    ) -> BoolArray:
        """Return a mask of the `token_indices` whose lowercase form is in `word_list`."""
        id_by_word, form_ids = self._lowercase_ids
        # The last element absorbs the words that the text does not contain.
        is_member = np.zeros(len(id_by_word) + 1, bool)
        is_member[[id_by_word.get(word, -1) for word in word_list]] = True
        form_indices = self.form_index[token_indices]
        if len(form_indices) < len(form_ids):
            return is_member.take(form_ids.take(form_indices))
        return is_member.take(form_ids).take(form_indices)

    @cached_property
    def _lowercase_ids(self) -> tuple[dict[str, int], IntArray]:
        """The id of each distinct lowercase form, and the id for each of `forms`."""
        encoded = self.lowercase_forms.dictionary_encode()
        words = encoded.dictionary.to_pylist()
        return dict(zip(words, range(len(words)), strict=True)), encoded.indices.to_numpy()

    def skip_while(
        self, token_indices: IntArray, predicate: Callable[[IntArray], BoolArray], max_steps: int
    ) -> IntArray:
        """Return each of `token_indices` advanced while `predicate` holds, up to `max_steps`."""
        token_indices, active = token_indices.copy(), np.arange(len(token_indices))
        for _ in range(max_steps):
            active = active[token_indices[active] < len(self)]
            active = active[predicate(token_indices[active])]
            token_indices[active] += 1
        return token_indices


def tokenize_text(text: str, code_points: NDArray[np.uint32], chars: CharArray) -> TokenArray:
    """Split `text` into words, punctuation characters, and Chinese or Japanese characters.

    Parameters
    ----------
    text, code_points, chars
        The same text in the three representations of `Batch`.

    Examples
    --------
    >>> from workbench.nlp.batch import Batch
    >>> Batch(["Bo's co-pilot didn't pay $1,200.50--AT&T did."]).tokens.forms.to_pylist()
    ['Bo', "'s", 'co-pilot', "didn't", 'pay', '$', '1,200.50', '-', 'AT&T', 'did', '.']
    """
    is_alphanumeric = match_characters(chars, WORD_CHARACTERS)
    # continues_token[i]: character i belongs to the same token as character i - 1.
    continues_token = np.zeros(len(chars) + 1, bool)
    np.logical_and(is_alphanumeric[:-1], is_alphanumeric[1:], out=continues_token[1:-1])
    is_infix = is_alphanumeric[:-2] & ~is_alphanumeric[1:-1] & is_alphanumeric[2:]
    infix_offsets = np.flatnonzero(is_infix & (chars[1:-1] > ord(" "))) + 1
    joins_left, joins_right = _classify_infixes(chars, infix_offsets)
    continues_token[infix_offsets], continues_token[infix_offsets + 1] = joins_left, joins_right

    is_visible = ~match_characters(chars, SPACE)
    start = np.flatnonzero(is_visible & ~continues_token[:-1])
    end = np.flatnonzero(is_visible & ~continues_token[1:]) + 1
    encoded = _slice_text(text, code_points, start, end).dictionary_encode()
    form_index = encoded.indices.to_numpy().astype(np.intp)
    return TokenArray(start, end, form_index, encoded.dictionary, chars[start])


def _classify_infixes(chars: CharArray, offsets: IntArray) -> tuple[BoolArray, BoolArray]:
    """Return whether each mark between two alphanumerics joins its left and its right neighbour."""
    mark = chars[offsets]
    left, right = _read_context(chars, offsets, -1), _read_context(chars, offsets, 1)
    left_length, right_length = np.strings.str_len(left), np.strings.str_len(right)
    follows_digit = match_characters(chars[offsets - 1], DIGITS)
    precedes_digit = match_characters(chars[offsets + 1], DIGITS)
    is_in_number = follows_digit & precedes_digit
    is_between_initials = (left_length == 1) & (right_length == 1)
    is_clitic = (mark == ord("'")) & np.isin(right, _CLITICS)
    follows_code_prefix = (
        match_characters(chars[offsets - 1], UPPER)
        | (left == b"covid")
        | (left_length == 1) & ~follows_digit
    )
    is_word_internal = (
        (mark == ord("_"))
        | (mark == ord("'")) & ~is_clitic & ~is_in_number
        | (mark == ord("&")) & (left_length <= 2) & (right_length <= 2)
        | (mark == ord(".")) & is_between_initials & ~follows_digit & ~precedes_digit
        | (mark == ord(".")) & (right == b"m") & match_characters(chars[offsets - 1], b"apAP")
        | (mark == ord(",")) & is_in_number & (left_length <= 3) & (right_length == 3)
        | match_characters(mark, b".:/") & is_in_number
        | (mark == ord("-")) & np.isin(left, _BOUND_PREFIXES)
        | (mark == ord("-")) & follows_code_prefix & precedes_digit
    )
    return is_word_internal, is_word_internal | is_clitic


def _read_context(chars: CharArray, offsets: IntArray, direction: int) -> NDArray[np.bytes_]:
    """Return the lowercase alphanumeric run before (-1) or after (1) each offset, truncated."""
    # Shape (len(offsets), _CONTEXT_WIDTH), ordered outwards from the offset.
    window = get_characters(chars, offsets[:, None] + direction * np.arange(1, _CONTEXT_WIDTH + 1))
    is_in_run = np.logical_and.accumulate(match_characters(window, WORD_CHARACTERS), axis=1)
    if direction < 0:
        run_starts = offsets - is_in_run.sum(axis=1)
        window = get_characters(chars, run_starts[:, None] + np.arange(_CONTEXT_WIDTH))
    # Bit 0x20 lowercases ASCII letters, and the zero bytes after the run terminate the string.
    return ((window | 0x20) * is_in_run).view(f"S{_CONTEXT_WIDTH}").ravel()


def _slice_text(
    text: str, code_points: NDArray[np.uint32], start: IntArray, end: IntArray
) -> pa.LargeStringArray:
    """Return ``text[start[i]:end[i]]`` for sorted, disjoint spans, without a Python loop.

    The UTF-8 text becomes the data buffer of an Arrow array that alternates gaps and spans.
    """
    boundaries = np.zeros(2 * len(start) + 1, np.int64)
    boundaries[1::2], boundaries[2::2] = start, end
    if not text.isascii():
        # Convert code point offsets to byte offsets. A lone surrogate is encoded as one "?".
        multibyte_offsets = np.flatnonzero(code_points > 127)
        points = code_points[multibyte_offsets]
        is_surrogate = points >> 11 == 0xD800 >> 11
        extra_bytes = (1 + (points > 0x7FF) + (points > 0xFFFF)) * ~is_surrogate
        next_boundaries = np.searchsorted(boundaries, multibyte_offsets, "right")
        run_lengths = np.diff(next_boundaries, prepend=0, append=len(boundaries))
        boundaries += np.repeat(np.append(0, np.cumsum(extra_bytes)), run_lengths)
    buffers = pa.py_buffer(boundaries), pa.py_buffer(text.encode(errors="replace"))
    gaps_and_spans = pa.LargeStringArray.from_buffers(len(boundaries) - 1, *buffers)
    return gaps_and_spans.take(np.arange(1, len(gaps_and_spans), 2))


def normalize_forms(forms: pa.Array) -> pa.Array:
    """Return `forms` in lowercase, without ligatures, curly quotes and soft hyphens."""
    lowercase_forms = pc.ascii_lower(forms)
    is_non_ascii = pc.invert(pc.string_is_ascii(forms))
    normalized = [
        normalize_value(form).translate(_TYPOGRAPHY)
        for form in forms.filter(is_non_ascii).to_pylist()
    ]
    return pc.replace_with_mask(
        lowercase_forms, is_non_ascii, pa.array(normalized, lowercase_forms.type)
    )
