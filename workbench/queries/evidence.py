"""The observations behind a count, with their text."""

from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import IntArray
from workbench.core.attribute_names import split_attribute_name
from workbench.core.document import Span
from workbench.core.validation import validate_count
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.text_access import TextBatch, iter_text_batches, read_texts
from workbench.queries.frame_tables import convert_to_nullable


def evidence(
    corpus: IndexedCorpus,
    *attributes: str,
    top: int | None = None,
    offset: int = 0,
    spans: bool = False,
) -> pd.DataFrame:
    """List the observations that contain all of `attributes`, in document order.

    Parameters
    ----------
    *attributes
        With none, every observation is listed.
    top, offset
        One page: at most `top` rows, after skipping `offset`.
    spans
        Add the columns `spans`, a `Span` for every attribute in the text, and `unplaced`, the
        names of the observation's other attributes, such as its fields.

    Returns
    -------
    DataFrame
        `resource`, `segment`, `text`, `source`, `title` and `date`. Without `top` and `offset`,
        it has ``count(*attributes)`` rows.

    Raises
    ------
    WorkbenchError
        If an attribute is unknown.

    Examples
    --------
    >>> corpus.evidence("mary", "bob")[["resource", "segment", "text"]]
      resource  segment                              text
    0        1        1  Mary works in San Jose with Bob.
    """
    rows = corpus.incidence.find_rows(corpus.vocabulary.get_codes(attributes))
    rows = rows[validate_count("offset", offset) :]
    if top is not None:
        rows = rows[: validate_count("top", top)]
    if not spans:
        return build_evidence_frame(corpus, rows)
    tables = [
        build_evidence_frame(corpus, batch.rows, batch.texts).assign(**_list_spans(corpus, batch))
        for batch in iter_text_batches(corpus, rows)
    ]
    return pd.concat(tables, ignore_index=True)


def build_evidence_frame(
    corpus: IndexedCorpus, rows: IntArray, texts: pd.Series | None = None
) -> pd.DataFrame:
    """Return the columns of `evidence` for `rows`. Pass their `texts` if they are already read."""
    observations = corpus.row_mapping.first_observations[rows]
    resources = corpus.resource_table[["resource", "source", "title", "date"]]
    table = resources.take(corpus.incidence.resource_rows[rows]).reset_index(drop=True)
    segments = corpus.row_mapping.get_segment_numbers(corpus.index, observations)
    table.insert(1, "segment", convert_to_nullable(segments))
    table.insert(2, "text", read_texts(corpus, rows) if texts is None else texts)
    return table


def _list_spans(corpus: IndexedCorpus, batch: TextBatch) -> dict[str, Any]:
    """Return the `spans` and `unplaced` columns of `batch`."""
    incidence, names = corpus.incidence, corpus.vocabulary.names
    matrix = incidence.local[batch.rows] + incidence.shared[incidence.resource_rows[batch.rows]]
    unplaced = [set(codes.tolist()) for codes in np.split(matrix.indices, matrix.indptr[1:])[:-1]]
    spans: list[list[Span]] = [[] for _ in batch.rows]
    span_names = names[batch.spans["code"].to_numpy()].tolist()
    span_rows = batch.spans.itertuples(index=False, name=None)
    for (position, code, start, end), name in zip(span_rows, span_names, strict=True):
        spans[position].append(Span(start, end, *split_attribute_name(name)))
        unplaced[position].discard(code)
    return {"spans": spans, "unplaced": [names[sorted(codes)].tolist() for codes in unplaced]}
