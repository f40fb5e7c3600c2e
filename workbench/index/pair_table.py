"""The counts of all frequent pairs, computed once per incidence and shared by the rankings.

A ranking by a score needs nearly every pair. For short observations, listing each pair once as an
integer key and sorting the keys is several times as fast as SciPy's product, which visits each pair
twice and spends most of its time fetching short rows.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from workbench.core.arrays import BoolArray, IntArray, renumber_retained
from workbench.core.batching import iter_batch_slices
from workbench.index.incidence import Incidence
from workbench.index.sparse import (
    build_distinct_matrix,
    build_matrix_from_keys,
    get_cell_rows,
    sum_matrices,
)
from workbench.index.threads import map_in_threads

#: Keys that one thread sorts at a time.
BATCH_KEYS = 6_000_000
#: The most pairs per occurrence for which a table is built. It keeps the table's size linear in
#: the corpus; wider observations are streamed through the product, which suits long rows.
MAX_PAIRS_PER_OCCURRENCE = 20


class PairTable(NamedTuple):
    """Segment-level counts of the pairs of `attribute_mask` that can reach `min_count`.

    `counts` is symmetric, of shape (attributes, attributes), with sorted indices.
    """

    counts: csr_array
    attribute_mask: BoolArray
    min_count: int


_tables: WeakKeyDictionary[Incidence, PairTable] = WeakKeyDictionary()


def get_cached_pair_table(
    incidence: Incidence, codes: IntArray, min_count: int
) -> csr_array | None:
    """Return the cached counts if they cover the pairs of `codes` that reach `min_count`."""
    table = _tables.get(incidence)
    if table is None or table.min_count > min_count or not table.attribute_mask[codes].all():
        return None
    return table.counts


def cache_pair_table(incidence: Incidence, attribute_mask: BoolArray, min_count: int) -> None:
    """Count the pairs of `attribute_mask`, unless they are cached or observations are too wide."""
    attribute_mask = attribute_mask & (incidence.counts >= min_count)
    if get_cached_pair_table(incidence, np.flatnonzero(attribute_mask), min_count) is not None:
        return
    widths, _ = incidence.count_row_widths(attribute_mask)
    pair_counts = widths * (widths - 1) // 2
    if pair_counts.sum() > MAX_PAIRS_PER_OCCURRENCE * widths.sum():
        return
    # The pairs are counted under dense codes, so that a key usually fits 32 bits.
    is_counted = attribute_mask & incidence.is_local
    codes, dense_codes = np.flatnonzero(is_counted).astype(np.int32), renumber_retained(is_counted)
    local, shape = incidence.local, (len(codes), len(codes))

    def count_batch(rows: slice) -> csr_array:
        indptr = local.indptr[rows.start : rows.stop + 1]
        columns = dense_codes[local.indices[indptr[0] : indptr[-1]]]
        keys = _list_pair_keys(build_distinct_matrix(columns, indptr - indptr[0], len(codes)))
        keys.sort()
        return build_matrix_from_keys(keys, shape)

    batches = list(iter_batch_slices(pair_counts, BATCH_KEYS)) if len(codes) else []
    triangle = sum_matrices(map_in_threads(count_batch, batches), shape)
    is_retained = triangle.data >= min_count
    # An attribute at both levels has resource-level terms too, so none of its cells is cut.
    if (is_field := incidence.is_field[codes]).any():
        is_retained |= is_field[get_cell_rows(triangle)] | is_field[triangle.indices]
    triangle.data *= is_retained
    triangle.eliminate_zeros()
    cells = codes[get_cell_rows(triangle)], codes[triangle.indices]
    upper = csr_array((triangle.data, cells), shape=(len(attribute_mask),) * 2)
    _tables[incidence] = PairTable(upper + upper.T, attribute_mask, min_count)


def _list_pair_keys(matrix: csr_array) -> IntArray:
    """Return ``a * column_count + b`` for each two columns ``a < b`` of each row of `matrix`."""
    column_count = matrix.shape[1]
    key_type = np.uint32 if column_count < 1 << 16 else np.int64
    columns, widths = matrix.indices.astype(key_type), np.diff(matrix.indptr)
    keys = np.empty((widths.astype(np.int64) * (widths - 1) // 2).sum(), key_type)
    offset = 0
    for width in np.flatnonzero(np.bincount(widths)).tolist():
        # The rows of one width form a dense array of shape (width, rows), so the keys of each
        # position with all later ones are one broadcast addition.
        members = columns[matrix.indptr[:-1][widths == width] + np.arange(width)[:, None]]
        for position in range(width - 1):
            partners = members[position + 1 :]
            output = keys[offset : offset + partners.size].reshape(partners.shape)
            np.add(members[position] * column_count, partners, out=output)
            offset += partners.size
    return keys
