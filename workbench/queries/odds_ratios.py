"""What distinguishes the resources that have an outcome from those that do not."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
lazy from scipy.stats import false_discovery_control

from workbench.core.arrays import NO_INDEX, BoolArray, IntArray
from workbench.core.errors import WorkbenchError
from workbench.core.formatting import format_count
from workbench.core.validation import OneOrMany, as_list, validate_choice, validate_count
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.sparse import binarize_matrix, build_matrix_from_cells
from workbench.queries.codes import match_defining_attributes
from workbench.queries.dates import FREQUENCIES, assign_periods
from workbench.queries.stratified_tables import (
    FloatArray,
    StratifiedTables,
    compute_p_values,
    estimate_odds_ratios,
)

_LENGTH_STRATUM_COUNT = 5


def compute_odds_ratios(
    corpus: IndexedCorpus,
    target: str,
    *,
    control: OneOrMany | None = None,
    category: OneOrMany | None = None,
    min_count: int = 2,
    sort: str = "p_value",
    top: int | None = None,
) -> pd.DataFrame:
    """Compare how often each attribute occurs in the resources with `target` and in the others.

    An odds ratio describes an association, not a cause. Each resource counts once.

    Parameters
    ----------
    target
        The outcome: a field such as ``"degree:fatal"``, a code, or any other attribute.
    control
        Compare only within strata (Mantel–Haenszel): a category; ``"day"``, ``"week"``,
        ``"month"``, ``"quarter"``, ``"year"`` or ``"decade"``; ``"length"``, since a longer
        document contains more of everything; or a list of these.
    category
        Test only attributes of these categories. By default all are tested but the other values
        of the target's field, if they exclude it, and the words that a target code's rule matches.
    min_count
        Test only attributes that occur in at least this many resources, with or without `target`.
    sort
        ``"p_value"``, lowest first, or ``"odds_ratio"``, ``"ci_low"`` or ``"resources"``.
    top
        The number of rows. The q-values still allow for every attribute tested.

    Returns
    -------
    pandas.DataFrame
        `attribute`; `resources`, the number of target resources that contain it; `target_rate`
        and `other_rate`, its share of the target resources and of the others; `odds_ratio` with
        its 95% interval from `ci_low` to `ci_high`; `p_value`; the Benjamini–Hochberg `q_value`;
        `other_resources`; and `summary`, the counts in words. The rates are never stratified.

    Raises
    ------
    WorkbenchError
        If no stratum has resources both with and without `target`.

    Examples
    --------
    >>> rows = [("Ice.", "fall")] * 6 + [("Ice.", "cut"), ("Saw.", "fall")] + [("Saw.", "cut")] * 7
    >>> reports = ingest(pd.DataFrame(rows, columns=["text", "event"]))
    >>> table = reports.compute_odds_ratios("event:fall", sort="odds_ratio", top=1)
    >>> table[["attribute", "summary", "odds_ratio"]]
      attribute                        summary  odds_ratio
    0  noun:ice  6 of 7, against 12% elsewhere        42.0
    """
    validate_count("min_count", min_count)
    validate_choice("sort", sort, ("p_value", "odds_ratio", "ci_low", "resources"))
    top = top if top is None else validate_count("top", top)
    if target in corpus.vocabulary.categories.categories and target not in corpus.vocabulary.values:
        example = corpus.vocabulary.names[corpus.vocabulary.match_categories(target)][0]
        raise WorkbenchError(f"{target!r} is a category. The target is a value: {example!r}.")
    target_code = corpus.vocabulary.get_code(target)
    target = corpus.vocabulary.names[target_code]

    # presence: (attributes, resources), binary. A failed or deselected resource is in no group.
    presence = binarize_matrix(corpus.incidence.count_by_resource())
    is_included = corpus.incidence.resource_sizes > 0
    is_target = presence[[target_code]].toarray()[0] > 0
    is_other = is_included & ~is_target
    strata = _assign_strata(corpus, presence, as_list(control))
    if not np.intersect1d(strata[is_target], strata[is_other]).size:
        scope = f" within any stratum of control={control!r}" if control else ""
        raise WorkbenchError(
            f"{target!r} is in {is_target.sum():,} of {format_count(is_included.sum(), 'resource')}"
            f", which leaves no two groups to compare{scope}."
        )

    target_counts, other_counts = (presence @ mask.astype(int) for mask in (is_target, is_other))
    is_tested = corpus.vocabulary.match_categories(category)
    is_tested &= target_counts + other_counts >= max(min_count, 1)
    if category is None:
        is_tested &= ~_match_alternatives(corpus, target_code, target_counts)
        is_tested &= ~match_defining_attributes(corpus, target)
    is_tested[target_code] = False
    codes, tables = _build_tables(presence, np.flatnonzero(is_tested), strata, is_target, is_other)
    odds_ratios, lower_bounds, upper_bounds = estimate_odds_ratios(tables)
    p_values = compute_p_values(tables, is_stratified=bool(control))
    table = pd.DataFrame(
        {
            "attribute": corpus.vocabulary.names[codes],
            "resources": target_counts[codes],
            "target_rate": target_counts[codes] / is_target.sum(),
            "other_rate": other_counts[codes] / is_other.sum(),
            "odds_ratio": odds_ratios,
            "ci_low": lower_bounds,
            "ci_high": upper_bounds,
            "p_value": p_values,
            "q_value": _adjust_p_values(p_values),
            "other_resources": other_counts[codes],
        }
    )
    keys = list(dict.fromkeys([sort, "ci_low"]))
    ascending = [key == "p_value" for key in keys]
    table = table.sort_values(keys, ascending=ascending, kind="stable", ignore_index=True)[:top]
    table["summary"] = pd.array(
        [
            f"{count:,} of {is_target.sum():,}, against {_format_rate(rate)} elsewhere"
            for count, rate in zip(table["resources"], table["other_rate"], strict=True)
        ],
        dtype="str",
    )
    note = (
        f"{format_count(is_target.sum(), 'resource')} with {target}, against {is_other.sum():,} "
        f"without; {format_count(len(codes), 'attribute')} tested"
    )
    note += f" within strata of {' and '.join(as_list(control))}." if control else "."
    table.attrs.update(target=target, note=note)
    return table


def _assign_strata(corpus: IndexedCorpus, presence: csr_array, controls: list[str]) -> IntArray:
    """Return each resource's stratum: one per combination of values, a missing one included."""
    keys = {"all": np.zeros(presence.shape[1], int)}
    for name in controls:
        if name in corpus.vocabulary.categories.categories or name not in (*FREQUENCIES, "length"):
            codes = np.flatnonzero(corpus.vocabulary.match_categories(name))
            values = presence[codes].T.tocsr().sorted_indices()
            bounds = pairwise(values.indptr.tolist())
            value_sets = [values.indices[start:stop].tobytes() for start, stop in bounds]
            keys[f"by {name}"] = pd.factorize(np.array(value_sets, object))[0]
        elif name == "length":
            sizes = corpus.incidence.resource_sizes
            quantiles = np.linspace(0, 1, _LENGTH_STRATUM_COUNT + 1)[1:-1]
            limits = pd.Series(sizes[sizes > 0]).quantile(quantiles)
            keys[f"by {name}"] = np.searchsorted(limits, sizes)
        else:
            dates = pd.DatetimeIndex(corpus.resource_table["date"])
            is_dated = corpus.resource_mask & dates.notna()
            if not is_dated.any():
                raise WorkbenchError(f"control={name!r} needs dates, and no resource has one.")
            keys[f"by {name}"] = np.full(len(dates), NO_INDEX)
            keys[f"by {name}"][is_dated] = assign_periods(dates[is_dated], name)[1]
    return pd.DataFrame(keys).groupby(list(keys)).ngroup().to_numpy()


