"""Registering a workspace's files as inputs, which no writer overwrites."""

import os
from collections.abc import Iterator
from functools import partial

from workbench.core.errors import WorkbenchError
from workbench.core.input_files import PathLike, register_input_files, register_input_provider
from workbench.workspace.config.settings import SqlSettings
from workbench.workspace.config.workspace_config import WorkspaceConfig
from workbench.workspace.connectors.sql import find_sqlite_path
from workbench.workspace.storage.store import open_for_reading


def protect_input_files(config: WorkspaceConfig) -> None:
    """Register the source files, the store, and the files that `config` names.

    Listing them is deferred until some writer is about to replace a file.
    """
    register_input_files(config.iter_namelist_paths(), is_namelist=True)
    register_input_provider(str(config.directory), partial(_iter_input_paths, config))


def _iter_input_paths(config: WorkspaceConfig) -> Iterator[PathLike]:
    yield from config.iter_reserved_paths()
    yield from config.store_directory.rglob("*")
    for source in config.sources.values():
        if isinstance(source.settings, SqlSettings):
            yield from filter(None, [find_sqlite_path(source.settings.url, config.directory)])
    try:
        with open_for_reading(config.store_directory) as store:
            locations = store.catalog.items.list_locations()
    except WorkbenchError:  # A store that has become unreadable must not block unrelated output.
        return
    yield from filter(os.path.isabs, locations)
