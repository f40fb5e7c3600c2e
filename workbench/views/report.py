"""One HTML file for a reader without Python: a graph, tables and their evidence."""

import base64
import hashlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from markupsafe import Markup

from workbench.core.atomic_files import write_atomic
from workbench.core.attribute_names import split_attribute_name
from workbench.core.errors import WorkbenchError
from workbench.core.formatting import format_count
from workbench.core.input_files import validate_output_path
from workbench.core.validation import OneOrMany, as_list, validate_count
from workbench.corpus import Corpus
from workbench.views.corpus_access import (
    compute_total,
    get_category_colors,
    get_unit_name,
    list_categories,
    resolve_attributes,
    suppress_warnings,
)
from workbench.views.graph_svg import describe_graph, render_graph_svg
from workbench.views.quotes import Quote, read_quote_lists
from workbench.views.rendering import get_macros
from workbench.views.table_rows import build_table_rows
from workbench.views.theme import read_assets
from workbench.views.trend_bars import build_trend_bars

_MAX_NODE_COUNT = 40


def report(
    corpus: Corpus,
    path: str | PathLike[str],
    *given: str,
    title: str | None = None,
    category: OneOrMany | None = None,
    min_count: int | None = None,
    sort: str = "g2",
    top: int = 25,
    quotes: int = 8,
) -> Path:
    """Write a page on which every row, node and link opens its trend and sentences.

    The page loads nothing. It quotes the documents, so share it as you would them.

    Parameters
    ----------
    path
        The HTML file, which is replaced atomically.
    *given
        The attributes to report on. With none, the report is about the whole corpus.
    title
        The heading of the page.
    category, min_count, sort, top
        As in `Corpus.strongest`, for each table.
    quotes
        How many observations to quote for each number. The page states their total.

    Returns
    -------
    pathlib.Path
        The file that was written.

    Raises
    ------
    WorkbenchError
        If `path` is an attribute rather than a file name, or a file that a corpus was read from.

    Examples
    --------
    >>> page = wb.report(corpus, getfixture("tmp_path") / "mary.html", "mary")
    >>> "What goes with person:mary" in page.read_text(encoding="utf-8")
    True
    """
    names, colors = resolve_attributes(corpus, given), get_category_colors(corpus)
    output_path = _validate_path(corpus, path)
    validate_count("quotes", quotes)
    filters: dict[str, Any] = {
        "category": as_list(category) or None,
        "min_count": min_count,
        "sort": sort,
    }
    tables = {"Associations" if names else "Pairs": corpus.strongest(*names, top=top, **filters)}
    if len(names) < 2:
        tables["Triples"] = corpus.strongest(*names, triples=True, top=top, **filters)
    rows = {heading: build_table_rows(table, names) for heading, table in tables.items()}
    graph = corpus.graph(*names, max_nodes=_MAX_NODE_COUNT, **filters)

    section_numbers: dict[tuple[str, ...], int] = {}

    def render_link(members: Sequence[str]) -> Markup:
        number = section_numbers.setdefault(tuple(sorted(members)), len(section_numbers))
        return Markup('href="#e{}"').format(number)

    # The first section is the one that shows before any click.
    render_link(names or next((row.members for row in next(iter(rows.values()))), ()))
    macros = get_macros("report.html")
    findings = macros.render_findings(
        graph=graph,
        svg=render_graph_svg(corpus, graph, names, colors, render_link, (720, 440)),
        graph_note=describe_graph(corpus, graph),
        tables=tables,
        rows=rows,
        sort=sort,
        unit=get_unit_name(corpus),
        colors=colors,
        render_link=render_link,
    )
    quote_lists = read_quote_lists(corpus, list(section_numbers), quotes)
    script = read_assets("files.js", "graph_export.js", "graph.js", "report.js")
    default_title = f"What goes with {' and '.join(names)}" if names else "What occurs with what"
    page = macros.render_page(
        title=title or default_title,
        scope=_describe_scope(corpus),
        findings=findings,
        sections=[
            _build_section(corpus, *item) for item in zip(section_numbers, quote_lists, strict=True)
        ],
        unit=get_unit_name(corpus),
        colors=colors,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    output_path.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(output_path, page.encode(errors="replace"))
    return output_path


def _validate_path(corpus: Corpus, path: str | PathLike[str]) -> Path:
    """Return `path` expanded, unless it is an input file or an attribute passed in its position."""
    if isinstance(path, str) and Path(path).suffix.lower() not in (".html", ".htm"):
        category, value = split_attribute_name(path.lower())
        is_full_name = value and category in map(str.lower, list_categories(corpus))
        if is_full_name or path.lower() in corpus.vocabulary.values:
            raise WorkbenchError(
                f"The path is missing: {path!r} is an attribute. "
                f"Write wb.report(corpus, 'report.html', {path!r})."
            )
    output_path = Path(path).expanduser()
    validate_output_path(output_path)
    return output_path


def _describe_scope(corpus: Corpus) -> str:
    """Return sentences that state what was counted, and what was not."""
    resources, unit = corpus.resources, get_unit_name(corpus)
    read_count, dates = int((resources["status"] == "ok").sum()), resources["date"].dropna()
    scope = format_count(corpus.count(), unit)
    if unit != "resource":
        scope += f" in {format_count(read_count, 'resource')}"
    scope += f", from {dates.min().date()} to {dates.max().date()}." if len(dates) else "."
    if read_count < len(resources):
        scope += f" Not read, and so not counted: {len(resources) - read_count:,} more."
    return f"{scope} After {', '.join(corpus.steps)}." if corpus.steps else scope


def _build_section(corpus: Corpus, names: tuple[str, ...], quotes: list[Quote]) -> dict[str, Any]:
    """Return the total, trend and quotes of the set `names`."""
    total = compute_total(corpus, names)
    with suppress_warnings():
        trend = corpus.trend(*names)
    return {
        "names": names,
        "total": total,
        "bars": build_trend_bars(trend, trend.attrs["values"]),
        "trend_note": trend.attrs["note"],
        "quotes": quotes,
    }
