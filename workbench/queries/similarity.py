"""Distributional similarity: attributes that occur with the same others."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from workbench.core.arrays import IntArray
from workbench.core.validation import OneOrMany
from workbench.index.cooccurrence import ItemsetCounts
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.itemsets import SupportThreshold
from workbench.index.sparse import compute_offsets, find_runs
from workbench.index.threads import map_in_threads
from workbench.queries.association_query import AssociationQuery
from workbench.queries.cost_limits import describe_cost_limit, limit_context_cost
from workbench.queries.itemset_query import ItemsetQuery
from workbench.queries.scores import FloatArray
from workbench.queries.support import choose_default_support
from workbench.queries.top_k import select_top_k, validate_ranking_options

#: The partners that the `company` column names.
_TOP_PARTNER_COUNT = 5
#: An attribute that is no more frequent than this is compared on partners that are seen once.
_RARE_COUNT = 20
#: Pairs that one thread scores at a time. Each takes about 200 bytes meanwhile.
_SCORED_BLOCK_SIZE = 100_000


def similar(
    corpus: IndexedCorpus,
    attribute: str,
    *,
    category: OneOrMany | None = None,
    min_count: int | None = None,
    sort: str = "similarity",
    top: int | None = None,
) -> pd.DataFrame:
    """List the attributes that have the same partners as `attribute`, whether or not they meet it.

    Parameters
    ----------
    category, top
        As in `pairs`.
    min_count
        The least count of a pair for it to be in a profile. By default it grows with the frequency
        of `attribute`.
    sort
        ``"similarity"``, ``"together"`` or ``"shared"``.

    Returns
    -------
    DataFrame
        `similarity` is the cosine of two profiles, each the square root of G² with every partner
        that is not negatively associated. `together` is the count of the two attributes, `shared`
        the number of their common partners, and `company` the five that add most to the cosine.
        If observations are so wide that the profiles use only some attributes, ``attrs["note"]``
        says so.

    Raises
    ------
    WorkbenchError
        If `attribute` or a category is unknown, or a keyword has an invalid value.

    Examples
    --------
    >>> corpus.similar("john", category="person").loc[0, ["attribute", "together", "company"]]
    attribute                person:mary
    together                           1
    company      company:acme, verb:work
    Name: 0, dtype: object
    """
    validate_ranking_options(min_count or 0, sort, top, ("similarity", "together", "shared"))
    code, names = corpus.vocabulary.get_code(attribute), corpus.vocabulary.names
    candidate_mask = corpus.vocabulary.match_categories(category)
    count = int(corpus.incidence.counts[code])
    support = min_count or (choose_default_support(count) if count > _RARE_COUNT else 1)
    associations = AssociationQuery.from_corpus(corpus, [code])
    partners = associations.find_itemsets(support, "g2", None)
    partner_codes = partners.members[:, 0]
    context_mask = limit_context_cost(corpus.incidence, support, partner_codes)
    is_limited = context_mask.sum() < np.count_nonzero(corpus.incidence.counts >= support)
    profile = np.zeros(len(names))
    profile[partner_codes] = _compute_weights(associations.compute_values(partners, "g2"))
    profile *= context_mask
    query = ItemsetQuery.from_corpus(corpus, 2)
    if not is_limited:
        query.cache_pair_counts(support)

    def score_block(pairs: ItemsetCounts) -> tuple[FloatArray, pd.DataFrame]:
        """Return a block's terms of each squared norm, and of each dot product with `profile`."""
        pairs = pairs.take_rows((pairs.members != code).all(axis=1))
        weights = np.tile(_compute_weights(query.compute_values(pairs, "g2")), 2)
        codes, contexts = pairs.members.T.ravel(), pairs.members.T[::-1].ravel()
        squares = np.bincount(codes, weights**2 * context_mask[contexts], len(names))
        products = weights * profile[contexts]
        mask = (products > 0) & candidate_mask[codes]
        terms = {"code": codes[mask], "context": contexts[mask], "product": products[mask]}
        return squares, pd.DataFrame(terms, copy=False)

    blocks = query.iter_pairs(
        SupportThreshold(support), anchor_mask=context_mask, exact_resources=False
    )
    squared_norms, term_tables = np.zeros(len(names)), []
    for squares, terms in map_in_threads(score_block, _split_blocks(blocks)):
        squared_norms += squares
        term_tables.append(terms)
    terms = pd.concat(term_tables or [score_block(ItemsetCounts.concat_blocks([], 2))[1]])
    shared_counts = np.bincount(terms["code"], minlength=len(names))
    codes = np.flatnonzero(shared_counts)
    # The pair's own count is part of neither profile.
    profile_norms = np.maximum(profile @ profile - profile[codes] ** 2, 1e-18)
    dot_products = np.bincount(terms["code"], terms["product"], len(names))[codes]
    cosines = dot_products / np.sqrt(squared_norms[codes] * profile_norms)
    table = pd.DataFrame(
        {
            "attribute": names[codes],
            "similarity": np.minimum(cosines, 1).round(9),
            "together": associations.subset.counts[codes],
            "shared": shared_counts[codes],
        }
    )
    order = select_top_k(table[sort].to_numpy(), codes[:, None], top)
    table = table.take(order).reset_index(drop=True)
    table["company"] = pd.Series(_list_top_contexts(terms, codes[order], names), dtype="str")
    table.attrs["note"] = describe_cost_limit(context_mask) if is_limited else ""
    return table


def _split_blocks(blocks: Iterable[ItemsetCounts]) -> Iterator[ItemsetCounts]:
    for block in blocks:
        for start in range(0, len(block.members), _SCORED_BLOCK_SIZE):
            yield block.take_rows(slice(start, start + _SCORED_BLOCK_SIZE))


def _compute_weights(g2: FloatArray) -> FloatArray:
    """Return profile weights. A partner at exactly the chance rate has a small positive one."""
    return np.sqrt(np.where(g2 < 0, 0, g2 + 0.01))


def _list_top_contexts(terms: pd.DataFrame, codes: IntArray, names: pd.Index) -> list[str]:
    """Return, for each of `codes`, the names of its contexts with the largest products."""
    rows = pd.Index(codes).get_indexer(terms["code"])
    terms, rows = terms[rows >= 0], rows[rows >= 0]
    order = np.lexsort((terms["context"], -terms["product"].round(9), rows))
    starts, lengths = find_runs(rows[order])
    is_top = np.arange(len(order)) - np.repeat(starts, lengths) < _TOP_PARTNER_COUNT
    contexts = names[terms["context"].to_numpy()[order[is_top]]].tolist()
    offsets = compute_offsets(np.minimum(lengths, _TOP_PARTNER_COUNT))
    return [", ".join(contexts[start:end]) for start, end in pairwise(offsets)]
