"""Parsing a column of dates with one format."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from workbench.core.errors import WorkbenchError

# Applied to a date without its time, and with a space for each separator.
_DAY_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y"),
    *("%b %d %y", "%d %m %y", "%m %d %y", "%Y %m", "%m %Y", "%b %Y", "%Y"),
)
# The UTC offsets of zone abbreviations. An ambiguous one (CST, IST, BST) has its commonest meaning.
_ZONES_BY_HOURS = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "mst pdt",
    -6: "cst mdt",
    -5: "est cdt",
    -4: "ast edt",
    -3.5: "nst",
    -3: "adt art brt",
    -2.5: "ndt",
    1: "bst cet mez wat west",
    2: "cat cest eet mesz oez sast",
    3: "eat eest msk oesz",
    5: "pkt",
    5.5: "ist",
    7: "ict wib",
    8: "awst hkt pht sgt",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_HOURS_BY_ZONE = {zone: hours for hours, zones in _ZONES_BY_HOURS.items() for zone in zones.split()}
_HOURS_BY_ZONE |= {
    f"{region} {season} time": _HOURS_BY_ZONE[f"{region[0]}{season[0]}t"]
    for region in ("eastern", "central", "mountain", "pacific")
    for season in ("standard", "daylight")
}
_TIME = re.compile(
    r"(?:,? (?:at )?|t)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?:(?P<meridiem>[ap])\.?m\.?)? ?"
    r"(?P<zone>z|utc|[a-z]{1,4}[tz]|msk|wib|(?:[a-z.]+ ){1,3}time)?"
    r" ?(?:(?P<sign>[+-])(?P<offset_hours>\d\d?):?(?P<offset_minutes>\d\d)?)?"
    r"(?: [a-z]{3,4}| \([a-z ]+\))?"  # A zone name after the offset.
    r"(?P<year> \d{4})?$"  # As in C's ctime and Twitter's API.
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_ISO_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
# pandas writes an integer column that has a blank cell as floats.
_COMPACT_DATE = re.compile(r"(1[5-9]\d\d|2[01]\d\d)(\d\d)?(\d\d)?(?:\.0)?")
_RFC_2822_TIME = re.compile(r" \d{4} \d\d:\d\d(:\d\d)? ([+-]\d{4}|GMT$|[ECMP][SD]T)")
# A spreadsheet's day number, from 1954 to 2064, in a cell that has lost its date format.
_SERIAL_DAY = re.compile(r"[2-5]\d{4}(?:\.\d+)?")
# Seconds, optionally followed by milliseconds, microseconds and nanoseconds.
_EPOCH_TIME = re.compile(r"(\d{9,10})(?:\d{3}){0,3}(?:\.\d+)?")


def parse_dates(values: Sequence[str], date_format: str | None = None) -> list[datetime | None]:
    """Parse a column of dates with the format that fits most of them.

    Parameters
    ----------
    date_format
        A `strptime` format. By default it is inferred.

    Returns
    -------
    list
        A naive datetime per value, in UTC if the value had a zone, or None if it does not fit.

    Raises
    ------
    WorkbenchError
        If two formats fit equally and disagree, as they do on ``01/02/2024``.

    Examples
    --------
    >>> [f"{date:%B %Y}" for date in parse_dates(["199901", "201012"])]
    ['January 1999', 'December 2010']
    >>> [f"{date:%d %B}" for date in parse_dates(["01/02/2024", "13/02/2024"])]
    ['01 February', '13 February']
    """
    dates = {value: _parse_unambiguous(value.strip(), date_format) for value in set(values)}
    if date_format is None:
        dates |= _infer_dates([value for value in values if value and dates[value] is None])
    return [dates[value] for value in values]


def parse_date(value: str | None) -> datetime | None:
    """Parse one date from a file's metadata. Return None if it is ambiguous or invalid."""
    try:
        return parse_dates([value])[0] if value else None
    except WorkbenchError:
        return None


def convert_to_utc(date: datetime) -> datetime:
    """Return `date` as a naive datetime, in UTC if it had a zone."""
    return date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date


def _parse_unambiguous(value: str, date_format: str | None) -> datetime | None:
    """Parse `date_format`, or a format that has only one reading."""
    if date_format is not None and (date := _parse_format(value, date_format)):
        return date
    with suppress(ValueError, OverflowError):
        # Also under `date_format`: a spreadsheet's date cells arrive as ISO, however they look.
        if _ISO_DATE.match(value) and (date_format is None or value[4] == "-"):
            return convert_to_utc(datetime.fromisoformat(value.replace("/", "-")))
        if date_format is not None:
            return None
        if value.isdecimal() and len(value) == 14:
            return _parse_format(value, "%Y%m%d%H%M%S")
        if _SERIAL_DAY.fullmatch(value):
            return datetime(1899, 12, 30) + timedelta(seconds=round(float(value) * 86400))
        if match := _EPOCH_TIME.fullmatch(value):
            return convert_to_utc(datetime.fromtimestamp(int(match[1]), UTC))
        if _RFC_2822_TIME.search(value):
            return convert_to_utc(parsedate_to_datetime(value))
    return None


