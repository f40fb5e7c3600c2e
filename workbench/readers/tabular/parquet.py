"""Parquet files as tables, within the expansion limit."""

import io

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from workbench.core.errors import WorkbenchError
from workbench.readers.expansion_limit import ExpansionLimit
from workbench.readers.tabular.dataframes import build_frame_table
from workbench.readers.tabular.table import Table

#: A decoded value takes at least one pointer, however well it was run-length encoded.
_MIN_VALUE_BYTES = 8
_DICTIONARY_ENCODINGS = {"PLAIN_DICTIONARY", "RLE_DICTIONARY"}
#: Prefix-encoded strings are measured by decoding this many at a time.
_PREFIX_BATCH_LENGTH = 64


def load_parquet_table(data: bytes, limit: ExpansionLimit) -> Table:
    """Return the table in `data`, or raise `WorkbenchError` if it is corrupt or exceeds `limit`."""
    try:
        _reserve_decoded_size(data, limit)
        arrow_table = pq.ParquetFile(io.BytesIO(data)).read()
        frame = arrow_table.to_pandas(integer_object_nulls=True, maps_as_pydicts="lossy")
    except (pa.ArrowException, OSError) as error:
        raise WorkbenchError(f"The Parquet file is corrupt: {error}") from error
    return build_frame_table(frame)


def _reserve_decoded_size(data: bytes, limit: ExpansionLimit) -> None:
    """Count the decoded size against `limit`, without ever holding the decoded table."""
    parquet_file = pq.ParquetFile(io.BytesIO(data))
    metadata = parquet_file.metadata
    dictionary_paths, prefix_paths = set(), set()
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        limit.reserve_bytes(group.num_rows)
        for index in range(group.num_columns):
            chunk = group.column(index)
            value_bytes = max(parquet_file.schema.column(index).length, _MIN_VALUE_BYTES)
            limit.reserve_bytes(max(chunk.total_uncompressed_size, chunk.num_values * value_bytes))
            if "DELTA_BYTE_ARRAY" in chunk.encodings:
                prefix_paths.add(chunk.path_in_schema)
            elif chunk.physical_type == "BYTE_ARRAY" and _DICTIONARY_ENCODINGS & {*chunk.encodings}:
                dictionary_paths.add(chunk.path_in_schema)
    # The metadata counts a repeated string, or a shared prefix, only once.
    for path in prefix_paths:
        for batch in parquet_file.iter_batches(_PREFIX_BATCH_LENGTH, columns=[path]):
            limit.reserve_bytes(batch.nbytes)
    parquet_file = pq.ParquetFile(io.BytesIO(data), read_dictionary=dictionary_paths - prefix_paths)
    for path in dictionary_paths - prefix_paths:
        for group_index in range(metadata.num_row_groups):
            for column in parquet_file.read_row_group(group_index, [path]).columns:
                limit.reserve_bytes(sum(map(_get_decoded_size, column.chunks)))


def _get_decoded_size(array: pa.Array) -> int:
    """Return the number of bytes of the dictionary-encoded strings in `array`, once decoded."""
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_get_decoded_size, array.flatten()))
    return _get_decoded_size(array.values) if pa.types.is_nested(array.type) else 0
