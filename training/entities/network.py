"""The entity network in floating point, with its gradients and its optimizer.

The loss is that of a conditional random field with partial labels: the negative log of the total
probability of all tag sequences that the labels allow.
"""

import numpy as np
from scipy import sparse

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.entity_decoder import (
    CLOSED_STATE,
    SOURCE_STATES,
    TAG_COUNT,
    TARGET_STATES,
    group_by_run_offset,
)
from workbench.nlp.entity_features import CONTEXT_COUNT, WINDOW_OFFSETS, Candidates, find_neighbors
from workbench.nlp.entity_tagger import ACTIVATION_SCALE, DILATIONS, WEIGHT_SCALE
from workbench.nlp.shapes import Shape
from workbench.nlp.tagger import AFFIX_ROWS, FloatArray

EMBEDDING_SIZE = 64
HIDDEN_SIZE = 128
#: The probability that a form is treated as out of vocabulary in one minibatch.
WORD_DROPOUT = 0.05
#: The probability that a form has only its pretrained vector, as most of the vocabulary does.
WORD_OFFSET_DROPOUT = 0.3
UNIT_DROPOUT = 0.1
#: The embedding tables' learning rate, relative to that of the other parameters.
EMBEDDING_RATE_FACTOR = 2.0
WEIGHT_DECAY = 0.02
FIRST_MOMENT_DECAY, SECOND_MOMENT_DECAY = 0.9, 0.99

_TRANSITIONS = (TARGET_STATES[:, None] == SOURCE_STATES).astype(float)


def compute_marginals(potentials: np.ndarray, is_run_start: BoolArray) -> np.ndarray:
    """Return each tag's probability at each token, by the forward-backward algorithm.

    `potentials` holds exponentiated scores, with shape (tokens, `TAG_COUNT`).
    """
    is_run_end = np.roll(is_run_start, -1)
    potentials = potentials.copy()
    potentials[is_run_start] *= SOURCE_STATES == CLOSED_STATE
    potentials[is_run_end] *= TARGET_STATES == CLOSED_STATE
    forward, backward = potentials.copy(), np.ones_like(potentials)
    groups = group_by_run_offset(is_run_start)[1:]
    for indices in groups:
        forward[indices] *= _normalize_rows(forward[indices - 1] @ _TRANSITIONS)
    for indices in reversed(groups):
        messages = (backward[indices] * potentials[indices]) @ _TRANSITIONS.T
        backward[indices - 1] = _normalize_rows(messages)
    return _normalize_rows(forward * backward)


def _normalize_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / matrix.sum(axis=1, keepdims=True)


def compute_score_gradients(
    scores: FloatArray, allowed_tags: BoolArray, is_run_start: BoolArray
) -> FloatArray:
    """Return the gradient of the loss: the marginals minus the marginals given the labels."""
    potentials = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=float) + 1e-30
    marginals = compute_marginals(
        np.concatenate([potentials, potentials * allowed_tags]), np.tile(is_run_start, 2)
    )
    # Rounding avoids subnormal numbers, which make matrix products slow.
    return (marginals[: len(scores)] - marginals[len(scores) :]).round(6).astype(np.float32)


def _scatter_add(values: FloatArray, rows: IntArray, row_count: int) -> FloatArray:
    """Return the sums of `values` grouped by `rows`: the gradient of ``table[rows]``."""
    entries = np.ones(rows.size, np.float32), rows.ravel(), np.arange(rows.size + 1)
    return sparse.csc_array(entries, (row_count, rows.size)) @ values.reshape(rows.size, -1)


def _gather_rows(table: FloatArray, rows: IntArray) -> FloatArray:
    """Concatenate ``table[rows[i]]`` for each i. The index ``len(table)`` is a zero row."""
    padded_table = np.concatenate([table, np.zeros_like(table[:1])])
    return padded_table.take(rows, axis=0).reshape(len(rows), -1)


