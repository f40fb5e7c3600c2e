"""Building an `Incidence` from a `CorpusIndex`."""

import numpy as np

from workbench.core.arrays import NO_INDEX
from workbench.index.corpus_index import CorpusIndex
from workbench.index.incidence import Incidence
from workbench.index.sparse import build_distinct_matrix


def build_incidence(index: CorpusIndex) -> Incidence:
    """Return the incidence with one row per observation of `index`."""
    attribute_count = len(index.names)
    local_codes = np.where(index.is_field, np.int32(NO_INDEX), index.codes)
    local = build_distinct_matrix(local_codes, index.occurrence_offsets, attribute_count)
    field_occurrences = np.flatnonzero(index.is_field)
    resource_offsets = index.occurrence_offsets[index.observation_offsets]
    field_offsets = np.searchsorted(field_occurrences, resource_offsets)
    shared = build_distinct_matrix(index.codes[field_occurrences], field_offsets, attribute_count)
    return Incidence.from_levels(local, shared, index.resource_rows)
