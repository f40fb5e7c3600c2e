"""The full name that a short form stands for, within one document."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from workbench.nlp.entity_decoder import EntityType
from workbench.nlp.entity_names import (
    list_organization_short_forms,
    parse_person_name,
    strip_legal_form,
)

#: A name that is this likely to have another type is no short form: "Houston" beside "Sam Houston".
CONFLICT_PROBABILITY = 0.85
#: A short form may precede the full name, as in a headline, unless it is this many times as common.
MAX_COUNT_RATIO = 5
_GENERATION_SUFFIXES = frozenset(["jr", "jr.", "sr", "sr.", "ii", "iii"])


class NameStatistics(NamedTuple):
    """A name's type in one document, the type's probability, and the number of mentions.

    `rank` orders the names of the document by first occurrence.
    """

    entity_type: int
    probability: float
    mention_count: int
    rank: int


def find_full_names(names: Mapping[str, NameStatistics]) -> dict[str, str]:
    """Return the full name for each unambiguous short form among the `names` of one document."""
    # For each short form, the entities that it could stand for, and the first spelling of each.
    referents: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name, statistics in names.items():
        identity, short_forms = _analyze_name(name, statistics.entity_type)
        for short_form in short_forms:
            if short_form in names:
                referents[short_form].setdefault(identity, name)

    full_names = {}
    for short_form, spellings in referents.items():
        if short_form in spellings:
            # "Acme" is "Acme Corp" even beside "Acme Finance Corp". But "Darcy" beside "Mr. Darcy"
            # may be any relative. Only a location is too different to be a company's stem.
            full_name = spellings[short_form]
            is_unambiguous = names[full_name].entity_type == EntityType.ORGANIZATION
            conflicting_types = {EntityType.LOCATION}
        else:
            full_name, *other_names = spellings.values()
            is_unambiguous = not other_names
            conflicting_types = set(EntityType) - {names[full_name].entity_type, EntityType.NAME}
        short, full = names[short_form], names[full_name]
        has_conflict = (
            short.entity_type in conflicting_types and short.probability >= CONFLICT_PROBABILITY
        )
        is_introduced = (
            full.rank < short.rank or short.mention_count <= MAX_COUNT_RATIO * full.mention_count
        )
        if is_unambiguous and is_introduced and not has_conflict:
            full_names[short_form] = full_name
    return full_names


def resolve_acronyms(
    definitions: Iterable[tuple[str, str]], full_names: Mapping[str, str]
) -> dict[str, str]:
    """Return the full name of each acronym that `definitions` pairs with only one entity."""
    expansions: defaultdict[str, set[str]] = defaultdict(set)
    for acronym, name in definitions:
        expansions[acronym].add(full_names.get(name, name))
    return {acronym: names.pop() for acronym, names in expansions.items() if len(names) == 1}


@lru_cache(maxsize=50_000)
def _analyze_name(name: str, entity_type: int) -> tuple[str, Sequence[str]]:
    """Return what all spellings of the entity `name` share, and its possible short forms."""
    if entity_type == EntityType.ORGANIZATION:
        return strip_legal_form(name), list_organization_short_forms(name)
    if entity_type != EntityType.PERSON or " " not in name:
        return name, ()
    honorifics, words = parse_person_name(name)
    # In "Mrs. John Holt", the given name is her husband's.
    identity = name if "mrs" in honorifics and len(words) > 1 else " ".join(words)
    surname = words[-2] if len(words) > 2 and words[-1] in _GENERATION_SUFFIXES else words[-1]
    return identity, (words[0].rstrip(","), surname.rstrip(","))
