"""Building the rows of segments, texts and attributes from a batch and its matches."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX, BoolArray, IntArray, concatenate_ranges
from workbench.extractors.base import Matches
from workbench.nlp.batch import Batch
from workbench.templates.batch_layout import BatchLayout
from workbench.templates.segmentation import Intervals, anchor_spans, merge_intervals

#: In the `extractor` column: the extraction came with the document.
SUPPLIED = "supplied"

type Columns = dict[str, Any]
type Relabeler = Callable[[pd.Index], tuple[IntArray, pd.Index]]


class _TextRanges(NamedTuple):
    """Sorted ranges of the batch's text that become rows of `texts`."""

    start: IntArray
    end: IntArray
    parent: IntArray
    paragraph: IntArray


class FrameBuilder:
    """Builds the frames of one batch.

    Every parent text has a range in `batch`, so one offset locates any match. A parent that the
    template does not process is an empty text there.
    """

    def __init__(self, layout: BatchLayout, segment: object, language: str | None) -> None:
        self.layout = layout
        self._segment = segment
        self._is_processed = layout.parents.is_processed.astype(bool)
        texts = layout.texts
        if not self._is_processed.all():
            texts = [
                text if is_processed else ""
                for text, is_processed in zip(texts, self._is_processed, strict=True)
            ]
        self.batch = Batch(texts, layout.parents.resource, language)
        parents, starts, ends, codes = layout.supplied
        offsets = self.batch.starts[parents]
        self._supplied = Matches(starts + offsets, ends + offsets, codes, layout.names)
        self._supplied_bounds = offsets, self.batch.ends[parents]

    def create_claimed_mask(self) -> BoolArray:
        """Return a mask of the code points of `batch.text` inside supplied extractions."""
        starts, ends = np.clip(self._supplied[:2], *self._supplied_bounds)
        claimed_mask = np.zeros(len(self.batch.text), bool)
        claimed_mask[concatenate_ranges(starts, np.maximum(ends - starts, 0))] = True
        return claimed_mask

    def build_tables(
        self, extractor_matches: Sequence[tuple[str, Matches]], relabel: Relabeler
    ) -> dict[str, Columns]:
        """Return the columns of `segments`, `texts` and `attributes`."""
        # Concatenate all matches, the supplied ones first. Arrays have shape (match_count,).
        extractor_names, groups = zip((SUPPLIED, self._supplied), *extractor_matches, strict=True)
        code_offsets = np.cumsum([0] + [len(group.names) for group in groups])
        starts = np.concatenate([group.start for group in groups])
        ends = np.concatenate([group.end for group in groups])
        codes = np.concatenate(
            [group.code + offset for group, offset in zip(groups, code_offsets, strict=False)]
        )
        extractor_codes, extractors = pd.factorize(pd.Index(extractor_names, dtype="str"))
        extractor_codes = np.repeat(extractor_codes, [len(group.start) for group in groups])

        ranges, anchor_offsets = self._split_parents(starts, ends)
        segments, slot_rows, range_rows = self._build_segments(ranges)
        texts, range_of_text = self._build_texts(ranges, segments, range_rows)

        # Sort-merge join of matches with text rows. A range can have several text rows, as when
        # sentences inherit a title, and its matches are then repeated for each.
        match_order = np.argsort(anchor_offsets, kind="stable")
        range_of_match = np.searchsorted(ranges.start, anchor_offsets[match_order], "right") - 1
        range_match_counts = np.bincount(range_of_match, minlength=len(ranges.start))
        first_matches = np.cumsum(range_match_counts) - range_match_counts
        text_match_counts = range_match_counts[range_of_text]
        matches = match_order[concatenate_ranges(first_matches[range_of_text], text_match_counts)]
        text_ids = np.repeat(np.arange(len(range_of_text)), text_match_counts)
        offsets = starts[matches] - ranges.start[range_of_text][text_ids]
        extracted = {
            "resource": texts["resource"][text_ids],
            "segment": texts["segment"][text_ids],
            "attribute": codes[matches],
            "text_id": text_ids,
            "start": np.maximum(offsets, NO_INDEX),
            "length": np.where(offsets < 0, NO_INDEX, (ends - starts)[matches]),
            "extractor": extractor_codes[matches],
        }
        attributes = _merge_rows(self._build_plain_attributes(segments, slot_rows), extracted)
        names = pd.Index([name for group in groups for name in group.names], dtype="str")
        attributes = _relabel_rows(attributes, names, relabel)
        attributes["extractor"] = pd.Categorical.from_codes(
            attributes["extractor"], extractors, validate=False
        )
        return {"segments": segments, "texts": texts, "attributes": attributes}

    def _split_parents(self, starts: IntArray, ends: IntArray) -> tuple[_TextRanges, IntArray]:
        """Return the ranges of the parents, and for each match an offset inside its range."""
        supplied_count = len(self._supplied.start)
        if self._segment not in ("sentence", "paragraph") or not self._is_processed.any():
            parents: IntArray = np.arange(len(self.batch.starts))
            supplied_offsets = np.clip(starts[:supplied_count], *self._supplied_bounds)
            ranges = _TextRanges(self.batch.starts, self.batch.ends, parents, parents)
            return ranges, np.append(supplied_offsets, starts[supplied_count:])

        intervals = self.batch.sentences if self._segment == "sentence" else self.batch.paragraphs
        anchors = anchor_spans(intervals, self._supplied[:2], self._supplied_bounds)
        # An unprocessed parent needs a range too, so it is added as an empty span.
        empty_spans = self.batch.starts[~self._is_processed]
        span_starts = np.concatenate([anchors[0], starts[supplied_count:], empty_spans])
        span_ends = np.concatenate([anchors[1], ends[supplied_count:], empty_spans])
        range_starts, range_ends = merge_intervals(intervals, (span_starts, span_ends))
        if self._segment == "sentence" and self.layout.is_log.any():
            range_starts, range_ends = merge_intervals(
                (range_starts, range_ends), self._get_log_lines()
            )
        paragraph_starts, _ = merge_intervals(self.batch.paragraphs, (range_starts, range_ends))
        paragraphs = np.searchsorted(paragraph_starts, range_starts, "right")
        parents = self.batch.get_text_indices(range_starts)
        ranges = _TextRanges(range_starts, range_ends, parents, paragraphs)
        return ranges, span_starts[: len(starts)]

    def _get_log_lines(self) -> Intervals:
        """Return the paragraphs of logs. Each is one entry, and is not split into sentences."""
        starts, ends = self.batch.paragraphs
        parents = self.batch.get_text_indices(starts)
        is_log_line = self.layout.is_log[self.layout.parents.resource[parents]]
        return starts[is_log_line], ends[is_log_line]

    def _build_segments(self, ranges: _TextRanges) -> tuple[Columns, IntArray, IntArray]:
        """Return the columns of `segments`, and the segment rows of each slot and each range.

        Returns
        -------
        segments
        slot_rows
            Shape (2, slot_count + 1): the first row and the row count. The last column is the
            resource level, which `NO_INDEX` indexes.
        range_rows
            The same for the ranges, with shape (2, range_count).
        """
        slots = self.layout.slots
        slot_of_range = self.layout.parents.slot[ranges.parent]
        is_segment = self._is_processed[ranges.parent] & (self._segment is not None)
        range_counts = np.bincount(slot_of_range[is_segment], minlength=len(slots.resource))
        row_counts = np.maximum(range_counts, slots.min_segment_count)
        first_rows = np.cumsum(row_counts) - row_counts
        segment_rows = concatenate_ranges(first_rows, range_counts)

        resources = np.repeat(slots.resource, row_counts)
        paragraph_keys = -1 - np.arange(len(resources))  # An unsplit segment is one paragraph.
        paragraph_keys[segment_rows] = ranges.paragraph[is_segment]
        paragraphs = np.cumsum(np.diff(paragraph_keys, prepend=paragraph_keys[:1]) != 0)
        resource_first_rows = np.searchsorted(resources, resources)
        segments = {
            "resource": resources,
            "segment": np.arange(len(resources)) - resource_first_rows,
            "paragraph": paragraphs - paragraphs[resource_first_rows],
        }
        slot_rows = np.array([np.append(first_rows, NO_INDEX), np.append(row_counts, 1)])
        range_rows = slot_rows[:, slot_of_range]
        range_rows[0, is_segment], range_rows[1, is_segment] = segment_rows, 1
        return segments, slot_rows, range_rows

    def _build_texts(
        self, ranges: _TextRanges, segments: Columns, range_rows: IntArray
    ) -> tuple[Columns, IntArray]:
        """Return the columns of `texts` in document order, and the range of each row."""
        resources = self.layout.parents.resource[ranges.parent]
        keys = _repeat_for_segments(resources, range_rows, segments)
        order = _argsort_by_segment(keys)
        range_of_text = np.repeat(np.arange(len(ranges.start)), range_rows[1])[order]
        starts, ends, parents = (column[range_of_text] for column in ranges[:3])
        batch_text, parent_texts = self.batch.text, self.layout.texts
        rows = zip(starts.tolist(), ends.tolist(), parents.tolist(), strict=True)
        texts = {
            "resource": keys["resource"][order],
            "segment": keys["segment"][order],
            "category": pd.Categorical(pd.array(self.layout.categories, dtype="str"))[parents],
            "text": [batch_text[start:end] or parent_texts[parent] for start, end, parent in rows],
        }
        return texts, range_of_text

    def _build_plain_attributes(self, segments: Columns, slot_rows: IntArray) -> Columns:
        plain = self.layout.plain
        rows = slot_rows[:, plain.slot]
        keys = _repeat_for_segments(plain.resource, rows, segments)
        return {**keys, "attribute": np.repeat(plain.code, rows[1])}


