"""The mapping from the observations of an index to the rows of a filtered or widened corpus."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.core.arrays import NO_INDEX, BoolArray, IntArray, renumber_retained
from workbench.index.corpus_index import CorpusIndex


@dataclass(frozen=True, eq=False, repr=False)
class RowMapping:
    """Which observations of a `CorpusIndex` make up each row of an `Incidence`.

    Attributes
    ----------
    rows
        Per observation of the index, its row, or `NO_INDEX` if it is filtered out. Rows ascend.
    resource_mask
        The resources that `Corpus.resources` lists.
    unit
        What one row is: a ``"segment"``, ``"paragraph"`` or ``"resource"``.
    """

    rows: IntArray
    resource_mask: BoolArray
    unit: str = "segment"

    @classmethod
    def from_index(cls, index: CorpusIndex) -> RowMapping:
        """Return the identity mapping."""
        rows = np.arange(len(index.segments), dtype=np.int32)
        return cls(rows, np.ones(len(index.observation_counts), bool))

    @cached_property
    def observations(self) -> IntArray:
        """The observations of the index that are in some row, ascending."""
        return np.flatnonzero(self.rows != NO_INDEX).astype(np.int32)

    @cached_property
    def first_observations(self) -> IntArray:
        """The first observation of each row."""
        if self.unit == "segment":
            return self.observations
        return self.observations[np.diff(self.rows[self.observations], prepend=-1) != 0]

    def get_segment_numbers(self, index: CorpusIndex, observations: IntArray) -> IntArray:
        """Return the number, within its resource, of the row of each of `observations`."""
        if self.unit == "paragraph":
            return index.paragraphs[observations]
        segments = index.segments[observations]
        return np.minimum(segments, 0) if self.unit == "resource" else segments

    def select_observations(self, index: CorpusIndex, observation_mask: BoolArray) -> RowMapping:
        """Return the mapping of only the observations in `observation_mask`.

        A row or a resource that has none of them is removed.
        """
        is_retained = observation_mask & (self.rows != NO_INDEX)
        old_rows = self.rows[is_retained]
        row_mask = np.zeros(len(self.first_observations), bool)
        row_mask[old_rows] = True
        rows = np.full(len(self.rows), NO_INDEX, np.int32)
        rows[is_retained] = renumber_retained(row_mask)[old_rows]
        resource_mask = np.zeros_like(self.resource_mask)
        resource_mask[index.resource_rows[is_retained]] = True
        return replace(self, rows=rows, resource_mask=resource_mask)

    def widen_rows(self, index: CorpusIndex, unit: str) -> RowMapping:
        """Return the mapping with one row per `unit`."""
        observations = self.observations
        segment_numbers = replace(self, unit=unit).get_segment_numbers(index, observations)
        is_row_start = np.diff(index.resource_rows[observations], prepend=-1) != 0
        is_row_start[1:] |= np.diff(segment_numbers) != 0
        rows = np.full(len(self.rows), NO_INDEX, np.int32)
        rows[observations] = np.cumsum(is_row_start, dtype=np.int32) - 1
        return replace(self, rows=rows, unit=unit)
