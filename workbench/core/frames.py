"""The output of a template: four tables that refer to each other by row number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.core.arrays import NO_INDEX, IntArray, concatenate_ranges
from workbench.core.errors import Problem

COLUMNS: dict[str, dict[str, str]] = {
    "resources": {
        "resource": "str",
        "source": "str",
        "title": "str",
        "date": "datetime64[s]",
        "status": "str",
        "route": "str",
        "parent": "str",
    },
    "segments": {"resource": "int32", "segment": "int32", "paragraph": "int32"},
    "texts": {"resource": "int32", "segment": "int32", "category": "category", "text": "str"},
    "attributes": {
        "resource": "int32",
        "segment": "int32",
        "attribute": "category",
        "text_id": "int32",
        "start": "int32",
        "length": "int32",
        "extractor": "category",
    },
}


@dataclass(frozen=True, eq=False)
class Frames:
    """The tables behind a `Corpus`, with the columns of `COLUMNS`.

    Outside `resources`, `resource` is a row number of `resources`, and `text_id` is one of
    `texts`. `segment` and `paragraph` number from 0 in each resource, and every table is sorted
    by resource. `attribute` is ``"category:value"``. Only a resource whose status is
    ``"ok"`` has rows in the other tables. Where `segment`, `text_id`, `start` or `length` does
    not apply, it is `NO_INDEX`. `problems` lists the documents that the template could process
    only in part, by their id.
    """

    resources: pd.DataFrame
    segments: pd.DataFrame
    texts: pd.DataFrame
    attributes: pd.DataFrame
    problems: tuple[Problem, ...] = ()

    @classmethod
    def from_columns(cls, **tables: Mapping[str, Any]) -> Self:
        """Build the tables from their columns. A table that is left out is empty."""
        return cls(**{name: _build_table(name, tables.get(name)) for name in COLUMNS})

    @classmethod
    def concat(cls, batches: Sequence[Self]) -> Self:
        """Concatenate the frames of several batches, and shift their row references."""
        if len(batches) < 2:
            return batches[0] if batches else cls.from_columns()
        row_offsets = {
            "resource": np.cumsum([0] + [len(batch.resources) for batch in batches]),
            "text_id": np.cumsum([0] + [len(batch.texts) for batch in batches]),
        }

        def concat_column(table: str, column: str) -> Any:
            chunks = [getattr(batch, table)[column] for batch in batches]
            if COLUMNS[table][column] == "category":
                return _concat_categoricals(chunks)
            if table == "resources" or column not in row_offsets:
                return pd.concat(chunks, ignore_index=True)
            return np.concatenate(
                [
                    np.where(rows == NO_INDEX, NO_INDEX, rows + offset)
                    for rows, offset in zip(chunks, row_offsets[column].tolist(), strict=False)
                ]
            )

        frames = cls.from_columns(
            **{
                table: {column: concat_column(table, column) for column in columns}
                for table, columns in COLUMNS.items()
            }
        )
        problems = (problem for batch in batches for problem in batch.problems)
        return replace(frames, problems=tuple(problems))

    def take_resources(self, resource_rows: IntArray) -> Self:
        """Return the frames of the resources at `resource_rows`, in that order."""
        boundaries = np.arange(len(self.resources) + 1, dtype=np.int32)
        if np.array_equal(resource_rows, boundaries[:-1]):
            return self
        tables = {"resources": self.resources.take(resource_rows).reset_index(drop=True)}
        # The extra last element maps a text_id of NO_INDEX to itself.
        new_text_ids = np.full(len(self.texts) + 1, NO_INDEX, np.int32)
        new_resources = np.arange(len(resource_rows), dtype=np.int32)
        for name in ("segments", "texts", "attributes"):
            # Each table is sorted by resource, so a resource's rows are one contiguous range.
            table = getattr(self, name)
            first_rows = np.searchsorted(table["resource"], boundaries)
            row_counts = np.diff(first_rows)[resource_rows]
            rows = concatenate_ranges(first_rows[resource_rows], row_counts)
            tables[name] = {column: table[column].array.take(rows) for column in table.columns[1:]}
            tables[name]["resource"] = np.repeat(new_resources, row_counts)
            if name == "texts":
                new_text_ids[rows] = np.arange(len(rows))
        tables["attributes"]["text_id"] = new_text_ids[tables["attributes"]["text_id"]]
        return self.from_columns(**tables)


def _build_table(name: str, columns: Mapping[str, Any] | None) -> pd.DataFrame:
    return pd.DataFrame(
        {
            column: pd.Series([] if columns is None else columns[column], dtype=dtype, copy=False)
            for column, dtype in COLUMNS[name].items()
        },
        copy=False,
    )


def _concat_categoricals(chunks: Sequence[pd.Series]) -> pd.Categorical:
    # pandas' union_categoricals hashes every name again for each chunk; Arrow does it once.
    names = [pa.array(chunk.cat.categories.astype("str"), pa.large_string()) for chunk in chunks]
    encoded = pa.chunked_array(names, pa.large_string()).combine_chunks().dictionary_encode()
    code_maps = np.split(encoded.indices.to_numpy(), np.cumsum(list(map(len, names[:-1]))))
    codes = [
        np.append(code_map, np.int32(NO_INDEX))[chunk.cat.codes]
        for code_map, chunk in zip(code_maps, chunks, strict=True)
    ]
    categories = pd.Index(encoded.dictionary, dtype="str")
    return pd.Categorical.from_codes(np.concatenate(codes), categories, validate=False)
