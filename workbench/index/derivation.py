"""Modified copies of a corpus: filtered, widened, relabelled or with added attributes.

Each function returns a shallow copy of the same class, with `step` appended to its `steps`.
"""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX, BoolArray, IntArray
from workbench.index.corpus_index import CorpusIndex
from workbench.index.incidence import Incidence
from workbench.index.incidence_builder import build_incidence
from workbench.index.indexed_corpus import AssignedAttributes, IndexedCorpus
from workbench.index.sparse import binarize_matrix, build_matrix_from_cells
from workbench.index.vocabulary import Vocabulary


def format_step(method: str, /, *arguments: object, **keywords: object) -> str:
    """Return a call as it is listed in `Corpus.steps`. Keywords that are None are omitted.

    >>> format_step("where", "noun:ice", start=2020, end=None)
    "where('noun:ice', start=2020)"
    """
    assignments = (f"{name}={value!r}" for name, value in keywords.items() if value is not None)
    return f"{method}({', '.join([*map(repr, arguments), *assignments])})"


def select_rows[C: IndexedCorpus](corpus: C, row_mask: BoolArray, step: str) -> C:
    """Return the corpus of the rows in `row_mask`."""
    # The extra element maps a row of NO_INDEX to False.
    observation_mask = np.append(row_mask, False)[corpus.row_mapping.rows]
    row_mapping = corpus.row_mapping.select_observations(corpus.index, observation_mask)
    incidence = corpus.incidence.take_rows(np.flatnonzero(row_mask))
    return _derive_corpus(corpus, step, incidence=incidence, row_mapping=row_mapping)


def select_observations[C: IndexedCorpus](corpus: C, observation_mask: BoolArray, step: str) -> C:
    """Return the corpus of the index's observations in `observation_mask`, which may split rows."""
    if corpus.unit == "segment":
        return select_rows(corpus, observation_mask[corpus.row_mapping.observations], step)
    row_mapping = corpus.row_mapping.select_observations(corpus.index, observation_mask)
    derived = _derive_corpus(corpus, step, row_mapping=row_mapping)
    derived.incidence = _rebuild_incidence(derived)
    return derived


def widen_rows[C: IndexedCorpus](corpus: C, unit: str, step: str) -> C:
    """Return the corpus with one row per `unit`, which is wider than the current one."""
    row_mapping = corpus.row_mapping.widen_rows(corpus.index, unit)
    group_numbers = row_mapping.rows[corpus.row_mapping.first_observations]
    incidence = corpus.incidence.group_rows(group_numbers)
    return _derive_corpus(corpus, step, incidence=incidence, row_mapping=row_mapping)


def relabel_corpus[C: IndexedCorpus](
    corpus: C, new_codes: IntArray, names: pd.Index, step: str
) -> C:
    """Return the corpus in which attribute ``i`` is ``names[new_codes[i]]``, or is dropped."""
    observations, old_codes = corpus.assigned_attributes
    is_retained = new_codes[old_codes] != NO_INDEX
    assigned = AssignedAttributes(observations[is_retained], new_codes[old_codes[is_retained]])
    return _derive_corpus(
        corpus,
        step,
        index=corpus.index.relabel_codes(new_codes, names),
        incidence=corpus.incidence.relabel_codes(new_codes, len(names)),
        vocabulary=Vocabulary(names),
        assigned_attributes=assigned,
    )


def extend_vocabulary[C: IndexedCorpus](corpus: C, new_names: pd.Index, step: str) -> C:
    """Return the corpus whose vocabulary also has `new_names`, with a count of 0."""
    old_names = corpus.vocabulary.names
    codes, names = old_names.append(new_names.astype("str")).factorize(sort=True)
    return relabel_corpus(corpus, codes[: len(old_names)].astype(np.int32), names, step)


def add_attributes[C: IndexedCorpus](
    corpus: C, rows: IntArray, names: Sequence[str] | pd.Index | pd.Categorical, step: str
) -> C:
    """Return the corpus in which observation ``rows[i]`` also contains ``names[i]``.

    The attributes are segment-level and have no offsets. A category of a `pd.Categorical` that no
    row uses is added to the vocabulary, so that it counts 0 rather than being unknown.

    Examples
    --------
    >>> add_attributes(corpus, np.array([1]), ["code:move"], "assign").count("code:move", "bob")
    1
    """
    categorical, rows = pd.Categorical(names), np.asarray(rows, np.int64)
    derived = extend_vocabulary(corpus, categorical.categories, step)
    code_map = derived.vocabulary.names.get_indexer(categorical.categories.astype("str"))
    codes = code_map[categorical.codes].astype(np.int32)
    observations = corpus.row_mapping.first_observations[rows]
    previous = derived.assigned_attributes
    derived.assigned_attributes = AssignedAttributes(
        np.append(previous.observations, observations), np.append(previous.codes, codes)
    )
    derived.incidence = _add_local_cells(derived.incidence, rows, codes)
    return derived


def replace_index[C: IndexedCorpus](corpus: C, index: CorpusIndex) -> C:
    """Return the corpus of `index`, which differs from the current one only in its occurrences."""
    derived = copy(corpus)
    derived.index = index
    derived.incidence = _rebuild_incidence(derived)
    return derived


def _derive_corpus[C: IndexedCorpus](corpus: C, step: str, **changes: Any) -> C:
    derived = copy(corpus)
    vars(derived).update(changes, steps=(*corpus.steps, step))
    return derived


def _rebuild_incidence(corpus: IndexedCorpus) -> Incidence:
    """Return the incidence that the index, assigned attributes and row mapping imply."""
    mapping = corpus.row_mapping
    incidence = _add_local_cells(build_incidence(corpus.index), *corpus.assigned_attributes)
    if len(mapping.observations) < len(incidence):
        incidence = incidence.take_rows(mapping.observations)
    if mapping.unit == "segment":
        return incidence
    return incidence.group_rows(mapping.rows[mapping.observations])


def _add_local_cells(incidence: Incidence, rows: IntArray, codes: IntArray) -> Incidence:
    if not len(rows):
        return incidence
    local = incidence.local + build_matrix_from_cells(rows, codes, incidence.local.shape)
    return Incidence.from_levels(binarize_matrix(local), incidence.shared, incidence.resource_rows)
