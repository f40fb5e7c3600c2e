"""Reconstruction of paragraphs from the positioned lines of PDF pages.

The rules use geometry: line spacing, font size and the right margin. `nlp.paragraphs` solves the
same problem for plain text, where only character counts are known.
"""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.readers.content import CELL_SEPARATOR, ScannedPage
from workbench.readers.documents.hyphenation import build_vocabulary, dehyphenate_text

_LIST_MARKER = re.compile(r"(?:[•◦▪■●○‣*\uf000-\uf0ff]|(?:[-–]|\(?(?:\d{1,2}|[a-z])[.)]) )")
_SENTENCE_END = re.compile(r"[.!?:][\"'”’)\]]*\d{0,2}$")
_CONNECTIVE_END = re.compile(r"(?:[,-]|\b(?:a|an|and|at|by|for|from|in|of|on|or|the|to|with))$")
_PAGE_NUMBER = re.compile(r"(?:page )?[-– ]*\d{1,3}(?: ?(?:of|/) ?\d+)?[-– ]*", re.IGNORECASE)
_LEADING_NUMBER = re.compile(r"(\d{1,4})(?:[ \t]+|$)")
_MIN_LINE_NUMBER_COUNT = 10
#: The number of lines on each side from which line spacing and the margin are estimated.
_CONTEXT_LINE_COUNT = 5


class Line(NamedTuple):
    """A line of text. Coordinates are in points, and `baseline` increases up the page."""

    text: str
    left: float
    right: float
    baseline: float
    font_size: float
    is_in_margin: bool
    angle_degrees: int

    @property
    def is_table_row(self) -> bool:
        """Whether the line has gaps between cells, which `text` represents as tabs."""
        return "\t" in self.text

    @property
    def ends_sentence(self) -> bool:
        """Whether the line ends in a terminator, ignoring quotes and a footnote number."""
        return bool(_SENTENCE_END.search(self.text[-8:]))


type Page = list[Line] | ScannedPage


def build_paragraphs(pages: Sequence[Page]) -> list[str | ScannedPage]:
    """Join the lines of `pages` into paragraphs, also across columns and pages.

    Returns
    -------
    list
        Each running header and footer once, then the paragraphs and scanned pages in order.
        A paragraph retains a line feed at each wrap.
    """
    pages = [_strip_line_numbers(page) if isinstance(page, list) else page for page in pages]
    line_texts = (line.text for page in pages if isinstance(page, list) for line in page)
    vocabulary = build_vocabulary(" ".join(line_texts))

    def iter_paragraphs(lines: Sequence[Line]) -> Iterator[str]:
        for text in _group_lines(lines):
            yield dehyphenate_text(text, vocabulary)

    running_headers, pages = _split_running_headers(pages)
    blocks: list[str | ScannedPage] = []
    for line in running_headers:
        blocks += iter_paragraphs([line])
    for has_text, group in itertools.groupby(pages, key=lambda page: isinstance(page, list)):
        if has_text:
            text_pages = (page for page in group if isinstance(page, list))
            bodies, notes = zip(*map(_split_notes, text_pages), strict=True)
            for lines in (list(itertools.chain(*bodies)), *notes):
                blocks += iter_paragraphs(lines)
        else:
            blocks += (page for page in group if isinstance(page, ScannedPage))
    return blocks


def _strip_line_numbers(page: list[Line]) -> list[Line]:
    """Return `page` without the consecutive line numbers of a pleading or a manuscript."""
    matches = {
        i: match for i, line in enumerate(page) if (match := _LEADING_NUMBER.match(line.text))
    }
    numbered_indices = set()
    for index, next_index in itertools.pairwise(matches):
        if int(matches[index][1]) + 1 == int(matches[next_index][1]):
            numbered_indices |= {index, next_index}
    texts = {index: page[index].text[matches[index].end() :] for index in numbered_indices}
    # Numbered table rows and list items rarely start in lower case, as wrapped prose does.
    wrapped_count = sum(not text or text[0].islower() for text in texts.values())
    if len(texts) < _MIN_LINE_NUMBER_COUNT or wrapped_count < len(texts) / 3:
        return page
    if any("\t" in text for text in texts.values()):
        return page
    lines = (line._replace(text=texts.get(index, line.text)) for index, line in enumerate(page))
    return [line for line in lines if line.text]


def _split_running_headers(pages: Sequence[Page]) -> tuple[list[Line], list[Page]]:
    """Return the distinct running headers and footers, and `pages` without them or page numbers."""

    def get_key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.baseline)

    candidates = [list(_iter_edge_lines(page)) if isinstance(page, list) else [] for page in pages]
    key_counts = Counter(get_key(line) for lines in candidates for line in lines)
    # Three occurrences suffice in a long book, whose header changes with each chapter.
    count_threshold = max(1, min(2, len(pages) / 3))
    headers: dict[tuple[str, int], Line] = {}
    stripped_pages: list[Page] = []
    for page, edge_lines in zip(pages, candidates, strict=True):
        removed = [line for line in edge_lines if _PAGE_NUMBER.fullmatch(line.text)]
        for line in edge_lines:
            if line not in removed and key_counts[get_key(line)] > count_threshold:
                headers.setdefault(get_key(line), line)
                removed.append(line)
        stripped_pages.append(
            [line for line in page if line not in removed] if isinstance(page, list) else page
        )
    return list(headers.values()), stripped_pages


