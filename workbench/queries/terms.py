"""Multi-word terms: finding those that recur, and counting each as one attribute."""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX, BoolArray, IntArray, concatenate_ranges
from workbench.core.attribute_names import normalize_value
from workbench.core.errors import WorkbenchError, WorkbenchWarning
from workbench.core.formatting import format_count
from workbench.core.validation import OneOrMany, as_list
from workbench.index.corpus_index import CONTINUATION_CODE
from workbench.index.derivation import extend_vocabulary, format_step, replace_index
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.queries.support import choose_default_support
from workbench.queries.top_k import validate_ranking_options
from workbench.queries.word_categories import (
    HEAD_CATEGORIES,
    KEYWORD_CATEGORIES,
    MODIFIER_CATEGORIES,
    TERM_CATEGORY,
    match_any_category,
)

#: The most words in a term that `find_terms` proposes.
MAX_TERM_WORDS = 4
#: The least share of its rarest word's occurrences that a term must account for.
MIN_COHESION = 0.08
#: The least share of both shorter terms within it that a term of three or more words must have.
MIN_EXTENSION_SHARE = 0.1
_NEGATION_PREFIX = re.compile(r"(?:no|not) ")


class NGrams(NamedTuple):
    """Runs of adjacent keywords. Each is ``lengths[i]`` occurrences from ``starts[i]`` on.

    ``names[numbers[i]]`` is its text.
    """

    starts: IntArray
    lengths: IntArray
    numbers: IntArray
    names: pd.Index

    def take_rows(self, rows: np.ndarray) -> NGrams:
        """Return the runs at `rows`, which may be a mask."""
        return NGrams(self.starts[rows], self.lengths[rows], self.numbers[rows], self.names)


def find_terms(
    corpus: IndexedCorpus,
    *,
    category: OneOrMany | None = None,
    min_count: int | None = None,
    top: int | None = None,
) -> pd.DataFrame:
    """List the recurring multi-word terms, such as "power line", most frequent first.

    A term is two to four adjacent adjectives and nouns that end in a noun. Its words are written
    as their attributes are, so "power lines" counts as "power line". Where terms overlap, the
    longer one counts, or else the more frequent.

    Parameters
    ----------
    category
        One or several. Every word of a term is in them.
    min_count
        The least number of occurrences. By default it grows with the corpus, from 3.
    top
        Keep this many rows.

    Returns
    -------
    DataFrame
        `term`, its `count` and `resources` as in ``join_terms()``, and `cohesion`: the share of
        the occurrences of its rarest word that are in the term. `join_terms` accepts this frame.

    Raises
    ------
    WorkbenchError
        If a category is unknown, or `min_count` or `top` is not a count.

    Examples
    --------
    >>> text = "The power line fell. A crane hit two power lines. Ada saw the power line."
    >>> ingest([Document("a", text)]).find_terms()
             term  count  resources  cohesion
    0  power line      3          1       1.0
    """
    validate_ranking_options(min_count or 0, "count", top)
    min_count = min_count or max(3, choose_default_support(len(corpus.row_mapping.observations)))
    cohesion = _propose_terms(corpus, corpus.vocabulary.match_categories(category), min_count)
    matches = _match_terms(corpus, cohesion.index)
    # A candidate that occurs only inside longer ones is no term. Dropping it frees its words.
    while True:
        totals = _count_terms(corpus, _resolve_overlaps(matches))
        is_frequent = (totals["count"] >= min_count).to_numpy()
        if is_frequent[matches.numbers].all():
            break
        matches = matches.take_rows(is_frequent[matches.numbers])
    table = totals.assign(term=matches.names, cohesion=cohesion.to_numpy())[is_frequent]
    table = table.sort_values(["count", "term"], ascending=[False, True], ignore_index=True)
    return table[["term", "count", "resources", "cohesion"]][:top]


