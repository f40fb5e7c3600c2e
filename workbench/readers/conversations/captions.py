"""WebVTT and SRT captions, parsed by webvtt-py."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

lazy import webvtt

from workbench.core.errors import WorkbenchError
from workbench.readers.conversations.turns import Utterance, merge_utterances
from workbench.readers.record import Record

_VTT_START = re.compile(r"\s*WEBVTT(?:[ \t].*)?\n")
_SRT_START = re.compile(r"\s*\d+ *\n+\d+:\d\d:\d\d[,.]\d+ *--> *\d")
# "Ada Berg: ...", as Zoom writes it, or "[Ada Berg]: ...".
_SPEAKER_LABEL = re.compile(r"\[?([^\W\d](?:[^\s:!?\[\]]* ){0,5}[^\s:!?\[\]]*)\]?:(?: +|$)")
# Subtitles mark a change of speaker with a dash, and broadcast captions with ">>".
_SPEAKER_CHANGE = re.compile(r">>+ *|[-–] *(?=[^\d\s-])")
_SOUND_DESCRIPTION = re.compile(r"\[[^\[\]]{1,40}\](?!:)|\([A-Z ]{3,30}\)(?!:)|[♪♫]")


def is_captions(text: str) -> bool:
    """Return whether `text` starts like a WebVTT or SRT file."""
    return bool(_VTT_START.match(text) or _SRT_START.match(text))


def parse_captions(text: str) -> tuple[Record, list[str]]:
    """Return the turns in a WebVTT or SRT file, and a message for any blocks that were skipped.

    Raises
    ------
    WorkbenchError
        If `text` is in neither format, or has no cue with text.
    """
    text = text.lstrip()
    try:
        captions = webvtt.from_string(text, format="vtt" if text.startswith("WEBVTT") else "srt")
    except webvtt.WebVTTError as error:
        raise WorkbenchError(f"The file is corrupt, or not WebVTT or SRT: {error}.") from error
    turns = merge_utterances(parse_cues(caption.raw_text for caption in captions.captions))
    if not turns:
        raise WorkbenchError("The file is empty: it has no cue with text.")
    # A cue without text loses nothing.
    issues = [issue for issue in captions.parse_issues if "without text" not in issue.message]
    line_numbers = ", ".join(str(issue.line) for issue in issues[:10])
    errors = [f"Malformed cues were not read, at line {line_numbers}."] if line_numbers else []
    return Record(turns=turns), errors


def parse_cues(texts: Iterable[str]) -> list[Utterance]:
    """Return the lines of the cues with these `texts`, without markup and with their speakers."""
    cues = [list(_iter_cue_lines(webvtt.Caption(text=text))) for text in texts]
    return _assign_speakers(_remove_repeated_lines(cues), len(cues))


def _iter_cue_lines(caption: webvtt.Caption) -> Iterator[Utterance]:
    """Yield each line of a cue, with the speaker of its voice span."""
    spans = [caption]
    if len(caption.voices) > 1:
        spans = [webvtt.Caption(text=span) for span in re.split(r"(?=<v[ .])", caption.raw_text)]
    for span in spans:
        speaker = next(iter(span.voices), None)
        yield from (
            Utterance(speaker, line.strip()) for line in span.text.split("\n") if line.strip()
        )


def _remove_repeated_lines(cues: list[list[Utterance]]) -> list[Utterance]:
    """Return the lines of `cues`. Roll-up captions repeat each line in the next cue."""
    lines = list(itertools.chain.from_iterable(cues))
    repeat_count = sum(
        len(cue) > 1 and cue[0] in previous_cue for previous_cue, cue in itertools.pairwise(cues)
    )
    if repeat_count <= len(cues) / 5:
        return lines
    cue_pairs = itertools.pairwise([[], *cues])
    return [line for previous_cue, cue in cue_pairs for line in cue if line not in previous_cue]


def _assign_speakers(lines: list[Utterance], cue_count: int) -> list[Utterance]:
    """Move speaker labels out of the text. A speaker continues until the next change."""
    parsed_lines = []
    for line in lines:
        change = _SPEAKER_CHANGE.match(line.text)
        text = _SOUND_DESCRIPTION.sub(" ", line.text[change.end() if change else 0 :]).strip()
        label = None if line.speaker else _SPEAKER_LABEL.match(text)
        parsed_lines.append((line.speaker, text, bool(change), label))
    label_counts = Counter(label[1] for *_, label in parsed_lines if label)
    most_cues_have_labels = label_counts.total() > max(1, cue_count / 2)
    utterances, speaker = [], None
    for voice, text, is_change, label in parsed_lines:
        name = label[1] if label else ""
        # Otherwise the colon is punctuation: "Here is the plan: we wait."
        is_recurring_name = name.istitle() and (label_counts[name] > 1 or " " in name)
        if label and (most_cues_have_labels or name.isupper() or is_recurring_name):
            speaker, text = name, text[label.end() :]
        elif voice or is_change:
            speaker = voice
        utterances.append(Utterance(speaker, text, is_change))
    return utterances
