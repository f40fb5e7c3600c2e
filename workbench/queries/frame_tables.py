"""The `segments`, `texts`, `attributes` and `categories` tables of a `Corpus`."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX, IntArray, renumber_retained
from workbench.index.frame_access import iter_frame_batches
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.text_access import read_texts


def build_segments_table(corpus: IndexedCorpus) -> pd.DataFrame:
    """Return one row per segment: `resource`, `segment`, `paragraph` and its `text`."""
    index, mapping = corpus.index, corpus.row_mapping
    rows = np.flatnonzero(index.segments[mapping.first_observations] != NO_INDEX)
    observations = mapping.first_observations[rows]
    return pd.DataFrame(
        {
            "resource": _get_resource_ids(corpus, index.resource_rows[observations]),
            "segment": mapping.get_segment_numbers(index, observations),
            "paragraph": index.paragraphs[observations],
            "text": read_texts(corpus, rows),
        }
    )


def build_texts_table(corpus: IndexedCorpus) -> pd.DataFrame:
    """Return the parents of extractions: `resource`, `segment`, `text_id`, `category`, `text`."""
    table = _concat_batches(corpus, (batch.texts for batch in iter_frame_batches(corpus)))
    return table.astype({"category": "category"})


def build_attributes_table(corpus: IndexedCorpus) -> pd.DataFrame:
    """Return one row per occurrence, with `category`, `value`, its offsets and `extractor`.

    `segment` is NA at resource level.
    """
    table = _concat_batches(corpus, (batch.attributes for batch in iter_frame_batches(corpus)))
    codes = table["code"].to_numpy()
    offset_columns = ("text_id", "start", "length")
    return table[["resource", "segment"]].assign(
        category=corpus.vocabulary.categories.take(codes),
        value=pd.Categorical(corpus.vocabulary.values).take(codes),
        **{name: convert_to_nullable(table[name].to_numpy()) for name in offset_columns},
        extractor=table["extractor"].astype("category"),
    )


def build_categories_table(corpus: IndexedCorpus) -> pd.DataFrame:
    """Return each `category`, with its number of `attributes`, their summed `count` and `level`."""
    incidence = corpus.incidence
    table = pd.DataFrame(
        {
            "category": corpus.vocabulary.categories,
            "attributes": 1,
            "count": incidence.counts,
            "level": incidence.is_field & ~incidence.is_local,
        }
    )[incidence.counts > 0]
    table = table.groupby("category", as_index=False).sum().astype({"category": "str"})
    table["level"] = np.where(table["level"] == table["attributes"], "resource", "segment")
    return table.sort_values("count", ascending=False, kind="stable", ignore_index=True)


def convert_to_nullable(numbers: IntArray) -> pd.arrays.IntegerArray:
    """Return `numbers` with NA in place of `NO_INDEX`."""
    return pd.arrays.IntegerArray(numbers, numbers == NO_INDEX)


def _concat_batches(corpus: IndexedCorpus, tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate tables of `FrameBatch`, with resource ids and nullable segment numbers."""
    table = pd.concat((table.drop(columns="row") for table in tables), ignore_index=True)
    return table.assign(
        resource=_get_resource_ids(corpus, table["resource"].to_numpy()),
        segment=convert_to_nullable(table["segment"].to_numpy()),
    )


def _get_resource_ids(corpus: IndexedCorpus, resource_rows: IntArray) -> pd.Categorical:
    ids = pd.Index(corpus.resource_table["resource"][corpus.resource_mask].array)
    return pd.Categorical.from_codes(renumber_retained(corpus.resource_mask)[resource_rows], ids)
