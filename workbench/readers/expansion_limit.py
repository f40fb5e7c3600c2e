"""The limit on how far a compressed file may expand."""

import io
import shutil
from dataclasses import dataclass
from typing import IO, Self

from workbench.core.errors import WorkbenchError

#: A file may expand to this many times its size, or to `MIN_LIMIT_BYTES` if that is more.
MAX_EXPANSION_RATIO = 200
MIN_LIMIT_BYTES = 100_000_000


@dataclass
class ExpansionLimit:
    """The number of bytes that one file may expand to, shared by everything nested in it."""

    limit_bytes: int
    used_bytes: int = 0

    @classmethod
    def from_file_size(cls, file_size: int, max_bytes: int) -> Self:
        """Return the limit for a file of `file_size` bytes, which is at most `max_bytes`."""
        return cls(min(max_bytes, max(MIN_LIMIT_BYTES, MAX_EXPANSION_RATIO * file_size)))

    def reserve_bytes(self, byte_count: int) -> None:
        """Count `byte_count` against the limit, or raise `WorkbenchError` if it does not fit."""
        if self.used_bytes + byte_count > self.limit_bytes:
            raise WorkbenchError(
                f"The file expands past its limit of {self.limit_bytes:,} bytes (max_bytes=, or "
                f"{MAX_EXPANSION_RATIO} times its size). If you trust it, unpack it or save it "
                "uncompressed, and read the result."
            )
        self.used_bytes += byte_count

    def read_stream(self, stream: IO[bytes]) -> bytes:
        """Read a seekable stream of unknown size. A large one is measured before it is stored."""
        buffer, size = io.BytesIO(), 0
        while chunk := stream.read(1 << 20):
            self.reserve_bytes(len(chunk))
            if (size := size + len(chunk)) <= MIN_LIMIT_BYTES:
                buffer.write(chunk)
        if size > MIN_LIMIT_BYTES:
            stream.seek(buffer.tell())
            shutil.copyfileobj(stream, buffer)
        return buffer.getvalue()
