"""The directory connector: listing files with their permissions, and reading complete ones."""

import os
import stat
import time
from pathlib import Path
from typing import NamedTuple

from workbench.core.errors import Problem, WorkbenchError
from workbench.readers import escape_file_name, walk_directory
from workbench.readers.options import validate_file_size
from workbench.templates.fingerprint import compute_fingerprint
from workbench.workspace.access_control import AccessControlList
from workbench.workspace.config.settings import DirectorySettings, LandingZoneSettings
from workbench.workspace.config.source import Source
from workbench.workspace.config.workspace_config import WorkspaceConfig
from workbench.workspace.connectors.base import (
    Item,
    ItemNotReadyError,
    ScanResult,
    SourceAccessDeniedError,
    SourceConnector,
    SourceFile,
    SourceUnavailableError,
    format_error,
)
from workbench.workspace.connectors.file_filter import (
    PatternFilter,
    ReservedPaths,
    get_file_identity,
    list_overlapping_filters,
)
from workbench.workspace.connectors.file_operations import read_closed_file
from workbench.workspace.connectors.file_permissions import (
    READ_PERMISSION,
    SEARCH_PERMISSION,
    PermissionChecks,
    read_ancestor_checks,
    read_permission_checks,
)

#: The default of `settle`, in seconds. It is shortest for `sync`, which blocks its caller, and
#: longest with `post_process`, where a file that was read too early cannot be read again.
DEFAULT_QUIET_PERIODS = {"sync": 0.1, "watch": 1.0, "post_process": 2.0}


class _ParentDirectory(NamedTuple):
    path: str
    #: The checks for reaching an entry of the directory.
    checks: PermissionChecks
    #: Part of each file's version, since moving or restricting a directory changes no file in it.
    fingerprint: int

    @classmethod
    def from_checks(cls, path: str, checks: PermissionChecks) -> _ParentDirectory:
        return cls(path, checks, int(compute_fingerprint([path, checks]), 16))


