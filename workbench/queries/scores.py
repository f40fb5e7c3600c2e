"""Association measures of two-by-two contingency tables.

To add a score, write a method ``compute_<name>`` of `ContingencyTable` and list it in `SCORES`.
"""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from workbench.core.arrays import BoolArray

type FloatArray = NDArray[np.float64]

SCORES = ("g2", "log_dice", "npmi", "lift", "confidence", "jaccard")


class ContingencyTable(NamedTuple):
    """One table per element: of `total` units, `x` contain one side, `y` the other, `joint` both.

    A unit is a resource where `over_resources` is True, and an observation elsewhere.
    """

    joint: FloatArray
    x: FloatArray
    y: FloatArray
    total: FloatArray
    over_resources: BoolArray

    @classmethod
    def from_counts(
        cls, joint: ArrayLike, x: ArrayLike, y: ArrayLike, total: ArrayLike
    ) -> ContingencyTable:
        """Return the tables of observation counts, which are broadcast against each other."""
        arrays = np.broadcast_arrays(*np.atleast_1d(joint, x, y, total))
        return cls._make(
            [*(array.astype(float) for array in arrays), np.zeros(len(arrays[0]), bool)]
        )

    @classmethod
    def from_units(
        cls,
        over_resources: BoolArray,
        observation_counts: tuple[ArrayLike, ...],
        resource_counts: tuple[ArrayLike, ...],
    ) -> ContingencyTable:
        """Return tables of ``(joint, x, y, total)``, in the unit that `over_resources` selects."""
        joint, x, y, total = (
            np.where(over_resources, *choices).astype(np.float64)
            for choices in zip(resource_counts, observation_counts, strict=True)
        )
        return cls(joint, x, y, total, over_resources)

    def compute_g2(self) -> FloatArray:
        """Return Dunning's log-likelihood ratio, negated where the association is negative."""
        # Ordering the sides makes a tie exact, whichever way round a pair was found.
        x, y = np.minimum(self.x, self.y), np.maximum(self.x, self.y)
        # Two words can each be in a resource without sharing a segment there. Counted in
        # resources, their union may then exceed the total.
        total = np.maximum(self.total, x + y - self.joint)
        determinant = self.joint * total - x * y
        g2 = np.zeros(len(determinant))
        # Per cell, observed / expected is 1 + sign * determinant / (the product of its margins).
        for observed, margin_product, sign in (
            (self.joint, x * y, 1),
            (x - self.joint, x * (total - y), -1),
            (y - self.joint, (total - x) * y, -1),
            (total - x - y + self.joint, (total - x) * (total - y), 1),
        ):
            deviation = np.zeros(len(g2))
            np.divide(sign * determinant, margin_product, out=deviation, where=observed > 0)
            g2 += observed * np.log1p(deviation)
        return 2 * np.sign(determinant) * np.abs(g2)

    def compute_log_dice(self) -> FloatArray:
        """Return Rychlý's logDice, whose maximum is 14."""
        return 14 + np.log2(2 * self.joint / (self.x + self.y))

    def compute_npmi(self) -> FloatArray:
        """Return normalized pointwise mutual information. A pair that is in every unit has 1."""
        surprisal = np.log(self.total / self.joint)
        pmi = np.log(self.compute_lift())
        return np.divide(pmi, surprisal, out=np.ones(len(pmi)), where=surprisal > 0)

    def compute_lift(self) -> FloatArray:
        """Return the ratio of the joint count to that expected under independence."""
        return self.joint * self.total / (self.x * self.y)

    def compute_confidence(self) -> FloatArray:
        """Return the share of `x` that is also `y`."""
        return self.joint / self.x

    def compute_jaccard(self) -> FloatArray:
        """Return the intersection over the union."""
        return self.joint / (self.x + self.y - self.joint)

    def compute_correlation(self) -> FloatArray:
        """Return the phi coefficient, or 0 where either side is in every unit."""
        scale = np.sqrt((self.x * (self.total - self.x)) * (self.y * (self.total - self.y)))
        determinant = self.joint * self.total - self.x * self.y
        return np.divide(determinant, scale, out=np.zeros(len(scale)), where=scale > 0)

    def compute_score(self, name: str) -> FloatArray:
        """Return the score `name`, which is one of `SCORES`."""
        return getattr(self, f"compute_{name}")()

    def get_units(self) -> pd.Categorical:
        """Return the `scored_over` column."""
        codes = self.over_resources.astype(np.int8)
        return pd.Categorical.from_codes(codes, ["observations", "resources"])

    def compute_columns(self) -> dict[str, Any]:
        """Return every score, and `scored_over`."""
        scores = {name: self.compute_score(name) for name in SCORES}
        return scores | {"scored_over": self.get_units()}


def compute_max_g2(joint: ArrayLike, margin: ArrayLike, total: int) -> FloatArray:
    """Return the highest G² of a table with this `joint` count and one side of size `margin`.

    It is reached where the other side never occurs alone.
    """
    return ContingencyTable.from_counts(joint, joint, margin, total).compute_g2()


def find_min_count_for_g2(g2: float, total: int) -> tuple[int, bool]:
    """Return the least count that can reach `g2` among `total` units, and whether it only ties.

    >>> find_min_count_for_g2(100, total=10_000)
    (6, False)
    """

    def compute_bound(count: int) -> float:
        # The bound peaks at half of the total.
        return compute_max_g2(min(count, total // 2), min(count, total // 2), total)[0]

    count = 1 + bisect_left(range(1, total // 2 + 1), g2 * (1 - 1e-12), key=compute_bound)
    count = min(count, max(total // 2, 1))
    return count, bool(compute_bound(count) <= g2)


def estimate_triple_counts(singles: FloatArray, pairs: FloatArray, total: float) -> FloatArray:
    """Return the count of triples under the log-linear model with no three-way interaction.

    Both arrays have the shape (3, triples), and ``pairs[i]`` counts the two members other than
    ``singles[i]``. Those counts leave one degree of freedom in the 2 x 2 x 2 table. Bisection finds
    the count at which a pair's odds ratio is the same with and without the third member.

    >>> halves, quarters = np.full((3, 1), 40.0), np.full((3, 1), 20.0)
    >>> estimate_triple_counts(halves, quarters, 80).round(3).tolist()
    [10.0]
    """
    # The cells with one member and with none, if the triple's count were 0.
    single_cells = singles - pairs.sum(axis=0) + pairs
    empty_cell = total - singles.sum(axis=0) + pairs.sum(axis=0)
    lower_bound = np.maximum(0, -single_cells.min(axis=0))
    step = (np.minimum(pairs.min(axis=0), empty_cell) - lower_bound) / 2
    estimate = lower_bound + step
    for _ in range(int(np.log2(1 + step.max(initial=0))) + 20):
        step /= 2
        odd_product = estimate * (single_cells + estimate).prod(axis=0)
        even_product = (empty_cell - estimate) * (pairs - estimate).prod(axis=0)
        estimate -= np.copysign(step, odd_product - even_product)
    return estimate
