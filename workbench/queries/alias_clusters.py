"""Clusters of attributes that name one entity, and the rules that apply to every kind of name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from workbench.nlp.entity_names import (
    HONORIFIC_ABBREVIATIONS,
    list_acronyms,
    list_organization_short_forms,
    parse_person_name,
    strip_legal_form,
)

UNTYPED_CATEGORY = "name"
ENTITY_CATEGORIES = frozenset(["person", "organization", "location", UNTYPED_CATEGORY])
#: An ambiguous name joins the cluster that has at least this share of its candidates' counts.
MIN_SHARE = 0.75
#: The confidence of an unambiguous link, by reason. These rank the rules; they are no estimates.
CONFIDENCES = {
    "spelling": 0.99,
    "same name": 0.95,
    "legal form": 0.95,
    "full name": 0.9,
    "acronym": 0.85,
    "short form": 0.8,
    "given name": 0.8,
    "surname": 0.8,
    "nickname": 0.7,
}
_MAX_ACRONYM_COUNT_RATIO = 8
#: How many untyped mentions one typed mention outweighs in the choice of a cluster's category.
_TYPED_WEIGHT = 3


@dataclass(eq=False)
class NameNode:
    """An attribute, and its link to another name of the same entity, if it has one.

    Attributes
    ----------
    is_person
        Whether the rules for personal names apply.
    is_dictionary_word
        Whether the value is a common English word.
    is_in_lexicon
        Whether the value is a common word or a well-known name.
    is_type_unknown
        Whether no model has typed the name, so that it may be any entity's short form.
    pronoun_balance
        The number of mentions followed by "he", minus the number followed by "she".
    """

    code: int
    category: str
    value: str
    count: int
    is_person: bool = False
    is_dictionary_word: bool = False
    is_in_lexicon: bool = False
    is_type_unknown: bool = False
    pronoun_balance: int = 0
    parent: NameNode | None = None
    reason: str = ""
    confidence: float = 1.0
    children: list[NameNode] = field(default_factory=list, repr=False)

    def find_root(self) -> NameNode:
        """Return the node that represents this node's cluster."""
        return self.parent.find_root() if self.parent else self

    def list_members(self) -> list[NameNode]:
        """Return this node and all nodes linked to it, directly or not."""
        return [self, *(member for child in self.children for member in child.list_members())]

    def sum_counts(self) -> int:
        """Return the total count of `list_members`."""
        return sum(member.count for member in self.list_members())

    def infer_category(self) -> str:
        """Return the commonest type among `list_members`, unless they are mostly untyped."""
        counts: Counter[str] = Counter()
        for member in self.list_members():
            counts[member.category] += _weigh_count(member)
        return max(counts, key=counts.__getitem__)

    def link_to(self, parent: NameNode, reason: str, share: float = 1.0) -> None:
        """Make this root an alias of `parent`, which is in another cluster."""
        self.parent, self.reason, self.confidence = parent, reason, CONFIDENCES[reason] * share
        parent.children.append(self)


def index_roots[Key: Hashable](
    nodes: Iterable[NameNode], list_keys: Callable[[NameNode], Iterable[Key]]
) -> defaultdict[Key, list[NameNode]]:
    """Return the unlinked `nodes` under each of their keys, in their order."""
    index: defaultdict[Key, list[NameNode]] = defaultdict(list)
    for node in nodes:
        if node.parent is None:
            for key in dict.fromkeys(list_keys(node)):
                index[key].append(node)
    return index


def link_to_dominant(node: NameNode, candidates: Iterable[NameNode], reason: str) -> None:
    """Link `node` to the cluster with `MIN_SHARE` of the counts of `candidates`, if there is one.

    Names of different categories are never linked, unless one is untyped.
    """
    category = node.infer_category()
    counts = {
        root: root.sum_counts()
        for root in dict.fromkeys(candidate.find_root() for candidate in candidates)
        if root is not node and len({category, root.infer_category()} - {UNTYPED_CATEGORY}) <= 1
    }
    if counts:
        dominant = max(counts, key=counts.__getitem__)
        if (share := counts[dominant] / sum(counts.values())) >= MIN_SHARE:
            node.link_to(dominant, reason, share)