def _repeat_for_segments(resources: IntArray, rows: IntArray, segments: Columns) -> Columns:
    """Return `resource` and `segment`, repeating each item for each of its `rows` of `segments`."""
    first_rows, row_counts = rows
    segment_numbers = np.append(segments["segment"], NO_INDEX)
    return {
        "resource": np.repeat(resources, row_counts),
        "segment": segment_numbers[concatenate_ranges(first_rows, row_counts)],
    }


def _argsort_by_segment(columns: Columns) -> IntArray:
    return np.argsort((columns["resource"] << 32) + columns["segment"], kind="stable")


def _merge_rows(plain: Columns, extracted: Columns) -> Columns:
    """Return the rows of both tables in document order. Plain attributes have no offsets."""
    padding = np.full(len(plain["resource"]), NO_INDEX)
    merged = {name: np.append(plain.get(name, padding), extracted[name]) for name in extracted}
    order = _argsort_by_segment(merged) if len(padding) else slice(None)
    return {name: column.astype(np.int32)[order] for name, column in merged.items()}


def _relabel_rows(attributes: Columns, names: pd.Index, relabel: Relabeler) -> Columns:
    """Replace the codes in `attribute` by relabelled names, and remove the dropped rows."""
    is_used = np.bincount(attributes["attribute"], minlength=len(names)) > 0
    new_codes = np.full(len(names), NO_INDEX, np.int32)
    new_codes[is_used], new_names = relabel(names[is_used])
    attributes = attributes | {"attribute": new_codes[attributes["attribute"]]}
    if not (is_retained := attributes["attribute"] != NO_INDEX).all():
        attributes = {name: column[is_retained] for name, column in attributes.items()}
    attributes["attribute"] = pd.Categorical.from_codes(
        attributes["attribute"], new_names, validate=False
    )
    return attributes
