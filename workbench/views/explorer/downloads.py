"""The explorer's tables as CSV downloads."""

import re
from collections.abc import Iterable

import pandas as pd

from workbench.core.errors import WorkbenchError
from workbench.views.explorer.derivation import SWITCH_LIST_METHODS, build_switch_list
from workbench.views.explorer.overview import Overview
from workbench.views.explorer.queries import ViewQueries
from workbench.views.protocol.widget import Download
from workbench.writers import to_csv

#: The data rows that a spreadsheet holds.
MAX_ROW_COUNT = 1_048_575


def compute_all_rows(queries: ViewQueries) -> pd.DataFrame:
    """Return the current table without its row limit, at the minimum count that it used."""
    table = queries.table.replace_keywords(top=None)
    if table.method == "strongest":
        min_count = queries.evaluate_expression(queries.table).attrs["min_count"]
        table = table.replace_keywords(min_count=min_count)
    return queries.evaluate_expression(table, use_cache=False)


def build_download(queries: ViewQueries, table_name: str) -> Download:
    """Return the CSV of ``"table"``, ``"evidence"``, or the list behind a switch of that name."""
    if table_name in SWITCH_LIST_METHODS:
        table = queries.evaluate_expression(build_switch_list(queries.query, table_name))
        return _encode_table(table, [SWITCH_LIST_METHODS[table_name].removeprefix("find_")])
    if table_name == "evidence":
        return _build_evidence_download(queries)
    if queries.state.tab == "overview":
        return _encode_table(Overview(queries).build_frame(), ["overview"])
    table = compute_all_rows(queries)
    _validate_row_count(len(table), "Raise the minimum count", "explorer.all_rows()")
    kind = "triples" if "c" in table else "pairs" if "b" in table else "associations"
    kind = kind if queries.table.method == "strongest" else queries.state.tab
    return _encode_table(table, [kind, *queries.query.attributes])


def _build_evidence_download(queries: ViewQueries) -> Download:
    if position := queries.state.evidence.document:
        expression, name_parts = queries.document, ["document", position.resource]
    else:
        names = queries.selected_attributes
        row_count = queries.evaluate_expression(queries.period_corpus).count(*names)
        _validate_row_count(row_count, "Choose a period", "explorer.corpus.evidence(...)")
        expression = queries.evidence
        name_parts = ["concordance" if queries.is_concordance else "evidence", *names]
    assert expression is not None
    return _encode_table(queries.evaluate_expression(expression, use_cache=False), name_parts)


def _validate_row_count(row_count: int, advice: str, frame_code: str) -> None:
    if row_count > MAX_ROW_COUNT:
        raise WorkbenchError(
            f"{row_count:,} rows are more than a spreadsheet holds. {advice}, or write them from "
            f"Python: wb.to_csv({frame_code}, 'rows.csv')."
        )


def _encode_table(table: pd.DataFrame, name_parts: Iterable[str]) -> Download:
    stem = "-".join(re.findall(r"\w+", " ".join(name_parts)))[:80]
    return Download(f"{stem}.csv", str(to_csv(table)).encode())
