"""Part-of-speech tagging with a one-hidden-layer network over a window of seven tokens.

The first layer is linear in each token, so its projection is computed once per distinct form, and
a token costs seven row additions. All weights are integers and all sums are exact, so a tag does
not depend on the machine or on the rest of the batch.
"""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import ThreadpoolController

from workbench.core.arrays import IntArray
from workbench.nlp.lexicon import MODEL_DIRECTORY

type FloatArray = NDArray[np.float32]


class Tag(IntEnum):
    """A part of speech. The values are the columns of the tagger's output layer."""

    NOUN = 0
    VERB = 1
    ADJECTIVE = 2
    ADVERB = 3
    NAME = 4
    NUMBER = 5
    OTHER = 6


#: The token offsets that the network reads.
WINDOW = (-3, -2, -1, 0, 1, 2, 3)
#: The embeddings start with this many rows for hashed affixes, followed by shapes and traits.
AFFIX_ROWS = 12_007
WINDOW_DIVISOR = 32
#: Rows per matrix product, chosen to fit the CPU cache.
_BLOCK_SIZE = 1024
_MAX_FORMS_PER_CHUNK = 20_000


class TagScores(NamedTuple):
    """The tagger's output: `scores` has shape (len(token_indices), len(Tag))."""

    token_indices: IntArray
    scores: FloatArray


def compute_features(lowercase_forms: pa.Array, shapes: IntArray, traits: IntArray) -> IntArray:
    """Return each form's embedding rows, with shape (form count, feature count).

    The features are the hashed suffixes of 1 to 4 bytes, the hashed prefix of 3 bytes, the shape,
    and the lexicon's `traits`.
    """
    _, offset_buffer, data_buffer = lowercase_forms.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(lowercase_forms) + 1)
    data, lengths = np.frombuffer(data_buffer, np.uint8), np.diff(offsets)
    # Polynomial hashes in base 257, with different seeds for suffixes and prefixes.
    suffix_hash, prefix_hash, affix_hashes = np.ones_like(lengths), np.full_like(lengths, 2), []
    for affix_length in range(1, 5):
        fits = lengths >= affix_length
        suffix_hash = suffix_hash * 257 + data.take(offsets[1:] - affix_length, mode="clip") * fits
        prefix_byte = data.take(offsets[:-1] + affix_length - 1, mode="clip")
        prefix_hash = prefix_hash * 257 + prefix_byte * fits
        affix_hashes += [suffix_hash, prefix_hash] if affix_length == 3 else [suffix_hash]
    affix_rows = (affix_hash % AFFIX_ROWS for affix_hash in affix_hashes)
    return np.column_stack([*affix_rows, AFFIX_ROWS + shapes.astype(np.intp), traits])


def pad_sentences(
    values: IntArray, sentence_indices: IntArray, padding: int
) -> tuple[IntArray, IntArray]:
    """Insert `padding` around each sentence's `values`, so that no window spans two sentences.

    Returns
    -------
    padded_values, positions
        ``padded_values[positions]`` equals `values`.
    """
    radius = max(WINDOW)
    positions = np.arange(len(values)) + radius * (sentence_indices + 1)
    padded_values = np.full(positions.max(initial=0) + radius + 1, padding)
    padded_values[positions] = values
    return padded_values, positions


def sum_embeddings(features: IntArray, embeddings: FloatArray) -> FloatArray:
    """Return ``embeddings[features].sum(axis=1)``, as a sparse product that avoids the gather."""
    row_starts = np.arange(0, features.size + 1, features.shape[1])
    ones = np.ones(features.size, np.float32)
    shape = len(features), len(embeddings)
    return sparse.csr_array((ones, features.ravel(), row_starts), shape) @ embeddings


