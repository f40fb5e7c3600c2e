"""The registry entries of PDF, Office, HTML, markup and image files, books, filings and logs."""

import re

from workbench.core.validation import as_list
from workbench.readers.content import Content
from workbench.readers.conversations.transcripts import read_transcript
from workbench.readers.documents.edgar import is_edgar_submission, parse_edgar_submission
from workbench.readers.documents.gutenberg import mentions_gutenberg, strip_gutenberg_boilerplate
from workbench.readers.documents.html import parse_html
from workbench.readers.documents.logs import is_log, parse_log
from workbench.readers.documents.ocr import parse_image
from workbench.readers.documents.office import parse_office
from workbench.readers.file_format import UNKNOWN_SUFFIX, FileFormat
from workbench.readers.input_file import InputFile
from workbench.readers.office_container import prepare_office_file
from workbench.readers.options import ReadOptions
from workbench.readers.plain_text import read_plain_text
from workbench.readers.records.news import read_news_download
from workbench.readers.result import ReadResult
lazy from workbench.readers.documents.pdf import parse_pdf

_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*+"
    r"<(?:(?:!doctype html|html|head|body)[\s>]"
    r"|(?:div|p|table|font|center)[\s>](?:[^<]*+<){2})"  # A fragment needs three tags.
    # A filing may have header lines. A sentence before the page would make it a quoted example.
    r"|(?:.{0,100}+(?<![.:])\n){1,30}?<(?:!doctype html|html)[\s>](?:[^<]*+<){2}",
    re.IGNORECASE,
)
_OFFICE_START = re.compile(rb"PK\x03\x04(?s:.{26})(?:mimetype|\[Content_Types\]|_rels/|docProps/)")


def _read_pdf(file: InputFile, options: ReadOptions) -> Content | ReadResult:
    # News downloads and transcripts are recognized by their lines, so wraps are removed last.
    output = _apply_text_formats(file, parse_pdf(file.read(), as_list(options.passwords)))
    if isinstance(output, Content):
        output.blocks = [
            block.replace("\n", " ") if isinstance(block, str) else block for block in output.blocks
        ]
    return output


def _read_image(file: InputFile, options: ReadOptions) -> Content:
    return parse_image(file.read())


def _read_html(file: InputFile, options: ReadOptions) -> Content | ReadResult:
    return _apply_text_formats(file, parse_html(file.read_text()))


def _read_markup(file: InputFile, options: ReadOptions) -> Content:
    return parse_office(file.read_text().encode(), file.suffix)


def _read_rtf(file: InputFile, options: ReadOptions) -> Content | ReadResult:
    return _apply_text_formats(file, parse_office(file.read(), ".rtf"))


def _read_office(file: InputFile, options: ReadOptions) -> Content | ReadResult:
    content = parse_office(prepare_office_file(file.read(), options), file.suffix)
    return _apply_text_formats(file, content)


def _read_edgar_submission(file: InputFile, options: ReadOptions) -> Content:
    return parse_edgar_submission(file.read_text())


def _read_gutenberg_book(file: InputFile, options: ReadOptions) -> Content:
    return strip_gutenberg_boilerplate(read_plain_text(file, options))


def _read_log(file: InputFile, options: ReadOptions) -> Content:
    return parse_log(file.read_text())


def _apply_text_formats(file: InputFile, content: Content) -> Content | ReadResult:
    """Return the articles, turns or book in a converted document, or else `content` itself."""
    if content.errors or not all(isinstance(block, str) for block in content.blocks):
        return content  # Its errors and scanned pages would be lost.
    text = content.text
    return (
        read_news_download(file, text)
        or read_transcript(file, text)
        or strip_gutenberg_boilerplate(content, keep_first_line=file.suffix == ".epub")
    )


FORMATS = (
    FileFormat(
        name="pdf",
        read=_read_pdf,
        suffixes=(".pdf",),
        magic=rb"%PDF-\d",
        is_isolated=True,
        options=("passwords", "ocr_language"),
    ),
    FileFormat(
        name="image",
        read=_read_image,
        suffixes=(
            *(".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".jp2"),
            *(".pbm", ".pgm", ".ppm"),
        ),
        magic=rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*",
        is_isolated=True,
        options=("ocr_language",),
    ),
    FileFormat(
        name="html",
        read=_read_html,
        suffixes=(".html", ".htm", ".xhtml"),
        sniff=lambda sample: _HTML_START.match(sample.text),
        is_text=True,
        is_isolated=True,
    ),
    FileFormat(
        name="markup",
        read=_read_markup,
        suffixes=(".md", ".markdown", ".rst", ".tex", ".org", ".adoc"),
        is_text=True,
        is_isolated=True,
    ),
    FileFormat(
        name="rtf", read=_read_rtf, suffixes=(".rtf",), magic=rb"\{\\rtf1", is_isolated=True
    ),
    FileFormat(
        name="office",
        read=_read_office,
        suffixes=(
            *(".doc", ".docx", ".docm", ".dotx", ".ppt", ".pptx", ".pptm", ".pps", ".ppsx"),
            *(".odt", ".odp", ".epub", ".pages", ".wpd"),
        ),
        sniff=lambda sample: _OFFICE_START.match(sample.head),
        sniff_suffixes=(UNKNOWN_SUFFIX,),
        is_isolated=True,
        options=("passwords",),
    ),
    FileFormat(
        name="edgar",
        read=_read_edgar_submission,
        sniff=lambda sample: is_edgar_submission(sample.text),
        is_text=True,
        is_isolated=True,
    ),
    FileFormat(
        name="log",
        read=_read_log,
        sniff=lambda sample: is_log(sample.text, sample.name),
        sniff_suffixes=(UNKNOWN_SUFFIX, ".txt", ".log"),
        is_text=True,
    ),
    FileFormat(
        name="gutenberg",
        read=_read_gutenberg_book,
        sniff=lambda sample: mentions_gutenberg(sample.text),
        is_text=True,
    ),
)
