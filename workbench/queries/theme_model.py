"""Clustering observations into themes: NMF on tf-idf vectors, refined by spherical k-means."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
lazy from sklearn.decomposition import NMF
lazy from sklearn.preprocessing import normalize

from workbench.core.arrays import NO_INDEX, IntArray
from workbench.core.batching import iter_batch_slices
from workbench.index.sparse import binarize_matrix, build_matrix_from_cells

#: Themes are fitted on at most this many observations, and then assigned to all.
MAX_SAMPLE_SIZE = 30_000
#: An observation is blended with this many neighbours on each side within its resource, since one
#: sentence has too few words: fitted alone, each theme forms around a single frequent word.
CONTEXT_RADIUS = 3
CONTEXT_WEIGHT = 0.7
KMEANS_ITERATIONS = 10
_BATCH_CELLS = 500_000


class ThemeAssignment(NamedTuple):
    """The result of `fit_themes`.

    Parameters
    ----------
    centroids
        Shape (themes, features), with rows of unit length.
    themes
        Per observation, its theme, or `NO_INDEX` if it shares no feature with the nearest.
    similarities
        Per observation, the cosine between its own features and its theme's centroid.
    """

    centroids: np.ndarray
    themes: IntArray
    similarities: np.ndarray


def fit_themes(vectors: csr_array, resource_rows: IntArray, theme_count: int) -> ThemeAssignment:
    """Cluster the rows of `vectors`, whatever their order, into at most `theme_count` themes.

    Parameters
    ----------
    vectors
        Shape (observations, features): non-negative weights, at least one of them positive.
    resource_rows
        The ascending resource of each observation.
    """
    vectors = normalize(vectors, copy=False)
    sample = _blend_with_context(vectors, resource_rows, _select_sample(vectors, resource_rows))
    with warnings.catch_warnings(action="ignore"):  # k-means continues where NMF stops short.
        model = NMF(min(theme_count, *sample.shape), init="nndsvda", tol=1e-3, random_state=0)
        centroids = normalize(model.fit(sample).components_)
    for _ in range(KMEANS_ITERATIONS):
        nearest = (sample @ centroids.T).argmax(axis=1)
        shape = len(centroids), len(nearest)
        membership = build_matrix_from_cells(nearest, np.arange(len(nearest)), shape)
        centroids = normalize((membership @ sample).toarray())

    themes, similarities = np.empty(vectors.shape[0], np.int32), np.empty(vectors.shape[0])
    for rows in _iter_row_batches(vectors):
        nearest = (_blend_with_context(vectors, resource_rows, rows) @ centroids.T).argmax(axis=1)
        similarities[rows] = (vectors[rows] @ centroids.T)[np.arange(len(rows)), nearest]
        themes[rows] = np.where(similarities[rows] > 0, nearest, NO_INDEX)
    return ThemeAssignment(centroids, themes, similarities)


def _select_sample(vectors: csr_array, resource_rows: IntArray) -> IntArray:
    """Return distinct non-empty rows in the order of a hash of their features and context.

    So the sample depends on neither the order of the documents nor the copies among them.
    """
    keys = np.random.default_rng(0).integers(2**62, size=vectors.shape[1])
    # The sums wrap around.
    row_hashes = np.concatenate(
        [binarize_matrix(vectors[rows]) @ keys for rows in _iter_row_batches(vectors)]
    )
    hashes = np.concatenate(
        [
            row_hashes[rows] * 31 + _build_context_matrix(resource_rows, rows) @ row_hashes
            for rows in _iter_row_batches(vectors)
        ]
    )
    nonempty_rows = np.flatnonzero(np.diff(vectors.indptr))
    first_positions = np.unique(hashes[nonempty_rows], return_index=True)[1]
    return nonempty_rows[first_positions[:MAX_SAMPLE_SIZE]]


def _blend_with_context(vectors: csr_array, resource_rows: IntArray, rows: IntArray) -> csr_array:
    context = normalize(_build_context_matrix(resource_rows, rows) @ vectors, copy=False)
    return normalize(vectors[rows] + CONTEXT_WEIGHT * context.astype(vectors.dtype), copy=False)


def _build_context_matrix(resource_rows: IntArray, rows: IntArray) -> csr_array:
    """Return the matrix (rows, observations) that sums each row with its neighbours."""
    neighbours = rows[:, None] + np.arange(-CONTEXT_RADIUS, CONTEXT_RADIUS + 1)
    is_valid = (neighbours >= 0) & (neighbours < len(resource_rows))
    is_valid &= resource_rows.take(neighbours, mode="clip") == resource_rows[rows, None]
    shape = len(rows), len(resource_rows)
    return build_matrix_from_cells(np.nonzero(is_valid)[0], neighbours[is_valid], shape)


def _iter_row_batches(vectors: csr_array) -> Iterator[IntArray]:
    for batch in iter_batch_slices(np.diff(vectors.indptr) + 1, _BATCH_CELLS):
        yield np.arange(batch.start, batch.stop)
