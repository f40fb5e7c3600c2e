"""A progress bar that appears only for long jobs."""

import threading
import time
from collections.abc import Iterable, Iterator

lazy from tqdm.auto import tqdm

PROGRESS_DELAY_SECONDS = 2


def track_progress[T](items: Iterable[T], *, total: int, **labels: str) -> Iterator[T]:
    """Yield `items`, and show a tqdm bar with `labels` after `PROGRESS_DELAY_SECONDS`."""
    items, start_time = iter(items), time.monotonic()
    # A background thread would draw into whichever notebook cell happens to be running.
    is_main_thread = threading.current_thread() is threading.main_thread()
    for completed_count, item in enumerate(items, 1):
        yield item
        is_slow = time.monotonic() - start_time > PROGRESS_DELAY_SECONDS
        if is_main_thread and is_slow and total - completed_count > 1:
            yield from tqdm(
                items, initial=completed_count, total=total, leave=False, disable=None, **labels
            )
