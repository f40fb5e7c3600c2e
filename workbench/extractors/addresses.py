"""Matching of email addresses and URLs."""

import re
from collections.abc import Iterator

import numpy as np

from workbench.nlp.batch import Batch
from workbench.nlp.characters import LOWER, UPPER, match_characters

_LABEL = r"[^\W_](?:[\w-]{0,61}[^\W_])?"
_PATH = r"(?:[^\s<>\"“”‘’()\[\]{}|—]|\([^\s()]{0,200}\))"
# Without a scheme or "www.", only these make a URL, so "COLLAPSED.PILOT" is two words.
_TOP_LEVEL_DOMAIN = (
    r"com|org|net|edu|gov|mil|int|info|io|example|(?:co|org|ac|gov|com)\.[a-z]{2}|COM|ORG|GOV"
)
_ADDRESS = re.compile(
    rf"""(?<![^\W_])(?:
        (?P<email>[^\W_][\w.%+'’-]{{0,63}}@(?:{_LABEL}\.){{1,8}}[^\W\d_]{{2,24}})(?![^\W_])
      | (?P<url>
            (?i:(?:https?|s?ftp)://|www\.(?=\w)){_PATH}+
          | (?<![^\W_][-.@])(?:{_LABEL}\.){{1,8}}(?:{_TOP_LEVEL_DOMAIN})(?![^\W_]|@|-\w|\.[a-z])
            (?::\d+)?(?:/{_PATH}*)?
        )(?<![.,;:!?'*_])
    )""",
    re.VERBOSE,
)


def find_addresses(batch: Batch) -> Iterator[re.Match[str]]:
    """Yield the email addresses and URLs in `batch.text`. A match's `lastgroup` is its category.

    >>> batch = Batch(["Ask bo@a.example (see a.org/b_(c))."])
    >>> [(match.lastgroup, match[0]) for match in find_addresses(batch)]
    [('email', 'bo@a.example'), ('url', 'a.org/b_(c)')]
    """
    # Prefilter: the pattern runs only on whitespace-delimited chunks with "@", "://" or ".xx".
    chars = batch.chars
    marks = np.flatnonzero(match_characters(chars[:-2], b".:@"))
    precedes_letters = match_characters(chars[marks[:, None] + [1, 2]], LOWER + UPPER).all(axis=1)
    marks = marks[precedes_letters | (chars[marks + 2] == ord("/")) | (chars[marks] == ord("@"))]
    if len(marks):
        spaces = np.concatenate([[-1], np.flatnonzero(chars <= ord(" ")), [len(chars)]])
        chunks = np.unique(np.searchsorted(spaces, marks))
        for start, end in zip(spaces[chunks - 1].tolist(), spaces[chunks].tolist(), strict=True):
            yield from _ADDRESS.finditer(batch.text, start + 1, end)
