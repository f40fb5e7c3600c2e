"""The pairs whose counts differ most between two corpora, without counting every pair."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from workbench.core.arrays import NO_INDEX, BoolArray, IntArray
from workbench.core.validation import OneOrMany, validate_count
from workbench.index.cooccurrence import ItemsetCounts, count_pairs, select_cells
from workbench.index.incidence import Incidence
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.itemsets import SupportThreshold
from workbench.index.sparse import build_matrix_from_cells
from workbench.queries.top_k import rank_blocks

#: Attributes in the first round of `_iter_count_changes`. Each round has three times more.
_FIRST_ROUND_SIZE = 64


def rank_pair_changes(
    before: IndexedCorpus, after: IndexedCorpus, top: int, category: OneOrMany | None
) -> pd.DataFrame:
    """Return the `top` pairs by the absolute change in their count.

    The columns are `a`, `b`, `before`, `after` and `change`.
    """
    top = validate_count("top", top)
    vocabulary = before.vocabulary.merge_names(after.vocabulary)
    names, candidate_mask = vocabulary.names, vocabulary.match_categories(category)
    incidences = [_align_columns(corpus, names, candidate_mask) for corpus in (before, after)]
    resource_ids = [corpus.resource_table["resource"] for corpus in (before, after)]
    all_ids = pd.Index(pd.concat(resource_ids).unique())
    old_rows, new_rows = _align_changed_rows(
        incidences, list(map(all_ids.get_indexer, resource_ids))
    )
    threshold = SupportThreshold(1)

    def raise_threshold(change: float, members: IntArray) -> None:
        threshold.count = int(change)

    changes = _iter_count_changes(old_rows, new_rows, threshold)
    members = rank_blocks(changes, 2, lambda block: block.counts, top, on_cutoff=raise_threshold)[0]
    old_counts, new_counts = (
        count_pairs(incidence, members, exact_resources=False).counts for incidence in incidences
    )
    return pd.DataFrame(
        {
            "a": names[members[:, 0]],
            "b": names[members[:, 1]],
            "before": old_counts,
            "after": new_counts,
            "change": new_counts - old_counts,
        }
    )


def _align_columns(corpus: IndexedCorpus, names: pd.Index, candidate_mask: BoolArray) -> Incidence:
    """Return the incidence of `corpus` with a column per name, empty outside `candidate_mask`."""
    codes = names.get_indexer(corpus.vocabulary.names)
    return corpus.incidence.relabel_codes(
        np.where(candidate_mask[codes], codes, NO_INDEX), len(names)
    )


def _align_changed_rows(
    incidences: list[Incidence], resource_numbers: list[IntArray]
) -> list[csr_array]:
    """Return, for both sides, the observations that the other lacks, as matrices of one shape.

    The n-th changed observation of a resource has the same row on both sides, so that the
    difference of the matrices is sparse.
    """
    # A random linear hash identifies the attribute set of an observation.
    weights = np.random.default_rng(0).integers(1 << 62, size=incidences[0].local.shape[1])
    old_hashes, new_hashes = (
        _number_repeats(side.local @ weights + (side.shared @ weights)[side.resource_rows])
        for side in incidences
    )
    changed_rows = [
        np.flatnonzero(~old_hashes.isin(new_hashes)),
        np.flatnonzero(~new_hashes.isin(old_hashes)),
    ]
    row_keys = [
        _number_repeats(numbers[side.resource_rows[rows]])
        for side, rows, numbers in zip(incidences, changed_rows, resource_numbers, strict=True)
    ]
    all_keys = row_keys[0].union(row_keys[1], sort=False)
    matrices = []
    for side, rows, keys in zip(incidences, changed_rows, row_keys, strict=True):
        shape = len(all_keys), len(keys)
        scatter = build_matrix_from_cells(all_keys.get_indexer(keys), np.arange(len(keys)), shape)
        matrices.append(scatter @ (side.local[rows] + side.shared[side.resource_rows[rows]]))
    return matrices


def _number_repeats(keys: IntArray) -> pd.Index:
    """Return distinct keys, such that the n-th repeat of a key is the same on both sides."""
    repeat_numbers = pd.Series(keys).groupby(keys, sort=False).cumcount().to_numpy()
    return pd.Index(keys + (repeat_numbers << 32))


def _iter_count_changes(
    old: csr_array, new: csr_array, threshold: SupportThreshold
) -> Iterator[ItemsetCounts]:
    """Yield the entries of ``abs(new.T @ new - old.T @ old)`` that reach `threshold`.

    A pair changes by no more than either member occurs in these rows. So attributes are taken in
    rounds by descending frequency, until none can reach the threshold.
    """
    bounds = np.maximum(old.sum(axis=0), new.sum(axis=0))
    order = np.argsort(-bounds, kind="stable").astype(np.int32)
    start, round_size = 0, _FIRST_ROUND_SIZE
    while start < len(order) and bounds[order[start]] >= threshold.count:
        codes = order[: start + round_size]
        codes = codes[bounds[codes] >= threshold.count]
        old_columns, new_columns = old[:, codes], new[:, codes]
        difference = new_columns - old_columns
        # The same difference of products, at a cost that depends only on the changed cells.
        changes = difference[:, start:].T @ new_columns + old_columns[:, start:].T @ difference
        pairs = select_cells(abs(changes).tocsr(), threshold.count, start)
        pairs = pairs.take_rows(pairs.members[:, 1] < pairs.members[:, 0])
        yield pairs._replace(members=np.sort(codes[pairs.members], axis=1))
        start, round_size = start + round_size, round_size * 3
