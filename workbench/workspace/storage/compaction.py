"""Rewriting partitions, to drop superseded rows and to merge small ones."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

import numpy as np

from workbench.core.batching import iter_batches
from workbench.workspace.storage import partition
from workbench.workspace.storage.catalog import PartitionRecord
from workbench.workspace.storage.partition import Partition, SerializedPartition
from workbench.workspace.storage.store import Store

#: A partition is rewritten once more than this fraction of it is superseded.
MAX_SUPERSEDED_FRACTION = 1 / 3
#: The number of small partitions that a source may accumulate before they are merged.
MAX_SMALL_PARTITIONS = 6

_get_merge_key = attrgetter("source", "entity", "extraction_fingerprint")
_get_live_size = attrgetter("live_size")


def compact_store(store: Store, max_superseded_fraction: float = MAX_SUPERSEDED_FRACTION) -> None:
    """Rewrite and merge partitions. With a fraction of 0, no superseded row remains."""
    all_records = sorted(store.catalog.partitions.list_records(), key=_get_merge_key)
    for merge_key, group in groupby(all_records, _get_merge_key):
        for records in _plan_rewrites(sorted(group, key=_get_live_size), max_superseded_fraction):
            inputs = [map_live_rows(store, record).read_partition() for record in records]
            manifest = Partition.merge_sorted(inputs).write_files(store, *merge_key)
            with store.write_transaction() as catalog:
                catalog.partitions.delete_partitions(records)
                catalog.partitions.insert_partitions([manifest])
            store.delete_unreferenced_files()


def map_live_rows(store: Store, record: PartitionRecord) -> SerializedPartition:
    """Map a partition, selecting the items that are not superseded."""
    item_ids = store.catalog.partitions.list_live_items(record.name)
    return SerializedPartition.map_files(store, record.name, item_ids)


def _plan_rewrites(
    records: list[PartitionRecord], max_superseded_fraction: float
) -> Iterator[list[PartitionRecord]]:
    """Yield the groups of `records` (sorted by live size) that each become one partition."""
    live_sizes = np.array([record.live_size for record in records])
    small_sizes = live_sizes[live_sizes < partition.PARTITION_SIZE / 4]
    merge_count = 0
    if len(small_sizes) > MAX_SMALL_PARTITIONS:
        # Size-tiered merging: a partition is included only if the smaller ones enlarge it by half,
        # so each row is rewritten O(log n) times.
        is_merge_candidate = small_sizes <= 2 * (np.cumsum(small_sizes) - small_sizes)
        last_index = int(np.flatnonzero(is_merge_candidate).max(initial=0))
        merge_count = max(MAX_SMALL_PARTITIONS // 2, last_index + 1)
    sparse_records = [
        record
        for record in records[merge_count:]
        if record.live_size < record.size * (1 - max_superseded_fraction)
    ]
    rewritten_records = records[:merge_count] + sparse_records
    return iter_batches(rewritten_records, _get_live_size, partition.PARTITION_SIZE)
