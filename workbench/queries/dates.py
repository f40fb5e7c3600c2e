"""Date ranges and calendar periods."""

import datetime
import re
import warnings

import numpy as np
import pandas as pd

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.errors import WorkbenchError, WorkbenchWarning

type DateLike = str | int | datetime.date | np.datetime64

FREQUENCIES = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y", "decade": "10Y"}
#: The default frequency is the first whose limit, in days, exceeds the span of the dates.
_SPAN_LIMITS = {"D": 45, "W": 183, "M": 4 * 366, "Q": 10 * 366, "Y": 60 * 366, "5Y": 150 * 366}


def match_date_range(dates: np.ndarray, start: DateLike | None, end: DateLike | None) -> BoolArray:
    """Return a mask of the `dates` from the start of `start` to the end of `end`."""
    first = _parse_period("start", start).start_time if start is not None else None
    last = _parse_period("end", end).end_time if end is not None else None
    if first is not None and last is not None and first > last:
        raise WorkbenchError(f"start={start!r} is after end={end!r}.")
    is_in_range = ~np.isnat(dates)
    if first is not None:
        is_in_range &= dates >= first.to_datetime64().astype(dates.dtype)
    if last is not None:
        is_in_range &= dates <= last.to_datetime64().astype(dates.dtype)
    return is_in_range


def assign_periods(
    dates: pd.DatetimeIndex, freq: str | None
) -> tuple[pd.DatetimeIndex, IntArray, str]:
    """Return the start of every period that `dates` span, each date's period, and the frequency.

    If `freq` is None, it is chosen from the span of `dates`.
    """
    if freq is None:
        day_count = (dates.max() - dates.min()).days if len(dates) else 0
        freq = next((name for name, limit in _SPAN_LIMITS.items() if day_count < limit), "10Y")
    # "ME", "YS" and the like are how `resample` spells the same periods.
    alias = re.fullmatch(r"([1-9]\d*)?([DWMQY])[ES]?", FREQUENCIES.get(freq, str(freq)).upper())
    if alias is None:
        raise WorkbenchError(
            f"freq cannot be {freq!r}. Choose from {', '.join(FREQUENCIES)}, position, or write "
            "D, W, M, Q or Y with an optional number before it."
        )
    step, unit = int(alias[1] or 1), alias[2]
    # Period ordinals count from 1970. Counting from year 0 aligns decades with the calendar.
    epoch_offset = 1970 * {"Y": 1, "Q": 4, "M": 12}.get(unit, 0)
    numbers = (dates.to_period(unit).asi8 + epoch_offset) // step
    first, last = (numbers.min(), numbers.max()) if len(numbers) else (0, -1)
    ordinals = np.arange(first, last + 1) * step - epoch_offset
    starts = pd.PeriodIndex.from_ordinals(ordinals, freq=unit).start_time
    return starts, numbers - first, f"{alias[1] or ''}{unit}"


def warn_undated(undated_count: int) -> str:
    """Warn that `undated_count` resources were excluded, unless it is 0. Return the message."""
    if not undated_count:
        return ""
    verb = " was" if undated_count == 1 else "s were"
    message = f"{undated_count:,} undated resource{verb} left out."
    warnings.warn(message, WorkbenchWarning, stacklevel=3)
    return message


def _parse_period(parameter: str, value: DateLike) -> pd.Period:
    """Return the whole span that `value` names: ``2020`` is a year, ``"2020-03"`` a month."""
    try:
        if isinstance(value, datetime.date | np.datetime64):
            timestamp = pd.Timestamp(value)
            timestamp = timestamp.tz_convert(None) if timestamp.tzinfo else timestamp
            return pd.Period(timestamp, "D" if timestamp == timestamp.normalize() else "s")
        # The year must come first, since 03/04/2021 could be March or April.
        if re.match(r"\d{4}(?!\d)", str(value).strip()):
            return pd.Period(str(value).strip())
    except ValueError:
        pass
    raise WorkbenchError(
        f"{parameter}={value!r} is not a date. "
        "Write 2021, '2021-03' or '2021-03-05', or pass a date."
    )
