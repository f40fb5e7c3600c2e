"""The namelist extractor: dictionary matching of user-listed names and terms."""

from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.arrays import BoolArray, concatenate_ranges
from workbench.core.attribute_names import join_attribute_name, normalize_value
from workbench.core.errors import WorkbenchError
from workbench.extractors.addresses import find_addresses
from workbench.extractors.base import Matches, collect_matches, resolve_overlaps
from workbench.extractors.namelist.entries import (
    Entries,
    join_aliases,
    list_spellings,
    read_entries,
)
from workbench.extractors.namelist.phrase_hashes import hash_phrases
from workbench.extractors.namelist.phrase_index import PhraseIndex
from workbench.extractors.namelist.spelling_variants import list_variants
from workbench.nlp.batch import Batch


class NamelistExtractor:
    """Finds the entries of a namelist.

    Case, spacing and hyphens do not matter, but an entry of up to four capitals (``WHO``) matches
    only capitals. A text may leave out an entry's accents and periods. Common nouns and acronyms
    match their plurals. The longest match wins, and then the category that is listed first. A
    namelist is immutable: `add` and `remove` return a new one.

    Parameters
    ----------
    entries
        A CSV file, spreadsheet or DataFrame with `category`, `value` and optionally `aliases`
        (separated by ``;``), or a dict from category to values, or to ``{value: aliases}``.

    Raises
    ------
    WorkbenchError
        If `entries` lacks a column, or a row lacks its category or value.

    Examples
    --------
    >>> from workbench.templates.template import Template
    >>> names = NamelistExtractor({"company": {"acme": ["acme corp"]}, "part": ["rib"]})
    >>> Template("mine", [names]).extract("Acme Corp sells ribs.")["attribute"].tolist()
    ['company:acme', 'part:rib']
    """

    name = "namelist"

    def __init__(self, entries: Entries | NamelistExtractor | None = None) -> None:
        if isinstance(entries, NamelistExtractor):
            self._entries: pd.DataFrame = entries._entries
        else:
            self._entries = read_entries({} if entries is None else entries)

    @property
    def entries(self) -> pd.DataFrame:
        """A copy of the list: `category`, `value` and `aliases`."""
        return self._entries.copy()

    def __len__(self) -> int:
        return len(self._entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NamelistExtractor) and self._entries.equals(other._entries)

    def __hash__(self) -> int:
        return len(self)

    def __repr__(self) -> str:
        return f"NamelistExtractor({len(self):,} {'entry' if len(self) == 1 else 'entries'})"

    def add(self, entries: Entries | NamelistExtractor) -> Self:
        """Return a namelist with `entries` added. An existing entry gains the new aliases.

        >>> NamelistExtractor({"city": ["Oslo"]}).add({"city": {"oslo": ["Kristiania"]}}).entries
          category value     aliases
        0     city  Oslo  Kristiania
        """
        table = pd.concat([self._entries, NamelistExtractor(entries)._entries], ignore_index=True)
        names = pd.Series(get_entry_attributes(table), dtype="str")
        is_repeated = names.duplicated(keep=False)
        for _, rows in table[is_repeated].groupby(names[is_repeated]):
            # "Who" after "WHO" is a new spelling of the same value.
            value = rows["value"].iloc[0]
            values = {value} if value.isupper() else set(rows["value"])
            aliases = [alias for alias in list_spellings(rows).unique() if alias not in values]
            table.loc[rows.index[0], "aliases"] = join_aliases(aliases)
        return type(self)(table[~names.duplicated()])

    def remove(self, *names: str) -> Self:
        """Return a namelist without the entries, aliases or categories in `names`.

        Raises
        ------
        WorkbenchError
            If one of `names` is not in the namelist.

        Examples
        --------
        >>> names = NamelistExtractor({"city": ["Oslo", "Bergen"], "firm": ["Zeta"]})
        >>> names.remove("city:oslo", "firm")
        NamelistExtractor(1 entry)
        """
        table = self._entries.copy()
        spellings = list_spellings(table)
        spelling_rows = table.take(spellings.index).assign(value=spellings.array)
        is_entry = np.arange(len(spellings)) < len(table)
        attributes = pd.Series(get_entry_attributes(spelling_rows))
        values = spellings.map(normalize_value)
        # A name has the first of these meanings that matches anything. Entries precede aliases.
        label_columns = (
            attributes.where(is_entry),
            attributes,
            spelling_rows["category"],
            values.where(is_entry),
            values,
        )
        is_removed = np.zeros(len(spellings), bool)
        for name in names:
            category, colon, value = name.partition(":")
            label = normalize_value(category) + colon + normalize_value(value)
            masks = (labels == label for labels in label_columns)
            is_match = next((mask for mask in masks if mask.any()), None)
            if is_match is None:
                raise WorkbenchError(f"The namelist has no entry, alias or category {name!r}.")
            is_removed |= is_match.to_numpy()
        aliases, is_alias_removed = spellings.iloc[len(table) :], is_removed[len(table) :]
        remaining_aliases = aliases[~is_alias_removed].groupby(level=0).agg(list)
        for row in aliases.index[is_alias_removed].unique():
            table.loc[row, "aliases"] = join_aliases(remaining_aliases.get(row, []))
        return type(self)(table[~is_removed[: len(table)]])

    def conflicts(self) -> pd.DataFrame:
        """Return the spellings that two entries share: `spelling`, `winner` and `loser`.

        >>> NamelistExtractor({"person": ["Paris"], "city": ["Oslo", "paris"]}).conflicts()
          spelling        winner       loser
        0    paris  person:paris  city:paris
        """
        phrases = _list_phrases(self._entries)
        phrases = phrases.assign(
            key=hash_phrases(phrases["spelling"]).key,
            loser=pd.array(get_entry_attributes(self._entries), dtype="str")[phrases.index],
        ).drop_duplicates(["key", "requires_uppercase", "loser"])
        groups = phrases.groupby(["key", "requires_uppercase"])
        phrases["winner"] = groups["loser"].transform("first")
        conflicts = phrases[phrases["winner"] != phrases["loser"]]
        conflicts = conflicts.drop_duplicates(["winner", "loser"])
        return conflicts[["spelling", "winner", "loser"]].reset_index(drop=True)

    def find_matches(self, batch: Batch, claimed_mask: BoolArray) -> Matches:
        """Return the matches in `batch.text`, outside the code points in `claimed_mask`."""
        if not len(self):
            return collect_matches([])
        index, entry_row_by_phrase = _build_index(self)
        start, end, phrase_indices = index.find_phrases(batch)
        candidates = Matches(start, end, entry_row_by_phrase[phrase_indices], [])

        # An address is one word: a match may cover it, but may not start or end inside it.
        address_spans = [match.span() for match in find_addresses(batch)]
        address_start, address_end = np.array(address_spans, np.intp).reshape(-1, 2).T
        is_in_address = np.zeros(len(batch.text) + 1, bool)
        is_in_address[concatenate_ranges(address_start + 1, address_end - address_start - 1)] = True
        candidates = candidates.select_rows(~is_in_address[start] & ~is_in_address[end])

        matches = resolve_overlaps(candidates, batch, claimed_mask)
        code, rows = pd.factorize(matches.code)
        return matches._replace(code=code, names=get_entry_attributes(self._entries.take(rows)))


