"""News articles in a Factiva download, with or without field tags."""

import re

from workbench.readers.record import Record
from workbench.readers.records.publication_dates import MONTH_NAME_DATE, parse_publication_date

# An accession number is a source code of 8 characters, the date, and 9 more characters.
_END_MARKER = re.compile(
    r"^(?:AN[ \t|]+)?(?:Do[ck]ument|Documento) (\w{2,12}?(?:19|20)\d{6}\w{4,12})[ \t]*$",
    re.MULTILINE,
)
_WORD_COUNT = r"\d[\d,. ]{0,7} (?:words|Wörter|mots|palabras|parole)\b"
_SIGNATURE = re.compile(rf"\n(?:WC[ \t|]+)?{_WORD_COUNT}\s+(?:PD[\s|]+)?\w+\.? ")
_UNTAGGED_HEADER = re.compile(
    rf"(?<!\S){_WORD_COUNT}\s+(?P<date>(?i:{MONTH_NAME_DATE.pattern}))"
    r"(?:\s+\d\d?:\d\d(?: [AP]M)?(?: GMT)?)?\s+(?P<publication>.*)"
)
# The header ends with the language and a copyright notice, after the source code and the page.
_HEADER_END = re.compile(
    r"(?:.{0,80}\n++){0,8}?(?:.{0,80}(?:Copyright|©|\([cC]\)|All [Rr]ights [Rr]eserved).*"
    r"|(?:English|German|French|Spanish|Deutsch|Anglais|Français|Español) *\n"
    r"(?!\s*.{0,80}(?:Copyright|©|\([cC]\)|All [Rr]ights [Rr]eserved)))"
)
_TAG = re.compile(
    r"^(SE|CLM|HD|BY|CR|WC|PD|ET|SN|SC|NGC|GC|ED|PG|VOL|LA|CY|LP|TD|CT|RF|ART|CO|IN|NS|RE|IPC|IPD"
    r"|PUB|AN|CX)(?:[ \t]+\|?|$)",
    re.MULTILINE,
)
_PAGE_FOOTER = re.compile(
    r"(?:Page \d+ of \d+[\s|]{0,9})?© \d{4} Factiva, Inc\. All rights reserved\."
)
_INDEX_CATEGORIES = {"CO": "company", "IN": "industry", "NS": "subject", "RE": "region"}
# An index value is "code : Name | code : Name".
_INDEX_CODE = re.compile(r"\s*\w+ ?: ")
_PUBLISHER_LINE = re.compile(
    r"\n+(?:[A-Z&(]\S* ){1,7}(?:Inc|Ltd|Limited|LLC|LLP|PLC|Company|Corporation|GmbH|AG)\.?\Z"
)
_BYLINE_PREFIX = re.compile(r"(?:By|BY|Von|Par|Por) ")


def is_factiva(text: str) -> bool:
    """Return whether `text`, or the start of it, has the header of a Factiva article."""
    return bool(_SIGNATURE.search(text))


def parse_factiva(text: str) -> tuple[list[Record], str]:
    """Return the articles in `text`, and the text outside them, such as a search summary."""
    *tokens, remainder = _END_MARKER.split(_PAGE_FOOTER.sub("", text.replace("\xa0", " ")))
    articles = list(zip(tokens[::2], tokens[1::2], strict=True))
    if articles and is_factiva(remainder):  # The file was truncated.
        articles, remainder = [*articles, (remainder, "")], ""
    records, unparsed_texts = [], [remainder]
    for article, accession_number in articles:
        if re.search(r"^WC[\s|]+\d", article, re.MULTILINE):
            record, unparsed = _parse_tagged_article(article, accession_number)
        else:
            record, unparsed = _parse_untagged_article(article, accession_number)
        records.append(record)
        unparsed_texts.append(unparsed)
    return records, "\n\n".join(unparsed_texts)


def _parse_tagged_article(text: str, accession_number: str) -> tuple[Record, str]:
    unparsed, *tokens = _TAG.split(text)
    values: dict[str, str] = {}
    previous_tag = ""
    for tag, value in zip(tokens[::2], tokens[1::2], strict=True):
        # A body paragraph may start with a word such as "IN" or "BY". Index values have codes.
        is_body_text = previous_tag in ("LP", "TD") and (
            tag in values
            or (tag in _INDEX_CATEGORIES and not _INDEX_CODE.match(value))
            or tag == "BY"
        )
        if is_body_text:
            values[previous_tag] += f"{tag} {value}"
        else:
            values[tag], previous_tag = value, tag
    values = {tag: value.strip() for tag, value in values.items()}
    fields: dict[str, str | list[str]] = {
        "publication": values.get("SN", ""),
        "author": _strip_byline_prefix(values.get("BY", "")),
        "section": values.get("SE", ""),
    }
    for tag, category in _INDEX_CATEGORIES.items():
        entries = " ".join(values.get(tag, "").split()).split("|")
        fields[category] = [entry.partition(":")[2].strip() for entry in entries if entry]
    record = Record(
        "\n\n".join(filter(None, (values.get(tag) for tag in ("LP", "TD", "ART")))),
        id=accession_number,
        title=" ".join(values.get("HD", "").split()),
        date=parse_publication_date(values.get("PD", "")),
        fields=fields,
    )
    return record, unparsed


def _parse_untagged_article(text: str, accession_number: str) -> tuple[Record, str]:
    """Parse section, headline, byline, word count, date, publication, codes, copyright and text."""
    header = _UNTAGGED_HEADER.search(text)
    if not header:
        return Record(text.strip(), id=accession_number), ""
    masthead, author = text[: header.start()].strip(), ""
    if _ends_with_byline([line for line in masthead.split("\n") if line.strip()]):
        masthead, _, author = masthead.rpartition("\n")
    paragraph_break = "\n\n" if "\n\n" in text.strip() else "\n"
    unparsed, _, title = masthead.rstrip().rpartition(paragraph_break)
    header_end = _HEADER_END.match(text, header.end())
    record = Record(
        _PUBLISHER_LINE.sub("", text[(header_end or header).end() :].strip()),
        id=accession_number,
        title=" ".join(title.split()),
        date=parse_publication_date(header["date"]),
        fields={
            "publication": header["publication"].strip(),
            "author": _strip_byline_prefix(author),
        },
    )
    return record, unparsed


def _ends_with_byline(lines: list[str]) -> bool:
    """Return whether the last of `lines` is a byline, which may lack "By", or the headline."""
    if len(lines) < 2:
        return False
    words = [word for word in lines[-1].split() if word not in ("and", "in", "und", "et", "&")]
    is_name_list = all(word[0].isupper() for word in words)
    # A short line in title case after a longer one is a byline, not a headline after a section.
    return bool(_BYLINE_PREFIX.match(lines[-1])) or (
        is_name_list and len(lines[-2].split()) > 2 and len(words) <= 8
    )


def _strip_byline_prefix(byline: str) -> str:
    prefix = _BYLINE_PREFIX.match(byline)
    return " ".join(byline[prefix.end() if prefix else 0 :].split())