class EntityNetwork:
    """The trainable counterpart of `EntityTagger`.

    A word's embedding is a learned projection of its row of `word_vectors`, plus a learned offset.
    """

    def __init__(self, word_vectors: FloatArray, generator: np.random.Generator) -> None:
        def initialize_weights(*shape: int, gain: float = 1.0) -> FloatArray:
            return generator.normal(0, gain / shape[-2] ** 0.5, shape).astype(np.float32)

        self.word_vectors, self.generator = word_vectors, generator
        self.weights = {
            "projection": initialize_weights(word_vectors.shape[1], EMBEDDING_SIZE, gain=0.5),
            "window_weights": initialize_weights(len(WINDOW_OFFSETS) * EMBEDDING_SIZE, HIDDEN_SIZE),
            "context_biases": np.zeros((CONTEXT_COUNT, HIDDEN_SIZE), np.float32),
            "residual_weights": initialize_weights(len(DILATIONS), 3 * HIDDEN_SIZE, HIDDEN_SIZE),
            "residual_biases": np.zeros((len(DILATIONS), HIDDEN_SIZE), np.float32),
            "output_weights": initialize_weights(HIDDEN_SIZE, TAG_COUNT, gain=0.3),
            "output_biases": np.zeros(TAG_COUNT, np.float32),
        }
        self.tables = {
            "word_offsets": np.zeros((len(word_vectors), EMBEDDING_SIZE), np.float32),
            "spelling": np.zeros((AFFIX_ROWS + len(Shape), EMBEDDING_SIZE), np.float32),
        }
        self._first_moments = {name: np.zeros_like(array) for name, array in self.weights.items()}
        self._second_moments = {name: np.zeros_like(array) for name, array in self.weights.items()}
        self._row_moments = {
            name: np.full(len(table), 0.001, np.float32) for name, table in self.tables.items()
        }
        self._step_count = 0

    def train_step(
        self, candidates: Candidates, allowed_tags: BoolArray, learning_rate: float
    ) -> None:
        """Update the parameters on one minibatch."""
        weights, form_count = self.weights, len(candidates.word_rows)
        word_rows = candidates.word_rows * (self.generator.random(form_count) >= WORD_DROPOUT)
        has_offset = self.generator.random((form_count, 1)) >= WORD_OFFSET_DROPOUT
        word_vectors = self.word_vectors[word_rows]
        embeddings = word_vectors @ weights["projection"]
        embeddings += self.tables["word_offsets"][word_rows] * has_offset
        embeddings += self.tables["spelling"][candidates.spelling_rows.T].sum(axis=0)
        embedding_mask = self._sample_dropout_mask(embeddings.shape)

        # Forward pass. A gate is the product of a layer's ReLU derivative and its dropout mask.
        window_inputs = _gather_rows(embeddings * embedding_mask, candidates.windows)
        hidden = window_inputs @ weights["window_weights"]
        hidden += weights["context_biases"][candidates.contexts]
        window_gate = (hidden > 0) * self._sample_dropout_mask(hidden.shape)
        hidden *= window_gate
        residual_layers = []
        for index, dilation in enumerate(DILATIONS):
            neighbors = find_neighbors(candidates.sentence_indices, dilation)
            inputs = _gather_rows(hidden, neighbors)
            outputs = inputs @ weights["residual_weights"][index]
            outputs += weights["residual_biases"][index]
            gate = outputs > 0
            hidden += outputs * gate
            residual_layers.append((index, neighbors, inputs, gate))
        scores = hidden @ weights["output_weights"] + weights["output_biases"]

        # Backward pass.
        score_gradients = compute_score_gradients(scores, allowed_tags, candidates.is_run_start)
        gradients = {
            "output_weights": hidden.T @ score_gradients,
            "output_biases": score_gradients.sum(axis=0),
            "residual_weights": np.empty_like(weights["residual_weights"]),
            "residual_biases": np.empty_like(weights["residual_biases"]),
        }
        hidden_gradients = score_gradients @ weights["output_weights"].T
        for index, neighbors, inputs, gate in reversed(residual_layers):
            output_gradients = hidden_gradients * gate
            gradients["residual_weights"][index] = inputs.T @ output_gradients
            gradients["residual_biases"][index] = output_gradients.sum(axis=0)
            input_gradients = output_gradients @ weights["residual_weights"][index].T
            hidden_gradients += _scatter_add(input_gradients, neighbors, len(hidden) + 1)[:-1]
        hidden_gradients *= window_gate
        gradients["window_weights"] = window_inputs.T @ hidden_gradients
        gradients["context_biases"] = _scatter_add(
            hidden_gradients, candidates.contexts, CONTEXT_COUNT
        )
        input_gradients = hidden_gradients @ weights["window_weights"].T
        embedding_gradients = _scatter_add(input_gradients, candidates.windows, form_count + 1)[:-1]
        embedding_gradients *= embedding_mask
        gradients["projection"] = word_vectors.T @ embedding_gradients

        self._update_weights(gradients, learning_rate)
        table_rate = EMBEDDING_RATE_FACTOR * learning_rate
        offset_gradients = embedding_gradients * has_offset
        self._update_table("word_offsets", word_rows[:, None], offset_gradients, table_rate)
        self._update_table("spelling", candidates.spelling_rows, embedding_gradients, table_rate)

    def _sample_dropout_mask(self, shape: tuple[int, ...]) -> FloatArray:
        is_retained = self.generator.random(shape, np.float32) >= UNIT_DROPOUT
        return is_retained * np.float32(1 / (1 - UNIT_DROPOUT))

    def _update_weights(self, gradients: dict[str, FloatArray], learning_rate: float) -> None:
        """Apply AdamW to the dense parameters."""
        self._step_count += 1
        bias_correction = (1 - SECOND_MOMENT_DECAY**self._step_count) ** 0.5
        bias_correction /= 1 - FIRST_MOMENT_DECAY**self._step_count
        for name, gradient in gradients.items():
            first_moment, second_moment = self._first_moments[name], self._second_moments[name]
            first_moment += (1 - FIRST_MOMENT_DECAY) * (gradient - first_moment)
            second_moment += (1 - SECOND_MOMENT_DECAY) * (gradient * gradient - second_moment)
            direction = first_moment / (np.sqrt(second_moment) + 1e-6)
            self.weights[name] *= 1 - learning_rate * WEIGHT_DECAY
            self.weights[name] -= learning_rate * bias_correction * direction

    def _update_table(
        self, name: str, rows: IntArray, gradients: FloatArray, learning_rate: float
    ) -> None:
        """Apply RMSProp, with one second moment per row, to the `rows` of an embedding table.

        `rows` has shape (forms, features), and `gradients` has shape (forms, `EMBEDDING_SIZE`).
        """
        unique_rows, inverse = np.unique(rows.ravel(), return_inverse=True)
        repeated_gradients = np.repeat(gradients, rows.shape[1], axis=0)
        row_gradients = _scatter_add(repeated_gradients, inverse, len(unique_rows))
        mean_squares = np.einsum("ij,ij->i", row_gradients, row_gradients) / EMBEDDING_SIZE
        moments = SECOND_MOMENT_DECAY * self._row_moments[name][unique_rows]
        moments += (1 - SECOND_MOMENT_DECAY) * mean_squares
        self._row_moments[name][unique_rows] = moments
        step_sizes = learning_rate / np.sqrt(moments + 1e-6)
        self.tables[name][unique_rows] -= step_sizes[:, None] * row_gradients

    def quantize_weights(self) -> dict[str, np.ndarray]:
        """Return the fixed-point arrays that `EntityTagger.from_file` reads."""
        word_offsets = (1 - WORD_OFFSET_DROPOUT) * self.tables["word_offsets"]
        embeddings = {
            "word_embeddings": self.word_vectors @ self.weights["projection"] + word_offsets,
            "spelling_embeddings": self.tables["spelling"],
        }
        arrays: dict[str, np.ndarray] = {
            name: np.rint(table * ACTIVATION_SCALE).clip(-127, 127).astype(np.int8)
            for name, table in embeddings.items()
        }
        for name, weights in self.weights.items():
            if name != "projection":
                scale = WEIGHT_SCALE * (ACTIVATION_SCALE if name.endswith("biases") else 1)
                arrays[name] = np.rint(weights * scale).astype(np.int32)
        return arrays
