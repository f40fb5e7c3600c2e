"""SEC EDGAR submissions: an SGML wrapper, saved as .txt, around HTML or plain-text documents."""

import re

from workbench.readers.content import Content
from workbench.readers.dates import parse_date
from workbench.readers.documents.html import parse_html

_SUBMISSION_START = re.compile(
    r"\s*(?:-----BEGIN PRIVACY-ENHANCED MESSAGE-----\n(?s:.{0,800}?))?"
    r"(?:<(?:SEC|IMS)-(?:DOCUMENT|HEADER)>|<SUBMISSION>\s*<ACCESSION|<DOCUMENT>\s*<TYPE>)"
)
#: Images, spreadsheets, and XBRL data that repeats the financial statements.
_DATA_TYPES = ("GRAPHIC", "ZIP", "EXCEL", "XML", "JSON", "EX-100", "EX-101")
_MARKUP = re.compile(r"<(?:html|body|div|p|font|xml)[\s>]", re.IGNORECASE)
_PLAIN_TEXT_TAG = re.compile(r"</?(?:TABLE|CAPTION|S|C|FN|F\d+|R)>|<PAGE>[ \d]*", re.IGNORECASE)
_UUENCODED = re.compile(r"\s*(?:<PDF>\s*)?begin \d{3} (.*)")


def is_edgar_submission(text: str) -> bool:
    """Return whether `text` starts like an EDGAR submission."""
    return bool(_SUBMISSION_START.match(text))


def parse_edgar_submission(text: str) -> Content:
    """Return the text of a submission's main document and exhibits, with its header as metadata."""
    header, *documents = text.split("<DOCUMENT>")
    blocks, unread_names = [], []
    for document in documents:
        document_header, _, body = document.partition("<TEXT>")
        body = body.partition("</TEXT>")[0]
        if _get_value(document_header, "<TYPE>").startswith(_DATA_TYPES):
            continue
        if attachment := _UUENCODED.match(body):
            unread_names.append(attachment[1])
        elif _MARKUP.search(body):
            blocks.append(parse_html(re.sub("</?XML>", "", body)).text)
        else:
            blocks.append(_PLAIN_TEXT_TAG.sub("", body).strip())
    return Content(
        blocks,
        date=parse_date(_get_value(header, "FILED AS OF DATE:|<FILING-DATE>")),
        fields={
            "company": _get_value(header, "COMPANY CONFORMED NAME:|<CONFORMED-NAME>"),
            "form": _get_value(header, "CONFORMED SUBMISSION TYPE:|<TYPE>"),
        },
        errors=[f"The file {name!r} in the submission was not read." for name in unread_names],
    )


def _get_value(header: str, label_pattern: str) -> str:
    match = re.search(f"(?:{label_pattern})(.*)", header)
    return match[1].strip() if match else ""
