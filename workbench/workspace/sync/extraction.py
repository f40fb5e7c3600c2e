"""Extracting documents into new partitions: after a fetch, or when a template or rule changes."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import cache

from workbench.core.batching import iter_batches
from workbench.core.errors import Problem, WorkbenchError
from workbench.core.executors import ExecutorScope
from workbench.templates.runner import BATCH_CHARACTERS, choose_worker_count
from workbench.templates.template import Template
from workbench.workspace.config.workspace_config import ExtractionConfig, WorkspaceConfig
from workbench.workspace.connectors.base import SourceUnavailableError
from workbench.workspace.storage import partition
from workbench.workspace.storage.catalog import Catalog, PartitionManifest
from workbench.workspace.storage.compaction import map_live_rows
from workbench.workspace.storage.partition import FetchedDocument, Partition
from workbench.workspace.storage.store import Store


class WorkerPool(ExecutorScope):
    """The executor of a source. An unreachable cluster fails only the sources that use it."""

    def get_executor(self) -> Executor | None:
        try:
            return super().get_executor()
        except WorkbenchError as error:
            raise SourceUnavailableError(str(error)) from error

    def scale_for_job(self, template: Template, character_count: float) -> None:
        """Use local processes if the caller chose none, and the whole job is large enough."""
        self.request_workers(
            choose_worker_count(template, int(character_count // BATCH_CHARACTERS))
        )


class PartitionWriter:
    """Writes the partitions of one commit."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._manifests: list[PartitionManifest] = []
        self._problems: list[tuple[int, Problem]] = []

    def write_documents(
        self,
        documents: Iterable[FetchedDocument],
        source_name: str,
        entity: str,
        config: ExtractionConfig,
        workers: WorkerPool,
    ) -> None:
        """Extract `documents`, and write them as partition files."""
        for batch in iter_batches(documents, _get_json_size, partition.PARTITION_SIZE):
            new_partition = Partition.from_documents(batch, config, workers.get_executor())
            self._problems += new_partition.list_problems()
            self._manifests.append(
                new_partition.write_files(self._store, source_name, entity, config.fingerprint)
            )

    def replace_items(self, catalog: Catalog, item_ids: Sequence[int]) -> None:
        """Make the new partitions replace the stored documents of `item_ids`."""
        catalog.items.supersede_documents(item_ids)
        catalog.partitions.insert_partitions(self._manifests)
        catalog.problems.insert_extraction_problems(self._problems)


def reextract_outdated(
    store: Store,
    config: WorkspaceConfig,
    get_workers: Callable[[str], WorkerPool],
    should_stop: Callable[[], bool],
) -> None:
    """Apply the current templates and rules to the stored documents that had others.

    This is a single commit, so that no reader counts a mixture of old and new.
    """
    load_extraction_config = cache(config.load_extraction_config)
    outdated_records = [
        record
        for record in store.catalog.partitions.list_records()
        if record.extraction_fingerprint
        != load_extraction_config(record.source, record.entity).fingerprint
    ]
    total_size = sum(record.live_size for record in outdated_records)
    writer, item_ids = PartitionWriter(store), set[int]()
    for record in outdated_records:
        if should_stop():
            return
        extraction_config = load_extraction_config(record.source, record.entity)
        workers = get_workers(record.source)
        workers.scale_for_job(extraction_config.template, total_size)
        documents = map_live_rows(store, record).read_fetched_documents()
        item_ids.update(document.item_id for document in documents)
        writer.write_documents(documents, record.source, record.entity, extraction_config, workers)
    # An item's partitions are written together, so either all of them are outdated or none is.
    with store.write_transaction() as catalog:
        catalog.items.invalidate_exports(item_ids)
        writer.replace_items(catalog, sorted(item_ids))


def _get_json_size(document: FetchedDocument) -> int:
    return len(document.document_json)
