"""The rules that link the names of one person.

They run from the most to the least specific, so that a bare surname chooses between complete
clusters. Relatives share a surname, so honorifics and pronouns keep them apart.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache

from workbench.nlp.entity_names import (
    FEMALE_HONORIFICS,
    MALE_HONORIFICS,
    PersonName,
    parse_person_name,
)
from workbench.nlp.nicknames import FORENAMES_BY_NICKNAME
from workbench.queries.alias_clusters import (
    NameNode,
    index_roots,
    link_to_dominant,
    normalize_spelling,
)

MALE, UNKNOWN, FEMALE = 1, 0, -1
#: The excess of one gender's pronouns that decides a name's gender.
MIN_PRONOUN_BALANCE = 2
_MARRIED_HONORIFICS = frozenset(["mrs", "mme", "lady"])
#: Honorifics that go with a given name and never with a surname.
_FORENAME_HONORIFICS = frozenset(["sir", "dame"])
_NOBLE_TITLES = _FORENAME_HONORIFICS | {"lady", "lord"}
#: Groups of honorifics that one person may have. Any other two denote two people.
_COMPATIBLE_HONORIFICS = [{"ms", "miss"}, {"ms", "mrs"}, {"mrs", "mme"}, {"dr", "prof"}]


def link_people(nodes: Sequence[NameNode]) -> None:
    """Link the personal names among `nodes`, which is in order of decreasing count."""
    roots = [node for node in nodes if node.parent is None]
    full_names = [node for node in roots if node.is_person and len(_parse_node(node).words) > 1]
    single_names = [
        node
        for node in roots
        if len(_parse_node(node).words) == 1 and (node.is_person or node.is_type_unknown)
    ]
    bare_names = [node for node in single_names if not _parse_node(node).honorifics]
    titled_names = [node for node in single_names if _parse_node(node).honorifics]
    _link_full_names(full_names, {_parse_node(node).words[0]: node for node in bare_names})

    by_forename = index_roots(full_names, lambda node: _parse_node(node).words[:1])
    parsed_titled_names = set(map(_parse_node, titled_names))
    _link_full_nicknames(full_names, parsed_titled_names)
    by_surname = index_roots(full_names, lambda node: _parse_node(node).words[-1:])
    # Given names go first: their pronouns and counts describe the full names that they join.
    for node in [*bare_names, *titled_names]:
        [word] = _parse_node(node).words
        bearers = [bearer for bearer in by_forename[word] if not _is_husbands_name(bearer)]
        is_surname = sum(map(NameNode.sum_counts, by_surname[word])) > sum(
            bearer.count for bearer in bearers
        )
        if not is_surname or _FORENAME_HONORIFICS & set(_parse_node(node).honorifics):
            _link_forename(node, bearers)
    for node in titled_names:
        if node.parent is None:
            _link_titled_surname(node, by_surname[_parse_node(node).words[0]], parsed_titled_names)

    by_titled_word = index_roots(titled_names, lambda node: _parse_node(node).words)
    for node in bare_names:
        if node.parent is None:
            [word] = _parse_node(node).words
            _link_bare_name(node, [*by_surname[word], *by_titled_word[word]])

    bare_index = {_parse_node(node).words[0]: node for node in bare_names}
    for word, node in bare_index.items():
        if node.parent is None and not node.children:
            bearers = [
                bearer
                for forename in FORENAMES_BY_NICKNAME.get(word, ())
                for bearer in ([bare_index[forename]] if forename in bare_index else [])
                or by_forename[forename]
            ]
            link_to_dominant(node, bearers, "nickname")


def _link_full_names(full_names: Sequence[NameNode], forenames: dict[str, NameNode]) -> None:
    """Link names with the same first and last word, unless other parts contradict each other."""
    groups = index_roots(
        full_names, lambda node: [(_parse_node(node).words[0], _parse_node(node).words[-1])]
    )
    for (forename, _), group in groups.items():
        # "Mrs. John Holt" is not John Holt, whereas "Mrs. Ann Holt" is Ann Holt.
        evidence = [node for node in group if not _is_married_name(node)]
        evidence += [forenames[forename]] if forename in forenames else []
        if sum(map(_sum_gender_evidence, evidence)) > -MIN_PRONOUN_BALANCE:
            group = [node for node in group if not _is_married_name(node)]
        # The most specific names go first, so that a vaguer one sees all that it could be.
        group.sort(
            key=lambda node: (-len(_parse_node(node).words), -len(_parse_node(node).honorifics))
        )
        for index, node in enumerate(group):
            middle_initials = _get_middle_initials(node)
            candidates = [
                other
                for other in group[:index]
                if middle_initials in ("", _get_middle_initials(other))
            ]
            link_to_dominant(node, _filter_compatible(node, candidates), "full name")


def _link_full_nicknames(
    full_names: Sequence[NameNode], titled_names: Collection[PersonName]
) -> None:
    """Link "Bill Holt" to "William Holt", unless in a family they may be son and father."""
    index = index_roots(
        full_names, lambda node: [(_parse_node(node).words[0], _parse_node(node).words[-1])]
    )
    for (nickname, surname), group in index.items():
        forenames = FORENAMES_BY_NICKNAME.get(nickname, ())
        bearers = [other for name in forenames for other in index.get((name, surname), ())]
        is_family = any(
            PersonName((title,), (surname,)) in titled_names for title in ("mrs", "lady")
        )
        if len(group) == 1 and not is_family and not _is_husbands_name(group[0]):
            bearers = [other for other in bearers if not _is_husbands_name(other)]
            link_to_dominant(group[0], _filter_compatible(group[0], bearers), "nickname")


def _link_forename(node: NameNode, bearers: Sequence[NameNode]) -> None:
    """Link "Ann" or "Sir John" to the full name that starts with it."""
    if _parse_node(node).honorifics:
        candidates = _prefer_same_honorific(node, _filter_compatible(node, bearers))
    else:  # "Lady Catherine" is never called by her given name alone.
        candidates = [other for other in bearers if not _has_only_honorifics(other, _NOBLE_TITLES)]
    link_to_dominant(node, candidates, "given name")


def _link_titled_surname(
    node: NameNode, full_names: Sequence[NameNode], titled_names: Collection[PersonName]
) -> None:
    """Link "Mr. Holt" to the full name that fits, unless it may as well denote a relative."""
    honorifics, [surname] = _parse_node(node)
    compatible = [
        other for other in _filter_compatible(node, full_names) if not _is_husbands_name(other)
    ]
    candidates = _prefer_same_honorific(node, compatible)
    if _MARRIED_HONORIFICS & set(honorifics):
        # Beside a "Miss Holt", a woman's full name is likely to be a daughter's.
        has_daughter = PersonName(("miss",), (surname,)) in titled_names
        candidates = [
            other
            for other in candidates
            if set(honorifics) & _collect_honorifics(other)
            or (len(compatible) == 1 and _infer_gender(other) == FEMALE and not has_daughter)
        ]
    elif "miss" in honorifics:
        # Among sisters, "Miss Holt" is the eldest, and a younger one is "Miss Ann".
        if len(compatible) > 1 or PersonName(("miss",), (f"{surname}s",)) in titled_names:
            is_younger = any(_count_honorific(other, "miss") > 1 for other in compatible)
            candidates = [] if is_younger else compatible
    elif PersonName(("mrs",), (surname,)) in titled_names:
        # Beside a "Mrs. Holt", a man who is mostly called by his given name is likely her son.
        is_son = any(_count_forenames(other) > node.sum_counts() / 2 for other in candidates)
        candidates = [] if is_son else candidates
    link_to_dominant(node, candidates, "surname")


def _prefer_same_honorific(node: NameNode, candidates: list[NameNode]) -> list[NameNode]:
    honorifics = set(_parse_node(node).honorifics)
    return [other for other in candidates if honorifics & _collect_honorifics(other)] or candidates


def _count_forenames(node: NameNode) -> int:
    return sum(child.count for child in node.children if child.reason == "given name")


def _count_honorific(node: NameNode, honorific: str) -> int:
    members = node.find_root().list_members()
    return sum(member.count for member in members if honorific in _parse_node(member).honorifics)


def _has_only_honorifics(node: NameNode, honorifics: frozenset[str]) -> bool:
    """Return whether every name in the cluster of `node` has one of `honorifics`."""
    members = node.find_root().list_members()
    return all(honorifics & set(_parse_node(member).honorifics) for member in members)


def _link_bare_name(node: NameNode, bearers: Sequence[NameNode]) -> None:
    """Link "Darcy" to "Mr. Darcy". Where women have honorifics, a bare surname is a man's."""
    candidates = [other for other in bearers if not _collect_honorifics(other) & FEMALE_HONORIFICS]
    if not candidates and _infer_gender(node) != MALE:
        candidates = [other for other in bearers if not _is_married_name(other)]
        candidates = candidates or [other for other in bearers if _infer_gender(node) == FEMALE]
    link_to_dominant(node, candidates, "surname")


