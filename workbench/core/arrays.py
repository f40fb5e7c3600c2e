"""Array types and index arithmetic."""

import numpy as np
from numpy.typing import NDArray

type IntArray = NDArray[np.integer]
type BoolArray = NDArray[np.bool_]

#: The missing value of an integer column or index array.
NO_INDEX = -1


def renumber_retained(retained_mask: BoolArray) -> NDArray[np.int32]:
    """Return each item's index after filtering by `retained_mask`, or `NO_INDEX` if removed.

    >>> renumber_retained(np.array([True, False, True])).tolist()
    [0, -1, 1]
    """
    return np.where(retained_mask, np.cumsum(retained_mask, dtype=np.int32) - 1, NO_INDEX)


def concatenate_ranges(starts: IntArray, lengths: IntArray) -> NDArray[np.int64]:
    """Return the concatenation of ``range(starts[i], starts[i] + lengths[i])`` over all `i`.

    >>> concatenate_ranges(np.array([10, 3]), np.array([2, 3])).tolist()
    [10, 11, 3, 4, 5]
    """
    output_starts = np.cumsum(lengths) - lengths
    return np.repeat(starts - output_starts, lengths) + np.arange(lengths.sum())
