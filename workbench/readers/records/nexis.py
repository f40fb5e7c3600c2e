"""News articles in a Nexis Uni or classic LexisNexis download."""

import re

from workbench.readers.record import Record
from workbench.readers.records.publication_dates import MONTH_NAME_DATE, parse_publication_date

# Nexis Uni ends each article with a marker line, and classic LexisNexis starts each with one.
_END_MARKER = re.compile(r"^[ \t\f]*End of Document[ \t]*$", re.MULTILINE)
_START_MARKER = re.compile(
    r"^[ \t\f]*(?:FOCUS - )?(?:\d+ of \d+ DOCUMENTS?|Do[ck]ument \d+ (?:von|de|of) \d+)[ \t]*$",
    re.MULTILINE,
)
_SIGNATURE = re.compile(
    r"\n(?:(?:Length|LENGTH|LÄNGE|LONGUEUR):\s+\d[\d,.]* (?:words|Wörter|mots)"
    r"|(?:Load-Date|LOAD-DATE|Job Number|Time Of Request|Client/Matter):\s|Body *\n)"
)
_UNTERMINATED_LOAD_DATE = re.compile(
    r"^Load-Date:.*\n(?!\s*(?:End of Document|Classification|Language:))", re.MULTILINE
)
_BODY_HEADING = re.compile(r"^(?:Body|BODY:)[ \t]*$", re.MULTILINE)
_FOOTER_START = re.compile(r"^(?:Classification\s+Language:|Load-Date:)", re.MULTILINE)
_PAGE_ARTIFACT = re.compile(r"^(?:Page \d+ of \d+|Graphic|Link to Image)[ \t]*$", re.MULTILINE)
_COPYRIGHT = re.compile(r"^[ \t]*(?:Copyright\b|©|\(c\) )", re.MULTILINE)
_WEEKDAY_PREFIX = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|diens|donners|frei|sams|sonn)tag"
    r"|mittwoch|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche),? *\Z",
    re.IGNORECASE,
)
#: The category of each label that becomes a field.
_CATEGORIES = {
    **dict.fromkeys(("byline", "autor", "auteur"), "author"),
    **dict.fromkeys(("section", "rubrik", "rubrique"), "section"),
    "subject": "subject",
    "industry": "industry",
    "company": "company",
    "geographic": "region",
}
_TEXT_LABELS = ("highlight", "graphic", "grafik")
_OTHER_LABELS = """length länge longueur dateline headline body load-date update date-chargement
language sprache langue publication-type type-publication document-type type journal-code
code-revue zeitungs-code organization person ticker country state city url source series edition
correction correction-date distribution""".split()
_LABELS = "|".join([*_CATEGORIES, *_TEXT_LABELS, *_OTHER_LABELS])
# A value may wrap onto further lines, and a PDF may put several fields on one line.
_LABEL = re.compile(rf"(?<!\S)({_LABELS.title()}|{_LABELS.upper()}):(?:\s|$)")
_CLASSIC_LABEL = re.compile(rf"(?:{_LABELS.upper()}):(?:\s|$)")
_RELEVANCE_SCORE = re.compile(r" *\(\d+%\)")


def is_nexis(text: str) -> bool:
    """Return whether `text`, or the start of it, has the field labels of a Nexis download."""
    return bool(_SIGNATURE.search(text))


def parse_nexis(text: str) -> tuple[list[Record], str]:
    """Return the articles in `text`, and the text outside them, such as a cover page."""
    text = _PAGE_ARTIFACT.sub("", text.replace("\xa0", " "))
    cover_page, *articles = _START_MARKER.split(text)
    if articles:
        return list(map(_parse_classic_article, articles)), cover_page
    # In a PDF, the last line of a page may have been removed as a running footer.
    text = _UNTERMINATED_LOAD_DATE.sub(r"\g<0>End of Document\n", text)
    *articles, remainder = _END_MARKER.split(text)
    if articles and _BODY_HEADING.search(remainder):  # The file was truncated.
        articles, remainder = [*articles, remainder], ""
    results = [_parse_uni_article(article) for article in articles]
    records = [record for record, _ in results if record]
    return records, "\n\n".join([*(unparsed for _, unparsed in results), remainder])


