"""Branch and bound for top-k rankings: what can no longer beat the last of the top sets."""

import numpy as np

from workbench.core.arrays import BoolArray, IntArray
from workbench.index.cooccurrence import ItemsetCounts
from workbench.index.incidence import Incidence
from workbench.index.itemsets import SupportThreshold
from workbench.queries.itemset_scores import bound_field_g2, bound_triple_g2
from workbench.queries.scores import find_min_count_for_g2
from workbench.queries.top_k import COUNT_COLUMNS

# Bounds and scores are rounded differently, so a bound is compared with a slightly lower cutoff.
_ROUNDING_MARGIN = 1 - 1e-6


class RankingCutoff:
    """The value to beat in a ranking by `sort`, of sets of the attributes in `member_mask`.

    Only counts and G² have bounds. Any other score leaves `threshold` at `min_count`.
    """

    def __init__(
        self, incidence: Incidence, member_mask: BoolArray, min_count: int, sort: str | None
    ) -> None:
        self.threshold = SupportThreshold(min_count)
        self._incidence, self._sort = incidence, sort
        self._field_codes = np.flatnonzero(incidence.is_field & member_mask)
        self._min_g2 = 0.0

    def raise_bounds(self, value: float, members: IntArray) -> None:
        """Record that the set `members`, whose value is `value`, is the last of the top sets."""
        incidence, field_codes = self._incidence, self._field_codes
        if self._sort in COUNT_COLUMNS:
            count, is_tie = int(value), True
        elif self._sort == "g2":
            self._min_g2 = max(self._min_g2, value * _ROUNDING_MARGIN)
            field_bounds = bound_field_g2(
                incidence, incidence.count_resources(field_codes)[field_codes]
            )
            self.threshold.excluded_codes = field_codes[field_bounds < self._min_g2].tolist()
            resource_total = 2 * incidence.resource_count if len(field_codes) else 0
            count, is_tie = find_min_count_for_g2(value, max(len(incidence), resource_total))
        else:
            return
        if count >= self.threshold.count:
            self.threshold.count, self.threshold.tie_limit = count, members if is_tie else None

    def match_extensible_pairs(self, pairs: ItemsetCounts) -> BoolArray:
        """Return a mask of the `pairs` that a triple above the cutoff may contain."""
        if not self._min_g2:
            return np.ones(len(pairs.members), bool)
        return bound_triple_g2(self._incidence, pairs, self._field_codes) >= self._min_g2
