"""Ranking: the `min_count`, `sort`, `top` and `max_rows` keywords that every table shares."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from workbench.core.arrays import IntArray
from workbench.core.errors import WorkbenchError
from workbench.core.validation import validate_choice, validate_count
from workbench.index.cooccurrence import ItemsetCounts
from workbench.queries.scores import SCORES

MAX_ROWS = 20_000_000
COUNT_COLUMNS = ("count", "resources")


class RowLimitError(WorkbenchError):
    """A complete table would have more than `max_rows` rows."""


def validate_ranking_options(
    min_count: int, sort: str, top: int | None, choices: Sequence[str] = COUNT_COLUMNS + SCORES
) -> None:
    """Raise `WorkbenchError` unless `min_count` and `top` are counts and `sort` is in `choices`."""
    validate_count("min_count", min_count)
    if top is not None:
        validate_count("top", top)
    validate_choice("sort", sort, choices)


def create_row_limit_error(max_rows: int) -> RowLimitError:
    """Return the error for a table that would exceed `max_rows`."""
    return RowLimitError(
        f"This table would have more than max_rows={max_rows:,} rows. "
        "Narrow it with min_count=, category= or between=, or ask for the first rows with top=."
    )


def rank_blocks(
    blocks: Iterable[ItemsetCounts],
    size: int,
    compute_values: Callable[[ItemsetCounts], np.ndarray] | None,
    top: int | None,
    *,
    max_rows: int = MAX_ROWS,
    on_cutoff: Callable[[float, IntArray], None] | None = None,
) -> ItemsetCounts:
    """Return the `top` sets of a stream, holding no more than those and one block.

    Parameters
    ----------
    blocks
        Sets of `size` members. No set occurs twice.
    compute_values
        Returns the sort key of each set of a block. The highest comes first, and ties sort by
        name. If None, all sets are returned in stream order.
    top
        If None, all sets are returned.
    on_cutoff
        Called between blocks with the value and the members of the last of the `top` sets so far,
        so that the producer of `blocks` can skip what cannot beat it.

    Raises
    ------
    RowLimitError
        If `top` is None and there are more than `max_rows` sets.
    """
    top_sets, values = ItemsetCounts.concat_blocks([], size), np.empty(0)
    if top is None or compute_values is None:
        itemsets = ItemsetCounts.concat_blocks(_collect_blocks(blocks, max_rows), size)
        if compute_values is None:
            return itemsets
        return itemsets.take_rows(select_top_k(compute_values(itemsets), itemsets.members, None))
    for block in blocks if top else ():
        if not len(block.members):
            continue
        values = np.append(values, compute_values(block))
        top_sets = ItemsetCounts.concat_blocks([top_sets, block], size)
        order = select_top_k(values, top_sets.members, top)
        top_sets, values = top_sets.take_rows(order), values[order]
        if on_cutoff and len(values) == top:
            on_cutoff(values[-1], top_sets.members[-1])
    return top_sets


def select_top_k(values: np.ndarray, members: IntArray, top: int | None) -> IntArray:
    """Return the indices of the `top` highest `values`, in order. Ties sort by `members`.

    >>> select_top_k(np.array([1, 5, 5, 3]), np.array([[0], [9], [8], [7]]), top=3).tolist()
    [2, 1, 3]
    """
    rows = np.arange(len(values))
    if top and top < len(values):
        rows = np.flatnonzero(values >= np.partition(values, -top)[-top])
    # Two codes fit one key, and sorting that is several times as fast as `lexsort`.
    keys = members[rows, 0].astype(np.int64)
    if members.shape[1] > 1:
        keys = keys << 32 | members[rows, 1]
    rows = rows[np.argsort(keys) if members.shape[1] < 3 else np.lexsort((members[rows, 2], keys))]
    return rows[np.argsort(-values[rows], kind="stable")][:top]


def _collect_blocks(blocks: Iterable[ItemsetCounts], max_rows: int) -> list[ItemsetCounts]:
    collected, row_count = [], 0
    for block in blocks:
        collected.append(block)
        row_count += len(block.members)
        if row_count > max_rows:
            raise create_row_limit_error(max_rows)
    return collected
