"""The extractor interface, and the span operations that extractors share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.batch import Batch

#: A start offset, an end offset and an attribute name.
type AttributeSpan = tuple[int, int, str]


class Matches(NamedTuple):
    """Spans of a batch's text. Match ``i`` is the attribute ``names[code[i]]``."""

    start: IntArray
    end: IntArray
    code: IntArray
    names: Sequence[str]

    def select_rows(self, rows: NDArray) -> Matches:
        """Return the matches selected by `rows`, a mask or an index array."""
        return Matches(self.start[rows], self.end[rows], self.code[rows], self.names)


class Extractor(Protocol):
    """Finds attributes in many texts at once."""

    @property
    def name(self) -> str:
        """The value of the `extractor` column for its matches."""

    def find_matches(self, batch: Batch, claimed_mask: BoolArray) -> Matches:
        """Return the matches in `batch.text`.

        Parameters
        ----------
        batch
            The texts and their cached annotations.
        claimed_mask
            Per code point: whether an earlier extractor matched it. No match may include one.
        """


class ExtractionError(Exception):
    """An extractor's failure on text `text_index` of a batch. The caller adds the document id."""

    def __init__(self, text_index: int, message: str) -> None:
        super().__init__(message)
        self.text_index = text_index


def collect_matches(spans: Iterable[AttributeSpan]) -> Matches:
    """Return ``(start, end, attribute)`` triples as `Matches`."""
    codes: dict[str, int] = {}
    rows = [(start, end, codes.setdefault(name, len(codes))) for start, end, name in spans]
    start, end, code = np.array(rows, np.int64).reshape(-1, 3).T
    return Matches(start, end, code, list(codes))


def mask_available_spans(
    batch: Batch, claimed_mask: BoolArray, start: IntArray, end: IntArray
) -> BoolArray:
    """Return a mask of the spans that lie within one paragraph and include no claimed offset."""
    paragraph_starts, paragraph_ends = batch.paragraphs
    paragraph_indices = np.searchsorted(paragraph_starts, start, "right") - 1
    is_in_paragraph = end <= np.append(paragraph_ends, -1)[paragraph_indices]
    claimed_offsets = np.append(np.flatnonzero(claimed_mask), len(claimed_mask))
    next_claimed_offset = claimed_offsets[np.searchsorted(claimed_offsets, start)]
    return is_in_paragraph & (next_claimed_offset >= end)


def select_disjoint_spans(start: IntArray, end: IntArray) -> NDArray[np.intp]:
    """Select non-overlapping spans greedily in input order, and return their indices in text order.

    >>> select_disjoint_spans(np.array([4, 0, 0, 20]), np.array([12, 8, 3, 25])).tolist()
    [2, 0, 3]
    """
    # Sweep the spans in text order to group them into clusters of transitive overlap.
    order = np.argsort(start, kind="stable")
    running_end = np.maximum.accumulate(end[order])
    starts_cluster = start[order] >= np.append(0, running_end[:-1])
    cluster_starts, cluster_indices = np.flatnonzero(starts_cluster), np.cumsum(starts_cluster) - 1

    # Usually a cluster's highest-priority span covers the whole cluster, and excludes the rest.
    top_span = np.minimum.reduceat(order, cluster_starts)
    covers_cluster = start[top_span] == start[order[cluster_starts]]
    covers_cluster &= end[top_span] == np.maximum.reduceat(running_end, cluster_starts)
    is_selected = np.zeros(len(order), bool)
    is_selected[top_span[covers_cluster]] = True

    # The other clusters need the sequential greedy algorithm.
    remaining_spans = np.sort(order[~covers_cluster[cluster_indices]])
    is_occupied = bytearray(int(end[remaining_spans].max(initial=0)))
    for span_index in remaining_spans.tolist():
        span_start, span_end = int(start[span_index]), int(end[span_index])
        if is_occupied.find(1, span_start, span_end) < 0:
            is_occupied[span_start:span_end] = b"\1" * (span_end - span_start)
            is_selected[span_index] = True
    return order[is_selected[order]]


def resolve_overlaps(candidates: Matches, batch: Batch, claimed_mask: BoolArray) -> Matches:
    """Return the available `candidates` in text order. On overlap, the earlier row wins."""
    is_available = mask_available_spans(batch, claimed_mask, candidates.start, candidates.end)
    candidates = candidates.select_rows(is_available)
    return candidates.select_rows(select_disjoint_spans(candidates.start, candidates.end))


def trim_span(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Return the span without leading and trailing whitespace, or None if nothing remains."""
    stripped = text[start:end].lstrip()
    start = end - len(stripped)
    return (start, start + len(stripped.rstrip())) if stripped else None
