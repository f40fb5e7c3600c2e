"""Syncing in a background thread, each source at its interval."""

import math
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

import pandas as pd

from workbench.core.errors import WorkbenchError
from workbench.workspace.config.patterns import parse_interval
from workbench.workspace.config.source import Source
from workbench.workspace.config.workspace_config import WorkspaceConfig
from workbench.workspace.storage.store import StoreLockedError, open_for_writing
from workbench.workspace.sync.runner import CHANGE_COLUMNS, SyncRun

#: The delay between scans of a monitored source. Unlike notifications, polling works on any share.
POLL_INTERVAL_SECONDS = 0.5
#: The delay between retries of failed items and unavailable sources.
RETRY_INTERVAL_SECONDS = 60
#: The share of one core that scans may use while they find no change.
MAX_IDLE_CPU_FRACTION = 0.1

#: The key of an error that concerns all sources.
_WORKSPACE_ERROR_KEY = ""


class Watch:
    """A background thread that keeps a workspace up to date. It is also a context manager."""

    def __init__(
        self,
        directory: Path,
        create_run: Callable[..., SyncRun],
        on_sync: Callable[[pd.DataFrame], object] | None,
    ) -> None:
        self._directory, self._create_run, self._on_sync = directory, create_run, on_sync
        self._errors_by_source: dict[str, str] = {}
        self._last_config_table: object = None
        self._sync_times: dict[str, float] = {}
        self._retry_times: dict[str, float] = {}
        self._stop_event = threading.Event()
        self._thread = threading.Thread(target=self._run_loop, name="workbench watch", daemon=True)
        self._thread.start()

    @property
    def errors(self) -> list[str]:
        """The errors that currently prevent syncing. The watch keeps retrying."""
        return list(self._errors_by_source.values())

    @property
    def running(self) -> bool:
        """Whether the thread is alive."""
        return self._thread.is_alive()

    def stop(self) -> None:
        """Stop after the current item, and wait for that. The remaining items stay pending."""
        self._stop_event.set()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        state = "running" if self.running else "stopped"
        return "\n".join([f"<Watch of {self._directory.name}: {state}>", *self.errors])

    def _run_loop(self) -> None:
        delay = previous_idle_cost = 0.0
        while not self._stop_event.wait(delay):
            started_at, report = time.thread_time(), None
            try:
                report = self._sync_due_sources()
                self._errors_by_source.pop(_WORKSPACE_ERROR_KEY, None)
                if report is not None and self._on_sync:
                    self._on_sync(report)
            except StoreLockedError:
                pass
            except Exception as error:
                message = str(error) if isinstance(error, WorkbenchError) else repr(error)
                self._errors_by_source[_WORKSPACE_ERROR_KEY] = message
            # The lesser of two costs is used, so that a single slow scan causes no back-off.
            idle_cost = time.thread_time() - started_at if report is None else 0
            back_off = min(idle_cost, previous_idle_cost) * (1 / MAX_IDLE_CPU_FRACTION - 1)
            delay = min(max(POLL_INTERVAL_SECONDS, back_off), RETRY_INTERVAL_SECONDS)
            previous_idle_cost = idle_cost

    def _sync_due_sources(self) -> pd.DataFrame | None:
        """Return the counts of the sources that changed, or None if none did."""
        config, now = WorkspaceConfig(self._directory), time.monotonic()
        if is_config_changed := config.table != self._last_config_table:
            self._sync_times.clear()
        due_sources = [source for source in config.sources.values() if self._is_due(source, now)]
        if not (due_sources or is_config_changed):
            return None
        due_names = [source.name for source in due_sources]
        retried_names = {
            name
            for name in due_names
            if now - self._retry_times.get(name, -math.inf) >= RETRY_INTERVAL_SECONDS
        }
        run = self._create_run(
            config,
            retried_sources=retried_names,
            is_watching=True,
            should_stop=self._stop_event.is_set,
        )
        with open_for_writing(config.store_directory, timeout=0) as store:
            report = run.sync_sources(store, due_sources)
        self._last_config_table = config.table
        self._sync_times |= dict.fromkeys(due_names, now)
        self._retry_times |= dict.fromkeys(retried_names, now)
        self._errors_by_source = {
            name: message
            for name, message in self._errors_by_source.items()
            if name in config.sources and name not in due_names
        } | run.errors
        report = report[report[CHANGE_COLUMNS].any(axis=1)]
        return report if len(report) else None

    def _is_due(self, source: Source, now: float) -> bool:
        interval = parse_interval(source.settings.interval)
        if source.name in self._errors_by_source:
            interval = min(interval, RETRY_INTERVAL_SECONDS)
        return now - self._sync_times.get(source.name, -math.inf) >= interval
