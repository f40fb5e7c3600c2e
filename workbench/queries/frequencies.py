"""Tables with one attribute per row: how often it occurs, alone or with others."""

import numpy as np
import pandas as pd

from workbench.core.validation import OneOrMany
from workbench.index.cooccurrence import ItemsetCounts
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.queries.association_query import AssociationQuery
from workbench.queries.itemset_query import build_itemset_frame
from workbench.queries.top_k import COUNT_COLUMNS, select_top_k, validate_ranking_options


def count(corpus: IndexedCorpus, *attributes: str) -> int:
    """Count the observations that contain all of `attributes`.

    Returns
    -------
    int
        With no attribute, the number of observations.

    Raises
    ------
    WorkbenchError
        If an attribute is unknown or ambiguous.

    Examples
    --------
    >>> corpus.count("person:mary", "verb:work")
    2
    >>> corpus.count("john", "bob")
    0
    """
    return len(corpus.incidence.find_rows(corpus.vocabulary.get_codes(attributes)))


def frequencies(
    corpus: IndexedCorpus,
    *,
    category: OneOrMany | None = None,
    containing: str | None = None,
    min_count: int = 1,
    sort: str = "count",
    top: int | None = None,
) -> pd.DataFrame:
    """List attributes, with the number of observations and of resources that contain each.

    Parameters
    ----------
    category, min_count, top
        As in `pairs`.
    containing
        Keep the attributes whose name contains this text, ignoring case and accents.
    sort
        ``"count"`` or ``"resources"``.

    Returns
    -------
    DataFrame
        `attribute`, `count` and `resources`.

    Raises
    ------
    WorkbenchError
        If a category is unknown, or a keyword has an invalid value.

    Examples
    --------
    >>> corpus.frequencies(category="person")
         attribute  count  resources
    0  person:mary      2          1
    1   person:bob      1          1
    2  person:john      1          1
    """
    validate_ranking_options(min_count, sort, top, COUNT_COLUMNS)
    incidence, vocabulary = corpus.incidence, corpus.vocabulary
    mask = vocabulary.match_categories(category) & (incidence.counts >= max(min_count, 1))
    if containing:
        mask &= vocabulary.match_substring(containing)
    codes = np.flatnonzero(mask)
    values = incidence.counts if sort == "count" else incidence.count_resources(codes)
    codes = codes[select_top_k(values[codes], codes[:, None], top)]
    totals = incidence.counts[codes], incidence.count_resources(codes)[codes]
    return build_itemset_frame(vocabulary.names, ItemsetCounts(codes[:, None], *totals), {})


def associations(
    corpus: IndexedCorpus,
    *given: str,
    category: OneOrMany | None = None,
    min_count: int = 1,
    sort: str = "count",
    top: int | None = None,
) -> pd.DataFrame:
    """List what occurs with all of `given`: how often, in how many resources, and how strongly.

    Sorted by `count`, the first rows are whatever is frequent everywhere; ``sort="g2"`` ranks
    first what is specific to `given`.

    Parameters
    ----------
    *given
        Attributes that every counted observation contains.
    category, min_count, sort, top
        As in `pairs`.

    Returns
    -------
    DataFrame
        `attribute`, `count`, `resources`, the scores and `scored_over`. `confidence` is the share
        of `given` that also has the attribute.

    Raises
    ------
    WorkbenchError
        If an attribute or category is unknown, or a keyword has an invalid value.

    Examples
    --------
    >>> corpus.associations("person:mary", category="city")[["attribute", "count", "confidence"]]
           attribute  count  confidence
    0  city:san jose      1         0.5
    """
    validate_ranking_options(min_count, sort, top)
    query = AssociationQuery.from_corpus(corpus, corpus.vocabulary.get_codes(given), category)
    return query.build_table(min_count, sort, top)
