"""What every view needs to know about a corpus: attribute names, colors, the unit and totals."""

import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from workbench.core.errors import WorkbenchWarning
from workbench.core.formatting import format_count
from workbench.corpus import Corpus
from workbench.views.theme import assign_colors


class Total(NamedTuple):
    """How often a set of attributes occurs."""

    observation_count: int
    resource_count: int
    unit: str
    #: A field holds for a whole resource, so a set with one is counted in resources.
    has_field: bool

    def __str__(self) -> str:
        observations = format_count(self.observation_count, self.unit)
        if self.has_field and self.unit != "resource":
            return f"{format_count(self.resource_count, 'resource')} ({observations})"
        return observations


def compute_total(corpus: Corpus, attributes: Sequence[str]) -> Total:
    """Count the observations and the resources that contain all of `attributes`."""
    rows = corpus.incidence.find_rows(corpus.vocabulary.get_codes(attributes))
    resource_count = np.count_nonzero(np.diff(corpus.incidence.resource_rows[rows], prepend=-1))
    has_field = count_fields(corpus, attributes) > 0
    return Total(len(rows), int(resource_count), get_unit_name(corpus), has_field)


def count_fields(corpus: Corpus, attributes: Sequence[str]) -> int:
    """Return how many of `attributes` are at resource level."""
    return int(corpus.incidence.is_field[corpus.vocabulary.get_codes(attributes)].sum())


def validate_corpus(corpus: Corpus) -> Corpus:
    """Return `corpus`, or raise `TypeError` if it is not a `Corpus`."""
    if not isinstance(corpus, Corpus):
        raise TypeError(f"Expected the Corpus from wb.ingest, not a {type(corpus).__name__}.")
    return corpus


def resolve_attributes(corpus: Corpus, attributes: Sequence[str]) -> tuple[str, ...]:
    """Return the distinct ``category:value`` names that `attributes` denote in `corpus`."""
    vocabulary = validate_corpus(corpus).vocabulary
    return tuple(vocabulary.names[vocabulary.get_codes(attributes)])


def list_categories(corpus: Corpus) -> list[str]:
    """Return the categories of the vocabulary, including any that a filter has emptied."""
    return corpus.vocabulary.categories.categories.tolist()


def get_category_colors(corpus: Corpus) -> dict[str, str]:
    """Return each category's color, which `where` and `per` do not change."""
    return assign_colors(list_categories(corpus))


def get_unit_name(corpus: Corpus) -> str:
    """Return the noun for one observation, such as ``"sentence"``."""
    if corpus.unit != "segment":
        return corpus.unit
    if corpus.index.segments.max(initial=-1) < 0:
        return "resource"
    segment = corpus.template.segment
    return segment if isinstance(segment, str) else "segment"


def suppress_warnings() -> AbstractContextManager[object]:
    """Suppress the warning about undated resources, for a view that shows it as a note."""
    return warnings.catch_warnings(action="ignore", category=WorkbenchWarning)
