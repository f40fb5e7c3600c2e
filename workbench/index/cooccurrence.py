"""Counting pairs as the sparse product of two incidences, in blocks of bounded size."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.batching import iter_batch_slices
from workbench.index.incidence import Incidence
from workbench.index.pair_table import get_cached_pair_table
from workbench.index.sparse import binarize_matrix, build_binary_matrix, factorize_codes, get_cells
from workbench.index.threads import map_in_threads

#: Multiplications in one block of a product. It bounds the memory of every streaming query.
BLOCK_CELLS = 1_000_000

# A packed cell has its count in the low 32 bits and its resources above, so one sum adds both.
_RESOURCE_UNIT = np.int64(1 << 32)


class ItemsetCounts(NamedTuple):
    """Sets of attributes with their totals. `members` has the shape (sets, size)."""

    members: IntArray
    counts: IntArray
    resource_counts: IntArray

    @classmethod
    def concat_blocks(cls, blocks: Sequence[ItemsetCounts], size: int) -> ItemsetCounts:
        """Return the rows of all `blocks`, whose sets have `size` members."""
        empty = cls(np.empty((0, size), np.int32), np.empty(0, np.int32), np.empty(0, np.int32))
        return cls(*map(np.concatenate, zip(empty, *blocks, strict=True)))

    @classmethod
    def from_packed(cls, members: IntArray, packed_counts: IntArray) -> ItemsetCounts:
        """Return the sets `members` with the totals that `pack_counts` packed."""
        resource_counts = (packed_counts // _RESOURCE_UNIT).astype(np.int32)
        return cls(members, packed_counts.astype(np.int32), resource_counts)

    def pack_counts(self) -> IntArray:
        """Return both totals of each set as one integer, such that sums stay separable."""
        return self.resource_counts * _RESOURCE_UNIT + self.counts

    def take_rows(self, rows: np.ndarray | slice) -> ItemsetCounts:
        """Return the sets at `rows`, which may be a mask."""
        return ItemsetCounts(self.members[rows], self.counts[rows], self.resource_counts[rows])


def iter_cooccurrences(
    left: Incidence,
    right: Incidence,
    *,
    min_count: int = 1,
    exact_resources: bool = True,
    local_counts: csr_array | None = None,
) -> Iterator[ItemsetCounts]:
    """Yield the counts of each column of `left` with each of `right`, in the order of `left`.

    Parameters
    ----------
    exact_resources
        Counting resources more than doubles the work. If False, `resource_counts` omits the
        resources in which both members are segment-level; `complete_resource_counts` adds them.
    local_counts
        The segment-level term of the product, if it is known and `exact_resources` is False.
    """
    for first_row, block in _iter_product_blocks(left, right, exact_resources, local_counts):
        yield select_cells(block, min_count, first_row)


def select_cells(packed_counts: csr_array, min_count: int, first_row: int = 0) -> ItemsetCounts:
    """Return the cells that reach `min_count` as pairs, numbering the rows from `first_row`."""
    cells = np.flatnonzero(packed_counts.data.astype(np.int32) >= max(min_count, 1))
    row_lengths = np.diff(np.searchsorted(cells, packed_counts.indptr))
    rows = np.repeat(np.arange(len(row_lengths), dtype=np.int32) + first_row, row_lengths)
    members = np.column_stack([rows, packed_counts.indices[cells]])
    return ItemsetCounts.from_packed(members, packed_counts.data[cells])


def count_pairs(
    incidence: Incidence, members: IntArray, *, exact_resources: bool = True, min_count: int = 1
) -> ItemsetCounts:
    """Return the totals of the pairs `members`, each of which is known to reach `min_count`."""
    # With a field on the left, or else the rarer member, the product reads fewer observations.
    costs = np.where(incidence.is_local[members], incidence.counts[members], 0)
    is_swapped = costs[:, 0] > costs[:, 1]
    first_codes, second_codes = np.where(is_swapped[:, None], members[:, ::-1], members).T
    packed_counts = np.zeros(len(members), np.int64)
    is_missing = np.ones(len(members), bool)
    table = None if exact_resources else get_cached_pair_table(incidence, members, min_count)
    if table is not None:
        is_missing = incidence.is_field[first_codes] | incidence.is_field[second_codes]
        packed_counts[:] = get_cells(table, first_codes, second_codes)
    if is_missing.any():
        packed_counts[is_missing] = _multiply_pairs(
            incidence, first_codes[is_missing], second_codes[is_missing], exact_resources
        )
    return ItemsetCounts.from_packed(members, packed_counts)


def complete_resource_counts(
    incidence: Incidence, pairs: ItemsetCounts, row_mask: BoolArray | bool = True
) -> ItemsetCounts:
    """Make the `resource_counts` of ``exact_resources=False`` exact in `row_mask`, in place."""
    is_partial = incidence.is_local[pairs.members].all(axis=1) & row_mask
    if np.any(is_partial):
        exact_pairs = count_pairs(incidence, pairs.members[is_partial])
        pairs.resource_counts[is_partial] = exact_pairs.resource_counts
    return pairs


def _multiply_pairs(
    incidence: Incidence, first_codes: IntArray, second_codes: IntArray, exact_resources: bool
) -> IntArray:
    """Return the packed totals of some pairs, from the product of their members' columns."""
    left_codes, rows = factorize_codes(first_codes)
    right_codes, columns = factorize_codes(second_codes)
    left, right = incidence.take_columns(left_codes), incidence.take_columns(right_codes)
    packed_counts = np.zeros(len(rows), np.int64)
    for first_row, block in _iter_product_blocks(left, right, exact_resources, None):
        is_in_block = (rows >= first_row) & (rows < first_row + block.shape[0])
        block.sort_indices()
        block_rows = rows[is_in_block] - first_row
        packed_counts[is_in_block] = get_cells(block, block_rows, columns[is_in_block])
    return packed_counts


