"""Singular forms of plural common nouns, so that the namelist entry `rib` matches "ribs"."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.batch import Batch
from workbench.nlp.characters import get_characters
from workbench.nlp.lexicon import PARTS_OF_SPEECH, load_lexicon
from workbench.nlp.tokenizer import TokenArray
from workbench.nlp.word_lists import FUNCTION_WORDS

_NOUN_INDEX = PARTS_OF_SPEECH.index("noun")
_PLURAL_ENDING = "(s|men|children|oxen|feet|teeth|geese|[lm]ice|ae|[ai])$"
#: The pattern of a regular plural, the length of its suffix, and the suffix's replacement.
_REGULAR_PLURALS = (("..[^s']s$", 1, ""), ("..ies$", 3, "y"), (".(ch|sh|ss|x|z)es$", 2, ""))


def list_singulars(tokens: TokenArray) -> list[tuple[IntArray, pa.Array]]:
    """Return form indices and their singulars, as one pair of arrays per singularization rule.

    A form in the lexicon must be a common noun, which "williams" is not. Any other form may be
    domain jargon.

    >>> tokens = Batch(["Feet williams skidsteers was"]).tokens
    >>> [word for _, words in list_singulars(tokens) for word in words.to_pylist()]
    ['foot', 'skidsteer']
    """
    lexicon, forms = load_lexicon(), tokens.lowercase_forms
    has_plural_ending = _to_mask(pc.match_substring_regex(forms, _PLURAL_ENDING))
    is_function_word = _to_mask(pc.is_in(forms, pa.array(FUNCTION_WORDS)))
    form_indices = np.flatnonzero(has_plural_ending & ~is_function_word)
    forms, rows = forms.take(form_indices), tokens.lexicon_rows[form_indices]
    lemmas, is_jargon = lexicon.get_lemmas(rows, _NOUN_INDEX), rows == 0
    is_inflected = _to_mask(pc.not_equal(lemmas, forms))
    singulars: list[tuple[IntArray, pa.Array]] = [
        (form_indices[is_inflected], lemmas.filter(is_inflected))
    ]

    # Rules are needed too: the lexicon has one lemma for "axes", and "falls" is its own lemma.
    may_be_noun = is_jargon | _to_mask(lemmas.is_valid())
    for pattern, suffix_length, replacement in _REGULAR_PLURALS:
        matched = np.flatnonzero(may_be_noun & _to_mask(pc.match_substring_regex(forms, pattern)))
        stems = pc.utf8_replace_slice(forms.take(matched), -suffix_length, 1 << 30, replacement)
        is_new = ~_to_mask(pc.equal(stems, lemmas.take(matched)))
        matched, stems = matched[is_new], stems.filter(is_new)
        is_valid = is_jargon[matched] | lexicon.has_lemma(lexicon.get_rows(stems))[_NOUN_INDEX]
        singulars.append((form_indices[matched[is_valid]], stems.filter(is_valid)))
    return singulars


def mask_acronym_plurals(tokens: TokenArray) -> BoolArray:
    """Return a mask of the forms that are like "NGOs" and "PCs"."""
    return _to_mask(pc.match_substring_regex(tokens.forms, "^[A-Z]{2,4}s$"))


def mask_common_nouns(batch: Batch, first_tokens: IntArray, last_tokens: IntArray) -> BoolArray:
    """Return a mask of the token runs that are not one capitalized name, as in "Mr. Banks"."""
    tokens = batch.tokens
    is_title_case = _to_mask(pc.utf8_is_title(tokens.forms.take(tokens.form_index[last_tokens])))
    is_common = ~is_title_case | (first_tokens < last_tokens)
    if len(capitalized := first_tokens[~is_common]):
        follows_colon = get_characters(batch.chars, tokens.end[capitalized - 1] - 1) == ord(":")
        is_common[~is_common] = follows_colon | batch.is_sentence_start[capitalized]
    return is_common


def _to_mask(flags: pa.Array) -> BoolArray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)
