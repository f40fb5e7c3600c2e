"""Bounding the cost of a ranking on wide observations, by comparing only some attributes.

The sets in an observation grow with the square or the cube of its width. Sentences are narrow, so
their cost is linear in the corpus and is never limited. Whole books, or rows of a hundred columns,
get a fixed budget.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import comb

from workbench.core.arrays import BoolArray, IntArray
from workbench.index.incidence import Incidence
from workbench.queries.itemset_query import ItemsetQuery
from workbench.queries.top_k import select_top_k


class CostLimit(NamedTuple):
    """Observations are narrow up to `sets_per_occurrence`. Beyond that, the other two apply."""

    sets_per_occurrence: int
    counted_sets: int
    scored_sets: int


#: By the size of the sets. A triple takes several times as long to count and to score as a pair.
COST_LIMITS = {2: CostLimit(100, 100_000_000, 4_000_000), 3: CostLimit(200, 20_000_000, 300_000)}
#: The pairs whose members are preferred when only some attributes are compared as triples.
_PREFERRED_PAIR_COUNT = 200


def limit_query_cost(query: ItemsetQuery, support: int) -> ItemsetQuery:
    """Return `query` itself, or a copy with few enough candidates to be within `COST_LIMITS`."""
    incidence, size = query.incidence, query.size
    candidate_mask = query.candidate_mask & (incidence.counts >= support)
    if query.required_code is not None:
        # The sets with one fixed member are the smaller sets of the observations that contain it.
        incidence, size = incidence.take_rows(incidence.find_rows([query.required_code])), size - 1
    if size == 1:
        return query

    def is_within_budget(mask: BoolArray) -> bool:
        local_widths, field_widths = incidence.count_row_widths(mask)
        row_field_widths = field_widths[incidence.resource_rows]
        widths = local_widths + row_field_widths
        # Sets of fields alone are counted once per resource.
        set_count = _count_sets(widths, size) - _count_sets(row_field_widths, size)
        set_count += _count_sets(field_widths[incidence.resource_sizes > 0], size)
        limit = COST_LIMITS[size]._replace(scored_sets=COST_LIMITS[query.size].scored_sets)
        scored_count = min(set_count / support, comb(mask.sum(), size))
        return _is_within_limit(limit, int(widths.sum()), set_count, scored_count)

    if is_within_budget(candidate_mask):
        return query
    codes = _rank_by_variance(query.incidence, candidate_mask)
    if query.size == 3:
        # A strong triple nearly always contains a strong pair.
        pair_query = limit_query_cost(replace(query, size=2, column_categories=()), support)
        preferred_codes = pair_query.list_strong_pair_members(support, _PREFERRED_PAIR_COUNT)
        codes = np.array(list(dict.fromkeys([*preferred_codes, *codes.tolist()])))
    return replace(query, candidate_mask=_shrink_mask(candidate_mask, codes, is_within_budget))


def limit_context_cost(incidence: Incidence, support: int, preferred_codes: IntArray) -> BoolArray:
    """Return a mask of attributes few enough to be paired with every other attribute.

    If some must go, the ranked `preferred_codes` get half of the budget.
    """
    frequent_mask = incidence.counts >= support

    def count_widths(mask: BoolArray) -> IntArray:
        local_widths, field_widths = incidence.count_row_widths(mask)
        return local_widths + field_widths[incidence.resource_rows]

    widths = count_widths(frequent_mask).astype(float)

    def is_within_budget(mask: BoolArray) -> bool:
        pair_count = widths @ count_widths(mask) / 2
        scored_count = min(pair_count / support, frequent_mask.sum() * mask.sum())
        return _is_within_limit(COST_LIMITS[2], widths.sum(), pair_count, float(scored_count))

    if is_within_budget(frequent_mask):
        return frequent_mask
    codes = _rank_by_variance(incidence, frequent_mask)
    interleaved = np.insert(codes, np.arange(len(preferred_codes)), preferred_codes)
    return _shrink_mask(frequent_mask, pd.unique(interleaved), is_within_budget)


def describe_cost_limit(attribute_mask: BoolArray) -> str:
    """Return the sentence of a note that says that only `attribute_mask` was compared."""
    return (
        f"The observations are so wide that only {attribute_mask.sum():,} attributes were compared."
    )


def _count_sets(widths: IntArray, size: int) -> float:
    """Return the sum of ``comb(width, size)`` over `widths`."""
    histogram = np.bincount(widths)
    return float(histogram @ comb(np.arange(len(histogram)), size))


def _is_within_limit(
    limit: CostLimit, occurrence_count: float, set_count: float, scored_count: float
) -> bool:
    if set_count <= limit.sets_per_occurrence * occurrence_count:
        return True
    return set_count <= limit.counted_sets and scored_count <= limit.scored_sets


def _rank_by_variance(incidence: Incidence, mask: BoolArray) -> IntArray:
    """Return the codes of `mask`, first those nearest to being in half of the observations.

    These can reach the highest G².
    """
    codes = np.flatnonzero(mask)
    variances = incidence.counts[codes] * (len(incidence) - incidence.counts[codes])
    return codes[select_top_k(variances, codes[:, None], None)]


def _shrink_mask(
    mask: BoolArray, ranked_codes: IntArray, is_within_budget: Callable[[BoolArray], bool]
) -> BoolArray:
    """Return `mask` without as many of the last `ranked_codes` as `is_within_budget` requires."""
    mask = mask.copy()
    while not is_within_budget(mask):
        retained_count = len(ranked_codes) * 3 // 4
        mask[ranked_codes[retained_count:]] = False
        ranked_codes = ranked_codes[:retained_count]
    return mask
