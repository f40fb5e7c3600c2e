"""Named entities, from a small convolutional network over the candidate tokens.

The first layer reads the embeddings of a window of seven tokens. Two residual layers then mix each
candidate with the nearby candidates of its sentence. All weights and activations are fixed-point
numbers whose sums float32 holds exactly, so a result depends neither on the machine nor on the
rest of the batch.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import IntArray
from workbench.nlp.entity_decoder import (
    OUTSIDE_TAG,
    EntityType,
    Position,
    decode_tags,
    find_tag_spans,
)
from workbench.nlp.entity_features import (
    Candidates,
    EntityVocabulary,
    TokenizedBatch,
    build_candidates,
    find_neighbors,
)
from workbench.nlp.lexicon import MODEL_DIRECTORY
from workbench.nlp.tagger import FloatArray, get_thread_controller

MODEL_FILE_NAME = "entities.npz"
#: How many candidates away each residual layer looks.
DILATIONS = (1, 2)
#: Fixed-point scales: the integers that stand for 1.0.
ACTIVATION_SCALE = 16
WEIGHT_SCALE = 256
#: Candidates per matrix product, so that the operands stay in the processor's cache.
_BLOCK_SIZE = 512


class EntitySpans(NamedTuple):
    """Names in text order. Name ``i`` runs from ``first_tokens[i]`` to ``last_tokens[i]``.

    `type_probabilities` has shape (names, len(EntityType)).
    """

    first_tokens: IntArray
    last_tokens: IntArray
    type_probabilities: FloatArray


@dataclass(frozen=True, eq=False)
class EntityTagger:
    """The vocabulary and the fixed-point weights of the entity network."""

    vocabulary: EntityVocabulary
    word_embeddings: NDArray[np.int8]
    spelling_embeddings: NDArray[np.int8]
    window_weights: FloatArray
    context_biases: FloatArray
    residual_weights: FloatArray
    residual_biases: FloatArray
    output_weights: FloatArray
    output_biases: FloatArray

    @classmethod
    def from_file(cls, path: Path) -> EntityTagger:
        """Read a model file that the training code wrote."""
        with np.load(path) as model_file:
            arrays = dict(model_file)
        vocabulary = EntityVocabulary(arrays.pop("forms"), arrays.pop("name_rates"))
        embeddings = [arrays.pop("word_embeddings"), arrays.pop("spelling_embeddings")]
        # Division by a power of two is exact.
        layers = {name: array.astype(np.float32) / WEIGHT_SCALE for name, array in arrays.items()}
        return cls(vocabulary, *embeddings, **layers)

    def find_spans(self, batch: TokenizedBatch) -> EntitySpans:
        """Return the names in `batch`."""
        candidates = build_candidates(batch, self.vocabulary)
        # Products this small gain nothing from threads, which spin on the cores of other workers.
        with get_thread_controller().limit(limits=1, user_api="blas"):
            scores = self.compute_scores(candidates)
        tags = decode_tags(scores, candidates.is_run_start)
        first_indices, last_indices = find_tag_spans(tags)

        # With the boundaries fixed, a type's score is the sum of its tags' scores over the span.
        is_entity = tags != OUTSIDE_TAG
        entity_scores = scores[is_entity, :OUTSIDE_TAG].reshape(-1, len(Position), len(EntityType))
        positions = tags[is_entity] // len(EntityType)
        token_scores = entity_scores[np.arange(len(positions)), positions]
        lengths = last_indices - first_indices + 1
        type_scores = np.add.reduceat(token_scores, np.cumsum(lengths) - lengths)
        # Softmax. Importing scipy.special for it would slow the start of every worker.
        odds = np.exp((type_scores - type_scores.max(axis=1, keepdims=True)) / ACTIVATION_SCALE)
        return EntitySpans(
            candidates.token_indices[first_indices],
            candidates.token_indices[last_indices],
            odds / odds.sum(axis=1, keepdims=True),
        )

    def compute_scores(self, candidates: Candidates) -> FloatArray:
        """Return the tag scores of `candidates`, with shape (candidates, `TAG_COUNT`)."""
        # Both `embeddings` and `hidden` end with a zero row for the padding index.
        embedding_size = self.word_embeddings.shape[1]
        embeddings = np.zeros((len(candidates.word_rows) + 1, embedding_size), np.float32)
        spelling = self.spelling_embeddings[candidates.spelling_rows.T].sum(axis=0, dtype=np.int16)
        embeddings[:-1] = spelling + self.word_embeddings[candidates.word_rows]

        biases = self.context_biases[candidates.contexts]
        hidden = _apply_layer(embeddings, candidates.windows, self.window_weights, biases)
        for layer_index, dilation in enumerate(DILATIONS):
            neighbors = find_neighbors(candidates.sentence_indices, dilation)
            biases = np.broadcast_to(self.residual_biases[layer_index], biases.shape)
            hidden += _apply_layer(hidden, neighbors, self.residual_weights[layer_index], biases)
        return np.rint(hidden[:-1] @ self.output_weights + self.output_biases)


def _apply_layer(
    inputs: FloatArray, input_rows: IntArray, weights: FloatArray, biases: FloatArray
) -> FloatArray:
    """Return ``relu(concatenate(inputs[rows]) @ weights + bias)`` for each row of `input_rows`.

    The outputs are rounded to integers, and followed by a zero row.
    """
    outputs = np.zeros((len(input_rows) + 1, weights.shape[1]), np.float32)
    for start in range(0, len(input_rows), _BLOCK_SIZE):
        block = slice(start, min(start + _BLOCK_SIZE, len(input_rows)))
        block_inputs = inputs.take(input_rows[block], axis=0).reshape(-1, len(weights))
        block_outputs = np.matmul(block_inputs, weights, out=outputs[block])
        block_outputs += biases[block]
        np.rint(np.maximum(block_outputs, 0, out=block_outputs), out=block_outputs)
    return outputs


@cache
def load_entity_tagger() -> EntityTagger:
    """Return the packaged model, which is read once per process."""
    return EntityTagger.from_file(MODEL_DIRECTORY / MODEL_FILE_NAME)
