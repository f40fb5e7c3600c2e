"""One page of a long list."""

from typing import Any, NamedTuple

import pandas as pd


class Page(NamedTuple):
    """Page `number`, from 0, of `total_count` items."""

    number: int
    size: int
    total_count: int

    @property
    def start(self) -> int:
        """The index of the first item."""
        return self.number * self.size

    @property
    def stop(self) -> int:
        """The index after the last item."""
        return min(self.start + self.size, self.total_count)


def create_page(number: int, size: int, total_count: int) -> Page:
    """Return page `number`, or the last page if the list has become shorter than that."""
    return Page(min(number, max(total_count - 1, 0) // size), size, total_count)


def to_records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """Return the rows of `table` for an HTML template, with "" for a missing value."""
    return table.astype(object).where(table.notna(), "").to_dict("records")
