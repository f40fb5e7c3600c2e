"""Reading the text of observations, with the spans of their attributes."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import NO_INDEX, IntArray, concatenate_ranges
from workbench.index.frame_access import FrameBatch, iter_frame_batches
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.row_mapping import RowMapping
from workbench.index.sparse import compute_offsets


class TextBatch:
    """The text of the observations at `rows`, all of whose resources are in `frame_batch`."""

    def __init__(self, frame_batch: FrameBatch, rows: IntArray) -> None:
        self.rows = rows
        self._frame_batch = frame_batch
        text_rows = frame_batch.texts["row"].to_numpy()
        order = np.argsort(text_rows, kind="stable")
        starts = np.searchsorted(text_rows[order], rows)
        self._text_counts = np.searchsorted(text_rows[order], rows, side="right") - starts
        #: The rows of the `texts` table that make up each observation in turn.
        self._parents = frame_batch.texts.take(order[concatenate_ranges(starts, self._text_counts)])

    @cached_property
    def texts(self) -> pd.Series:
        """Per observation, its texts joined by a space."""
        strings = pa.table({"text": self._parents["text"]})["text"].cast(pa.large_string())
        offsets = compute_offsets(self._text_counts)
        lists = pa.LargeListArray.from_arrays(offsets, strings.combine_chunks())
        return pd.Series(pc.binary_join(lists, pa.scalar(" ", pa.large_string())), dtype="str")

    @cached_property
    def spans(self) -> pd.DataFrame:
        """Per occurrence that has offsets: `position` in `rows`, `code`, `start` and `end`.

        The offsets refer to `texts`. The table is sorted by `position` and `start`.
        """
        positions = np.repeat(np.arange(len(self.rows)), self._text_counts)
        # Each parent text starts after the earlier ones of its observation and their separators.
        global_starts = compute_offsets(self._parents["text"].str.len().to_numpy(np.int64) + 1)
        first_parents = compute_offsets(self._text_counts)[positions]
        parents = pd.DataFrame(
            {
                "text_id": self._parents["text_id"].to_numpy(),
                "position": positions,
                "offset": global_starts[:-1] - global_starts[first_parents],
            }
        )
        attributes = self._frame_batch.attributes[["text_id", "code", "start", "length"]]
        spans = attributes[attributes["start"] != NO_INDEX].merge(parents, on="text_id")
        spans["start"] += spans["offset"]
        spans["end"] = spans["start"] + spans["length"]
        order = np.argsort((spans["position"].to_numpy() << 32) + spans["start"], kind="stable")
        return spans[["position", "code", "start", "end"]].take(order).reset_index(drop=True)


def iter_text_batches(corpus: IndexedCorpus, rows: IntArray | None = None) -> Iterator[TextBatch]:
    """Yield the observations at the ascending `rows`, by default all, in batches of resources.

    There is at least one batch, which may be empty.
    """
    if rows is None:
        rows = np.arange(len(corpus.incidence))
    resource_rows = _get_resource_rows(corpus, rows)
    start = 0
    for frame_batch in iter_frame_batches(corpus, _get_distinct(resource_rows)):
        end = np.searchsorted(resource_rows, frame_batch.resource_rows.max(initial=0), "right")
        yield TextBatch(frame_batch, rows[start:end])
        start = int(end)


def read_texts(corpus: IndexedCorpus, rows: IntArray) -> pd.Series:
    """Return the text of the observations at `rows`, in any order.

    Examples
    --------
    >>> read_texts(corpus, np.array([1, 0])).tolist()
    ['Mary works in San Jose with Bob.', 'Mary and John both work at Acme.']
    """
    order = np.argsort(rows, kind="stable")
    texts = pd.concat([batch.texts for batch in iter_text_batches(corpus, rows[order])])
    return texts.take(np.argsort(order, kind="stable")).reset_index(drop=True)


def read_segment_texts(corpus: IndexedCorpus, observations: IntArray) -> pd.Series:
    """Return the text of some `observations` of the index, whatever the unit of `corpus`."""
    view = copy(corpus)
    view.row_mapping = RowMapping.from_index(corpus.index)
    return read_texts(view, observations)


def _get_resource_rows(corpus: IndexedCorpus, rows: IntArray) -> IntArray:
    return corpus.index.resource_rows[corpus.row_mapping.first_observations[rows]]


def _get_distinct(sorted_values: IntArray) -> IntArray:
    return sorted_values[np.diff(sorted_values, prepend=-1) != 0]
