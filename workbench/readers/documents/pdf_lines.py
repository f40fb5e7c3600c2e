"""Extraction of the text lines of a PDF page, with their geometry."""

import ctypes
import math
import re
import unicodedata
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from workbench.readers.documents.reflow import Line

# Where a line ends in a hyphen, PDFium writes U+FFFE in place of the hyphen and the line break.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
# Excludes the space after a bullet or an item number.
_WORD_SPACE = re.compile(r"(?<!^\W)(?<!^\w[.)])(?<!^\d\d[.)])(?<=\S) +")
#: The combining mark for each spacing accent. TeX draws these as separate glyphs.
_COMBINING_MARKS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304"
        "\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_SPACING_ACCENT = re.compile(f"[{re.escape(''.join(_COMBINING_MARKS))}]")
_MAX_ACCENT_DISTANCE = 200
#: The fraction of the page height, at the top and at the bottom, that holds headers and footers.
_MARGIN_FRACTION = 0.12


def extract_lines(page: pdfium.PdfPage) -> list[Line]:
    """Return the lines of `page` in content order. A gap between table cells becomes a tab."""
    text_page, page_box = page.get_textpage(), page.get_bbox()
    text = text_page.get_text_range(errors="replace")
    # PDFium's text indices count UTF-16 code units, and its text omits some characters.
    has_identity_mapping = len(text) == text_page.count_chars()
    lines = []
    text_index = previous_start = 0
    for match in _LINE.finditer(text):
        first_index, last_index = match.start(), match.end() - 1
        if not has_identity_mapping:
            text_index += _count_code_units(text[previous_start : match.start()])
            previous_start = match.start()
            first_index, last_index = (
                pdfium_c.FPDFText_GetCharIndexFromTextIndex(text_page, index)
                for index in (text_index, text_index + _count_code_units(match[0]) - 1)
            )
        geometry = _LineGeometry(text_page, first_index)
        lines.append(_build_line(match[0], geometry, last_index - first_index, page_box))
    return lines


class _Glyph(NamedTuple):
    """The origin of a character along (`x`) and across (`y`) its line, and its drawn size."""

    x: float
    y: float
    font_size: float


class _LineGeometry:
    """Character positions in the rotated coordinates of one line, by offset in that line."""

    def __init__(self, text_page: pdfium.PdfTextPage, first_index: int) -> None:
        self._text_page, self._first_index = text_page, first_index
        angle = pdfium_c.FPDFText_GetCharAngle(text_page, first_index)
        self.angle_degrees = round(math.degrees(angle))
        self._cos, self._sin = math.cos(angle), math.sin(angle)

    def rotate_point(self, x: float, y: float) -> tuple[float, float]:
        return x * self._cos - y * self._sin, x * self._sin + y * self._cos

    def get_glyph(self, offset: int) -> _Glyph:
        text_page, index = self._text_page, self._first_index + offset
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium_c.FS_MATRIX()
        pdfium_c.FPDFText_GetCharOrigin(text_page, index, x, y)
        # A space that PDFium inferred has no font.
        while index > 0 and pdfium_c.FPDFText_IsGenerated(text_page, index) == 1:
            index -= 1
        pdfium_c.FPDFText_GetMatrix(text_page, index, matrix)
        font_size = pdfium_c.FPDFText_GetFontSize(text_page, index) * math.hypot(matrix.c, matrix.d)
        return _Glyph(*self.rotate_point(x.value, y.value), font_size)

    def get_extent(self, offset: int) -> tuple[float, float]:
        """Return the start and end of a character's advance width along the line."""
        box = pdfium_c.FS_RECTF()
        pdfium_c.FPDFText_GetLooseCharBox(self._text_page, self._first_index + offset, box)
        start, _ = self.rotate_point(box.left, box.bottom)
        end, _ = self.rotate_point(box.right, box.top)
        return min(start, end), max(start, end)


def _build_line(
    text: str, geometry: _LineGeometry, last_offset: int, page_box: tuple[float, ...]
) -> Line:
    # PDFium may move a raised accent to the end of its line, where it does not mark the width.
    last_offset = max(0, last_offset - len(text) + len(text.rstrip("´¨ˆ˜ˇ˚ ")))
    first, middle, last = map(geometry.get_glyph, (0, last_offset // 2, last_offset))
    font_size = middle.font_size or first.font_size or 1
    characters = list(text.replace("\ufffe", "-").replace("\t", " "))
    # Only a line that is wide for its character count can have gaps between cells.
    if last.x - first.x > 0.5 * font_size * len(characters):
        for space in _WORD_SPACE.finditer(text):
            start, end = space.span()
            if geometry.get_glyph(end).x - geometry.get_glyph(start - 1).x > 2 * font_size:
                characters[start] = "\t"
    for accent in _SPACING_ACCENT.finditer(text):
        _compose_accent(characters, accent.start(), geometry, font_size)
    bottom, top = sorted(geometry.rotate_point(*point)[1] for point in (page_box[:2], page_box[2:]))
    is_in_margin = min(middle.y - bottom, top - middle.y) < _MARGIN_FRACTION * (top - bottom)
    right = last.x + last.font_size / 2
    return Line(
        "".join(characters).strip(),
        first.x,
        right,
        middle.y,
        font_size,
        is_in_margin,
        geometry.angle_degrees,
    )


def _compose_accent(
    characters: list[str], offset: int, geometry: _LineGeometry, font_size: float
) -> None:
    """Merge the accent at `offset` into the adjacent letter that it overlaps, if there is one.

    Removed characters become empty strings, so that offsets stay valid.
    """
    center = sum(geometry.get_extent(offset)) / 2
    letter_offsets = [offset + 1, offset - 1, offset + 2, offset - 2]
    # PDFium sorts text objects by their start, so a raised accent follows the rest of its object.
    if offset > 2 and center < geometry.get_extent(offset - 2)[0]:
        letter_offsets += range(offset - 3, max(-1, offset - _MAX_ACCENT_DISTANCE), -1)
    for letter_offset in letter_offsets:
        if not (0 <= letter_offset < len(characters) and characters[letter_offset].isalpha()):
            continue
        start, end = geometry.get_extent(letter_offset)
        if start < center < end:
            letter = characters[letter_offset].replace("ı", "i")  # TeX accents a dotless i.
            composed = unicodedata.normalize("NFC", letter + _COMBINING_MARKS[characters[offset]])
            characters[letter_offset], characters[offset] = composed, ""
            _remove_inferred_spaces(characters, offset, geometry, font_size)
            return


def _remove_inferred_spaces(
    characters: list[str], offset: int, geometry: _LineGeometry, font_size: float
) -> None:
    """Remove the spaces around the accent at `offset` if the characters beside them touch."""
    left, right = offset - 1, offset + 1
    while left >= 0 and characters[left] == " ":
        left -= 1
    while right < len(characters) and characters[right] == " ":
        right += 1
    if left >= 0 and right < len(characters):
        gap = geometry.get_extent(right)[0] - geometry.get_extent(left)[1]
        if gap < 0.12 * font_size:
            characters[left + 1 : right] = [""] * (right - left - 1)


def _count_code_units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
