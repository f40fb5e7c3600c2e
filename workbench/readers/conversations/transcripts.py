"""Transcripts and chats in which a timed heading starts each passage: Teams, Zoom and Otter."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.readers.conversations.captions import parse_cues
from workbench.readers.conversations.turns import Utterance, is_log_level_list, merge_utterances
from workbench.readers.dates import parse_date
from workbench.readers.input_file import InputFile
from workbench.readers.record import Record, collect_records
from workbench.readers.result import ReadResult

_TIME = r"(?P<time>(?:\d\d?:)?\d\d?:\d\d)"
_CLOCK_TIME = r"(?:\d{4}-\d\d-\d\d )?(?P<time>\d\d:\d\d:\d\d)"
_SPEAKER = r"(?P<speaker>[^\W\d][^\n:\t]{0,59}?)"
# Up to six words, of which the first and the last are not in lower case.
_NAME = r"[^\W\da-z]\S*(?:(?: \S+){0,4} [^\sa-z]\S*)?(?<![?!,])"
_CUE_TIME = r"\d+:\d+(?::\d+)?[.,]\d+"
_LINE_END = r"[ \t]*$"


class _Layout(NamedTuple):
    """The heading of a passage. One that is not `is_distinctive` also matches agendas and logs."""

    heading: re.Pattern[str]
    is_distinctive: bool
    is_chat: bool = False


def _compile_heading(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^ ?{pattern}", re.MULTILINE)


_LAYOUTS = (
    # Teams until 2023: a cue timing, then the speaker on a line of its own unless it is unknown.
    _Layout(
        _compile_heading(
            rf"(?:\d+\n+)?(?P<time>{_CUE_TIME}) --> {_CUE_TIME}{_LINE_END}"
            rf"(?:\n+(?P<speaker>{_NAME}) *\n+(?![\s\d:.,]+-->|\s*\Z))?"
        ),
        True,
    ),
    # Zoom's saved captions: "[Ada Berg] 10:02:03".
    _Layout(_compile_heading(rf"\[(?P<speaker>[^\n\]]{{1,60}})\] {_CLOCK_TIME}{_LINE_END}"), True),
    # Zoom's saved chat: "10:02:03 From Ada Berg to Everyone:".
    _Layout(
        _compile_heading(rf"{_CLOCK_TIME}\s+From +{_SPEAKER}(?: +[Tt]o +[^\n:]{{1,80}}:| :)"),
        True,
        is_chat=True,
    ),
    # The chat of a Zoom cloud recording, with tabs: "00:02:03  Ada Berg:  ...".
    _Layout(_compile_heading(rf"{_CLOCK_TIME}\t{_SPEAKER}:\t"), True, is_chat=True),
    # Teams since 2023, and Otter: "Ada Berg   0:04".
    _Layout(_compile_heading(rf"{_SPEAKER}(?P<gap>[ \t]{{1,9}}){_TIME}{_LINE_END}"), False),
    # Transcription services: "Ada Berg (00:04): ..." and "[00:00:04] Ada Berg: ...".
    _Layout(_compile_heading(rf"{_SPEAKER} [(\[]{_TIME}[)\]]:"), False),
    _Layout(_compile_heading(rf"\[{_TIME}\] {_SPEAKER}:"), False),
    # A copied Teams chat: "[10:02 AM] Ada Berg".
    _Layout(
        _compile_heading(rf"\[{_TIME}(?: [AP]M)?\] {_SPEAKER}{_LINE_END}"), False, is_chat=True
    ),
)
# The end of the time in any layout. It rejects prose faster than the headings do.
_HEADING_TIME = re.compile(r":\d+(?:[.,]\d+ -->| *$|[)\]\t]| [AP]M\]| +From )", re.MULTILINE)
_TEAMS_EVENT = re.compile(
    rf"^ ?(?:.{{1,80}} (?:started|stopped) transcription|{_NAME} (?:joined|left) the meeting) *$",
    re.MULTILINE,
)
_DURATION = re.compile(r"(?:\d+ ?[hms] ?)+")
#: The first heading must be within this many characters of the start.
_MAX_PREAMBLE_LENGTH = 2000
_SAMPLE_LENGTH = 20_000


def is_transcript(text: str) -> bool:
    """Return whether `text` starts like a timed transcript or a Zoom chat."""
    return _detect_layout(text) is not None


def read_transcript(file: InputFile, text: str) -> ReadResult | None:
    """Return one Document with a segment per turn, or None if `text` is not a transcript."""
    layout = _detect_layout(text)
    if layout is None:
        return None
    text = _TEAMS_EVENT.sub("", text.replace("\xa0", " "))
    headings = list(layout.heading.finditer(text))
    passage_ends = [*(heading.start() for heading in headings[1:]), len(text)]
    utterances = [
        Utterance(heading["speaker"], text[heading.end() : end], starts_turn=layout.is_chat)
        for heading, end in zip(headings, passage_ends, strict=True)
    ]
    if not any(utterance.speaker for utterance in utterances):  # Captions pasted into a document.
        utterances = parse_cues(utterance.text.strip() for utterance in utterances)
    title, date, preamble = None, None, []
    for line in filter(None, map(str.strip, text[: headings[0].start()].split("\n"))):
        if date is None and (date := parse_date(line)):
            continue
        if title is None and not line.endswith("."):
            title = line
        elif not _DURATION.fullmatch(line):
            preamble.append(Utterance(None, line, starts_turn=True))
    record = Record(title=title, date=date, turns=merge_utterances([*preamble, *utterances]))
    return collect_records(file, [record], route="transcript", is_file_record=True)


def _detect_layout(text: str) -> _Layout | None:
    if not _HEADING_TIME.search(text, 0, _MAX_PREAMBLE_LENGTH):
        return None
    sample = text[:_SAMPLE_LENGTH].replace("\xa0", " ")
    for layout in _LAYOUTS:
        first_heading = layout.heading.search(sample, 0, _MAX_PREAMBLE_LENGTH)
        headings = list(layout.heading.finditer(sample)) if first_heading else []
        if headings and _is_conversation(sample, headings, layout.is_distinctive):
            return layout
    return None


def _is_conversation(sample: str, headings: Sequence[re.Match[str]], is_distinctive: bool) -> bool:
    """Return whether `headings` are turns, not agenda items, verses, tracks or log entries."""
    speakers = [heading["speaker"] or "" for heading in headings]
    if is_log_level_list(speakers):
        return False
    if _TEAMS_EVENT.search(sample, 0, headings[0].start()):
        return True
    if is_distinctive:
        return len(headings) > 1 or not sample[: headings[0].start()].strip()
    offsets = [_parse_seconds(heading["time"]) for heading in headings]
    passages = [sample[a.end() : b.start()].strip() for a, b in itertools.pairwise(headings)]
    # Overlapping speech makes a few timings decrease.
    decrease_count = sum(later < earlier for earlier, later in itertools.pairwise(offsets))
    if not passages or not all(passages) or decrease_count > len(headings) / 10:
        return False
    if sum(speaker[0].islower() for speaker in speakers) > len(speakers) / 2:
        return False
    signs = (
        offsets[0] < 60,
        len(set(speakers)) <= 0.7 * len(speakers),
        # Teams and Otter put several spaces before the time.
        all(heading.groupdict().get("gap", "  ").count(" ") > 1 for heading in headings),
    )
    return sum(signs) >= 2


def _parse_seconds(time: str) -> int:
    return sum(int(part) * 60**power for power, part in enumerate(reversed(time.split(":"))))
