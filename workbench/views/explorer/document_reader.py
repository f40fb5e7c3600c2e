"""A window on one whole document, around a sentence of the evidence."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX
from workbench.core.attribute_names import split_attribute_name
from workbench.core.document import Span
from workbench.core.errors import WorkbenchError
from workbench.corpus import Corpus
from workbench.index.frame_access import FrameBatch
from workbench.views.explorer.state import DocumentPosition
from workbench.views.markup import build_excerpt
from workbench.views.quotes import format_source

#: Characters shown before and after the target. A longer document has buttons to read on.
_CONTEXT_LENGTH = 20_000


class DocumentText(NamedTuple):
    """A sentence, or another text of a resource such as its title."""

    text: str
    spans: list[Span]
    is_target: bool


class DocumentWindow(NamedTuple):
    """The paragraphs around the target, and the text indices that the reader can jump to."""

    source_label: str
    paragraphs: list[list[DocumentText]]
    target_index: int
    earlier_index: int | None
    later_index: int | None
    previous_match_index: int | None
    next_match_index: int | None


def find_resource_row(corpus: Corpus, resource: str) -> int:
    """Return the row of `resource` in the resource table, or raise `WorkbenchError`."""
    is_match = corpus.resource_table["resource"].eq(resource).to_numpy() & corpus.resource_mask
    if not is_match.any():
        raise WorkbenchError(f"This selection has no resource {resource!r}.")
    return int(is_match.argmax())


def read_document_window(
    corpus: Corpus, position: DocumentPosition, attributes: Sequence[str]
) -> DocumentWindow:
    """Read the document at `position`, with the spans of `attributes`.

    The text comes from the store, so it includes the sentences that a filter has excluded.
    """
    resource_rows = np.array([find_resource_row(corpus, position.resource)])
    frames, batch = corpus.frame_store.read_frames(resource_rows), FrameBatch(corpus, resource_rows)
    first_text_id = corpus.index.text_offsets[resource_rows[0]]
    spans = _collect_spans(corpus, batch.attributes, attributes, first_text_id)

    target_indices = [position.text_index] if position.text_index is not None else []
    if not target_indices and position.segment is not None and corpus.unit != "resource":
        text_ids = batch.texts.loc[batch.texts["segment"] == position.segment, "text_id"]
        target_indices = (text_ids - first_text_id).tolist()
    texts = frames.texts["text"]
    target_index = min(target_indices or list(spans) or [0])
    target_index = max(0, min(target_index, len(texts) - 1))

    offsets = np.r_[0, texts.str.len().cumsum()]
    start = int(np.searchsorted(offsets, offsets[target_index] - _CONTEXT_LENGTH))
    stop = min(int(np.searchsorted(offsets, offsets[target_index] + _CONTEXT_LENGTH)), len(texts))
    # A resource-level text has the segment NO_INDEX, which selects the appended element.
    paragraph_numbers = np.r_[frames.segments["paragraph"], NO_INDEX][frames.texts["segment"]]
    paragraphs = [
        [
            DocumentText(
                *build_excerpt(texts.iloc[index], spans.get(index, []), 5 * _CONTEXT_LENGTH),
                is_target=index == target_index or index in target_indices,
            )
            for index in indices
        ]
        for _, indices in groupby(range(start, stop), key=paragraph_numbers.__getitem__)
    ]
    return DocumentWindow(
        format_source(frames.resources.iloc[0]),
        paragraphs,
        target_index,
        earlier_index=start - 1 if start else None,
        later_index=stop if stop < len(texts) else None,
        previous_match_index=max((index for index in spans if index < target_index), default=None),
        next_match_index=min((index for index in spans if index > target_index), default=None),
    )


def _collect_spans(
    corpus: Corpus, occurrences: pd.DataFrame, attributes: Sequence[str], first_text_id: int
) -> dict[int, list[Span]]:
    """Return the spans of `attributes` by the index of their text within the resource."""
    is_selected = occurrences["code"].isin(corpus.vocabulary.get_codes(attributes))
    occurrences = occurrences[is_selected & (occurrences["start"] != NO_INDEX)]
    spans: dict[int, list[Span]] = {}
    for text_id, code, start, length in (
        occurrences[["text_id", "code", "start", "length"]].to_numpy().tolist()
    ):
        span = Span(start, start + length, *split_attribute_name(corpus.vocabulary.names[code]))
        spans.setdefault(int(text_id - first_text_id), []).append(span)
    return spans
