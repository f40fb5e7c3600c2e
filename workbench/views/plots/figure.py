"""The figure, style, title and legend that all plots share."""

import io
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from workbench.views.markup import truncate_label

MUTED_COLOR = "#5f6975"
DEFAULT_COLOR = "#4f86d9"
_DPI = 96
_STYLE: dict[Any, Any] = {
    # Otherwise "$5 and $7" would be typeset as a formula.
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.edgecolor": "#c5cad1",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


class NotebookFigure(Figure):
    """A matplotlib figure that displays in a notebook without pyplot and its global state."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=1.5 * _DPI)
        return buffer.getvalue(), {"width": round(self.get_figwidth() * _DPI)}


@contextmanager
def create_figure(
    width: float, height: float, title: str, note: str
) -> Iterator[tuple[Figure, Axes]]:
    """Yield a figure of `width` by `height` pixels. The style applies only within the block."""
    with matplotlib.style.context(["default", _STYLE]):
        size_inches = width / _DPI, height / _DPI
        figure = NotebookFigure(figsize=size_inches, dpi=_DPI, layout="constrained")
        axes = figure.add_subplot()
        title = truncate_label(title, int(width / 9))
        figure.suptitle(title, x=0.01, ha="left", size=11, weight="bold")
        yield figure, axes
        if not (axes.texts or axes.patches or axes.lines):
            axes.set_axis_off()
            axes.text(0.5, 0.5, "Nothing to draw.", ha="center", transform=axes.transAxes)
        if note:
            wrapped_note = textwrap.fill(truncate_label(note, 600), int(width / 6.2))
            figure.supxlabel(wrapped_note, x=0.01, ha="left", size=8, color=MUTED_COLOR)


def add_legend(axes: Axes, colors: Mapping[str, str], **line_styles: list[Any]) -> None:
    """Add a legend above `axes`. Each of `line_styles` lists a `Line2D` property per label."""
    if not colors:
        return
    handles = [Line2D([], [], marker="o", ls="", color=color) for color in colors.values()]
    for name, values in line_styles.items():
        for handle, value in zip(handles, values, strict=True):
            handle.set(**{name: value})
    labels = [truncate_label(label, 28) for label in colors]
    axes.legend(
        handles,
        labels,
        ncols=104 // (max(map(len, labels)) + 6),
        loc="lower right",
        bbox_to_anchor=(1, 1),
        borderpad=0,
        handletextpad=0,
        columnspacing=1,
    )