def join_terms[C: IndexedCorpus](corpus: C, terms: pd.DataFrame | OneOrMany | None = None) -> C:
    """Count each occurrence of a term as one `term:` attribute, in place of its words.

    Parameters
    ----------
    terms
        A frame with a `term` column, or strings. The default is ``find_terms()``. The words of a
        term are adjacent keywords, written as their attributes are. A warning counts the terms that
        never occur.

    Returns
    -------
    Corpus
        In which the words still count wherever they occur outside a term.

    Raises
    ------
    WorkbenchError
        If `terms` is a frame without a `term` column.

    Examples
    --------
    >>> joined = ingest([Document("a", "A crane hit the power lines.")]).join_terms("power line")
    >>> joined.frequencies()["attribute"].tolist()
    ['noun:crane', 'term:power line', 'verb:hit']
    """
    names = _parse_terms(find_terms(corpus) if terms is None else terms)
    step = format_step("join_terms", *([] if terms is None else [names.tolist()]))
    matches = _match_terms(corpus, names)
    if len(unmatched := names.delete(np.unique(matches.numbers))):
        warnings.warn(
            f"{format_count(len(unmatched), 'term')} matched no adjacent keywords, such as "
            f"{unmatched[0]!r}. Write each word as its attribute is: 'line', not 'lines'.",
            WorkbenchWarning,
            stacklevel=2,
        )
    matches = _resolve_overlaps(matches)
    derived = extend_vocabulary(corpus, f"{TERM_CATEGORY}:" + names, step)
    term_codes = derived.vocabulary.names.get_indexer(f"{TERM_CATEGORY}:" + names)
    codes = derived.index.codes.copy()
    codes[concatenate_ranges(matches.starts, matches.lengths)] = CONTINUATION_CODE
    codes[matches.starts] = term_codes[matches.numbers]
    return replace_index(derived, replace(derived.index, codes=codes))


def format_term(words: Sequence[str]) -> str:
    """Return the values `words` as a term. The negation of the last is that of the whole.

    >>> format_term(["fall", "no protection"])
    'no fall protection'
    """
    negation = match[0] if (match := _NEGATION_PREFIX.match(words[-1])) else ""
    return negation + " ".join([*words[:-1], words[-1].removeprefix(negation)])


def _parse_terms(terms: pd.DataFrame | OneOrMany) -> pd.Index:
    """Return the distinct, normalized values of the `terms` argument."""
    if isinstance(terms, pd.DataFrame):
        if "term" not in terms.columns:
            raise WorkbenchError(f"terms needs a column 'term', not {terms.columns.tolist()}.")
        terms = terms["term"].dropna()
    values = (
        normalize_value(str(term)).removeprefix(f"{TERM_CATEGORY}:") for term in as_list(terms)
    )
    return pd.Index([value for value in values if value], dtype="str").unique()


def _iter_ngrams(
    corpus: IndexedCorpus, is_word: BoolArray, max_length: int, min_count: int
) -> Iterable[tuple[IntArray, IntArray, IntArray]]:
    """Yield, for each length from 2, the runs of adjacent occurrences in the mask `is_word`.

    Each item has the first occurrence of each run, its number, and the distinct runs' codes in
    the shape (numbers, length). As in Apriori, only a run that reaches `min_count` is extended.
    """
    index = corpus.index
    # Whether each occurrence directly follows a word, with an extra element for the array's end.
    is_next_word = np.zeros(len(is_word) + 1, bool)
    is_next_word[1:-1] = is_word[1:] & is_word[:-1] & (index.gaps[1:] <= 1)
    starts = np.flatnonzero(is_next_word) - 1
    numbers = index.codes[starts].astype(np.int64)
    for length in range(2, max_length + 1):
        is_extensible = is_next_word[starts + length - 1]
        starts, numbers = starts[is_extensible], numbers[is_extensible]
        keys = numbers * len(index.names) + index.codes[starts + length - 1]
        numbers = pd.factorize(keys)[0]
        is_frequent = np.bincount(numbers)[numbers] >= min_count
        starts, (numbers, distinct) = starts[is_frequent], pd.factorize(numbers[is_frequent])
        examples = np.empty(len(distinct), np.int64)
        examples[numbers] = starts
        yield starts, numbers, index.codes[examples[:, None] + np.arange(length)]


def _match_occurrences(corpus: IndexedCorpus, attribute_mask: BoolArray) -> BoolArray:
    """Return a mask of the occurrences of `attribute_mask`."""
    # The two extra elements are for the negative codes.
    return np.append(attribute_mask, [False, False])[corpus.index.codes]


def _format_ngrams(corpus: IndexedCorpus, codes: IntArray) -> pd.Index:
    words = corpus.vocabulary.values[codes.ravel()].to_numpy(object).reshape(codes.shape)
    return pd.Index(list(map(format_term, words.tolist())), dtype="str")


