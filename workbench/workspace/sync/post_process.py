"""Deleting or moving source files whose documents and raw copies are committed.

A file is first renamed to a hidden staging name in its directory. A file that arrives at its path
afterwards is then safe, and the staged one can be verified without a race. After a crash, the
staging name shows how far the process got. An error affects only its own file.
"""

import itertools
import os
from pathlib import Path

from workbench.core.atomic_files import fsync_path
from workbench.core.errors import Problem
from workbench.workspace.connectors.base import ItemNotReadyError, format_error
from workbench.workspace.connectors.file_operations import (
    delete_file,
    link_without_replacing,
    mirror_directory,
    read_closed_file,
)
from workbench.workspace.storage.catalog import ItemRecord, ItemState
from workbench.workspace.storage.document_codec import compute_digest
from workbench.workspace.storage.store import Store

_FILES_PER_COMMIT = 500


def post_process_source(store: Store, source_name: str) -> None:
    """Delete or move the scheduled files of a source, except those that the rules skipped."""
    items = store.catalog.items
    records = [
        record
        for record in items.list_post_processing()
        if record.source == source_name
        and items.get_status(record.item_id) in (ItemState.OK, ItemState.DUPLICATE)
    ]
    _post_process_files(store, records)


def resume_post_processing(store: Store) -> None:
    """Complete the post-processing that a crash or an error interrupted, in all sources."""
    records = [
        record
        for record in store.catalog.items.list_post_processing()
        if record.is_post_processed or os.path.lexists(_get_staging_path(record))
    ]
    _post_process_files(store, records)


def _post_process_files(store: Store, records: list[ItemRecord]) -> None:
    for batch in itertools.batched(records, _FILES_PER_COMMIT, strict=False):
        committed_records = [record for record in batch if record.is_post_processed]
        with store.write_transaction() as catalog:
            attempts = (
                _stage_file(store, record) for record in batch if not record.is_post_processed
            )
            staged_records = list(filter(None, attempts))
            for directory in {_get_staging_path(record).parent for record in staged_records}:
                fsync_path(directory)
            for record in staged_records:
                catalog.items.commit_post_processing(record.item_id, record.destination_path)
        with store.write_transaction() as catalog:
            for record in committed_records + staged_records:
                staging_path = _get_staging_path(record)
                try:
                    delete_file(staging_path, _get_destination_path(record))
                except OSError as error:
                    message = f"It is stored, but its temporary name {staging_path.name} remains"
                    _record_problem(store, record, message, error)
                else:
                    catalog.items.finish_post_processing(record.item_id)


def _stage_file(store: Store, record: ItemRecord) -> ItemRecord | None:
    """Rename a file to its staging path, and link it to its destination if it has one.

    Return `record` with the destination that was used, or None if the file stays in its source.
    """
    path, staging_path = _get_source_path(record), _get_staging_path(record)
    destination_path = _get_destination_path(record)
    try:
        if not _has_stored_content(store.directory / str(record.raw_path), record):
            raise OSError(f"Its raw copy {record.raw_path} is damaged")
        if destination_path:
            mirror_directory(path.parent, destination_path.parent)
        if not os.path.lexists(staging_path) and _has_stored_content(path, record):
            os.rename(path, staging_path)
        if os.path.lexists(staging_path) and _has_stored_content(staging_path, record):
            if destination_path is None:
                return record
            destination_path = link_without_replacing(staging_path, destination_path)
            return record._replace(destination_path=os.fsencode(destination_path))
        _restore_file(staging_path, path)
        store.catalog.items.cancel_post_processing(record.item_id)
    except (OSError, ItemNotReadyError) as error:
        _record_problem(store, record, "It stays where it is", error)
        try:
            _restore_file(staging_path, path)
        except OSError as restore_error:
            _record_problem(store, record, f"It remains named {staging_path.name}", restore_error)
    return None


def _restore_file(staging_path: Path, path: Path) -> None:
    if os.path.lexists(staging_path):
        delete_file(staging_path, link_without_replacing(staging_path, path))


def _record_problem(store: Store, record: ItemRecord, summary: str, error: Exception) -> None:
    problem = Problem(record.location, "post_process", f"{summary}: {format_error(error)}")
    store.catalog.items.set_problem(record.item_id, problem)


def _get_source_path(record: ItemRecord) -> Path:
    assert record.post_process_path
    return Path(os.fsdecode(record.post_process_path))


def _get_staging_path(record: ItemRecord) -> Path:
    name = f".workbench-{record.item_id}-{record.content_digest:.16}"
    return _get_source_path(record).with_name(name)


def _get_destination_path(record: ItemRecord) -> Path | None:
    return Path(os.fsdecode(record.destination_path)) if record.destination_path else None


def _has_stored_content(path: Path, record: ItemRecord) -> bool:
    return compute_digest(read_closed_file(path)) == record.content_digest