class DirectoryConnector(SourceConnector):
    """The files under a source's `path`. An item's key is its relative path."""

    def __init__(self, source: Source, config: WorkspaceConfig, *, is_watching: bool) -> None:
        settings = source.settings
        assert isinstance(settings, DirectorySettings | LandingZoneSettings)
        assert source.root_directory
        self._source, self._settings, self._root = source, settings, source.root_directory
        self._removes_files = settings.post_process != "none"
        mode = "post_process" if self._removes_files else "watch" if is_watching else "sync"
        self._quiet_period = (
            DEFAULT_QUIET_PERIODS[mode] if settings.quiet_period is None else settings.quiet_period
        )
        self._filter = PatternFilter(settings)
        self._overlapping_filters = list_overlapping_filters(source, config)
        self._has_filters = bool(
            settings.include
            or settings.exclude
            or not settings.recurse
            or self._overlapping_filters
        )
        self._reserved_paths = ReservedPaths(config)
        # The state of the last scan. An `Item` costs more than a stat, so it is built on demand.
        self._result = ScanResult()
        self._directories_by_key: dict[str, _ParentDirectory] = {}
        self._files_by_key: dict[str, tuple[str, _ParentDirectory]] = {}
        self._unmatched_key: str | None = None
        self._scanned_at = 0.0

    def scan_source(self) -> ScanResult:
        root = self._root
        try:
            root_identity = get_file_identity(root)
            self._result = result = ScanResult(volume=str(root.stat().st_dev))
            self._add_directory("", str(root), read_ancestor_checks(root))
            for key, _, error in walk_directory(root, self._visit_entry):
                if error:
                    message = f"It cannot be read: {format_error(error)}"
                    result.problems.append(Problem(key, "discover", message))
            if get_file_identity(root) != root_identity:
                raise SourceUnavailableError(f"The directory {root} was replaced during the scan.")
        except OSError as error:
            is_denied = isinstance(error, PermissionError)
            error_type = SourceAccessDeniedError if is_denied else SourceUnavailableError
            raise error_type(
                f"The directory {root} cannot be read: {format_error(error)}"
            ) from error
        self._scanned_at = time.time()
        if self._unmatched_key:
            message = (
                f"Neither this nor any other file matches include = "
                f'{self._source.table["include"]!r}. Write patterns as in ["*.txt", "*.pdf"].'
            )
            result.empty_listing_problem = Problem(self._unmatched_key, "discover", message)
        return result

    def describe_item(self, key: str) -> Item:
        name, parent = self._files_by_key[key]
        path = os.path.join(parent.path, name)
        location = escape_file_name(path)
        ids = {"relative": key, "absolute": location, "name": escape_file_name(name)}
        return Item(
            key,
            self._result.versions[key],
            ids[self._settings.doc_id],
            location,
            readers=AccessControlList(
                parent.checks + read_permission_checks(path, READ_PERMISSION)
            ),
            handle=(path, parent.fingerprint),
        )

    def fetch(self, item: Item) -> bytes:
        path, parent_fingerprint = item.handle
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                raise WorkbenchError("This is not a regular file.")
            validate_file_size(status.st_size, self._source.read_options.max_bytes)
            self._wait_until_quiet(status)
            content = read_closed_file(path)
            if item.version != _compute_version(os.stat(path), parent_fingerprint):
                raise ItemNotReadyError("It is still being written.")
        except FileNotFoundError as error:
            raise ItemNotReadyError("It was removed after it was listed.") from error
        return content

    def get_source_file(self, item: Item) -> SourceFile:
        path, destination_path = item.handle[0], None
        if self._settings.post_process == "move" and self._source.move_directory:
            relative_path = os.path.relpath(path, self._root)
            destination_path = os.fsencode(self._source.move_directory / relative_path)
        return SourceFile(os.fsencode(path), self._removes_files, destination_path)

    def _wait_until_quiet(self, status: os.stat_result) -> None:
        # A copy may preserve the mtime, but not the ctime (on Windows, the creation time).
        modified_at = max(status.st_mtime, status.st_ctime)
        # With the scan time as a bound, all files share one wait, even those dated in the future.
        delay = min(modified_at, self._scanned_at) + self._quiet_period - time.time()
        if delay > 0:
            time.sleep(delay)

    def _visit_entry(self, key: str, entry: os.DirEntry[str]) -> bool:
        """Record a file or a directory, and return whether the walk should descend into it."""
        # This runs for every file of every scan, so the common case makes few calls.
        is_directory = entry.is_dir()
        is_link = entry.is_symlink() or (is_directory and entry.is_junction())
        if self._has_filters and not self._is_selected(key, is_directory):
            return False
        may_be_reserved = is_directory or is_link or entry.name in self._reserved_paths.names
        if may_be_reserved and entry.path in self._reserved_paths:
            return False
        parent = self._directories_by_key[key.rpartition("/")[0]]
        if is_link:
            if self._removes_files:
                raise WorkbenchError("Links are not followed where files are deleted or moved.")
            target_checks = read_ancestor_checks(Path(entry.path).resolve())
            parent = _ParentDirectory.from_checks(parent.path, parent.checks + target_checks)
        if is_directory:
            self._add_directory(key, entry.path, parent.checks)
        else:
            self._result.versions[key] = _compute_version(entry.stat(), parent.fingerprint)
            self._files_by_key[key] = entry.name, parent
        return is_directory

    def _is_selected(self, key: str, is_directory: bool) -> bool:
        if is_directory:
            return not self._filter.is_excluded(f"{key}/")
        if self._filter.is_excluded(key):
            return False
        if not self._filter.is_included(key):
            self._unmatched_key = key
            return False
        for prefix, pattern_filter in self._overlapping_filters:
            if key.startswith(prefix) and pattern_filter.is_selected(key.removeprefix(prefix)):
                return False
        return True

    def _add_directory(self, key: str, path: str, parent_checks: PermissionChecks) -> None:
        checks = parent_checks + read_permission_checks(path, SEARCH_PERMISSION)
        self._directories_by_key[key] = _ParentDirectory.from_checks(path, checks)


def _compute_version(status: os.stat_result, parent_fingerprint: int) -> int:
    # The ctime detects new permissions, and an edit that preserved the size and the mtime.
    # The hash of integers, unlike that of strings, is the same in every process.
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, parent_fingerprint))
