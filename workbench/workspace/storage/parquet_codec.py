"""The Parquet encoding of a partition's tables, which allows reading a few rows cheaply."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from workbench.core.arrays import IntArray

#: Uncompressed bytes in a row group, which is the least that a reader must decode.
ROW_GROUP_BYTES = 1 << 21

_DICTIONARY_TYPE = pa.dictionary(pa.int32(), pa.string())


def encode_table(table: pa.Table, compression: str) -> bytes:
    """Return `table` as a Parquet file whose dictionaries list only the values that rows use."""
    table = _widen_dictionaries(table)
    schema = table.schema
    dictionary_columns = [field.name for field in schema if field.type == _DICTIONARY_TYPE]
    integer_columns = [field.name for field in schema if pa.types.is_integer(field.type)]
    group_row_count = max(1, len(table) * ROW_GROUP_BYTES // max(table.nbytes, 1))
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        schema,
        compression=compression,
        use_dictionary=dictionary_columns,
        column_encoding=dict.fromkeys(integer_columns, "DELTA_BINARY_PACKED"),
        write_statistics=False,
        write_page_checksum=True,
    ) as writer:
        for start in range(0, len(table), group_row_count):
            writer.write_table(remove_unused_values(table.slice(start, group_row_count)))
    return sink.getvalue().to_pybytes()


def decode_table(
    content: object, columns: list[str] | None = None, rows: IntArray | None = None
) -> pa.Table:
    """Decode the buffer `content`. For non-empty `rows`, only their row groups are read."""
    file = pq.ParquetFile(pa.BufferReader(pa.py_buffer(content)), page_checksum_verification=True)
    if rows is None:
        return _widen_dictionaries(file.read(columns))
    metadata = file.metadata
    group_sizes = np.array([metadata.row_group(i).num_rows for i in range(file.num_row_groups)])
    group_ends = np.cumsum(group_sizes)
    if (np.diff(rows) == 1).all():  # A scan reads consecutive rows, which need no gather.
        first_group, last_group = np.searchsorted(group_ends, rows[[0, -1]], side="right")
        table = file.read_row_groups(range(first_group, last_group + 1), columns)
        start = rows[0] - group_sizes[:first_group].sum()
        return _widen_dictionaries(table.slice(start, len(rows)))
    row_groups = np.searchsorted(group_ends, rows, side="right")
    is_needed = np.bincount(row_groups, minlength=len(group_sizes)) > 0
    skipped_row_counts = np.cumsum(np.where(is_needed, 0, group_sizes))
    table = _widen_dictionaries(file.read_row_groups(np.flatnonzero(is_needed).tolist(), columns))
    return table.take(rows - skipped_row_counts[row_groups])


def remove_unused_values(table: pa.Table) -> pa.Table:
    """Return `table` with no dictionary value that only a removed row used."""
    for index, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):
            column = table.column(index).combine_chunks()
            recoded = column.indices.dictionary_encode()
            values = column.dictionary.take(recoded.dictionary)
            table = table.set_column(
                index, field, pa.DictionaryArray.from_arrays(recoded.indices, values)
            )
    return table


def _widen_dictionaries(table: pa.Table) -> pa.Table:
    """Cast all dictionary columns to one type. pandas picks the narrowest for each table."""
    fields = [
        field.with_type(_DICTIONARY_TYPE) if pa.types.is_dictionary(field.type) else field
        for field in table.schema
    ]
    return table.cast(pa.schema(fields))
