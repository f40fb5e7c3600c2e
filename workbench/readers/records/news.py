"""Recognition of news downloads, which arrive as text, Word, RTF, HTML or PDF files."""

import re

from workbench.readers.input_file import InputFile
from workbench.readers.record import collect_records
from workbench.readers.records.factiva import is_factiva, parse_factiva
from workbench.readers.records.nexis import is_nexis, parse_nexis
from workbench.readers.result import ReadResult

_PROVIDERS = (("nexis", is_nexis, parse_nexis), ("factiva", is_factiva, parse_factiva))
_COVER_PAGE = re.compile(
    r"Job Number:|Client/Matter:|Time Of Request:|Download Request:|Factiva, Inc\."
)
#: A paragraph of this length that ends in a full stop is prose, not a page header or a summary.
_MIN_PROSE_LENGTH = 80


def is_news_download(text: str) -> bool:
    """Return whether `text`, which may be only the start of a file, resembles a news download."""
    return is_nexis(text) or is_factiva(text) or "Factiva, Inc." in text


def read_news_download(file: InputFile, text: str) -> ReadResult | None:
    """Return one Document per article, or None if `text` is not a news download.

    A document that merely quotes an article is not one, because its own prose would be lost.
    """
    for route, is_match, parse_articles in _PROVIDERS:
        if is_match(text):
            records, unparsed_text = parse_articles(text)
            if records and (_COVER_PAGE.search(text) or not _contains_prose(unparsed_text)):
                return collect_records(file, records, route=route)
    return None


def _contains_prose(text: str) -> bool:
    paragraphs = map(str.strip, text.split("\n\n"))
    return any(
        len(paragraph) >= _MIN_PROSE_LENGTH and paragraph[-1] == "." for paragraph in paragraphs
    )
