"""Pairs that co-occur because of the wording, and so are no finding."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from workbench.core.arrays import BoolArray, IntArray
from workbench.index.adjacency import LINKED_DISTANCE, MAX_EXACT_DISTANCE, count_adjacent_pairs
from workbench.index.cooccurrence import ItemsetCounts, count_pairs
from workbench.index.incidence import Incidence
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.sparse import build_matrix_from_cells, find_runs, get_cells
from workbench.index.vocabulary import Vocabulary
from workbench.queries.terms import format_term
from workbench.queries.word_categories import (
    HEAD_CATEGORIES,
    KEYWORD_CATEGORIES,
    LITERAL_CATEGORIES,
    MODIFIER_CATEGORIES,
    TERM_CATEGORY,
    match_any_category,
)

#: Up to this distance two attributes are contiguous, whatever the characters between them.
_CONTIGUOUS_DISTANCE = 2
#: A name and the noun after it are an expression if that accounts for this share of each.
_MIN_ATTRIBUTIVE_SHARE = 0.75
#: Two entities that are joined by "and" this often, in the same order, are a fixed binomial.
_MIN_BINOMIAL_COUNT = 25
#: The terms that are offered beside a table.
MAX_OFFERED_TERMS = 10
#: Words are compared by a prefix of at most this length, so that "amputate" matches "amputation".
_MAX_STEM_LENGTH = 6
#: A shorter word matches only itself.
_MIN_STEM_LENGTH = 4


class PhraseCounts:
    """For each pair, the observations in which its members form a phrase, as a symmetric matrix."""

    def __init__(self, counts: csr_array) -> None:
        self.counts = counts

    def match_pairs(self, pairs: ItemsetCounts) -> BoolArray:
        """Return a mask of the `pairs` that are a phrase in at least half of their count."""
        return 2 * get_cells(self.counts, *pairs.members.T) >= pairs.counts

    def match_members(
        self, incidence: Incidence, pairs: IntArray, min_counts: IntArray
    ) -> BoolArray:
        """Return `match_pairs` for `pairs` whose counts are known only to reach `min_counts`."""
        mask = self.match_pairs(ItemsetCounts(pairs, min_counts, min_counts))
        if mask.any():
            min_count = int(min_counts[mask].min())
            counted = count_pairs(
                incidence, pairs[mask], exact_resources=False, min_count=min_count
            )
            mask[mask] = self.match_pairs(counted)
        return mask


class Expressions:
    """The expressions of a corpus.

    Attributes
    ----------
    nominal
        Noun phrases, counted in their most frequent order and distance: "power line", "act of war".
    idiomatic
        Those, and any other two words that are neighbors: "take steps", "steps were taken".
    is_bound
        The modifiers that mostly occur in one term, as "fiscal" does in "fiscal year". Their
        associations repeat those of the term's last word.
    """

    def __init__(self, corpus: IndexedCorpus) -> None:
        self._vocabulary = vocabulary = corpus.vocabulary
        shape = len(vocabulary), len(vocabulary)
        match_categories = partial(match_any_category, vocabulary)
        is_word = match_categories([*KEYWORD_CATEGORIES, *LITERAL_CATEGORIES])
        is_name = ~is_word | match_categories(["name"])
        is_predicate = match_categories(["verb", "adverb"])
        attribute_counts = corpus.incidence.counts
        # A verb between two attributes states a relation between them.
        pairs = count_adjacent_pairs(corpus, link_mask=~match_categories(["verb"]))
        # So does a name before a common noun ("a Corvane sling"), unless they hardly occur apart.
        first, second, _, counts = pairs.to_numpy(np.int32).T
        is_attributive = is_name[first] & match_categories(["noun"])[second]
        shares = counts / np.maximum(attribute_counts[first], attribute_counts[second])
        pairs = pairs[~is_attributive | (shares >= _MIN_ATTRIBUTIVE_SHARE)]

        first, second, distances, counts = pairs.to_numpy(np.int32).T
        is_contiguous = (distances != LINKED_DISTANCE) & (distances <= _CONTIGUOUS_DISTANCE)
        # Two entities are one expression only side by side: "Acme of France" is a finding.
        is_close = (is_word[first] | is_word[second]) & (distances <= MAX_EXACT_DISTANCE)
        is_close |= is_contiguous
        is_nominal = ~is_predicate[first] & ~is_predicate[second]
        peaks = _find_peaks(pairs[is_close & is_nominal], shape)
        self.nominal = PhraseCounts(peaks.maximum(peaks.T))
        is_idiom = (is_word[first] & is_word[second]) | np.where(
            is_nominal, is_close, is_contiguous
        )
        # Two entities of one category may also be a formula: "the Army and Navy".
        categories = vocabulary.categories.codes
        is_idiom |= (
            (categories[first] == categories[second])
            & (distances == len(" and "))
            & (counts >= _MIN_BINOMIAL_COUNT)
        )
        totals = csr_array((counts[is_idiom], (first[is_idiom], second[is_idiom])), shape=shape)
        self.idiomatic = PhraseCounts(totals + totals.T)

        is_term = match_categories(MODIFIER_CATEGORIES)[first] & (distances == 1)
        is_term &= match_categories(HEAD_CATEGORIES)[second]
        self._term_pairs = first[is_term], second[is_term], counts[is_term]
        is_binding = is_term | (is_name[first] & is_name[second] & (distances == 1))
        is_binding &= 2 * counts > attribute_counts[first]
        self.is_bound = np.bincount(first[is_binding], minlength=len(vocabulary)) > 0

    def list_terms(self, codes: list[int], partner_codes: IntArray) -> list[str]:
        """Return the most frequent terms of one of `codes` beside one of `partner_codes`."""
        first_codes, second_codes, counts = self._term_pairs
        mask = np.isin(first_codes, codes) & np.isin(second_codes, partner_codes)
        mask |= np.isin(second_codes, codes) & np.isin(first_codes, partner_codes)
        peaks = get_cells(self.nominal.counts, first_codes[mask], second_codes[mask])
        rows = np.flatnonzero(mask)[2 * counts[mask] >= peaks]
        rows = rows[np.argsort(-counts[rows], kind="stable")[:MAX_OFFERED_TERMS]]
        values = self._vocabulary.values
        words = zip(values[first_codes[rows]], values[second_codes[rows]], strict=True)
        return list(dict.fromkeys(f"{TERM_CATEGORY}:{format_term(pair)}" for pair in words))


def find_restatements(vocabulary: Vocabulary, incidence: Incidence) -> csr_array:
    """Return a symmetric matrix that is positive where an attribute repeats a word of a field.

    That "fracture" occurs in the reports with ``diagnosis:fracture`` is true by definition.
    """
    field_codes = np.flatnonzero(incidence.shared_resource_counts > 1)
    shape = len(vocabulary), len(vocabulary)
    if not len(field_codes):
        return csr_array(shape, dtype=np.int32)
    values = pd.Series(vocabulary.values[field_codes], field_codes)
    words = pd.concat([values, values.str.split(r"\W+", regex=True).explode().astype("str")])
    lengths = range(_MIN_STEM_LENGTH, _MAX_STEM_LENGTH + 1)
    field_stems = pd.concat(words.str[:length] for length in lengths).rename("stem")
    local_codes = np.flatnonzero(incidence.is_local & (incidence.counts > 1))
    local_stems = pd.Series(vocabulary.values[local_codes], local_codes).str[:_MAX_STEM_LENGTH]
    field_table = field_stems.reset_index(name="stem").drop_duplicates()
    matches = field_table.merge(local_stems.reset_index(name="stem"), on="stem")
    rows, columns = matches[["index_x", "index_y"]].to_numpy().T
    matrix = build_matrix_from_cells(rows, columns, shape)
    return matrix + matrix.T


def _find_peaks(pairs: pd.DataFrame, shape: tuple[int, int]) -> csr_array:
    """Return the count of each ordered pair's most frequent distance."""
    first_codes, second_codes, distances, counts = (pairs[name].to_numpy() for name in pairs)
    pair_keys = first_codes.astype(np.int64) * shape[1] + second_codes
    # The rows are sorted, so a pair is a run. Its contiguous distances count as one phrasing.
    is_new_phrasing = (np.diff(pair_keys, prepend=-1) != 0) | (distances > _CONTIGUOUS_DISTANCE)
    phrasing_starts = np.flatnonzero(is_new_phrasing)
    pair_starts, _ = find_runs(pair_keys[phrasing_starts])
    phrasing_counts = np.add.reduceat(counts, phrasing_starts)
    rows = phrasing_starts[pair_starts]
    peaks = np.maximum.reduceat(phrasing_counts, pair_starts)
    return csr_array((peaks, (first_codes[rows], second_codes[rows])), shape=shape)
