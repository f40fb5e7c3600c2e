"""Ranking words by how similar their immediate contexts are to those of some seed words."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from workbench.corpus import Corpus
from workbench.evaluation.candidates import read_text_mentions

#: A larger corpus is represented by evenly spaced texts with about this many mentions.
MAX_MENTION_COUNT = 400_000
#: The characters that are searched for the words before and after a mention.
_WINDOW_CHARACTERS = 30
#: Context distribution smoothing, which lowers the weight of rare contexts.
_SMOOTHING_EXPONENT = 0.75


class ContextVectors:
    """A unit vector of positive pointwise mutual information for each value of a corpus.

    The contexts of a mention are the word before it, the two words before it, the word after it,
    and the nearest keyword on either side. Words of one class share these ("broke his _"), whereas
    entire sentences are shared by words of one topic.
    """

    def __init__(self, corpus: Corpus) -> None:
        mentions, texts = read_text_mentions(corpus)
        step = len(mentions) // MAX_MENTION_COUNT + 1
        mentions = mentions[mentions["text_id"] % step == 0]
        self._values = mentions["value"].cat.categories
        value_codes = mentions["value"].cat.codes.to_numpy(np.int64)

        # Each kind of context gets its own range of columns. A code of -1 is no context.
        rows, columns, column_count = [], [], 0
        for context_codes in _list_context_codes(mentions, texts, value_codes):
            has_context = context_codes >= 0
            rows.append(value_codes[has_context])
            columns.append(context_codes[has_context] + column_count)
            column_count += int(context_codes.max(initial=0)) + 1
        cells = np.concatenate(rows), np.concatenate(columns)
        counts = csr_array((np.ones(len(cells[0])), cells), (len(self._values), column_count))
        self._vectors = _normalize_rows(_compute_positive_pmi(counts))

    def compute_similarities(self, seed_values: Collection[str]) -> pd.Series:
        """Return, by value, the mean cosine similarity to those `seed_values` that occur."""
        seed_rows = np.flatnonzero(self._values.isin(list(seed_values)))
        centroid = self._vectors[seed_rows].sum(axis=0) / max(len(seed_rows), 1)
        return pd.Series(self._vectors @ centroid, self._values)


def _list_context_codes(
    mentions: pd.DataFrame, texts: pd.Series, value_codes: np.ndarray
) -> list[np.ndarray]:
    """Return one array of shape (mention_count,) for each kind of context."""
    text_list = texts.tolist()
    previous_words, previous_bigrams, next_words = [], [], []
    spans = (mentions[name].tolist() for name in ("text_id", "start", "end"))
    for text_id, start, end in zip(*spans, strict=True):
        text = text_list[text_id]
        before = text[max(start - _WINDOW_CHARACTERS, 0) : start].lower().split()
        after = text[end : end + _WINDOW_CHARACTERS].lower().split()
        previous_words.append(before[-1] if before else None)
        previous_bigrams.append(" ".join(before[-2:]) if len(before) > 1 else None)
        next_words.append(after[0] if after else None)
    word_contexts = [
        pd.factorize(pd.array(words, dtype="str"))[0]
        for words in (previous_words, previous_bigrams, next_words)
    ]
    text_ids = mentions["text_id"].to_numpy()
    keyword_contexts = [
        np.where(np.roll(text_ids, shift) == text_ids, np.roll(value_codes, shift), -1)
        for shift in (1, -1)
    ]
    return word_contexts + keyword_contexts


def _compute_positive_pmi(counts: csr_array) -> csr_array:
    """Return ``max(log(P(context | value) / P(context)), 0)``, weighted by the log count."""
    cells = counts.tocoo()
    context_weights = counts.sum(axis=0) ** _SMOOTHING_EXPONENT
    context_probabilities = context_weights[cells.col] / max(context_weights.sum(), 1)
    pmi = np.log(cells.data / counts.sum(axis=1)[cells.row] / context_probabilities)
    weights = np.maximum(pmi, 0) * np.log1p(cells.data)
    return csr_array((weights, (cells.row, cells.col)), counts.shape)


def _normalize_rows(matrix: csr_array) -> csr_array:
    norms = np.sqrt(matrix.power(2).sum(axis=1))
    return csr_array(diags_array(1 / np.where(norms > 0, norms, 1)) @ matrix)
