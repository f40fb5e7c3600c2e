"""Inferring from its name and its cells whether a column is an id, a date, a title or prose."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from workbench.core.errors import WorkbenchError
from workbench.readers.dates import parse_dates
from workbench.readers.tabular.cells import convert_to_plain_text
from workbench.readers.tabular.table import Column, normalize_column_name

# The patterns for each role match normalized names, and are in order of preference.
ID_NAMES = ("id", "(doc|document|record|resource) ?id|uu?id|guid|identifier")
TITLE_NAMES = ("title", "headline|subject", "(article|document|paper|post|review|story) title")
# A name with such a word dates a later event than the row's own, so it is the last choice.
_NO_LATER_EVENT = r"(?!.*\b(due|expir|end|clos|resol|modif|updat|last))"
_DATE_NAMES = (
    "date",
    "date ?time|time ?stamp|(created|published|posted|sent)( ?(at|on))?",
    _NO_LATER_EVENT + r".*\b(date|datum|fecha)\b.*",
    "(opened|reported|received|submitted|occurred)( ?(at|on))?",
)
# These match after CamelCase is split, and only a column of complete dates.
_WEAK_DATE_NAMES = (
    r".*\b(creat|record|publi|pub\b|post|sent|submi|open|report|receiv|occur|event|incident).*",
    _NO_LATER_EVENT
    + r"(.*(date|datum|time|stamp).*|.* (at|on|dt|utc)|ts|dt|day|zeitstempel|horodateur"
    r"|marca temporal|data)",
    r".*\b(date|datum|fecha|time|timestamp|at|on|modified|updated)\b.*",
)
_COMPLETE_DATE = re.compile(r"\d+[-/.]\w+[-/.]\d|[a-z]{3}.*\d{4}|^1\d{9}(\d{3}|\.\d+)?$", re.I)
_EPOCH_NAME = re.compile(r"\b(date|time|timestamp|ts|utc|at|on)\b")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_TEXT_NAME = re.compile(
    r"(.* )?(text|body|content|narrative|description|summary|message|(comment|note|remark)s?)"
    r"( \(\d+\))?"
)
_PROMPT = re.compile(r"(please|describe|explain|tell us|why|any|anything) ", re.IGNORECASE)
# Chinese and Japanese have no spaces, and about two characters per word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+")
_SENTENCE_END = re.compile(r"[.!?。][\"'”’)]*$")
#: The mean number of words that makes varied cells prose: by default, under a name like "notes"
#: or a question, in a title, and in a headline or a survey's open question.
MIN_WORDS, MIN_NAMED_WORDS, MIN_TITLE_WORDS, MIN_ANSWER_WORDS = 8, 3, 2.5, 1.5


def find_by_name(names: Iterable[str], patterns: Sequence[str]) -> str | None:
    """Return the column name that matches the earliest of `patterns`."""
    for pattern, name in itertools.product(patterns, names):
        if re.fullmatch(pattern, normalize_column_name(name)):
            return name
    return None


def find_date_column(columns: Mapping[str, Column]) -> str | None:
    """Return the column that dates the rows, if one has both a fitting name and dates."""
    if "date" in columns:
        return "date"
    words_by_name = {
        name: normalize_column_name(_CAMEL_CASE_BOUNDARY.sub(" ", column.path[-1]))
        for name, column in columns.items()
        if "birth" not in name
    }
    for pattern, name in itertools.product(_DATE_NAMES, words_by_name):
        if re.fullmatch(pattern, normalize_column_name(name)) and _count_dates(columns[name]):
            return name
    for pattern, (name, words) in itertools.product(_WEAK_DATE_NAMES, words_by_name.items()):
        if re.fullmatch(pattern, words) and _has_complete_dates(columns[name], words):
            return name
    return None


def has_text_name(name: str) -> bool:
    """Return whether `name` is like "description" or "notes"."""
    return bool(_TEXT_NAME.fullmatch(normalize_column_name(name)))


def is_question(label: str) -> bool:
    """Return whether a column's name or description is a survey's question or prompt."""
    return label.endswith("?") or bool(_PROMPT.match(label))


def has_sentences(column: Column) -> bool:
    """Return whether at least half of the cells end as sentences do."""
    values = _get_plain_values(column)
    sentence_count = sum(
        bool(_SENTENCE_END.search(value[-5:])) and _count_words(value) >= 3 and not value.istitle()
        for value in values
    )
    return bool(values) and sentence_count >= len(values) / 2


def is_prose(column: Column, min_words: float) -> bool:
    """Return whether `column` is prose. Labels are short, are no sentences, or recur."""
    if not (values := _get_plain_values(column)):
        return False
    mean_words = fmean(map(_count_words, values))
    is_varied = len(set(values)) > len(values) / 2
    return mean_words >= 20 or (is_varied and mean_words >= min_words) or has_sentences(column)


def is_unique(column: Column) -> bool:
    """Return whether all cells are non-blank and distinct."""
    seen_values = set()
    for cell in column:
        if not cell or str(cell) in seen_values:
            return False
        seen_values.add(str(cell))
    return True


def is_row_index(name: str, column: Column) -> bool:
    """Return whether `column` is the unnamed index that pandas and R write by default."""
    return name == "column 1" and any(
        all(cell == str(number) for number, cell in enumerate(column, start)) for start in (0, 1)
    )


def _get_plain_values(column: Column) -> list[str]:
    # The middle of a long text cannot change the result, and may be slow to parse.
    return [
        convert_to_plain_text(value if len(value) < 8000 else value[:6000] + value[-2000:])
        for value in column.sample_values
    ]


def _count_words(value: str) -> int:
    start = value[:400]
    return len(start.split() if start.isascii() else _WORD.findall(start))


def _count_dates(column: Column) -> int:
    """Return how many of the first 20 sampled values are dates, ambiguous or not."""
    values = column.sample_values[:20]
    try:
        return sum(map(bool, parse_dates([value[:100] for value in values])))
    except WorkbenchError:
        return len(values)


def _has_complete_dates(column: Column, name_words: str) -> bool:
    values = [value[:100] for value in column.sample_values[:20]]
    if not values or not all(map(_COMPLETE_DATE.search, values)):
        return False
    if values[0].replace(".", "", 1).isdecimal() and not _EPOCH_NAME.search(name_words):
        return False
    return _count_dates(column) > 0.8 * len(values)
