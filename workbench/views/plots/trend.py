"""A picture of counts over time, or over the course of a text."""

from itertools import cycle, islice
from typing import Literal

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from workbench.core.attribute_names import split_attribute_name
from workbench.core.validation import validate_choice
from workbench.corpus import Corpus
from workbench.views.corpus_access import get_unit_name, resolve_attributes
from workbench.views.plots.figure import DEFAULT_COLOR, add_legend, create_figure
from workbench.views.theme import PALETTE
from workbench.views.trend_bars import format_period

_MARKERS = "os^Dv"
_MAX_TICK_COUNT = 8


def plot_trend(
    corpus: Corpus,
    *attributes: str,
    by: str | None = None,
    freq: str | None = None,
    top: int = 6,
    values: Literal["count", "resources", "share"] | None = None,
) -> Figure:
    """Draw `Corpus.trend` as bars or, `by` a category, as a line for each attribute.

    Parameters
    ----------
    *attributes, by, freq, top
        The arguments of `Corpus.trend`.
    values
        The column to draw. The default is ``"resources"`` for a set with a field, and ``"count"``
        otherwise. If periods differ in their amount of text, ``"share"`` is comparable.

    Returns
    -------
    matplotlib.figure.Figure
        A period without documents is a gap in a line.

    Examples
    --------
    >>> notes = [Document("a", "Ice.", date="2024-01-09"), Document("b", "Sun.", date="2024-03-01")]
    >>> figure = wb.plot_trend(ingest(notes), "ice", freq="month")
    >>> [bar.get_height() for bar in figure.axes[0].patches] == [1, 0, 0]
    True
    """
    names = resolve_attributes(corpus, attributes)
    table = corpus.trend(*names, by=by, freq=freq, top=top)
    column = values or table.attrs["values"]
    validate_choice("values", column, ("count", "resources", "share"))
    units = f"{get_unit_name(corpus)}s"
    is_by_position = table.attrs["freq"] == "position"
    title = " and ".join(names) or f"All {units}"
    title += " by position" if is_by_position else " over time"
    title += f", by {by}" if by else ""
    periods = table["period"].drop_duplicates().tolist()
    with create_figure(760, 340, title, table.attrs["note"]) as (figure, axes):
        if by is None:
            axes.bar(range(len(table)), table[column], color=DEFAULT_COLOR)
        else:
            _draw_series(axes, table, column)
        ticks = range(0, len(periods), len(periods) // _MAX_TICK_COUNT + 1)
        labels = [
            f"{periods[tick]}%"
            if is_by_position
            else format_period(periods[tick], table.attrs["freq"])
            for tick in ticks
        ]
        axes.set_xticks(ticks, labels)
        share_label = f"share of {'resources' if table.attrs['values'] == 'resources' else units}"
        axes.set_ylabel({"count": units, "resources": "resources", "share": share_label}[column])
        axes.set_ylim(bottom=0)
        if column == "share":
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        else:
            axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    return figure


def _draw_series(axes: Axes, table: pd.DataFrame, column: str) -> None:
    """Draw a line per attribute. Once the palette is exhausted, the marker changes."""
    values = table[column].where(table["observations"] > 0)
    series = values.groupby(table["attribute"], sort=False)
    styles = cycle((color, marker) for marker in _MARKERS for color in PALETTE)
    colors, markers = {}, []
    for (name, points), (color, marker) in zip(series, islice(styles, len(series)), strict=True):
        axes.plot(points.to_numpy(float), marker=marker, ms=3.5, color=color)
        colors[split_attribute_name(name)[1]] = color
        markers.append(marker)
    add_legend(axes, colors, marker=markers)
