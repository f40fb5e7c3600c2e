"""Sentence segmentation within paragraphs.

Nearly every period follows an ordinary word or a common abbreviation, and array rules classify
those. nupunkt classifies the rest: periods after a short word that is not in the lexicon. It is not
used for ordinary words, because it treats many ("week", "wall", "works") as abbreviations.
"""

import numpy as np
import nupunkt
import pyarrow.compute as pc

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp import word_lists
from workbench.nlp.characters import (
    CLOSING_PUNCTUATION,
    DIGITS,
    ELLIPSIS,
    FULL_STOP,
    LETTERS,
    LOWER,
    OPENING_PUNCTUATION,
    TERMINATORS,
    UPPER,
    CharArray,
    get_characters,
    match_characters,
    select_first_case,
)
from workbench.nlp.lexicon import load_lexicon
from workbench.nlp.paragraphs import skip_list_markers
from workbench.nlp.tokenizer import TokenArray

_MAX_ABBREVIATION_LENGTH = 6
_MEASUREMENT = r"\d(?:in|ins|ft|lbs?|oz|[ap]\.?m)$"


def find_sentence_starts(
    text: str, chars: CharArray, tokens: TokenArray, paragraph_starts: IntArray
) -> IntArray:
    """Return the index of the first token of each sentence.

    Parameters
    ----------
    text, chars, tokens
        As in `Batch`.
    paragraph_starts
        The index of the first token of each paragraph.
    """
    first_char, is_attached = tokens.first_char, tokens.is_attached
    starts_paragraph = np.zeros(len(tokens) + 1, bool)
    starts_paragraph[paragraph_starts] = starts_paragraph[-1] = True

    # One candidate boundary per run of terminators, except in a list marker or at a paragraph end.
    first_mark, last_mark, boundary = _find_terminator_runs(tokens, starts_paragraph)
    paragraph_indices = np.searchsorted(paragraph_starts, first_mark, "right") - 1
    body_start = skip_list_markers(chars, tokens, paragraph_starts)[paragraph_indices]
    is_internal = ~starts_paragraph[boundary] & (first_mark > body_start)
    first_mark, last_mark, boundary = (a[is_internal] for a in (first_mark, last_mark, boundary))
    next_word = tokens.skip_while(
        boundary,
        lambda i: match_characters(first_char[i], OPENING_PUNCTUATION) & ~starts_paragraph[i + 1],
        max_steps=3,
    )

    is_period = first_char[last_mark] == ord(".")
    is_ellipsis = is_period & (last_mark > first_mark)
    is_ellipsis |= match_characters(first_char[last_mark], ELLIPSIS)
    precedes_lower = match_characters(first_char[next_word], LOWER)
    precedes_upper = match_characters(first_char[next_word], UPPER)
    follows_upper = match_characters(first_char[first_mark - 1], UPPER)
    lacks_space = _mask_missing_spaces(chars, tokens, first_mark - 1, next_word)
    cases = [
        (match_characters(first_char[last_mark], FULL_STOP), True),
        (match_characters(first_char[boundary], b",;"), False),
        (is_attached[boundary] & ~lacks_space, False),
        (is_ellipsis, precedes_upper & ~tokens.match_lowercase(["i"], next_word)),
        (precedes_lower & (boundary > last_mark + 1), False),  # "Who?" she asked.
        (precedes_lower & ~is_period, ~follows_upper),  # Alas! he had left.
    ]
    is_boundary = select_first_case(cases, True)

    # A single period directly after a word may belong to an abbreviation.
    is_single_period = is_period & (first_mark == last_mark) & is_attached[first_mark]
    ambiguous = np.flatnonzero(is_boundary & is_single_period)
    candidate_starts = np.sort(np.concatenate([paragraph_starts, boundary]))
    clause_start = candidate_starts[candidate_starts.searchsorted(first_mark[ambiguous]) - 1]
    is_boundary[ambiguous] = _classify_periods(
        text, tokens, clause_start, first_mark[ambiguous] - 1, next_word[ambiguous]
    )
    return np.sort(np.concatenate([paragraph_starts, boundary[is_boundary]]))


