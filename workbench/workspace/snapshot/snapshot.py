"""One commit of the store, and the part of it that one user may read."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from workbench.templates.builtin import TEMPLATES
from workbench.templates.fingerprint import compute_fingerprint
from workbench.workspace.access_control import AccessPredicate
from workbench.workspace.config.workspace_config import ExtractionConfig, WorkspaceConfig
from workbench.workspace.storage.catalog import ItemRecord, PartitionRecord
from workbench.workspace.storage.document_codec import decode_document, encode_document
from workbench.workspace.storage.partition import FetchedDocument, Partition, SerializedPartition
from workbench.workspace.storage.store import Store


class PartitionKey(NamedTuple):
    """The identity of a partition's live rows. Items only ever leave a partition."""

    name: str
    source: str
    #: The total size of its files, which reveals most damage to them.
    file_size: int
    live_size: int


class SnapshotPartition(NamedTuple):
    """A partition, with its live items selected in `files`."""

    key: PartitionKey
    files: SerializedPartition
    #: The live items that the user may read, or None for all.
    visible_item_ids: list[int] | None


class Snapshot:
    """The catalog's content at one commit, for the user of `can_read` (None is unrestricted).

    It must be used while `store` is open. The partitions that it maps stay valid afterwards.
    """

    def __init__(
        self, store: Store, config: WorkspaceConfig, can_read: AccessPredicate | None = None
    ) -> None:
        self.store, self.config = store, config
        self.is_restricted = can_read is not None
        catalog, partitions = store.catalog, store.catalog.partitions
        with catalog.read_transaction(can_read):
            self._records = partitions.list_records()
            self._live_item_ids = {
                record.name: partitions.list_live_items(record.name)
                for record in self._records
                if record.live_size < record.size
            }
            self._visible_item_ids = self._live_item_ids
            if can_read:
                self._visible_item_ids = {
                    record.name: partitions.list_visible_items(record.name)
                    for record in self._records
                }
            self._unstored_items = catalog.items.list_unstored(visible_only=False)
            self._visible_unstored_ids = {
                record.item_id for record in catalog.items.list_unstored(visible_only=True)
            }
            self.item_problems = catalog.problems.list_item_problems()
            # These may name several items, so no ACL covers them.
            self.source_problems = [] if can_read else catalog.problems.list_source_problems()
            self.notes = [] if can_read else catalog.problems.list_notes()
            self.has_been_synced = bool(catalog.sources.list_records())

    @property
    def visible_records(self) -> list[PartitionRecord]:
        """The stored partitions of which the user may read some item."""
        return [record for record in self._records if self._visible_item_ids.get(record.name) != []]

    @cached_property
    def partitions(self) -> list[SnapshotPartition]:
        """All stored partitions, then one in memory for each source's items that have no rows."""
        return [*map(self._map_partition, self._records), *self._placeholder_partitions]

    @cached_property
    def skipped_item_ids(self) -> set[int]:
        """The items without stored rows that the rules skip, and whose problems are not shown."""
        skipped_ids = set()
        for partition in self._placeholder_partitions:
            rows = partition.files.read_table("documents", ["item", "counted"]).to_pylist()
            skipped_ids |= {row["item"] for row in rows if not row["counted"]}
        return skipped_ids

    def iter_visible_partitions(self) -> Iterator[SerializedPartition]:
        """Yield a picklable copy of each stored partition's frames, selecting the visible items."""
        for record in self.visible_records:
            item_ids = self._visible_item_ids.get(record.name)
            yield SerializedPartition.map_files(
                self.store, record.name, item_ids
            ).copy_without_text()

    @cached_property
    def _placeholder_partitions(self) -> list[SnapshotPartition]:
        groups = groupby(self._unstored_items, attrgetter("source"))
        return [self._build_placeholders(source, list(records)) for source, records in groups]

    def _map_partition(self, record: PartitionRecord) -> SnapshotPartition:
        name = record.name
        files = SerializedPartition.map_files(self.store, name, self._live_item_ids.get(name))
        key = PartitionKey(
            name, record.source, sum(map(len, files.files.values())), record.live_size
        )
        return SnapshotPartition(key, files, self._visible_item_ids.get(name))

    def _build_placeholders(self, source: str, records: list[ItemRecord]) -> SnapshotPartition:
        """Return a partition that lists pending or failed items by their metadata."""
        documents = []
        for record in records:
            document = decode_document(
                record.metadata_json, id=record.resource_id, status=record.state
            )
            documents.append(
                FetchedDocument(record.item_id, record.key, 0, document, encode_document(document))
            )
        config = ExtractionConfig(TEMPLATES["WS XML Raw"], self.config.get_rules(source))
        content = [(row.item_id, row.key, row.document_json) for row in documents]
        name = compute_fingerprint([config.fingerprint, repr(content)])
        files = SerializedPartition(
            name, Partition.from_documents(documents, config).encode_files()
        )
        visible_ids = [
            row.item_id for row in documents if row.item_id in self._visible_unstored_ids
        ]
        return SnapshotPartition(PartitionKey(name, source, 0, 0), files, visible_ids)
