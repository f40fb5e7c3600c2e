import itertools
import os
import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

import pytest

from workbench.core.errors import WorkbenchError
from workbench.core.executors import ExecutorScope, create_local_pool, iter_prefetched, map_ordered


def test_a_map_is_ordered_and_takes_only_what_it_needs():
    numbers = itertools.count()
    with ThreadPoolExecutor(2) as threads:
        assert list(itertools.islice(map_ordered(str, numbers, threads), 3)) == ["0", "1", "2"]
    assert next(numbers) < 100


def test_a_crash_fails_one_task_and_an_exception_keeps_its_type():
    with create_local_pool(1) as pool:
        crash, error, success = (
            pool.submit(os._exit, 1),
            pool.submit(int, "x"),
            pool.submit(abs, -1),
        )
        assert isinstance(crash.exception(), BrokenExecutor)
        assert isinstance(error.exception(), ValueError) and success.result() == 1


def test_cancelling_a_running_task_kills_its_process(tmp_path):
    def hang_forever(path):
        path.touch()
        time.sleep(600)

    with create_local_pool(1) as pool:
        process_id = pool.submit(os.getpid).result()
        task = pool.submit(hang_forever, marker_path := tmp_path / "started")
        while not marker_path.exists():
            time.sleep(0.01)
        assert task.cancel()
        assert pool.submit(os.getpid).result() != process_id


def test_prefetched_items_are_yielded_before_the_iterables_error():
    items = iter_prefetched(map(int, "12x"), prefetch_count=5)
    assert [next(items), next(items)] == [1, 2]
    with pytest.raises(ValueError, match="'x'"):
        next(items)


@pytest.mark.parametrize(("workers", "expected_count"), [(None, 3), (1, None), (2, 2)])
def test_a_request_for_workers_does_not_override_an_explicit_count(workers, expected_count):
    with ExecutorScope(workers) as scope:
        scope.request_workers(3)
        assert getattr(scope.get_executor(), "worker_count", None) == expected_count


@pytest.mark.parametrize("arguments", [(0, None), (2, "tcp://127.0.0.1:1")])
def test_invalid_workers_are_named(arguments):
    with pytest.raises(WorkbenchError, match="workers"):
        ExecutorScope(*arguments)
