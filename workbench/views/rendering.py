"""The macros of the views' HTML templates, with the filters and globals that they use."""

import json
import math
from typing import Any

from markupsafe import Markup

from workbench.core.attribute_names import split_attribute_name
from workbench.core.rendering import ENVIRONMENT
from workbench.views.markup import ROOT_CLASSES, highlight_attributes, truncate_label
from workbench.views.theme import SCORE_LABELS, read_assets


def get_macros(file_name: str) -> Any:
    """Return the macros of the template `file_name` in assets/, as functions that return Markup."""
    return ENVIRONMENT.get_template(f"views/assets/{file_name}").module


def format_number(value: float) -> str:
    """Round a count or a score for display.

    >>> [format_number(value) for value in (7, 12345.6, 54.32, -0.5, math.inf)]
    ['7', '12,346', '54.3', '-0.50', '∞']
    """
    if not math.isfinite(value):
        return "∞" if value > 0 else "–"
    if isinstance(value, int) or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"


def format_percentage(share: float) -> str:
    """Format a share with at least two significant digits.

    >>> format_percentage(0.785), format_percentage(0.00123)
    ('78%', '0.12%')
    """
    return f"{share:.0%}" if share >= 0.095 else f"{float(f'{100 * share:.2g}'):g}%"


ENVIRONMENT.filters.update(
    format_json=json.dumps,
    format_number=format_number,
    format_percentage=format_percentage,
    split_attribute_name=split_attribute_name,
    truncate_label=truncate_label,
)
ENVIRONMENT.globals.update(
    ROOT_CLASSES=ROOT_CLASSES,
    SCORE_LABELS=SCORE_LABELS,
    highlight_attributes=highlight_attributes,
    include_assets=lambda *file_names: Markup(read_assets(*file_names)),
)
