"""Counts per calendar period, or per position within a resource."""

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX, IntArray
from workbench.core.errors import WorkbenchError
from workbench.core.validation import validate_count
from workbench.index.incidence import Incidence
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.sparse import binarize_matrix, build_matrix_from_cells, find_runs
from workbench.queries.dates import assign_periods, warn_undated
from workbench.queries.top_k import MAX_ROWS, select_top_k

#: The equal parts into which ``freq="position"`` divides a resource.
POSITION_BIN_COUNT = 20


def trend(
    corpus: IndexedCorpus,
    *attributes: str,
    by: str | None = None,
    freq: str | None = None,
    top: int | None = None,
) -> pd.DataFrame:
    """Count, per period, the observations that contain all of `attributes`.

    Parameters
    ----------
    by
        A category. There is then a row for each period and each of its attributes.
    freq
        ``"day"``, ``"week"``, ``"month"``, ``"quarter"``, ``"year"``, ``"decade"``, or a pandas
        alias such as ``"M"`` or ``"5Y"``. By default it suits the span of the dates. Undated
        resources are excluded, with a warning.

        ``"position"`` needs no dates: it divides the segments of each resource into 20 equal
        parts. Under ``per("resource")`` it divides the resources, in their order.
    top
        With `by`, keep this many attributes: the most frequent.

    Returns
    -------
    DataFrame
        `period` is the period's first day, or the percentage at which the part starts. `count` and
        `resources` are the matches, and `observations` is the period's total. `share` is `count`
        over that total, and NaN for a period without any. If `attributes` or `by` includes a field,
        `share` is instead `resources` over a further column, `total_resources`.

        ``attrs["values"]`` names the column behind `share`, ``"freq"`` the frequency, and
        ``"undated"`` the matching resources that were excluded. ``"note"`` says so in words.

    Raises
    ------
    WorkbenchError
        If an attribute, `by` or `freq` is unknown, or the table would be too long.

    Examples
    --------
    >>> notes = [Document("a", "Ice.", date="2024-01-09"), Document("b", "Sun.", date="2024-03-01")]
    >>> ingest(notes).trend("ice", freq="month")
          period  count  resources  observations  share
    0 2024-01-01      1          1             1    1.0
    1 2024-02-01      0          0             0    NaN
    2 2024-03-01      0          0             1    0.0
    """
    query_codes = corpus.vocabulary.get_codes(attributes)
    if freq == "position":
        periods = pd.Index(np.arange(POSITION_BIN_COUNT) * 100 // POSITION_BIN_COUNT)
        incidence, resource_periods = _split_by_position(corpus)
    else:
        incidence = corpus.incidence
        dates = corpus.resource_table["date"].to_numpy()
        is_dated = ~np.isnat(dates) & (incidence.resource_sizes > 0)
        periods, dated_periods, freq = assign_periods(pd.DatetimeIndex(dates[is_dated]), freq)
        resource_periods = np.full(len(dates), NO_INDEX)
        resource_periods[is_dated] = dated_periods
    resources = np.flatnonzero(resource_periods != NO_INDEX)
    # Of shape (periods, resources).
    period_matrix = build_matrix_from_cells(
        resource_periods[resources], resources, (len(periods), len(resource_periods))
    )
    subset = incidence.take_rows(corpus.incidence.find_rows(query_codes))
    has_field = bool(corpus.incidence.is_field[query_codes].any())
    table = pd.DataFrame({"period": periods})
    if by is None:
        table["count"] = period_matrix @ subset.resource_sizes
        table["resources"] = period_matrix @ (subset.resource_sizes > 0).astype(int)
        series_count = 1
    else:
        category_mask = corpus.vocabulary.match_categories(by)
        has_field |= bool(corpus.incidence.is_field[category_mask].any())
        codes = _select_series(subset, category_mask, has_field, top, len(periods))
        series_count = len(codes)
        counts = subset.take_columns(codes).count_by_resource().T.tocsr()
        table = pd.DataFrame({"period": periods.repeat(series_count)}).assign(
            attribute=corpus.vocabulary.names[np.tile(codes, len(periods))],
            count=(period_matrix @ counts).toarray().ravel(),
            resources=(period_matrix @ binarize_matrix(counts)).toarray().ravel(),
        )
    table["observations"] = np.repeat(period_matrix @ incidence.resource_sizes, series_count)
    values, total_column = "count", "observations"
    if has_field:
        values, total_column = "resources", "total_resources"
        table[total_column] = np.repeat(period_matrix.sum(axis=1), series_count).astype(int)
    table["share"] = table[values] / table[total_column].replace(0, np.nan)
    undated_count = int(np.count_nonzero(subset.resource_sizes[resource_periods == NO_INDEX]))
    notes = ["Shares are of resources." if has_field else "", warn_undated(undated_count)]
    table.attrs.update(
        freq=freq, values=values, undated=undated_count, note=" ".join(notes).strip()
    )
    return table


def _split_by_position(corpus: IndexedCorpus) -> tuple[Incidence, IntArray]:
    """Return an incidence with one resource per part of a resource, and the bin of each part."""
    incidence, index = corpus.incidence, corpus.index
    resource_rows = incidence.resource_rows
    bins: IntArray
    if corpus.unit == "resource":
        bins = np.arange(len(incidence)) * POSITION_BIN_COUNT // max(len(incidence), 1)
    else:
        # Positions refer to the whole resource, even where the corpus is a selection.
        positions = corpus.row_mapping.first_observations - index.observation_offsets[resource_rows]
        bins = positions * POSITION_BIN_COUNT // index.observation_counts[resource_rows]
    starts, lengths = find_runs(resource_rows.astype(np.int64) * POSITION_BIN_COUNT + bins)
    part_rows = np.repeat(np.arange(len(starts), dtype=np.int32), lengths)
    shared = incidence.shared[resource_rows[starts]]
    return Incidence(incidence.local, shared, part_rows), bins[starts]


def _select_series(
    subset: Incidence,
    category_mask: np.ndarray,
    has_field: bool,
    top: int | None,
    period_count: int,
) -> IntArray:
    """Return the codes of the `top` most frequent attributes of `category_mask`."""
    codes = np.flatnonzero(category_mask & (subset.counts > 0))
    totals = subset.count_resources(codes) if has_field else subset.counts
    limit = None if top is None else validate_count("top", top)
    codes = codes[select_top_k(totals[codes], codes[:, None], limit)]
    if len(codes) * period_count > MAX_ROWS:
        raise WorkbenchError(
            f"{period_count:,} periods by {len(codes):,} attributes are more than {MAX_ROWS:,} "
            "rows. Pass top=, or a longer freq=."
        )
    return codes
