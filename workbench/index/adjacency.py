"""How often two attributes occur in the same order at the same short distance.

This is Smadja's test for a rigid collocation: a peak in the histogram of the pair's distances. It
uses only the gaps that the index stores, so it reads no text and needs no word list.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from workbench.core.arrays import BoolArray, IntArray, concatenate_ranges
from workbench.core.batching import iter_batch_slices
from workbench.index.corpus_index import CONTINUATION_CODE, CorpusIndex
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.sparse import (
    build_matrix_from_keys,
    compute_offsets,
    find_runs,
    get_cell_rows,
    sum_matrices,
)
from workbench.index.threads import map_in_threads

#: The most characters between two neighbors, including a gap on each side of a linking attribute.
MAX_GAP = 12
#: The largest distance that is recorded exactly: " of the ". Any other neighbors have the next.
MAX_EXACT_DISTANCE = 8
#: The distance of two attributes that a third one links, as "power" does in "overhead power line".
LINKED_DISTANCE = 0
#: The most characters in the two gaps around such a link: " of " and a space.
_MAX_LINKED_GAPS = 5
_DISTANCE_COUNT = MAX_EXACT_DISTANCE + 2
#: Occurrences that one thread processes at a time.
BATCH_OCCURRENCES = 500_000


def count_adjacent_pairs(corpus: IndexedCorpus, link_mask: BoolArray) -> pd.DataFrame:
    """Return the ordered pairs that are adjacent at one distance in at least two observations.

    Parameters
    ----------
    link_mask
        The attributes that may link their two neighbors.

    Returns
    -------
    DataFrame
        The codes `first` and `second`, their `distance` in characters or `LINKED_DISTANCE`, and
        the `count` of observations. It is sorted by the first three.
    """
    index, mapping = corpus.index, corpus.row_mapping
    observations, attribute_count = mapping.observations, len(index.names)
    observation_rows, offsets = mapping.rows[observations], index.occurrence_offsets
    row_offsets = compute_offsets(np.bincount(observation_rows))
    row_sizes = np.diff(compute_offsets(index.occurrence_counts[observations])[row_offsets])
    shape = attribute_count, attribute_count * _DISTANCE_COUNT
    # A key is ((first * attributes + second) * distances + distance) * rows + row, in 63 bits.
    max_rows = min(BATCH_OCCURRENCES, 2**62 // max(shape[0] * shape[1], 1))
    row_sizes = np.maximum(row_sizes, BATCH_OCCURRENCES // max_rows + 1)

    def count_batch(rows: slice) -> csr_array:
        batch = slice(row_offsets[rows.start], row_offsets[rows.stop])
        counts = index.occurrence_counts[observations[batch]]
        occurrences = concatenate_ranges(offsets[observations[batch]], counts)
        pair_keys, positions = _list_adjacent_pairs(index, occurrences, link_mask)
        occurrence_rows = np.repeat(observation_rows[batch] - rows.start, counts)
        keys = np.sort(pair_keys * max_rows + occurrence_rows[positions])
        return build_matrix_from_keys(keys[find_runs(keys)[0]] // max_rows, shape)

    batches = iter_batch_slices(row_sizes, BATCH_OCCURRENCES) if attribute_count else ()
    matrix = sum_matrices(map_in_threads(count_batch, batches), shape)
    is_recurring = matrix.data > 1
    second_codes, distances = np.divmod(matrix.indices[is_recurring], _DISTANCE_COUNT)
    columns = {
        "first": get_cell_rows(matrix)[is_recurring],
        "second": second_codes,
        "distance": distances,
        "count": matrix.data[is_recurring],
    }
    return pd.DataFrame(columns, copy=False)


def _list_adjacent_pairs(
    index: CorpusIndex, occurrences: IntArray, link_mask: BoolArray
) -> tuple[IntArray, IntArray]:
    """Return the key of each adjacent pair, and the position of its end in `occurrences`."""
    # A joined term is one occurrence, and the gap after it is that after its last word.
    positions = np.flatnonzero(index.codes[occurrences] != CONTINUATION_CODE)
    occurrences = occurrences[positions]
    codes, gaps = index.codes[occurrences], index.gaps[occurrences].astype(np.int16)
    is_counted = codes >= 0
    # The first gap of a text is MAX_DISTANCE, so no pair crosses an observation.
    direct_ends = 1 + np.flatnonzero((gaps[1:] <= MAX_GAP) & is_counted[1:] & is_counted[:-1])
    linked_gaps = gaps[1:-1] + gaps[2:]
    is_linked = (linked_gaps <= MAX_GAP) & is_counted[2:] & is_counted[:-2]
    linked_ends = 2 + np.flatnonzero(is_linked & (link_mask[codes[1:-1]] | ~is_counted[1:-1]))
    starts, ends = np.append(direct_ends - 1, linked_ends - 2), np.append(direct_ends, linked_ends)
    is_tight = linked_gaps[linked_ends - 2] <= _MAX_LINKED_GAPS
    distances = np.append(
        np.clip(gaps[direct_ends], 1, MAX_EXACT_DISTANCE + 1),
        np.where(is_tight, LINKED_DISTANCE, MAX_EXACT_DISTANCE + 1),
    )
    pair_keys = codes[starts] * np.int64(len(index.names)) + codes[ends]
    return pair_keys * _DISTANCE_COUNT + distances, positions[ends]
