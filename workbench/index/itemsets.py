"""Enumerating the pairs or triples that reach a support threshold, in blocks.

Attributes are ordered by descending frequency, and each set is found once, from its last member:
its anchor. The most frequent sets therefore come first, and a top-k ranking raises the threshold
as they arrive. Triples are the pairs of a projected database, as in the Eclat algorithm.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.batching import iter_batch_slices
from workbench.index import cooccurrence
from workbench.index.cooccurrence import ItemsetCounts, complete_resource_counts, iter_cooccurrences
from workbench.index.incidence import Incidence
from workbench.index.pair_table import get_cached_pair_table
from workbench.index.sparse import (
    build_binary_matrix,
    build_grouping_matrix,
    factorize_codes,
    find_runs,
    get_cell_rows,
)

#: Anchors in the first round, all of whose triples may be scored. Each round has three times more.
FIRST_ROUND_SIZE = 80
#: Above this threshold few triples survive, so it is cheaper to count their resources afterwards.
_DEFERRED_RESOURCES_THRESHOLD = 5

#: Returns a mask of the pairs to retain.
type PairFilter = Callable[[ItemsetCounts], BoolArray]


@dataclass
class SupportThreshold:
    """The count that a set must reach. One that only equals it must not sort after `tie_limit`.

    A set must also have none of `excluded_codes`. All three may tighten during an enumeration.
    """

    count: int
    tie_limit: IntArray | None = None
    excluded_codes: Sequence[int] = ()

    def match_itemsets(self, counts: IntArray, members: IntArray) -> BoolArray:
        """Return a mask of the sets that reach the threshold."""
        if self.tie_limit is None:
            return counts >= self.count
        # A lexicographic `members <= tie_limit`, from the last column to the first.
        wins_tie = np.ones(len(counts), bool)
        for codes, limit in zip(members.T[::-1], self.tie_limit[::-1], strict=True):
            wins_tie = (codes < limit) | ((codes == limit) & wins_tie)
        return counts + wins_tie > self.count


def iter_pairs(
    incidence: Incidence,
    threshold: SupportThreshold,
    anchor_mask: BoolArray,
    partner_mask: BoolArray,
    *,
    exact_resources: bool = True,
) -> Iterator[ItemsetCounts]:
    """Yield the pairs with one member in `anchor_mask` and the other in either mask.

    The anchor is the first member, and all pairs of one anchor are consecutive in one block.
    `exact_resources` is that of `iter_cooccurrences`.
    """
    counts = incidence.counts
    codes = np.flatnonzero((anchor_mask | partner_mask) & (counts >= threshold.count))
    # Fields come first, so that sets of fields alone are counted by resource and not by segment.
    sort_keys = -counts[codes], ~incidence.is_field[codes], anchor_mask[codes]
    codes = codes[np.lexsort(sort_keys)].astype(np.int32)
    start, round_size = np.count_nonzero(~anchor_mask[codes]), FIRST_ROUND_SIZE
    while start < len(codes):
        earlier_codes, anchors = (
            subset[(counts[subset] >= threshold.count) & ~np.isin(subset, threshold.excluded_codes)]
            for subset in (codes[:start], codes[start : start + round_size])
        )
        start, round_size = start + round_size, round_size * 3
        if not len(anchors):
            continue
        partners = np.append(earlier_codes, anchors)
        table = get_cached_pair_table(incidence, partners, threshold.count)
        for pairs in iter_cooccurrences(
            incidence.take_columns(anchors),
            incidence.take_columns(partners),
            min_count=threshold.count,
            exact_resources=exact_resources,
            local_counts=None if exact_resources or table is None else table[anchors][:, partners],
        ):
            pairs = pairs.take_rows(pairs.members[:, 1] < pairs.members[:, 0] + len(earlier_codes))
            rows, columns = pairs.members.T
            yield pairs._replace(members=np.column_stack([anchors[rows], partners[columns]]))


def iter_triples(
    incidence: Incidence,
    threshold: SupportThreshold,
    anchor_mask: BoolArray,
    partner_mask: BoolArray,
    pair_filter: PairFilter,
) -> Iterator[ItemsetCounts]:
    """Yield the triples with one member in `anchor_mask` and the others in either mask.

    A triple is skipped if `pair_filter` rejects its anchor with either other member. Like
    `threshold`, the filter may become stricter between blocks.
    """

    def prune_pairs(pairs: ItemsetCounts) -> ItemsetCounts:
        return _select_extensible_pairs(pairs.take_rows(pair_filter(pairs)), threshold)

    all_pairs = iter_pairs(incidence, threshold, anchor_mask, partner_mask, exact_resources=False)
    for pairs in map(prune_pairs, all_pairs):
        if not len(pairs.members):
            continue
        starts, lengths = find_runs(pairs.members[:, 0])
        partner_count = len(factorize_codes(pairs.members[:, 1])[0])
        costs = np.add.reduceat(pairs.counts, starts, dtype=np.int64) + partner_count
        for anchors in iter_batch_slices(costs, cooccurrence.BLOCK_CELLS):
            start = starts[anchors.start]
            members = prune_pairs(
                pairs.take_rows(slice(start, start + lengths[anchors].sum()))
            ).members
            if len(members):
                yield from _extend_pairs(incidence, members, threshold.count)


def _extend_pairs(incidence: Incidence, pairs: IntArray, min_count: int) -> Iterator[ItemsetCounts]:
    """Yield the triples that are the union of two of `pairs` with the same anchor."""
    projection = _project_pairs(incidence, pairs)
    defers_resources = min_count > _DEFERRED_RESOURCES_THRESHOLD
    for block in iter_cooccurrences(
        projection, projection, min_count=min_count, exact_resources=not defers_resources
    ):
        block = block.take_rows(block.members[:, 0] < block.members[:, 1])
        if defers_resources:
            block = complete_resource_counts(projection, block)
        first_pairs, second_pairs = block.members.T
        yield block._replace(members=np.column_stack([pairs[first_pairs], pairs[second_pairs, 1]]))


def _select_extensible_pairs(pairs: ItemsetCounts, threshold: SupportThreshold) -> ItemsetCounts:
    """Return the pairs that could be part of a triple that reaches `threshold`."""
    if not len(pairs.members):
        return pairs
    starts, lengths = find_runs(pairs.members[:, 0])
    # A pair's best chance to win a tie is with the lowest code among its anchor's partners.
    lowest_partners = np.repeat(np.minimum.reduceat(pairs.members[:, 1], starts), lengths)
    lowest_triples = np.sort(np.column_stack([pairs.members, lowest_partners]), axis=1)
    has_second_partner = np.repeat(lengths > 1, lengths)
    return pairs.take_rows(
        threshold.match_itemsets(pairs.counts, lowest_triples) & has_second_partner
    )


def _project_pairs(incidence: Incidence, pairs: IntArray) -> Incidence:
    """Return the projected database, whose attributes are the (anchor, partner) `pairs`.

    It has one row per (anchor, observation that contains it), and one resource per (anchor,
    resource that contains it). So two pairs co-occur only if they share their anchor.
    """
    anchors, anchor_indices = factorize_codes(pairs[:, 0])
    partners, partner_indices = factorize_codes(pairs[:, 1])
    left, right = incidence.take_columns(anchors), incidence.take_columns(partners)
    # Of shape (anchors, partners): each pair's column plus 1, or 0 where there is no pair.
    pair_numbers = np.zeros((len(anchors), len(partners)), np.int32)
    pair_numbers[anchor_indices, partner_indices] = np.arange(1, len(pairs) + 1)

    def project_level(postings: csr_array, partner_matrix: csr_array) -> csr_array:
        """Return one row per cell of `postings`, with the pairs of its anchor in that row."""
        rows = partner_matrix[postings.indices]
        cell_anchors = np.repeat(np.arange(len(anchors)), np.diff(rows.indptr[postings.indptr]))
        rows.data = pair_numbers.ravel().take(cell_anchors * len(partners) + rows.indices)
        rows.eliminate_zeros()
        return build_binary_matrix(rows.data - 1, rows.indptr, len(pairs))

    observation_postings, resource_postings = left.local_by_attribute, left.count_by_resource()
    resource_count = len(left.resource_sizes)
    if left.shared.nnz:
        # A field is expanded to its resources' observations only if it has a segment-level partner.
        has_local_partner = np.bincount(anchor_indices, right.is_local[partner_indices]) > 0
        field_postings = diags_array(has_local_partner, dtype=np.int32) @ left.shared_by_attribute
        observations_by_resource = build_grouping_matrix(left.resource_rows, resource_count)
        observation_postings = observation_postings + field_postings @ observations_by_resource
        observation_postings.sort_indices()
    stride = np.int64(resource_count)
    resource_keys = get_cell_rows(resource_postings) * stride + resource_postings.indices
    row_resources = left.resource_rows[observation_postings.indices]
    row_keys = get_cell_rows(observation_postings) * stride + row_resources
    return Incidence(
        project_level(observation_postings, right.local),
        project_level(resource_postings, right.shared),
        np.searchsorted(resource_keys, row_keys),
        resource_postings.data.astype(np.int64),
    )
