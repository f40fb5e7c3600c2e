"""The contingency table on which a pair or a triple is scored."""

from typing import Any, NamedTuple

import numpy as np

from workbench.core.arrays import BoolArray, IntArray
from workbench.index.cooccurrence import ItemsetCounts, complete_resource_counts, count_pairs
from workbench.index.incidence import Incidence
from workbench.queries.scores import (
    SCORES,
    ContingencyTable,
    FloatArray,
    compute_max_g2,
    estimate_triple_counts,
)

TRIPLE_SCORES = ("expected", "excess")


class Marginals(NamedTuple):
    """The totals of each attribute and of the corpus, against which a pair is scored."""

    counts: IntArray
    resource_counts: IntArray
    is_field: BoolArray
    observation_total: int
    resource_total: int

    @classmethod
    def from_incidence(cls, incidence: Incidence, pairs: IntArray | None = None) -> Marginals:
        """Return all marginals, or only those needed to score `pairs`."""
        codes = None if pairs is None else pairs[incidence.is_field[pairs].any(axis=1)]
        return cls(
            incidence.counts,
            incidence.count_resources(codes),
            incidence.is_field,
            len(incidence),
            incidence.resource_count,
        )


def build_pair_tables(marginals: Marginals, pairs: ItemsetCounts) -> ContingencyTable:
    """Return the table of each pair.

    A pair with a field is scored over resources, since the segments of one are not independent.
    """
    first, second = pairs.members.T
    counts, resource_counts, is_field, observation_total, resource_total = marginals
    return ContingencyTable.from_units(
        is_field[first] | is_field[second],
        (pairs.counts, counts[first], counts[second], observation_total),
        (pairs.resource_counts, resource_counts[first], resource_counts[second], resource_total),
    )


def compute_triple_scores(
    incidence: Incidence, triples: ItemsetCounts, column: str | None = None
) -> dict[str, Any]:
    """Return the score columns of `triples`: all, or at least `column`.

    A triple is scored by its weakest member against the other two.
    """
    # Arrays of length 3n have one third per split: member i against the two other members.
    members = triples.members.T
    split_members = members.ravel()
    other_pairs = np.column_stack([members[[1, 0, 0]].ravel(), members[[2, 2, 1]].ravel()])
    is_field = incidence.is_field[members]
    # Resources cannot show whether two words share a segment, so two words are never split.
    splits_words = (~is_field & (is_field.sum(axis=0) == 1)).ravel()
    over_resources = np.tile(is_field.any(axis=0), 3) & ~splits_words
    min_count = int(triples.counts.min(initial=len(incidence)))
    others = count_pairs(incidence, other_pairs, exact_resources=False, min_count=min_count)
    columns: dict[str, Any] = {}
    if column not in TRIPLE_SCORES:
        others = complete_resource_counts(incidence, others, over_resources)
        member_counts = incidence.counts[split_members]
        member_resources = incidence.count_resources(split_members[over_resources])[split_members]
        splits = ContingencyTable.from_units(
            over_resources,
            (np.tile(triples.counts, 3), others.counts, member_counts, len(incidence)),
            (
                np.tile(triples.resource_counts, 3),
                others.resource_counts,
                member_resources,
                incidence.resource_count,
            ),
        )
        weakest = np.where(splits_words, np.inf, splits.compute_g2()).reshape(3, -1).argmin(axis=0)
        weakest_splits = weakest * len(weakest) + np.arange(len(weakest))
        tables = ContingencyTable._make(array[weakest_splits] for array in splits)
        columns |= {column: tables.compute_score(column)} if column else tables.compute_columns()
        columns["weakest"] = split_members[weakest_splits]
    if column not in SCORES:
        singles, pairs = incidence.counts[members], others.counts.reshape(3, -1)
        expected = estimate_triple_counts(
            singles.astype(float), pairs.astype(float), len(incidence)
        )
        columns["expected"] = expected.round(4)
        columns["excess"] = (triples.counts - columns["expected"]).round(4)
    return columns


def bound_field_g2(incidence: Incidence, resource_counts: IntArray) -> FloatArray:
    """Return an upper bound on the G² of a set with a field that is in `resource_counts`."""
    # `compute_g2` may stretch a table over resources to twice their number.
    return compute_max_g2(resource_counts, resource_counts, 2 * incidence.resource_count)


def bound_triple_g2(
    incidence: Incidence, pairs: ItemsetCounts, field_codes: IntArray
) -> FloatArray:
    """Return an upper bound on the G² of any triple that contains each of `pairs`.

    `field_codes` are the fields that such a triple may contain.
    """
    # Without a field, the triple is no stronger than its split of the pair's commoner member.
    margins = incidence.counts[pairs.members].max(axis=1)
    bounds = compute_max_g2(pairs.counts, margins, len(incidence))
    if not len(field_codes):
        return bounds
    # With one, it is no stronger than the split of that field, over resources.
    resource_counts, is_field = incidence.count_resources(field_codes), incidence.is_field
    limits = np.where(is_field, resource_counts, resource_counts[field_codes].max())
    joint = np.minimum(pairs.counts, limits[pairs.members].min(axis=1))
    field_bounds = bound_field_g2(incidence, joint)
    return np.maximum(field_bounds, np.where(is_field[pairs.members].any(axis=1), 0, bounds))
