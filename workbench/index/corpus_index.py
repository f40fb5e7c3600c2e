"""The flat arrays from which every count is derived, without reading any text."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.arrays import NO_INDEX, BoolArray, IntArray, concatenate_ranges
from workbench.index.sparse import compute_offsets

#: Changes whenever the meaning of an array does, which invalidates a stored index.
INDEX_VERSION = 2

RESOURCE_ARRAYS = ("observation_counts", "text_counts")
OBSERVATION_ARRAYS = (
    "segments",
    "paragraphs",
    "passage_hashes",
    "passage_lengths",
    "occurrence_counts",
)
OCCURRENCE_ARRAYS = ("codes", "gaps", "lengths", "is_field")

#: The largest value of `gaps` and `lengths`. As a gap it also means "not in the same text".
MAX_DISTANCE = 255
#: The code of a word that `join_terms` has joined to the occurrence before it.
CONTINUATION_CODE = -2


@dataclass(frozen=True, eq=False, repr=False)
class CorpusIndex:
    """Resources, their observations, and the attribute occurrences of those, in text order.

    An observation is a segment, or a resource that has none. An occurrence is a row of
    `Frames.attributes`; a resource-level one is listed under its resource's first observation.
    The arrays store lengths rather than offsets, so the indexes of batches concatenate. They are
    never modified, and may be memory-mapped.

    Attributes
    ----------
    names
        The sorted attribute names.
    observation_counts, text_counts
        Per resource, its observations and its rows of `Frames.texts`.
    segments, paragraphs
        Per observation, its numbers within the resource, or `NO_INDEX` without a segment.
    passage_hashes, passage_lengths
        Per observation, the hash and the length in bytes of its normalized text.
    occurrence_counts
        Per observation, its occurrences.
    codes
        Per occurrence, its index in `names`. In a derived corpus it may also be `NO_INDEX`, for a
        dropped attribute, or `CONTINUATION_CODE`.
    gaps, lengths
        Per occurrence, the characters since the end of the previous one, and its own. Both are
        clipped to `MAX_DISTANCE`, and a gap of only whitespace is 1.
    is_field
        Per occurrence, whether it is resource-level.
    """

    names: pd.Index
    observation_counts: NDArray[np.int32]
    text_counts: NDArray[np.int32]
    segments: NDArray[np.int32]
    paragraphs: NDArray[np.int32]
    passage_hashes: NDArray[np.uint64]
    passage_lengths: NDArray[np.int32]
    occurrence_counts: NDArray[np.int32]
    codes: NDArray[np.int32]
    gaps: NDArray[np.uint8]
    lengths: NDArray[np.uint8]
    is_field: BoolArray

    @cached_property
    def resource_rows(self) -> IntArray:
        """The resource of each observation."""
        resources = np.arange(len(self.observation_counts), dtype=np.int32)
        return np.repeat(resources, self.observation_counts)

    @cached_property
    def observation_offsets(self) -> IntArray:
        """The first observation of each resource, followed by the total."""
        return compute_offsets(self.observation_counts)

    @cached_property
    def text_offsets(self) -> IntArray:
        """The first `text_id` of each resource, followed by the total."""
        return compute_offsets(self.text_counts)

    @cached_property
    def occurrence_offsets(self) -> IntArray:
        """The first occurrence of each observation, followed by the total."""
        return compute_offsets(self.occurrence_counts)

    def get_occurrences(self, resource_rows: IntArray) -> IntArray:
        """Return the occurrences of the resources at `resource_rows`, in that order."""
        starts = self.occurrence_offsets[self.observation_offsets[resource_rows]]
        ends = self.occurrence_offsets[self.observation_offsets[resource_rows + 1]]
        return concatenate_ranges(starts, ends - starts)

    def relabel_codes(self, new_codes: IntArray, names: pd.Index) -> CorpusIndex:
        """Return an index in which attribute ``i`` is ``names[new_codes[i]]``, or is dropped."""
        # The two extra elements map the negative codes to themselves.
        code_map = np.append(new_codes, [CONTINUATION_CODE, NO_INDEX]).astype(np.int32)
        return replace(self, names=names, codes=code_map[self.codes])