def normalize_spelling(value: str) -> str:
    """Return `value` without accents, punctuation or an article, and with short honorifics.

    >>> normalize_spelling("doctor josé o'hara-holt"), normalize_spelling("the u.s.")
    ('dr jose ohara holt', 'us')
    """
    honorifics, words = parse_person_name(value.removeprefix("the "))
    short_honorifics = [HONORIFIC_ABBREVIATIONS.get(word, word) for word in honorifics]
    text = unicodedata.normalize("NFD", " ".join([*short_honorifics, *words]))
    text = re.sub(r"[.,'\u0300-\u036f]", "", text).replace("&", " and ")
    return " ".join(re.split(r"[\s/-]+", text)).strip() or value


def link_spellings(nodes: Sequence[NameNode]) -> None:
    """Link names that differ only in spelling, or in their type.

    `nodes` is in order of decreasing count, as for all the rules.
    """
    for group in index_roots(nodes, lambda node: [normalize_spelling(node.value)]).values():
        roots: dict[str, NameNode] = {}
        for node in group:
            if (root := roots.setdefault(node.category, node)) is not node:
                node.link_to(root, "spelling")
        if not group[0].is_in_lexicon and roots.keys() <= ENTITY_CATEGORIES:
            # Unlike "Washington", a rare name has one bearer, so a second type is an error.
            root = max(roots.values(), key=_weigh_count)
            for node in roots.values():
                if node is not root:
                    node.link_to(root, "same name")
        elif untyped := roots.pop(UNTYPED_CATEGORY, None):
            typed = [node for node in roots.values() if _weigh_count(node) >= untyped.count]
            link_to_dominant(untyped, typed, "same name")


def _weigh_count(node: NameNode) -> int:
    return node.count * (1 if node.category == UNTYPED_CATEGORY else _TYPED_WEIGHT)


def link_organizations(nodes: Sequence[NameNode]) -> None:
    """Link the legal forms, short forms and acronyms of names that are not personal."""
    nodes = [node for node in nodes if not node.is_person]
    organizations = [node for node in nodes if node.category != "location"]
    stems = index_roots(
        organizations, lambda node: [normalize_spelling(strip_legal_form(node.value))]
    )
    for group in stems.values():
        # The typed name goes first, so that it is the root.
        root, *variants = sorted(group, key=lambda node: node.category == UNTYPED_CATEGORY)
        for node in variants:
            if node.value != root.value:
                link_to_dominant(node, [root], "legal form")

    full_names, by_first_word = defaultdict(list), defaultdict(list)
    for node in organizations:
        if " " in node.value:
            by_first_word[node.value.split()[0]].append(node)
        for short_form in list_organization_short_forms(node.value):
            full_names[short_form].append(node)
    for node in organizations:
        # A name with a legal form of its own is complete: "Acme Corp" is not "Acme Finance Corp".
        is_complete = any(
            strip_legal_form(member.value) != member.value for member in node.list_members()
        )
        may_be_organization = node.category == "organization" or node.is_type_unknown
        if node.parent is None and not is_complete:
            candidates = full_names.get(node.value, []) if may_be_organization else []
            if not candidates and not node.is_dictionary_word:
                candidates = by_first_word.get(node.value, [])
            link_to_dominant(node, candidates, "short form")

    expansions = index_roots(nodes, lambda node: list_acronyms(node.value))
    for node in nodes:
        letters = normalize_spelling(node.value)
        if node.parent is None:
            candidates = [
                other
                for other in expansions.get(letters, [])
                if _is_plausible_acronym(node, len(letters), other)
            ]
            link_to_dominant(node, candidates, "acronym")


def _is_plausible_acronym(acronym: NameNode, letter_count: int, expansion: NameNode) -> bool:
    """Return whether a match of initials is unlikely to be chance.

    Three letters need the same category and comparable counts. Two must also be a location's.
    """
    return letter_count > 3 or (
        acronym.category == expansion.category
        and acronym.count <= _MAX_ACRONYM_COUNT_RATIO * expansion.count
        and (letter_count == 3 or acronym.category == "location")
    )
