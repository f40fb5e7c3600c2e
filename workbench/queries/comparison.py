"""Keyness: the attributes that distinguish one corpus from another."""

import numpy as np
import pandas as pd

from workbench.core.errors import WorkbenchError
from workbench.core.validation import OneOrMany
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.queries.scores import ContingencyTable
from workbench.queries.top_k import COUNT_COLUMNS, select_top_k, validate_ranking_options

_SORT_COLUMNS = (*COUNT_COLUMNS, "other_count", "g2", "log_ratio")


def compare(
    corpus: IndexedCorpus,
    other: IndexedCorpus,
    *,
    category: OneOrMany | None = None,
    min_count: int = 1,
    sort: str = "g2",
    top: int | None = None,
) -> pd.DataFrame:
    """List what is distinctive here against `other`, most distinctive first.

    If the two overlap, as a selection and its whole corpus do, differences are understated:
    compare with ``where(without=...)`` instead.

    Parameters
    ----------
    other
        A corpus with the same unit.
    category, top
        As in `pairs`.
    min_count
        Applies to the larger of the two counts.
    sort
        ``"g2"``, ``"log_ratio"``, ``"count"``, ``"resources"`` or ``"other_count"``.

    Returns
    -------
    DataFrame
        `attribute`; `count`, `resources` and `share`, here and as `other_...`; and the scores.
        `g2` is positive for what has a larger share here. It is divided by `design_effect`, the
        mean number of times that the attribute recurs within a resource, so that a word repeated
        in one document weighs as one use. A corpus of a single resource adds nothing to that.
        `log_ratio` is the base-2 logarithm of the ratio of the shares. `only` is ``"here"`` or
        ``"other"`` for what is absent from the opposite side.

    Raises
    ------
    WorkbenchError
        If the units differ, a category is unknown, or a keyword has an invalid value.

    Examples
    --------
    >>> table = corpus.where("john").compare(corpus.where(without="john"), category="person")
    >>> table[["attribute", "count", "other_count", "only"]]
         attribute  count  other_count   only
    0  person:john      1            0   here
    1  person:mary      1            1
    2   person:bob      0            1  other
    """
    validate_ranking_options(min_count, sort, top, _SORT_COLUMNS)
    if not isinstance(other, IndexedCorpus):
        raise TypeError(f"compare takes another Corpus, such as corpus.where(...), not {other!r}.")
    if corpus.unit != other.unit:
        raise WorkbenchError(
            f"One corpus counts per {corpus.unit} and the other per {other.unit}. "
            "Call per() with the same unit on both."
        )
    vocabulary = corpus.vocabulary.merge_names(other.vocabulary)
    left, right = (_count_attributes(side, vocabulary.names) for side in (corpus, other))
    mask = vocabulary.match_categories(category)
    mask &= np.maximum(left["count"], right["count"]).to_numpy() >= max(min_count, 1)
    left, right = left[mask], right[mask]
    pooled = left + right
    sizes = len(corpus.incidence), len(other.incidence)
    resource_sizes = corpus.incidence.resource_count, other.incidence.resource_count
    tables = ContingencyTable.from_units(
        pooled["is_field"].to_numpy() > 0,
        (left["count"], sizes[0], pooled["count"], sum(sizes)),
        (left["resources"], resource_sizes[0], pooled["resources"], sum(resource_sizes)),
    )
    # A first-order Rao-Scott correction, with the design effect of a compound Poisson count.
    design_effects = np.where(tables.over_resources, 1, pooled["variance"] / pooled["count"])
    # Half an occurrence stands in for none, so that the ratio stays finite.
    shares = np.maximum([tables.joint, tables.y - tables.joint], 0.5)
    shares /= np.maximum([tables.x, tables.total - tables.x], 1)
    table = left[["count", "resources"]].assign(
        other_count=right["count"],
        other_resources=right["resources"],
        share=left["count"] / max(sizes[0], 1),
        other_share=right["count"] / max(sizes[1], 1),
        g2=tables.compute_g2() / design_effects,
        log_ratio=np.log2(shares[0] / shares[1]),
        only=np.select([right["count"] == 0, left["count"] == 0], ["here", "other"], ""),
        scored_over=tables.get_units(),
        design_effect=design_effects,
    )
    order = select_top_k(table[sort].to_numpy(), np.arange(len(table))[:, None], top)
    return table.take(order).reset_index(names="attribute")


def _count_attributes(corpus: IndexedCorpus, names: pd.Index) -> pd.DataFrame:
    """Return the totals of each of `names`, with the variance of its count over resources."""
    incidence = corpus.incidence
    by_resource = incidence.count_by_resource()
    # One resource gives no estimate of the variation between resources.
    exponent = 2 if incidence.resource_count > 1 else 1
    columns = {
        "count": incidence.counts,
        "resources": (by_resource > 0).sum(axis=1),
        "variance": by_resource.astype(np.int64).power(exponent).sum(axis=1),
        "is_field": incidence.is_field,
    }
    return pd.DataFrame(columns, corpus.vocabulary.names).astype(int).reindex(names, fill_value=0)
