"""The ranking rule of `strongest` and `graph`: what a first screen leaves out, and why.

1. A copied passage is one trial: scores are computed without its later copies.
2. A set with two members that mostly occur as one expression is a term, not an association.
3. Numbers, times and codes are left out, unless the query names their category.
4. A set with two fields is left out, unless a field is the subject of the query.
5. Among many resources, a set that recurs only a few times within one of them is left out.

An overview, which has no subject, is stricter, since wording would otherwise fill it. It also
leaves out idioms with a verb, bound modifiers, and words that repeat the value of a field.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from workbench.core.arrays import BoolArray
from workbench.core.attribute_names import split_attribute_name
from workbench.core.formatting import format_count
from workbench.index.cooccurrence import ItemsetCounts, count_pairs
from workbench.index.incidence import Incidence
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.sparse import find_runs, get_cells
from workbench.queries.association_query import AssociationQuery
from workbench.queries.duplicates import find_recurring_passages, remove_copies
from workbench.queries.expressions import Expressions, find_restatements
from workbench.queries.itemset_query import ItemsetQuery
from workbench.queries.word_categories import LITERAL_CATEGORIES, match_any_category

#: From this many resources on, a set must occur in two, unless it is more frequent than the next.
MANY_RESOURCES = 20
MAX_ANECDOTAL_COUNT = 5
#: In a large corpus, a word in this share of the observations only pads a pair to a triple.
_UBIQUITOUS_SHARE = 1 / 3
#: The attributes and observations from which a corpus is large.
_LARGE_SIZE = 1000
#: The terms that a note names.
_NOTE_TERM_COUNT = 5


@dataclass(frozen=True)
class _Trials:
    """What the rule needs of a corpus. `incidence` is None if the corpus has no copies."""

    incidence: Incidence | None
    copy_count: int
    expressions: Expressions
    restatements: csr_array


# No value refers to its key, so an entry lasts as long as its corpus.
_trials: WeakKeyDictionary[Incidence, _Trials] = WeakKeyDictionary()


class RankingRule:
    """The rule for one query on `corpus`. It records what it excludes, for its note.

    Parameters
    ----------
    query_codes
        The attributes that the query is about.
    has_categories
        Whether the query names its categories, none of which is then left out.
    """

    def __init__(self, corpus: IndexedCorpus, query_codes: list[int], has_categories: bool) -> None:
        if corpus.incidence not in _trials:
            _trials[corpus.incidence] = _find_trials(corpus)
        self._corpus, self._query_codes = corpus, query_codes
        self._trials = _trials[corpus.incidence]
        #: The observations that scores are computed over.
        self.incidence = self._trials.incidence or corpus.incidence
        is_literal = match_any_category(corpus.vocabulary, LITERAL_CATEGORIES)
        self._is_literal = is_literal & ~corpus.incidence.is_field & (not has_categories)
        self._is_literal[query_codes] = False
        self.excludes_field_pairs = not corpus.incidence.is_field[query_codes].any()
        expressions = self._trials.expressions
        self._phrases = expressions.nominal if query_codes else expressions.idiomatic
        self.excludes_words = True
        self.terms: list[str] = []
        self._exclusions: set[str] = set()

    def iter_relaxations(self) -> Iterator[None]:
        """Yield once per level of strictness, for a caller that goes on while it has no rows."""
        yield
        if self.excludes_field_pairs and self.incidence.is_field.any():
            self.excludes_field_pairs = False
            self._exclusions.clear()
            yield
        self.excludes_words, self.terms = False, []
        self._exclusions.clear()
        yield

    def restrict_itemsets(self, query: ItemsetQuery, support: int) -> ItemsetQuery:
        """Return `query` under the rule, for a ranking with the minimum count `support`."""
        candidate_mask = self._exclude_literals(query.candidate_mask)
        if self.excludes_words and not self._query_codes:
            is_bound = candidate_mask & self._trials.expressions.is_bound
            self._exclusions.update(["expressions"] if is_bound.any() else [])
            candidate_mask &= ~is_bound
            if (
                query.size == 3
                and min(int(candidate_mask.sum()), len(self.incidence)) >= _LARGE_SIZE
            ):
                is_ubiquitous = self.incidence.counts > _UBIQUITOUS_SHARE * len(self.incidence)
                is_ubiquitous &= candidate_mask & ~self.incidence.is_field
                self._exclusions.update(["ubiquitous"] if is_ubiquitous.any() else [])
                candidate_mask &= ~is_ubiquitous
        field_count = np.count_nonzero(self.incidence.is_field & candidate_mask)
        excludes_field_pairs = self.excludes_field_pairs and field_count > 1
        if excludes_field_pairs:
            self._exclusions.add("fields")
            if not (candidate_mask & ~self.incidence.is_field).any() and not self._query_codes:
                candidate_mask = np.zeros_like(candidate_mask)
        return replace(
            query,
            incidence=self.incidence,
            candidate_mask=candidate_mask,
            max_fields=1 if excludes_field_pairs else query.size,
            itemset_filter=partial(self._match_itemsets, support) if self.excludes_words else None,
        )

    def restrict_associations(
        self, query_codes: list[int], mask: BoolArray, support: int
    ) -> AssociationQuery:
        """Return the query for the partners of `query_codes` in `mask`, under the rule."""
        incidence, expressions = self.incidence, self._trials.expressions
        subset = incidence.take_rows(incidence.find_rows(query_codes))
        mask = self._exclude_literals(mask & (subset.counts > 0))
        mask[query_codes] = False
        if self.excludes_field_pairs and incidence.is_field[query_codes].any():
            mask &= ~incidence.is_field
        partners = np.flatnonzero(mask)
        for code in query_codes if self.excludes_words else ():
            pairs = np.column_stack([np.full(len(partners), code), partners])
            counts = subset.counts[partners]
            if len(query_codes) == 1:
                is_expression = self._phrases.match_pairs(ItemsetCounts(pairs, counts, counts))
            else:
                is_expression = self._phrases.match_members(incidence, pairs, counts)
            mask[partners[is_expression]] = False
        if not mask[partners].all():
            self._exclusions.add("expressions")
            if query_codes == self._query_codes:
                self.terms = expressions.list_terms(query_codes, partners[~mask[partners]])
        query = AssociationQuery(incidence, self._corpus.vocabulary, query_codes, subset, mask)
        if self._requires_two_resources(support):
            rare_codes = np.flatnonzero(
                mask & (subset.counts >= support) & (subset.counts <= MAX_ANECDOTAL_COUNT)
            )
            anecdotal_codes = rare_codes[query.count_resources(rare_codes) < 2]
            self._exclusions.update(["anecdotes"] if len(anecdotal_codes) else [])
            mask[anecdotal_codes] = False
        return query

    def build_frame(
        self, query: ItemsetQuery | AssociationQuery, itemsets: ItemsetCounts
    ) -> pd.DataFrame:
        """Return the table of a restricted `query`. Its two counts include the copies."""
        if not self._trials.copy_count:
            return query.build_frame(itemsets)
        table = query.build_frame(itemsets, count_resources=False)
        incidence, members = self._corpus.incidence, itemsets.members
        totals: tuple[ArrayLike, ...]
        if members.shape[1] == 1:
            complete, codes = (
                AssociationQuery.from_corpus(self._corpus, self._query_codes),
                members[:, 0],
            )
            totals = complete.subset.counts[codes], complete.count_resources(codes)
        elif members.shape[1] == 2:
            totals = count_pairs(incidence, members)[1:]
        else:
            resources = [
                incidence.resource_rows[incidence.find_rows(row)] for row in members.tolist()
            ]
            totals = list(map(len, resources)), [len(find_runs(rows)[0]) for rows in resources]
        return table.assign(
            count=np.array(totals[0], int),
            resources=np.array(totals[1], int),
            scored_over=table["scored_over"].cat.rename_categories("distinct {}".format),
        )

    def describe_exclusions(self) -> list[str]:
        """Return the sentences of a note on what the rule has left out."""
        terms = [split_attribute_name(name)[1] for name in self.terms[:_NOTE_TERM_COUNT]]
        descriptions = {
            "expressions": "parts of one expression" + (f" ({', '.join(terms)})" if terms else ""),
            "restatements": "words that repeat a field's value",
            "anecdotes": "rare sets within a single resource",
            "ubiquitous": "words in over a third of the observations",
            "literals": "numbers, times and codes",
            "fields": "sets with two resource-level attributes",
        }
        exclusions = [text for name, text in descriptions.items() if name in self._exclusions]
        sentences = [f"These are left out: {'; '.join(exclusions)}."] if exclusions else []
        if self._trials.copy_count:
            copies = format_count(self._trials.copy_count, "duplicate passage")
            sentences.append(f"The scores leave out {copies}, which the counts include.")
        return sentences

    def _exclude_literals(self, mask: BoolArray) -> BoolArray:
        if not (self.excludes_words and (mask & self._is_literal).any()):
            return mask.copy()
        self._exclusions.add("literals")
        return mask & ~self._is_literal

    def _requires_two_resources(self, support: int) -> bool:
        has_many_resources = self.incidence.resource_count >= MANY_RESOURCES
        return self.excludes_words and has_many_resources and 1 < support <= MAX_ANECDOTAL_COUNT

    def _match_itemsets(self, support: int, itemsets: ItemsetCounts) -> BoolArray:
        """Return a mask of the `itemsets` that the rule retains."""
        is_excluded = np.zeros(len(itemsets.members), bool)
        for reason, mask in self._iter_exclusions(support, itemsets):
            is_excluded |= mask
            self._exclusions.update([reason] if mask.any() else [])
        return ~is_excluded

    def _iter_exclusions(
        self, support: int, itemsets: ItemsetCounts
    ) -> Iterator[tuple[str, BoolArray]]:
        """Yield each reason to exclude some of `itemsets`, with a mask of those."""
        size = itemsets.members.shape[1]
        for columns in combinations(range(size), 2):
            pairs = itemsets.members[:, columns]
            if size == 2:
                yield "expressions", self._phrases.match_pairs(itemsets)
            else:
                yield (
                    "expressions",
                    self._phrases.match_members(self.incidence, pairs, itemsets.counts),
                )
            if not self._query_codes:
                yield "restatements", get_cells(self._trials.restatements, *pairs.T) > 0
        if self._requires_two_resources(support):
            is_rare = itemsets.counts <= MAX_ANECDOTAL_COUNT
            resource_counts = itemsets.resource_counts.copy()
            if size == 2:
                rare_pairs = count_pairs(self.incidence, itemsets.members[is_rare])
                resource_counts[is_rare] = rare_pairs.resource_counts
            yield "anecdotes", is_rare & (resource_counts < 2)


def _find_trials(corpus: IndexedCorpus) -> _Trials:
    # Ties go by id, so that the order of the documents changes no ranking.
    passages = find_recurring_passages(corpus, tie_column="resource")
    copy_count = int(passages.is_copy.sum())
    originals = remove_copies(corpus, passages) if copy_count else corpus
    incidence = originals.incidence if copy_count else None
    restatements = find_restatements(corpus.vocabulary, originals.incidence)
    return _Trials(incidence, copy_count, Expressions(originals), restatements)
