"""Keyword stages for the tokens that contain digits or spell a number."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import IntArray, concatenate_ranges
from workbench.core.attribute_names import join_attribute_name
from workbench.extractors.base import Matches
from workbench.extractors.quantities import NUMBER_WORDS, UNIT_WORDS, parse_quantities
from workbench.extractors.token_claims import TokenClaims, join_attribute_names
from workbench.nlp.characters import DIGITS, match_characters
from workbench.nlp.shapes import Shape
from workbench.nlp.word_lists import TIME_ZONES


def find_quantities(claims: TokenClaims) -> Matches:
    """Claim times, time zones, currency amounts and spelled-out numbers."""
    first, last = _find_candidate_runs(claims)
    # Each distinct (text, is_english) is parsed once, and its spans are repeated per run.
    text_indices, run_texts = claims.encode_run_texts(first, last)
    keys = 2 * text_indices + claims.batch.is_english[first]
    keys, text_indices = np.unique(keys, return_inverse=True)
    arguments = zip(run_texts.take(keys // 2).to_pylist(), (keys % 2 == 1).tolist(), strict=True)
    spans_by_text = [list(parse_quantities(text, is_english)) for text, is_english in arguments]
    spans = [span for text_spans in spans_by_text for span in text_spans]
    span_counts = np.array(list(map(len, spans_by_text)), np.intp)
    first_spans = np.cumsum(span_counts) - span_counts
    code = concatenate_ranges(first_spans[text_indices], span_counts[text_indices])
    relative_offsets = np.array([(span.start, span.end) for span in spans], np.intp).reshape(-1, 2)
    run_starts = np.repeat(claims.tokens.start[first], span_counts[text_indices])
    start, end = relative_offsets[code].T + run_starts
    claims.claim_spans(start, end)
    names = [join_attribute_name(span.category, span.value) for span in spans]
    return Matches(start, end, code, pa.array(names, pa.large_string()))


def _find_candidate_runs(claims: TokenClaims) -> tuple[IntArray, IntArray]:
    """Return the first and last token of each run that may be a quantity, except bare numerals."""
    tokens = claims.tokens
    first_char, is_attached = tokens.first_char, tokens.is_attached
    is_spelled = tokens.match_lowercase([*NUMBER_WORDS, *TIME_ZONES])
    is_number = is_spelled | match_characters(first_char, DIGITS)
    is_member = is_number | tokens.match_lowercase(UNIT_WORDS)

    # Include the "-" of "-5" and "twenty-five", but not that of "foot-5".
    marks = np.flatnonzero(match_characters(first_char[:-1], b"-.") & is_member[1:])
    follows_bracket = match_characters(first_char[marks - 1], b"([=")
    marks = marks[is_member[marks - 1] | ~is_attached[marks] | follows_bracket]
    ends_meridiem = tokens.match_lowercase(["a.m", "p.m"], marks - 1)
    is_member[marks[is_attached[marks + 1] | ends_meridiem]] = True
    # Include a decimal comma, and the "and" of "two hundred and five".
    commas = np.flatnonzero((first_char[:-1] == ord(",")) & is_number[1:] & is_attached[1:])
    is_member[commas] = is_number[commas - 1]
    connectors = np.flatnonzero(is_spelled[:-2] & is_spelled[2:]) + 1
    is_member[connectors[tokens.match_lowercase(["and"], connectors)]] = True

    first, last = claims.group_runs(np.flatnonzero(is_member & claims.is_free))
    first_forms = tokens.lowercase_forms.take(tokens.form_index[first])
    is_bare_numeral = pc.match_substring_regex(first_forms, r"^[\d,.]+$").to_numpy(False)
    is_bare_numeral &= claims.batch.is_english[first]
    is_candidate = (first < last) | (is_number[first] & ~is_bare_numeral)
    return first[is_candidate], last[is_candidate]


def find_numerals(claims: TokenClaims) -> Matches:
    """Claim the remaining numerals, and the tokens that mix letters with digits."""
    tokens = claims.tokens
    has_digit = (tokens.shapes == Shape.DIGITS) | (tokens.shapes == Shape.ALPHANUM)
    token_indices = np.flatnonzero(has_digit & claims.is_free)
    claims.is_free[token_indices] = False
    form_indices, code = np.unique(tokens.form_index[token_indices], return_inverse=True)
    values = pc.replace_substring(tokens.lowercase_forms.take(form_indices), ",", "")
    is_alphanumeric = tokens.form_shapes[form_indices] == Shape.ALPHANUM
    names = join_attribute_names(["number", "alphanum"], is_alphanumeric.astype(np.intp), values)
    return Matches(tokens.start[token_indices], tokens.end[token_indices], code, names)
