"""Known table layouts: the columns that identify each export, and their default roles."""

import itertools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from workbench.core.fields import FieldPath
from workbench.readers.record import COPYRIGHT_SUFFIX
from workbench.readers.tabular.separators import COMMA


@dataclass(frozen=True, kw_only=True)
class Profile:
    """The default roles in one kind of export. An explicit option overrides each of them.

    Columns are written as `get_profile_key` returns them. A column that the profile does not
    mention gets its role as in any other table.

    Parameters
    ----------
    signature
        Regular expressions, each of which must match a column.
    id, date, title
        Alternative columns, in order of preference.
    id_pattern
        A regular expression that some id must match, where other tables may have `signature` too.
    text
        Alternative columns. Each row takes the first that is not blank.
    fields
        The columns that are attributes, each with a regular expression for its separator, or None.
    categories
        New names for some of `fields`.
    ignored_columns
        A regular expression for the other columns that have no role.
    skipped_rows
        Columns, and a regular expression for their joined cells in rows that are no resources.
    missing
        Placeholders that yield nothing, in lower case.
    text_substitutions
        Pairs of a regular expression and its replacement, applied to each text.
    date_format
        The format of dates that would otherwise be ambiguous.
    subheader
        A column, and a regular expression for its value in further header rows.
    subheader_signature
        A regular expression for a cell of the last header row. It identifies an export from which
        the columns of `signature` were deleted.
    generic_subheader
        If set, a subheader that does not match it is appended to the column's name.
    open_question, closed_question
        Regular expressions for a subheader that marks free text, or a choice.
    """

    name: str
    signature: tuple[str, ...]
    id: tuple[str, ...] = ()
    id_pattern: str | None = None
    date: tuple[str, ...] = ()
    title: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    fields: Mapping[str, str | None] = field(default_factory=dict)
    categories: Mapping[str, str] = field(default_factory=dict)
    ignored_columns: str | None = None
    skipped_rows: tuple[tuple[str, ...], str] | None = None
    missing: tuple[str, ...] = ()
    text_substitutions: tuple[tuple[str, str], ...] = ()
    date_format: str | None = None
    subheader: tuple[str, str] | None = None
    subheader_signature: str | None = None
    generic_subheader: str | None = None
    open_question: str | None = None
    closed_question: str | None = None


#: The profile of any other table.
GENERIC_PROFILE = Profile(name="", signature=())

_WOS_CATEGORIES = {
    **dict.fromkeys(("authors", "au"), "author"),
    **dict.fromkeys(("authorkeywords", "keywordsplus", "de", "id"), "keyword"),
    **dict.fromkeys(("woscategories", "wc"), "subject"),
    **dict.fromkeys(("sourcetitle", "so"), "journal"),
    **dict.fromkeys(("affiliations", "c3"), "affiliation"),
}

