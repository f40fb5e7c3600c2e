"""An analyst's coding rules, applied to a corpus."""

from collections.abc import Mapping

import numpy as np

from workbench.core.arrays import BoolArray
from workbench.core.attribute_names import split_attribute_name
from workbench.core.errors import WorkbenchError
from workbench.index.derivation import format_step
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.text_access import iter_text_batches
from workbench.queries.assignment import replace_attributes
from workbench.search.codes import format_code_name, match_codes, parse_codes
from workbench.search.matcher import resolve_attribute_terms
from workbench.search.spans import list_match_spans
from workbench.search.syntax import AttributeTerm, Expression, Or, iter_terms


def assign_codes[C: IndexedCorpus](corpus: C, codes: Mapping[str, str]) -> C:
    """Return a corpus with a ``code:`` attribute on each observation that matches a rule.

    Parameters
    ----------
    codes
        Names and their rules. A rule has the syntax of `search`: words, ``"phrases"``,
        ``prefix*``, attributes such as ``noun:harness`` or ``verb:"not wear"``, ``OR``, ``NOT``,
        parentheses, and ``a NEAR/5 b`` for at most five words between `a` and `b`.

    Returns
    -------
    Corpus
        A code that matches nothing has a count of 0. One that exists already is replaced.

    Raises
    ------
    WorkbenchError
        If a rule is not valid, or names an attribute that the corpus lacks.

    Examples
    --------
    >>> coded = corpus.assign_codes({"colleagues": "person:mary NEAR/1 (john OR bob)"})
    >>> coded.evidence("code:colleagues")["text"].tolist()
    ['Mary and John both work at Acme.']
    """
    rules = parse_codes(codes)
    for name, rule in rules.items():
        try:
            for term in iter_terms(rule):
                if isinstance(term, AttributeTerm) and term.is_prefix:
                    corpus.vocabulary.resolve_category(split_attribute_name(term.name)[0])
                elif isinstance(term, AttributeTerm):
                    corpus.vocabulary.get_code(term.name)
        except WorkbenchError as error:
            raise WorkbenchError(f"Code {split_attribute_name(name)[1]!r}: {error}") from None
    rows, names = match_codes(corpus, rules)
    step = format_step("assign_codes", dict(codes))
    coded = replace_attributes(corpus, list(rules), rows, names, step)
    coded.code_rules = {
        format_code_name(name): rule for name, rule in (*corpus.code_rules.items(), *codes.items())
    }
    return coded


def get_code_rule(corpus: IndexedCorpus, attribute: str) -> Expression | None:
    """Return the rule that assigned `attribute`, or None if it is no code."""
    return parse_codes(corpus.code_rules).get(attribute)


def match_defining_attributes(corpus: IndexedCorpus, attribute: str) -> BoolArray:
    """Return a mask of the attributes that restate the code `attribute`, as "kill" does "killed".

    These are the words that its rule's terms match in at least half of their observations.
    """
    match_counts = np.zeros(len(corpus.vocabulary), int)
    if (rule := get_code_rule(corpus, attribute)) is None:
        return match_counts > 0
    terms = tuple(iter_terms(rule, include_negated=False))
    attribute_codes = resolve_attribute_terms(corpus, terms)
    rows = corpus.incidence.find_rows([corpus.vocabulary.get_code(attribute)])
    for batch in iter_text_batches(corpus, rows):
        match_spans = list_match_spans(batch, Or(terms), attribute_codes)
        # Each offset is prefixed with its observation's position, to sort across the batch.
        matches = [
            ((position << 32) + start, (position << 32) + end)
            for position, spans in enumerate(match_spans)
            for start, end in spans
        ]
        match_starts, match_ends = np.array([(-1, -1), *matches]).T
        prefixes = batch.spans["position"].to_numpy(np.int64) << 32
        previous_matches = np.searchsorted(match_starts, prefixes + batch.spans["end"]) - 1
        furthest_ends = np.maximum.accumulate(match_ends)[previous_matches]
        overlaps = batch.spans[furthest_ends > prefixes + batch.spans["start"]]
        np.add.at(match_counts, overlaps.drop_duplicates(["position", "code"])["code"], 1)
    return (match_counts > 0) & (2 * match_counts >= corpus.incidence.counts)
