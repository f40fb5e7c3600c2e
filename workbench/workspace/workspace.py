"""The public `Workspace`: a persistent collection that is synced with its sources."""

import os
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.core.document import WORKSPACE_FILE
from workbench.core.errors import Problem, WorkbenchError, WorkbenchWarning
from workbench.core.executors import open_executor
from workbench.core.formatting import format_count
from workbench.core.validation import OneOrMany, as_list
from workbench.corpus import Corpus
from workbench.queries.partitioned import PartitionedCorpus, rank_partitioned_pairs
from workbench.queries.top_k import MAX_ROWS
from workbench.readers.options import FileHook, Hook
from workbench.workspace.access_control import create_access_predicate
from workbench.workspace.config.editing import append_source, edit_config, find_source, update_table
from workbench.workspace.config.workspace_config import STORE_DIRECTORY_NAME, WorkspaceConfig
from workbench.workspace.connectors.base import Connector
from workbench.workspace.reports import build_item_table, build_status_table
from workbench.workspace.snapshot.corpus_loader import load_corpus
from workbench.workspace.snapshot.index_cache import refresh_existing_index
from workbench.workspace.snapshot.input_protection import protect_input_files
from workbench.workspace.snapshot.snapshot import Snapshot
from workbench.workspace.storage.compaction import compact_store
from workbench.workspace.storage.partition import SerializedPartition
from workbench.workspace.storage.store import open_for_reading, open_for_writing
from workbench.workspace.sync.asset_export import export_assets
from workbench.workspace.sync.runner import RuntimeObjects, SyncRun
from workbench.workspace.sync.watcher import Watch

#: The default time that a writer waits for another one.
LOCK_TIMEOUT_SECONDS = 60

#: The kind of source that each setting of `add_source` implies. The first that is present decides.
_KINDS_BY_SETTING = {"entity": "landing", "path": "folder", "url": "sql", "factory": "connector"}


