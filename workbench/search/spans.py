"""Where a query matches inside an observation, which NEAR and the concordance need."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from operator import itemgetter

import regex

from workbench.index.text_access import TextBatch
from workbench.search.parser import WORD_CHARACTER
from workbench.search.syntax import AttributeTerm, Expression, Near, Not, Term, TextTerm, iter_terms

#: "Wasn't" is one word, and "six-foot" is two.
_WORD = regex.compile(rf"{WORD_CHARACTER}+(?:['’]{WORD_CHARACTER}+)*")

#: A half-open range of characters.
type Interval = tuple[int, int]

_get_start = itemgetter(0)


def list_match_spans(
    batch: TextBatch, expression: Expression, attribute_codes: Mapping[AttributeTerm, list[int]]
) -> list[list[Interval]]:
    """Return, per observation of `batch`, the sorted character spans that `expression` matches.

    The span of NEAR covers both operands. AND and OR have those of their operands, and NOT none.
    """
    terms = set(iter_terms(expression, include_negated=False))
    attribute_spans: dict[tuple[Term, int], list[Interval]] = defaultdict(list)
    for term in terms:
        if isinstance(term, AttributeTerm):
            spans = batch.spans[batch.spans["code"].isin(attribute_codes[term])]
            for position, start, end in spans[["position", "start", "end"]].to_numpy().tolist():
                attribute_spans[term, position].append((start, end))
    match_spans = []
    for position, text in enumerate(batch.texts.tolist()):
        spans_by_term: dict[Term, list[Interval]] = {
            term: [match.span() for match in _compile_term(term).finditer(text)]
            if isinstance(term, TextTerm)
            else attribute_spans[term, position]
            for term in terms
        }
        match_spans.append(sorted(_find_spans(expression, text, spans_by_term)))
    return match_spans


@lru_cache(maxsize=1024)
def _compile_term(term: TextTerm) -> regex.Pattern[str]:
    return regex.compile(f"(?i)(?<!{WORD_CHARACTER})(?:{term.pattern})(?!{WORD_CHARACTER})")


def _find_spans(
    expression: Expression, text: str, spans_by_term: Mapping[Term, list[Interval]]
) -> set[Interval]:
    match expression:
        case Not():
            return set()
        case TextTerm() | AttributeTerm():
            return set(spans_by_term[expression])
    operands = [_find_spans(operand, text, spans_by_term) for operand in expression.operands]
    if isinstance(expression, Near):
        return _join_near_spans(sorted(operands[0]), sorted(operands[1]), text, expression.max_gap)
    return set().union(*operands)


def _join_near_spans(
    left: list[Interval], right: list[Interval], text: str, max_gap: int
) -> set[Interval]:
    """Return the hull of each disjoint pair of spans with at most `max_gap` words between."""
    words = [word.span() for word in _WORD.finditer(text)] if left and right else []
    hulls: set[Interval] = set()
    for earlier, later in ((left, right), (right, left)):
        for start, end in earlier:
            # The later span must start before the end of the word that follows the longest gap.
            word_index = bisect_left(words, end, key=_get_start) + max_gap
            limit = words[word_index][1] if word_index < len(words) else len(text)
            lower, upper = (bisect_left(later, offset, key=_get_start) for offset in (end, limit))
            hulls.update((start, later_end) for _, later_end in later[lower:upper])
    return hulls
