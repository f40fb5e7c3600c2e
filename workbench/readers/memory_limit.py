"""A cap on the memory that a native parser may allocate inside a worker process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.readers.expansion_limit import MIN_LIMIT_BYTES, ExpansionLimit

if sys.platform == "linux":
    import resource

#: A parser's data structures may take this many times the file's expansion limit.
MEMORY_PER_EXPANDED_BYTE = 10


@contextmanager
def limit_memory(expansion_limit: ExpansionLimit) -> Iterator[None]:
    """Make allocations fail beyond the cap. Only Linux enforces it.

    A parser may abort when an allocation fails, so only an isolated reader may call this.
    """
    if sys.platform != "linux":
        yield
        return
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
    data_pages = int(Path("/proc/self/statm").read_text().split()[5])
    new_limit = data_pages * resource.getpagesize()
    new_limit += MEMORY_PER_EXPANDED_BYTE * max(expansion_limit.limit_bytes, MIN_LIMIT_BYTES)
    if soft_limit != resource.RLIM_INFINITY:
        new_limit = min(new_limit, soft_limit)
    resource.setrlimit(resource.RLIMIT_DATA, (int(new_limit), hard_limit))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft_limit, hard_limit))