class Workspace:
    """A directory with a ``workbench.toml``, which names the sources, and a store of documents.

    Parameters
    ----------
    folder
        The directory. If it does not exist, the first `add_source` creates it.
    connectors
        The objects for ``[[connector]]`` sources that name no `factory`, by source name.
    on_discover, on_fetch
        Hooks: functions that return a Document, changed or not, or None to skip it. The first gets
        each new or changed item before it has text, and the second each fetched document.
    preprocess
        Hooks that get each fetched file before it is read, as for `ingest`.

    Raises
    ------
    WorkbenchError
        If the store has a newer format. The methods raise it if the configuration is invalid.

    Examples
    --------
    >>> directory = getfixture("tmp_path")
    >>> _ = (directory / "note.txt").write_text("Mary works at Acme.")
    >>> workspace = Workspace(directory / "study")
    >>> workspace.add_source("inbox", path=directory, namelist={"person": ["mary"]})
    >>> workspace.sync()
      source  added  changed  deleted  failed  pending
    0  inbox      1        0        0       0        0
    >>> workspace.corpus().count("person:mary", "verb:work")
    1
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        connectors: Mapping[str, Connector] | None = None,
        on_discover: Hook | Sequence[Hook] | None = None,
        preprocess: FileHook | Sequence[FileHook] | None = None,
        on_fetch: Hook | Sequence[Hook] | None = None,
    ) -> None:
        path = Path(folder).expanduser()
        self.folder = (path.parent if path.name == WORKSPACE_FILE else path).resolve()
        self._store_directory = self.folder / STORE_DIRECTORY_NAME
        self._connectors = dict(connectors or {})
        runtime_objects = RuntimeObjects(
            self._connectors, as_list(on_discover), as_list(preprocess), as_list(on_fetch)
        )
        self._create_run = partial(SyncRun, runtime_objects=runtime_objects)
        self._watch: Watch | None = None
        with open_for_reading(self._store_directory):  # This rejects a newer format early.
            pass

    def __repr__(self) -> str:
        return f"<Workspace {self.folder.name!r}>"

    def sync(
        self,
        sources: OneOrMany | None = None,
        *,
        fetch: bool = True,
        refetch: bool = False,
        workers: int | None = None,
        cluster: Any = None,
        wait: float = LOCK_TIMEOUT_SECONDS,
    ) -> pd.DataFrame:
        """Bring the store up to date. Unreadable items go to `problems`, with one warning.

        Parameters
        ----------
        sources
            The names of the sources to sync. By default, all.
        fetch
            If false, only discover: new items are then pending, and can be found by name.
        refetch
            Fetch and read every item again, even if it is unchanged.
        workers, cluster
            As for `ingest`. Either overrides a source's own `cluster`.
        wait
            Seconds to wait for another sync to finish.

        Returns
        -------
        pandas.DataFrame
            For each `source`, the items `added`, `changed`, `deleted`, `failed` and `pending`.

        Raises
        ------
        WorkbenchError
            If the store is locked or unwritable, or if a source is unavailable. Such a source
            keeps its documents, and the others are synced first.
        """
        self._load_config()  # An error in it should be raised before any wait.
        with open_for_writing(self._store_directory, wait) as store:
            # The file may have been edited, and synced, during the wait.
            config, started_at = self._load_config(), time.time()
            for name in self._connectors:
                config.get_source(name)
            names = dict.fromkeys(as_list(config.sources if sources is None else sources))
            run = self._create_run(
                config,
                retried_sources=names,
                fetch=fetch,
                refetch=refetch,
                workers=workers,
                cluster=cluster,
            )
            report = run.sync_sources(store, [config.get_source(name) for name in names])
            problems = store.catalog.problems.list_all(since=started_at)
        if run.errors:
            lines = [*run.errors.values(), "What was stored before has been kept."]
            raise WorkbenchError("\n".join(lines))
        if problems:
            summary = (
                f"{format_count(len(problems), 'problem')} in syncing; see workspace.problems."
            )
            examples = "".join(f"\n  {source}: {message}" for source, _, message in problems[:3])
            warnings.warn(summary + examples, WorkbenchWarning, stacklevel=2)
        return report

    def watch(
        self,
        on_sync: Callable[[pd.DataFrame], object] | None = None,
        *,
        workers: int | None = None,
        cluster: Any = None,
    ) -> Watch:
        """Sync in a background thread, each source at its `interval`. This stops an earlier watch.

        Parameters
        ----------
        on_sync
            Called with the table of each sync that changed something.
        workers, cluster
            As for `sync`.

        Returns
        -------
        Watch
            A context manager with ``stop()`` and ``errors``.
        """
        self._load_config()
        if self._watch:
            self._watch.stop()
        create_run = partial(self._create_run, workers=workers, cluster=cluster)
        self._watch = Watch(self.folder, create_run, on_sync)
        return self._watch

    def corpus(self, *, user: str | int | None = None, groups: OneOrMany | None = None) -> Corpus:
        """Open the documents as of the last commit. Later syncs do not change the result.

        Parameters
        ----------
        user, groups
            Restrict the corpus to what these principals may read. Groups are not looked up.

        Returns
        -------
        Corpus
            Its index is memory-mapped, and its texts are read when a query needs them.
        """
        config = self._load_config()
        protect_input_files(config)
        with open_for_reading(self._store_directory) as store:
            return load_corpus(Snapshot(store, config, create_access_predicate(user, groups)))

    def pairs(
        self,
        *,
        category: OneOrMany | None = None,
        between: Sequence[str] | None = None,
        min_count: int = 1,
        sort: str = "count",
        top: int | None = None,
        max_rows: int = MAX_ROWS,
        user: str | int | None = None,
        groups: OneOrMany | None = None,
        workers: int | None = None,
        cluster: Any = None,
    ) -> pd.DataFrame:
        """Return ``corpus().pairs()``, counted one partition at a time, on a cluster if needed.

        The parameters are those of `Corpus.pairs`, `corpus` and `sync`.
        """
        config = self._load_config()
        protect_input_files(config)
        with (
            open_for_reading(self._store_directory) as store,
            open_executor(workers, cluster) as executor,
        ):
            snapshot = Snapshot(store, config, create_access_predicate(user, groups))
            return rank_partitioned_pairs(
                PartitionedCorpus(
                    snapshot.iter_visible_partitions, SerializedPartition.read_frames, executor
                ),
                category=category,
                between=between,
                min_count=min_count,
                sort=sort,
                top=top,
                max_rows=max_rows,
            )

    def status(self) -> pd.DataFrame:
        """Return each source's item counts by status, its last sync (UTC), and any `error`."""
        config = self._load_config()
        with open_for_reading(self._store_directory) as store:
            return build_status_table(store.catalog, config)

    @property
    def items(self) -> pd.DataFrame:
        """The catalog: one row for each file or record, including tombstones.

        `item` is the asset id, and `raw` the store's copy of a file that was deleted or moved.
        """
        self._load_config()
        with open_for_reading(self._store_directory) as store:
            return build_item_table(store.catalog)

    @property
    def problems(self) -> pd.DataFrame:
        """The current problems: `source`, `stage`, `message`."""
        self._load_config()
        with open_for_reading(self._store_directory) as store:
            problems = store.catalog.problems.list_all()
        return pd.DataFrame(problems, columns=Problem._fields, dtype="str")

    def compact(self, wait: float = LOCK_TIMEOUT_SECONDS) -> None:
        """Erase all superseded and deleted text, waiting up to `wait` seconds for a sync."""
        config = self._load_config()
        with open_for_writing(self._store_directory, wait) as store:
            compact_store(store, max_superseded_fraction=0)
            refresh_existing_index(store, config)

    def add_source(self, name: str, *, connector: Connector | None = None, **settings: Any) -> None:
        """Add a source to ``workbench.toml``. The next `sync` reads it.

        Parameters
        ----------
        name
            Unique in the workspace.
        connector
            An object with `discover` and `fetch`. It is not saved.
        **settings
            As in the file, but relative paths start from the working directory. `path` makes a
            folder source, `path` with `entity` a landing zone, and `url` a database.
        """
        kinds = [kind for setting, kind in _KINDS_BY_SETTING.items() if setting in settings]
        if connector is None and not kinds:
            raise WorkbenchError("A source needs a path=, a url=, a factory= or a connector=.")
        kind = kinds[0] if connector is None else "connector"
        with edit_config(self.folder) as document:
            append_source(document, kind, {"name": name, **settings}, self.folder)
        if connector is not None:
            self._connectors[name] = connector

    def change_source(self, name: str, /, **settings: Any) -> None:
        """Change some `settings` of the source `name`. None restores a setting's default."""
        with edit_config(self.folder) as document:
            kind, index = find_source(document, name, self.folder)
            update_table(document[kind][index], settings, self.folder)

    def remove_source(self, name: str, *, forget: bool = False) -> None:
        """Remove the source `name`. The next `sync` deletes its documents.

        Those whose files were deleted or moved exist only in the store, and stay unless `forget`.
        """
        is_removed = dict(self.status()[["source", "kind"]].to_numpy()).get(name) == "removed"
        if not (forget and is_removed):
            with edit_config(self.folder) as document:
                kind, index = find_source(document, name, self.folder)
                del document[kind][index]
            self._connectors.pop(name, None)
        if forget:
            with open_for_writing(self._store_directory, LOCK_TIMEOUT_SECONDS) as store:
                with store.write_transaction() as catalog:
                    catalog.items.mark_all_deleted(name)
                export_assets(store)
                refresh_existing_index(store, self._load_config())

    def configure(self, **settings: Any) -> None:
        """Change the top-level `settings`: `template`, `namelist`, `rule` (a list) and hooks."""
        with edit_config(self.folder) as document:
            update_table(document, settings, self.folder)

    def _load_config(self) -> WorkspaceConfig:
        return WorkspaceConfig(self.folder)
