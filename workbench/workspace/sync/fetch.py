"""The second phase of a sync: fetch the queued items, read and extract them, and commit them."""

import math
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from operator import attrgetter
from pathlib import PurePosixPath

from workbench.core.batching import iter_batches
from workbench.core.document import Document
from workbench.core.errors import Problem
from workbench.core.progress import track_progress
from workbench.readers import InputFile, ReadOptions, ReadResult, read_documents, read_files
from workbench.workspace.config.source import Source
from workbench.workspace.config.workspace_config import ExtractionConfig, WorkspaceConfig
from workbench.workspace.connectors.base import (
    Content,
    Item,
    ItemNotReadyError,
    SourceConnector,
    SourceFile,
    SourceUnavailableError,
    format_error,
)
from workbench.workspace.storage import partition
from workbench.workspace.storage.catalog import ItemRecord, ItemState
from workbench.workspace.storage.document_codec import (
    compute_digest,
    decode_document,
    encode_document,
    encode_json,
)
from workbench.workspace.storage.partition import FetchedDocument
from workbench.workspace.storage.store import Store
from workbench.workspace.sync.continued_tables import (
    AMBIGUOUS_HEADER_MESSAGE,
    RESTORED_HEADER_NOTE,
    HeaderCheck,
    check_header,
)
from workbench.workspace.sync.extraction import PartitionWriter, WorkerPool
from workbench.workspace.sync.fetched_content import normalize_content

#: Slow work, such as OCR, is committed at least this often.
COMMIT_INTERVAL_SECONDS = 30
#: The memory that an item uses besides its content, in characters.
_ITEM_OVERHEAD = 200
#: With the item id and the suffix, a raw copy's name stays under the usual limit of 255 bytes.
_MAX_RAW_STEM_BYTES = 180


@dataclass(slots=True)
class _FetchJob:
    """One queued item. `record` is its catalog row, and `result` what that row will become."""

    record: ItemRecord
    result: ItemRecord
    #: The file to delete or move once the item is stored.
    file_to_remove: SourceFile | None = None
    #: What is still to be read.
    content: InputFile | list[Document] | None = None
    fetched_bytes: bytes = b""
    header_check: HeaderCheck = HeaderCheck()  # noqa: RUF009  (immutable)
    size: int = 0
    #: The replacement for the item's stored documents. With None, those stay.
    documents: list[FetchedDocument] | None = None

    def record_failure(self, stage: str, error: Exception) -> None:
        problem = Problem(self.record.location, stage, format_error(error))
        state = ItemState.PENDING if isinstance(error, ItemNotReadyError) else ItemState.FAILED
        self.result = self.record._replace(state=state, problems_json=encode_json([problem]))
        self.content = self.documents = None

    def schedule_removal(self, store: Store, raw_path: str) -> None:
        """Write the raw copy, and schedule the file's removal for after the commit."""
        assert self.file_to_remove
        store.write_file(raw_path, self.fetched_bytes)
        self.result = self.result._replace(
            raw_path=raw_path,
            post_process_path=self.file_to_remove.path,
            destination_path=self.file_to_remove.destination_path,
        )


