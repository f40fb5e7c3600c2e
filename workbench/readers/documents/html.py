"""Conversion of HTML to paragraphs, for web pages and mail."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from lxml import etree

from workbench.readers.content import CELL_SEPARATOR, Content
from workbench.readers.dates import parse_date

_BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3"),
    *("h4", "h5", "h6", "header", "hr", "legend", "li", "main", "nav", "ol", "option", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr", "ul", "button", "textarea"),
}
_HIDDEN_TAGS = {"script", "style", "template", "noscript", "svg", "title", "xml"}
_DISPLAY_NONE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_DATE_KEYS = ("article:published_time", "date", "dc.date", "dcterms.date", "dcterms.created")
_MAX_QUOTE_DEPTH = 10


def parse_html(html: str, mark_quotes: bool = False) -> Content:
    """Return the visible text and the metadata of a page.

    Parameters
    ----------
    html
        A page or a fragment, which may be malformed.
    mark_quotes
        Prefix the lines of a mail's quoted replies with ``>``.

    Returns
    -------
    Content
        One block per paragraph, list item or table row.

    Examples
    --------
    >>> parse_html("<h1>Oslo</h1><table><tr><td>Ada<td><b>B</b>o</table>").blocks
    ['Oslo', 'Ada | Bo']
    """
    collector = _BlockCollector(mark_quotes)
    # A parser target, because lxml's tree builder drops elements nested beyond its depth limit.
    parser = etree.HTMLParser(target=collector, huge_tree=True, encoding="utf-8")
    parser.feed(html.encode("utf-8", "replace") or b" ")
    parser.close()
    dates = (parse_date(collector.metadata.get(key)) for key in _DATE_KEYS)
    return Content(
        collector.blocks,
        title=" ".join("".join(collector.title_chunks).split()) or None,
        date=next(filter(None, dates), None),
        fields={"author": collector.metadata.get("author")},
    )


class _ElementState(NamedTuple):
    """An open element and the properties that its children inherit."""

    tag: str = ""
    is_hidden: bool = False
    is_preformatted: bool = False
    quote_depth: int = 0


class _BlockCollector:
    """An lxml parser target. lxml prescribes the names of its public methods."""

    def __init__(self, mark_quotes: bool) -> None:
        self.blocks: list[str] = []
        self.title_chunks: list[str] = []
        self.metadata: dict[str, str] = {}
        self._mark_quotes = mark_quotes
        self._text_chunks: list[str] = []
        self._element_stack = [_ElementState()]
        # For each open table row, the index in `blocks` at which each of its cells starts.
        self._row_stack: list[list[int]] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _BLOCK_TAGS:
            self._flush_block()
        _, is_hidden, is_preformatted, quote_depth = self._element_stack[-1]
        is_hidden |= tag in _HIDDEN_TAGS or "hidden" in attributes
        is_hidden |= bool(_DISPLAY_NONE.search(attributes.get("style", "")))
        if self._mark_quotes and tag == "blockquote":
            is_gmail_quote = "gmail_quote" in attributes.get("class", "")
            quote_depth += is_gmail_quote or attributes.get("type") == "cite"
        self._element_stack.append(
            _ElementState(tag, is_hidden, is_preformatted or tag == "pre", quote_depth)
        )
        if tag == "br":
            self._text_chunks.append("\n")
        elif tag == "meta":
            name = attributes.get("name") or attributes.get("property", "")
            self.metadata[name.lower()] = attributes.get("content", "")
        elif tag == "tr":
            self._row_stack.append([])
        elif tag in ("td", "th") and self._row_stack:
            self._row_stack[-1].append(len(self.blocks))

    def end(self, tag: str) -> None:
        if tag in _BLOCK_TAGS:
            self._flush_block()
        if tag == "tr" and (cell_starts := self._row_stack.pop()):
            cell_ends = [*cell_starts[1:], len(self.blocks)]
            # A row with a cell of several paragraphs is page layout, so its cells are not joined.
            if all(end - start <= 1 for start, end in zip(cell_starts, cell_ends, strict=True)):
                cells = self.blocks[cell_starts[0] :]
                self.blocks[cell_starts[0] :] = [CELL_SEPARATOR.join(cells)] if cells else []
        self._element_stack.pop()

    def data(self, text: str) -> None:
        element = self._element_stack[-1]
        if not element.is_hidden:
            self._text_chunks.append(text if element.is_preformatted else text.replace("\n", " "))
        elif element.tag == "title" and not self._element_stack[-2].is_hidden:
            self.title_chunks.append(text)

    def close(self) -> None:
        self._flush_block()

    def _flush_block(self) -> None:
        lines = [" ".join(line.split()) for line in "".join(self._text_chunks).split("\n")]
        self._text_chunks.clear()
        if text := "\n".join(lines).strip().replace("\xad", ""):
            prefix = "> " * min(self._element_stack[-1].quote_depth, _MAX_QUOTE_DEPTH)
            self.blocks.append(prefix + text.replace("\n", "\n" + prefix))
