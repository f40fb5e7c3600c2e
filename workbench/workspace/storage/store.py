"""The store: immutable files, the catalog that commits them, and the locks around both.

A file is written and flushed first, and counts only once the catalog refers to it. So however a
sync ends, the store is at its last commit, plus unreferenced files that the next sync deletes.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from workbench.core.atomic_files import fsync_path, write_atomic
from workbench.core.errors import WorkbenchError
from workbench.workspace.storage.catalog import FORMAT_VERSION, Catalog, FileLock

CATALOG_FILE, _WRITER_LOCK, _READER_LOCK = "catalog.sqlite", "writer.lock", "readers.lock"
_REQUIRED_FILES = (_WRITER_LOCK, _READER_LOCK, CATALOG_FILE)
_LOCK_POLL_SECONDS = 0.05


class StoreLockedError(WorkbenchError):
    """Another process or thread is writing to the store."""


class Store:
    """An open store, as `open_for_reading` and `open_for_writing` yield it."""

    def __init__(self, directory: Path, catalog: Catalog) -> None:
        self.directory = directory
        self.catalog = catalog
        #: The partitions that were written since the store was opened.
        self.new_partition_names: set[str] = set()
        self._unflushed_paths: set[Path] = set()

    def write_file(self, relative_path: str, content: bytes) -> None:
        """Write a file with the store's permissions. The next commit makes it durable."""
        path = self.directory / relative_path
        mode = self.directory.stat().st_mode & 0o777
        for directory in reversed(path.parents[: len(Path(relative_path).parts)]):
            if not directory.is_dir():
                directory.mkdir(mode)
                self._unflushed_paths.add(directory.parent)
        write_atomic(path, content, mode & 0o666)
        self._unflushed_paths |= {path, path.parent}

    @contextmanager
    def write_transaction(self) -> Iterator[Catalog]:
        """Yield the catalog, and commit its changes after flushing the files written so far."""
        with self.catalog.write_transaction():
            yield self.catalog
            while self._unflushed_paths:
                fsync_path(self._unflushed_paths.pop())

    def delete_unreferenced_files(self) -> None:
        """Delete the partition files that the catalog does not name, unless a reader is active."""
        names = {record.name for record in self.catalog.partitions.list_records()}
        unreferenced_paths = [
            path for path in self.directory.glob("parts/*") if path.name.split("-")[0] not in names
        ]
        if not unreferenced_paths:
            return
        # A reader that starts after this check sees only the current commit.
        with closing(FileLock(self.directory / _READER_LOCK)) as reader_lock:
            if not reader_lock.try_acquire_exclusive():
                return
        for path in unreferenced_paths:
            # Windows cannot delete a file that a corpus has mapped. A later sync tries again.
            with suppress(PermissionError):
                path.unlink()


@contextmanager
def open_for_reading(directory: Path) -> Iterator[Store]:
    """Open the store, or an empty one if none exists. No file is deleted during the block."""
    with _translate_errors(f"The store {directory} cannot be read"), ExitStack() as stack:
        if _validate_format(directory):
            stack.enter_context(closing(FileLock(directory / _READER_LOCK))).acquire_shared()
            catalog = stack.enter_context(closing(Catalog(directory / CATALOG_FILE)))
        else:
            catalog = stack.enter_context(closing(Catalog(":memory:")))
            catalog.prepare_for_writing()
        yield Store(directory, catalog)


@contextmanager
def open_for_writing(directory: Path, timeout: float) -> Iterator[Store]:
    """Create or open the store as its only writer, waiting up to `timeout` seconds for the lock."""
    advice = " The next sync resumes from the last commit."
    with (
        _translate_errors(f"The store {directory} cannot be written", advice),
        ExitStack() as stack,
    ):
        is_new = not _validate_format(directory)
        directory.mkdir(0o700, exist_ok=True)
        for name in _REQUIRED_FILES:
            if not (directory / name).exists():
                (directory / name).touch(directory.stat().st_mode & 0o666)
        writer_lock = stack.enter_context(closing(FileLock(directory / _WRITER_LOCK)))
        deadline = time.monotonic() + timeout
        while not writer_lock.try_acquire_exclusive():
            if time.monotonic() >= deadline:
                raise StoreLockedError(
                    f"Another sync is writing to {directory.parent}. Try again when it has "
                    "finished, or increase wait=."
                )
            time.sleep(_LOCK_POLL_SECONDS)
        _validate_format(directory)  # The previous writer may have been a newer release.
        store = Store(directory, stack.enter_context(closing(Catalog(directory / CATALOG_FILE))))
        store.catalog.prepare_for_writing()
        if is_new:
            fsync_path(directory)
            fsync_path(directory.parent)
        store.delete_unreferenced_files()
        try:
            yield store
        finally:
            with suppress(OSError, sqlite3.Error):
                store.delete_unreferenced_files()


def is_store(directory: str) -> bool:
    """Return whether `directory` is a store under any name, such as a backup."""
    return all(os.path.exists(os.path.join(directory, name)) for name in _REQUIRED_FILES)


def _validate_format(directory: Path) -> bool:
    """Return whether the store has been created. Raise if this release cannot use it."""
    version = 0
    if (directory / CATALOG_FILE).exists():
        with closing(Catalog(directory / CATALOG_FILE)) as catalog:
            version = catalog.get_format_version()
    if version > FORMAT_VERSION:
        raise WorkbenchError(
            f"The store {directory} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade the workbench to open it. Nothing was changed."
        )
    # With a new catalog, a sync would delete the partitions and overwrite the raw copies.
    if not version and any(path.is_dir() for path in directory.glob("*")):
        raise WorkbenchError(
            f"{directory} contains data but no {CATALOG_FILE}. Restore that file, or move the "
            "directory away."
        )
    return bool(version)


@contextmanager
def _translate_errors(summary: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        raise WorkbenchError(f"{summary}: {error}.{advice}") from error