@dataclass
class Fetcher:
    """Processes one source's queue, and adds the outcomes to `counts`."""

    store: Store
    source: Source
    connector: SourceConnector
    queue: dict[str, Item]
    options: ReadOptions
    workers: WorkerPool
    #: Checked between items. What has been read by then is still committed.
    should_stop: Callable[[], bool]
    counts: Counter[str]
    #: Whether to read content again even if it is unchanged.
    refetch: bool = False

    def process_queue(self, config: WorkspaceConfig) -> None:
        """Fetch, read, extract and commit the pending items, about one partition at a time."""
        records = [
            record
            for record in self.store.catalog.items.list_pending(self.source.name)
            if record.is_post_processed or record.key in self.queue
        ]
        progress = track_progress(records, total=len(records), desc=self.source.name, unit=" items")
        for entity, group in groupby(self._iter_until_stopped(progress), attrgetter("entity")):
            extraction_config = config.load_extraction_config(self.source.name, entity)
            for fetched_jobs in _iter_commit_batches(map(self._fetch_item, group)):
                # An archive may expand to far more than its size, so the jobs are batched again.
                read_jobs = self._iter_until_stopped(self._read_jobs(fetched_jobs))
                for jobs in _iter_commit_batches(read_jobs):
                    estimated_size = sum(job.size for job in jobs) * len(records) / len(jobs)
                    self.workers.scale_for_job(extraction_config.template, estimated_size)
                    self._commit_jobs(jobs, entity, extraction_config)

    def _iter_until_stopped[T](self, items: Iterable[T]) -> Iterator[T]:
        return takewhile(lambda _: not self.should_stop(), items)

    def _fetch_item(self, record: ItemRecord) -> _FetchJob:
        job = _FetchJob(record, record)
        try:
            source_file = self._load_content(job)
        except SourceUnavailableError:
            raise
        except Exception as error:
            job.record_failure("fetch", error)
            return job
        if source_file and source_file.should_remove:
            job.file_to_remove = source_file
        # A row that is appended twice is two rows, and not a file that was delivered twice.
        is_appended = job.file_to_remove and job.header_check.restored_content
        if source_file and not is_appended:
            original = self.store.catalog.items.find_post_processed_copy(
                record, source_file.path, str(job.result.content_digest)
            )
            if original:
                self._skip_duplicate(job, original)
                return job
        if not job.file_to_remove and self._is_unchanged(job) and record.problems_json is None:
            job.content = None
        return job

    def _load_content(self, job: _FetchJob) -> SourceFile | None:
        """Set the job's content and digests, and return the local file that it came from."""
        record, source_file = job.record, None
        if record.is_post_processed:
            item = Item(record.key)
            content: Content = (self.store.directory / str(record.raw_path)).read_bytes()
        else:
            item = self.queue[record.key]
            content, source_file = self.connector.fetch(item), self.connector.get_source_file(item)
        metadata = decode_document(record.metadata_json, id=record.resource_id)
        job.content = file = normalize_content(content, item, metadata)
        if isinstance(file, InputFile):
            job.fetched_bytes = file.read()
            file_json = encode_json([file.name, file.title, file.date, file.fields])
            job.header_check = check_header(self.store, record, file, self.options)
            if job.header_check.restored_content:
                job.content = replace(file, content=job.header_check.restored_content)
        else:
            job.fetched_bytes, file_json = "".join(map(encode_document, file)).encode(), ""
        reading_inputs = (
            f"{self.source.reading_fingerprint} {record.resource_id} {record.metadata_json} "
            f"{file_json}"
        )
        job.size = len(job.fetched_bytes)
        job.result = record._replace(
            state=ItemState.OK,
            content_digest=compute_digest(job.fetched_bytes),
            reading_digest=compute_digest(reading_inputs.encode())[:16],
            stored_acl_json=record.acl_json,
        )
        return source_file

    def _skip_duplicate(self, job: _FetchJob, original: ItemRecord) -> None:
        """Do not count a file whose content is that of the post-processed item `original`."""
        job.content, job.documents = None, []
        job.result = job.result._replace(state=ItemState.SKIPPED, problems_json=None)
        if job.file_to_remove and original.key == job.record.key:
            # The raw copy is written again, in case the user has deleted it.
            job.schedule_removal(self.store, str(original.raw_path))
            job.result = job.result._replace(state=ItemState.DUPLICATE)

    def _read_jobs(self, jobs: list[_FetchJob]) -> Iterator[_FetchJob]:
        files = [job.content for job in jobs if isinstance(job.content, InputFile)]
        file_results = read_files(files, self.options, self.workers.get_executor())
        for job in jobs:
            if isinstance(job.content, InputFile):
                self._apply_read_result(job, next(file_results))
            elif job.content is not None:
                self._apply_read_result(job, read_documents(job.content, self.options))
            yield job

    def _apply_read_result(self, job: _FetchJob, read_result: ReadResult) -> None:
        record = job.record
        if job.header_check.restored_content:
            read_result.notes.append(RESTORED_HEADER_NOTE)
        elif job.header_check.is_ambiguous and not record.is_post_processed:
            read_result.problems.append(Problem(record.location, "read", AMBIGUOUS_HEADER_MESSAGE))
        if any(document.status == "failed" for document in read_result.documents):
            state = ItemState.FAILED
        else:
            state = ItemState.OK if read_result.documents else ItemState.SKIPPED
        problems_json = encode_json(read_result.problems) if read_result.problems else None
        notes_json = encode_json(read_result.notes) if read_result.notes else None
        job.result = job.result._replace(
            state=state, problems_json=problems_json, notes_json=notes_json
        )
        if problems_json and problems_json == record.problems_json and self._is_unchanged(job):
            return  # A retry with the same outcome writes no partition.
        try:
            job.documents = [
                FetchedDocument(
                    record.item_id, record.key, index, document, encode_document(document)
                )
                for index, document in enumerate(read_result.documents)
            ]
        except (ValueError, TypeError) as error:
            job.record_failure("read", error)
            return
        job.size = sum(len(document.document_json) for document in job.documents)
        if job.file_to_remove and job.documents and not problems_json:
            job.schedule_removal(self.store, _format_raw_path(record))
        if record.entity and job.result.raw_path:
            job.result = job.result._replace(is_exported=False)

    def _commit_jobs(self, jobs: list[_FetchJob], entity: str, config: ExtractionConfig) -> None:
        writer = PartitionWriter(self.store)
        documents = (document for job in jobs for document in job.documents or ())
        writer.write_documents(documents, self.source.name, entity, config, self.workers)
        with self.store.write_transaction() as catalog:
            replaced_ids = [job.record.item_id for job in jobs if job.documents is not None]
            writer.replace_items(catalog, replaced_ids)
            catalog.items.save_fetch_results(job.result for job in jobs)
        for job in jobs:
            # Only the catalog knows whether the rules skipped all of an item's documents.
            status = (
                catalog.items.get_status(job.record.item_id) if config.rules else job.result.state
            )
            if status != ItemState.OK:
                self.counts[status] += 1
            elif job.documents:
                self.counts["changed" if job.record.stored_size else "added"] += 1
            job.content, job.documents, job.fetched_bytes = None, None, b""

    def _is_unchanged(self, job: _FetchJob) -> bool:
        """Return whether the stored documents came from the same content and settings."""
        return (
            job.record.stored_size > 0
            and not self.refetch
            and job.result.content_digest == job.record.content_digest
            and job.result.reading_digest == job.record.reading_digest
        )


def _iter_commit_batches(jobs: Iterable[_FetchJob]) -> Iterator[list[_FetchJob]]:
    """Yield batches of about one partition, or of the jobs of one commit interval."""
    started_at = time.monotonic()

    def get_job_size(job: _FetchJob) -> float:
        is_overdue = time.monotonic() - started_at > COMMIT_INTERVAL_SECONDS
        return math.inf if is_overdue else job.size + _ITEM_OVERHEAD

    for batch in iter_batches(jobs, get_job_size, partition.PARTITION_SIZE):
        yield batch
        started_at = time.monotonic()


def _format_raw_path(record: ItemRecord) -> str:
    directory_names = record.entity.split("/") if record.entity else [record.source]
    directory = "/".join(re.sub(r"[^\w -]", "_", name[:50]) for name in directory_names)
    path = PurePosixPath(record.key)
    stem = path.stem.encode()[:_MAX_RAW_STEM_BYTES].decode(errors="ignore")
    return f"raw/{directory}/{stem}_id{record.item_id}{path.suffix[:12]}"
