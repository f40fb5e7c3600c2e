"""First screens: the rows to show when there is room for only a few."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from workbench.core.errors import WorkbenchError
from workbench.core.validation import OneOrMany
from workbench.index.cooccurrence import ItemsetCounts
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.queries.association_query import AssociationQuery
from workbench.queries.cost_limits import describe_cost_limit, limit_query_cost
from workbench.queries.itemset_query import ItemsetQuery
from workbench.queries.ranking_rule import RankingRule
from workbench.queries.support import choose_default_support, describe_support, iter_supports
from workbench.queries.top_k import COUNT_COLUMNS, RowLimitError, validate_ranking_options

type Query = ItemsetQuery | AssociationQuery


class _Ranking(NamedTuple):
    """The sets that `query` found with `support`, and a note if its cost was limited."""

    query: Query
    itemsets: ItemsetCounts
    support: int
    notes: list[str]


def strongest(
    corpus: IndexedCorpus,
    *given: str,
    triples: bool = False,
    category: OneOrMany | None = None,
    between: Sequence[str] | None = None,
    min_count: int | None = None,
    sort: str = "g2",
    top: int | None = 20,
) -> pd.DataFrame:
    """Choose the rows to look at first: of `associations` with `given`, or else of `pairs`.

    A table that fits in `top` rows is returned whole. Otherwise this ranks by G² among the sets
    with enough support, and counts a copied passage as one trial. It leaves out the parts of one
    expression ("power line"), bare numbers, times and codes unless `category` or `between` names
    them, and sets with two fields unless one is given. If that leaves nothing, it leaves out less.

    Parameters
    ----------
    *given
        Attributes that every counted observation contains.
    triples
        List triples instead: with one attribute given, those that contain it.
    category, between, sort, top
        As in `pairs`.
    min_count
        By default it grows with the corpus, and falls again if that leaves too few rows.

    Returns
    -------
    DataFrame
        With the columns of `associations`, `pairs` or `triples`. ``attrs["note"]`` says what was
        ranked and what was left out, ``"min_count"`` is the support that was used, ``"whole"``
        whether nothing was left out, and ``"terms"`` lists the terms that contain one of `given`,
        which `join_terms` accepts.

    Raises
    ------
    WorkbenchError
        If an attribute or category is unknown, or a keyword has an invalid value.

    Examples
    --------
    >>> corpus.strongest("mary", category="person").attrs["note"]
    'All 2 associations of person:mary, ranked by G².'
    """
    codes = corpus.vocabulary.get_codes(given)
    names = " and ".join(corpus.vocabulary.names[codes])
    query: Query
    if not codes or (triples and len(codes) == 1):
        query = ItemsetQuery.from_corpus(corpus, 3 if triples else 2, category, between, *codes)
        subject = ("triples" if triples else "pairs") + (f" with {names}" if codes else "")
    elif between is None:
        query = AssociationQuery.from_corpus(corpus, codes, category)
        subject = f"associations of {names}"
    else:
        raise WorkbenchError("between= applies to pairs and triples. With `given`, use category=.")
    validate_ranking_options(min_count or 0, sort, top, query.sort_columns)

    support, terms, sentences = max(min_count or 1, 1), [], []
    is_complete = top is None or _has_at_most(query, support, top)
    if top is None or is_complete:
        table = query.build_table(support, sort, top)
    else:
        rule = RankingRule(corpus, codes, category is not None or between is not None)
        initial_support = min_count or choose_default_support(len(rule.incidence.find_rows(codes)))
        supports = list(iter_supports(initial_support, support))
        for _ in rule.iter_relaxations():
            ruled_query, itemsets, support, limit_notes = _rank_with_support(
                rule, query, supports, sort, top
            )
            if len(itemsets.members) or not top:
                break
        table = rule.build_frame(ruled_query, itemsets)
        if sort in COUNT_COLUMNS:
            table = table.sort_values(sort, ascending=False, kind="stable", ignore_index=True)
        terms, sentences = rule.terms, [*limit_notes, *rule.describe_exclusions()]
    quantifier = "All" if is_complete else "The top"
    headline = (
        f"{quantifier} {len(table):,} {subject}{describe_support(support)}, "
        f"ranked by {format_sort_column(sort)}."
    )
    note = " ".join([headline, *sentences])
    table.attrs.update(note=note, min_count=support, whole=is_complete, terms=terms)
    return table


def format_sort_column(sort: str) -> str:
    """Return `sort` as a note writes it."""
    return "G²" if sort == "g2" else sort


def _has_at_most(query: Query, min_count: int, row_count: int) -> bool:
    """Return whether the complete table has at most `row_count` rows, stopping once it has more."""
    if isinstance(query, AssociationQuery):
        return len(query.find_itemsets(min_count, "count", row_count + 1).members) <= row_count
    with suppress(RowLimitError):
        query.find_itemsets(min_count, None, None, max_rows=row_count)
        return True
    return False


def _rank_with_support(
    rule: RankingRule, query: Query, supports: list[int], sort: str, top: int
) -> _Ranking:
    """Rank under `rule` with the first of `supports` that gives `top` rows, or with the last."""
    rankings: list[_Ranking] = []
    for support in supports:
        ruled_query: Query
        notes = []
        if isinstance(query, AssociationQuery):
            ruled_query = rule.restrict_associations(
                query.query_codes, query.candidate_mask, support
            )
        else:
            unlimited_query = rule.restrict_itemsets(query, support)
            ruled_query = limit_query_cost(unlimited_query, support)
            if ruled_query is not unlimited_query:
                notes = [describe_cost_limit(ruled_query.candidate_mask)]
        # A few well-supported rows of all attributes are better than more rows of only some.
        if notes and rankings and len(rankings[-1].itemsets.members) and not rankings[-1].notes:
            break
        itemsets = ruled_query.find_itemsets(support, sort, top)
        rankings.append(_Ranking(ruled_query, itemsets, support, notes))
        if len(itemsets.members) == top:
            break
    return rankings[-1]
