"""Matching of the built-in patterns.

Scanning the text with every pattern would cost more than the rest of the extraction. Array
operations therefore find the few offsets at which a match can start, and the patterns run there.
"""

from collections.abc import Iterator

import numpy as np

from workbench.core.arrays import IntArray
from workbench.core.attribute_names import join_attribute_name, normalize_value
from workbench.extractors.addresses import find_addresses
from workbench.extractors.base import AttributeSpan
from workbench.extractors.builtin_patterns import MONTHS, SOCIAL_TAG_RULES, Rule, compile_rules
from workbench.nlp.batch import Batch
from workbench.nlp.characters import DIGITS, LETTERS, CharArray, get_characters, match_characters

#: A sentinel that is further from any offset than a match can be long.
_INFINITE_OFFSET = 1 << 40


def find_builtin_matches(batch: Batch, day_first: bool) -> Iterator[AttributeSpan]:
    """Yield every candidate match, in order of priority. Candidates may overlap.

    >>> next(find_builtin_matches(Batch(["On 5 March 2021"]), day_first=False))
    (3, 15, 'date:2021-03-05')
    """
    for match in find_addresses(batch):
        yield *match.span(), join_attribute_name(str(match.lastgroup), normalize_value(match[0]))
    yield from _find_social_tags(batch)

    # The runs of digits. Unsigned subtraction wraps around, so one comparison tests the range.
    is_digit = batch.chars - ord("0") < 10
    transitions = np.flatnonzero(np.diff(is_digit, prepend=False, append=False))
    start, end = transitions[::2], transitions[1::2]
    if not len(start):
        return
    month_offsets = _find_month_offsets(batch.chars)
    next_run = np.searchsorted(start, month_offsets)
    distance_to_next = np.append(start, _INFINITE_OFFSET)[next_run] - month_offsets
    distance_to_previous = month_offsets - np.append(end, -_INFINITE_OFFSET)[next_run - 1]
    leading_months = month_offsets[distance_to_next <= len("september of \r\n")]
    day_runs = next_run[distance_to_previous <= len("th day of \r\n")] - 1
    range_runs = day_runs[start[day_runs] - end[day_runs - 1] <= len("th - ")] - 1  # "5-7 March"

    rules, text = compile_rules(day_first), batch.text
    yield from _apply_rules(rules.day_month_year, text, start[np.append(range_runs, day_runs)])
    yield from _apply_rules(rules.month_first, text, leading_months)
    yield from _apply_rules(rules.day_month, text, start[day_runs])
    yield from _apply_rules(rules.numbers, text, _find_number_offsets(batch.chars, start, end))


def _find_social_tags(batch: Batch) -> Iterator[AttributeSpan]:
    """Yield the hashtags and mentions."""
    offsets = np.flatnonzero(match_characters(batch.chars[:-1], b"#@"))
    # A tag has two characters or more, which excludes the frequent "Employee #1".
    offsets = offsets[
        match_characters(get_characters(batch.chars, offsets + 2), LETTERS + DIGITS + b"_")
    ]
    return _apply_rules(SOCIAL_TAG_RULES, batch.text, offsets)


def _apply_rules(rules: list[Rule], text: str, offsets: IntArray) -> Iterator[AttributeSpan]:
    """Yield, for each offset, the result of the first of `rules` that matches there."""
    for offset in offsets.tolist():
        for pattern, parse in rules:
            if (match := pattern.match(text, offset)) and (name := parse(match)):
                yield *match.span(), name
                break


def _find_month_offsets(chars: CharArray) -> IntArray:
    """Return the offsets of the words whose first three letters are those of a month."""
    lowercase = np.append(chars | 0x20, np.zeros(3, np.uint8))
    starts_word = lowercase - ord("a") < 26
    starts_word[1:] &= ~starts_word[:-1]
    word_offsets = np.flatnonzero(starts_word)
    # A stride of one byte reads the four bytes at every offset as one integer.
    prefixes = np.ndarray(len(chars), "<u4", lowercase, strides=(1,))[word_offsets] & 0xFFFFFF
    month_prefixes = [int.from_bytes(month[:3].encode(), "little") for month in MONTHS]
    return word_offsets[np.isin(prefixes, month_prefixes, kind="sort")]


def _find_number_offsets(chars: CharArray, start: IntArray, end: IntArray) -> IntArray:
    """Return the offsets of the digit runs that another closely follows, and of their signs."""
    gap_lengths = np.append(start[1:], _INFINITE_OFFSET) - end
    has_thousands = (gap_lengths == 1) & (get_characters(chars, end) == ord(","))
    has_plus = get_characters(chars, start - 1) == ord("+")
    start = start[((gap_lengths <= 5) & ~has_thousands) | has_plus]
    continues_number = match_characters(get_characters(chars, start - 1), b".,/:-")
    continues_number &= match_characters(get_characters(chars, start - 2), DIGITS)
    start = start[~continues_number]
    sign_offsets = start[match_characters(get_characters(chars, start - 1), b"+-(")] - 1
    bracket_offsets = sign_offsets[get_characters(chars, sign_offsets - 1) == ord("(")] - 1
    return np.unique(np.concatenate([start, sign_offsets, bracket_offsets]))