def _propose_terms(corpus: IndexedCorpus, category_mask: BoolArray, min_count: int) -> pd.Series:
    """Return the cohesion of each candidate term, indexed by its text."""
    index, vocabulary = corpus.index, corpus.vocabulary
    is_head = match_any_category(vocabulary, HEAD_CATEGORIES)
    is_negated = np.asarray(vocabulary.values.str.match(_NEGATION_PREFIX.pattern))
    is_word = _match_occurrences(
        corpus, category_mask & match_any_category(vocabulary, MODIFIER_CATEGORIES)
    )
    is_word &= np.repeat(corpus.row_mapping.rows != NO_INDEX, index.occurrence_counts)
    word_counts = np.bincount(index.codes[is_word], minlength=len(vocabulary))
    candidates = []
    shorter_counts: dict[tuple[int, ...], int] = {}
    for _, numbers, codes in _iter_ngrams(corpus, is_word, MAX_TERM_WORDS, min_count):
        counts, ngrams = np.bincount(numbers), list(map(tuple, codes.tolist()))
        cohesion = counts / word_counts[codes].min(axis=1)
        is_term = is_head[codes[:, -1]] & ~is_negated[codes[:, :-1]].any(axis=1)
        is_term &= (cohesion >= MIN_COHESION) & (codes[:, 1:] != codes[:, :-1]).all(axis=1)
        if codes.shape[1] > 2:
            part_counts = [
                max(shorter_counts[ngram[1:]], shorter_counts[ngram[:-1]]) for ngram in ngrams
            ]
            is_term &= counts >= MIN_EXTENSION_SHARE * np.array(part_counts)
        shorter_counts = dict(zip(ngrams, counts.tolist(), strict=True))
        candidates.append(pd.Series(cohesion[is_term], _format_ngrams(corpus, codes[is_term])))
    return pd.concat(candidates).groupby(level=0).max()


def _match_terms(corpus: IndexedCorpus, names: pd.Index) -> NGrams:
    """Return every run of adjacent keywords that spells one of `names`. Runs may overlap."""
    vocabulary, term_words = corpus.vocabulary, [name.split() for name in names]
    # Only an attribute whose last word is in some term can be part of one.
    last_words = vocabulary.values.str.replace(r".* ", "", regex=True)
    attribute_mask = match_any_category(vocabulary, KEYWORD_CATEGORIES)
    attribute_mask &= last_words.isin({word for words in term_words for word in words})
    is_word = _match_occurrences(corpus, attribute_mask)
    blocks = []
    for starts, numbers, codes in _iter_ngrams(corpus, is_word, max([2, *map(len, term_words)]), 1):
        numbers = names.get_indexer(_format_ngrams(corpus, codes))[numbers]
        block = np.stack([starts, np.full(len(starts), codes.shape[1]), numbers])
        blocks.append(block[:, numbers != NO_INDEX])
    starts, lengths, numbers = np.concatenate(blocks, axis=1)
    return NGrams(starts, lengths, numbers, names)


def _resolve_overlaps(matches: NGrams) -> NGrams:
    """Return disjoint `matches`, greedily: the longest first, then the most frequent."""
    frequencies = np.bincount(matches.numbers)[matches.numbers]
    matches = matches.take_rows(np.lexsort((matches.starts, -frequencies, -matches.lengths)))
    # One cell per word of each match. A match is selected once it is the first undecided match on
    # all of its words, and rejected once one of its words is in a selected match.
    words, distinct_words = pd.factorize(concatenate_ranges(matches.starts, matches.lengths))
    cell_matches = np.repeat(np.arange(len(matches.starts)), matches.lengths)
    is_selected = np.zeros(len(matches.starts), bool)
    while len(words):
        first_matches = np.full(len(distinct_words), len(is_selected))
        np.minimum.at(first_matches, words, cell_matches)
        is_blocked, is_decided = np.zeros((2, len(is_selected)), bool)
        is_blocked[cell_matches[first_matches[words] != cell_matches]] = True
        is_selected[cell_matches[~is_blocked[cell_matches]]] = True
        is_decided[cell_matches[is_selected[first_matches[words]]]] = True
        is_open = ~is_decided[cell_matches]
        words, cell_matches = words[is_open], cell_matches[is_open]
    return matches.take_rows(is_selected)


def _count_terms(corpus: IndexedCorpus, matches: NGrams) -> pd.DataFrame:
    """Return the `count` and `resources` of each of ``matches.names`` in `corpus`."""
    observations = np.searchsorted(corpus.index.occurrence_offsets, matches.starts, "right") - 1
    table = pd.DataFrame(
        {
            "count": corpus.row_mapping.rows[observations],
            "resources": corpus.index.resource_rows[observations],
        },
        matches.numbers,
    )
    totals = table[table["count"] != NO_INDEX].groupby(level=0).nunique()
    return totals.reindex(range(len(matches.names)), fill_value=0)
