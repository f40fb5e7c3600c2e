"""Filtering and ranking pairs and triples as they are enumerated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.errors import WorkbenchError
from workbench.core.validation import OneOrMany, as_list
from workbench.index.cooccurrence import ItemsetCounts, complete_resource_counts
from workbench.index.incidence import Incidence
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.itemsets import PairFilter, SupportThreshold, iter_pairs, iter_triples
from workbench.index.pair_table import cache_pair_table
from workbench.index.vocabulary import Vocabulary
from workbench.queries.itemset_scores import (
    TRIPLE_SCORES,
    Marginals,
    build_pair_tables,
    compute_triple_scores,
)
from workbench.queries.ranking_cutoff import RankingCutoff
from workbench.queries.scores import SCORES, ContingencyTable
from workbench.queries.top_k import COUNT_COLUMNS, MAX_ROWS, create_row_limit_error, rank_blocks

#: The strongest pairs, among whose members a ranking of triples looks first.
SEED_PAIR_COUNT = 50


@dataclass(frozen=True, eq=False)
class ItemsetQuery:
    """The sets of `size` attributes that a table may list.

    Attributes
    ----------
    candidate_mask
        The attributes that may be members.
    column_categories
        The category code of each member, if `between` names them.
    required_code
        An attribute that every set must contain.
    max_fields
        How many members may be resource-level.
    itemset_filter
        Returns a mask of the sets to retain. It must also accept pairs, and reject only pairs of
        which it would reject every superset.
    """

    incidence: Incidence
    vocabulary: Vocabulary
    size: int
    candidate_mask: BoolArray
    column_categories: Sequence[int] = ()
    required_code: int | None = None
    max_fields: int = 3
    itemset_filter: PairFilter | None = None

    @classmethod
    def from_corpus(
        cls,
        corpus: IndexedCorpus,
        size: int,
        category: OneOrMany | None = None,
        between: Sequence[str] | None = None,
        required_code: int | None = None,
    ) -> ItemsetQuery:
        """Return the query for the `category` and `between` keywords."""
        mask, column_categories = resolve_categories(corpus.vocabulary, size, category, between)
        return cls(
            corpus.incidence, corpus.vocabulary, size, mask, column_categories, required_code
        )

    @property
    def sort_columns(self) -> tuple[str, ...]:
        """The valid values of `sort`."""
        return COUNT_COLUMNS + SCORES + (TRIPLE_SCORES if self.size == 3 else ())

    def restrict_candidates(self, codes: IntArray | Sequence[int]) -> ItemsetQuery:
        """Return the query whose candidates are exactly `codes`."""
        return replace(self, candidate_mask=np.isin(np.arange(len(self.vocabulary)), codes))

    def find_itemsets(
        self, min_count: int, sort: str | None, top: int | None, max_rows: int = MAX_ROWS
    ) -> ItemsetCounts:
        """Return the sets in the order of `sort`, or in any order if it is None.

        With `top`, the `resource_counts` of pairs may be incomplete; `build_frame` completes them.
        """
        if top is None and min_count <= 1 and self._count_widest_row_sets() > max_rows:
            raise create_row_limit_error(max_rows)
        if top and sort not in COUNT_COLUMNS:
            self.cache_pair_counts(max(min_count, 1))
        member_mask = self.candidate_mask | self._match_anchors()
        cutoff = RankingCutoff(self.incidence, member_mask, max(min_count, 1), sort)
        if self.size == 2:
            exact_resources = top is None or sort == "resources"
            blocks = self.iter_pairs(cutoff.threshold, exact_resources=exact_resources)
        else:
            if top and sort == "g2":
                self._seed_cutoff(cutoff, top)
            blocks = self._iter_triples(cutoff)
        compute_values = None if sort is None else partial(self.compute_values, column=sort)
        return rank_blocks(
            blocks, self.size, compute_values, top, max_rows=max_rows, on_cutoff=cutoff.raise_bounds
        )

    def list_strong_pair_members(self, min_count: int, pair_count: int) -> list[int]:
        """Return the members of the top `pair_count` pairs by G², in order of first appearance."""
        pair_query = replace(self, size=2, column_categories=())
        pairs = pair_query.find_itemsets(min_count, "g2", pair_count)
        return list(dict.fromkeys(pairs.members.ravel().tolist()))

    def iter_pairs(
        self,
        threshold: SupportThreshold,
        *,
        anchor_mask: BoolArray | None = None,
        exact_resources: bool = True,
    ) -> Iterator[ItemsetCounts]:
        """Yield the pairs in any order: all, or those with a member in `anchor_mask`.

        Without `exact_resources`, `resource_counts` is exact only for pairs with a field.
        """
        incidence = self.incidence
        masks = self._match_anchors() if anchor_mask is None else anchor_mask, self.candidate_mask
        has_two_level_attribute = (incidence.is_field & incidence.is_local).any()
        for pairs in iter_pairs(incidence, threshold, *masks, exact_resources=exact_resources):
            pairs = self._select_itemsets(pairs, threshold)
            if has_two_level_attribute and not exact_resources:
                has_field = incidence.is_field[pairs.members].any(axis=1)
                pairs = complete_resource_counts(incidence, pairs, has_field)
            yield pairs

    def cache_pair_counts(self, min_count: int) -> None:
        """Count all pairs of candidates at once, unless the query needs only some anchors."""
        if self.required_code is None and len(set(self.column_categories)) <= 1:
            cache_pair_table(self.incidence, self.candidate_mask, min_count)
            if self.incidence.is_field[self.candidate_mask].any():
                self.incidence.count_resources()

    def compute_values(self, itemsets: ItemsetCounts, column: str) -> np.ndarray:
        """Return one of `sort_columns`."""
        if column in COUNT_COLUMNS:
            return itemsets.counts if column == "count" else itemsets.resource_counts
        if self.size == 2:
            return self._build_pair_tables(itemsets).compute_score(column)
        return compute_triple_scores(self.incidence, itemsets, column)[column]

    def build_frame(self, itemsets: ItemsetCounts, *, count_resources: bool = True) -> pd.DataFrame:
        """Return the table of `itemsets`. The scores never need `count_resources`."""
        names = self.vocabulary.names
        if self.size == 3:
            scores = compute_triple_scores(self.incidence, itemsets)
            scores["weakest"] = names[scores["weakest"]]
            return build_itemset_frame(names, itemsets, scores)
        pairs = complete_resource_counts(self.incidence, itemsets, count_resources)
        return build_itemset_frame(names, pairs, self._build_pair_tables(pairs).compute_columns())

    def build_table(
        self, min_count: int, sort: str, top: int | None, max_rows: int = MAX_ROWS
    ) -> pd.DataFrame:
        """Return the ranked table, with every score."""
        itemsets = self.find_itemsets(min_count, sort, top, max_rows)
        return self.build_frame(itemsets, count_resources=top is not None and sort != "resources")

    def _iter_triples(self, cutoff: RankingCutoff) -> Iterator[ItemsetCounts]:
        def match_pairs(pairs: ItemsetCounts) -> BoolArray:
            return self._match_itemsets(pairs) & cutoff.match_extensible_pairs(pairs)

        masks = self._match_anchors(), self.candidate_mask
        for triples in iter_triples(self.incidence, cutoff.threshold, *masks, match_pairs):
            yield self._select_itemsets(triples, cutoff.threshold)

    def _seed_cutoff(self, cutoff: RankingCutoff, top: int) -> None:
        """Raise `cutoff` to that among the members of the strongest pairs, which is cheap to find.

        The enumeration starts with the most frequent attributes, whose triples are many and weak.
        """
        min_count = cutoff.threshold.count
        candidate_count = np.count_nonzero(self.incidence.counts[self.candidate_mask] >= min_count)
        is_unconstrained = self.required_code is None and not self.column_categories
        if not is_unconstrained or candidate_count <= 4 * SEED_PAIR_COUNT:
            return
        codes = self.list_strong_pair_members(min_count, SEED_PAIR_COUNT)
        triples = self.restrict_candidates(codes).find_itemsets(min_count, "g2", top)
        if len(triples.members) == top:
            cutoff.raise_bounds(self.compute_values(triples, "g2")[-1], triples.members[-1])

    def _build_pair_tables(self, pairs: ItemsetCounts) -> ContingencyTable:
        return build_pair_tables(Marginals.from_incidence(self.incidence, pairs.members), pairs)

    def _match_anchors(self) -> BoolArray:
        """Return a mask of as few attributes as possible, such that every set has one."""
        if self.required_code is not None:
            return np.arange(len(self.candidate_mask)) == self.required_code
        if not self.column_categories:
            return self.candidate_mask
        categories = self.vocabulary.categories.codes
        category_counts = np.bincount(categories, self.incidence.counts)
        rarest_category = min(self.column_categories, key=category_counts.__getitem__)
        return self.candidate_mask & (categories == rarest_category)

    def _match_itemsets(self, itemsets: ItemsetCounts) -> BoolArray:
        """Return a mask of the sets that `max_fields` and `itemset_filter` allow."""
        mask = np.ones(len(itemsets.members), bool)
        if self.max_fields < itemsets.members.shape[1]:
            mask = self.incidence.is_field[itemsets.members].sum(axis=1) <= self.max_fields
        if self.itemset_filter:
            mask &= self.itemset_filter(itemsets)
        return mask

    def _select_itemsets(self, block: ItemsetCounts, threshold: SupportThreshold) -> ItemsetCounts:
        """Return the sets of `block` that the query allows, with members in column order."""
        members = np.sort(block.members, axis=1)
        mask = np.ones(len(members), bool)
        if self.column_categories:
            categories = self.vocabulary.categories.codes[members]
            by_category = np.take_along_axis(members, np.argsort(categories, 1, kind="stable"), 1)
            members[:, np.argsort(self.column_categories, kind="stable")] = by_category
            mask = (np.sort(categories, axis=1) == sorted(self.column_categories)).all(axis=1)
        block = block._replace(members=members)
        block = _take_mask(block, mask & threshold.match_itemsets(block.counts, members))
        return _take_mask(block, self._match_itemsets(block))

    def _count_widest_row_sets(self) -> int:
        """Return a lower bound on the rows of the complete table, at almost no cost."""
        is_filtered = self.max_fields < self.size or self.itemset_filter
        if is_filtered or self.column_categories or self.required_code is not None:
            return 0
        local_widths, shared_widths = self.incidence.count_row_widths(self.candidate_mask)
        widths = local_widths + shared_widths[self.incidence.resource_rows]
        return comb(int(widths.max(initial=0)), self.size)


def resolve_categories(
    vocabulary: Vocabulary, size: int, category: OneOrMany | None, between: Sequence[str] | None
) -> tuple[BoolArray, list[int]]:
    """Return a mask of the attributes that are allowed, and the category codes of `between`."""
    candidate_mask = vocabulary.match_categories(category)
    if between is None:
        return candidate_mask, []
    if len(as_list(between)) != size:
        raise WorkbenchError(f"between takes {size} categories here, not {between!r}.")
    categories = vocabulary.categories.categories
    category_codes = [categories.get_loc(vocabulary.resolve_category(name)) for name in between]
    return candidate_mask & vocabulary.match_categories(between), category_codes


def build_itemset_frame(
    names: pd.Index, itemsets: ItemsetCounts, scores: dict[str, Any]
) -> pd.DataFrame:
    """Return a table with the members of `itemsets`, their totals and `scores`.

    The members are `attribute`, or `a`, `b` and perhaps `c`.
    """
    size = itemsets.members.shape[1]
    member_columns = ["attribute"] if size == 1 else "abc"[:size]
    members = dict(zip(member_columns, (names[codes] for codes in itemsets.members.T), strict=True))
    totals = {
        "count": itemsets.counts.astype(int),
        "resources": itemsets.resource_counts.astype(int),
    }
    return pd.DataFrame(members | totals | scores, copy=False)


def _take_mask(itemsets: ItemsetCounts, mask: BoolArray) -> ItemsetCounts:
    return itemsets if mask.all() else itemsets.take_rows(mask)