def _infer_dates(values: Sequence[str]) -> dict[str, datetime | None]:
    days_and_times = {value: _split_date(value) for value in dict.fromkeys(values)}
    examples_by_day = {day: value for value, (day, _) in days_and_times.items()}
    # Formats compete only for days of one shape, so "5 March 2021" may occur among "05/03/2021".
    examples_by_shape: dict[str, dict[str, str]] = {}
    for day, example in examples_by_day.items():
        shape = re.sub(r"\b\d\d?\b", "0", re.sub(r"\d{4}", "9999", re.sub("[a-z]+", "a", day)))
        examples_by_shape.setdefault(re.sub(r"\d{5,}", "", shape), {})[day] = example
    dates_by_day: dict[str, datetime] = {}
    for examples in examples_by_shape.values():
        dates_by_day |= _parse_days(examples)
    dates: dict[str, datetime | None] = {}
    for value, (day, time) in days_and_times.items():
        with suppress(KeyError, OverflowError):
            dates[value] = dates_by_day[day] + time
    return dates


def _parse_days(examples_by_day: dict[str, str]) -> dict[str, datetime]:
    """Parse the days with the format that fits most. Each maps to a value in which it occurs."""
    sample = list(examples_by_day)[:: len(examples_by_day) // 20 + 1]
    formats = [*_DAY_FORMATS, "%y %m %d"] if "-" in examples_by_day[sample[0]] else _DAY_FORMATS
    dates_by_format = {
        format: {day: date for day in examples_by_day if (date := _parse_format(day, format))}
        for format in formats
        if any(_parse_format(day, format) for day in sample)
    }
    if not dates_by_format:
        return {}
    top_format, *other_formats = sorted(dates_by_format, key=lambda f: -len(dates_by_format[f]))
    dates = dates_by_format[top_format]
    for other_format in other_formats:
        other_dates = dates_by_format[other_format]
        # One typing error among many days does not make a column ambiguous. A mix of orders does.
        if 10 * len(other_dates.keys() - dates.keys()) < len(dates.keys() - other_dates.keys()):
            continue
        for day, date in other_dates.items():
            if dates.get(day) != date:
                example = examples_by_day[day]
                choices = [repr(_adapt_format(f, example)) for f in (top_format, other_format)]
                raise WorkbenchError(
                    f"The date {example!r} is ambiguous: pass date_format={' or '.join(choices)}."
                )
    return dates


def _adapt_format(day_format: str, example: str) -> str:
    """Return `day_format` with the separator and the time fields of `example`."""
    separator = next((character for character in example if character in "/.- "), "/")
    time_format = " %H:%M:%S"[: 3 * example.count(":") + 3] if ":" in example else ""
    if example[-1] in "mM":
        time_format = time_format.replace("%H", "%I") + " %p"
    return day_format.replace(" ", separator) + time_format


def _split_date(value: str) -> tuple[str, timedelta]:
    """Return the day as space-separated numbers and month names, and the UTC time of day."""
    value = _WEEKDAY.sub("", " ".join(value.lower().split()))
    time = timedelta()
    if match := _TIME.search(value):
        time = _get_utc_time(match)
        value = value[: match.start()] + (match["year"] or "")
    if match := _COMPACT_DATE.fullmatch(value):
        return " ".join(filter(None, match.groups())), time
    words = re.findall(r"\d+(?:st|nd|rd|th)?|[^\W\d]+", value.replace(" of ", " "))
    day = " ".join(word.rstrip("stndrh") if word[0].isdigit() else word[:3] for word in words)
    return day, time


def _get_utc_time(match: re.Match[str]) -> timedelta:
    hour = int(match["hour"])
    if match["meridiem"]:
        hour = hour % 12 + 12 * (match["meridiem"] == "p")
    time = timedelta(hours=hour, minutes=int(match["minute"]), seconds=int(match["second"] or 0))
    if not match["sign"]:
        return time - timedelta(hours=_HOURS_BY_ZONE.get(match["zone"], 0))
    offset = timedelta(hours=int(match["offset_hours"]), minutes=int(match["offset_minutes"] or 0))
    return time + offset if match["sign"] == "-" else time - offset


def _parse_format(value: str, date_format: str) -> datetime | None:
    try:
        return convert_to_utc(datetime.strptime(value, date_format))
    except ValueError, OverflowError, re.error:
        return None