def _iter_product_blocks(
    left: Incidence, right: Incidence, exact_resources: bool, local_counts: csr_array | None
) -> Iterator[tuple[int, csr_array]]:
    """Yield the first row and the packed counts of each row block of ``left.T @ right``.

    The product has three terms: segment level by segment level, segment level by resource level,
    and resource level by both. The last two sum over resources rather than observations.
    """
    field_terms = []
    if right.shared.nnz:
        field_terms.append((_pack_resource_counts(left.local_by_resource), right.shared))
    if left.shared.nnz:
        right_by_resource = _pack_resource_counts(right.count_by_resource().T.tocsr())
        field_terms.append((left.shared_by_attribute, right_by_resource))
    if local_counts is None and not (left.is_local.any() and right.is_local.any()):
        local_counts = csr_array((left.shared.shape[1], right.shared.shape[1]), dtype=np.int32)
    if local_counts is None:
        costs = _estimate_row_costs(left.local_by_attribute, right.local)
    else:
        costs = np.diff(local_counts.indptr)
    costs = sum((_estimate_row_costs(*term) for term in field_terms), costs)

    def multiply_rows(rows: slice) -> tuple[int, csr_array]:
        if local_counts is not None:
            block = local_counts[rows]
        elif exact_resources:
            block = _multiply_by_resource(left.local_by_attribute[rows], right)
        else:
            block = left.local_by_attribute[rows] @ right.local
        for left_factor, right_factor in field_terms:
            block = block + left_factor[rows] @ right_factor
        return rows.start, block

    return map_in_threads(multiply_rows, iter_batch_slices(costs, BLOCK_CELLS))


def _estimate_row_costs(left: csr_array, right: csr_array) -> IntArray:
    """Return the multiplications in each row of ``left @ right``."""
    return binarize_matrix(left) @ np.diff(right.indptr).astype(np.int64)


def _multiply_by_resource(postings: csr_array, right: Incidence) -> csr_array:
    """Return ``postings @ right.local`` packed, with each resource adding 1 to its pairs."""
    # Each row is split into one run per resource, multiplied, and summed again.
    run_offsets = right.split_by_resource(postings)
    run_count = len(run_offsets) - 1
    counts_by_run = build_binary_matrix(postings.indices, run_offsets, len(right)) @ right.local
    row_offsets = np.searchsorted(run_offsets, postings.indptr)
    runs_by_row = build_binary_matrix(np.arange(run_count), row_offsets, run_count)
    return runs_by_row @ _pack_resource_counts(counts_by_run)


def _pack_resource_counts(counts: csr_array) -> csr_array:
    """Pack a matrix each of whose cells counts the observations of one resource."""
    arrays = counts.data + _RESOURCE_UNIT, counts.indices, counts.indptr
    return csr_array(arrays, shape=counts.shape)