PROFILES = (
    Profile(
        name="Qualtrics",
        signature=("startdate", "enddate", "responseid", "recordeddate|progress|responseset"),
        id=("responseid",),
        date=("recordeddate", "startdate"),
        ignored_columns=(
            r"startdate|enddate|ipaddress|durationinseconds|recipient(lastname|firstname|email)"
            r"|external(data)?reference|location(latitude|longitude|accuracy)"
        ),
        subheader=("startdate", r"\D+|\{.*ImportId.*"),
        subheader_signature=r"\{\s*.ImportId\b.*",
        open_question=r'.*"QID\d+\w*_TEXT".*',
        closed_question=r'.*"QID\d+".*',
    ),
    Profile(
        name="SurveyMonkey",
        signature=("respondentid", "collectorid", "startdate|datecreated"),
        id=("respondentid",),
        date=("startdate", "datecreated"),
        ignored_columns=r"enddate|datemodified|ipaddress|emailaddress|firstname|lastname",
        date_format="%m/%d/%Y %I:%M:%S %p",
        subheader=("respondentid", ""),
        subheader_signature="Open-Ended Response",
        generic_subheader=r"(Open-Ended )?Response",
        open_question=r"Open-Ended Response|.*\(please specify\).*",
        closed_question=r"Response",
    ),
    Profile(
        name="Microsoft Forms",
        signature=("id", "starttime", "completiontime", "email", "name"),
        id=("id",),
        date=("completiontime",),
        ignored_columns=r"starttime|lastmodifiedtime|email|name",
    ),
    Profile(
        name="Scopus",
        signature=("title", "year", "sourcetitle", "eid|authorsid|(index|author)keywords|link"),
        id=("eid",),
        date=("year",),
        title=("title",),
        text=("abstract",),
        fields={
            "authors": rf";|(?<=\.){COMMA}(?! I+\b)",  # Older exports have "Olsen M., Reed P.".
            **dict.fromkeys(("authorkeywords", "indexkeywords", "affiliations"), ";"),
            **dict.fromkeys(("sourcetitle", "publisher", "conferencename"), None),
        },
        ignored_columns=(
            r"authorsid|authorfullnames|authorswithaffiliations|volume|issue|art\.no\.|page.*"
            r"|citedby|doi|link|references|correspondenceaddress|funding.*|editors|sponsors"
            r"|conference(date|location|code)|issn|isbn|coden|pubmedid|abbreviatedsourcetitle"
            r"|molecularsequencenumbers|chemicalscas|publicationstage|source"
        ),
        missing=("[no abstract available]", "[no author name available]", "[no title available]"),
        text_substitutions=((COPYRIGHT_SUFFIX, ""),),
    ),
    # The Excel export has long names. A tab-delimited one that was saved again has two-letter tags.
    Profile(
        name="Web of Science",
        signature=("publicationtype|pt", "articletitle|ti", "sourcetitle|so", "utuniquewosid|ut"),
        id=("utuniquewosid", "ut"),
        date=("publicationyear", "py"),
        title=("articletitle", "ti"),
        text=("abstract", "ab"),
        fields=dict.fromkeys(_WOS_CATEGORIES, ";"),
        categories=_WOS_CATEGORIES,
        ignored_columns=(
            r"\w\w|authorfullnames|.*(authors|editors|addresses|count|date|ids?|page|abbreviation)"
            r"|doi(link)?|(highlycited|hotpaper)status"
            r"|(book|conference|funding|timescited|publisher|webofscience).*|publicationtype|volume"
            r"|.*issue|citedreferences|e?issn|isbn|(part|article|ids)number|numberofpages"
            r"|supplement|dateofexport|meetingabstract|researchareas|openaccessdesignations"
        ),
        text_substitutions=((COPYRIGHT_SUFFIX, ""),),
    ),
    Profile(
        name="IEEE Xplore",
        signature=("documenttitle", "authors", "publicationtitle", "(publication)?year"),
        id=("doi",),
        date=("publicationyear", "year"),
        title=("documenttitle",),
        text=("abstract",),
        fields={
            **dict.fromkeys(("authors", "authoraffiliations", "authorkeywords", "ieeeterms"), ";"),
            **dict.fromkeys(("inspeccontrolledterms", "meshterms"), ";"),
            **dict.fromkeys(("publicationtitle", "publisher"), None),
        },
        ignored_columns=(
            r"dateaddedtoxplore|volume|issue|(start|end)page|issn|e?isbns?|fundinginformation"
            r"|pdflink|inspecnoncontrolledterms|.*count|license|copyrightyear"
            r"|(online|issue|meeting)date"
        ),
        missing=("na",),
    ),
    Profile(
        name="PubMed",
        signature=("pmid", "title", "citation", "journalbook"),
        id=("pmid",),
        date=("publicationyear",),
        title=("title",),
        fields={"authors": r",|\.$", "journalbook": None},
        categories={"authors": "author", "journalbook": "journal"},
        ignored_columns=r"citation|firstauthor|createdate|pmcid|nihmsid|doi",
    ),
    Profile(
        name="Slack",
        signature=("type", "ts", "text", "user|subtype|botid"),
        id=("ts",),
        id_pattern=r"\d{10}\.\d+",
        date=("ts",),
        text=("text", "attachments.text", "attachments.fallback"),
        fields={"user": None, "userprofile.realname": None, "reactions.name": None},
        categories={"userprofile.realname": "speaker", "reactions.name": "reaction"},
        ignored_columns=(
            r".*\..*|type|clientmsgid|(user|source)?team|reply.*|latestreply|lastread|islocked"
            r"|subscribed|upload|displayasbot|xfiles|parentuserid|attachments|blocks|files"
        ),
        skipped_rows=(("subtype",), r"(channel|group)_(join|leave)|message_(changed|deleted)"),
        text_substitutions=(
            (r"<([@#])\w+\|([^<>]+)>", r"\1\2"),
            (r"<[@!](\w+)[^<>]*>", r"@\1"),
            (r"<(?:https?|mailto|tel):[^<>|]+\|([^<>]+)>", r"\1"),
            (r"<(https?:[^<>|]+)>", r"\1"),
            (r"(?<![\w/]):[a-z+-][\w+-]*:(?!\w)", ""),  # An emoji.
        ),
    ),
    Profile(
        name="Twitter",
        signature=(
            "(full)?text",
            r"createdat|edithistorytweetids",
            r"user\.screenname|idstr|edithistorytweetids|publicmetrics\.retweetcount",
        ),
        id=("idstr", "id"),
        date=("createdat",),
        text=(
            *("retweetedstatus.extendedtweet.fulltext", "retweetedstatus.fulltext"),
            *("retweetedstatus.text", "extendedtweet.fulltext", "notetweet.text"),
            *("fulltext", "text"),
        ),
        fields=dict.fromkeys(("user.screenname", "author.username", "inreplytoscreenname")),
        categories={
            "user.screenname": "user",
            "author.username": "user",
            "inreplytoscreenname": "reply to",
        },
        ignored_columns=(
            r".*\..*|id|.*idstr|inreplyto.*|quotedstatusid|.*count|source|truncated|favorited"
            r"|retweeted|isquotestatus|displaytextrange|filterlevel|timestampms|possiblysensitive"
            r"|edithistorytweetids|replysettings|contributors|geo|coordinates|place"
        ),
        # A stream's notices of deletions and rate limits.
        skipped_rows=(("createdat", "text", "fulltext"), ""),
    ),
)


def find_profile(paths: Iterable[FieldPath]) -> Profile | None:
    """Return the first profile whose signature the column `paths` match."""
    keys = "\n".join(map(get_profile_key, paths))
    for profile in PROFILES:
        if all(re.search(f"(?m)^(?:{pattern})$", keys) for pattern in profile.signature):
            return profile
    return None


def find_profile_by_subheader(cells: Iterable[str]) -> Profile | None:
    """Return the profile whose `subheader_signature` matches one of `cells`."""
    for cell, profile in itertools.product(cells, PROFILES):
        if profile.subheader_signature and re.fullmatch(profile.subheader_signature, cell):
            return profile
    return None


def get_profile_key(path: FieldPath) -> str:
    """Return `path` in lower case and joined by dots, with only letters and digits between them.

    The object in which Twitter's archive and stream wrap each tweet is removed.

    >>> get_profile_key(("Author(s) ID",)), get_profile_key(("tweet", "user", "screen_name"))
    ('authorsid', 'user.screenname')
    """
    if len(path) > 1 and path[0] in ("tweet", "data"):
        path = path[1:]
    return re.sub(r"[^\w.]|_", "", ".".join(path).lower())
