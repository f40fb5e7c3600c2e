"""Removal of Project Gutenberg's header, credits and licence from a book."""

import re
from dataclasses import replace

from workbench.readers.content import Content

_NAME_SEARCH_LENGTH = 1000
#: Headers from before 2003 contain the whole licence, which is shorter than this.
_MAX_HEADER_LENGTH = 25_000
_FLAGS = re.IGNORECASE | re.MULTILINE
# The title in a start marker may wrap onto further lines.
_START_MARKER = re.compile(
    r"^ *\*{3} ?START OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"(?:[^*]{0,300}\*{3}|.*)",
    _FLAGS,
)
_SMALL_PRINT_END = re.compile(r"^ *\[?\*+ ?END\W{0,3}THE SMALL PRINT.*", _FLAGS)
_END_MARKER = re.compile(
    r"\n[ *]{0,20}(?:END OF (?:THE |THIS )?(?:COPYRIGHTED )?(?:E-?(?:TEXT|BOOK) OF )?(?:THE )?"
    r"PROJECT GUTENBERG|START: FULL LICENSE|THE FULL PROJECT GUTENBERG\S* LICENSE)",
    re.IGNORECASE,
)
# A paragraph of production credits, between the header and the book.
_CREDITS = re.compile(
    r"\s*+(?=(?:this )?(?:(?:e-?text|e-?book|file|text) (?:was )?)?"
    r"(?:produced|prepared|transcribed|scanned|digitized)(?: and \w+)? (?:by|from)\b"
    r"|note: project gutenberg|\**(?:the )?project gutenberg)(?:.+\n){1,8}\n",
    re.IGNORECASE,
)
_TITLE = re.compile(r"^Title: +(.+(?:\n +\S.*)*)", re.MULTILINE)


def mentions_gutenberg(text: str) -> bool:
    """Return whether `text` names Project Gutenberg near its start."""
    return "gutenberg" in text[:_NAME_SEARCH_LENGTH].lower()


def strip_gutenberg_boilerplate(content: Content, keep_first_line: bool = False) -> Content:
    r"""Return `content` without Project Gutenberg's header and licence, if it has them.

    Parameters
    ----------
    content
        Any document. It must name Project Gutenberg at its start, and have a marker line.
    keep_first_line
        Retain the header's first line, which is the title page of an EPUB.

    Returns
    -------
    Content
        With the header's title, unless it has a title already.

    Examples
    --------
    >>> header = "Title: Tides\n\n*** START OF THE PROJECT GUTENBERG EBOOK TIDES ***\n"
    >>> book = strip_gutenberg_boilerplate(Content([header + "The sea rose."]))
    >>> book.title, book.text
    ('Tides', 'The sea rose.')
    """
    text = content.text
    if not mentions_gutenberg(text):
        return content
    header_ends = [
        match.end()
        for marker in (_START_MARKER, _SMALL_PRINT_END)
        if (match := marker.search(text, 0, _MAX_HEADER_LENGTH))
    ]
    if not header_ends:
        return content
    # Some books have a start marker and then the small print at their end.
    start = header_ends[0]
    footer = _END_MARKER.search(text, start)
    end = footer.start() if footer else len(text)
    title = _TITLE.search(text, 0, start)
    while credits := _CREDITS.match(text, start, end):
        start = credits.end()
    blocks = [text.lstrip().partition("\n")[0]] if keep_first_line else []
    return replace(
        content,
        blocks=[*blocks, *text[start:end].strip().split("\n\n")],
        title=content.title or (" ".join(title[1].split()) if title else None),
    )
