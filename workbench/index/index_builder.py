"""Building a `CorpusIndex` from frames."""

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX, BoolArray, IntArray
from workbench.core.attribute_names import relabel_attributes
from workbench.core.batching import iter_batch_slices
from workbench.core.frames import Frames
from workbench.index.corpus_index import MAX_DISTANCE, CorpusIndex
from workbench.index.passage_hashes import hash_passages
from workbench.index.sparse import compute_offsets

#: Rows of a table that are indexed at a time, which bounds the temporary arrays.
BATCH_ROWS = 100_000


def build_corpus_index(frames: Frames) -> CorpusIndex:
    """Return the index of `frames`, in time linear in their size."""
    resource_count = len(frames.resources)
    segment_counts = np.bincount(frames.segments["resource"], minlength=resource_count)
    is_counted = (frames.resources["status"] == "ok").to_numpy()
    observation_counts = np.maximum(segment_counts, is_counted).astype(np.int32)
    offsets = compute_offsets(observation_counts)
    segments, paragraphs = np.full((2, offsets[-1]), NO_INDEX, np.int32)
    observations = locate_observations(frames.segments, offsets)
    segments[observations] = frames.segments["segment"]
    paragraphs[observations] = frames.segments["paragraph"]
    text_counts = np.bincount(frames.texts["resource"], minlength=resource_count)
    return CorpusIndex(
        observation_counts=observation_counts,
        text_counts=text_counts.astype(np.int32),
        segments=segments,
        paragraphs=paragraphs,
        **_index_passages(frames.texts, offsets, segments),
        **_index_occurrences(frames, offsets),
    )


def locate_observations(table: pd.DataFrame, first_observations: IntArray) -> IntArray:
    """Return the observation of each row of `table`: its segment, or its resource's first."""
    segments = np.maximum(table["segment"].to_numpy(), 0)
    return first_observations[table["resource"].to_numpy()] + segments


def sort_occurrences(attributes: pd.DataFrame, observations: IntArray) -> IntArray:
    """Return the permutation of `attributes` into index order: by observation, text and start."""
    text_ids, starts = (attributes[name].to_numpy(np.int64) for name in ("text_id", "start"))
    # Two stable sorts of nearly sorted keys are far faster than `lexsort`, which starts on `start`.
    order = np.argsort((text_ids << 32) + starts, kind="stable")
    return order[np.argsort(observations[order], kind="stable")]


def _index_passages(texts: pd.DataFrame, offsets: IntArray, segments: IntArray) -> dict:
    """Return the hash and length of each observation's texts, summed over those texts."""
    hashes, lengths = np.zeros(len(segments), np.uint64), np.zeros(len(segments), np.int32)
    for start in range(0, len(texts), BATCH_ROWS):
        batch = texts.iloc[start : start + BATCH_ROWS]
        observations = locate_observations(batch, offsets)
        # Resource-level text belongs to an observation only if the resource has no segment.
        is_observation_text = batch["segment"].to_numpy() == segments[observations]
        text_hashes, text_lengths = hash_passages(batch["text"])
        np.add.at(hashes, observations[is_observation_text], text_hashes[is_observation_text])
        np.add.at(lengths, observations[is_observation_text], text_lengths[is_observation_text])
    return {"passage_hashes": hashes, "passage_lengths": lengths}


def _index_occurrences(frames: Frames, offsets: IntArray) -> dict:
    """Return the vocabulary and the per-occurrence arrays."""
    attributes = frames.attributes
    categorical = attributes["attribute"].array
    # The categorical may list names that no row uses, which the corpus never saw.
    is_used = np.zeros(len(categorical.categories), bool)
    is_used[categorical.codes] = True
    code_map = np.full(len(is_used), NO_INDEX, np.int32)
    code_map[is_used], names = relabel_attributes(categorical.categories[is_used])

    codes, is_field = np.empty(len(attributes), np.int32), np.empty(len(attributes), bool)
    gaps, lengths = np.empty((2, len(attributes)), np.uint8)
    occurrence_counts = np.zeros(offsets[-1], np.int32)
    resource_rows = np.arange(len(offsets), dtype=np.int32)
    row_offsets = np.searchsorted(attributes["resource"].to_numpy(), resource_rows)
    for resources in iter_batch_slices(np.diff(row_offsets), BATCH_ROWS):
        rows = slice(row_offsets[resources.start], row_offsets[resources.stop])
        batch = attributes.iloc[rows]
        observations = locate_observations(batch, offsets)
        order = sort_occurrences(batch, observations)
        segments, text_ids, starts, span_lengths = (
            batch[name].to_numpy()[order] for name in ("segment", "text_id", "start", "length")
        )
        codes[rows] = code_map[categorical.codes[rows][order]]
        is_field[rows] = segments == NO_INDEX
        gaps[rows] = _compute_gaps(frames.texts["text"], text_ids, starts, span_lengths)
        lengths[rows] = np.clip(span_lengths, 0, MAX_DISTANCE)
        first, end = offsets[resources.start], offsets[resources.stop]
        occurrence_counts[first:end] = np.bincount(observations - first, minlength=end - first)
    return {
        "names": names,
        "occurrence_counts": occurrence_counts,
        "codes": codes,
        "gaps": gaps,
        "lengths": lengths,
        "is_field": is_field,
    }


def _compute_gaps(
    texts: pd.Series, text_ids: IntArray, starts: IntArray, lengths: IntArray
) -> IntArray:
    """Return the characters between each span and the previous one in the same text."""
    gaps = np.full(len(starts), MAX_DISTANCE)
    is_same_text = (text_ids[1:] == text_ids[:-1]) & (starts[:-1] != NO_INDEX)
    distances = np.clip(starts[1:] - starts[:-1] - lengths[:-1], 0, MAX_DISTANCE)
    gaps[1:] = np.where(is_same_text, distances, MAX_DISTANCE)
    rows = np.flatnonzero((gaps > 1) & (gaps < MAX_DISTANCE))
    if len(rows) and len(texts):
        gaps[rows[_match_whitespace(texts, text_ids[rows], starts[rows], gaps[rows])]] = 1
    return gaps


def _match_whitespace(
    texts: pd.Series, text_ids: IntArray, ends: IntArray, lengths: IntArray
) -> BoolArray:
    """Return a mask of the gaps that are only whitespace, as at a CRLF or an indented line.

    Gap ``i`` is the ``lengths[i]`` characters, at least two, before ``ends[i]`` in its text.
    """
    strings = texts.array[text_ids.min() : text_ids.max() + 1].to_numpy().tolist()
    joined = "".join(strings)
    ends = compute_offsets(np.array(list(map(len, strings))))[text_ids - text_ids.min()] + ends
    code_points = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
    # Few gaps start with one blank and end with two, so only those are sliced.
    probes = code_points.take([ends - lengths, ends - 2, ends - 1], mode="clip")
    mask = (probes <= ord(" ")).all(axis=0)
    spans = zip((ends - lengths)[mask].tolist(), ends[mask].tolist(), strict=True)
    mask[mask] = [joined[start:end].isspace() for start, end in spans]
    return mask