def get_entry_attributes(entries: pd.DataFrame) -> list[str]:
    """Return the attribute name of each row of `entries`."""
    values = map(normalize_value, entries["value"].tolist())
    return list(map(join_attribute_name, entries["category"].tolist(), values, strict=True))


def _list_phrases(entries: pd.DataFrame) -> pd.DataFrame:
    """Return each `spelling` to search for and its `requires_uppercase`, indexed by entry row."""
    spellings = list_spellings(entries)
    spellings = pd.concat([spellings, list_variants(spellings)])
    is_acronym = spellings.str.isupper().to_numpy(copy=True)
    is_acronym[is_acronym] = spellings[is_acronym].str.fullmatch(r"\PL*(?:\pL\PL*){1,4}")
    return pd.DataFrame({"spelling": spellings, "requires_uppercase": is_acronym})


# Cached by value, since a worker receives a new copy of the template with each batch.
@lru_cache(maxsize=4)
def _build_index(namelist: NamelistExtractor) -> tuple[PhraseIndex, NDArray[np.intp]]:
    """Return the phrase index, and the entry row of each of its phrases."""
    phrases = _list_phrases(namelist.entries)
    index = PhraseIndex(phrases["spelling"], phrases["requires_uppercase"].to_numpy())
    return index, phrases.index.to_numpy(np.intp)
