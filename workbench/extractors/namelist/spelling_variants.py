"""Spelling variants of namelist entries: without accents, periods and apostrophes, and so on."""

import numpy as np
import pandas as pd

from workbench.nlp.lexicon import load_lexicon
from workbench.nlp.word_lists import CORPORATE_SUFFIXES, FUNCTION_WORDS

_SUFFIX = f"(?i:{'|'.join(CORPORATE_SUFFIXES)})\\.?$"
#: RE2 takes milliseconds to compile each `\pL`, which every edit in the template lab would cost.
_LETTER = r"[A-Za-z\x{c0}-\x{1fff}]"
#: Patterns and replacements in RE2 syntax. Each also applies to the output of those above it.
_SUBSTITUTIONS = (
    (r"([A-Za-z])[\x{300}-\x{36f}]+", r"\1"),
    (f"({_LETTER})['’]({_LETTER})", r"\1\2"),
    (rf"({_LETTER})-(\d)", r"\1\2"),
    (" & ", " and "),
    (" (?i:and) ", " & "),
    (f",? ({_SUFFIX})", r", \1"),
    (f", ({_SUFFIX})", r" \1"),
    (rf"^({_LETTER})\. ?({_LETTER})\.( {_LETTER}{_LETTER})", r"\1\2\3"),
    (rf"({_LETTER}{_LETTER})\.( |$)", r"\1\2"),
)


def list_variants(spellings: pd.Series) -> pd.Series:
    """Return the variants of `spellings`, each with the index label of its source.

    >>> list_variants(pd.Series(["José", "rosé", "u.s.", "UN", "St. Paul", "plain"])).tolist()
    ['Jose', 'St Paul', 'US', 'U.N.']
    """
    # Most entries of a long list have no variant, and one scan excludes them.
    may_vary = spellings.str.contains(f"[^ 0-9A-Za-z]| (?i:and) | {_SUFFIX}|^[A-Z]{{2,4}}$")
    sources = spellings[may_vary]
    variants = sources if sources.str.isascii().all() else sources.str.normalize("NFD")
    for pattern, replacement in _SUBSTITUTIONS:
        replaced = variants.str.replace(pattern, replacement, regex=True)
        variants = pd.concat([variants, replaced[replaced.array != variants.array]])
    variants = variants.iloc[len(sources) :]

    # A variant must not be an ordinary word: "rosé" does not match "rose".
    lowercase = variants.str.lower()
    is_word = load_lexicon().match_words(lowercase.tolist())
    # With periods, "U.S." is an abbreviation in any letter case; without them, only in uppercase.
    dotted_acronyms = sources[sources.str.fullmatch(rf"(?:{_LETTER}\.){{1,3}}{_LETTER}\.?")]
    plain_acronyms = sources[sources.str.fullmatch("[A-Z]{2,4}")]
    return pd.concat(
        [
            variants[~(is_word | np.asarray(lowercase.isin(FUNCTION_WORDS)))],
            dotted_acronyms.str.replace(".", "", regex=False).str.upper(),
            plain_acronyms.str.replace("(.)", r"\1.", regex=True),
        ]
    )
