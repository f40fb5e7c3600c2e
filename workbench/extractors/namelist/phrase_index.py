"""Multi-phrase search over a batch's tokens, at a cost nearly independent of the phrase count.

The hash of a token run follows from the hashes of its tokens. The sorted hashes of all phrase
prefixes are therefore an implicit trie, which every token of a batch traverses in parallel.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from workbench.core.arrays import NO_INDEX, BoolArray, IntArray
from workbench.extractors.namelist.phrase_hashes import (
    HASH_BASE,
    HashArray,
    compute_powers,
    hash_phrases,
)
from workbench.nlp.batch import Batch
from workbench.nlp.characters import (
    DIGITS,
    KATAKANA,
    LETTERS,
    LOWER,
    SPACE,
    UPPER,
    WORD_CHARACTERS,
    get_characters,
    match_characters,
)
from workbench.nlp.plurals import list_singulars, mask_acronym_plurals, mask_common_nouns
from workbench.nlp.tokenizer import TokenArray
from workbench.nlp.word_lists import FUNCTION_WORDS

_ALPHANUMERICS = LETTERS + DIGITS
#: The rows of the table of phrases: for text in any case, and for uppercase text.
_ANY_CASE, _UPPERCASE = 0, 1


class _FormHashes(NamedTuple):
    """Per form: its hash, and the hashes of its singulars, which are 0 where it has none."""

    key: HashArray
    #: `HASH_BASE` to the power of the form's hashed length.
    multiplier: HashArray
    acronym_key: HashArray
    #: One array per singularization rule.
    singular_keys: list[HashArray]


class PhraseIndex:
    """An index of phrases. Of several with the same hash, the first represents all.

    Parameters
    ----------
    phrases
        The spellings to search for.
    requires_uppercase
        Marks the phrases that match only uppercase text, where they have priority.
    """

    def __init__(self, phrases: pd.Series, requires_uppercase: BoolArray) -> None:
        hashes, self._requires_uppercase = hash_phrases(phrases), requires_uppercase
        # The sentinel keeps every binary search in bounds.
        node_keys = np.sort(np.append(hashes.prefix_keys, ~np.uint64(0)))
        self._node_keys = node_keys[np.append(True, node_keys[1:] != node_keys[:-1])]
        # A one-hash Bloom filter on the top bits rejects most lookups without a search.
        self._filter_shift = np.uint64(60 - len(self._node_keys).bit_length())
        self._filter = np.zeros(1 << 64 - int(self._filter_shift), bool)
        self._filter[(self._node_keys >> self._filter_shift).view(np.int64)] = True

        # Shape (2, node count + 1). The last column is read for a node of NO_INDEX.
        self._phrase_by_node = np.full((2, len(self._node_keys) + 1), NO_INDEX)
        nodes = self._find_nodes(hashes.key)
        for row, is_selected in (
            (_ANY_CASE, ~requires_uppercase),
            (_UPPERCASE, ~requires_uppercase),
            (_UPPERCASE, requires_uppercase),
        ):
            # Reversed, because the last assignment to a node wins.
            phrase_indices = np.flatnonzero(is_selected & (hashes.length > 0))[::-1]
            self._phrase_by_node[row, nodes[phrase_indices]] = phrase_indices

    def find_phrases(self, batch: Batch) -> tuple[IntArray, IntArray, IntArray]:
        """Return the start, end and phrase index of every match, longest first, with overlaps."""
        levels = [np.empty((3, 0), int), *self._traverse_trie(batch)]
        first, last, phrase_indices = np.concatenate(levels, axis=1)
        start, end = batch.tokens.start[first], batch.tokens.end[last]
        is_valid = _mask_delimited_runs(batch, first, last)
        is_acronym = self._requires_uppercase[phrase_indices] & (first == last)
        if len(acronyms := np.flatnonzero(is_acronym)):
            is_valid[acronyms[_mask_uppercase_function_words(batch, first[acronyms])]] = False
        order = np.flatnonzero(is_valid)[np.lexsort((start[is_valid], (start - end)[is_valid]))]
        return start[order], end[order], phrase_indices[order]

    def _find_nodes(self, keys: HashArray) -> IntArray:
        """Return the trie node of each of `keys`, or `NO_INDEX`."""
        nodes = np.full(len(keys), NO_INDEX)
        candidates = np.flatnonzero(self._filter[(keys >> self._filter_shift).view(np.int64)])
        # Binary search is several times faster on sorted keys.
        candidates = candidates[np.argsort(keys[candidates])]
        positions = np.searchsorted(self._node_keys, keys[candidates])
        is_node = self._node_keys[positions] == keys[candidates]
        nodes[candidates] = np.where(is_node, positions, NO_INDEX)
        return nodes

    def _traverse_trie(self, batch: Batch) -> Iterator[IntArray]:
        """Yield, for each depth, the matches as rows of first token, last token and phrase index.

        This is a breadth-first traversal with one state per start token. Only a run's last token
        may be a plural.
        """
        tokens = batch.tokens
        hashes = _hash_forms(tokens)
        has_lowercase = pc.not_equal(pc.utf8_upper(tokens.forms), tokens.forms).to_numpy(False)
        form_nodes = self._find_nodes(hashes.key)
        starts_phrase = form_nodes != NO_INDEX
        for keys in (hashes.acronym_key, *hashes.singular_keys):
            plurals = np.flatnonzero(keys)
            starts_phrase[plurals] |= self._find_nodes(keys[plurals]) != NO_INDEX

        first = last = np.flatnonzero(starts_phrase[tokens.form_index])
        # The hash of a run is ``prefix_key + multiplier * (hash of its last token)``.
        prefix_key, multiplier = np.zeros(len(first), np.uint64), np.ones(len(first), np.uint64)
        case_rows = np.full(len(first), _UPPERCASE)
        forms = tokens.form_index[last]
        nodes = form_nodes[forms]
        while len(first):
            case_rows[has_lowercase[forms]] = _ANY_CASE
            phrases = self._phrase_by_node[case_rows, nodes]

            rows = np.flatnonzero((phrases == NO_INDEX) & (hashes.acronym_key[forms] != 0))
            run_keys = prefix_key[rows] + multiplier[rows] * hashes.acronym_key[forms[rows]]
            phrases[rows] = self._phrase_by_node[_UPPERCASE, self._find_nodes(run_keys)]
            for keys in hashes.singular_keys:
                rows = np.flatnonzero((phrases == NO_INDEX) & (keys[forms] != 0))
                run_keys = prefix_key[rows] + multiplier[rows] * keys[forms[rows]]
                phrases[rows] = self._phrase_by_node[_ANY_CASE, self._find_nodes(run_keys)]
                if len(rows := rows[phrases[rows] != NO_INDEX]):
                    phrases[rows[~mask_common_nouns(batch, first[rows], last[rows])]] = NO_INDEX
            yield np.array([first, last, phrases])[:, phrases != NO_INDEX]

            # Extend by one token each run that is still a prefix of some phrase.
            rows = np.flatnonzero((nodes != NO_INDEX) & (last < len(tokens) - 1))
            first, last, forms, case_rows = first[rows], last[rows], forms[rows], case_rows[rows]
            prefix_key = prefix_key[rows] + multiplier[rows] * hashes.key[forms]
            multiplier = multiplier[rows] * hashes.multiplier[forms]
            last = last + 1 + _mask_inner_hyphens(batch, tokens.end[last])
            forms = tokens.form_index[last]
            nodes = self._find_nodes(prefix_key + multiplier * hashes.key[forms])


def _hash_forms(tokens: TokenArray) -> _FormHashes:
    key, length, _ = hash_phrases(tokens.forms)
    singular_keys = []
    for form_indices, singulars in list_singulars(tokens):
        singular_keys.append(np.zeros_like(key))
        singular_keys[-1][form_indices] = hash_phrases(singulars).key
    acronyms, acronym_key = np.flatnonzero(mask_acronym_plurals(tokens)), np.zeros_like(key)
    stems = pc.utf8_slice_codeunits(tokens.forms.take(acronyms), 0, -1)
    acronym_key[acronyms] = hash_phrases(stems).key
    return _FormHashes(key, compute_powers(HASH_BASE, length), acronym_key, singular_keys)


def _mask_inner_hyphens(batch: Batch, offsets: IntArray) -> BoolArray:
    """Return a mask of the `offsets` at which a hyphen joins two words, even over a line break."""
    is_hyphen = get_characters(batch.chars, offsets) == ord("-")
    is_hyphen |= batch.code_points.take(offsets, mode="clip") == ord("–")
    next_char = get_characters(batch.chars, offsets + 1)
    is_hyphen &= match_characters(next_char, WORD_CHARACTERS + b"\r\n")
    return is_hyphen & (batch.chars[offsets - 1] != ord("-")) & (offsets < batch.tokens.start[-1])


def _mask_uppercase_function_words(batch: Batch, token_indices: IntArray) -> BoolArray:
    """Return a mask of the function words that are uppercase with their sentence: "TELL US WHO".

    After "THE", in a list of codes and in a short heading, such a word is still an acronym.
    """
    tokens = batch.tokens
    is_function_word = tokens.match_lowercase(FUNCTION_WORDS, token_indices)
    is_function_word &= ~tokens.match_lowercase(["the", "an", "our"], token_indices - 1)
    if is_function_word.any():
        first_tokens = batch.sentence_first_tokens
        is_long = np.diff(first_tokens, append=len(tokens)) > 3
        is_lowercase = match_characters(batch.chars, LOWER)
        has_lowercase = np.logical_or.reduceat(is_lowercase, tokens.start[first_tokens])
        is_function_word &= (is_long & ~has_lowercase)[batch.sentence_indices[token_indices]]
        neighbours = get_characters(tokens.first_char, token_indices[:, None] + np.array([-1, 1]))
        is_function_word &= match_characters(neighbours, UPPER).any(axis=1)
    return is_function_word


def _mask_delimited_runs(batch: Batch, first: IntArray, last: IntArray) -> BoolArray:
    """Return a mask that rejects ``.net`` in "end. Net", ``c#`` in "C #4" and ``c`` in "C++"."""
    tokens = batch.tokens

    def match_at(offsets: IntArray, character_class: bytes) -> BoolArray:
        return match_characters(get_characters(batch.chars, offsets), character_class)

    start, end = tokens.start[first], tokens.end[last]
    has_detached_symbol = ~match_at(start, _ALPHANUMERICS) & match_at(tokens.end[first], SPACE)
    has_detached_symbol |= ~match_at(end - 1, _ALPHANUMERICS) & match_at(
        tokens.start[last] - 1, SPACE
    )
    is_fragment = match_at(end, b"+#") & ~match_at(end + 1, WORD_CHARACTERS)
    is_fragment |= match_at(end, b"&") & match_at(end + 1, WORD_CHARACTERS)
    is_fragment |= match_at(start - 1, b"&") & match_at(start - 2, WORD_CHARACTERS)
    is_fragment &= end - start <= 2
    # A run of katakana is one word: "インド" (India) is not in "インドネシア" (Indonesia).
    for boundary in (start, end):
        is_fragment |= match_at(boundary - 1, KATAKANA) & match_at(boundary, KATAKANA)
    return ~(has_detached_symbol & (first < last)) & ~is_fragment
