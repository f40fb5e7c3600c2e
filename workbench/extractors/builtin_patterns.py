"""Patterns and parsers for dates, phone numbers, coordinates, hashtags and mentions.

A rule is a pattern and a parser. The parser returns the canonical attribute name, or None to
reject the match.
"""

import datetime as dt
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

from workbench.core.attribute_names import normalize_value

type Parser = Callable[[re.Match[str]], str | None]
type Rule = tuple[re.Pattern[str], Parser]

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBER = {name[:3]: number for number, name in enumerate(MONTHS, 1)}

_DASH = "\\-‐‑‒–−"
# A number that continues another, as in 1,200 or the part number 12-3-2021-7, starts no match.
_LEFT_BOUNDARY = rf"(?<![^\W_]|[$£€#])(?<!\d[.,/:{_DASH}])"
_RIGHT_BOUNDARY = rf"(?![^\W_]|%|[.,/:{_DASH}]\d)"

_SHORT_MONTH = "jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|(?:{_SHORT_MONTH})\.??)(?![^\W\d_])"
_DAY = r"(?P<day>[0-3]?\d)(?P<ordinal>st|nd|rd|th|d)?"
_DAY_RANGE_END = rf"(?:\s?[{_DASH}]\s?[0-3]?\d(?:st|nd|rd|th)?)?"
_CENTURY = r"(?:1[5-9]|2[01])"
_YEAR = rf"(?P<year>{_CENTURY}\d\d)"
_TRAILING_YEAR = rf"(?:\s*,\s*|\s+)(?:of\s+)?{_YEAR}(?![^\W_]|[.,]\d)"
_ISO_TIME = r"(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
_ISO_DATE = rf"{_YEAR}(?P<mark>[./{_DASH}])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){_ISO_TIME}"
_NUMERIC_DATE = rf"(?P<a>\d\d?)(?P<mark>[-./])(?P<b>\d\d?)(?P=mark)(?P<year>{_CENTURY}?\d\d)"

_DECIMAL_ANGLES = (
    r"(?P<lat>[-−+]?\d\d?\.\d{3,})°?(?:, ?|\s+(?=[-−]))\s*(?P<lon>[-−+]?\d+\.\d{3,})°?"
)
_ANGLE = (
    r"(?P<{0}>\d+(?:\.\d+)?)\s?(?:[°º]\s?"
    r"(?:(?P<{0}_minutes>\d\d?(?:\.\d+)?)\s?['′’]\s?"
    r"(?:(?P<{0}_seconds>\d\d?(?:\.\d+)?)\s?(?:[\"″”]|'')\s?)?)?)?"
)
_COMPASS_ANGLES = (
    rf"(?=\d+(?:\.\d|\s?[°º])){_ANGLE.format('lat')}(?P<lat_side>[NS])[,;/]?\s*"
    rf"{_ANGLE.format('lon')}(?P<lon_side>[EW])"
)

_SEPARATOR = rf"(?:[.{_DASH}]|\s|\s[{_DASH}]\s)"
_PHONES = (
    rf"(?:\+?1{_SEPARATOR}?)?(?:\(\d{{3}}\){_SEPARATOR}?|[2-9]\d\d(?:{_SEPARATOR}|/))\d{{3}}{_SEPARATOR}\d{{4}}",
    r"(?:\(\+\d{1,3}\)|\+[1-9]\d*)(?:\s?\(\d{1,4}\)\s?\d+)?" rf"(?:[ \xa0.{_DASH}]\d+){{0,5}}",
    r"(?:\(0[1-9]\d{0,3}\)|0[1-9]\d{0,3})(?: \d{2,8}){1,4}",
    r"[2-9]\d\d-\d{4}",
)
_EXTENSION = r"(?:\s?(?:x|ext\.?\s?)\d{1,5})?"

# A tag starts a word and contains a letter. Leading digits must be followed by four letters, which
# excludes "#2B" and "@5pm". Hex colors, HTML entities and C directives are excluded too.
_TAG_START = r"(?<![\w&#@/\\=%+])"
_TAG_CHARACTER = r"[\w\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e]"  # With combining marks.
_TAG_TEXT = rf"(?=_*[^\W\d_]|\d+_?[^\W\d_]{{4}})(?P<tag>{_TAG_CHARACTER}{{2,100}}+)"
_HASHTAG = re.compile(
    rf"""{_TAG_START}\#
    (?!(?=\w*\d)(?i:[\da-f]{{6}})\b | (?:include|define|ifn?def|endif|pragma)\b)
    (?!(?:REF|VALUE|NUM|NULL)!|NAME\?|DIV/0)
    {_TAG_TEXT}""",
    re.VERBOSE,
)
_MENTION = re.compile(rf"{_TAG_START}@{_TAG_TEXT}")
SOCIAL_TAG_RULES: list[Rule] = [
    (_HASHTAG, lambda match: f"hashtag:{normalize_value(match['tag'])}"),
    (_MENTION, lambda match: f"mention:{normalize_value(match['tag'])}"),
]


class RuleSet(NamedTuple):
    """The rules, grouped by the kind of offset at which their matches start."""

    day_month_year: list[Rule]
    month_first: list[Rule]
    day_month: list[Rule]
    numbers: list[Rule]


