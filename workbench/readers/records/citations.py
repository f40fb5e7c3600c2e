"""Bibliographic records in RIS, PubMed (MEDLINE) and Web of Science format, parsed by rispy."""

import re
from collections.abc import Iterable, Iterator

lazy import rispy

from workbench.readers.record import COPYRIGHT_SUFFIX, Record
from workbench.readers.records.publication_dates import parse_publication_date

#: The lines of each tag in one record.
type Entry = dict[str, list[str]]

_RIS_START = re.compile(r"^\ufeff?TY {1,2}- ", re.MULTILINE)
_RIS_TAG = re.compile(r"^\ufeff?([A-Z][A-Z\d]) {1,2}-(?: |$)", re.MULTILINE)
# Before the first record, providers write lines such as "Provider: ...", "Record #1 of 9" or "1.".
_RIS_FILE = re.compile(
    r"(?:\s*+(?:[\w-]{1,20}: ?\S.*|<?\d+\. ?>?|.{0,60}[^.:\s]) *\n){0,8}?"
    r"\s*TY {1,2}- \w.*\n+[A-Z][A-Z\d] {1,2}-"
)
_PUBMED_TAG = re.compile(r"^([A-Z]{2,4}) *- ", re.MULTILINE)
_PUBMED_FILE = re.compile(r"\s*PMID- \d+ *\n+[A-Z][A-Z ]{3}- ")
#: The RIS equivalent of each PubMed tag that is read.
_PUBMED_TO_RIS = {
    "PMID": "TY",
    "TI": "TI",
    "BTI": "BT",
    "AB": "AB",
    "DP": "DA",
    "FAU": "AU",
    "AU": "A1",
    "CN": "A4",
    "JT": "JF",
    "TA": "JA",
    "OT": "KW",
    "MH": "MH",
}
_WOS_START = re.compile(r"^PT ", re.MULTILINE)
_WOS_FILE = re.compile(r"\s*(?:FN .*\n+VR .*\s+PT |PT [A-Z] *\n+(?:AU|BE|CA|GP|TI) |PT\tAU\t)")


def is_ris(text: str) -> bool:
    """Return whether `text` starts like an RIS file."""
    return "TY " in text and bool(_RIS_FILE.match(text))


def is_pubmed(text: str) -> bool:
    """Return whether `text` starts like a PubMed export."""
    return bool(_PUBMED_FILE.match(text))


def is_web_of_science(text: str) -> bool:
    """Return whether `text` starts like a plain-text or tab-delimited Web of Science export."""
    return bool(_WOS_FILE.match(text))


def parse_ris(text: str) -> list[Record]:
    r"""Return the records of an RIS file.

    >>> [record] = parse_ris("TY  - JOUR\nTI  - Ice\nAB  - It melted.\nPY  - 2021\nER  - ")
    >>> record.title, record.text, record.date.year
    ('Ice', 'It melted.', 2021)
    """
    text = _RIS_TAG.sub(r"\1  - ", text.replace("\xa0", " "))
    return [_build_ris_record(entry) for entry in _parse_entries(text, rispy.RisParser)]


def parse_pubmed(text: str) -> list[Record]:
    """Return the records of a PubMed export, each with its PMID as id."""
    # rispy has no PubMed parser, and the format differs from RIS only in its tags.
    text = re.sub(r"(?<![ \n]) *+\n++ {2,}", " ", text.replace("\xa0", " ").replace("\ufeff", ""))
    text = _PUBMED_TAG.sub(lambda tag: f"{_PUBMED_TO_RIS.get(tag[1], 'N1')}  - ", text)
    return [
        _build_ris_record(entry, record_id=_get_text(entry, "TY"))
        for entry in _parse_entries(text, rispy.RisParser)
    ]


def parse_web_of_science(text: str) -> list[Record]:
    """Return the records of a Web of Science export, each with its accession number as id."""
    if text.lstrip().startswith("PT\t"):
        return list(map(_build_wos_record, _parse_tab_delimited(text)))
    return list(map(_build_wos_record, _parse_entries(text, rispy.WokParser)))


def _parse_entries(text: str, parser: type[rispy.RisParser]) -> Iterator[Entry]:
    start_pattern = _WOS_START if parser is rispy.WokParser else _RIS_START
    tags = {*parser.DEFAULT_MAPPING, "BT", "MH"}
    # rispy drops a record that lacks its end tag, so one is inserted after every record.
    terminated_text = start_pattern.sub(r"ER  - \n\g<0>", text) + "\nER  - "
    for entry in rispy.loads(
        terminated_text,
        implementation=parser,
        mapping={tag: tag for tag in tags},
        list_tags=list(tags),
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    ):
        yield {tag: [lines] if isinstance(lines, str) else lines for tag, lines in entry.items()}


def _parse_tab_delimited(text: str) -> Iterator[Entry]:
    header, *rows = (line.split("\t") for line in text.split("\n") if line.strip())
    for row in rows:
        cells = zip(header, row, strict=False)
        yield {tag: cell.split("; ") if tag in ("AU", "AF") else [cell] for tag, cell in cells}


def _build_ris_record(entry: Entry, record_id: str | None = None) -> Record:
    year, full_date = _get_text(entry, "PY", "Y1"), _get_text(entry, "DA", "Y1")
    # DA may lack the year, or be the date of an earlier online publication.
    if re.search(r"\d{4}", full_date) and year[:4] not in full_date:
        full_date = ""
    # A MeSH term is "*Heading/qualifier", where the asterisk marks a major topic.
    mesh_headings = [term.partition("/")[0].lstrip("*") for term in _get_lines(entry, "MH")]
    return Record(
        _get_abstract(entry),
        id=record_id,
        title=_get_text(entry, "TI", "T1", "BT"),
        date=parse_publication_date(f"{full_date} {year}"),
        fields={
            "author": _get_lines(entry, "AU", "A1", "A4"),
            "keyword": _split_keywords(_get_lines(entry, "KW")),
            "mesh": mesh_headings,
            "journal": _get_text(entry, "JF", "T2", "JO", "JA"),
        },
    )


def _build_wos_record(entry: Entry) -> Record:
    year = _get_text(entry, "PY")
    return Record(
        _get_abstract(entry),
        id=_get_text(entry, "UT"),
        title=_get_text(entry, "TI"),
        # An early-access article has no publication year yet.
        date=parse_publication_date(
            f"{_get_text(entry, 'PD')} {year}" if year else _get_text(entry, "EA")
        ),
        fields={
            "author": _get_lines(entry, "AF", "AU", "CA"),
            "keyword": _split_keywords([_get_text(entry, "DE"), _get_text(entry, "ID")]),
            "subject": _split_keywords([_get_text(entry, "WC")]),
            "journal": _get_text(entry, "SO"),
        },
    )


def _get_lines(entry: Entry, *tags: str) -> list[str]:
    """Return the non-blank lines of the first of `tags` that has any."""
    for tag in tags:
        if lines := [line for line in entry.get(tag, ()) if line]:
            return lines
    return []


def _get_text(entry: Entry, *tags: str) -> str:
    return " ".join(_get_lines(entry, *tags))


def _get_abstract(entry: Entry) -> str:
    return re.sub(COPYRIGHT_SUFFIX, "", _get_text(entry, "AB", "N2"))


def _split_keywords(lines: Iterable[str]) -> list[str]:
    keywords = (keyword.strip(" *") for line in lines for keyword in line.split(";"))
    return list(filter(None, keywords))
