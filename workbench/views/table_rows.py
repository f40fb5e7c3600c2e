"""The rows of a table of associations, pairs or triples, in one form."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd


class TableRow(NamedTuple):
    """One row of a result frame."""

    #: The attributes that the row displays.
    names: tuple[str, ...]
    #: The set that it counts: the query's attributes, followed by `names`.
    members: tuple[str, ...]
    cells: dict[str, Any]

    @property
    def is_scored_over_resources(self) -> bool:
        """Whether the set has a field, so that its score counts each resource once."""
        return str(self.cells.get("scored_over")).endswith("resources")


def build_table_rows(table: pd.DataFrame, query_attributes: Sequence[str] = ()) -> list[TableRow]:
    """Return the rows of `table`, which lists what occurs with `query_attributes`."""
    name_columns = [column for column in ("attribute", "a", "b", "c") if column in table]
    rows = []
    for cells in table.to_dict("records"):
        row_names = (cells[column] for column in name_columns)
        names = tuple(name for name in row_names if name not in query_attributes)
        rows.append(TableRow(names, (*query_attributes, *names), cells))
    return rows
