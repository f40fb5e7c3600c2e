"""Splitting texts into the intervals that become segments, never inside a match."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from workbench.core.arrays import IntArray
from workbench.core.document import Attribute, Document, Span
from workbench.core.errors import WorkbenchError, format_error
from workbench.extractors.base import trim_span

#: Start offsets and end offsets.
type Intervals = tuple[IntArray, IntArray]
#: Returns the segments of a text, as strings or as ``(start, end)`` pairs.
type Segmenter = Callable[[str], Iterable[Any]]


def merge_intervals(intervals: Intervals, spans: Intervals) -> Intervals:
    """Widen and join sorted, disjoint `intervals` until each of `spans` is inside one.

    >>> starts, ends = merge_intervals(
    ...     np.array([[0, 7, 20], [6, 19, 25]]), np.array([[0, 21], [12, 23]])
    ... )
    >>> starts.tolist(), ends.tolist()
    ([0, 20], [19, 25])
    """
    (starts, ends), (span_starts, span_ends) = intervals, spans
    enclosing_ends = np.append(ends, -1)[np.searchsorted(starts, span_starts, "right") - 1]
    is_outside = span_ends > enclosing_ends
    if not is_outside.any():
        return starts, ends
    # Interval union by a sweep: sort by start, and take the running maximum of the ends.
    starts = np.append(starts, span_starts[is_outside])
    ends = np.append(ends, span_ends[is_outside])
    order = np.lexsort((-ends, starts))
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    is_first = np.append(True, (starts[1:] >= ends[:-1]) & (starts[1:] > starts[:-1]))
    return starts[is_first], ends[np.append(is_first[1:], True)]


def anchor_spans(intervals: Intervals, spans: Intervals, text_bounds: tuple[Any, Any]) -> IntArray:
    """Return offsets inside its text for each supplied span, with shape (2, span_count).

    A span between two `intervals` is extended into an adjacent one, so that it does not become a
    segment of whitespace. A span without an offset covers its entire text.
    """
    text_starts, text_ends = text_bounds
    starts = np.clip(spans[0], text_starts, text_ends)
    ends = np.where(spans[0] < text_starts, text_ends, np.clip(spans[1], starts, text_ends))
    # Sentinels stand for the interval after the last and the one before the first.
    interval_starts = np.append(intervals[0], np.iinfo(np.int32).max)
    interval_ends = np.append(intervals[1], -1)
    next_intervals = np.searchsorted(intervals[1], starts, "right")
    next_starts, previous_ends = interval_starts[next_intervals], interval_ends[next_intervals - 1]
    has_next, has_previous = next_starts < text_ends, previous_ends > text_starts
    ends = np.where(has_next, np.maximum(ends, next_starts + 1), ends)
    starts = np.where(has_previous & ~has_next, previous_ends - 1, starts)
    return np.array([starts, ends])


def split_with_function(
    segmenter: Segmenter, attribute: Attribute, document: Document
) -> Iterator[Attribute]:
    """Yield the segments that `segmenter` finds in a text, each with its supplied extractions."""
    category, text, extractions = attribute
    starts: IntArray
    ends: IntArray
    try:
        starts, ends = np.array(sorted(_iter_offsets(segmenter, text)), np.int64).reshape(-1, 2).T
        if (starts[1:] < ends[:-1]).any():
            raise WorkbenchError("its segments overlap")
    except Exception as error:
        name = getattr(segmenter, "__name__", segmenter)
        raise WorkbenchError(
            f"The segment function {name!r} failed on document {document.id!r}: "
            f"{format_error(error)}"
        ) from error
    spans_by_segment: dict[int, list[Span]] = defaultdict(list)
    if extractions:
        offsets = np.array([span[:2] for span in extractions]).T
        anchor_starts, anchor_ends = anchor_spans((starts, ends), tuple(offsets), (0, len(text)))
        starts, ends = merge_intervals((starts, ends), (anchor_starts, anchor_ends))
        segments = np.searchsorted(starts, anchor_starts, "right") - 1
        for segment, (start, end, *name) in zip(segments.tolist(), extractions, strict=True):
            offset = int(starts[segment])
            spans_by_segment[segment].append(Span(start - offset, end - offset, *name))
    for segment, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        yield Attribute(category, text[start:end], spans_by_segment.get(segment))


def _iter_offsets(segmenter: Segmenter, text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for segment in segmenter(text):
        if isinstance(segment, str):
            start = text.find(segment, end)
            if start < 0:
                raise WorkbenchError(f"{segment[:60]!r} is not in the text after offset {end}")
            end = start + len(segment)
        else:
            start, end = segment
            if not 0 <= start <= end <= len(text):
                raise WorkbenchError(f"{start}:{end} is outside its {len(text)} characters")
        if span := trim_span(text, start, end):
            yield span