def _match_alternatives(
    corpus: IndexedCorpus, target_code: int, target_counts: IntArray
) -> BoolArray:
    """Return a mask of the other values of the target's field, if it excludes them all."""
    categories = corpus.vocabulary.categories.codes
    is_sibling = categories == categories[target_code]
    is_sibling[target_code] = False
    is_exclusive = corpus.incidence.is_field[target_code] and not target_counts[is_sibling].any()
    return is_sibling & is_exclusive


def _build_tables(
    presence: csr_array,
    codes: IntArray,
    strata: IntArray,
    is_target: BoolArray,
    is_other: BoolArray,
) -> tuple[IntArray, StratifiedTables]:
    """Return those of `codes` that have an informative table in some stratum, and the tables."""
    shape = len(strata), strata.max() + 1
    # Each membership matrix is (resources, strata), so each product is (attributes, strata).
    all_members, target_members = (
        build_matrix_from_cells(np.flatnonzero(mask), strata[mask], shape)
        for mask in (is_target | is_other, is_target)
    )
    totals = (presence[codes] @ all_members).tocoo()
    target_totals = (presence[codes] @ target_members).sorted_indices()
    a = target_totals[totals.row, totals.col] if totals.nnz else totals.data
    b = totals.data - a
    c = target_members.sum(axis=0)[totals.col] - a
    d = all_members.sum(axis=0)[totals.col] - a - b - c
    is_informative = (a + c > 0) & (b + d > 0) & (c + d > 0)
    tested_rows, attribute_rows = np.unique(totals.row[is_informative], return_inverse=True)
    cells = (cell[is_informative].astype(float) for cell in (a, b, c, d))
    return codes[tested_rows], StratifiedTables(attribute_rows, *cells)


def _adjust_p_values(p_values: FloatArray) -> FloatArray:
    return false_discovery_control(p_values) if len(p_values) > 1 else p_values


def _format_rate(rate: float) -> str:
    return f"{rate:.0%}" if rate >= 0.095 or rate == 0 else f"{100 * rate:.2g}%"
