"""Matching of alias candidates to namelist entries, by spelling alone."""

from collections import defaultdict

from workbench.nlp.word_lists import HONORIFICS

_TITLES = {*HONORIFICS, "miss", "sir", "lady", "lord", "captain", "colonel", "president"}
_TITLES -= {"st", "mt"}


class EntryMatcher:
    """Matches surnames, initials, and spellings that differ in a title or in spacing.

    Parameters
    ----------
    entry_by_spelling
        The attribute of each lowercase spelling in the namelist.
    """

    def __init__(self, entry_by_spelling: dict[str, str]) -> None:
        self._entries_by_short_form: dict[str, set[str]] = defaultdict(set)
        self._untitled_entries: dict[str, set[str]] = defaultdict(set)
        # Miss Darcy may be the entry "darcy", but not the entry "mr. darcy".
        titled_entries = {
            entry
            for spelling, entry in entry_by_spelling.items()
            if _remove_title(spelling) != spelling
        }
        for spelling, entry in entry_by_spelling.items():
            untitled = _remove_title(spelling)
            words = untitled.split()
            compact_forms = _remove_separators(spelling), _remove_separators(untitled)
            for short_form in (*compact_forms, words[0], words[-1], _get_initials(words)):
                self._entries_by_short_form[short_form].add(entry)
            if entry not in titled_entries:
                self._untitled_entries[spelling].add(entry)
                self._untitled_entries[words[-1]].add(entry)

    def find_entry(self, candidate: str) -> str | None:
        """Return the attribute of the entry that `candidate` spells, unless several fit."""
        entries = self._entries_by_short_form.get(_remove_separators(candidate), set())
        if not entries and (untitled := _remove_title(candidate)) != candidate:
            entries = self._untitled_entries.get(untitled, set())
        return min(entries) if len(entries) == 1 else None


def _remove_separators(text: str) -> str:
    return text.replace(" ", "").replace("-", "").replace(".", "")


def _get_initials(words: list[str]) -> str:
    if len(words) < 3:
        return ""
    return "".join(word[0] for word in words if word not in ("of", "and", "the", "for"))


def _remove_title(name: str) -> str:
    title, _, remainder = name.partition(" ")
    return remainder if remainder and title.rstrip(".") in _TITLES else name
