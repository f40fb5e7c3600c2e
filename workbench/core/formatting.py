"""Formatting of counts and untrusted text for messages."""

import re
from typing import SupportsInt

# C0 and C1 controls except the line feed, and the bidirectional overrides and isolates.
_CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def format_count(count: SupportsInt, noun: str) -> str:
    """Return `count` followed by the singular or plural of `noun`.

    >>> format_count(1, "file"), format_count(1200, "file")
    ('1 file', '1,200 files')
    """
    return f"{int(count):,} {noun}{'' if count == 1 else 's'}"


def replace_control_characters(text: str) -> str:
    r"""Replace each character that a terminal would execute with a space.

    >>> replace_control_characters("a\x1b[2Jb")
    'a [2Jb'
    """
    return _CONTROL_CHARACTERS.sub(" ", text)
