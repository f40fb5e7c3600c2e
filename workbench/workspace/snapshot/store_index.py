"""The index of a snapshot: a `CorpusIndex`, and where each resource's rows are stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import NO_INDEX, IntArray
from workbench.core.frames import COLUMNS, Frames
from workbench.index.corpus_index import CorpusIndex
from workbench.index.incidence import Incidence
from workbench.index.incidence_builder import build_incidence
from workbench.index.index_builder import build_corpus_index
from workbench.index.index_merging import IndexSelection, merge_indexes
from workbench.workspace.snapshot.snapshot import PartitionKey, SnapshotPartition
from workbench.workspace.storage.partition import KEY_COLUMNS

#: The tables in which a resource has a contiguous range of rows.
RANGE_TABLES = ("segments", "texts", "attributes")

_ITEM_ID_BITS = 40


@dataclass(eq=False, repr=False)
class StoreIndex:
    """The resources of some partitions, in order of source, key, item and position.

    Attributes
    ----------
    resource_table
        Per resource: the columns of `Frames.resources`; its `item`, `key` and `position`; its
        `partition`, an index into `partition_keys`; its `document_row` there; and for each of
        `RANGE_TABLES`, ``TABLE_start`` and ``TABLE_count``.
    """

    partition_keys: list[PartitionKey]
    resource_table: pa.Table
    corpus_index: CorpusIndex

    @cached_property
    def incidence(self) -> Incidence:
        return build_incidence(self.corpus_index)

    @cached_property
    def has_unique_ids(self) -> bool:
        """False if a file is named like a record of another, such as ``table.csv#1``."""
        return pc.count_distinct(self.resource_table["resource"]).as_py() == len(
            self.resource_table
        )

    def get_column(self, name: str) -> IntArray:
        """Return an integer column of `resource_table`."""
        return self.resource_table[name].to_numpy()

    def find_rows(self, item_ids_by_partition: Mapping[str, list[int] | None]) -> IntArray:
        """Return the resource rows of some items in some partitions. None selects all items."""
        is_all_selected = np.zeros(len(self.partition_keys), bool)
        selected_pairs = [np.empty(0, np.int64)]
        for number, key in enumerate(self.partition_keys):
            item_ids = item_ids_by_partition.get(key.name, [])
            if item_ids is None:
                is_all_selected[number] = True
            else:
                selected_pairs.append(number << _ITEM_ID_BITS | np.array(item_ids, np.int64))
        # An item may be superseded in one partition and live in another, so pairs are compared.
        partitions = self.get_column("partition").astype(np.int64)
        pairs = pd.Index(partitions << _ITEM_ID_BITS | self.get_column("item"))
        return np.flatnonzero(
            is_all_selected[partitions] | pairs.isin(np.concatenate(selected_pairs))
        )


def build_partition_index(partition: SnapshotPartition) -> StoreIndex:
    """Return the index of all rows of one partition, including superseded ones, in file order."""
    content = partition.files._replace(item_ids=None).read_partition(KEY_COLUMNS)
    return _build_index([partition.key], content.documents, content.frames)


def build_empty_index() -> StoreIndex:
    """Return the index of no partition."""
    types = (pa.int64(), pa.string(), pa.int64(), pa.bool_())
    documents = pa.schema(zip(KEY_COLUMNS, types, strict=True)).empty_table()
    return _build_index([], documents, Frames.from_columns())


def merge_store_indexes(
    inputs: Sequence[tuple[StoreIndex, IntArray]], partition_keys: list[PartitionKey]
) -> StoreIndex:
    """Return the index of some rows of one or more indexes, whose partitions are those listed."""
    partition_numbers = {key.name: number for number, key in enumerate(partition_keys)}
    tables = []
    for index, rows in inputs:
        new_numbers = [partition_numbers.get(key.name, NO_INDEX) for key in index.partition_keys]
        partitions = np.array(new_numbers, np.int32)[index.get_column("partition")[rows]]
        table = index.resource_table.drop_columns("partition").take(rows)
        tables.append(table.append_column("partition", pa.array(partitions)))
    table = pa.concat_tables(tables)

    source_ranks = pd.Index([key.source for key in partition_keys]).factorize(sort=True)[0]
    key_ranks = table["key"].to_pandas().factorize(sort=True)[0]
    partitions, item_ids, positions = (
        table[name].to_numpy() for name in ("partition", "item", "position")
    )
    order = np.lexsort((positions, item_ids, key_ranks, source_ranks[partitions]))
    target_rows = np.empty_like(order)
    target_rows[order] = np.arange(len(order))
    input_boundaries = np.cumsum([len(rows) for _, rows in inputs])[:-1]
    selections = [
        IndexSelection(index.corpus_index, rows, targets)
        for (index, rows), targets in zip(
            inputs, np.split(target_rows, input_boundaries), strict=True
        )
    ]
    return StoreIndex(partition_keys, table.take(order).combine_chunks(), merge_indexes(selections))


def _build_index(keys: list[PartitionKey], documents: pa.Table, frames: Frames) -> StoreIndex:
    document_rows = np.flatnonzero(documents["counted"].to_numpy()).astype(np.int32)
    counted_documents = documents.take(document_rows)
    columns = {name: pa.array(frames.resources[name]) for name in COLUMNS["resources"]}
    columns |= {
        "item": counted_documents["item"],
        "key": counted_documents["key"].cast(pa.large_string()),
        "position": counted_documents["position"].cast(pa.int32()),
        "document_row": document_rows,
    }
    for name in RANGE_TABLES:
        resource_rows = getattr(frames, name)["resource"].to_numpy()
        counts = np.bincount(resource_rows, minlength=len(document_rows)).astype(np.int32)
        columns[f"{name}_start"] = np.cumsum(counts, dtype=np.int32) - counts
        columns[f"{name}_count"] = counts
    columns["partition"] = np.zeros(len(document_rows), np.int32)
    return StoreIndex(keys, pa.table(columns), build_corpus_index(frames))
