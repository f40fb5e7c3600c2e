"""Making ids and column names unique."""

import itertools
from collections.abc import Iterable, Iterator


def deduplicate_names(names: Iterable[str]) -> list[str]:
    """Return `names` with a number after each repeat.

    >>> deduplicate_names(["a", "b", "a"])
    ['a', 'b', 'a (2)']
    """
    names = list(names)
    original_names = set(names)
    if len(original_names) == len(names):
        return names
    counters: dict[str, Iterator[int]] = {}
    for index, name in enumerate(names):
        if name in counters:
            candidates = (f"{name} ({number})" for number in counters[name])
            names[index] = next(itertools.filterfalse(original_names.__contains__, candidates))
        else:
            counters[name] = itertools.count(2)
    return names