def _iter_edge_lines(page: list[Line]) -> Iterator[Line]:
    """Yield up to four lines at the top and at the bottom that a gap separates from the body."""
    ascending = sorted(page, key=lambda line: line.baseline) if len(page) > 2 else []
    for lines in (ascending[::-1], ascending):
        edge_line_count = 0
        for line_count, (line, inner_line) in enumerate(itertools.pairwise(lines[:5]), 1):
            if not line.is_in_margin and (line_count > 1 or line.text.endswith(".")):
                break
            if abs(line.baseline - inner_line.baseline) > 1.8 * line.font_size:
                edge_line_count = line_count
        yield from sorted(lines[:edge_line_count], key=lambda line: -line.baseline)


def _split_notes(page: list[Line]) -> tuple[list[Line], list[Line]]:
    """Return the body of `page`, and the rotated stamps and footnotes that would interrupt it."""
    if not page:
        return [], []
    body_angle = statistics.mode(line.angle_degrees for line in page)
    stamps = [line for line in page if 30 < abs(line.angle_degrees - body_angle) < 330]
    stamp_set = set(stamps)
    body = [line for line in page if line not in stamp_set]
    median_size = statistics.median(line.font_size for line in body)
    body_end = len(body)
    while body_end and body[body_end - 1].font_size < 0.93 * median_size:
        body_end -= 1
    if body_end and body[body_end - 1].ends_sentence:
        return body, stamps
    return body[:body_end], body[body_end:] + stamps


def _group_lines(lines: Sequence[Line]) -> Iterator[str]:
    """Yield the lines of each paragraph, joined by line feeds."""
    texts: list[str] = []
    for index, line in enumerate(lines):
        texts.append(line.text)
        context = lines[max(0, index - _CONTEXT_LINE_COUNT) : index + _CONTEXT_LINE_COUNT + 1]
        if index + 1 == len(lines) or _ends_paragraph(line, lines[index + 1], context):
            yield "\n".join(texts).replace("\t", " " if len(texts) > 1 else CELL_SEPARATOR)
            texts = []


def _ends_paragraph(line: Line, next_line: Line, context: Sequence[Line]) -> bool:
    """Return whether a paragraph ends between `line` and `next_line`."""
    font_size, spacing = line.font_size, line.baseline - next_line.baseline
    if abs(spacing) < 0.7 * max(font_size, next_line.font_size) and next_line.left > line.left:
        return False  # A superscript, or the text after one.
    ends_in_connective = bool(_CONNECTIVE_END.search(line.text[-8:]))
    next_character = next_line.text[0]
    is_continued = not line.ends_sentence and (next_character.islower() or next_character in ",.;")
    if abs(next_line.font_size - font_size) > 0.07 * font_size and not is_continued:
        return True
    if _LIST_MARKER.match(next_line.text) and not ends_in_connective:
        return True
    max_spacing = min(1.25 * _estimate_leading(font_size, context), 2.6 * font_size)
    if spacing > (3.5 * font_size if is_continued else max_spacing):
        return True
    if line.is_table_row and next_line.is_table_row and not ends_in_connective:
        return True
    if ends_in_connective or is_continued:
        return False
    return _ends_before_margin(line, next_line, context)


def _estimate_leading(font_size: float, context: Sequence[Line]) -> float:
    """Return the smallest baseline distance among the `context` lines of `font_size`."""
    spacings = [
        upper.baseline - lower.baseline
        for upper, lower in itertools.pairwise(context)
        if abs(upper.font_size - font_size) < 0.5
    ]
    return min((spacing for spacing in spacings if spacing > 0.9 * font_size), default=font_size)


def _ends_before_margin(line: Line, next_line: Line, context: Sequence[Line]) -> bool:
    """Return whether the width of `line` shows an intended break rather than a wrap."""
    font_size, spacing = line.font_size, line.baseline - next_line.baseline
    width = line.right - line.left
    column = [other for other in context if abs(other.left - line.left) < 4 * font_size]
    preceding_line_count = sum(other.baseline > line.baseline for other in column)
    is_in_column = not line.ends_sentence and preceding_line_count >= 3
    if spacing < 0 and width < 15 * font_size and not is_in_column:
        return True  # Too short for the full last line of a page, and not in a narrow column.
    right_margin = max(other.right for other in column)
    next_word_width = 0.6 * font_size * (len(next_line.text.split()[0]) + 1)
    next_word_fits = right_margin - line.right > next_word_width
    if line.ends_sentence:
        return next_word_fits or (spacing > 0 and next_line.left > line.left + font_size / 2)
    if abs(line.left - next_line.left) + abs(line.right - next_line.right) < font_size / 2:
        return False  # Justified text, whose spaces can be as wide as the gaps between cells.
    is_short = next_word_fits and width < 0.65 * (right_margin - line.left)
    return line.is_table_row or next_line.is_table_row or is_short
