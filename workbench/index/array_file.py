"""A checksummed file of named one-dimensional arrays, which is read by memory-mapping it.

The file is an Arrow IPC stream with a single row, in which each array is one list, followed by the
CRC-32 of that stream. SciPy does not check indices, so a damaged array could crash the process.
"""

import json
import mmap
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

_CHECKSUM_BYTES = 4
_READ_CHUNK_BYTES = 1 << 18


def write_arrays(file: BinaryIO, arrays: Mapping[str, Any], metadata: Any) -> None:
    """Write NumPy or Arrow `arrays`, and any JSON-serializable `metadata`, to `file`."""
    columns, numpy_dtypes = {}, {}
    for name, values in arrays.items():
        if isinstance(values, np.ndarray):
            numpy_dtypes[name] = values.dtype.str
            values = pa.array(np.ascontiguousarray(values).view(np.uint8))
        columns[name] = pa.LargeListArray.from_arrays([0, len(values)], values)
    header = {"numpy_dtypes": json.dumps(numpy_dtypes), "metadata": json.dumps(metadata)}
    batch = pa.record_batch(columns, metadata=header)
    sink = _ChecksumWriter(file)
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    file.write(sink.checksum.to_bytes(_CHECKSUM_BYTES))


def map_arrays(path: Path) -> tuple[dict[str, Any], Any]:
    """Return the arrays, as read-only views of the mapped file, and the metadata.

    Raises
    ------
    OSError
        If the file cannot be read.
    ValueError
        If it is damaged.
    """
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False)
        # Reading through `file` keeps the pages out of this process's resident set.
        checksum, stream_size = 0, len(content) - _CHECKSUM_BYTES
        for offset in range(0, stream_size, _READ_CHUNK_BYTES):
            checksum = zlib.crc32(file.read(min(_READ_CHUNK_BYTES, stream_size - offset)), checksum)
        if file.read() != checksum.to_bytes(_CHECKSUM_BYTES):
            raise ValueError(f"The checksum of {path} does not match its content.")
    batch = pa.ipc.open_stream(pa.py_buffer(content)).read_next_batch()
    header = {name.decode(): json.loads(value) for name, value in batch.schema.metadata.items()}
    arrays = {name: batch[name].values for name in batch.schema.names}
    for name, dtype in header["numpy_dtypes"].items():
        arrays[name] = np.frombuffer(arrays[name].to_numpy().data, dtype)
    return arrays, header["metadata"]


class _ChecksumWriter:
    """The part of the file interface that Arrow writes to."""

    closed = False

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.checksum = 0

    def write(self, content: bytes) -> int:
        self.checksum = zlib.crc32(content, self.checksum)
        return self._file.write(content)
