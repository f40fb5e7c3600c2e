"""A partition: some documents of one source with their frames, stored as five Parquet files."""

import mmap
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import NO_INDEX, BoolArray, IntArray, renumber_retained
from workbench.core.document import Document
from workbench.core.errors import Problem, WorkbenchError
from workbench.core.fields import replace_surrogates
from workbench.core.frames import COLUMNS, Frames
from workbench.templates.runner import extract_frames
from workbench.workspace.config.rules import apply_rules
from workbench.workspace.config.workspace_config import ExtractionConfig
from workbench.workspace.storage.catalog import PartitionManifest, PartitionRecord
from workbench.workspace.storage.document_codec import decode_document, encode_document
from workbench.workspace.storage.parquet_codec import decode_table, encode_table
from workbench.workspace.storage.store import Store

#: Characters in a partition. This bounds the memory of a sync, and the work that a crash undoes.
PARTITION_SIZE = 16_000_000

TABLE_NAMES = ("documents", *COLUMNS)
#: The columns of the documents table other than the JSON.
KEY_COLUMNS = ["item", "key", "position", "counted"]


class FetchedDocument(NamedTuple):
    """Document number `position` of an item, before the rules are applied."""

    item_id: int
    key: str
    position: int
    document: Document
    document_json: str


@dataclass
class Partition:
    """The ``counted`` rows of `documents` are, in order, the resources of `frames`."""

    documents: pa.Table
    frames: Frames

    @classmethod
    def from_documents(
        cls,
        fetched_documents: Sequence[FetchedDocument],
        config: ExtractionConfig,
        executor: Executor | None = None,
    ) -> Self:
        """Apply the rules and the template of `config`."""
        item_ids, keys, positions, originals, original_jsons = zip(*fetched_documents, strict=True)
        enriched_documents = [
            apply_rules(config.rules, key, original)
            for key, original in zip(keys, originals, strict=True)
        ]
        enriched_jsons = [
            None if enriched is None or enriched == original else encode_document(enriched)
            for original, enriched in zip(originals, enriched_documents, strict=True)
        ]
        columns = {
            "item": item_ids,
            "key": keys,
            "position": positions,
            "counted": [enriched is not None for enriched in enriched_documents],
            "fetched": pa.array(original_jsons, pa.large_string()),
            "enriched": pa.array(enriched_jsons, pa.large_string()),
        }
        counted_documents = list(filter(None, enriched_documents))
        return cls(pa.table(columns), extract_frames(counted_documents, config.template, executor))

    @classmethod
    def merge_sorted(cls, partitions: Sequence[Self]) -> Self:
        """Return the rows of `partitions` by key, the order in which `ingest` reads files."""
        combined = cls(
            pa.concat_tables(partition.documents for partition in partitions),
            Frames.concat([partition.frames for partition in partitions]),
        )
        sort_keys = [(name, "ascending") for name in ("key", "item", "position")]
        return combined.take_rows(pc.sort_indices(combined.documents, sort_keys).to_numpy())

    def take_rows(self, rows: IntArray) -> Self:
        """Return the partition of some rows of `documents`, in that order."""
        is_counted = self.documents["counted"].to_numpy()
        resource_rows = renumber_retained(is_counted)[rows[is_counted[rows]]]
        return type(self)(self.documents.take(rows), self.frames.take_resources(resource_rows))

    def list_resource_items(self) -> list[int]:
        """Return the id of each resource's item."""
        return self.documents["item"].filter(self.documents["counted"]).to_pylist()

    def list_problems(self) -> list[tuple[int, Problem]]:
        """Return the problems that the template reported, each with the id of its item."""
        if not self.frames.problems:
            return []
        resource_ids = self.frames.resources["resource"]
        item_ids = dict(zip(resource_ids, self.list_resource_items(), strict=True))
        return [
            (item_ids[replace_surrogates(problem.source)], problem)
            for problem in self.frames.problems
        ]

    def encode_files(self) -> dict[str, bytes]:
        """Return the content of each table's Parquet file."""
        # The documents are large and rarely read, and the frames must decode quickly.
        files = {"documents": encode_table(self.documents, "zstd")}
        for name in COLUMNS:
            table = pa.Table.from_pandas(getattr(self.frames, name), preserve_index=False)
            files[name] = encode_table(table, "lz4")
        return files

    def write_files(
        self, store: Store, source: str, entity: str, extraction_fingerprint: str
    ) -> PartitionManifest:
        """Write the files to `store`. They count once the manifest is in the catalog."""
        name = uuid.uuid4().hex[:16]
        store.new_partition_names.add(name)
        for table_name, content in self.encode_files().items():
            store.write_file(_format_file_name(name, table_name), content)
        totals = (
            self.documents.select(["item", "counted"])
            .append_column("size", pc.binary_length(self.documents["fetched"]))
            .group_by("item")
            .aggregate([("size", "sum"), ("counted", "sum")])
        )
        item_ids, sizes, counts = (
            totals.select(["item", "size_sum", "counted_sum"]).to_pydict().values()
        )
        record = PartitionRecord(
            name, source, entity, extraction_fingerprint, sum(sizes), sum(sizes)
        )
        return PartitionManifest(record, list(zip(item_ids, sizes, counts, strict=True)))


