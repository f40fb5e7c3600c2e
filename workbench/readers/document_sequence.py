"""A sequence of Documents that are built on access, so that a large table stays compact."""

import itertools
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, Self, overload

lazy import numpy as np

from workbench.core.document import Document


class LazyChunk(Protocol):
    """Consecutive documents in a packed form. Iterating builds them."""

    @property
    def mean_size(self) -> float:
        """The approximate number of characters per document."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Document]: ...
    def __getitem__(self, index: slice, /) -> Self: ...


class DocumentSequence(Sequence[Document]):
    """The concatenation of lists and lazy chunks. A slice is lazy too, and is cheap to pickle."""

    def __init__(self, chunks: Iterable[list[Document] | LazyChunk] = ()) -> None:
        self.chunks: list[list[Document] | LazyChunk] = []
        self._offsets = [0]
        self._cache: tuple[int, list[Document]] = (-1, [])
        for chunk in chunks:
            self._add_chunk(chunk)

    def __len__(self) -> int:
        return self._offsets[-1]

    def __iter__(self) -> Iterator[Document]:
        return itertools.chain.from_iterable(self.chunks)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} documents>"

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Document]: ...
    def __getitem__(self, index: int | slice) -> Document | Sequence[Document]:
        rows = range(len(self))[index]
        if isinstance(rows, range):
            return self._slice_chunks(rows) if rows.step == 1 else [self[row] for row in rows]
        chunk_index = bisect_right(self._offsets, rows) - 1
        cached_index, documents = self._cache
        if cached_index != chunk_index:
            chunk = self.chunks[chunk_index]
            documents = chunk if isinstance(chunk, list) else list(chunk)
            self._cache = chunk_index, documents
        return documents[rows - self._offsets[chunk_index]]

    def append(self, document: Document) -> None:
        """Add one document."""
        self._add_chunk([document])

    def extend(self, documents: Iterable[Document]) -> None:
        """Add `documents`, without building those of another `DocumentSequence`."""
        chunks = documents.chunks if isinstance(documents, DocumentSequence) else [list(documents)]
        for chunk in chunks:
            self._add_chunk(chunk)

    def estimate_sizes(self) -> np.ndarray:
        """Return the approximate number of text characters per document, without building it."""
        return np.concatenate(
            [
                np.array([sum(map(len, document.texts)) for document in chunk])
                if isinstance(chunk, list)
                else np.full(len(chunk), chunk.mean_size)
                for chunk in self.chunks
            ]
        )

    def _add_chunk(self, chunk: list[Document] | LazyChunk) -> None:
        if len(chunk):
            self.chunks.append(chunk)
            self._offsets.append(self._offsets[-1] + len(chunk))

    def _slice_chunks(self, rows: range) -> DocumentSequence:
        first_index = bisect_right(self._offsets, rows.start) - 1
        last_index = bisect_right(self._offsets, rows.stop - 1) - 1
        return DocumentSequence(
            self.chunks[index][
                max(rows.start - self._offsets[index], 0) : rows.stop - self._offsets[index]
            ]
            for index in range(first_index, last_index + 1)
            if rows
        )