def _find_terminator_runs(
    tokens: TokenArray, starts_paragraph: BoolArray
) -> tuple[IntArray, IntArray, IntArray]:
    """Find the runs of terminators, such as "?!" or ". . .".

    Return the token indices of each run's first mark, of its last mark, and of the token after
    its closing punctuation and footnote references.
    """
    first_char = tokens.first_char
    marks = np.flatnonzero(match_characters(first_char, TERMINATORS))
    starts_run = (np.diff(marks, prepend=-2) > 1) | starts_paragraph[marks]
    last_mark = marks[np.roll(starts_run, -1)]
    boundary = tokens.skip_while(
        last_mark + 1,
        lambda i: tokens.is_attached[i] & match_characters(first_char[i], CLOSING_PUNCTUATION),
        max_steps=4,
    )

    brackets = np.flatnonzero(first_char[:-2] == ord("["))
    contains_number = match_characters(first_char[brackets + 1], DIGITS)
    brackets = brackets[contains_number & (first_char[brackets + 2] == ord("]"))]
    footnote_tokens = brackets[:, None] + np.arange(3)
    boundary = tokens.skip_while(
        boundary, lambda i: np.isin(i, footnote_tokens) & ~starts_paragraph[i], max_steps=12
    )
    return marks[starts_run], last_mark, boundary


def _mask_missing_spaces(
    chars: CharArray, tokens: TokenArray, previous_word: IntArray, next_word: IntArray
) -> BoolArray:
    """Return a mask that is true for "collapsed.Pilot", but not "example.org" or "report.PDF"."""
    lacks_space = tokens.is_attached[next_word]
    lacks_space &= match_characters(tokens.first_char[next_word], UPPER)
    previous_word, next_word = previous_word[lacks_space], next_word[lacks_space]
    start, end = tokens.start[previous_word], tokens.end[next_word]
    is_in_address = match_characters(get_characters(chars, start - 1), b"./@\\") | (
        match_characters(get_characters(chars, end), b"./@(=")
        & match_characters(get_characters(chars, end + 1), LETTERS)
    )
    is_suffix = tokens.match_lowercase(word_lists.DOMAIN_AND_FILE_SUFFIXES, next_word)
    is_initial = tokens.end[previous_word] - start == 1
    lacks_space[lacks_space] = ~is_initial & ~is_in_address & ~is_suffix
    return lacks_space