class SerializedPartition(NamedTuple):
    """A partition's files as buffers, which stay valid after compaction deletes the files."""

    name: str
    files: Mapping[str, bytes | mmap.mmap]
    #: The items that are selected, or None for all.
    item_ids: list[int] | None = None

    @classmethod
    def map_files(cls, store: Store, name: str, item_ids: list[int] | None = None) -> Self:
        """Memory-map the files of the partition `name`. This keeps no file descriptor open."""
        files: dict[str, bytes | mmap.mmap] = {}
        for table_name in TABLE_NAMES:
            path = store.directory / _format_file_name(name, table_name)
            with path.open("rb") as file:
                try:
                    files[table_name] = mmap.mmap(
                        file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False
                    )
                except ValueError:  # An empty file cannot be mapped. Decoding will report it.
                    files[table_name] = b""
        return cls(name, files, item_ids)

    def copy_without_text(self) -> Self:
        """Return a picklable copy for counting, without the texts and the documents' JSON."""
        files = {name: bytes(self.files[name]) for name in COLUMNS if name != "texts"}
        files["documents"] = encode_table(self.read_table("documents", KEY_COLUMNS), "lz4")
        self._release_pages()
        return self._replace(files=files)

    def read_table(
        self, table_name: str, columns: list[str] | None = None, rows: IntArray | None = None
    ) -> pa.Table:
        """Decode one table, or some of its `rows`, whether or not their items are selected."""
        try:
            return decode_table(self.files[table_name], columns, rows)
        except (pa.ArrowException, OSError) as error:
            raise WorkbenchError(
                f"The store's file {_format_file_name(self.name, table_name)} is damaged "
                f"({error}). Restore it, or sync with refetch=True."
            ) from error
        finally:
            self._release_pages()

    def read_partition(self, document_columns: list[str] | None = None) -> Partition:
        """Decode the rows of the selected items."""
        tables = {name: self.read_table(name).to_pandas() for name in COLUMNS if name in self.files}
        if "texts" not in tables:  # Without offsets, indexing need not sort the occurrences either.
            tables["attributes"][["text_id", "start", "length"]] = np.int32(NO_INDEX)
        documents = self.read_table("documents", document_columns)
        partition = Partition(documents, Frames.from_columns(**tables))
        if self.item_ids is None:
            return partition
        return partition.take_rows(np.flatnonzero(self.is_selected(documents["item"].to_numpy())))

    def read_frames(self) -> Frames:
        """Return the frames of the selected items."""
        return self.read_partition(KEY_COLUMNS).frames

    def read_fetched_documents(self) -> list[FetchedDocument]:
        """Return the documents of the selected items, before the rules are applied."""
        table = self.read_table("documents", ["item", "key", "position", "fetched"])
        table = table.filter(self.is_selected(table["item"].to_numpy()))
        return [
            FetchedDocument(item_id, key, position, decode_document(document_json), document_json)
            for item_id, key, position, document_json in zip(
                *table.to_pydict().values(), strict=True
            )
        ]

    def is_selected(self, item_ids: IntArray) -> BoolArray:
        """Return a mask of the `item_ids` that are selected."""
        if self.item_ids is None:
            return np.ones(len(item_ids), bool)
        return np.isin(item_ids, self.item_ids)

    def _release_pages(self) -> None:
        """Remove the mapped pages from the resident set, so that a full scan does not grow it."""
        for content in self.files.values():
            if isinstance(content, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
                content.madvise(mmap.MADV_DONTNEED)


def get_counted_json(documents: pa.Table) -> pa.ChunkedArray:
    """Return the JSON of the counted rows of a documents table, with the rules applied."""
    return pc.coalesce(documents["enriched"], documents["fetched"]).filter(documents["counted"])


def _format_file_name(partition_name: str, table_name: str) -> str:
    return f"parts/{partition_name}-{table_name}.parquet"
