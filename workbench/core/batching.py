"""Splitting work into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

lazy import numpy as np


def iter_batches[T](
    items: Iterable[T], get_size: Callable[[T], float], batch_size: float
) -> Iterator[list[T]]:
    """Yield consecutive lists of `items`, each closed once its total size reaches `batch_size`.

    >>> list(iter_batches(["ab", "c", "def", "g"], len, batch_size=3))
    [['ab', 'c'], ['def'], ['g']]
    """
    batch: list[T] = []
    total_size = 0.0
    for item in items:
        batch.append(item)
        total_size += get_size(item)
        if total_size >= batch_size:
            yield batch
            batch, total_size = [], 0.0
    if batch:
        yield batch


def iter_batch_slices(sizes: np.ndarray, batch_size: int) -> Iterator[slice]:
    """Yield slices of the array `sizes` that sum to about `batch_size`, without a loop over it.

    A slice exceeds `batch_size` by less than the size of its last item.

    >>> list(iter_batch_slices(np.array([2, 1, 3, 1]), batch_size=3))
    [slice(0, 2, None), slice(2, 3, None), slice(3, 4, None)]
    """
    batch_numbers = (np.cumsum(sizes) - sizes) // batch_size
    boundaries = [*np.flatnonzero(np.diff(batch_numbers, prepend=-1)).tolist(), len(sizes)]
    return (slice(start, stop) for start, stop in pairwise(boundaries))
