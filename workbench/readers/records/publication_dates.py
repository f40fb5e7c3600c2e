"""Parsing of publication dates, which may be partial and may have a month name."""

import re
from datetime import datetime

# Name prefixes in English, German, French, Spanish, Dutch and Italian, in calendar order.
_MONTH_PREFIXES = (
    *("jan|jän|ene|gen", "feb|fév|fev", "mar|mär|maa|mrt", "apr|avr|abr", "may|mai|mei|mag"),
    *("jun|juin|giu", "jul|juil|lug", "aug|aoû|aou|ago", "sep|set", "oct|okt|ott", "nov"),
    "dec|dez|déc|dic",
)
_MONTH = re.compile("|".join(f"({prefixes})" for prefixes in _MONTH_PREFIXES), re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|2[01])\d\d(?!\d)")
_NUMERIC_DATE = re.compile(r"\d{4}[-/](\d\d?)(?!\d)(?:[-/](\d\d?))?")
#: A date with a month name, in a line of text: "March 5, 2024", "5. März 2024" or "May 2024".
MONTH_NAME_DATE = re.compile(
    rf"\b(?:\d\d?(?:\.|er)? (?:de )?)?(?:{'|'.join(_MONTH_PREFIXES)})[^\W\d]*\.?,? "
    r"(?:\d\d?,? |de )?(?:1[5-9]|2[01])\d\d\b",
    re.IGNORECASE,
)


def parse_publication_date(value: str) -> datetime | None:
    """Return the first day of the period that `value` names, or None if it has no year.

    >>> [f"{parse_publication_date(v):%F}" for v in ("2021 Mar-Apr", "2021/03/05/", "5. März 2021")]
    ['2021-03-01', '2021-03-05', '2021-03-05']
    """
    year = _YEAR.search(value)
    if not year:
        return None
    month = day = 1
    if numeric_date := _NUMERIC_DATE.search(value):
        month, day = map(int, numeric_date.groups("1"))
    elif month_name := next(filter(None, map(_MONTH.match, re.findall(r"[^\W\d]+", value))), None):
        month = month_name.lastindex or 1
        day_number = re.search(r"(?<![\d:-])\d\d?(?![\d:])", value)
        day = int(day_number[0]) if day_number else 1
    try:
        return datetime(int(year[0]), month or 1, day or 1)
    except ValueError:
        return datetime(int(year[0]), 1, 1)
