"""Ranking the attributes that co-occur with a fixed set of attributes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.validation import OneOrMany
from workbench.index.cooccurrence import ItemsetCounts
from workbench.index.incidence import Incidence
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.vocabulary import Vocabulary
from workbench.queries.itemset_query import build_itemset_frame
from workbench.queries.scores import SCORES, ContingencyTable
from workbench.queries.top_k import COUNT_COLUMNS, rank_blocks


@dataclass(frozen=True, eq=False)
class AssociationQuery:
    """Co-occurrence counts conditioned on `query_codes`.

    Attributes
    ----------
    subset
        The observations of `incidence` that contain all of `query_codes`.
    candidate_mask
        The attributes that may be listed.
    """

    sort_columns: ClassVar = COUNT_COLUMNS + SCORES

    incidence: Incidence
    vocabulary: Vocabulary
    query_codes: list[int]
    subset: Incidence
    candidate_mask: BoolArray

    @classmethod
    def from_corpus(
        cls, corpus: IndexedCorpus, query_codes: list[int], category: OneOrMany | None = None
    ) -> AssociationQuery:
        """Return the query for the other attributes of `category`."""
        candidate_mask = corpus.vocabulary.match_categories(category)
        candidate_mask[query_codes] = False
        subset = corpus.incidence.take_rows(corpus.incidence.find_rows(query_codes))
        return cls(corpus.incidence, corpus.vocabulary, query_codes, subset, candidate_mask)

    def find_itemsets(self, min_count: int, sort: str, top: int | None) -> ItemsetCounts:
        """Return the ranked attributes as sets of one. `build_frame` counts their resources."""
        codes = np.flatnonzero(self.candidate_mask & (self.subset.counts >= max(min_count, 1)))
        block = ItemsetCounts(codes[:, None], self.subset.counts[codes], np.zeros_like(codes))
        return rank_blocks([block], 1, lambda block: self.compute_values(block, sort), top)

    def compute_values(self, itemsets: ItemsetCounts, column: str) -> np.ndarray:
        """Return one of `sort_columns`."""
        codes = itemsets.members[:, 0]
        if column in COUNT_COLUMNS:
            return itemsets.counts if column == "count" else self.count_resources(codes)
        return self._build_tables(codes).compute_score(column)

    def build_frame(self, itemsets: ItemsetCounts, *, count_resources: bool = True) -> pd.DataFrame:
        """Return the table of `itemsets`. The scores never need `count_resources`."""
        codes = itemsets.members[:, 0]
        resource_counts = self.count_resources(codes) if count_resources else None
        if resource_counts is not None:
            itemsets = itemsets._replace(resource_counts=resource_counts)
        scores = self._build_tables(codes, resource_counts).compute_columns()
        return build_itemset_frame(self.vocabulary.names, itemsets, scores)

    def build_table(self, min_count: int, sort: str, top: int | None) -> pd.DataFrame:
        """Return the ranked table, with every score."""
        return self.build_frame(self.find_itemsets(min_count, sort, top))

    def count_resources(self, codes: IntArray) -> IntArray:
        """Return the resources in which each of `codes` co-occurs with `query_codes`."""
        subset = self.subset
        if not self.incidence.is_local[codes].any():
            return subset.shared_resource_counts[codes]
        # Slicing the columns first avoids a transpose of the whole subset.
        local, shared = subset.local[:, codes], subset.shared[:, codes]
        return Incidence(
            local, shared, subset.resource_rows, subset.resource_sizes
        ).count_resources()

    def _build_tables(
        self, codes: IntArray, resource_counts: IntArray | None = None
    ) -> ContingencyTable:
        incidence, subset = self.incidence, self.subset
        over_resources = incidence.is_field[codes] | incidence.is_field[self.query_codes].any()
        if resource_counts is None:
            resource_counts = np.zeros(len(codes), np.int64)
            resource_counts[over_resources] = self.count_resources(codes[over_resources])
        resource_marginals = incidence.count_resources(codes[over_resources])[codes]
        return ContingencyTable.from_units(
            over_resources,
            (subset.counts[codes], len(subset), incidence.counts[codes], len(incidence)),
            (resource_counts, subset.resource_count, resource_marginals, incidence.resource_count),
        )
