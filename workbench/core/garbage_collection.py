"""Pausing Python's garbage collector while many small objects are built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Disable the cyclic collector, which takes half the time of allocating many tuples."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > 100_000:  # Move the new objects to the oldest generation unscanned.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
