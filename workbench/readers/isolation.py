"""Running readers: in this process, or in a worker process if they may crash or hang."""

import subprocess
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import replace
from functools import partial
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.executors import submit_isolated
from workbench.readers.content import Content, ScannedPage
from workbench.readers.documents.ocr import recognize_page
from workbench.readers.file_format import FileFormat, ReaderOutput
from workbench.readers.input_file import InputFile
from workbench.readers.options import ReadOptions

#: Waits for a reader, and returns the result of `FileFormat.read_file`.
type PendingOutput = Callable[[], tuple[ReaderOutput, str | None]]


class ReaderRunner:
    """Starts readers. Isolated ones run on `executor`, or else in a shared local pool."""

    def __init__(self, options: ReadOptions, executor: Executor | None) -> None:
        # Hooks run in this process, and need not be picklable.
        self._options = replace(options, before=None, after=None, preprocess=None)
        self._executor = executor
        self._pending_tasks: set[Future[Any]] = set()

    def start_reader(self, file_format: FileFormat, file: InputFile) -> PendingOutput:
        """Submit an isolated reader. Any other runs when the returned function is called."""
        if not file_format.is_isolated:
            return partial(file_format.read_file, file, self._options)
        executor = None if file_format.needs_local_files else self._executor
        # Readers need neither the source's metadata nor the sniffer, which may not be picklable.
        file_format = replace(file_format, sniff=None)
        file = replace(file.load_content(), fields={}, date=None)
        task = self._submit_task(executor, _read_file, file_format, file, self._options)
        return partial(self._finish_reader, task)

    def call_isolated[R](self, function: Callable[..., R], *args: Any) -> R:
        """Return ``function(*args)``, computed in a worker process under the timeout."""
        try:
            return self._get_result(self._submit_task(self._executor, function, *args))
        finally:
            self.cancel_tasks()

    def cancel_tasks(self) -> None:
        """Cancel the tasks whose results were not collected."""
        for task in self._pending_tasks:
            task.cancel()

    def _submit_task[R](
        self, executor: Executor | None, function: Callable[..., R], *args: Any
    ) -> Future[R]:
        task = submit_isolated(executor, self._options.timeout, _call_parser, function, *args)
        self._pending_tasks.add(task)
        return task

    def _get_result[R](self, task: Future[R]) -> R:
        try:
            return task.result()
        except WorkbenchError:
            raise
        except (TimeoutError, subprocess.TimeoutExpired) as error:
            timeout = self._options.timeout
            raise WorkbenchError(f"The reader timed out: timeout={timeout:g} seconds.") from error
        except (BrokenExecutor, MemoryError) as error:
            raise WorkbenchError(
                "The reader crashed, or ran out of memory. The file is corrupt, or expands too far."
            ) from error
        except Exception as error:
            raise WorkbenchError(f"The reader failed: {error!r}") from error
        finally:
            if task.done():  # After Ctrl-C it is still running, and `cancel_tasks` must kill it.
                self._pending_tasks.discard(task)

    def _finish_reader(self, task: Future[Any]) -> tuple[ReaderOutput, str | None]:
        output, encoding = self._get_result(task)
        if isinstance(output, Content):
            self._recognize_scans(output)
        return output, encoding

    def _recognize_scans(self, content: Content) -> None:
        """Replace each `ScannedPage` by its text, with one task per page."""
        blocks = list(content.blocks)
        scans = {
            index: block for index, block in enumerate(blocks) if isinstance(block, ScannedPage)
        }
        tasks = {
            index: self._submit_task(self._executor, recognize_page, scan, self._options)
            for index, scan in scans.items()
        }
        pages_by_error: dict[str, list[int]] = {}
        for index, task in tasks.items():
            try:
                blocks[index], content.route = self._get_result(task), "ocr"
            except WorkbenchError as error:
                pages_by_error.setdefault(str(error), []).append(scans[index].page_number)
        content.blocks = blocks
        if pages_by_error and not content.text:
            raise WorkbenchError(next(iter(pages_by_error)))
        for message, pages in pages_by_error.items():
            content.errors.append(f"Pages left out: {', '.join(map(str, pages))}. {message}")


def _call_parser[R](function: Callable[..., R], *args: Any) -> R:
    try:
        return function(*args)
    except Exception, KeyboardInterrupt:
        raise
    except BaseException as error:  # A Rust panic, which is no Exception and cannot be pickled.
        raise WorkbenchError(f"The file is corrupt: its parser crashed ({error}).") from None


def _read_file(
    file_format: FileFormat, file: InputFile, options: ReadOptions
) -> tuple[ReaderOutput, str | None]:
    output, encoding = file_format.read_file(file, options)
    # A single page is recognized here, or a directory of them would keep only one worker busy.
    match output:
        case Content(blocks=[ScannedPage() as scan]):
            output = replace(output, blocks=[recognize_page(scan, options)], route="ocr")
    return output, encoding
