"""Bulk lookup of word forms in a model's vocabulary."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.core.arrays import IntArray


class FormIndex:
    """A hash index of distinct, fixed-width UTF-8 `forms`. Row 0 represents every unknown form.

    It takes a fifth of a dict's memory, and is several times faster than a binary search.

    >>> FormIndex(np.array([b"", b"ant", b"bee"])).get_rows(pa.array(["bee", "cat"])).tolist()
    [2, 0]
    """

    def __init__(self, forms: NDArray[np.bytes_]) -> None:
        self._forms = forms
        self._hashes = pd.Index(_hash_keys(forms))
        # This also builds pandas' hash table, before threads can share it.
        self._hashes.get_indexer(self._hashes[:1].copy())

    def get_rows(self, forms: pa.Array) -> IntArray:
        """Return the row of each of `forms`, truncated to the fixed width, or 0."""
        if not len(forms):
            return np.empty(0, np.intp)
        width = self._forms.itemsize
        truncated = pc.binary_slice(forms.cast(pa.binary()), 0, width)
        padded = pc.ascii_rpad(truncated.view(pa.string()), width, "\0")
        keys = np.frombuffer(padded.buffers()[2], self._forms.dtype, len(padded))
        rows = np.maximum(self._hashes.get_indexer(_hash_keys(keys)), 0)
        return rows * (self._forms[rows] == keys)


def _hash_keys(keys: NDArray[np.bytes_]) -> NDArray[np.uint64]:
    """Return a 64-bit hash of each key, by mixing in its 8-byte words one at a time."""
    word_count = -(-keys.itemsize // 8)
    words = keys.astype(f"S{8 * word_count}").view(np.uint64).reshape(-1, word_count)
    hashes = np.zeros(len(keys), np.uint64)
    for column in words.T:
        hashes = pd.util.hash_array(hashes ^ column)
    return hashes
