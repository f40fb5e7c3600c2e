"""Merging of timed utterances into speaker turns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.readers.record import Turn

_SENTENCE_END = re.compile(r"[.!?](?!\S)|[。！？]")
#: A transcript with more words per sentence than this has no punctuation to segment by.
_MAX_WORDS_PER_SENTENCE = 60
#: Such a transcript is cut at the first cue boundary after this many words.
_UNPUNCTUATED_SEGMENT_WORDS = 25
_LOG_LEVEL = re.compile(
    r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL|SEVERE)\b", re.IGNORECASE
)


class Utterance(NamedTuple):
    """One cue or timed passage. `starts_turn` prevents merging with the preceding one."""

    speaker: str | None
    text: str
    starts_turn: bool = False


def merge_utterances(utterances: Sequence[Utterance]) -> list[Turn]:
    """Join consecutive utterances of one speaker, so that a sentence can span several.

    >>> merge_utterances([Utterance("Ada", "The pump"), Utterance("Ada", "leaked.")])
    [Turn(text='The pump leaked.', fields={'speaker': 'Ada'})]
    """
    full_text = " ".join(utterance.text for utterance in utterances)
    sentence_count = len(_SENTENCE_END.findall(full_text))
    is_punctuated = len(full_text.split()) <= _MAX_WORDS_PER_SENTENCE * sentence_count
    groups: list[tuple[str | None, list[str]]] = []
    for speaker, text, starts_turn in utterances:
        if not (words := text.split()):
            continue
        if (
            starts_turn
            or not groups
            or groups[-1][0] != speaker
            or (not is_punctuated and len(groups[-1][1]) >= _UNPUNCTUATED_SEGMENT_WORDS)
        ):
            groups.append((speaker, []))
        groups[-1][1].extend(words)
    return [Turn(" ".join(words), {"speaker": speaker}) for speaker, words in groups]


def is_log_level_list(labels: Sequence[str]) -> bool:
    """Return whether most `labels`, which are in the position of a speaker, name a log level."""
    return sum(bool(_LOG_LEVEL.search(label)) for label in labels) > len(labels) / 2
