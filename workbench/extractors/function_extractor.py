"""An adapter that makes any Python function an extractor."""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from workbench.core.arrays import BoolArray
from workbench.core.errors import WorkbenchError, format_error
from workbench.core.fields import format_field_attribute, replace_surrogates
from workbench.extractors.base import (
    AttributeSpan,
    ExtractionError,
    Extractor,
    Matches,
    collect_matches,
    resolve_overlaps,
    trim_span,
)
from workbench.nlp.batch import Batch

type SpanFunction = Callable[[str], Iterable[tuple[int, int, str, Any]] | None]


@dataclass(frozen=True)
class FunctionExtractor:
    """Calls `function` on each text, and validates its ``(start, end, category, value)`` spans."""

    function: SpanFunction

    @property
    def name(self) -> str:
        """The function's name."""
        function = getattr(self.function, "func", self.function)  # functools.partial
        return getattr(function, "__name__", type(function).__name__)

    def find_matches(self, batch: Batch, claimed_mask: BoolArray) -> Matches:
        """Return the unclaimed matches. Of two that overlap, the one returned first wins."""
        text_spans = zip(batch.starts.tolist(), batch.ends.tolist(), strict=True)
        spans: list[AttributeSpan] = []
        for text_index, (start, end) in enumerate(text_spans):
            try:
                if start < end:
                    spans += self._iter_spans(batch.text[start:end], start)
            except Exception as error:
                raise ExtractionError(text_index, format_error(error)) from error
        return resolve_overlaps(collect_matches(spans), batch, claimed_mask)

    def _iter_spans(self, text: str, offset: int) -> Iterator[AttributeSpan]:
        raw_spans = self.function(text)
        for span in () if raw_spans is None else raw_spans:
            try:
                start, end, category, value = span
                start, end = operator.index(start), operator.index(end)
            except TypeError, ValueError:
                raise WorkbenchError(
                    f"it returned {span!r:.80}, not (start, end, category, value)"
                ) from None
            if not 0 <= start <= end <= len(text):
                raise WorkbenchError(
                    f"the span {start}:{end} is outside the text, which has {len(text)} characters"
                )
            if not isinstance(category, str) or not category.strip():
                raise WorkbenchError(f"it returned {category!r:.80} as a category")
            name = format_field_attribute(category, "" if value is None else str(value))
            if name and (trimmed := trim_span(text, start, end)):
                yield offset + trimmed[0], offset + trimmed[1], replace_surrogates(name)


def coerce_extractor(value: Any) -> Extractor:
    """Return `value` if it is an extractor, or wrap it if it is a function.

    Raises
    ------
    WorkbenchError
        If `value` is a class, or is not callable.
    """
    if isinstance(value, type):
        raise WorkbenchError(f"An extractor is an instance: write {value.__name__}(...).")
    if hasattr(value, "find_matches") and hasattr(value, "name"):
        return value
    if callable(value):
        return FunctionExtractor(value)
    raise WorkbenchError(
        f"{value!r:.80} is not an extractor. Pass a NamelistExtractor, RegexExtractor, "
        "EntityExtractor, WordNetExtractor or SpacyExtractor, or a function of a text."
    )
