"""Process pools, Dask executors, and the prefetch loop that keeps them busy."""

import atexit
import functools
import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    InvalidStateError,
    ThreadPoolExecutor,
)
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

lazy from loky import ProcessPoolExecutor, cpu_count

from workbench.core.errors import WorkbenchError
from workbench.core.validation import validate_count

#: An idle worker process exits after this time, and is restarted on demand.
IDLE_TIMEOUT_SECONDS = 60
#: Stops glibc from returning each batch's arrays to the system, only to request them again.
MALLOC_ENVIRONMENT = {"MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


class LocalPool(Executor):
    """A process pool in which a crash, a timeout or a cancellation affects only its own task.

    A shared process pool breaks as a whole when one worker dies, so each thread here drives a pool
    of one process. loky's workers do not import the caller's script, which therefore needs no
    ``__main__`` guard. Cancelling a running task kills its process.
    """

    def __init__(self, worker_count: int) -> None:
        self.worker_count = worker_count
        self._threads = ThreadPoolExecutor(worker_count, thread_name_prefix="workbench")
        self._processes_by_thread: dict[int, Any] = {}
        self._unfinished_tasks: set[Future[Any]] = set()

    def submit[R](self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        return self.submit_with_timeout(None, functools.partial(fn, **kwargs), *args)

    def submit_with_timeout[R](
        self, timeout: float | None, function: Callable[..., R], /, *args: Any
    ) -> Future[R]:
        """Submit a task whose process is killed once it has run for `timeout` seconds."""
        # The task is never marked as running, so that `cancel` succeeds at any time.
        task: Future[R] = Future()
        self._unfinished_tasks.add(task)
        task.add_done_callback(self._unfinished_tasks.discard)
        self._threads.submit(self._complete_task, task, timeout, function, args)
        return task

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if cancel_futures:
            for task in self._unfinished_tasks.copy():
                task.cancel()
        self._threads.shutdown(wait=wait)
        while self._processes_by_thread:
            self._processes_by_thread.popitem()[1].shutdown(wait=wait)

    def __exit__(self, error_type: object, *_: object) -> None:
        self.shutdown(cancel_futures=error_type is not None)

    def _complete_task(
        self, task: Future[Any], timeout: float | None, function: Callable[..., Any], args: Any
    ) -> None:
        with suppress(InvalidStateError):  # The task was cancelled.
            try:
                if timeout is not None:  # Start-up and imports do not count against the timeout.
                    self._call_in_process(task, None, _import_function, [function])
                task.set_result(self._call_in_process(task, timeout, function, args))
            except BaseException as error:
                task.set_exception(error)

    def _call_in_process(
        self, task: Future[Any], timeout: float | None, function: Callable[..., Any], args: Any
    ) -> Any:
        if task.cancelled():
            raise InvalidStateError
        call = self._submit_to_process(function, args)
        wake_event = threading.Event()
        for future in (task, call):
            future.add_done_callback(lambda _: wake_event.set())
        wake_event.wait(timeout)
        is_finished = call.done()
        if is_finished and not isinstance(call.exception(), BrokenExecutor):
            return call.result()
        self._processes_by_thread.pop(threading.get_ident()).shutdown(kill_workers=True)
        if is_finished:
            raise BrokenExecutor("A worker process crashed, or ran out of memory.")
        raise TimeoutError

    def _submit_to_process(self, function: Callable[..., Any], args: Any) -> Future[Any]:
        thread_id = threading.get_ident()
        with suppress(KeyError, BrokenExecutor):  # Not started yet, or killed while idle.
            return self._processes_by_thread[thread_id].submit(function, *args)
        process = ProcessPoolExecutor(1, timeout=IDLE_TIMEOUT_SECONDS, env=MALLOC_ENVIRONMENT)
        self._processes_by_thread[thread_id] = process
        return process.submit(function, *args)


class ExecutorScope(ExitStack):
    """A context manager that owns the executor of one job, and starts it on first use.

    Parameters
    ----------
    workers
        The number of local processes. With None, `request_workers` may choose it.
    cluster
        A Dask client or scheduler address, in place of `workers`.
    """

    def __init__(self, workers: int | None = None, cluster: Any = None) -> None:
        super().__init__()
        if workers is not None and cluster is not None:
            raise WorkbenchError("Pass workers= or cluster=, not both: a cluster has its own.")
        self._worker_count = None if workers is None else validate_count("workers", workers, 1)
        self._cluster = cluster
        self._executor: Executor | None = None

    def get_executor(self) -> Executor | None:
        """Return the executor, or None if the job runs in this process."""
        if self._executor is None and self._cluster is not None:
            self._executor = self._open_cluster_executor()
        elif self._executor is None and (self._worker_count or 1) > 1:
            self._executor = self.enter_context(create_local_pool(self._worker_count))
        return self._executor

    def request_workers(self, worker_count: int) -> None:
        """Use `worker_count` processes from now on, unless the executor is already chosen."""
        if self._worker_count is None and worker_count > 1:
            self._worker_count = worker_count

    def _open_cluster_executor(self) -> Executor:
        client = self._cluster
        if not hasattr(client, "get_executor"):
            client = self.enter_context(_connect_to_scheduler(client))
        if not client.nthreads():
            raise WorkbenchError(
                "The Dask cluster has no workers. Start one, or call wait_for_workers(1)."
            )
        return client.get_executor(pure=False)


@contextmanager
def open_executor(workers: int | None, cluster: Any) -> Iterator[Executor | None]:
    """Yield the executor for `workers` or `cluster`, or None to work in this process."""
    with ExecutorScope(workers, cluster) as scope:
        yield scope.get_executor()


def create_local_pool(workers: int | None = None) -> LocalPool:
    """Return a pool of `workers` processes, by default one per core. They start on first use."""
    return LocalPool(count_cores() if workers is None else validate_count("workers", workers, 1))


def count_cores() -> int:
    """Return the number of cores that this process may use, within a container's limits."""
    return cpu_count()


def submit_isolated[R](
    executor: Executor | None, timeout: float, function: Callable[..., R], *args: Any
) -> Future[R]:
    """Submit a task that may crash or hang, to run in a process that can be killed.

    Without an `executor` it runs in a pool that is shared within this process. A cluster's worker
    passes it on to such a pool of its own. The future raises `TimeoutError` after `timeout`
    seconds, and `BrokenExecutor` if the process dies.
    """
    executor = executor or _get_shared_pool(os.getpid(), os.environ.get("PATH"))
    if isinstance(executor, LocalPool):
        return executor.submit_with_timeout(timeout, function, *args)
    return executor.submit(_call_in_subprocess, timeout, function, *args)


def map_ordered[T, R](
    function: Callable[[T], R], items: Iterable[T], executor: Executor | None = None
) -> Iterator[R]:
    """Map lazily and in order, with a bounded number of items in flight.

    Without an `executor` the work runs in this process.

    >>> list(map_ordered(len, ["a", "bc"]))
    [1, 2]
    """
    if executor is None:
        yield from map(function, items)
        return
    pending_tasks: set[Future[R]] = set()

    def submit_item(item: T) -> Future[R]:
        pending_tasks.add(task := executor.submit(function, item))
        return task

    try:
        for task in iter_prefetched(map(submit_item, items), get_prefetch_count(executor)):
            yield task.result()
            pending_tasks.remove(task)
    finally:
        for task in pending_tasks:
            task.cancel()


def iter_prefetched[T](items: Iterable[T], prefetch_count: int) -> Iterator[T]:
    """Yield `items` in order, while evaluating the iterable `prefetch_count` items ahead.

    If the iterable raises, the items before the error are still yielded.
    """
    queue: deque[T] = deque()
    try:
        for item in items:
            queue.append(item)
            if len(queue) > prefetch_count:
                yield queue.popleft()
    except Exception:
        yield from queue
        raise
    while queue:
        yield queue.popleft()


def get_prefetch_count(executor: Executor | None) -> int:
    """Return the number of tasks that keeps `executor` busy with bounded input in memory."""
    if executor is None:
        return 4 * (os.process_cpu_count() or 1)
    # Other executors do not expose their size, and a cluster may be far larger than this machine.
    return 4 * executor.worker_count if isinstance(executor, LocalPool) else 64


@functools.lru_cache(maxsize=1)
def _get_shared_pool(process_id: int, search_path: str | None) -> LocalPool:
    # Cached, so that only the first call waits for workers to start. The arguments are the cache
    # key: workers cannot serve a forked process, and they keep the PATH that they started with.
    pool = create_local_pool()
    atexit.register(pool.shutdown)  # During the interpreter's teardown, loky prints a traceback.
    return pool


def _import_function(function: Callable[..., object]) -> None:
    """Do nothing: unpickling `function` has imported its module."""


def _call_in_subprocess[R](timeout: float, function: Callable[..., R], *args: Any) -> R:
    # Dask's workers are daemonic, and multiprocessing forbids those to have children lest they be
    # orphaned. An orphan of this pool exits after IDLE_TIMEOUT_SECONDS.
    multiprocessing.current_process().daemon = False
    return submit_isolated(None, timeout, function, *args).result()


def _connect_to_scheduler(address: Any) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise WorkbenchError(
            "cluster= needs Dask. In the workbench's directory, run: pip install '.[dask]'"
        ) from error
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise WorkbenchError(f"No Dask scheduler answers at {address!r}: {error}") from error
