"""The minimum count that a first screen requires of a set."""

from collections.abc import Iterator


def choose_default_support(observation_count: int) -> int:
    """Return a count below which a set is more likely noise than a finding.

    >>> [choose_default_support(size) for size in (50, 5_000, 70_000, 2_000_000)]
    [2, 4, 13, 71]
    """
    return max(2, round(observation_count**0.5 / 20))


def iter_supports(initial_support: int, min_support: int) -> Iterator[int]:
    """Yield the supports to try until one leaves enough rows: each is half of the last.

    >>> list(iter_supports(13, 2))
    [13, 6, 3, 2]
    """
    while initial_support > min_support:
        yield initial_support
        initial_support //= 2
    yield min_support


def describe_support(support: int) -> str:
    """Return the clause of a note that states `support`, unless that is 1."""
    return f" seen at least {support} times" if support > 1 else ""
