"""The panel with the trend and the sentences, concordance or document of the selection."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from workbench.views.corpus_access import Total, compute_total
from workbench.views.explorer.document_reader import read_document_window
from workbench.views.explorer.queries import ViewQueries
from workbench.views.quotes import build_quotes
from workbench.views.rendering import get_macros
from workbench.views.trend_bars import build_trend_bars

_QUOTES_PER_PAGE = 8
_LINES_PER_PAGE = 50


class Page(NamedTuple):
    """The position of a page of evidence."""

    number: int
    offset: int
    row_count: int
    has_next: bool


def render_evidence_panel(queries: ViewQueries, colors: Mapping[str, str]) -> str:
    """Render the evidence for ``queries.selected_attributes``."""
    macros, names = get_macros("explorer/evidence.html"), queries.selected_attributes
    evidence_state = queries.state.evidence
    if evidence_state.document:
        corpus = queries.evaluate_expression(queries.evidence_corpus)
        window = read_document_window(corpus, evidence_state.document, names)
        return macros.render_document(queries, window, colors)

    total = compute_total(queries.evaluate_expression(queries.period_corpus), names)
    trend = queries.evaluate_expression(queries.trend)
    bars = build_trend_bars(
        trend, "share" if evidence_state.measure == "share" else trend.attrs["values"]
    )
    if queries.is_concordance:
        rows, page = _read_concordance_page(queries)
        items: list = rows.astype(object).where(rows.notna(), None).to_dict("records")
    else:
        rows, page = _read_sentence_page(queries, total)
        items = build_quotes(rows, names)
    return macros.render_evidence(queries, total, bars, trend.attrs["note"], items, page, colors)


def _read_sentence_page(queries: ViewQueries, total: Total) -> tuple[pd.DataFrame, Page]:
    last_number = max(total.observation_count - 1, 0) // _QUOTES_PER_PAGE
    number = min(max(queries.state.evidence.page, 0), last_number)
    offset = number * _QUOTES_PER_PAGE
    expression = queries.evidence.replace_keywords(top=_QUOTES_PER_PAGE, offset=offset, spans=True)
    rows = queries.evaluate_expression(expression, use_cache=False)
    return rows, Page(number, offset, len(rows), number < last_number)


def _read_concordance_page(queries: ViewQueries) -> tuple[pd.DataFrame, Page]:
    number = max(queries.state.evidence.page, 0)
    offset = number * _LINES_PER_PAGE
    # The total is unknown without reading every text, so one extra line reveals a next page.
    expression = queries.evidence.replace_keywords(top=_LINES_PER_PAGE + 1, offset=offset)
    rows = queries.evaluate_expression(expression)
    has_next, rows = len(rows) > _LINES_PER_PAGE, rows[:_LINES_PER_PAGE]
    return rows, Page(number, offset, len(rows), has_next)
