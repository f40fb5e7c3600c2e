"""Tables with several attributes per row: pairs, triples, and one category against another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.core.errors import WorkbenchError
from workbench.core.validation import OneOrMany, validate_choice
from workbench.index.cooccurrence import ItemsetCounts
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.queries.itemset_query import ItemsetQuery
from workbench.queries.scores import SCORES
from workbench.queries.top_k import COUNT_COLUMNS, MAX_ROWS, select_top_k, validate_ranking_options


def pairs(
    corpus: IndexedCorpus,
    *,
    category: OneOrMany | None = None,
    between: Sequence[str] | None = None,
    min_count: int = 1,
    sort: str = "count",
    top: int | None = None,
    max_rows: int = MAX_ROWS,
) -> pd.DataFrame:
    """List each pair of co-occurring attributes once, with its totals and scores.

    Parameters
    ----------
    category
        One or several. Both members are in them.
    between
        Two categories: that of `a`, and that of `b`. Otherwise `a` sorts before `b`.
    min_count
        The least `count`.
    sort
        ``"count"``, ``"resources"`` or a score, highest first. Ties sort by name.
    top
        Keep this many rows. The complete table is then never built.
    max_rows
        Without `top`, a longer table is refused rather than truncated.

    Returns
    -------
    DataFrame
        `a`, `b`, `count`, `resources`, the scores and `scored_over`.

    Raises
    ------
    WorkbenchError
        If a category is unknown, a keyword has an invalid value, or `max_rows` is exceeded.

    Examples
    --------
    >>> corpus.pairs(min_count=2)[["a", "b", "count", "resources"]]
                 a          b  count  resources
    0  person:mary  verb:work      2          1
    """
    validate_ranking_options(min_count, sort, top)
    query = ItemsetQuery.from_corpus(corpus, 2, category, between)
    return query.build_table(min_count, sort, top, max_rows)


def triples(
    corpus: IndexedCorpus,
    *,
    category: OneOrMany | None = None,
    between: Sequence[str] | None = None,
    min_count: int = 1,
    sort: str = "count",
    top: int | None = None,
    max_rows: int = MAX_ROWS,
) -> pd.DataFrame:
    """List each three co-occurring attributes once.

    Parameters
    ----------
    category, between, min_count, sort, top, max_rows
        As in `pairs`. `between` takes three categories, and `sort` also ``"expected"`` and
        ``"excess"``.

    Returns
    -------
    DataFrame
        `a`, `b`, `c` and the columns of `pairs`. The scores are those of the member in `weakest`
        against the other two: of the three splits, that has the lowest G². `expected` is the count
        that the three pairs predict, and `excess` is `count` minus that.

    Raises
    ------
    WorkbenchError
        If a category is unknown, a keyword has an invalid value, or `max_rows` is exceeded.

    Examples
    --------
    >>> corpus.triples(between=("person", "verb", "city"))[["a", "b", "c", "count"]]
                 a          b              c  count
    0   person:bob  verb:work  city:san jose      1
    1  person:mary  verb:work  city:san jose      1
    """
    query = ItemsetQuery.from_corpus(corpus, 3, category, between)
    validate_ranking_options(min_count, sort, top, query.sort_columns)
    return query.build_table(min_count, sort, top, max_rows)


def crosstab(
    corpus: IndexedCorpus,
    rows: str,
    columns: str,
    *,
    values: str | None = None,
    min_count: int = 1,
    top: int | None = None,
    max_rows: int = MAX_ROWS,
) -> pd.DataFrame:
    """Tabulate the values of one category against those of another, most frequent first.

    Parameters
    ----------
    rows, columns
        Categories.
    values
        ``"count"``, ``"resources"`` or a score. The default is ``"resources"`` if either category
        is a field, so that a long document does not outweigh short ones, and otherwise ``"count"``.
    min_count
        Cells with a lower count are treated as empty.
    top
        Keep this many rows and columns: those with the most co-occurrences.
    max_rows
        Without `top`, a table of more cells is refused.

    Returns
    -------
    DataFrame
        An empty cell is 0 for a count and NaN for a score. ``attrs["values"]`` and
        ``attrs["note"]`` say what the cells hold.

    Raises
    ------
    WorkbenchError
        If a category is unknown, a keyword has an invalid value, or `max_rows` is exceeded.

    Examples
    --------
    >>> corpus.crosstab("person", "company")
    company  acme
    person
    john        1
    mary        1
    bob         0
    """
    validate_ranking_options(min_count, "count", top)
    vocabulary, incidence = corpus.vocabulary, corpus.incidence
    query = ItemsetQuery.from_corpus(corpus, 2, between=(rows, columns))
    default_values = "resources" if incidence.is_field[query.candidate_mask].any() else "count"
    values = validate_choice("values", values or default_values, COUNT_COLUMNS + SCORES)
    cells = query.find_itemsets(min_count, None, None, max_rows)
    if len(set(query.column_categories)) == 1:
        cells = ItemsetCounts.concat_blocks(
            [cells, cells._replace(members=cells.members[:, ::-1])], 2
        )
    weights = query.compute_values(cells, values if values in COUNT_COLUMNS else default_values)
    axes, positions = [], []
    for category, members in zip((rows, columns), cells.members.T, strict=True):
        codes = np.flatnonzero(vocabulary.match_categories(category) & (incidence.counts > 0))
        totals = np.bincount(members, weights, len(vocabulary))
        codes = codes[select_top_k(totals[codes], codes[:, None], top)]
        axes.append(vocabulary.values[codes].rename(vocabulary.resolve_category(category)))
        positions.append(pd.Index(codes).get_indexer(members))
    shape = len(axes[0]), len(axes[1])
    if top is None and shape[0] * shape[1] > max_rows:
        raise WorkbenchError(
            f"{shape[0]:,} by {shape[1]:,} cells are more than max_rows={max_rows:,}. "
            f"Pass top=, or list them with pairs(between=({rows!r}, {columns!r}))."
        )
    matrix = np.full(shape, 0 if values in COUNT_COLUMNS else np.nan)
    is_shown = (positions[0] >= 0) & (positions[1] >= 0)
    cell_values = query.compute_values(cells.take_rows(is_shown), values)
    matrix[positions[0][is_shown], positions[1][is_shown]] = cell_values
    table = pd.DataFrame(matrix, *axes)
    notes = {"count": "Cells count observations.", "resources": "Cells count resources."}
    table.attrs.update(values=values, note=notes.get(values, f"Cells hold the score {values}."))
    return table