def _classify_periods(
    text: str, tokens: TokenArray, clause_start: IntArray, word: IntArray, next_word: IntArray
) -> BoolArray:
    """Return whether the period between each `word` and `next_word` ends a sentence.

    All three arrays hold token indices. `clause_start` follows the previous candidate boundary.
    """
    first_char = tokens.first_char

    def match_word(word_list: tuple[str, ...]) -> BoolArray:
        return tokens.match_lowercase(word_list, word)

    def match_next_word(word_list: tuple[str, ...]) -> BoolArray:
        return tokens.match_lowercase(word_list, next_word)

    # Features of the next word.
    precedes_upper = match_characters(first_char[next_word], UPPER)
    precedes_lower = match_characters(first_char[next_word], LOWER)
    precedes_number = match_characters(first_char[next_word], DIGITS + b"#$")
    # "The" and "He" start a sentence after any word, but the "A" of "J. A. Bo" does not.
    precedes_starter = precedes_upper & match_next_word(word_lists.FUNCTION_WORDS)
    precedes_starter &= first_char.take(next_word + 1, mode="clip") != ord(".")
    continues_corporate_name = match_next_word(
        word_lists.CORPORATE_SUFFIXES + word_lists.OFFICER_TITLES
    )

    # Features of the word before the period.
    forms = tokens.lowercase_forms.take(tokens.form_index[word])
    length, previous_char = tokens.end[word] - tokens.start[word], first_char[word - 1]
    is_alphabetic = match_characters(first_char[word], LETTERS)
    is_lower = match_characters(first_char[word], LOWER)
    is_short = is_alphabetic & (length <= _MAX_ABBREVIATION_LENGTH)
    is_dotted = is_alphabetic & pc.match_substring(forms, ".").to_numpy(False)
    is_suffix = tokens.is_attached[word]
    is_suffix &= match_characters(previous_char, LETTERS + DIGITS + b"'-/^")
    is_initial = is_alphabetic & (length == 1) & ~is_suffix
    lexicon_rows = tokens.lexicon_rows[tokens.form_index[word]]
    is_function_word = match_word(word_lists.FUNCTION_WORDS)
    is_known_word = load_lexicon().is_word[lexicon_rows] | is_function_word
    is_abbreviation = match_word(word_lists.HONORIFICS + word_lists.ABBREVIATIONS)
    may_be_abbreviation = is_short & ~(is_known_word & is_lower)
    follows_number = match_characters(
        np.where(previous_char == ord("-"), first_char[word - 2], previous_char), DIGITS
    )
    is_unit = (match_word(("in", "ft", "pm", "am")) & follows_number) | match_word(("cent",))
    is_measurement = pc.match_substring_regex(forms.filter(precedes_lower), _MEASUREMENT)
    is_unit[precedes_lower] |= is_measurement.to_numpy(False)

    # Features of the clause. A writer who capitalizes one sentence would capitalize the next.
    is_capitalized_clause = match_characters(first_char[clause_start], UPPER)
    is_capitalized_clause &= ~tokens.match_lowercase(["i"], clause_start)
    is_time_phrase = tokens.match_lowercase(word_lists.TIME_PREPOSITIONS, clause_start)
    is_time_phrase &= word - clause_start < 12

    cases = [
        (match_word(word_lists.LEADING_ABBREVIATIONS), False),
        (match_word(word_lists.NUMBER_ABBREVIATIONS) & precedes_number, False),
        (is_dotted & match_next_word(word_lists.TIME_ZONES + word_lists.WEEKDAYS), False),
        (is_dotted & is_time_phrase, precedes_starter),  # At 5 p.m. Ada left.
        (match_word(word_lists.TIME_ZONES), precedes_upper),
        (
            match_word(word_lists.TRAILING_ABBREVIATIONS),
            precedes_starter | (precedes_upper & is_lower),
        ),
        (match_word(("i",)) & match_characters(previous_char, LOWER), precedes_upper),  # So did I.
        # An 8ft. door, the mgr. said.
        (precedes_lower & (is_unit | (is_capitalized_clause & may_be_abbreviation)), False),
        (match_word(("in",)) & follows_number, precedes_starter),  # A 2-in. PVC pipe.
        # 6 ft, but not Ft. Worth.
        (match_word(("ft",)) & match_characters(previous_char, DIGITS) & is_lower, precedes_upper),
        (match_word(word_lists.HONORIFICS) & is_lower, precedes_upper),  # A sales rep.
        (match_word(word_lists.CORPORATE_SUFFIXES), precedes_upper & ~continues_corporate_name),
        (is_abbreviation | is_dotted | is_initial, precedes_starter),
    ]
    is_boundary = select_first_case(cases, True)

    is_classified = np.any([precedes_starter, *(condition for condition, _ in cases)], axis=0)
    # Before a capital, a name in the lexicon is evidence enough of a boundary.
    is_unknown = np.where(precedes_upper, lexicon_rows == 0, ~is_known_word) & ~is_function_word
    for index in np.flatnonzero(~is_classified & is_short & is_unknown).tolist():
        left, right = (
            text[tokens.start[i] : tokens.end[i]] for i in (word[index], next_word[index])
        )
        is_boundary[index] = len(nupunkt.sent_spans(f"{left}. {right}")) > 1
    return is_boundary
