"""One sync: discovery, fetch, asset export, post-processing, compaction and indexing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pandas as pd

from workbench.core.errors import WorkbenchError
from workbench.readers.options import FileHook, Hook
from workbench.workspace.config.references import load_reference
from workbench.workspace.config.settings import (
    CustomSourceSettings,
    LandingZoneSettings,
    SqlSettings,
)
from workbench.workspace.config.source import Source
from workbench.workspace.config.workspace_config import WorkspaceConfig
from workbench.workspace.connectors.base import (
    Connector,
    SourceConnector,
    SourceUnavailableError,
    format_error,
)
from workbench.workspace.connectors.directory import DirectoryConnector
from workbench.workspace.connectors.item_list import ItemListConnector
from workbench.workspace.connectors.landing_zone import LandingZoneConnector
from workbench.workspace.connectors.sql import SqlConnector
from workbench.workspace.snapshot.index_cache import update_index_after_sync
from workbench.workspace.storage.compaction import compact_store
from workbench.workspace.storage.store import Store
from workbench.workspace.sync.asset_export import export_assets
from workbench.workspace.sync.discovery import discover_changes
from workbench.workspace.sync.extraction import WorkerPool, reextract_outdated
from workbench.workspace.sync.fetch import Fetcher
from workbench.workspace.sync.post_process import post_process_source, resume_post_processing
from workbench.workspace.sync.source_registration import register_sources

CHANGE_COLUMNS = ["added", "changed", "deleted", "failed"]
_COUNT_COLUMNS = [*CHANGE_COLUMNS, "pending"]


class RuntimeObjects(NamedTuple):
    """The connectors and hooks that were passed to `Workspace`, and are not in its file."""

    connectors: Mapping[str, Connector]
    on_discover: Sequence[Hook]
    preprocess: Sequence[FileHook]
    on_fetch: Sequence[Hook]


@dataclass
class SyncRun:
    """The options and the state of one sync. `Workspace.sync` describes the options."""

    config: WorkspaceConfig
    runtime_objects: RuntimeObjects
    #: The sources whose failed items are retried.
    retried_sources: Collection[str]
    fetch: bool = True
    refetch: bool = False
    is_watching: bool = False
    workers: int | None = None
    cluster: Any = None
    should_stop: Callable[[], bool] = lambda: False
    #: The message for each source that was unavailable.
    errors: dict[str, str] = field(default_factory=dict)
    _counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    _pools_by_cluster: dict[Any, WorkerPool] = field(default_factory=dict)
    _exit_stack: ExitStack = field(default_factory=ExitStack)

    def sync_sources(self, store: Store, sources: Sequence[Source]) -> pd.DataFrame:
        """Sync `sources`, and return the counts for each. An unavailable one is put in `errors`."""
        resume_post_processing(store)
        for name, deleted_count in register_sources(store, self.config).items():
            self._counts[name]["deleted"] = deleted_count
        with self._exit_stack:
            fetchers = []
            for source in sources:
                with self._record_unavailable(store, source.name):
                    fetchers.append(self._discover_source(store, source))
            if self.fetch:
                reextract_outdated(store, self.config, self._get_workers, self.should_stop)
                for fetcher in fetchers:
                    with self._record_unavailable(store, fetcher.source.name):
                        fetcher.process_queue(self.config)
                export_assets(store)
                for fetcher in fetchers:
                    post_process_source(store, fetcher.source.name)
                compact_store(store)
        if not self.should_stop():
            update_index_after_sync(store, self.config)
        rows = [
            [name, *(counts[column] for column in _COUNT_COLUMNS)]
            for name, counts in self._counts.items()
        ]
        return pd.DataFrame(rows, columns=["source", *_COUNT_COLUMNS])

    def _discover_source(self, store: Store, source: Source) -> Fetcher:
        """Run the first phase for `source`, and return the object that runs the second."""
        counts, settings, runtime = self._counts[source.name], source.settings, self.runtime_objects
        try:
            connector = self._create_connector(source)
            discover_hooks = [*self._load_hooks(settings.on_discover), *runtime.on_discover]
            file_hooks = [*self._load_hooks(settings.preprocess), *runtime.preprocess]
            fetch_hooks = [*self._load_hooks(settings.on_fetch), *runtime.on_fetch]
        except Exception as error:
            raise SourceUnavailableError(format_error(error)) from error
        queue, counts["deleted"] = discover_changes(
            store,
            source,
            connector,
            discover_hooks,
            retry_failed=source.name in self.retried_sources,
            refetch=self.refetch,
            is_watching=self.is_watching,
        )
        counts["pending"] = 0 if self.fetch else len(queue)
        return Fetcher(
            store,
            source,
            connector,
            queue,
            options=replace(source.read_options, preprocess=file_hooks, after=fetch_hooks),
            workers=self._get_workers(source.name),
            should_stop=self.should_stop,
            counts=counts,
            refetch=self.refetch,
        )

    def _create_connector(self, source: Source) -> SourceConnector:
        match source.settings:
            case SqlSettings() as settings:
                sql_connector = SqlConnector(settings, source.read_options, self.config.directory)
                return ItemListConnector(self._exit_stack.enter_context(closing(sql_connector)))
            case CustomSourceSettings() as settings:
                return ItemListConnector(self._load_custom_connector(settings))
            case LandingZoneSettings():
                return LandingZoneConnector(source, self.config, is_watching=self.is_watching)
            case _:
                return DirectoryConnector(source, self.config, is_watching=self.is_watching)

    def _load_custom_connector(self, settings: CustomSourceSettings) -> Connector:
        if settings.name in self.runtime_objects.connectors:
            return self.runtime_objects.connectors[settings.name]
        if settings.factory is None:
            raise WorkbenchError(
                "It has no connector in this process. Pass one to Workspace() in connectors=, "
                "or name a factory in workbench.toml."
            )
        return load_reference(self.config.directory, settings.factory)(**settings.arguments)

    def _load_hooks(self, reference: str | None) -> list[Any]:
        return [] if reference is None else [load_reference(self.config.directory, reference)]

    def _get_workers(self, source_name: str) -> WorkerPool:
        cluster, source = self.cluster, self.config.sources.get(source_name)
        if source and cluster is None and self.workers is None:
            cluster = source.settings.cluster or None
        if cluster not in self._pools_by_cluster:
            pool = WorkerPool(self.workers, cluster)
            self._pools_by_cluster[cluster] = self._exit_stack.enter_context(pool)
        return self._pools_by_cluster[cluster]

    @contextmanager
    def _record_unavailable(self, store: Store, source_name: str) -> Iterator[None]:
        try:
            yield
        except SourceUnavailableError as error:
            self.errors[source_name] = f"Source {source_name!r}: {error}"
            with store.write_transaction() as catalog:
                catalog.sources.set_error(source_name, str(error))
