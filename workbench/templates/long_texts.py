"""Applying a template to a very long text in chunks, which bounds the memory used."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from workbench.core.arrays import NO_INDEX
from workbench.core.batching import iter_batches
from workbench.core.document import Document
from workbench.core.frames import Frames

#: The size of a chunk. A document of more than twice this size is split.
CHUNK_CHARACTERS = 1_000_000

_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")

type BatchFunction = Callable[[Sequence[Document]], Frames]


def apply_in_chunks(apply: BatchFunction, documents: Sequence[Document]) -> Frames:
    """Return ``apply(documents)``, for a template in which a blank line ends every segment."""
    results = []
    for is_long, group in groupby(documents, _is_long):
        if is_long:
            results += [_apply_to_long_document(apply, document) for document in group]
        else:
            results.append(apply(list(group)))
    return Frames.concat(results)


def _is_long(document: Document) -> bool:
    if document.attributes or document.segments or document.status != "ok":
        return False
    return sum(map(len, document.texts)) > 2 * CHUNK_CHARACTERS


def _split_at_blank_lines(document: Document) -> Iterator[str]:
    for text in document.texts:
        start = 0
        while blank_line := _BLANK_LINE.search(text, start + CHUNK_CHARACTERS):
            yield text[start : blank_line.start()]
            start = blank_line.end()
        yield text[start:]


def _apply_to_long_document(apply: BatchFunction, document: Document) -> Frames:
    """Process each chunk as a resource, then renumber the segments and paragraphs as one."""
    # Short texts, such as the pages of a book, share a chunk. Chunk 0 has only the fields.
    chunk_texts = iter_batches(_split_at_blank_lines(document), len, CHUNK_CHARACTERS)
    results = [apply([replace(document, text=None)])]
    results += [apply([replace(document, text=texts, fields={})]) for texts in chunk_texts]
    frames = Frames.concat(results)

    chunks, paragraphs = (frames.segments[name].to_numpy() for name in ("resource", "paragraph"))
    segment_offsets = np.searchsorted(chunks, np.arange(len(frames.resources)))
    tables = {"resources": frames.resources[:1]}
    for name in ("segments", "texts", "attributes"):
        table = getattr(frames, name)
        segments = table["segment"].to_numpy()
        shifted = segments + segment_offsets[table["resource"]]
        tables[name] = table.assign(
            resource=0, segment=np.where(segments == NO_INDEX, NO_INDEX, shifted)
        )
    is_paragraph_start = (np.diff(chunks, prepend=0) != 0) | (np.diff(paragraphs, prepend=0) != 0)
    tables["segments"]["paragraph"] = np.cumsum(is_paragraph_start) - 1
    return replace(Frames.from_columns(**tables), problems=tuple(dict.fromkeys(frames.problems)))