def _filter_compatible(node: NameNode, candidates: Sequence[NameNode]) -> list[NameNode]:
    """Return the `candidates` whose cluster contradicts no honorific of `node`."""
    honorifics = set(_parse_node(node).honorifics)
    if not honorifics:
        return list(candidates)
    gender = _get_honorific_gender(honorifics)
    return [
        other
        for other in candidates
        if gender * _infer_gender(other) >= 0
        for other_honorifics in [_collect_honorifics(other)]
        if not other_honorifics
        or honorifics & other_honorifics
        or honorifics | other_honorifics in _COMPATIBLE_HONORIFICS
    ]


def _parse_node(node: NameNode) -> PersonName:
    return _parse_value(node.value)


@lru_cache(maxsize=100_000)
def _parse_value(value: str) -> PersonName:
    surname, comma, forenames = value.partition(", ")
    is_inverted = comma and " " not in surname and forenames.rstrip(".") not in ("jr", "sr")
    return parse_person_name(normalize_spelling(f"{forenames} {surname}" if is_inverted else value))


def _get_middle_initials(node: NameNode) -> str:
    return "".join(word[0] for word in _parse_node(node).words[1:-1])


def _is_married_name(node: NameNode) -> bool:
    return bool({"mrs", "mme"} & set(_parse_node(node).honorifics))


def _is_husbands_name(node: NameNode) -> bool:
    """Return whether `node` is like "Mrs. John Holt", with no untitled spelling in its cluster."""
    return all(map(_is_married_name, node.find_root().list_members()))


def _collect_honorifics(node: NameNode) -> set[str]:
    members = node.find_root().list_members()
    return {honorific for member in members for honorific in _parse_node(member).honorifics}


def _get_honorific_gender(honorifics: set[str]) -> int:
    return bool(honorifics & MALE_HONORIFICS) - bool(honorifics & FEMALE_HONORIFICS)


def _sum_gender_evidence(node: NameNode) -> int:
    """Return the pronoun balance of the cluster of `node`. An honorific outweighs any pronouns."""
    members = node.find_root().list_members()
    honorific_weight = MIN_PRONOUN_BALANCE + sum(member.count for member in members)
    balance = sum(member.pronoun_balance for member in members)
    return _get_honorific_gender(_collect_honorifics(node)) * honorific_weight or balance


def _infer_gender(node: NameNode) -> int:
    evidence = _sum_gender_evidence(node)
    if abs(evidence) < MIN_PRONOUN_BALANCE:
        return UNKNOWN
    return MALE if evidence > 0 else FEMALE
