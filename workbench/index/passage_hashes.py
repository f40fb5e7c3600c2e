"""Hashes that are equal for copies of a text, whatever their wrapping, case or quoting marks."""

import string

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.core.arrays import IntArray

_ASCII_SEPARATORS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_ASCII_LOWERCASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_NON_ASCII_SEPARATOR = r"[^\x00-\x7f\pL\pM\pN]"


def hash_passages(texts: pd.Series) -> tuple[NDArray[np.uint64], IntArray]:
    r"""Return the hash and the length in bytes of each text's lowercase letters and digits.

    The hash is the same in every process, so it can be stored.

    >>> hashes, lengths = hash_passages(pd.Series(["Ada’s café.", "> ADA'S\n> CAFÉ", "Bo"]))
    >>> bool(hashes[0] == hashes[1] != hashes[2]), lengths.tolist()
    (True, [10, 10, 2])
    """
    strings = pa.array(texts, pa.large_string())
    encoded = strings.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
    # The Unicode-aware kernels are ten times as slow as `translate`, so ASCII texts skip them.
    is_unicode = ~pc.string_is_ascii(strings).to_numpy(zero_copy_only=False)
    folded = pc.utf8_lower(pc.utf8_normalize(strings.filter(is_unicode), "NFKD"))
    folded = pc.replace_substring_regex(folded, _NON_ASCII_SEPARATOR, "")
    encoded[is_unicode] = folded.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
    normalized = [text.translate(_ASCII_LOWERCASE, _ASCII_SEPARATORS) for text in encoded]
    lengths = np.fromiter(map(len, normalized), np.int32, len(normalized))
    return pd.util.hash_array(np.array(normalized, object), categorize=False), lengths
