"""The cached index in ``store/index/``: loading it, updating it, and saving it.

The cache is derived data. A file that is missing, damaged or from another release is ignored, and
if the store is read-only or the disk is full, the updated index stays in memory.
"""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_array

from workbench.core.atomic_files import copy_permissions, open_atomic
from workbench.core.errors import WorkbenchError
from workbench.index.array_file import map_arrays, write_arrays
from workbench.index.corpus_index import (
    INDEX_VERSION,
    OBSERVATION_ARRAYS,
    OCCURRENCE_ARRAYS,
    RESOURCE_ARRAYS,
    CorpusIndex,
)
from workbench.index.incidence import Incidence
from workbench.workspace.config.workspace_config import WorkspaceConfig
from workbench.workspace.snapshot.snapshot import PartitionKey, Snapshot
from workbench.workspace.snapshot.store_index import (
    StoreIndex,
    build_empty_index,
    build_partition_index,
    merge_store_indexes,
)
from workbench.workspace.storage.store import CATALOG_FILE, Store

INDEX_DIRECTORY_NAME = "index"
#: A sync builds the index for this range of document sizes. Below it, indexing on open is fast.
#: Above it, the index would dominate the memory of a sync, which is otherwise constant.
MIN_SYNC_INDEX_BYTES, MAX_SYNC_INDEX_BYTES = 1_000_000, 500_000_000

_INDEX_ARRAYS = RESOURCE_ARRAYS + OBSERVATION_ARRAYS + OCCURRENCE_ARRAYS
#: The first number changes whenever this module or `StoreIndex` changes what a file contains.
_CACHE_VERSION = [1, INDEX_VERSION, *_INDEX_ARRAYS]
_MATRICES = ("local", "local_by_attribute", "shared")
_RESOURCE_PREFIX = "resource_table."


def load_index(snapshot: Snapshot) -> StoreIndex:
    """Return the index of all live rows of `snapshot`, updating the cache if it is out of date.

    Only the partitions that the cached index lacks are decoded.
    """
    directory = snapshot.store.directory / INDEX_DIRECTORY_NAME
    old_paths = _list_files(directory)
    cached_path, cached_index = _map_first_valid(old_paths)
    keys = [partition.key for partition in snapshot.partitions]
    is_current = cached_index.partition_keys == keys
    # Old files may contain the names of deleted documents, so they are deleted before saving.
    for path in old_paths:
        if not (is_current and path == cached_path):
            with suppress(OSError):
                path.unlink()
    if is_current:
        return cached_index
    index = _update_index(cached_index, snapshot)
    del cached_index
    try:
        return _map_index(_save_index(index, directory))
    except OSError:
        return index


def update_index_after_sync(store: Store, config: WorkspaceConfig) -> None:
    """Update the cache if the sync wrote a large share of the store, which amortizes the cost.

    An update copies the whole index. After a small change, that is left to the next reader.
    """
    records = store.catalog.partitions.list_records()
    total_size = sum(record.live_size for record in records)
    new_size = sum(
        record.live_size for record in records if record.name in store.new_partition_names
    )
    if new_size >= max(MIN_SYNC_INDEX_BYTES, total_size / 4) and total_size <= MAX_SYNC_INDEX_BYTES:
        with suppress(WorkbenchError):  # A damaged partition is reported when a corpus is opened.
            load_index(Snapshot(store, config))


def refresh_existing_index(store: Store, config: WorkspaceConfig) -> None:
    """Update the cache if there is one, so that it retains no name of a deleted document."""
    if _list_files(store.directory / INDEX_DIRECTORY_NAME):
        load_index(Snapshot(store, config))


def _update_index(cached_index: StoreIndex, snapshot: Snapshot) -> StoreIndex:
    cached_keys = {key.name: key for key in cached_index.partition_keys}
    inputs, reused_item_ids = [], {}
    for partition in snapshot.partitions:
        key, item_ids = partition.key, partition.files.item_ids
        cached_key = cached_keys.get(key.name)
        # A smaller cached live size means that the cache is of a later commit, and lacks rows.
        if (
            cached_key
            and cached_key.file_size == key.file_size
            and cached_key.live_size >= key.live_size
        ):
            reused_item_ids[key.name] = item_ids
        else:
            index = build_partition_index(partition)
            inputs.append((index, index.find_rows({key.name: item_ids})))
    inputs.append((cached_index, cached_index.find_rows(reused_item_ids)))
    return merge_store_indexes(inputs, [partition.key for partition in snapshot.partitions])


