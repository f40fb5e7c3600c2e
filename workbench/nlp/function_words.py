"""Detection of English function words, including the members of multi-word ones."""

import numpy as np

from workbench.core.arrays import BoolArray
from workbench.nlp.tokenizer import TokenArray
from workbench.nlp.word_lists import FUNCTION_WORDS

#: Trigrams whose middle word is part of a function word. None matches any token.
_FUNCTION_PHRASES = (
    ("&", "amp", ";"),
    ("as", "well", None),
    ("of", "course", None),
    ("in", "order", "to"),
)


def mask_function_words(tokens: TokenArray) -> BoolArray:
    """Return a mask of the tokens that are function words."""
    is_function_word = tokens.match_lowercase(FUNCTION_WORDS)
    middle_words = [word for _, word, _ in _FUNCTION_PHRASES]
    candidates = np.flatnonzero(tokens.match_lowercase(middle_words)[1:-1]) + 1
    for previous_word, word, next_word in _FUNCTION_PHRASES:
        is_match = tokens.match_lowercase([word], candidates)
        is_match &= tokens.match_lowercase([previous_word], candidates - 1)
        if next_word:
            is_match &= tokens.match_lowercase([next_word], candidates + 1)
        is_function_word[candidates[is_match]] = True
    return is_function_word
