"""Pairs of a collection that is counted one partition at a time, perhaps on a cluster.

Counts add up over resources, and so over partitions. One pass sums the marginals, which rules out
the attributes that are too rare for any requested pair. The next sums each partition's pairs of
the others. If that sum outgrows `MAX_CELLS`, its last rows are deferred to further passes.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial, reduce
from itertools import batched

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from workbench.core.arrays import BoolArray
from workbench.core.batching import iter_batch_slices
from workbench.core.executors import map_ordered
from workbench.core.frames import Frames
from workbench.core.validation import OneOrMany
from workbench.index.cooccurrence import BLOCK_CELLS, ItemsetCounts, select_cells
from workbench.index.incidence import Incidence
from workbench.index.incidence_builder import build_incidence
from workbench.index.index_builder import build_corpus_index
from workbench.index.itemsets import SupportThreshold
from workbench.index.vocabulary import Vocabulary
from workbench.queries.itemset_query import ItemsetQuery, build_itemset_frame, resolve_categories
from workbench.queries.itemset_scores import Marginals, build_pair_tables
from workbench.queries.top_k import COUNT_COLUMNS, rank_blocks, validate_ranking_options

#: Distinct pairs that one pass may hold. Each takes 12 bytes, and three times that while adding.
MAX_CELLS = 30_000_000
#: Partitions that are submitted at a time, since each result may be large.
_SUBMIT_BATCH_SIZE = 16


@dataclass(frozen=True)
class PartitionedCorpus[P]:
    """A collection whose partitions are counted independently.

    Attributes
    ----------
    iter_partitions
        Returns a new iterator of picklable partitions, each of whole resources.
    read_frames
        Returns the frames of a partition, which need no texts. It runs in a worker.
    executor
        Where to count, or None for this process.
    """

    iter_partitions: Callable[[], Iterable[P]]
    read_frames: Callable[[P], Frames]
    executor: Executor | None

    def map_partitions[R](self, function: Callable[[Incidence, pd.Index], R]) -> Iterator[R]:
        """Yield the result of `function` for the incidence and names of each partition."""
        task = partial(_apply_to_partition, function, self.read_frames)
        for batch in batched(self.iter_partitions(), _SUBMIT_BATCH_SIZE, strict=False):
            yield from map_ordered(task, batch, self.executor)


def rank_partitioned_pairs(
    corpus: PartitionedCorpus,
    *,
    category: OneOrMany | None,
    between: Sequence[str] | None,
    min_count: int,
    sort: str,
    top: int | None,
    max_rows: int,
) -> pd.DataFrame:
    """Return the table that `Corpus.pairs` returns for the same keywords."""
    validate_ranking_options(min_count, sort, top)
    vocabulary, marginals = _sum_marginals(corpus)
    candidate_mask, category_codes = resolve_categories(vocabulary, 2, category, between)
    column_categories = vocabulary.categories.categories[category_codes].tolist()

    def compute_values(pairs: ItemsetCounts) -> np.ndarray:
        if sort in COUNT_COLUMNS:
            return pairs.counts if sort == "count" else pairs.resource_counts
        return build_pair_tables(marginals, pairs).compute_score(sort)

    def rank_pairs(mask: BoolArray, threshold: int) -> ItemsetCounts:
        mask = mask & (marginals.counts >= threshold)
        blocks = _iter_summed_pairs(corpus, vocabulary.names, mask, column_categories, threshold)
        return rank_blocks(blocks, 2, compute_values, top, max_rows=max_rows)

    threshold = max(min_count, 1)
    if top and sort in COUNT_COLUMNS:
        # The pairs of the most frequent attributes are cheap to count, and bound the cutoff.
        by_category = pd.Series(marginals.counts).groupby(vocabulary.categories.codes)
        ranks = by_category.rank("first", ascending=False).to_numpy()
        seed_pairs = rank_pairs(candidate_mask & (ranks <= 10 + math.isqrt(2 * top)), threshold)
        if len(seed_pairs.members) == top:
            threshold = max(threshold, int(compute_values(seed_pairs)[-1]))
    pairs = rank_pairs(candidate_mask, threshold)
    scores = build_pair_tables(marginals, pairs).compute_columns()
    return build_itemset_frame(vocabulary.names, pairs, scores)


def _apply_to_partition[P, R](
    function: Callable[[Incidence, pd.Index], R],
    read_frames: Callable[[P], Frames],
    partition: P,
) -> R:
    index = build_corpus_index(read_frames(partition))
    return function(build_incidence(index), index.names)


def _sum_marginals(corpus: PartitionedCorpus) -> tuple[Vocabulary, Marginals]:
    table = pd.DataFrame(index=pd.Index([], dtype="str"), columns=Marginals._fields[:3], dtype=int)
    totals = np.zeros(2, int)
    for results in batched(
        corpus.map_partitions(_count_marginals), _SUBMIT_BATCH_SIZE, strict=False
    ):
        partition_tables, partition_totals = zip(*results, strict=True)
        table = pd.concat([table, *partition_tables]).groupby(level=0).sum()
        totals += np.sum(partition_totals, axis=0)
    counts, resource_counts, field_counts = table.to_numpy().T
    marginals = Marginals(counts, resource_counts, field_counts > 0, *totals.tolist())
    return Vocabulary(table.index), marginals


def _count_marginals(incidence: Incidence, names: pd.Index) -> tuple[pd.DataFrame, tuple[int, int]]:
    """Return the per-attribute marginals of one partition, and its two totals."""
    marginals = Marginals.from_incidence(incidence)
    columns = dict(zip(Marginals._fields[:3], marginals, strict=False))
    return pd.DataFrame(columns, names, dtype=int), marginals[3:]


def _iter_summed_pairs(
    corpus: PartitionedCorpus,
    all_names: pd.Index,
    attribute_mask: BoolArray,
    between: list[str],
    min_count: int,
) -> Iterator[ItemsetCounts]:
    """Yield the pairs of `attribute_mask` whose sum over all partitions reaches `min_count`."""
    codes = np.flatnonzero(attribute_mask).astype(np.int32)
    names, first_row = all_names[codes], 0
    if not set(between) <= set(Vocabulary(names).categories.categories):
        return
    while first_row < len(names):
        total = csr_array((len(names) - first_row, len(names)), dtype=np.int64)
        count_partition = partial(_count_pairs, names, between, first_row, MAX_CELLS)
        total = reduce(partial(_add_rows, MAX_CELLS), corpus.map_partitions(count_partition), total)
        for rows in iter_batch_slices(np.diff(total.indptr), BLOCK_CELLS):
            pairs = select_cells(total[rows], min_count, first_row + rows.start)
            yield pairs._replace(members=codes[pairs.members])
        first_row += total.shape[0]


def _count_pairs(
    names: pd.Index,
    between: list[str],
    first_row: int,
    max_cells: int,
    incidence: Incidence,
    partition_names: pd.Index,
) -> csr_array:
    """Return one partition's packed counts of the pairs of `names`, for `a` from `first_row` on."""
    incidence = incidence.relabel_codes(names.get_indexer(partition_names), len(names))
    vocabulary = Vocabulary(names)
    candidate_mask, category_codes = resolve_categories(vocabulary, 2, None, between or None)
    anchor_mask = np.arange(len(names)) >= first_row
    if between:
        anchor_mask &= vocabulary.match_categories(between[0])
    else:
        candidate_mask = anchor_mask
    query = ItemsetQuery(incidence, vocabulary, 2, candidate_mask, category_codes)
    shape = len(names) - first_row, len(names)
    total = csr_array(shape, dtype=np.int64)
    for pairs in query.iter_pairs(SupportThreshold(1), anchor_mask=anchor_mask):
        pairs = pairs.take_rows(anchor_mask[pairs.members[:, 0]])
        cells = pairs.members[:, 0] - first_row, pairs.members[:, 1]
        total = _add_rows(max_cells, total, csr_array((pairs.pack_counts(), cells), shape))
    return total


def _add_rows(max_cells: int, left: csr_array, right: csr_array) -> csr_array:
    """Return the sum of the rows that both have, without the last ones if over `max_cells`."""
    row_count = min(left.shape[0], right.shape[0])
    left, right = (
        matrix if matrix.shape[0] == row_count else matrix[:row_count] for matrix in (left, right)
    )
    total = left + right
    if total.nnz <= max_cells:
        return total
    return total[: max(1, np.searchsorted(total.indptr, max_cells * 3 // 4) - 1)]