@cache
def compile_rules(day_first: bool) -> RuleSet:
    """Return the compiled rules. With `day_first`, 03/04/2021 is 3 April."""

    def compile_date_rules(*patterns: str) -> list[Rule]:
        return [(re.compile(pattern, re.IGNORECASE), _parse_named_date) for pattern in patterns]

    numbers: Mapping[str, Parser] = {
        _ISO_DATE: lambda match: _format_date(*match.group("year", "month", "day")),
        _NUMERIC_DATE: partial(_parse_numeric_date, day_first=day_first),
        _DECIMAL_ANGLES: _parse_coordinate,
        _COMPASS_ANGLES: _parse_coordinate,
        **{f"(?P<number>{phone}){_EXTENSION}": _parse_phone for phone in _PHONES},
    }
    return RuleSet(
        compile_date_rules(
            rf"{_LEFT_BOUNDARY}{_DAY}{_DAY_RANGE_END}\.?\s+(?:(?:day\s+)?of\s+)?{_MONTH}{_TRAILING_YEAR}",
            rf"{_LEFT_BOUNDARY}{_DAY}(?P<mark>[-/]?){_MONTH}(?P=mark)(?P<year>{_CENTURY}?\d\d){_RIGHT_BOUNDARY}",
        ),
        compile_date_rules(
            rf"{_MONTH}[.,]?\s*{_DAY}{_DAY_RANGE_END}{_TRAILING_YEAR}",
            rf"{_MONTH}[-/]{_DAY}[-/]{_YEAR}{_RIGHT_BOUNDARY}",
            rf"{_MONTH}{_TRAILING_YEAR}",
            rf"{_MONTH}\s+{_DAY}(?![^\W_]|%|[.,/:]\d)",
        ),
        compile_date_rules(
            rf"{_LEFT_BOUNDARY}{_DAY}\s+(?(ordinal)(?:(?:day\s+)?of\s+)?){_MONTH}(?!\.?\s+[0-3]?\d\b)"
        ),
        [
            (re.compile(rf"{_LEFT_BOUNDARY}(?<![^\W_]-){pattern}{_RIGHT_BOUNDARY}"), parse)
            for pattern, parse in numbers.items()
        ],
    )


def _follows_cue(match: re.Match[str], cue: str) -> bool:
    return bool(re.search(cue, match.string[max(0, match.start() - 30) : match.start()].lower()))


def _format_date(year: str, month: str | int, day: str | int) -> str | None:
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # The POSIX pivot year.
    try:
        return f"date:{dt.date(century + int(year), int(month), int(day))}"
    except ValueError:
        return None


def _parse_named_date(match: re.Match[str]) -> str | None:
    groups = match.groupdict()
    name, day, year = groups["month"], groups.get("day"), groups.get("year")
    if not (month := _MONTH_NUMBER.get(name[:3].lower())):
        return None
    if year:
        return _format_date(year, month, day) if day else f"date:{int(year)}-{month:02}"
    # "They march 5 miles", "ENGINE 2 MAY HAVE FAILED"
    is_verb = name in ("may", "march", "mar") or (name == "MAY" and match[0].endswith(name))
    if (is_verb and not groups["ordinal"]) or not _format_date("2000", month, match["day"]):
        return None
    return f"date:{MONTHS[month - 1]} {int(match['day'])}"


def _parse_numeric_date(match: re.Match[str], day_first: bool) -> str | None:
    year, a, b, mark = match.group("year", "a", "b", "mark")
    # 1.2.10 is more often a version, and 5-10-15 a ratio.
    is_ambiguous = len(year) == 2 and (mark == "." or (mark == "-" and len(a + b) < 4))
    if is_ambiguous and not _follows_cue(match, r"\b(on|dated?|since|until):?\s+$"):
        return None
    month, day = (b, a) if day_first else (a, b)
    return _format_date(year, month, day) or _format_date(year, day, month)


def _parse_coordinate(match: re.Match[str]) -> str | None:
    groups = match.groupdict()

    def parse_degrees(angle: str) -> float:
        minutes, seconds = (
            float(groups.get(f"{angle}_{unit}") or 0) for unit in ("minutes", "seconds")
        )
        value = float(groups[angle].replace("−", "-")) + minutes / 60 + seconds / 3600
        return round(-value if groups.get(f"{angle}_side") in ("S", "W") else value, 6) + 0.0

    latitude, longitude = parse_degrees("lat"), parse_degrees("lon")
    if abs(latitude) > 90 or abs(longitude) > 180:
        return None
    return f"geocoordinate:{latitude:.9g},{longitude:.9g}"


def _parse_phone(match: re.Match[str]) -> str | None:
    digits = re.sub(r"\(0\)|\D", "", match["number"])
    if "+" in match["number"]:
        return f"phone:+{digits}" if 8 <= len(digits) <= 15 else None
    if _follows_cue(match, r"\b([sp]/n|serial|model|part|invoice|isbn)\W*(number|no)?\W*$"):
        return None
    if digits[0] == "0":
        return f"phone:{digits}" if 10 <= len(digits) <= 11 else None
    if len(digits) > 7:
        return f"phone:+1{digits[-10:]}"
    # Seven digits, as in 500-1000, are a numeric range unless a leading zero or a cue excludes it.
    is_local_number = digits[3] == "0" or _follows_cue(
        match, r"\b(call|dial|fax|phone|tel|telephone)\b"
    )
    return f"phone:{digits}" if is_local_number else None
