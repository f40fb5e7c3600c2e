"""Conversion of PDF files through PDFium: text, metadata and the pages that need OCR."""

import ctypes
import io
import math
import re
import threading
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from workbench.core.errors import WorkbenchError
from workbench.readers.archives import ENCRYPTED_MESSAGE
from workbench.readers.content import Content, ScannedPage
from workbench.readers.dates import parse_date
from workbench.readers.documents.pdf_lines import extract_lines
from workbench.readers.documents.reflow import Line, Page, build_paragraphs

# PDFium is not thread-safe, and a Dask worker runs its tasks in threads.
_PDFIUM_LOCK = threading.Lock()
_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(\d{6})?(?:([+-]\d\d)'?(\d\d))?")
_RENDER_DPI = 300
_MAX_RENDER_PIXELS = 7000
#: A page with this many characters outside its margins is not a scan.
_MIN_TEXT_LENGTH = 40


def parse_pdf(data: bytes, passwords: Sequence[str]) -> Content:
    """Return the paragraphs and metadata of a PDF.

    Parameters
    ----------
    data
        The file.
    passwords
        Tried in order if the file is encrypted.

    Returns
    -------
    Content
        Its paragraphs retain their line wraps, and each image of text is a `ScannedPage`.

    Raises
    ------
    WorkbenchError
        If the file is corrupt, or no password opens it.
    """
    with _PDFIUM_LOCK, closing(_open_pdf(data, passwords)) as pdf:
        pdf.init_forms()  # Generates the appearance of form fields that store only a value.
        pages = [_read_page(pdf, page_index) for page_index in range(len(pdf))]
        return Content(
            build_paragraphs(pages),
            title=_get_metadata(pdf, "Title") or None,
            date=_parse_pdf_date(_get_metadata(pdf, "CreationDate")),
            fields={"author": _get_metadata(pdf, "Author")},
            errors=_describe_unread_content(pdf),
        )


def render_page(data: bytes) -> bytes:
    """Return the single-page PDF in `data` as a grayscale PGM image."""
    with _PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as pdf:
        scale = min(_RENDER_DPI / 72, _MAX_RENDER_PIXELS / max(pdf[0].get_size()))
        pdf[0].render(scale, grayscale=True).to_pil().save(buffer := io.BytesIO(), "PPM")
    return buffer.getvalue()


def _open_pdf(data: bytes, passwords: Sequence[str]) -> pdfium.PdfDocument:
    for password in (None, *passwords):
        try:
            return pdfium.PdfDocument(data, password)
        except pdfium.PdfiumError as error:
            if error.err_code not in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
                raise WorkbenchError("The file is corrupt, or not a PDF.") from error
    raise WorkbenchError(ENCRYPTED_MESSAGE)


def _read_page(pdf: pdfium.PdfDocument, page_index: int) -> Page:
    # Form values become page text only after the page is flattened and reloaded.
    with closing(pdf[page_index]) as page:
        status = pdfium_c.FPDFPage_Flatten(page, pdfium_c.FLAT_NORMALDISPLAY)
        if status != pdfium_c.FLATTEN_SUCCESS:
            return _extract_page(pdf, page, page_index)
    with closing(pdf[page_index]) as page:
        return _extract_page(pdf, page, page_index)


def _extract_page(pdf: pdfium.PdfDocument, page: pdfium.PdfPage, page_index: int) -> Page:
    lines = extract_lines(page)
    if not _is_scanned(page, lines):
        return lines
    with closing(pdfium.PdfDocument.new()) as single_page_pdf:
        single_page_pdf.import_pages(pdf, [page_index])
        single_page_pdf.save(buffer := io.BytesIO())
    return ScannedPage(page_index + 1, buffer.getvalue())


def _is_scanned(page: pdfium.PdfPage, lines: Sequence[Line]) -> bool:
    """Return whether `page` is a scan, which may have stamps or a page number as text."""
    character_count = sum(len(line.text) for line in lines if not line.is_in_margin)
    if character_count >= _MIN_TEXT_LENGTH:
        return False
    page_objects = list(page.get_objects())
    images = [item for item in page_objects if item.type == pdfium_c.FPDF_PAGEOBJ_IMAGE]
    if not lines:
        return bool(images) or len(page_objects) > 50  # Glyphs may be drawn as vector paths.
    boxes = [image.get_bounds() for image in images]
    image_area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return image_area > (0.8 if character_count else 0.5) * math.prod(page.get_size())


def _get_metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    """Return one metadata value. pypdfium2's own accessor raises on invalid UTF-16."""
    byte_count = pdfium_c.FPDF_GetMetaText(pdf, key.encode(), None, 0)
    buffer = ctypes.create_string_buffer(byte_count)
    pdfium_c.FPDF_GetMetaText(pdf, key.encode(), buffer, byte_count)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0").strip()


def _parse_pdf_date(value: str) -> datetime | None:
    match = _PDF_DATE.match(value)
    if not match:
        return None
    year, month, day, time, *utc_offset = match.groups("")
    return parse_date(f"{year}-{month}-{day}T{time or '00'}{''.join(utc_offset)}")


def _describe_unread_content(pdf: pdfium.PdfDocument) -> list[str]:
    messages = []
    if attachment_count := pdf.count_attachments():
        names = (pdf.get_attachment(index).get_name() for index in range(attachment_count))
        messages.append(f"Files attached to the PDF were not read: {', '.join(names)}.")
    if pdf.get_formtype() == pdfium_c.FORMTYPE_XFA_FULL:
        messages.append("The PDF's dynamic XFA form was not read. Print it to a new PDF first.")
    return messages
