"""Removal of end-of-line hyphenation from the text of PDFs and scans."""

import re

_HYPHENATED_WORD = re.compile(r"\b(\w+)[-\xad]\n(\w+)")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": None})


def build_vocabulary(text: str) -> set[str]:
    """Return the lowercase words of `text`, excluding those hyphenated at a line end."""
    return set(re.findall(r"\w+(?:-\w+)?", re.sub(r"\b\w+-\s+\w+", " ", text.lower())))


def dehyphenate_text(text: str, vocabulary: set[str]) -> str:
    r"""Join the words that are hyphenated at a line end, and expand ligatures.

    Parameters
    ----------
    text
        Lines separated by ``\n``.
    vocabulary
        The document's words, from `build_vocabulary`. They decide which words keep the hyphen.

    Returns
    -------
    str

    Examples
    --------
    >>> dehyphenate_text("hospi-\ntal, Rolls-\nRoyce, well-\nknown", {"well-known"})
    'hospital, Rolls-Royce, well-known'
    """

    def join_word(match: re.Match[str]) -> str:
        prefix, suffix = match[1].lower(), match[2].lower()
        is_compound = f"{prefix}-{suffix}" in vocabulary or (
            len(prefix) > 3 and {prefix, suffix} <= vocabulary
        )
        has_word_shape = (prefix + suffix).isalpha() and (match[2].islower() or match[0].isupper())
        is_one_word = prefix + suffix in vocabulary or (has_word_shape and not is_compound)
        return match[1] + ("" if is_one_word else "-") + match[2]

    return _HYPHENATED_WORD.sub(join_word, text).translate(_LIGATURES)
