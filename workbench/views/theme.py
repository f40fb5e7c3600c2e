"""The colors, labels and static assets that all views share."""

from collections.abc import Iterable
from importlib.resources import files
from itertools import cycle

#: The heading of each column that a table can be ranked by.
SCORE_LABELS = {
    "g2": "G²",
    "count": "Count",
    "resources": "Resources",
    "log_dice": "logDice",
    "npmi": "NPMI",
    "lift": "Lift",
    "confidence": "Confidence",
    "jaccard": "Jaccard",
}

# Middle tones, which are visible on white and on black. Text is never set in them.
PALETTE = (
    *("#e8752a", "#d6457f", "#14a3a3", "#d9ae14", "#4cc3f0", "#96522f", "#a5c42c", "#c9302c"),
    *("#6a6fc9", "#f2a0c0", "#2f7d4f", "#7b8794"),
)
_CATEGORY_COLORS = {
    "organization": "#e8752a",
    "person": "#d6457f",
    "location": "#14a3a3",
    **dict.fromkeys(("noun", "word"), "#4f86d9"),
    "term": "#2c56b5",
    "theme": "#c98f2b",
    "verb": "#4fa865",
    "adjective": "#b59a6a",
    "adverb": "#8fa3b8",
    "name": "#9769d6",
    **dict.fromkeys(("date", "time", "timezone", "currency", "number"), "#7b8794"),
    **dict.fromkeys(("email", "phone", "url", "geocoordinate"), "#6a6fc9"),
    **dict.fromkeys(("alphanum", "unknown"), "#a3a3a3"),
}
#: The built-in categories that occur in any text, and so say little about a collection.
GENERIC_CATEGORIES = frozenset(_CATEGORY_COLORS) - {"person", "organization", "location"}


def assign_colors(categories: Iterable[str]) -> dict[str, str]:
    """Map each category to a color: a fixed one if it is built in, otherwise the next unused.

    >>> assign_colors(["city", "noun", "organization"])
    {'city': '#d6457f', 'noun': '#4f86d9', 'organization': '#e8752a'}
    """
    colors = {category: _CATEGORY_COLORS.get(category) for category in categories}
    unused_colors = cycle([color for color in PALETTE if color not in colors.values()])
    return {category: color or next(unused_colors) for category, color in colors.items()}


def read_assets(*file_names: str) -> str:
    """Return the concatenated style sheets or scripts `file_names` from the assets directory."""
    directory = files("workbench.views") / "assets"
    return "\n".join((directory / name).read_text(encoding="utf-8") for name in file_names)
