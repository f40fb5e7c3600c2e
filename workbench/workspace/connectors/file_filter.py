"""Which files under a source's directory are its items."""

import os
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from workbench.readers import escape_file_name
from workbench.workspace.config.patterns import compile_path_patterns
from workbench.workspace.config.settings import (
    DirectorySettings,
    LandingZoneSettings,
    TemplateSettings,
)
from workbench.workspace.config.source import Source
from workbench.workspace.config.workspace_config import WorkspaceConfig
from workbench.workspace.storage.store import is_store


class PatternFilter:
    """The settings `recurse`, `include` and `exclude`, as predicates on keys."""

    def __init__(self, settings: DirectorySettings | LandingZoneSettings) -> None:
        self._recurse = settings.recurse
        self._include = compile_path_patterns(settings.include) if settings.include else None
        self._exclude = compile_path_patterns(settings.exclude) if settings.exclude else None

    def is_included(self, key: str) -> bool:
        return self._include is None or self._include(key)

    def is_excluded(self, key: str) -> bool:
        """Return whether a file, or a directory whose `key` ends with ``/``, is excluded."""
        if not self._recurse and "/" in key:
            return True
        return self._exclude is not None and self._exclude(key)

    def is_selected(self, key: str) -> bool:
        """Return whether a scan reaches and accepts the file `key`."""
        directory_keys = [key[: index + 1] for index, char in enumerate(key) if char == "/"]
        return self.is_included(key) and not any(map(self.is_excluded, [*directory_keys, key]))


class ReservedPaths:
    """The workspace's own files and directories, and any store, by whatever path reached."""

    def __init__(self, config: WorkspaceConfig) -> None:
        paths = list(config.iter_reserved_paths())
        #: A regular file with another name is not reserved, which saves a system call.
        self.names = {path.name for path in paths}
        self._identities = set()
        for path in paths:
            with suppress(OSError):
                self._identities.add(get_file_identity(path))

    def __contains__(self, path: str) -> bool:
        return get_file_identity(path) in self._identities or is_store(path)


def get_file_identity(path: str | Path) -> Hashable:
    """Return a value that is equal for two paths only if they lead to the same file."""
    status = os.stat(path)
    # WebDAV and sshfs drives report the inode 0 for every file.
    return status.st_dev, status.st_ino or os.path.normcase(os.path.realpath(path))


def list_overlapping_filters(
    source: Source, config: WorkspaceConfig
) -> list[tuple[str, PatternFilter]]:
    """Return the key prefix and the filter of each source that takes precedence over `source`.

    A file that two directory sources would read identically is an item of only one of them: that
    with the deeper directory or, if they have the same directory and template, the first.
    """
    filters = []
    is_earlier = True
    for other in config.sources.values():
        is_earlier &= other is not source
        if (
            other is source
            or not isinstance(other.settings, DirectorySettings)
            or not (source.kind == other.kind and source.root_directory and other.root_directory)
            or not other.root_directory.is_relative_to(source.root_directory)
            or other.reading_fingerprint != source.reading_fingerprint
            or other.settings.on_discover != source.settings.on_discover
        ):
            continue
        names = other.root_directory.relative_to(source.root_directory).parts
        has_same_template = all(
            other.table.get(name) == source.table.get(name)
            for name in TemplateSettings.model_fields
        )
        if names or (is_earlier and has_same_template):
            prefix = "".join(f"{escape_file_name(name)}/" for name in names)
            filters.append((prefix, PatternFilter(other.settings)))
    return filters
