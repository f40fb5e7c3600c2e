"""Keyword in context: each occurrence of an attribute, with the words before and after it."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.errors import WorkbenchError
from workbench.core.validation import validate_choice, validate_count
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.text_access import iter_text_batches
from workbench.queries.codes import get_code_rule
from workbench.queries.evidence import build_evidence_frame
from workbench.search.matcher import Matcher, resolve_attribute_terms
from workbench.search.parser import parse_query
from workbench.search.spans import list_match_spans
from workbench.search.syntax import And, AttributeTerm, Expression, TextTerm, iter_terms

_WORD = re.compile(r"\w+")
_TEXT_QUERY = re.compile(r'".*"|[^:]*\*')
# The word at which a context was cut, unless it has no other, as in Chinese.
_FIRST_WORD = re.compile(r"^\S*(?=\s+\S)")
_LAST_WORD = re.compile(r"(?<=\S\s)\S*$")


def get_concordance(
    corpus: IndexedCorpus,
    *attributes: str,
    sort: str | None = "document",
    top: int | None = None,
    offset: int = 0,
    width: int = 100,
) -> pd.DataFrame:
    """List each occurrence of an attribute with its left and right context.

    `align_concordance` displays the result with the matches in one column.

    Parameters
    ----------
    *attributes
        Attributes, or text as a ``'"phrase in quotes"'`` or ``"prefix*"``. Only observations that
        contain all of them are listed. The keyword is the first that has a position in the text;
        that of a code is its rule's first match. If none has, as for a field, `match` is empty.
    sort
        ``"document"``; ``"right"``, by the following words; ``"left"``, by the preceding words,
        nearest first; or ``"match"``. Case and punctuation are ignored.
    top, offset
        One page: at most `top` rows, after skipping `offset`.
    width
        The maximum number of characters of context on each side.

    Returns
    -------
    pandas.DataFrame
        `resource`, `segment`, `left`, `match` and `right`.

    Raises
    ------
    WorkbenchError
        If no attribute is passed, or the corpus lacks one.

    Examples
    --------
    >>> corpus.get_concordance("verb:work", sort="left")[["left", "match", "right"]]
                     left  match                  right
    0  Mary and John both   work               at Acme.
    1                Mary  works  in San Jose with Bob.
    """
    sort = validate_choice("sort", sort or "document", ("document", "left", "right", "match"))
    validate_count("width", width, minimum=1)
    validate_count("offset", offset)
    stop = None if top is None else offset + validate_count("top", top)
    if not attributes:
        raise WorkbenchError("get_concordance needs an attribute, such as 'noun:ladder'.")
    keywords, mask = [], np.ones(len(corpus.incidence), bool)
    for attribute in attributes:
        keyword, keyword_mask = _resolve_keyword(corpus, attribute)
        keywords.append(keyword)
        mask &= keyword_mask
    rows = np.flatnonzero(mask)
    # Each observation yields at least one line, so an unsorted page needs no later ones.
    lines = list(_iter_lines(corpus, rows[:stop] if sort == "document" else rows, keywords, width))
    table = pd.DataFrame(lines, columns=["row", "left", "match", "right"])
    if sort != "document":
        step = -1 if sort == "left" else 1
        keys = [_WORD.findall(text.casefold())[::step] for text in table[sort]]
        table = table.take(sorted(range(len(keys)), key=keys.__getitem__))
    table = table[offset:stop].reset_index(drop=True)
    locations = build_evidence_frame(corpus, table.pop("row").to_numpy(np.int64), table["match"])
    return locations[["resource", "segment"]].join(table.astype("str"))


def _resolve_keyword(corpus: IndexedCorpus, attribute: str) -> tuple[Expression, BoolArray]:
    """Return the expression that locates `attribute` in a text, and the rows that contain it."""
    if _TEXT_QUERY.fullmatch(attribute):
        expression = parse_query(attribute, ())
        return expression, Matcher(corpus, [expression]).match_expression(expression)
    code = corpus.vocabulary.get_code(attribute)
    name = corpus.vocabulary.names[code]
    expression = get_code_rule(corpus, name) or AttributeTerm(name.lower())
    return expression, corpus.incidence.match_any([code])


def _iter_lines(
    corpus: IndexedCorpus, rows: IntArray, keywords: list[Expression], width: int
) -> Iterator[tuple[int, *tuple[str, ...]]]:
    """Yield the row, left context, match and right context of each occurrence."""
    attribute_codes = resolve_attribute_terms(corpus, iter_terms(And(tuple(keywords))))
    for batch in iter_text_batches(corpus, rows):
        keyword_spans = [list_match_spans(batch, keyword, attribute_codes) for keyword in keywords]
        for row, text, *candidates in zip(
            batch.rows, batch.texts.tolist(), *keyword_spans, strict=True
        ):
            # A rule may match in many overlapping ways, but marks its observation once.
            span_lists = (
                spans if isinstance(keyword, AttributeTerm | TextTerm) else spans[:1]
                for keyword, spans in zip(keywords, candidates, strict=True)
            )
            for start, end in next(filter(None, span_lists), [(0, 0)]):
                left, right = text[max(start - width, 0) : start], text[end : end + width]
                if start > width:
                    left = "…" + _FIRST_WORD.sub("", text[start - width - 1] + left)
                if end + width < len(text):
                    right = _LAST_WORD.sub("", right + text[end + width]) + "…"
                yield row, *(" ".join(part.split()) for part in (left, text[start:end], right))
