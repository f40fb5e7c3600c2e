"""The structure of names: honorifics, legal forms and acronyms. All values are in lower case."""

import re
from typing import NamedTuple

from workbench.nlp.word_lists import CORPORATE_SUFFIXES, HONORIFICS

MALE_HONORIFICS = frozenset("mr mister sir lord master monsieur signor herr uncle fr".split())
FEMALE_HONORIFICS = frozenset(
    "mrs ms miss lady dame madame mme mademoiselle mlle signora frau aunt".split()
)
#: The abbreviation of each honorific that is also written in full.
HONORIFIC_ABBREVIATIONS = {
    "mister": "mr",
    "madame": "mme",
    "mademoiselle": "mlle",
    "doctor": "dr",
    "professor": "prof",
    "reverend": "rev",
    "admiral": "adm",
    "general": "gen",
    "colonel": "col",
    "major": "maj",
    "captain": "capt",
    "lieutenant": "lt",
    "sergeant": "sgt",
}
#: Part of the name of the person that follows. "St." and "Mt." are part of the name itself.
PERSON_HONORIFICS = (
    MALE_HONORIFICS | FEMALE_HONORIFICS | {*HONORIFICS, *HONORIFIC_ABBREVIATIONS}
) - {"st", "mt"}

LEGAL_FORMS = frozenset(CORPORATE_SUFFIXES) | frozenset(
    "incorporated corporation company limited llp lp l.p l.l.c ag sa s.a nv n.v gmbh pty".split()
)
#: Final words that the short form of a company's name leaves out.
BUSINESS_WORDS = frozenset(
    """airlines airways associates communications enterprises group holding holdings industries
    international motor motors partners pharmaceuticals systems technologies""".split()
)
_ACRONYM_STOP_WORDS = frozenset("of the and for on in at to de &".split())


class PersonName(NamedTuple):
    """A name's leading honorifics, without periods, and its remaining words."""

    honorifics: tuple[str, ...]
    words: tuple[str, ...]


def parse_person_name(value: str) -> PersonName:
    """Split `value` into its honorifics and the rest, which has at least one word.

    >>> parse_person_name("rev. dr. ann holt")
    PersonName(honorifics=('rev', 'dr'), words=('ann', 'holt'))
    """
    words = value.split()
    honorifics = []
    while len(words) > 1 and words[0].removesuffix(".") in PERSON_HONORIFICS:
        honorifics.append(words.pop(0).removesuffix("."))
    return PersonName(tuple(honorifics), tuple(words))


def strip_legal_form(value: str) -> str:
    """Return a company's name without its legal form.

    >>> strip_legal_form("acme, inc."), strip_legal_form("holt & co ltd")
    ('acme', 'holt')
    """
    words = value.split()
    while len(words) > 1 and (words[-1].rstrip(".,") in LEGAL_FORMS or words[-1] in ("&", "and")):
        words.pop()
    return " ".join(words).rstrip(",")


def list_organization_short_forms(value: str) -> list[str]:
    """Return the leading words that may stand for the organization `value`, longest first.

    Only a company is shortened, so "Senate" does not stand for "Senate Finance Committee".

    >>> list_organization_short_forms("acme steel corp")
    ['acme steel', 'acme']
    """
    stem = strip_legal_form(value)
    words = stem.split()
    if stem == value:
        return [" ".join(words[:-1])] if len(words) > 1 and words[-1] in BUSINESS_WORDS else []
    lengths = range(len(words), 0, -1)
    return [" ".join(words[:n]) for n in lengths if words[n - 1] not in _ACRONYM_STOP_WORDS]


def list_acronyms(value: str) -> set[str]:
    """Return the initials of `value`, with and without its function words and its legal form.

    >>> sorted(list_acronyms("department of labor"))
    ['dl', 'dol']
    """
    acronyms = set()
    for name in (value, strip_legal_form(value)):
        words = re.findall(r"[^\W\d_][\w']*", name)
        acronyms.add("".join(word[0] for word in words))
        acronyms.add("".join(word[0] for word in words if word not in _ACRONYM_STOP_WORDS))
    return {acronym for acronym in acronyms if len(acronym) > 1}


def is_abbreviation(abbreviation: str, value: str) -> bool:
    """Return whether `abbreviation` starts like `value` and is a subsequence of its letters.

    >>> is_abbreviation("conrail", "consolidated rail corp"), is_abbreviation("uk", "acme")
    (True, False)
    """
    remaining_letters = iter(value)
    is_subsequence = all(letter in remaining_letters for letter in abbreviation if letter.isalnum())
    return is_subsequence and abbreviation[0] == value[0] and len(abbreviation) < len(value)