class Tagger(NamedTuple):
    """The network's weights.

    Attributes
    ----------
    embeddings
        Shape (feature rows, embedding size).
    window
        Shape (len(WINDOW), embedding size, hidden size).
    style
        Shape (len(Style), hidden size): the hidden layer's bias for each sentence style.
    output, bias
        Shapes (hidden size, len(Tag)) and (len(Tag),).
    """

    embeddings: FloatArray
    window: FloatArray
    style: FloatArray
    output: FloatArray
    bias: FloatArray

    def compute_scores(
        self,
        features: IntArray,
        form_indices: IntArray,
        sentence_indices: IntArray,
        sentence_styles: IntArray,
        token_indices: IntArray,
    ) -> FloatArray:
        """Return the scores of `token_indices`, with shape (len(token_indices), len(Tag)).

        Parameters
        ----------
        features
            Per form, from `compute_features`.
        form_indices, sentence_indices
            Per token.
        sentence_styles
            Per sentence.
        token_indices
            The tokens to score, sorted.
        """
        padded_forms, positions = pad_sentences(form_indices, sentence_indices, len(features))
        positions = positions[token_indices]
        styles = sentence_styles[sentence_indices[token_indices]]
        scores = np.empty((len(token_indices), len(Tag)), np.float32)
        # A form's projections take 900 bytes, so a text with very many forms is chunked.
        chunk_size = len(token_indices) // (len(features) // _MAX_FORMS_PER_CHUNK + 1) + 1
        # Products this small gain nothing from threads, which spin on the cores of other workers.
        with get_thread_controller().limit(limits=1, user_api="blas"):
            for start in range(0, len(token_indices), chunk_size):
                chunk = slice(start, start + chunk_size)
                scores[chunk] = self._score_chunk(
                    features, padded_forms, positions[chunk], styles[chunk]
                )
        return scores

    def _score_chunk(
        self, features: IntArray, padded_forms: IntArray, positions: IntArray, styles: IntArray
    ) -> FloatArray:
        """Run the forward pass for the tokens at `positions` of `padded_forms`."""
        context_start, context_stop = positions[0] + min(WINDOW), positions[-1] + max(WINDOW) + 1
        projections, projection_rows = self._project_forms(
            features, padded_forms[context_start:context_stop]
        )
        style_biases = self.style.astype(np.int16)
        # NumPy's maximum is twice as fast with an array as with a scalar.
        zeros = np.zeros((_BLOCK_SIZE, self.style.shape[1]), np.int16)
        scores = np.empty((len(positions), len(Tag)), np.float32)
        for start in range(0, len(positions), _BLOCK_SIZE):
            block = slice(start, start + _BLOCK_SIZE)
            hidden = style_biases.take(styles[block], axis=0)
            for projection, offset in zip(projections, WINDOW, strict=True):
                rows = projection_rows[positions[block] + (offset - context_start)]
                hidden += projection.take(rows, axis=0)
            np.maximum(hidden, zeros[: len(hidden)], out=hidden)
            np.matmul(hidden.astype(np.float32), self.output, out=scores[block])
        return scores + self.bias

    def _project_forms(
        self, features: IntArray, form_indices: IntArray
    ) -> tuple[NDArray[np.int16], IntArray]:
        """Return the first-layer projections of the forms in use, and each token's row in them.

        The projections have shape (len(WINDOW), forms in use + 1, hidden size). The last row is
        the padding, which is zero.
        """
        is_used = np.zeros(len(features) + 1, bool)
        is_used[form_indices] = is_used[-1] = True
        features = features[is_used[:-1]]
        projections = np.zeros((len(WINDOW), len(features) + 1, self.window.shape[2]), np.int16)
        for start in range(0, len(features), _BLOCK_SIZE):
            vectors = sum_embeddings(features[start : start + _BLOCK_SIZE], self.embeddings)
            projections[:, start : start + len(vectors)] = vectors @ self.window
        return projections, (np.cumsum(is_used) - 1)[form_indices]


@cache
def get_thread_controller() -> ThreadpoolController:
    """Return the process's BLAS thread controller, which is slow to construct."""
    return ThreadpoolController()


@cache
def load_tagger() -> Tagger:
    """Return the packaged tagger, which is read once per process."""
    with np.load(MODEL_DIRECTORY / "tagger.npz") as arrays:
        weights = {name: arrays[name].astype(np.float32) for name in Tagger._fields}
    # Dividing by a power of two is exact, and keeps the hidden layer within 16 bits.
    return Tagger(**weights | {"window": weights["window"] / WINDOW_DIVISOR})
