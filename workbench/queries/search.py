"""Full-text search, ranked by BM25."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.errors import WorkbenchError
from workbench.core.validation import validate_count
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.text_access import iter_text_batches
from workbench.queries.evidence import build_evidence_frame
from workbench.search.matcher import Matcher, count_occurrences
from workbench.search.parser import parse_query
from workbench.search.syntax import And, Expression, Not, Or, TextTerm, iter_terms

#: The usual parameters of BM25: term-frequency saturation, and length normalization.
BM25_K1, BM25_B = 1.2, 0.75


def search(corpus: IndexedCorpus, query: str, *, top: int | None = None) -> pd.DataFrame:
    """Find the observations whose text contains every term of `query`, ranked by BM25.

    Parameters
    ----------
    query
        A term is a word, a ``"phrase in quotes"``, a ``prefix*`` or an attribute, in any case.
        ``OR`` joins alternatives, ``-term`` or ``NOT term`` excludes, parentheses group, and
        ``a NEAR/5 b`` allows at most five words between `a` and `b`.
    top
        The number of rows.

    Returns
    -------
    pandas.DataFrame
        The columns of `evidence`, with `score`. A resource that matches only by its name or
        title, as a pending one does, follows with no segment and a score of 0.

    Raises
    ------
    WorkbenchError
        If `query` is not valid, or only excludes.

    Examples
    --------
    >>> corpus.search('"san jose" work*')["text"].tolist()
    ['Mary works in San Jose with Bob.']
    """
    top = top if top is None else validate_count("top", top)
    expression = parse_query(query, set(corpus.vocabulary.categories.categories.str.lower()))
    positive_terms = dict.fromkeys(iter_terms(expression, include_negated=False))
    if not positive_terms:
        raise WorkbenchError(f"{query!r} only excludes, and has no word to search for.")
    matcher = Matcher(corpus, [expression])
    rows = np.flatnonzero(matcher.match_expression(expression))
    text_terms = [term for term in positive_terms if isinstance(term, TextTerm)]
    scores = _compute_bm25(corpus, matcher, text_terms, rows)
    order = np.argsort(-scores, kind="stable")[:top]
    table = build_evidence_frame(corpus, rows[order])
    table.insert(3, "score", scores[order])

    resources = corpus.resource_table
    names = pa.array(resources["resource"] + " " + resources["title"].fillna(""))
    is_name_match = corpus.resource_mask & _match_names(expression, names)
    is_name_match[corpus.incidence.resource_rows[rows]] = False
    name_matches = resources[is_name_match]
    name_matches = name_matches.assign(
        text=name_matches["title"].fillna(name_matches["resource"]), score=0.0
    )
    name_matches = name_matches.reindex(columns=table.columns).astype(table.dtypes)
    return pd.concat([table, name_matches], ignore_index=True)[:top]


def _compute_bm25(
    corpus: IndexedCorpus, matcher: Matcher, terms: list[TextTerm], rows: IntArray
) -> np.ndarray:
    """Return the Okapi BM25 score of each of `rows`, with Lucene's non-negative idf."""
    scores = np.zeros(len(rows))
    if not (terms and len(rows)):
        return scores
    token_counts = _count_tokens(corpus)
    relative_lengths = token_counts[rows] / token_counts.mean()
    saturation = BM25_K1 * (1 - BM25_B + BM25_B * relative_lengths)
    for term in terms:
        frequencies = matcher.get_term_counts(term)
        match_count = np.count_nonzero(frequencies)
        idf = np.log1p((len(frequencies) - match_count + 0.5) / (match_count + 0.5))
        scores += idf * frequencies[rows] * (BM25_K1 + 1) / (frequencies[rows] + saturation)
    return scores


def _count_tokens(corpus: IndexedCorpus) -> IntArray:
    """Return the number of whitespace-separated tokens in each observation."""
    counts = []
    for batch in iter_text_batches(corpus):
        tokens = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pa.array(batch.texts)))
        counts.append(pc.list_value_length(tokens).to_numpy())
    return np.concatenate(counts)


def _match_names(expression: Expression, names: pa.Array) -> BoolArray:
    """Return a mask of the resource `names` that match. An attribute or NEAR matches none."""
    match expression:
        case TextTerm():
            return count_occurrences(expression, names) > 0
        case Not(operand):
            return ~_match_names(operand, names)
        case And(operands):
            return np.all([_match_names(operand, names) for operand in operands], axis=0)
        case Or(operands):
            return np.any([_match_names(operand, names) for operand in operands], axis=0)
    return np.zeros(len(names), bool)
