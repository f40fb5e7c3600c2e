"""Merging and reordering large indexes, with little memory besides the inputs and the result."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.core.arrays import IntArray, concatenate_ranges
from workbench.core.batching import iter_batch_slices
from workbench.index.corpus_index import (
    OBSERVATION_ARRAYS,
    OCCURRENCE_ARRAYS,
    RESOURCE_ARRAYS,
    CorpusIndex,
)
from workbench.index.sparse import compute_offsets

#: Array elements that are copied at a time, which bounds the temporary index arrays.
BATCH_ELEMENTS = 250_000


class IndexSelection(NamedTuple):
    """The resources at `source_rows` of an index, which become `target_rows` of the result."""

    corpus_index: CorpusIndex
    source_rows: IntArray
    target_rows: IntArray


def merge_indexes(selections: Sequence[IndexSelection]) -> CorpusIndex:
    """Return the index of the selected resources, with only the names that they use.

    The result equals `build_corpus_index` of the merged frames, which needs several times
    the memory. There must be a selection, and the target rows must cover ``range(n)`` once.
    """
    names, code_maps = _merge_vocabularies(selections)
    resource_count = sum(len(selection.source_rows) for selection in selections)
    arrays = {}
    for array_names in (RESOURCE_ARRAYS, OBSERVATION_ARRAYS, OCCURRENCE_ARRAYS):
        # Each resource owns one contiguous range of these arrays, which is copied as a whole.
        source_ranges = [_get_ranges(selection, array_names) for selection in selections]
        target_lengths = np.empty(resource_count, np.int64)
        for selection, (_, lengths) in zip(selections, source_ranges, strict=True):
            target_lengths[selection.target_rows] = lengths
        target_offsets = compute_offsets(target_lengths)
        for name in array_names:
            arrays[name] = np.empty(
                target_offsets[-1], getattr(selections[0].corpus_index, name).dtype
            )
        for selection, code_map, (starts, lengths) in zip(
            selections, code_maps, source_ranges, strict=True
        ):
            sources = _iter_range_batches(starts, lengths)
            targets = _iter_range_batches(target_offsets[selection.target_rows], lengths)
            for source, target in zip(sources, targets, strict=True):
                for name in array_names:
                    values = getattr(selection.corpus_index, name)[source]
                    arrays[name][target] = code_map.take(values) if name == "codes" else values
    return CorpusIndex(names, **arrays)


def _merge_vocabularies(selections: Sequence[IndexSelection]) -> tuple[pd.Index, list[IntArray]]:
    """Return the sorted names in use, and each selection's map from its old codes to new ones."""
    used_masks = []
    for selection in selections:
        is_used = np.zeros(len(selection.corpus_index.names), bool)
        for occurrences in _iter_range_batches(*_get_ranges(selection, OCCURRENCE_ARRAYS)):
            is_used[selection.corpus_index.codes[occurrences]] = True
        used_masks.append(is_used)
    first_names, *other_names = (
        selection.corpus_index.names[is_used]
        for selection, is_used in zip(selections, used_masks, strict=True)
    )
    new_codes, names = first_names.append(other_names).factorize(sort=True)
    code_maps: list[IntArray] = []
    start = 0
    for is_used in used_masks:
        end = start + int(np.count_nonzero(is_used))
        code_map = np.zeros(len(is_used), np.int32)
        code_map[is_used] = new_codes[start:end]
        code_maps.append(code_map)
        start = end
    return names.astype("str"), code_maps


def _get_ranges(selection: IndexSelection, array_names: Sequence[str]) -> tuple[IntArray, IntArray]:
    """Return the start and the length of each selected resource in the arrays `array_names`."""
    index, starts, ends = selection.corpus_index, selection.source_rows, selection.source_rows + 1
    if array_names != RESOURCE_ARRAYS:
        starts, ends = index.observation_offsets[starts], index.observation_offsets[ends]
    if array_names == OCCURRENCE_ARRAYS:
        starts, ends = index.occurrence_offsets[starts], index.occurrence_offsets[ends]
    return starts, ends - starts


def _iter_range_batches(starts: IntArray, lengths: IntArray) -> Iterator[slice | IntArray]:
    """Yield the elements of the ranges in batches: as a slice where they are contiguous."""
    for batch in iter_batch_slices(lengths, BATCH_ELEMENTS):
        batch_starts, batch_ends = starts[batch], starts[batch] + lengths[batch]
        if np.array_equal(batch_starts[1:], batch_ends[:-1]):
            yield slice(batch_starts[0], batch_ends[-1])
        else:
            yield concatenate_ranges(batch_starts, lengths[batch])
