"""Odds ratios and significance tests for many stratified 2×2 tables at once."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from workbench.core.arrays import IntArray

type FloatArray = NDArray[np.float64]

#: The standard normal quantile of a 95% interval.
Z_95 = float(special.ndtri(0.975))
#: The chi-squared approximation is used only if the expected count is this far from both of its
#: bounds. Mantel and Fleiss ask for 5, which is too little for the far tail that q-values need.
MIN_EXPECTED_DISTANCE = 10


class StratifiedTables(NamedTuple):
    """One 2×2 table per attribute and stratum, as parallel arrays sorted by `attribute_rows`.

    Only informative tables are listed: those in which no row or column sums to zero.

    ==================  ======  =====
    ..                  target  other
    with the attribute  a       b
    without it          c       d
    ==================  ======  =====
    """

    attribute_rows: IntArray
    a: FloatArray
    b: FloatArray
    c: FloatArray
    d: FloatArray

    def sum_strata(self, values: np.ndarray) -> FloatArray:
        """Return the sum of `values`, one per table, for each attribute."""
        return np.bincount(self.attribute_rows, values).astype(float)


def estimate_odds_ratios(tables: StratifiedTables) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the Mantel–Haenszel odds ratios, and the lower and upper bounds of 95% intervals.

    The variance is that of Robins, Breslow and Greenland, which is Woolf's for one stratum. Where
    the ratio would be zero or infinite, 0.5 is added to each cell (Haldane–Anscombe), shared
    among the strata by their size, since adding it to each would pull the ratio towards 1.
    """
    rows, a, b, c, d = tables
    is_degenerate = (tables.sum_strata(a * d) == 0) | (tables.sum_strata(b * c) == 0)
    size_shares = (a + b + c + d) / tables.sum_strata(a + b + c + d)[rows]
    a, b, c, d = (cell + 0.5 * size_shares * is_degenerate[rows] for cell in (a, b, c, d))
    size = a + b + c + d
    concordant, discordant = a * d / size, b * c / size
    concordant_share, discordant_share = (a + d) / size, (b + c) / size
    numerator, denominator = tables.sum_strata(concordant), tables.sum_strata(discordant)
    cross_term = concordant_share * discordant + discordant_share * concordant
    log_variance = 0.5 * (
        tables.sum_strata(concordant_share * concordant) / numerator**2
        + tables.sum_strata(cross_term) / (numerator * denominator)
        + tables.sum_strata(discordant_share * discordant) / denominator**2
    )
    odds_ratios, margin = numerator / denominator, np.exp(Z_95 * np.sqrt(log_variance))
    return odds_ratios, odds_ratios / margin, odds_ratios * margin


def compute_p_values(tables: StratifiedTables, is_stratified: bool) -> FloatArray:
    """Return two-sided p-values for an odds ratio of 1.

    Without strata the test is Fisher's exact test. With them it is the Cochran–Mantel–Haenszel
    test with continuity correction, or its exact counterpart where the counts are small.
    """
    _, a, b, c, d = tables
    size, attribute_total, target_total = a + b + c + d, a + b, a + c
    expected = tables.sum_strata(attribute_total * target_total / size)
    variance = tables.sum_strata(
        attribute_total * target_total * (c + d) * (b + d) / (size**2 * (size - 1))
    )
    deviation = np.maximum(np.abs(tables.sum_strata(a) - expected) - 0.5, 0)
    p_values = special.chdtrc(1, deviation**2 / variance)

    lower_bound = tables.sum_strata(np.maximum(a - d, 0))
    upper_bound = tables.sum_strata(np.minimum(attribute_total, target_total))
    is_sparse = np.minimum(expected - lower_bound, upper_bound - expected) < MIN_EXPECTED_DISTANCE
    exact_rows = np.flatnonzero(is_sparse | (not is_stratified))
    p_values[exact_rows] = _compute_exact_p_values(tables, exact_rows)
    return p_values


def _compute_exact_p_values(tables: StratifiedTables, attribute_rows: IntArray) -> list[float]:
    """Return the probability of all sums of `a` that are no likelier than the observed sum.

    Given its margins, each table's `a` is hypergeometric, so the distribution of their sum is the
    convolution of those over the strata.
    """
    _, a, b, c, d = tables
    margins = np.column_stack([a + b + c + d, a + b, a + c]).astype(int)
    # Offsets into the distributions, which start at the least possible sum.
    observed_offsets = tables.sum_strata(np.minimum(a, d)).astype(int)
    boundaries = np.searchsorted(tables.attribute_rows, np.arange(len(observed_offsets) + 1))
    get_distribution = cache(_compute_hypergeometric_distribution)
    p_values = []
    for row in attribute_rows.tolist():
        strata = margins[boundaries[row] : boundaries[row + 1]].tolist()
        distribution = get_distribution(*strata[0])
        for stratum in strata[1:]:
            distribution = np.convolve(distribution, get_distribution(*stratum))
        threshold = distribution[observed_offsets[row]] * (1 + 1e-7)  # Ties survive rounding.
        p_values.append(min(distribution[distribution <= threshold].sum(), 1.0))
    return p_values


def _compute_hypergeometric_distribution(
    size: int, attribute_total: int, target_total: int
) -> FloatArray:
    """Return the probability of each possible `a`, from the least to the greatest."""
    a = np.arange(
        max(attribute_total + target_total - size, 0), min(attribute_total, target_total) + 1
    )
    cells = (a, attribute_total - a, target_total - a, size - attribute_total - target_total + a)
    log_weights = -special.gammaln(np.array(cells) + 1).sum(axis=0)
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()
