"""Running array kernels on every core. NumPy and SciPy release the GIL, so threads suffice."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

from workbench.core.executors import count_cores, iter_prefetched

#: The most blocks in progress at once. Each holds tens of megabytes.
MAX_THREADS = 16


def map_in_threads[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map lazily and in order, with at most one pending result per thread.

    >>> list(map_in_threads(len, ["a", "bc"]))
    [1, 2]
    """
    iterator = iter(items)
    first_items = list(islice(iterator, 2))
    if len(first_items) < 2:
        yield from map(function, first_items)
        return
    thread_count = min(count_cores(), MAX_THREADS)
    with ThreadPoolExecutor(thread_count) as pool:
        tasks = (pool.submit(function, item) for item in chain(first_items, iterator))
        for task in iter_prefetched(tasks, thread_count):
            yield task.result()
