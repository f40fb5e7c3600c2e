"""Users' text as HTML that shows it literally."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from workbench.core.attribute_names import join_attribute_name
from workbench.core.document import Span

#: For the outermost element. MathJax would otherwise set "$5 and $7" as a formula.
ROOT_CLASSES = "wb mathjax_ignore tex2jax_ignore"

_MAX_WINDOW_COUNT = 6
_MIN_GAP_LENGTH = 20


class Mark(NamedTuple):
    """A range of characters to highlight, and the attributes of its ``<mark>`` element."""

    start: int
    end: int
    color: str
    html_attributes: Mapping[str, str] = {}


def highlight_spans(text: str, marks: Iterable[Mark]) -> Markup:
    """Escape `text`, and tint each of `marks`. Of overlapping marks, the earlier takes priority.

    >>> print(highlight_spans("Ada <3", [Mark(0, 3, "#ff0000", {"title": "person:ada"})]))
    <mark title="person:ada" style="...rgba(255, 0, 0, .33)">Ada</mark> &lt;3
    """
    fragments, offset = [], 0
    for start, end, color, html_attributes in sorted(marks, key=lambda mark: mark[:2]):
        start = max(start, offset)
        if start < min(end, len(text)):
            # The style is inline because GitHub and untrusted notebooks drop style sheets.
            channels = ", ".join(map(str, bytes.fromhex(color.removeprefix("#"))))
            style = f"color: inherit; background-color: rgba({channels}, .33)"
            attributes = Markup().join(
                Markup(' {}="{}"').format(*item)
                for item in {**html_attributes, "style": style}.items()
            )
            element = Markup("<mark{}>{}</mark>").format(attributes, text[start:end])
            fragments += [text[offset:start], element]
            offset = end
    return Markup().join([*fragments, text[offset:]])


def highlight_attributes(text: str, spans: Iterable[Span], colors: Mapping[str, str]) -> Markup:
    """Highlight each of `spans` in the color of its category."""
    marks = (
        Mark(start, end, colors[category], {"title": join_attribute_name(category, value)})
        for start, end, category, value in spans
    )
    return highlight_spans(text, marks)


def build_excerpt(text: str, spans: Sequence[Span], length: int = 480) -> tuple[str, list[Span]]:
    """Cut `text` to about `length` characters around each attribute's first span.

    Return the excerpt, and the spans in it with their new offsets.

    >>> text = "Ada left. " + "Time passed. " * 9 + "Bo came."
    >>> build_excerpt(text, [Span(0, 3, "who", "ada"), Span(127, 129, "who", "bo")], length=60)[0]
    'Ada left. Time … Time passed. Bo came.'
    """
    if len(text) <= length:
        return text, list(spans)
    first_ranges = {(span.category, span.value): (span.start, span.end) for span in reversed(spans)}
    windows = _find_windows(text, sorted(first_ranges.values())[:_MAX_WINDOW_COUNT], length)
    excerpt, shifted_spans = "", []
    for left, right in windows:
        excerpt += " … " if excerpt else "… " * (left > 0)
        shift = len(excerpt) - left
        shifted_spans += [
            span._replace(start=span.start + shift, end=min(span.end, right) + shift)
            for span in spans
            if left <= span.start < right
        ]
        excerpt += text[left:right]
    return excerpt + " …" * (windows[-1][1] < len(text)), shifted_spans


def _find_windows(text: str, ranges: list[tuple[int, int]], length: int) -> list[list[int]]:
    """Extend the sorted `ranges` to word boundaries within `length`, and join those that meet."""
    context_length = length // (2 * len(ranges)) if ranges else length
    windows: list[list[int]] = []
    for start, end in ranges or [(0, 0)]:
        left, right = max(start - context_length, 0), min(end + context_length, len(text))
        if left > 0:
            left = text.find(" ", left - 1, start) + 1 or left
        if right < len(text) and " " in text[end:right]:
            right = text.rfind(" ", end, right)
        if windows and left <= windows[-1][1] + _MIN_GAP_LENGTH:
            windows[-1][1] = max(right, windows[-1][1])
        else:
            windows.append([left, right])
    return windows


def truncate_label(label: str, length: int) -> str:
    r"""Return `label` on one line of at most `length` printable characters.

    >>> truncate_label("caught in or\nbetween", 12)
    'caught in o…'
    """
    printable = "".join(character if character.isprintable() else " " for character in label)
    label = " ".join(printable.split())
    return label if len(label) <= length else label[: length - 1].rstrip() + "…"
