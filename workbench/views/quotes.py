"""Rows of evidence as excerpts with spans, ready to be highlighted."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench.core.attribute_names import split_attribute_name
from workbench.core.document import Span
from workbench.corpus import Corpus
from workbench.index.derivation import select_rows
from workbench.views.markup import build_excerpt


class Quote(NamedTuple):
    """One observation, cut to the words around its spans if it is long."""

    text: str
    spans: list[Span]
    is_excerpt: bool
    resource: str
    segment: int | None
    source_label: str
    #: The query's attributes that have no span, such as fields. Without a text, all attributes.
    unlocated_names: list[str]


def build_quotes(evidence: pd.DataFrame, attributes: Sequence[str]) -> list[Quote]:
    """Convert the result of ``evidence(*attributes, spans=True)``.

    Only the spans of `attributes` are retained, or all spans if `attributes` is empty.
    """
    return [_build_quote(*_index_spans(row), attributes) for row in evidence.itertuples()]


def read_quote_lists(
    corpus: Corpus, attribute_sets: Sequence[Sequence[str]], quote_count: int
) -> list[list[Quote]]:
    """Return the first `quote_count` quotes of each set, reading each document only once."""
    row_lists = [
        corpus.incidence.find_rows(corpus.vocabulary.get_codes(attributes))[:quote_count]
        for attributes in attribute_sets
    ]
    row_mask = np.zeros(len(corpus.incidence), bool)
    row_mask[np.concatenate(row_lists)] = True
    evidence = select_rows(corpus, row_mask, "quotes").evidence(spans=True)
    records = dict(
        zip(
            np.flatnonzero(row_mask).tolist(), map(_index_spans, evidence.itertuples()), strict=True
        )
    )
    return [
        [_build_quote(*records[row], attributes) for row in rows.tolist()]
        for rows, attributes in zip(row_lists, attribute_sets, strict=True)
    ]


def format_source(row: Any) -> str:
    """Return the date, title and id of the resource that `row` describes."""
    date = None if pd.isna(row.date) else row.date.date().isoformat()
    parts = [str(part) for part in (date, row.title, row.resource) if pd.notna(part)]
    return " · ".join(dict.fromkeys(parts))


def _index_spans(row: Any) -> tuple[Any, dict[tuple[str, str], list[Span]]]:
    """Return `row` of the evidence, with its spans by category and value."""
    spans_by_attribute = defaultdict(list)
    for span in row.spans:
        spans_by_attribute[span.category, span.value].append(span)
    return row, spans_by_attribute


def _build_quote(
    row: Any, spans_by_attribute: dict[tuple[str, str], list[Span]], attributes: Sequence[str]
) -> Quote:
    spans, unlocated_names = row.spans, row.unplaced
    if attributes:
        keys = map(split_attribute_name, attributes)
        spans = sorted(span for key in keys for span in spans_by_attribute.get(key, ()))
    if attributes and row.text:
        unlocated_names = [name for name in unlocated_names if name in attributes]
    excerpt, spans = build_excerpt(row.text, spans)
    segment = None if pd.isna(row.segment) else int(row.segment)
    is_excerpt = excerpt != row.text
    return Quote(
        excerpt, spans, is_excerpt, row.resource, segment, format_source(row), unlocated_names
    )
