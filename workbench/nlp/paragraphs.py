"""Paragraph segmentation: which line breaks end a paragraph, heading, list item or table row.

The other line breaks are hard wraps. The main evidence for a hard wrap is that the next word would
not have fitted on the line.
"""

import re

import numpy as np

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.characters import (
    BULLET,
    CLOSING_PUNCTUATION,
    DASH,
    DIGITS,
    LETTERS,
    LOWER,
    TERMINATORS,
    UPPER,
    CharArray,
    get_characters,
    match_characters,
    select_first_case,
)
from workbench.nlp.tokenizer import TokenArray
from workbench.nlp.word_lists import CONNECTIVES, FUNCTION_WORDS, HONORIFICS

#: Text is rarely wrapped to a width outside this range.
MIN_WRAP_WIDTH, MAX_WRAP_WIDTH = 45, 135

_NUMBERING = rb"\d{1,3}(?:\.\d{1,2})*|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5}"
_LIST_MARKER = re.compile(
    rb"(?:[-*+%b]|#{1,6}|\(?(?:%b)[.)])[ \t]+(?=\S)|%b" % (DASH, _NUMBERING, BULLET)
)


def skip_list_markers(chars: CharArray, tokens: TokenArray, first_tokens: IntArray) -> IntArray:
    """Return each of `first_tokens`, advanced past the list marker that starts there, if any."""
    is_candidate = ~match_characters(tokens.first_char[first_tokens], LETTERS + b"\"'")
    is_candidate |= match_characters(get_characters(chars, tokens.end[first_tokens]), b".)")
    body_offsets = [
        match.end() if (match := _LIST_MARKER.match(chars.data, offset)) else offset
        for offset in tokens.start[first_tokens[is_candidate]].tolist()
    ]
    body_tokens = first_tokens.copy()
    body_tokens[is_candidate] = np.searchsorted(tokens.start, body_offsets)
    return body_tokens


def find_paragraph_starts(chars: CharArray, tokens: TokenArray) -> IntArray:
    """Return the index of the first token of each paragraph, heading, list item and table row."""
    if not len(tokens):
        return np.empty(0, np.intp)
    lines = _LineArray(chars, tokens)
    is_list_item, is_field = lines.mask_list_items(), lines.mask_fields()
    is_standalone = lines.mask_standalone_lines()
    ends_paragraph = (
        lines.mask_prose_ends(is_list_item)
        | _get_next(is_list_item)
        | (is_field & _get_next(is_field))
        | is_standalone
        | _get_next(is_standalone)
    )
    return lines.first_token[lines.follows_blank_line | np.roll(ends_paragraph, 1)]