def _list_files(directory: Path) -> list[Path]:
    try:
        return list(directory.iterdir())
    except OSError:
        return []


def _map_first_valid(paths: list[Path]) -> tuple[Path | None, StoreIndex]:
    for path in paths:
        with suppress(OSError, ValueError):
            return path, _map_index(path)
    return None, build_empty_index()


def _save_index(index: StoreIndex, directory: Path) -> Path:
    """Write `index` to a new file with the store's owner and permissions, and return its path."""
    store_directory = directory.parent
    if not directory.is_dir():
        directory.mkdir(0o700, exist_ok=True)
        copy_permissions(store_directory.stat(), directory)
    # Each version has a new name, since Windows cannot replace a file that a corpus has mapped.
    path = directory / f"{secrets.token_hex(8)}.index"
    with open_atomic(path, 0o600) as file:
        metadata = {
            "version": _CACHE_VERSION,
            "partition_keys": index.partition_keys,
            "has_unique_ids": index.has_unique_ids,
        }
        write_arrays(file, _collect_arrays(index), metadata)
    copy_permissions((store_directory / CATALOG_FILE).stat(), path)
    return path


def _collect_arrays(index: StoreIndex) -> dict[str, Any]:
    names = pa.table({"names": index.corpus_index.names})["names"]
    arrays = {"names": names.combine_chunks(), "counts": index.incidence.counts}
    arrays |= {name: getattr(index.corpus_index, name) for name in _INDEX_ARRAYS}
    for name in index.resource_table.column_names:
        arrays[_RESOURCE_PREFIX + name] = index.resource_table[name].combine_chunks()
    for name in _MATRICES:
        matrix = getattr(index.incidence, name)
        arrays |= {f"{name}.indices": matrix.indices, f"{name}.indptr": matrix.indptr}
    return arrays


def _map_index(path: Path) -> StoreIndex:
    arrays, metadata = map_arrays(path)
    if metadata["version"] != _CACHE_VERSION:
        raise ValueError(f"{path} has the version {metadata['version']}, not {_CACHE_VERSION}.")
    names = pd.Index(arrays["names"].to_pandas(), dtype="str")
    corpus_index = CorpusIndex(names, **{name: arrays[name] for name in _INDEX_ARRAYS})
    resource_columns = {
        name.removeprefix(_RESOURCE_PREFIX): values
        for name, values in arrays.items()
        if name.startswith(_RESOURCE_PREFIX)
    }
    keys = list(map(PartitionKey._make, metadata["partition_keys"]))
    index = StoreIndex(keys, pa.table(resource_columns), corpus_index)
    index.has_unique_ids = metadata["has_unique_ids"]
    index.incidence = _wrap_incidence(arrays, corpus_index)
    return index


def _wrap_incidence(arrays: dict[str, Any], corpus_index: CorpusIndex) -> Incidence:
    """Return the incidence whose matrices are views of the mapped `arrays`."""

    def wrap_matrix(name: str, values: np.ndarray, column_count: int) -> csr_array:
        indices, indptr = arrays[f"{name}.indices"], arrays[f"{name}.indptr"]
        matrix = csr_array((values, indices, indptr), shape=(len(indptr) - 1, column_count))
        matrix.has_canonical_format = True  # Otherwise SciPy would scan it to find out.
        return matrix

    attribute_count = len(corpus_index.names)
    # The matrices are binary, so `local` and its transpose share one array of values.
    local_values = np.ones(len(arrays["local.indices"]), np.int32)
    local_values.flags.writeable = False
    incidence = Incidence(
        wrap_matrix("local", local_values, attribute_count),
        wrap_matrix("shared", np.ones(len(arrays["shared.indices"]), np.int32), attribute_count),
        corpus_index.resource_rows,
        corpus_index.observation_counts.astype(np.int64),
    )
    incidence.local_by_attribute = wrap_matrix("local_by_attribute", local_values, len(incidence))
    incidence.counts = arrays["counts"]
    return incidence
