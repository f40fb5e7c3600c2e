"""Assigning attributes to observations in place of an earlier assignment."""

from collections.abc import Collection

import pandas as pd

from workbench.core.arrays import IntArray
from workbench.core.attribute_names import relabel_attributes
from workbench.index.derivation import add_attributes, relabel_corpus
from workbench.index.indexed_corpus import IndexedCorpus


def replace_attributes[C: IndexedCorpus](
    corpus: C, old_names: Collection[str], rows: IntArray, names: pd.Categorical, step: str
) -> C:
    """Return the corpus without `old_names`, in which observation ``rows[i]`` has ``names[i]``."""
    steps = corpus.steps
    if corpus.vocabulary.names.isin(list(old_names)).any():
        new_codes, new_names = relabel_attributes(corpus.vocabulary.names, drop=old_names)
        corpus = relabel_corpus(corpus, new_codes, new_names, step)
        corpus.steps = steps
    return add_attributes(corpus, rows, names, step)
