"""Minibatches of labelled sentences, each sentence rendered in a randomly chosen style."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from training.tagging.network import Minibatch
from training.treebank import Sentence, Token
from workbench.core.arrays import IntArray, concatenate_ranges
from workbench.nlp.batch import Batch
from workbench.nlp.lexicon import Lexicon
from workbench.nlp.shapes import Shape, compute_shapes, compute_styles
from workbench.nlp.tagger import FloatArray, Tag, compute_features, pad_sentences


class Rendering(NamedTuple):
    """A style in which a sentence is presented: its probability, letter case and deleted words."""

    probability: float
    letter_case: str
    deleted_words: Sequence[str] = ()


_TELEGRAPHIC_DELETIONS = "a an the his her its their was were he she it".split()
RENDERINGS = (
    Rendering(0.55, "original"),
    Rendering(0.04, "original", ["."]),
    Rendering(0.05, "original", _TELEGRAPHIC_DELETIONS),
    Rendering(0.14, "upper"),
    Rendering(0.06, "upper", _TELEGRAPHIC_DELETIONS),
    Rendering(0.08, "lower", ["."]),
    Rendering(0.04, "title"),
    Rendering(0.04, "headline", [".", "a", "an", "the"]),
)
SENTENCES_PER_BATCH = 96
#: The probability of hiding a word's own embedding, so that its other traits learn to predict.
WORD_DROPOUT = 0.12
#: The probability of presenting a word as absent from the lexicon.
TRAIT_DROPOUT = 0.015
_HEADLINE_LOWERCASE_WORDS = "a an and as at but by for from in of on or the to with".split()
_TAG_BY_POS = {
    "NOUN": Tag.NOUN,
    "VERB": Tag.VERB,
    "ADJ": Tag.ADJECTIVE,
    "ADV": Tag.ADVERB,
    "PROPN": Tag.NAME,
    "NUM": Tag.NUMBER,
}


class Source(NamedTuple):
    """Sentences, the loss weight of their labels, and their occurrences per epoch."""

    sentences: Sequence[Sentence]
    weight: float
    repeat_count: int = 1


def iter_minibatches(
    sources: Sequence[Source], lexicon: Lexicon, epoch_count: int, generator: np.random.Generator
) -> Iterator[tuple[float, Minibatch]]:
    """Yield shuffled minibatches, each with the fraction of the training that precedes it."""
    sentences = [sentence for source in sources for sentence in source.sentences]
    dataset = _TokenizedDataset(sentences, lexicon)
    sizes = [len(source.sentences) for source in sources]
    weights = np.repeat([source.weight for source in sources], sizes).astype(np.float32)
    repeat_counts = np.repeat([source.repeat_count for source in sources], sizes)
    epoch = np.repeat(np.arange(len(sentences)), repeat_counts)
    order = np.concatenate([generator.permutation(epoch) for _ in range(epoch_count)])
    for start in range(0, len(order), SENTENCES_PER_BATCH):
        indices = order[start : start + SENTENCES_PER_BATCH]
        yield start / len(order), dataset.build_minibatch(indices, weights[indices], generator)


class _TokenizedDataset:
    """Labelled sentences, aligned with the package's own tokenization."""

    def __init__(self, sentences: Sequence[Sentence], lexicon: Lexicon) -> None:
        batch = Batch([sentence.text for sentence in sentences])
        tokens = batch.tokens
        tag_by_offset = np.full(len(batch.text), Tag.OTHER, np.uint8)
        for offset, sentence in zip(batch.starts.tolist(), sentences, strict=True):
            for token in sentence.tokens:
                tag_by_offset[offset + token.start : offset + token.end] = _get_tag(token)
        self.form_indices, self.tags = tokens.form_index, tag_by_offset[tokens.start]
        self.sentence_boundaries = tokens.start.searchsorted([*batch.starts, len(batch.text)])
        self.forms = tokens.lowercase_forms
        self.traits = lexicon.traits[lexicon.get_rows(self.forms)]
        self.unknown_traits = lexicon.traits[0]
        # Both have the shape (len(RENDERINGS), form count).
        shapes_by_case = _compute_shapes_by_case(tokens.forms)
        self.shapes = np.array([shapes_by_case[rendering.letter_case] for rendering in RENDERINGS])
        self.is_deleted = np.array(
            [np.isin(self.forms.to_pylist(), rendering.deleted_words) for rendering in RENDERINGS]
        )

    def build_minibatch(
        self, indices: IntArray, weights: FloatArray, generator: np.random.Generator
    ) -> Minibatch:
        """Return the sentences at `indices`, each in one of `RENDERINGS`."""
        first_tokens = self.sentence_boundaries[indices]
        token_counts = self.sentence_boundaries[indices + 1] - first_tokens
        tokens = concatenate_ranges(first_tokens, token_counts)
        sentences = np.repeat(np.arange(len(indices)), token_counts)
        probabilities = [rendering.probability for rendering in RENDERINGS]
        renderings = generator.choice(len(RENDERINGS), len(indices), p=probabilities)[sentences]
        is_retained = ~self.is_deleted[renderings, self.form_indices[tokens]]
        tokens, sentences, renderings = (a[is_retained] for a in (tokens, sentences, renderings))

        forms = self.form_indices[tokens]
        shapes, traits = self.shapes[renderings, forms], self.traits[forms]
        draws = generator.random(len(tokens))
        traits[draws < WORD_DROPOUT, 0] = self.unknown_traits[0]
        traits[draws < TRAIT_DROPOUT] = self.unknown_traits
        token_weights = weights[sentences] * (shapes != Shape.OTHER) * (shapes != Shape.DIGITS)
        rows, _ = pad_sentences(np.arange(len(tokens)), sentences, padding=-1)
        return Minibatch(
            features=compute_features(self.forms.take(forms), shapes, traits)[rows],
            is_token=rows >= 0,
            styles=compute_styles(shapes, sentences, len(indices))[sentences][rows],
            tags=self.tags[tokens][rows],
            weights=token_weights[rows] * (rows >= 0),
        )


def _get_tag(token: Token) -> Tag:
    # The treebank's "United" in "United States" is an adjective with a proper noun's Penn tag.
    return Tag.NAME if token.tag.startswith("NNP") else _TAG_BY_POS.get(token.pos, Tag.OTHER)


def _compute_shapes_by_case(forms: pa.Array) -> dict[str, IntArray]:
    """Return the shape of each form in each `Rendering.letter_case`."""
    original = compute_shapes(forms)
    title = np.where(original == Shape.LOWER, compute_shapes(pc.utf8_capitalize(forms)), original)
    return {
        "original": original,
        "upper": compute_shapes(pc.utf8_upper(forms)),
        "lower": compute_shapes(pc.utf8_lower(forms)),
        "title": title,
        "headline": np.where(
            np.isin(forms.to_pylist(), _HEADLINE_LOWERCASE_WORDS), original, title
        ),
    }
