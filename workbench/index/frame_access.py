"""Reading the `texts` and `attributes` tables of a corpus, a batch of resources at a time."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX, IntArray, concatenate_ranges
from workbench.core.batching import iter_batch_slices
from workbench.index.corpus_index import CONTINUATION_CODE
from workbench.index.index_builder import locate_observations, sort_occurrences
from workbench.index.indexed_corpus import IndexedCorpus

#: Observations whose frames are in memory at a time. A batch is at least one whole resource.
BATCH_OBSERVATIONS = 200_000
#: The `extractor` of an attribute that `add_attributes` added.
ASSIGNED_EXTRACTOR = "assigned"


class FrameBatch:
    """The tables of the resources at the ascending `resource_rows`, as a derived corpus has them.

    In both tables, `resource` is a row of `IndexedCorpus.resource_table`, `segment` is numbered in
    the corpus's unit, `row` is a row of its incidence, and `text_id` is the same in every batch.
    Where one does not apply, it is `NO_INDEX`.
    """

    def __init__(self, corpus: IndexedCorpus, resource_rows: IntArray) -> None:
        self.corpus = corpus
        self.resource_rows = resource_rows
        index = corpus.index
        self._first_observations = index.observation_offsets[resource_rows]
        text_ids = concatenate_ranges(
            index.text_offsets[resource_rows], index.text_counts[resource_rows]
        )
        # The extra element maps a text_id of NO_INDEX to itself.
        self._text_ids = np.append(text_ids, NO_INDEX).astype(np.int32)

    @cached_property
    def texts(self) -> pd.DataFrame:
        """The columns `resource`, `segment`, `row`, `text_id`, `category` and `text`.

        Resource-level text has a `row` only if the resource has no segment.
        """
        texts = self.corpus.frame_store.read_frames(self.resource_rows, ["texts"]).texts
        observations = locate_observations(texts, self._first_observations)
        segments = texts["segment"].to_numpy()
        table = self._locate_rows(observations, segments == NO_INDEX).assign(
            text_id=self._text_ids[:-1], category=texts["category"].array, text=texts["text"].array
        )
        is_observation_text = segments == self.corpus.index.segments[observations]
        table["row"] = np.where(
            is_observation_text, self.corpus.row_mapping.rows[observations], NO_INDEX
        )
        is_retained = np.where(
            segments == NO_INDEX,
            self.corpus.resource_mask[table["resource"]],
            table["row"] != NO_INDEX,
        )
        return table[is_retained].reset_index(drop=True)

    @cached_property
    def attributes(self) -> pd.DataFrame:
        """One row per occurrence.

        The columns are `resource`, `segment`, `row`, `code`, `text_id`, `start`, `length` and
        `extractor`.
        """
        store = self.corpus.frame_store
        attributes = store.read_frames(self.resource_rows, ["attributes"]).attributes
        observations = locate_observations(attributes, self._first_observations)
        is_field = attributes["segment"].to_numpy() == NO_INDEX
        codes, lengths = self._read_codes(attributes, observations)
        table = self._locate_rows(observations, is_field).assign(
            code=codes,
            text_id=self._text_ids[attributes["text_id"].to_numpy()],
            start=attributes["start"].to_numpy(),
            length=lengths,
            extractor=attributes["extractor"].array,
        )
        is_retained = np.where(
            is_field, self.corpus.resource_mask[table["resource"]], table["row"] != NO_INDEX
        )
        return self._append_assigned(table[is_retained & (codes >= 0)].reset_index(drop=True))

    def _locate_rows(self, observations: IntArray, is_resource_level: np.ndarray) -> pd.DataFrame:
        index, mapping = self.corpus.index, self.corpus.row_mapping
        segments = mapping.get_segment_numbers(index, observations)
        columns = {
            "resource": index.resource_rows[observations],
            "segment": np.where(is_resource_level, NO_INDEX, segments),
            "row": np.where(is_resource_level, NO_INDEX, mapping.rows[observations]),
        }
        return pd.DataFrame(columns, copy=False)

    def _read_codes(
        self, attributes: pd.DataFrame, observations: IntArray
    ) -> tuple[IntArray, IntArray]:
        """Return the current code and length of each row of the stored `attributes`."""
        index = self.corpus.index
        order = sort_occurrences(attributes, observations)
        sorted_codes = index.codes[index.get_occurrences(self.resource_rows)]
        codes = np.empty_like(sorted_codes)
        codes[order] = sorted_codes
        starts, lengths = attributes["start"].to_numpy(), attributes["length"].to_numpy(copy=True)
        # A joined term is stored on its first word, whose span must reach the end of its last.
        is_continuation = sorted_codes == CONTINUATION_CODE
        head_indices = np.maximum.accumulate(np.where(is_continuation, 0, np.arange(len(order))))
        heads, words = order[head_indices[is_continuation]], order[is_continuation]
        np.maximum.at(lengths, heads, starts[words] + lengths[words] - starts[heads])
        return codes, lengths

    def _append_assigned(self, table: pd.DataFrame) -> pd.DataFrame:
        observations, codes = self.corpus.assigned_attributes
        is_in_batch = np.isin(self.corpus.index.resource_rows[observations], self.resource_rows)
        is_in_batch &= self.corpus.row_mapping.rows[observations] != NO_INDEX
        if not is_in_batch.any():
            return table
        assigned = self._locate_rows(observations[is_in_batch], np.array(False)).assign(
            code=codes[is_in_batch],
            **dict.fromkeys(("text_id", "start", "length"), np.int32(NO_INDEX)),
            extractor=ASSIGNED_EXTRACTOR,
        )
        table = pd.concat([table, assigned]).astype({"extractor": "category"})
        return table.sort_values(["resource", "row"], kind="stable", ignore_index=True)


def iter_frame_batches(
    corpus: IndexedCorpus, resource_rows: IntArray | None = None
) -> Iterator[FrameBatch]:
    """Yield the ascending `resource_rows`, by default all that `corpus` lists, in batches.

    There is at least one batch, which may be empty.
    """
    if resource_rows is None:
        resource_rows = np.flatnonzero(corpus.resource_mask)
    sizes = corpus.index.observation_counts[resource_rows]
    for batch in list(iter_batch_slices(sizes, BATCH_OBSERVATIONS)) or [slice(0)]:
        yield FrameBatch(corpus, resource_rows[batch])
