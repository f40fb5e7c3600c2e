"""The tagger's network during training: backpropagation, Adam and weight quantization."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.shapes import Style
from workbench.nlp.tagger import WINDOW, WINDOW_DIVISOR, FloatArray, Tag, sum_embeddings

EMBEDDING_SIZE, HIDDEN_SIZE = 32, 64
DROPOUT = 0.1
LEARNING_RATE = 0.006
WARMUP_STEPS = 100


class Minibatch(NamedTuple):
    """Per-token arrays, with padding between sentences. A token of weight 0 is only context."""

    features: IntArray
    is_token: BoolArray
    styles: IntArray
    tags: IntArray
    weights: FloatArray


class TaggerNetwork:
    """The trainable weights of `workbench.nlp.tagger.Tagger`."""

    def __init__(self, embedding_rows: int, generator: np.random.Generator) -> None:
        def sample_normal(deviation: float, *shape: int) -> FloatArray:
            return deviation * generator.standard_normal(shape, np.float32)

        self._generator = generator
        self._weights = {
            "embeddings": sample_normal(0.01, embedding_rows, EMBEDDING_SIZE),
            "window": sample_normal(0.08, len(WINDOW) * EMBEDDING_SIZE, HIDDEN_SIZE),
            "style": sample_normal(0, len(Style), HIDDEN_SIZE),
            "output": sample_normal(0.1, HIDDEN_SIZE, len(Tag)),
            "bias": sample_normal(0, len(Tag)),
        }
        self._first_moments = {name: np.zeros_like(w) for name, w in self._weights.items()}
        self._second_moments = {name: np.zeros_like(w) for name, w in self._weights.items()}

    def fit_batches(self, batches: Iterable[tuple[float, Minibatch]]) -> None:
        """Take one step per ``(progress, minibatch)``, with linear warm-up and decay."""
        for step, (progress, batch) in enumerate(batches, 1):
            self._take_step(batch, LEARNING_RATE * min(1 - progress, step / WARMUP_STEPS))

    def quantize_weights(self) -> dict[str, IntArray]:
        """Return the weights as the integers that the package stores."""
        weights = self._weights
        scales = {name: 127 / np.abs(weights[name]).max() for name in ("window", "output")}
        # Six-bit embeddings are as accurate as eight-bit ones, and compress to half the size.
        scales["embeddings"] = 31 / np.abs(weights["embeddings"]).max()
        scales["style"] = scales["embeddings"] * scales["window"] / WINDOW_DIVISOR
        scales["bias"] = scales["style"] * scales["output"]
        quantized: dict[str, IntArray] = {}
        for name, values in weights.items():
            dtype = np.int32 if name in ("style", "bias") else np.int8
            quantized[name] = np.rint(values * scales[name]).astype(dtype)
        quantized["window"] = quantized["window"].reshape(len(WINDOW), EMBEDDING_SIZE, HIDDEN_SIZE)
        return quantized

    def _take_step(self, batch: Minibatch, learning_rate: float) -> None:
        # Forward pass. `windows` has the shape (len(targets), len(WINDOW) * EMBEDDING_SIZE).
        weights = self._weights
        targets = np.flatnonzero(batch.weights)
        input_mask = self._sample_dropout(len(batch.features), EMBEDDING_SIZE)
        input_mask *= batch.is_token[:, None]
        vectors = sum_embeddings(batch.features, weights["embeddings"]) * input_mask
        windows = vectors[targets[:, None] + WINDOW].reshape(len(targets), -1)
        one_hot_styles = np.eye(len(Style), dtype=np.float32)[batch.styles[targets]]
        hidden = windows @ weights["window"] + one_hot_styles @ weights["style"]
        hidden_mask = (hidden > 0) * self._sample_dropout(*hidden.shape)
        hidden *= hidden_mask
        scores = hidden @ weights["output"] + weights["bias"]

        # Backward pass of the weighted cross-entropy. `d_x` is the gradient with respect to x.
        d_scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        d_scores /= d_scores.sum(axis=1, keepdims=True)
        d_scores[np.arange(len(targets)), batch.tags[targets]] -= 1
        d_scores *= batch.weights[targets, None]
        d_hidden = d_scores @ weights["output"].T * hidden_mask
        d_windows = (d_hidden @ weights["window"].T).reshape(len(targets), len(WINDOW), -1)
        d_vectors = np.zeros_like(vectors)
        for position, offset in enumerate(WINDOW):
            d_vectors[targets + offset] += d_windows[:, position]
        # Only the embedding rows in use are updated. `incidence` maps tokens to those rows.
        used_rows, row_indices = np.unique(batch.features.ravel(), return_inverse=True)
        column_starts = np.arange(0, len(row_indices) + 1, batch.features.shape[1])
        ones = np.ones(len(row_indices), np.float32)
        incidence = sparse.csc_array((ones, row_indices, column_starts))

        d_embeddings = incidence @ (d_vectors * input_mask)
        self._apply_adam("embeddings", d_embeddings, learning_rate, used_rows)
        self._apply_adam("window", windows.T @ d_hidden, learning_rate)
        self._apply_adam("style", one_hot_styles.T @ d_hidden, learning_rate)
        self._apply_adam("output", hidden.T @ d_scores, learning_rate)
        self._apply_adam("bias", d_scores.sum(axis=0), learning_rate)

    def _sample_dropout(self, *shape: int) -> FloatArray:
        is_retained = self._generator.random(shape, np.float32) > DROPOUT
        return is_retained.astype(np.float32) / (1 - DROPOUT)

    def _apply_adam(
        self,
        name: str,
        gradient: FloatArray,
        learning_rate: float,
        rows: IntArray | slice = slice(None),
    ) -> None:
        first_moments, second_moments = self._first_moments[name], self._second_moments[name]
        first = first_moments[rows] = 0.8 * first_moments[rows] + 0.2 * gradient
        second = second_moments[rows] = 0.99 * second_moments[rows] + 0.01 * gradient**2
        self._weights[name][rows] -= learning_rate * first / (np.sqrt(second) + 0.01)
