"""The public `Corpus`: an indexed collection of documents, with every query as a method."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench import summary
from workbench.core.arrays import IntArray
from workbench.core.document import Document
from workbench.core.errors import Problem
from workbench.core.frames import Frames
from workbench.index.corpus_index import CorpusIndex
from workbench.index.frame_store import FrameStore
from workbench.index.incidence import Incidence
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.queries import (
    aliases,
    codes,
    comparison,
    concordance,
    duplicates,
    evidence,
    frame_tables,
    frequencies,
    graph,
    itemsets,
    network,
    odds_ratios,
    paths,
    search,
    selection,
    similarity,
    strongest,
    terms,
    themes,
    trend,
)
from workbench.templates.template import Template


class Corpus(IndexedCorpus):
    """Ingested documents, indexed for co-occurrence queries. `ingest` returns one.

    A corpus is immutable: `where`, `per`, `merge` and `drop` return a new one, on which every
    query works alike.

    Attributes
    ----------
    template
        The template that was applied.
    notes
        What was read and how, as the summary shows it.
    steps
        The calls that derived this corpus from the ingested one.
    """

    def __init__(
        self,
        frames: Frames | FrameStore,
        *,
        documents: Sequence[Document],
        template: Template,
        problems: Iterable[Problem] = (),
        notes: Iterable[str] = (),
        index: CorpusIndex | None = None,
        incidence: Incidence | None = None,
    ) -> None:
        super().__init__(frames, index, incidence)
        self.template = template
        self.code_rules = template.codes
        self.notes = tuple(notes)
        self._documents = documents
        self._problems = tuple(problems)

    # Tables
    segments = property(frame_tables.build_segments_table)
    texts = property(frame_tables.build_texts_table)
    attributes = property(frame_tables.build_attributes_table)
    categories = property(frame_tables.build_categories_table)

    # Derived corpora
    where = selection.where
    per = selection.per
    merge = selection.merge
    drop = selection.drop
    drop_duplicates = duplicates.drop_duplicates
    join_terms = terms.join_terms
    assign_codes = codes.assign_codes
    assign_themes = themes.assign_themes

    # Queries
    count = frequencies.count
    associations = frequencies.associations
    compare = comparison.compare
    frequencies = frequencies.frequencies
    pairs = itemsets.pairs
    triples = itemsets.triples
    crosstab = itemsets.crosstab
    strongest = strongest.strongest
    evidence = evidence.evidence
    graph = graph.graph
    similar = similarity.similar
    paths = paths.paths
    trend = trend.trend
    find_aliases = aliases.find_aliases
    search = search.search
    find_duplicates = duplicates.find_duplicates
    find_terms = terms.find_terms
    compute_odds_ratios = odds_ratios.compute_odds_ratios
    find_themes = themes.find_themes
    build_network = network.build_network
    get_concordance = concordance.get_concordance

    @property
    def documents(self) -> Sequence[Document]:
        """The originals of `resources`, row for row."""
        if self.resource_mask.all():
            return self._documents
        return _DocumentSubset(self._documents, np.flatnonzero(self.resource_mask))

    @property
    def resources(self) -> pd.DataFrame:
        """One row per document, with its `source`, `title`, `date`, `status` and `route`."""
        return self.resource_table[self.resource_mask].reset_index(drop=True)

    @property
    def problems(self) -> pd.DataFrame:
        """What could not be read, and why: `source`, `stage`, `message`."""
        return pd.DataFrame(list(self._problems), columns=Problem._fields, dtype="str")

    def __repr__(self) -> str:
        return summary.format_text(self._build_summary())

    def _repr_html_(self) -> str:
        return summary.format_html(self._build_summary())

    def _build_summary(self) -> summary.Summary:
        return summary.build_summary(self, self.template.name, self._problems)


class _DocumentSubset(Sequence[Document]):
    """The `documents` at `rows`. It is a view, since a workspace reads documents on demand."""

    def __init__(self, documents: Sequence[Document], rows: IntArray) -> None:
        self._documents, self._rows = documents, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self._documents[row] for row in self._rows[index].tolist()]
        return self._documents[int(self._rows[index])]
