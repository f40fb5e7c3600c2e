"""Evaluation of parsed queries on the observations of a corpus."""

from collections.abc import Iterable
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array

from workbench.core.arrays import BoolArray, IntArray
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.text_access import iter_text_batches
from workbench.search.parser import NON_WORD_CHARACTER
from workbench.search.spans import list_match_spans
from workbench.search.syntax import (
    And,
    AttributeTerm,
    Expression,
    Near,
    Not,
    Or,
    Term,
    TextTerm,
    iter_terms,
)


class Matcher:
    """Matches `expressions` against a corpus, reading its text once for all of their words.

    An attribute that the corpus lacks matches nothing.
    """

    def __init__(self, corpus: IndexedCorpus, expressions: Iterable[Expression]) -> None:
        self._corpus = corpus
        terms = dict.fromkeys(term for expression in expressions for term in iter_terms(expression))
        self._attribute_codes = resolve_attribute_terms(corpus, terms)
        text_terms = [term for term in terms if isinstance(term, TextTerm)]
        self._text_counts = _count_text_terms(corpus, text_terms) if text_terms else {}

    def get_term_counts(self, term: TextTerm) -> IntArray:
        """Return the number of occurrences of `term` in each observation."""
        return self._text_counts[term].toarray()

    def match_expression(self, expression: Expression) -> BoolArray:
        """Return a mask of the observations that satisfy `expression`."""
        match expression:
            case TextTerm():
                return self.get_term_counts(expression) > 0
            case AttributeTerm():
                return self._corpus.incidence.match_any(self._attribute_codes[expression])
            case Not(operand):
                return ~self.match_expression(operand)
            case And(operands):
                return reduce(np.logical_and, map(self.match_expression, operands))
            case Or(operands):
                return reduce(np.logical_or, map(self.match_expression, operands))
            case Near(operands):
                mask = self.match_expression(And(operands))
                for batch in iter_text_batches(self._corpus, np.flatnonzero(mask)):
                    spans = list_match_spans(batch, expression, self._attribute_codes)
                    mask[batch.rows] = list(map(bool, spans))
                return mask


def count_occurrences(term: TextTerm, texts: pa.Array) -> IntArray:
    """Return the number of whole-word matches of `term` in each of `texts`."""
    # RE2 has no lookaround, so each boundary consumes a character.
    pattern = f"(?i)(?:^|{NON_WORD_CHARACTER})(?:{term.pattern})(?:{NON_WORD_CHARACTER}|$)"
    return pc.count_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def resolve_attribute_terms(
    corpus: IndexedCorpus, terms: Iterable[Term]
) -> dict[AttributeTerm, list[int]]:
    """Return the attribute codes that each `AttributeTerm` among `terms` matches."""
    names = corpus.vocabulary.names.str.lower()  # Values from Saffron XML keep their case.
    return {
        term: np.flatnonzero(
            names.str.startswith(term.name) if term.is_prefix else names == term.name
        ).tolist()
        for term in terms
        if isinstance(term, AttributeTerm)
    }


def _count_text_terms(corpus: IndexedCorpus, terms: list[TextTerm]) -> dict[TextTerm, coo_array]:
    """Return each term's occurrences per observation, as a sparse vector."""
    chunks = {term: [np.empty((2, 0), np.int32)] for term in terms}
    for batch in iter_text_batches(corpus):
        texts = pa.array(batch.texts)
        for term in terms:
            counts = count_occurrences(term, texts)
            positions = np.flatnonzero(counts)
            chunks[term].append(
                np.stack([batch.rows[positions], counts[positions]], dtype=np.int32)
            )
    vectors = {}
    for term in terms:
        rows, counts = np.concatenate(chunks[term], axis=1)
        vectors[term] = coo_array((counts, (rows,)), shape=(len(corpus.incidence),))
    return vectors