class _LineArray:
    """Per-line features of the non-blank lines. The lines between two blank lines form a group."""

    def __init__(self, chars: CharArray, tokens: TokenArray) -> None:
        self.chars, self.tokens = chars, tokens
        controls = np.flatnonzero((chars >= ord("\n")) & (chars <= ord("\r")))
        is_crlf = (chars[controls] == ord("\r")) & (
            get_characters(chars, controls + 1) == ord("\n")
        )
        breaks = controls[~is_crlf]
        # The start of the text and a form feed count twice, like a blank line.
        breaks = np.concatenate([[0, 0], breaks, breaks[chars[breaks] == ord("\f")]])
        first, break_counts = np.unique(np.searchsorted(tokens.start, breaks), return_counts=True)
        first, break_counts = first[first < len(tokens)], break_counts[first < len(tokens)]
        last = np.append(first[1:], len(tokens)) - 1

        self.first_token, self.last_token = first, last
        self.follows_blank_line = break_counts > 1
        self.group_index = np.cumsum(self.follows_blank_line) - 1
        self.body_token = skip_list_markers(chars, tokens, first)
        self.length = tokens.end[last] - tokens.start[first]
        self.wrap_width = np.maximum(self.length, self._get_neighbour_max(self.length, 2))

        has_closing_mark = match_characters(tokens.first_char[last], CLOSING_PUNCTUATION) & (
            last > first
        )
        final_char = tokens.first_char[last - has_closing_mark]
        self.is_terminated = match_characters(final_char, TERMINATORS + b":")
        terminator_counts = np.bincount(self.group_index, self.is_terminated)
        self.is_in_unterminated_group = (terminator_counts == 0)[self.group_index]

        second_word = tokens.skip_while(first + 1, lambda index: tokens.is_attached[index], 8)
        first_word_length = tokens.end[second_word - 1] - tokens.start[first]
        required_width = self.length + 1 + _get_next(first_word_length)
        # The tolerance is for proportional fonts, in which full lines differ in length.
        tolerance = np.where(self.is_terminated, 0.9, 0.75)
        self.next_word_fits = required_width < self.wrap_width * tolerance

    def mask_prose_ends(self, is_list_item: BoolArray) -> BoolArray:
        """Return a mask of the lines that end a paragraph, a heading or an unmarked list entry."""
        tokens, group_index, follows_blank = self.tokens, self.group_index, self.follows_blank_line
        is_terminated, next_word_fits = self.is_terminated, self.next_word_fits
        is_unpunctuated = self.is_in_unterminated_group

        starts_lowercase = match_characters(tokens.first_char[self.first_token], LOWER)
        is_chat = is_unpunctuated | starts_lowercase[follows_blank][group_index]
        is_short = next_word_fits & ~is_terminated & ~_get_next(follows_blank)
        is_ragged = is_short & (is_unpunctuated | (is_chat & _get_next(starts_lowercase)))
        is_list = is_list_item | (is_unpunctuated & (np.bincount(group_index) > 2)[group_index])
        second_char = get_characters(self.chars, tokens.start[self.first_token] + 1)
        starts_with_function_word = tokens.match_lowercase(FUNCTION_WORDS, self.first_token)
        starts_with_function_word &= match_characters(second_char, LOWER)
        is_unwrapped = self.length > MAX_WRAP_WIDTH
        is_sentence_per_line = (np.roll(is_terminated, 1) | follows_blank) & _get_next(
            is_terminated
        )
        splits_name = self._mask_split_names()
        cases = [
            (self._mask_continued_lines(), False),
            (is_ragged | self._get_neighbour_max(is_ragged, 2), is_terminated | ~splits_name),
            (_get_next(starts_lowercase), False),
            (is_terminated, next_word_fits | is_unwrapped | is_sentence_per_line),
            (is_unpunctuated & _get_next(starts_with_function_word), True),
            (is_list & (self.wrap_width < MIN_WRAP_WIDTH), True),
        ]
        return select_first_case(cases, is_unwrapped | (next_word_fits & ~splits_name))

    def mask_list_items(self) -> BoolArray:
        """Return a mask of the list items, excluding wrapped lines that start "12. " or "- "."""
        has_marker = self.body_token > self.first_token
        first_char = self.tokens.first_char[self.first_token]
        # All numbers are one marker type, all letters another, and each bullet its own.
        marker_types = first_char.copy()
        marker_types[match_characters(first_char, DIGITS)] = ord("0")
        marker_types[match_characters(first_char, LETTERS)] = ord("a")
        has_sibling = np.zeros_like(has_marker)
        for marker_type in np.unique(marker_types[has_marker]):
            has_type = marker_types == marker_type
            has_sibling |= has_type & self._get_neighbour_max(has_marker & has_type, 3)
        is_narrow = self.wrap_width < MIN_WRAP_WIDTH
        is_complete = self.is_terminated | self.next_word_fits | (self.length > MAX_WRAP_WIDTH)
        is_complete |= self.follows_blank_line & is_narrow & self.is_in_unterminated_group
        return has_marker & (has_sibling | self.follows_blank_line | np.roll(is_complete, 1))

    def mask_fields(self) -> BoolArray:
        """Return a mask of the lines that start like "Subject: ", or with a speaker's name."""
        return (self.tokens.first_char[self._get_leading_tokens(5)] == ord(":")).any(axis=1)

    def mask_standalone_lines(self) -> BoolArray:
        """Return a mask of the table rows, horizontal rules and Markdown headings."""
        chars, tokens, first = self.chars, self.tokens, self.first_token

        def count_per_line(token_indices: IntArray) -> IntArray:
            stop = token_indices.searchsorted(self.last_token, "right")
            return stop - token_indices.searchsorted(self.body_token, "right")

        delimiter_offsets = np.flatnonzero((chars == ord("\t")) | (chars == ord("|")))
        delimiter_counts = count_per_line(tokens.start.searchsorted(delimiter_offsets))
        wide_gap_counts = count_per_line(np.flatnonzero(tokens.start[1:] - tokens.end[:-1] > 2) + 1)
        is_word = match_characters(tokens.first_char, LETTERS + DIGITS)
        is_rule = ~np.logical_or.reduceat(is_word, first) & (self.last_token - first > 1)
        is_heading = (self.body_token > first) & (tokens.first_char[first] == ord("#"))
        return (delimiter_counts > 0) | (wide_gap_counts > 1) | is_rule | is_heading

    def _mask_continued_lines(self) -> BoolArray:
        """Return a mask of the lines that end in a comma, a connective or an honorific."""
        tokens, last = self.tokens, self.last_token
        final_char = tokens.first_char[last]
        return (
            match_characters(final_char, b",-&/(" + DASH)
            | (tokens.match_lowercase(CONNECTIVES, last) & (final_char != ord("A")))
            | ((final_char == ord(".")) & tokens.match_lowercase(HONORIFICS, last - 1))
        )

    def _mask_split_names(self) -> BoolArray:
        """Return a mask of the non-title lines that break between two capitalized words."""
        tokens, next_token = self.tokens, _get_next(self.first_token)
        splits_name = match_characters(tokens.first_char[self.last_token], UPPER)
        splits_name &= match_characters(tokens.first_char[next_token], UPPER)
        splits_name[splits_name] = ~tokens.match_lowercase(FUNCTION_WORDS, next_token[splits_name])
        # A line in title case has no lowercase word but connectives.
        leading = self._get_leading_tokens(12, splits_name)
        is_connective = tokens.match_lowercase(CONNECTIVES, leading.ravel()).reshape(leading.shape)
        is_connective[:, 0] = False
        is_lowercase = match_characters(tokens.first_char[leading], LOWER)
        splits_name[splits_name] = (is_lowercase & ~is_connective).any(axis=1)
        return splits_name

    def _get_leading_tokens(self, count: int, lines: BoolArray | slice = slice(None)) -> IntArray:
        """Return token indices of shape (line count, `count`). A short line repeats its last."""
        indices = self.first_token[lines, None] + np.arange(count)
        return np.minimum(indices, self.last_token[lines, None])

    def _get_neighbour_max(self, values: np.ndarray, radius: int) -> np.ndarray:
        """Return the maximum of `values` over the group's other lines within `radius`."""
        maximum = np.zeros_like(values)
        for shift in range(1, radius + 1):
            is_same_group = self.group_index[shift:] == self.group_index[:-shift]
            np.maximum(maximum[shift:], values[:-shift] * is_same_group, out=maximum[shift:])
            np.maximum(maximum[:-shift], values[shift:] * is_same_group, out=maximum[:-shift])
        return maximum


def _get_next(values: np.ndarray) -> np.ndarray:
    """Return, for each line, the value of the next line."""
    return np.roll(values, -1)
