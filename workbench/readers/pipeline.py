"""The import order of each file: `before` hooks, the reader, sub-files, `after` hooks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

lazy import pandas as pd

from workbench.core.document import Document
from workbench.core.errors import Problem, WorkbenchError
from workbench.core.executors import get_prefetch_count, iter_prefetched
from workbench.readers.content import Content, EmbeddedFile
from workbench.readers.expansion_limit import ExpansionLimit
from workbench.readers.file_format import SAMPLE_BYTES
from workbench.readers.hooks import HookRunner
from workbench.readers.input_file import InputFile
from workbench.readers.isolation import PendingOutput, ReaderRunner
from workbench.readers.metadata import merge_metadata
from workbench.readers.names import deduplicate_names
from workbench.readers.options import FILE_OPTIONS, TABLE_OPTIONS, ReadOptions
from workbench.readers.registry import detect_format
from workbench.readers.result import ReadResult
from workbench.readers.statistics import ReadStatistics
from workbench.readers.tabular.loaders import read_table_rows
from workbench.readers.tabular.row_documents import RowOrigin
from workbench.readers.xml.transforms import is_transform_file, resolve_transform_paths
lazy from workbench.readers.tabular.dataframes import build_frame_table

MAX_NESTING_DEPTH = 10

#: Waits for a file whose reading has started, and returns its result.
type PendingResult = Callable[[], ReadResult]


def read_files(
    files: Iterable[InputFile], options: ReadOptions, executor: Executor | None = None
) -> Iterator[ReadResult]:
    """Yield one result per file, in order. An unreadable file yields a failed result.

    A note that several files share is reported once, and totals come with the last result.

    Parameters
    ----------
    executor
        Runs the isolated readers, and is sent bytes. Everything else runs in this process.

    Examples
    --------
    >>> [result] = read_files([InputFile("a.txt", "memory", b"Ada met Bo.")], ReadOptions())
    >>> result.documents[0].text
    'Ada met Bo.'
    """
    return _FilePipeline(resolve_transform_paths(options), executor).read_files(list(files))


def read_frame(frame: pd.DataFrame, options: ReadOptions) -> ReadResult:
    """Return one Document per row. Without an id column, its id is its index label."""
    labels = list(map(str, frame.index))
    rows = read_table_rows(build_frame_table(frame), options, RowOrigin(source="DataFrame"), labels)
    result = ReadResult([], rows.problems, rows.notes, applicable_options={*TABLE_OPTIONS})
    result.add(read_documents(rows.documents, options))
    return result


def read_documents(documents: Iterable[Document], options: ReadOptions) -> ReadResult:
    """Pass `documents`, which need no reader, through the hooks."""
    hooks = HookRunner(options)
    result = hooks.run_hooks(documents, "before", "after")
    result.notes += hooks.format_notes()
    return result


class _FilePipeline:
    """The state of one `read_files` call. Files are started early to keep the workers busy."""

    def __init__(self, options: ReadOptions, executor: Executor | None) -> None:
        self._options = options
        self._prefetch_count = get_prefetch_count(executor)
        self._hooks = HookRunner(options)
        self._runner = ReaderRunner(options, executor)
        self._statistics = ReadStatistics()
        self._reported_notes: set[str] = set()
        self._applicable_options = {*FILE_OPTIONS}

    def read_files(self, files: list[InputFile]) -> Iterator[ReadResult]:
        try:
            for count, result in enumerate(self._iter_results(map(self._start_file, files)), 1):
                if isinstance(result.documents, list):  # A table's own ids are unique.
                    _deduplicate_ids(result.documents)
                if count == len(files):
                    result.notes += self._hooks.format_notes()
                    result.notes += self._statistics.format_notes(self._options)
                    result.applicable_options = self._applicable_options
                yield result
        finally:
            self._runner.cancel_tasks()

    def _iter_results(self, pending_results: Iterable[PendingResult]) -> Iterator[ReadResult]:
        for get_result in iter_prefetched(pending_results, self._prefetch_count):
            yield get_result()

    def _start_file(self, file: InputFile, depth: int = 0) -> PendingResult:
        if is_transform_file(file, self._options):
            return ReadResult
        document = None
        try:
            if depth > MAX_NESTING_DEPTH:
                raise WorkbenchError(
                    f"The file is nested deeper than the limit of {MAX_NESTING_DEPTH} levels."
                )
            if (preprocessed_file := self._hooks.preprocess_file(file)) is None:
                return ReadResult
            file = self._prepare_file(preprocessed_file)
            file_format = detect_format(file, self._options)
            self._applicable_options.update(file_format.applicable_options)
            if not file_format.has_records:
                result = self._run_before_hooks(file)
                if result.failed or not result.documents:
                    return lambda: result
                [document] = result.documents
                if document.text is not None:  # A hook has supplied it.
                    return partial(self._hooks.run_hooks, [document], "after")
            get_output = self._runner.start_reader(file_format, file)
        except (WorkbenchError, OSError) as error:
            return partial(self._fail_file, file, document, error)
        return partial(self._finish_file, file, document, get_output, depth)

    def _prepare_file(self, file: InputFile) -> InputFile:
        """Return `file` with its expansion limit. A small one is loaded, to be opened only once."""
        size = file.get_size()
        limit = file.expansion_limit or ExpansionLimit.from_file_size(size, self._options.max_bytes)
        content = file.read() if size <= SAMPLE_BYTES else file.content
        return replace(file, content=content, name=file.basename, expansion_limit=limit)

    def _finish_file(
        self, file: InputFile, document: Document | None, get_output: PendingOutput, depth: int
    ) -> ReadResult:
        """Return the file's result. `document` is None unless `before` hooks have seen the file."""
        children = ReadResult()
        try:
            output, encoding = get_output()
            if encoding:
                self._statistics.add_encoding(file.id, encoding)
            if isinstance(output, ReadResult):
                return self._finish_records(file, document, output)
            if not isinstance(output, Content):
                self._read_children((self._start_file(f, depth + 1) for f in output), children)
                return children
            if document is None:
                result = self._run_before_hooks(file)
                if result.failed or not result.documents:
                    return result
                [document] = result.documents
            result = self._finish_content(file, document, output, depth, children)
        except Exception as error:
            result = self._fail_file(file, document, error)
        result.add(children)  # A truncated archive keeps the members before the error.
        return result

    def _finish_records(
        self, file: InputFile, document: Document | None, records: ReadResult
    ) -> ReadResult:
        documents = records.documents
        defaults = document or file
        # `before` has already seen a file whose only record is the file itself.
        is_file_record = document and len(documents) == 1 and documents[0].id == file.id
        if document and is_file_record:
            documents = [merge_metadata(documents[0], overrides=document, parent=file.parent)]
        elif defaults.fields or defaults.date or defaults.title or file.parent:
            documents = [
                merge_metadata(record, defaults=defaults, parent=file.parent)
                for record in documents
            ]
        stages = ["after"] if is_file_record else ["before", "after"]
        result = self._hooks.run_hooks(documents, *stages)
        result.problems[:0] = records.problems
        result.notes = [
            f"{file.id}: {note}" for note in records.notes if note not in self._reported_notes
        ]
        self._reported_notes.update(records.notes)
        return result

    def _finish_content(
        self,
        file: InputFile,
        document: Document,
        content: Content,
        depth: int,
        children: ReadResult,
    ) -> ReadResult:
        """Return the result of the file itself, and add those of its parts to `children`."""
        text = content.text
        if not text and content.route not in ("archive", "mail"):
            raise WorkbenchError("The file is empty: no text was found in it.")
        if content.embedded_files:
            parts = self._start_parts(file, document, content.embedded_files, depth + 1)
            self._read_children(parts, children)
        self._statistics.add_content(content)
        content.fields = {name: value for name, value in content.fields.items() if value}
        document = merge_metadata(
            document, defaults=content, text=text or None, route=content.route
        )
        if document.date:
            children.documents = [
                child if child.date else replace(child, date=document.date)
                for child in children.documents
            ]
        result = self._hooks.run_hooks([document], "after")
        result.failed = bool(result.problems)
        source = document.source or document.id
        result.problems += [Problem(source, "read", message) for message in content.errors]
        return result

    def _start_parts(
        self, file: InputFile, parent: Document, parts: Iterable[EmbeddedFile], depth: int
    ) -> Iterator[PendingResult]:
        name_counts: Counter[str] = Counter()
        for name, data, error in parts:
            name_counts[name] += 1
            label = name if name_counts[name] == 1 else f"{name} ({name_counts[name]})"
            child = InputFile(
                f"{parent.id}#{label}",
                f"{parent.source}#{label}",
                data,
                name=name,
                fields=parent.fields,
                parent=parent.id,
                expansion_limit=file.expansion_limit,
            )
            if error:
                yield partial(self._fail_file, child, None, WorkbenchError(error))
            else:
                yield self._start_file(child, depth)

    def _read_children(
        self, pending_results: Iterable[PendingResult], children: ReadResult
    ) -> None:
        for count, result in enumerate(self._iter_results(pending_results), 1):
            children.add(result)
            children.failed = result.failed and count == 1  # As for a compressed file's content.

    def _run_before_hooks(self, file: InputFile) -> ReadResult:
        result = self._hooks.run_hooks([file.create_document()], "before")
        result.failed = bool(result.problems)
        return result

    def _fail_file(
        self, file: InputFile, document: Document | None, error: Exception
    ) -> ReadResult:
        if document is None:
            result = self._run_before_hooks(file)
            if not result.documents:
                return result
            [document] = result.documents
        problem = Problem(document.source or document.id, "read", _format_error(error))
        return ReadResult([replace(document, status="failed")], [problem], failed=True)


def _format_error(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"The file cannot be opened: {error.strerror or error}."
    return str(error) if isinstance(error, WorkbenchError) else f"Reading failed: {error!r}"


def _deduplicate_ids(documents: list[Document]) -> None:
    if len(documents) > 1:
        for index, id in enumerate(deduplicate_names(document.id for document in documents)):
            if id != documents[index].id:
                documents[index] = replace(documents[index], id=id)
