"""The periods of a trend, as labelled bars."""

import math
from typing import NamedTuple

import pandas as pd


class Period(NamedTuple):
    """A range of days, both inclusive, in ISO format."""

    label: str
    start: str
    end: str


class TrendBar(NamedTuple):
    """One row of a trend."""

    period: Period
    #: None if the period has no document.
    value: float | None


def build_trend_bars(trend: pd.DataFrame, column: str) -> list[TrendBar]:
    """Return a bar for each row of `trend`, with its value in `column`."""
    frequency = trend.attrs["freq"]
    step, unit = int(frequency[:-1] or 1), frequency[-1]
    starts = pd.DatetimeIndex(trend["period"])
    ends = (starts.to_period(unit) + (step - 1)).end_time
    bars = []
    for start, end, value, total in zip(
        starts, ends, trend[column].tolist(), trend["observations"], strict=True
    ):
        period = Period(format_period(start, frequency), str(start.date()), str(end.date()))
        bars.append(TrendBar(period, None if not total or math.isnan(value) else value))
    return bars


def format_period(start: pd.Timestamp, frequency: str) -> str:
    """Return the label of the period that begins at `start`.

    >>> [format_period(pd.Timestamp("2020-01-01"), freq) for freq in ("D", "M", "Q", "Y", "5Y")]
    ['2020-01-01', 'Jan 2020', '2020 Q1', '2020', '2020–2024']
    """
    if frequency.endswith("Y"):
        year_count = int(frequency[:-1] or 1)
        return f"{start.year}–{start.year + year_count - 1}" if year_count > 1 else str(start.year)
    labels = {"Q": f"{start.year} Q{start.quarter}", "M": f"{start.month_name()[:3]} {start.year}"}
    return labels.get(frequency, start.date().isoformat())
