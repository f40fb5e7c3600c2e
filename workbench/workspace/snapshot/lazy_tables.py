"""The frames and documents of a corpus, read from the partitions' Parquet files on demand."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.core.arrays import NO_INDEX, IntArray, concatenate_ranges
from workbench.core.batching import iter_batch_slices
from workbench.core.document import Document
from workbench.core.frames import COLUMNS, Frames
from workbench.index.frame_store import InMemoryFrameStore
from workbench.index.sparse import compute_offsets
from workbench.readers import deduplicate_names
from workbench.workspace.snapshot.store_index import RANGE_TABLES, StoreIndex
from workbench.workspace.storage.document_codec import decode_document
from workbench.workspace.storage.parquet_codec import remove_unused_values
from workbench.workspace.storage.partition import SerializedPartition, get_counted_json

#: Documents are read in blocks of consecutive resources with about this many observations.
DOCUMENT_BLOCK_OBSERVATIONS = 10_000
_CACHED_BLOCK_COUNT = 4


class PartitionFrameStore:
    """The `FrameStore` of the resources of `index`. `partitions` match its partition keys."""

    def __init__(self, index: StoreIndex, partitions: Sequence[SerializedPartition]) -> None:
        self._index, self._partitions = index, partitions

    @cached_property
    def resources(self) -> pd.DataFrame:
        table = self._index.resource_table.select(list(COLUMNS["resources"]))
        resources = table.to_pandas().astype(COLUMNS["resources"])
        if not self._index.has_unique_ids:
            resources["resource"] = pd.array(deduplicate_names(resources["resource"]), "str")
        return resources

    def read_frames(
        self, resource_rows: IntArray, table_names: Collection[str] = RANGE_TABLES
    ) -> Frames:
        """Return the frames of the resources at `resource_rows`, with no trace of any other.

        Besides `resources`, only `table_names` are read. The other tables are empty.
        """
        tables: dict[str, Any] = {
            "resources": self.resources.take(resource_rows).reset_index(drop=True)
        }
        ranges = {name: self._get_ranges(name, resource_rows) for name in RANGE_TABLES}
        for name, (starts, counts) in ranges.items():
            if name in table_names and counts.any():
                stored_columns = list(COLUMNS[name])[1:]
                table = self._read_ranges(name, stored_columns, resource_rows, starts, counts)
                tables[name] = dict(remove_unused_values(table).to_pandas().items())
                tables[name]["resource"] = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        if attributes := tables.get("attributes"):
            # A stored text_id is a row of the partition's texts, and becomes a row of these.
            text_starts, text_counts = ranges["texts"]
            shifts = (compute_offsets(text_counts)[:-1] - text_starts)[attributes["resource"]]
            text_ids = attributes["text_id"].to_numpy()
            attributes["text_id"] = np.where(text_ids == NO_INDEX, NO_INDEX, text_ids + shifts)
        return Frames.from_columns(**tables)

    def read_document_json(self, resource_rows: IntArray) -> list[str]:
        """Return the JSON of the documents at the non-empty `resource_rows`."""
        starts = self._index.get_column("document_row")[resource_rows]
        columns = ["counted", "fetched", "enriched"]
        table = self._read_ranges("documents", columns, resource_rows, starts, np.ones_like(starts))
        return get_counted_json(table).to_pylist()

    def __reduce__(self) -> tuple[Any, ...]:
        # The partitions also contain superseded rows, and rows that an ACL hides.
        return InMemoryFrameStore, (self.read_frames(np.arange(len(self.resources))),)

    def _get_ranges(self, table_name: str, resource_rows: IntArray) -> tuple[IntArray, IntArray]:
        starts = self._index.get_column(f"{table_name}_start")[resource_rows]
        return starts, self._index.get_column(f"{table_name}_count")[resource_rows]

    def _read_ranges(
        self,
        table_name: str,
        columns: list[str],
        resource_rows: IntArray,
        starts: IntArray,
        counts: IntArray,
    ) -> pa.Table:
        """Return, for each resource `i`, ``counts[i]`` rows from ``starts[i]`` of its partition."""
        partition_numbers = self._index.get_column("partition")[resource_rows]
        # Each partition is read once, so the rows are read grouped by partition, then reordered.
        read_order = np.argsort(partition_numbers, kind="stable")
        group_boundaries = np.flatnonzero(np.diff(partition_numbers[read_order])) + 1
        table = pa.concat_tables(
            self._partitions[partition_numbers[group[0]]].read_table(
                table_name, columns, concatenate_ranges(starts[group], counts[group])
            )
            for group in np.split(read_order, group_boundaries)
            if counts[group].any()
        )
        if (np.diff(read_order) > 0).all():
            return table
        read_starts = np.empty(len(read_order), np.int64)
        read_starts[read_order] = compute_offsets(counts[read_order])[:-1]
        return table.take(concatenate_ranges(read_starts, counts))


class LazyDocuments(Sequence[Document]):
    """The original of each resource of `frame_store`, decoded when it is accessed."""

    def __init__(self, frame_store: PartitionFrameStore, observation_counts: IntArray) -> None:
        self._observation_counts = observation_counts
        # The cache does not refer to `self`: a cycle would delay unmapping the files.
        self._read_block = lru_cache(_CACHED_BLOCK_COUNT)(partial(_read_block, frame_store))

    def __len__(self) -> int:
        return len(self._observation_counts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        block_number = bisect_right(self._block_offsets, row) - 1
        start, end = self._block_offsets[block_number : block_number + 2]
        resource_id, document_json = self._read_block(start, end)[row - start]
        return decode_document(document_json, id=resource_id)

    def __repr__(self) -> str:
        return repr(list(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    @cached_property
    def _block_offsets(self) -> list[int]:
        blocks = iter_batch_slices(self._observation_counts + 1, DOCUMENT_BLOCK_OBSERVATIONS)
        return [0, *(block.stop for block in blocks)]


def _read_block(frame_store: PartitionFrameStore, start: int, end: int) -> list[tuple[str, str]]:
    """Return the resource id and the JSON of each document from row `start` up to `end`."""
    resource_ids = frame_store.resources["resource"].iloc[start:end].tolist()
    document_jsons = frame_store.read_document_json(np.arange(start, end))
    return list(zip(resource_ids, document_jsons, strict=True))
