"""WhatsApp chat exports from iOS and Android, as one record per message."""

import itertools
import re
from collections.abc import Sequence
from datetime import datetime

from workbench.readers.conversations.turns import is_log_level_list
from workbench.readers.record import Record

# iOS writes "[date, time] Name: text" and Android "date, time - Name: text", in the phone's locale.
_HEADING = re.compile(
    r"^[\u200e\u200f]?(?P<bracket>\[)?"
    r"(?P<date>\d{1,4}(?P<separator>[./-]) ?\d\d?[./-] ?\d{1,4})\.?,?"
    r"[^\S\n]+(?:(?:klo|kl\.|à|um) )?"
    r"(?P<period_prefix>[上下]午|오[전후] |午[前後])?"
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    r"(?:\s?(?P<period>[AaPp])\.?\s?[Mm]\.?| (?P<german_period>vorm|nachm)\.)?"
    r"(?(bracket)\] |(?(second): | [-–] ))"
    r"(?:(?P<speaker>[^\n:\"“]{1,60}):(?: |$))?",
    re.MULTILINE,
)
_TITLE = re.compile(r".{0,100}(?<![.:])\n+")
_SIGNATURE = re.compile("WhatsApp|end-to-end|\u200e")
_PLACEHOLDER = re.compile(
    # iOS starts a notice or an attachment with U+200E. Android brackets it, in any language.
    r"\A\u200e.*|\A<[^<>\n]{1,60}>$|\u200e?<This message was edited>|\u200e<[^<>\n]*>"
    r"|\A.*\u200edocument omitted$|\u200e[\w ]{1,20} omitted$| • \u200e\d+ \w+"
    r"|\A.{1,200} \((?:file attached|Datei angehängt|fichier joint|archivo adjunto)\)$"
    r"|\A(?:This message was deleted|You deleted this message"
    r"|Missed (?:voice|video) call|null)\.?\Z",
    re.MULTILINE,
)
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_AFTERNOON_MARKERS = {"p", "P", "nachm", "下午", "오후 ", "午後"}


def is_whatsapp(text: str, filename: str) -> bool:
    """Return whether `text` starts like a WhatsApp export, and not like a log or a diary."""
    text = text.lstrip()
    title = _TITLE.match(text)
    if not (_HEADING.match(text) or (title and _HEADING.match(text, title.end()))):
        return False
    headings = list(_HEADING.finditer(text))
    speakers = [heading["speaker"] for heading in headings if heading["speaker"]]
    if is_log_level_list(speakers):
        return False
    if "whatsapp" in filename.lower() or filename == "_chat.txt" or _SIGNATURE.search(text):
        return bool(speakers) or len(headings) > 1
    name_count = sum(
        not name[0].islower() and name.count(" ") < 5 and "[" not in name for name in speakers
    )
    return len(headings) > 1 and name_count >= 0.6 * len(headings)


def parse_whatsapp(text: str, date_format: str | None = None) -> tuple[list[Record], list[str]]:
    r"""Return the messages that have text, and notes on a title line and on ambiguous dates.

    Parameters
    ----------
    text
        The export.
    date_format
        A `strptime` format. Only the order of its day, month and year is used.

    Examples
    --------
    >>> [record], _ = parse_whatsapp("14/03/2024, 09:12 - Ada: it leaks")
    >>> record.text, record.fields, str(record.date)
    ('it leaks', {'speaker': 'Ada'}, '2024-03-14 09:12:00')
    """
    text = text.lstrip()
    headings = list(_HEADING.finditer(text))
    dates, notes = _parse_dates(headings, date_format)
    if title := text[: headings[0].start()].strip():
        notes.append(f"The line above the first message ({title!r}) was left out.")
    message_ends = [*(heading.start() for heading in headings[1:]), len(text)]
    records = []
    for number, (heading, end, date) in enumerate(
        zip(headings, message_ends, dates, strict=True), 1
    ):
        message = _PLACEHOLDER.sub("", text[heading.end() : end].strip())
        message = _DIRECTION_MARKS.sub("", message).strip()
        if heading["speaker"] and message:  # A line without a speaker is a system notice.
            # A tilde marks a name that is not in the phone's contacts.
            speaker = " ".join(_DIRECTION_MARKS.sub("", heading["speaker"]).lstrip("~").split())
            records.append(Record(message, id=str(number), date=date, fields={"speaker": speaker}))
    return records, notes


def _parse_dates(
    headings: Sequence[re.Match[str]], date_format: str | None
) -> tuple[list[datetime | None], list[str]]:
    """Return the dates in the field order that makes them valid and chronological."""
    first = headings[0]
    requested_order = "".join(re.findall("%([dmy])", (date_format or "").replace("%Y", "%y")))
    if sorted(requested_order) == ["d", "m", "y"]:
        orders = [requested_order]
    elif first["date"][:4].isdecimal():
        orders = ["ymd"]
    elif first["separator"] != "/":
        orders = ["dmy"]
    else:
        # The United States is the common month-first locale, and it writes "AM" and "PM".
        orders = ["mdy", "dmy"] if first["period"] in ("A", "P") else ["dmy", "mdy"]
    candidates = [[_build_date(heading, order) for heading in headings] for order in orders]
    error_counts = list(map(_count_date_errors, candidates))
    dates = candidates[error_counts.index(min(error_counts))]
    if len(orders) > 1 and error_counts[0] == error_counts[1] and candidates[0] != candidates[1]:
        used, other = ("/".join(f"%{field}" for field in order) for order in orders)
        return dates, [
            f"The date {first['date']!r} is ambiguous, and was read as {used!r}. "
            f"If that is wrong, pass date_format={other!r}."
        ]
    return dates, []


def _count_date_errors(dates: Sequence[datetime | None]) -> tuple[int, int]:
    """Return the number of invalid dates, and the number of steps back to an earlier day."""
    days = [date.date() for date in dates if date]
    return dates.count(None), sum(later < earlier for earlier, later in itertools.pairwise(days))


def _build_date(heading: re.Match[str], order: str) -> datetime | None:
    fields = dict(zip(order, map(int, re.findall(r"\d+", heading["date"])), strict=True))
    year = fields["y"] + (2000 if fields["y"] < 100 else 0)
    hour = int(heading["hour"])
    if period := heading["period"] or heading["period_prefix"] or heading["german_period"]:
        hour = hour % 12 + (12 if period in _AFTERNOON_MARKERS else 0)
    try:
        return datetime(
            year,
            fields["m"],
            fields["d"],
            hour,
            int(heading["minute"]),
            int(heading["second"] or 0),
        )
    except ValueError:
        return None
