"""Regular expressions as an extractor: the built-in patterns, or user-defined ones."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex

from workbench.core.arrays import BoolArray
from workbench.core.errors import WorkbenchError
from workbench.core.fields import format_field_attribute
from workbench.extractors.base import (
    AttributeSpan,
    ExtractionError,
    Matches,
    collect_matches,
    resolve_overlaps,
    trim_span,
)
from workbench.extractors.builtin_matching import find_builtin_matches
from workbench.nlp.batch import Batch

#: The CPU time that one pattern may use on a batch is the sum of these two terms.
REGEX_TIMEOUT_SECONDS = 2.0
REGEX_TIMEOUT_SECONDS_PER_CHARACTER = 5e-6

_INLINE_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}


@dataclass(frozen=True)
class Pattern:
    r"""A regular expression whose matches are attributes of one category.

    Parameters
    ----------
    category
        The category of every match.
    regex
        In Python's syntax, so case matters unless it starts with ``(?i)``. It is run on each
        paragraph.
    value
        The value, in which ``\1`` or ``\g<name>`` stands for a group. By default, the match.

    Raises
    ------
    WorkbenchError
        If `regex` does not compile, or `value` refers to a group that it lacks.

    Examples
    --------
    >>> Pattern("height", r"(\d+) ?(?:ft|feet)", r"\1 ft").category
    'height'
    """

    category: str
    regex: str
    value: str | None = None

    def __post_init__(self) -> None:
        if compiled := isinstance(self.regex, re.Pattern | regex.Pattern) and self.regex:
            flags = "".join(name for name, flag in _INLINE_FLAGS.items() if compiled.flags & flag)
            object.__setattr__(self, "regex", (flags and f"(?{flags})") + compiled.pattern)
        value = "\\g<0>" if self.value is None else self.value
        arguments = self.category, self.regex, value
        if not all(isinstance(argument, str) and argument.strip() for argument in arguments):
            raise WorkbenchError(
                f"A pattern needs a category, a regex and optionally a value, all text: {self}"
            )
        if re.search("[\0-\b]", self.regex + value):
            raise WorkbenchError(
                f"RegexExtractor: the {self.category} pattern has lost a backslash, as \\b and \\1 "
                "do in an ordinary string. Write r'...' in Python, or 'single quotes' in TOML."
            )
        try:
            compiled = regex.compile(self.regex)
        except (regex.error, RecursionError, OverflowError) as error:
            raise WorkbenchError(
                f"RegexExtractor: {self._description} is not valid: {error}"
            ) from None
        # Validate `value` by expanding it on an empty match that has the same groups.
        names = {number: f"?P<{name}>" for name, number in compiled.groupindex.items()}
        groups = "".join(f"({names.get(n + 1, '')})" for n in range(compiled.groups))
        try:
            regex.match(groups, "").expand(value)
        except (regex.error, IndexError) as error:
            raise WorkbenchError(
                f"RegexExtractor: the value '{self.value}' does not fit "
                f"{self._description}: {error}"
            ) from None

    @property
    def _description(self) -> str:
        return f"the {self.category} pattern '{self.regex}'"

    def find_spans(self, batch: Batch) -> Iterator[AttributeSpan]:
        """Yield the matches in each paragraph. Raise `ExtractionError` if the search times out."""
        search = regex.compile(self.regex).finditer
        timeout = REGEX_TIMEOUT_SECONDS + REGEX_TIMEOUT_SECONDS_PER_CHARACTER * len(batch.text)
        deadline = time.process_time() + timeout
        names: dict[tuple, str | None] = {}
        for start, end in zip(*(offsets.tolist() for offsets in batch.paragraphs), strict=True):
            text = batch.text[start:end]
            try:
                matches = list(search(text, timeout=max(deadline - time.process_time(), 1e-6)))
            except TimeoutError, MemoryError:
                raise ExtractionError(
                    batch.get_text_indices(np.array([start])).item(),
                    f"{self._description} was stopped because it backtracks without end. Look "
                    "for nested quantifiers, such as (a+)+, or for alternatives that overlap.",
                ) from None
            for match in matches:
                if (key := (match[0], match.groups())) not in names:
                    value = match[0] if self.value is None else match.expand(self.value)
                    names[key] = format_field_attribute(self.category, value)
                if (name := names[key]) and (span := trim_span(text, *match.span())):
                    yield start + span[0], start + span[1], name


type Patterns = Mapping[str, Any] | Iterable[Pattern | tuple]


def coerce_patterns(patterns: Patterns) -> tuple[Pattern, ...]:
    """Return the patterns of ``{category: regex}``, or of a list of patterns or their arguments."""
    if isinstance(patterns, Mapping):
        patterns = [
            (category, *arguments) if isinstance(arguments, tuple) else (category, arguments)
            for category, definitions in patterns.items()
            for arguments in (definitions if isinstance(definitions, list) else [definitions])
        ]
    patterns = [patterns] if isinstance(patterns, Pattern | str) else list(patterns)
    for pattern in patterns:
        if not isinstance(pattern, Pattern) and not (
            isinstance(pattern, tuple | list) and len(pattern) in (2, 3)
        ):
            raise WorkbenchError(
                f"{pattern!r} is not a pattern. Pass (category, regex) or (category, regex, value)."
            )
    return tuple(
        pattern if isinstance(pattern, Pattern) else Pattern(*pattern) for pattern in patterns
    )


@dataclass(frozen=True, init=False)
class RegexExtractor:
    r"""Finds the built-in patterns, or your own.

    The built-in categories are ``date``, ``email``, ``phone``, ``url``, ``geocoordinate``,
    ``hashtag`` and ``mention``.

    Parameters
    ----------
    patterns
        Your own patterns, in place of the built-in ones: ``{category: regex}``, or a list of
        `Pattern` or of ``(category, regex, value)``. Where two overlap, the earlier one wins.
    day_first
        Read ``03/04/2021`` as 3 April instead of March 4. A date that is valid in only one order
        is read in that order.

    Examples
    --------
    >>> from workbench.templates.template import Template
    >>> heights = RegexExtractor([("height", r"(\d+) ?(?:ft|feet)", r"\1 ft")])
    >>> template = Template("falls", [heights, RegexExtractor(day_first=True)])
    >>> template.extract("He fell 12 feet on 03/04/2021.")["attribute"].tolist()
    ['height:12 ft', 'date:2021-04-03']
    """

    patterns: tuple[Pattern, ...] | None
    day_first: bool

    def __init__(self, patterns: Patterns | None = None, *, day_first: bool = False) -> None:
        object.__setattr__(
            self, "patterns", None if patterns is None else coerce_patterns(patterns)
        )
        object.__setattr__(self, "day_first", day_first and patterns is None)
        if day_first not in (True, False):
            raise WorkbenchError(f"day_first is true or false, not {day_first!r}.")

    @property
    def name(self) -> str:
        """``"regex"`` for the built-in patterns, and ``"patterns"`` for user-defined ones."""
        return "regex" if self.patterns is None else "patterns"

    def find_matches(self, batch: Batch, claimed_mask: BoolArray) -> Matches:
        """Return the matches in `batch.text`, outside the code points in `claimed_mask`."""
        if self.patterns is None:
            spans = find_builtin_matches(batch, self.day_first)
        else:
            spans = (span for pattern in self.patterns for span in pattern.find_spans(batch))
        return resolve_overlaps(collect_matches(spans), batch, claimed_mask)
