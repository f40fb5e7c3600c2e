"""Pictures of ranked tables and crosstabs."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from workbench.core.attribute_names import split_attribute_name
from workbench.core.errors import WorkbenchError
from workbench.core.formatting import format_count
from workbench.core.validation import validate_count
from workbench.corpus import Corpus
from workbench.views.corpus_access import (
    get_category_colors,
    get_unit_name,
    resolve_attributes,
    validate_corpus,
)
from workbench.views.markup import truncate_label
from workbench.views.plots.figure import DEFAULT_COLOR, MUTED_COLOR, add_legend, create_figure
from workbench.views.rendering import format_number
from workbench.views.table_rows import build_table_rows
from workbench.views.theme import SCORE_LABELS

_MAX_ROW_COUNT = 100
_SIGNIFICANCE_LEVEL = 0.05
_ODDS_RATIO_COLUMNS = ["attribute", "odds_ratio", "ci_low", "ci_high", "q_value"]


def plot_associations(
    corpus: Corpus, *given: str, sort: str = "g2", top: int = 15, **keywords: Any
) -> Figure:
    """Draw `Corpus.strongest` as bars, labelled with their counts.

    Parameters
    ----------
    *given, sort, top, **keywords
        The arguments of `Corpus.strongest`.

    Returns
    -------
    matplotlib.figure.Figure
        The label of a set with a field counts resources.

    Examples
    --------
    >>> figure = wb.plot_associations(corpus, "mary", sort="count", top=2)
    >>> [bar.get_width() for bar in figure.axes[0].patches] == [2, 1]
    True
    """
    names, colors = resolve_attributes(corpus, given), get_category_colors(corpus)
    table = corpus.strongest(*names, sort=sort, top=top, **keywords)
    rows, unit = build_table_rows(table, names), get_unit_name(corpus)
    if all(len(row.names) == 1 for row in rows):
        split_names = [split_attribute_name(row.names[0]) for row in rows]
        categories = [category for category, _ in split_names]
        labels = [truncate_label(value, 40) for _, value in split_names]
    else:
        categories = []
        labels = [" + ".join(truncate_label(name, 30) for name in row.names) for row in rows]
    count_labels = [
        format_count(row.cells["resources"], "resource")
        if row.is_scored_over_resources and sort != "count"
        else format_count(row.cells["count"], unit)
        for row in rows
    ]
    title = f"What goes with {' and '.join(names)}" if names else "The strongest associations"
    with create_figure(760, 130 + 22 * len(rows), title, table.attrs["note"]) as (figure, axes):
        bar_colors = [colors[category] for category in categories] or DEFAULT_COLOR
        bars = axes.barh(range(len(rows)), table[sort], height=0.72, color=bar_colors)
        axes.bar_label(bars, count_labels, padding=4, color=MUTED_COLOR, size=8)
        axes.set_yticks(range(len(rows)), labels)
        axes.tick_params(axis="y", length=0)
        axes.margins(x=0.25, y=0.01)
        axes.invert_yaxis()
        axes.set_xlabel(SCORE_LABELS.get(sort, sort))
        add_legend(axes, {category: colors[category] for category in categories})
    return figure


def plot_crosstab(
    corpus: Corpus, rows: str, columns: str, *, values: str | None = None, top: int | None = 15
) -> Figure:
    """Draw `Corpus.crosstab` as a heat map.

    Parameters
    ----------
    rows, columns, values, top
        The arguments of `Corpus.crosstab`. By default, a cell counts resources if either category
        is a field, and observations otherwise.

    Returns
    -------
    matplotlib.figure.Figure
        Its title names the unit.

    Raises
    ------
    WorkbenchError
        If there are more than 100 rows or columns.

    Examples
    --------
    >>> figure = wb.plot_crosstab(corpus, "person", "company")
    >>> [label.get_text() for label in figure.axes[0].get_yticklabels()]
    ['john', 'mary', 'bob']
    """
    table = validate_corpus(corpus).crosstab(rows, columns, values=values, top=top)
    values = str(table.attrs["values"])
    cells, (row_count, column_count) = table.to_numpy(), table.shape
    if max(table.shape) > _MAX_ROW_COUNT:
        raise WorkbenchError(
            f"{row_count:,} by {column_count:,} cells are too many to read. "
            f"Pass top={_MAX_ROW_COUNT}."
        )
    count_labels = {"count": f"{get_unit_name(corpus)}s", "resources": "resources"}
    title = f"{table.index.name} by {table.columns.name}: {(SCORE_LABELS | count_labels)[values]}"
    note = f"At most {top} of each: those that meet most often." if top in table.shape else ""
    width, height = max(250 + 46 * column_count, 460), 190 + 26 * row_count
    with create_figure(width, height, title, note) as (figure, axes):
        limit = np.abs(np.nan_to_num(cells)).max(initial=0) or 1
        is_blank = cells == 0 if values in count_labels else np.isnan(cells)
        masked_cells = np.ma.masked_where(is_blank, cells)
        axes.pcolormesh(masked_cells, cmap="RdBu", vmin=-limit, vmax=limit, ec="white", lw=1)
        for row, column in np.argwhere(~is_blank):
            value = cells[row, column].item()
            color = "white" if abs(value) > 0.6 * limit else "black"
            label = format_number(value)
            axes.text(column + 0.5, row + 0.5, label, ha="center", va="center", c=color, size=8)
        row_labels, column_labels = (
            [truncate_label(name, 28) for name in axis] for axis in table.axes
        )
        rotation: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(np.arange(column_count) + 0.5, column_labels, **rotation)
        axes.set_yticks(np.arange(row_count) + 0.5, row_labels)
        axes.set_facecolor("#f6f7f8")
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure


def plot_odds_ratios(
    source: Corpus | pd.DataFrame, target: str | None = None, *, top: int = 15, **keywords: Any
) -> Figure:
    """Draw odds ratios and their 95% intervals as a forest plot.

    Parameters
    ----------
    source
        The frame of `Corpus.compute_odds_ratios`, or a corpus.
    target, **keywords
        For a corpus, the arguments of `Corpus.compute_odds_ratios`.
    top
        The number of leading rows to draw.

    Returns
    -------
    matplotlib.figure.Figure
        A marker is hollow if its q-value is 0.05 or more. An infinite or zero ratio is a triangle
        at the edge.

    Raises
    ------
    WorkbenchError
        If a corpus has no `target`, or a frame has one or lacks a column.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = [("Ice.", "fall")] * 6 + [("A blade.", "cut")] * 4 + [("A door.", "cut")] * 4
    >>> reports = ingest(pd.DataFrame(rows, columns=["text", "event"]))
    >>> wb.plot_odds_ratios(reports, "event:fall", top=1).axes[0].get_yticklabels()[0].get_text()
    'noun:ice'
    """
    table = _get_odds_ratios(source, target, keywords)[: validate_count("top", top)]
    estimates = table[["ci_low", "odds_ratio", "ci_high"]].to_numpy(float)
    drawable = np.append(estimates[np.isfinite(estimates) & (estimates > 0)], 1)
    limits = drawable.min() / 1.5, drawable.max() * 1.5
    title = f"Odds ratios for {table.attrs['target']}" if "target" in table.attrs else "Odds ratios"
    note = f"{table.attrs.get('note', '')} Lines are 95% intervals; hollow markers have q ≥ 0.05."
    with create_figure(820, 130 + 22 * len(table), title, note) as (figure, axes):
        for index, (lower, ratio, upper) in enumerate(np.clip(estimates, *limits)):
            color = DEFAULT_COLOR if ratio >= 1 else "#d64541"
            marker = {limits[0]: "<", limits[1]: ">"}.get(ratio, "o")
            fill_color = color if table["q_value"].iloc[index] < _SIGNIFICANCE_LEVEL else "white"
            axes.hlines(index, lower, upper, color=color)
            axes.plot(ratio, index, marker, color=color, mfc=fill_color, clip_on=False)
        if len(table):
            axes.axvline(1, color=MUTED_COLOR, lw=0.8, ls="--")
            axes.set(xscale="log", xlim=limits, ylim=(len(table) - 0.5, -0.5), xlabel="odds ratio")
            multiples = (1, 2, 5) if limits[1] / limits[0] < 1000 else (1,)
            axes.xaxis.set_major_locator(LogLocator(subs=multiples))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter(NullFormatter())
            labels = [truncate_label(name, 40) for name in table["attribute"]]
            axes.set_yticks(range(len(table)), labels)
            axes.tick_params(axis="y", length=0)
        if len(table) and "summary" in table:
            summary_axis = axes.secondary_yaxis("right")
            summary_axis.set_ticks(range(len(table)), table["summary"], color=MUTED_COLOR, size=8)
            summary_axis.tick_params(length=0)
    return figure


def _get_odds_ratios(
    source: Corpus | pd.DataFrame, target: str | None, keywords: dict[str, Any]
) -> pd.DataFrame:
    if not isinstance(source, pd.DataFrame):
        if target is None:
            raise WorkbenchError("plot_odds_ratios needs a target, such as 'degree:fatal'.")
        return validate_corpus(source).compute_odds_ratios(target, **keywords)
    if target or keywords:
        raise WorkbenchError("A target and its keywords apply to a corpus, not to a frame.")
    if missing_columns := [column for column in _ODDS_RATIO_COLUMNS if column not in source]:
        raise WorkbenchError(
            f"The frame lacks {', '.join(missing_columns)}. Pass that of compute_odds_ratios."
        )
    return source
