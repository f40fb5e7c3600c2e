"""Evidence for a notebook: highlighted observations, and an aligned concordance."""

from dataclasses import dataclass

import pandas as pd

from workbench.core.document import Span
from workbench.core.errors import WorkbenchError
from workbench.core.formatting import format_count, replace_control_characters
from workbench.core.validation import validate_count
from workbench.corpus import Corpus
from workbench.views.corpus_access import get_category_colors, get_unit_name, resolve_attributes
from workbench.views.quotes import build_quotes
from workbench.views.rendering import get_macros

_CONCORDANCE_COLUMNS = ["resource", "left", "match", "right"]
_PLAIN_CONTEXT_LENGTH = 40


@dataclass(frozen=True, repr=False)
class RichText:
    """Displays as `html` in a notebook, and as `text` elsewhere."""

    html: str
    text: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return replace_control_characters(self.text)


def highlight(corpus: Corpus, *attributes: str, top: int | None = 20, offset: int = 0) -> RichText:
    """Show the observations that contain all of `attributes`, with those marked in the text.

    A long text is cut to the words around its marks. `Corpus.evidence` returns the same rows as a
    table.

    Parameters
    ----------
    *attributes
        With none, everything that the template extracted is marked.
    top, offset
        One page: at most `top` observations, after skipping `offset`. The heading has the total.

    Returns
    -------
    RichText
        HTML in a notebook, and text with brackets elsewhere.

    Raises
    ------
    WorkbenchError
        If an attribute is unknown.

    Examples
    --------
    >>> wb.highlight(corpus, "mary", "bob")
    1 sentence with person:mary and person:bob
    [Mary] works in San Jose with [Bob]. (1)
    """
    names, colors = resolve_attributes(corpus, attributes), get_category_colors(corpus)
    total = corpus.count(*names)
    quotes = build_quotes(corpus.evidence(*names, top=top, offset=offset, spans=True), names)
    heading = format_count(total, get_unit_name(corpus))
    heading += f" with {' and '.join(names)}" if names else ""
    if len(quotes) < total:
        page_range = f"{offset + 1:,} to {offset + len(quotes):,}" if quotes else "none"
        heading += f" (showing {page_range})"
    legend_categories = {span.category for quote in quotes for span in quote.spans if not names}
    html = get_macros("evidence.html").render_highlights(heading, quotes, colors, legend_categories)
    lines = (f"{_add_brackets(quote.text, quote.spans)} ({quote.source_label})" for quote in quotes)
    return RichText(str(html), "\n".join([heading, *lines]))


def align_concordance(concordance: pd.DataFrame, *, top: int | None = 50) -> RichText:
    """Show a concordance with its matches in one column.

    Parameters
    ----------
    concordance
        The result of `Corpus.get_concordance`, or some of its rows.
    top
        The number of lines to show. The heading has the total.

    Returns
    -------
    RichText
        HTML in a notebook, and aligned text elsewhere.

    Raises
    ------
    WorkbenchError
        If `concordance` lacks a column of `Corpus.get_concordance`.

    Examples
    --------
    >>> wb.align_concordance(corpus.get_concordance("verb:work"))
    2 lines
    Mary and John both  work   at Acme.
                  Mary  works  in San Jose with Bob.
    """
    if not isinstance(concordance, pd.DataFrame) or set(_CONCORDANCE_COLUMNS) - set(concordance):
        raise WorkbenchError(
            "align_concordance takes the frame of corpus.get_concordance(...), with the columns "
            f"{', '.join(_CONCORDANCE_COLUMNS)}."
        )
    lines = concordance[: None if top is None else validate_count("top", top)].to_dict("records")
    heading = format_count(len(concordance), "line")
    heading += f" (showing {len(lines):,})" if len(lines) < len(concordance) else ""
    left_contexts = [line["left"][-_PLAIN_CONTEXT_LENGTH:] for line in lines]
    left_width = max(map(len, left_contexts), default=0)
    match_width = max((len(line["match"]) for line in lines), default=0)
    text_lines = (
        f"{left:>{left_width}}  {line['match']:{match_width}}  "
        + line["right"][:_PLAIN_CONTEXT_LENGTH]
        for left, line in zip(left_contexts, lines, strict=True)
    )
    html = get_macros("evidence.html").render_aligned_lines(heading, lines)
    return RichText(str(html), "\n".join([heading, *text_lines]))


def _add_brackets(text: str, spans: list[Span]) -> str:
    for start, end in sorted({(span.start, span.end) for span in spans}, reverse=True):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return " ".join(text.split())