def _parse_uni_article(text: str) -> tuple[Record | None, str]:
    """Parse headline, publication, date, copyright, fields, "Body", text and more fields."""
    heading = _BODY_HEADING.search(text)
    footer_start = _FOOTER_START.search(text, heading.end() if heading else 0)
    if not heading and not footer_start:
        return None, text
    body_end = footer_start.start() if footer_start else len(text)
    header = text[: heading.start() if heading else body_end]
    body = text[heading.end() : body_end].strip() if heading else ""
    footer = text[body_end:].removeprefix("Classification")
    # The search runs backwards, because a cover page has dates and labels too.
    copyright_starts = [match.start() for match in _COPYRIGHT.finditer(header)]
    first_label = _LABEL.search(header, copyright_starts[-1] if copyright_starts else 0)
    fields_start = first_label.start() if first_label else len(header)
    masthead = header[: copyright_starts[-1] if copyright_starts else fields_start]
    values = _parse_fields(header[fields_start:] + "\n" + footer)
    publication = date = ""
    if dates := list(MONTH_NAME_DATE.finditer(masthead)):
        date, masthead = (
            dates[-1][0],
            _WEEKDAY_PREFIX.sub("", masthead[: dates[-1].start()]),
        )
        masthead, _, publication = masthead.rstrip().rpartition("\n")
    unparsed, _, title = masthead.strip().rpartition("\n\n")
    if "Client/Matter:" in title:  # No empty line separates it from the list on the cover page.
        unparsed, _, title = masthead.strip().rpartition("\n")
    body = body.replace(f"\n{title}\n", "\n") if title else body  # The page header of a PDF.
    return _build_record(title, publication, date, body, values), unparsed


def _parse_classic_article(text: str) -> Record:
    """Parse publication, date, headline, fields, text, more fields and copyright."""
    paragraphs = [paragraph.strip() for paragraph in re.split(r"\n\s*\n", text.strip())]
    if len(paragraphs) > 1 and _COPYRIGHT.match(paragraphs[-1]):
        paragraphs.pop()
    first_label_index = next(
        (index for index, paragraph in enumerate(paragraphs) if _CLASSIC_LABEL.match(paragraph)), 0
    )
    masthead = [line for line in paragraphs[:first_label_index] if not _COPYRIGHT.match(line)]
    date_index = next((i for i, line in enumerate(masthead) if MONTH_NAME_DATE.search(line)), -1)
    body, values = [], {}
    for paragraph in paragraphs[first_label_index:]:
        if _CLASSIC_LABEL.match(paragraph) and not paragraph.startswith("BODY:"):
            label, _, value = paragraph.partition(":")
            values[label.lower()] = " ".join(value.split())
        else:
            body.append(paragraph.removeprefix("BODY:").strip())
    title = values.get("headline") or " ".join(masthead[date_index + 1 :])
    date = MONTH_NAME_DATE.search(masthead[date_index]) if date_index >= 0 else None
    publication = masthead[0] if date_index > 0 else ""
    return _build_record(title, publication, date[0] if date else "", "\n\n".join(body), values)


def _parse_fields(text: str) -> dict[str, str]:
    _, *tokens = _LABEL.split(text)
    pairs = zip(tokens[::2], tokens[1::2], strict=True)
    return {label.lower(): " ".join(value.split()) for label, value in pairs}


def _build_record(
    title: str, publication: str, date: str, body: str, values: dict[str, str]
) -> Record:
    fields = {"publication": [" ".join(publication.split())]} if publication.strip() else {}
    for label, category in _CATEGORIES.items():
        items = map(str.strip, _RELEVANCE_SCORE.sub("", values.get(label, "")).split(";"))
        if names := [item for item in items if item and not item.startswith(("Pg.", "S. "))]:
            fields[category] = names
    if "author" in fields:
        fields["author"] = [re.sub(r"(?i)^by ", "", name) for name in fields["author"]]
    highlight, *captions = (values.get(label, "") for label in _TEXT_LABELS)
    return Record(
        "\n\n".join(filter(None, [highlight, body, *captions])),
        title=" ".join(title.split()),
        date=parse_publication_date(date or values.get("load-date", "")),
        fields=fields,
    )
