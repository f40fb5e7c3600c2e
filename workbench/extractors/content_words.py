"""Keyword stages for English nouns, verbs, adjectives, adverbs and unknown words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import IntArray
from workbench.extractors.base import Matches
from workbench.extractors.token_claims import TokenClaims, join_attribute_names
from workbench.nlp.characters import LOWER, match_characters
from workbench.nlp.lemmatizer import (
    CATEGORY_INDEX_BY_TAG,
    CONTENT_TAGS,
    LEMMA_CATEGORIES,
    UNKNOWN_INDEX,
    lemmatize_tokens,
)
from workbench.nlp.lexicon import PARTS_OF_SPEECH, load_lexicon
from workbench.nlp.shapes import Shape
from workbench.nlp.tokenizer import normalize_forms
from workbench.nlp.word_lists import FUNCTION_WORDS

#: A hyphen at the end of a line, or in the archaic "to-day" and "to-morrow".
_REMOVABLE_HYPHEN = r"^(to)-|-\s+"


def find_lemmas(claims: TokenClaims) -> Matches:
    """Return a match for each free token that is a content word or is not in the lexicon."""
    tokens, tags = claims.tokens, claims.batch.common_word_tags
    is_word = (tokens.form_shapes != Shape.OTHER) & (pc.utf8_length(tokens.forms).to_numpy() > 1)
    is_unknown = (tokens.lexicon_rows == 0).take(tokens.form_index)
    is_content = CATEGORY_INDEX_BY_TAG.take(tags) != UNKNOWN_INDEX
    is_keyword = claims.is_free & is_word.take(tokens.form_index) & (is_content | is_unknown)
    token_indices = np.flatnonzero(is_keyword)
    lemmas = lemmatize_tokens(tokens, token_indices, tags[token_indices])
    names = join_attribute_names(LEMMA_CATEGORIES, lemmas.category_index, lemmas.values)
    return Matches(
        tokens.start[token_indices], tokens.end[token_indices], lemmas.lemma_index, names
    )


def find_hyphenated_words(claims: TokenClaims) -> Matches:
    """Claim lexicon nouns such as "brother-in-law", and words hyphenated at a line break.

    Other compounds ("well-known", "six-foot") are left to be counted as their parts.
    """
    tokens, lexicon = claims.tokens, load_lexicon()
    first, last = _find_hyphenated_runs(claims)
    text_indices, run_texts = claims.encode_run_texts(first, last)
    run_texts = normalize_forms(run_texts)
    forms = pc.replace_substring_regex(run_texts, _REMOVABLE_HYPHEN, r"\1")
    is_dehyphenated = pc.not_equal(forms, run_texts).to_numpy(False)[text_indices]
    is_function_word = pc.is_in(forms, pa.array(FUNCTION_WORDS)).to_numpy(False)[text_indices]
    rows = lexicon.get_rows(forms)[text_indices]

    has_lemma = lexicon.has_lemma(rows)  # Shape (len(PARTS_OF_SPEECH), run count).
    has_part = dict(zip(PARTS_OF_SPEECH, has_lemma, strict=True))
    is_noun = has_part["noun"] & ~has_part["adjective"]
    is_word = np.where(is_dehyphenated, has_lemma.any(axis=0) | is_function_word, is_noun)
    claims.claim_tokens(first[is_word], last[is_word] + 1)

    # Of the parts of speech that have a lemma, prefer the tag of the run's last token.
    is_keyword = is_word & ~is_function_word
    is_preferred = (claims.batch.common_word_tags[last] == CONTENT_TAGS[:, None]) & is_dehyphenated
    part_indices = (has_lemma * (1 + is_preferred)).argmax(axis=0)[is_keyword]
    lemmas = lexicon.get_lemmas(rows[is_keyword], part_indices)
    names = join_attribute_names(PARTS_OF_SPEECH, part_indices, lemmas)
    start, end = tokens.start[first[is_keyword]], tokens.end[last[is_keyword]]
    return Matches(start, end, np.arange(len(names)), names)


def _find_hyphenated_runs(claims: TokenClaims) -> tuple[IntArray, IntArray]:
    """Return the first and last token of each run of free words that hyphens connect."""
    tokens = claims.tokens
    hyphens = np.flatnonzero((tokens.first_char[1:-1] == ord("-")) & tokens.is_attached[1:-1]) + 1
    follows_word = tokens.shapes[hyphens - 1] != Shape.OTHER
    hyphens = hyphens[follows_word & match_characters(tokens.first_char[hyphens + 1], LOWER)]
    ends_line = match_characters(claims.batch.chars[tokens.end[hyphens]], b"\r\n")
    hyphens = hyphens[tokens.is_attached[hyphens + 1] | ends_line]
    members = np.unique(hyphens[:, None] + [-1, 0, 1])
    first, last = claims.group_runs(members, ~np.isin(members, [hyphens, hyphens + 1]))
    is_free = np.logical_and.reduceat(claims.is_free[members], members.searchsorted(first))
    return first[is_free], last[is_free]
