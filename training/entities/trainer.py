"""The training loop: sampling, augmentation, minibatches and the learning rate schedule."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import trange

from training.entities.augmentation import TEMPLATES, ExampleGenerator, perturb_text
from training.entities.examples import Example, build_allowed_tags, tokenize_examples
from training.entities.network import EntityNetwork
from training.entities.vocabulary import build_vocabulary
from workbench.core.arrays import BoolArray
from workbench.nlp.entity_features import Candidates, EntityVocabulary, build_candidates
from workbench.nlp.tagger import FloatArray

#: An epoch is a random sample of the sources, with fresh augmentation.
EPOCH_SIZE = 20_000
EPOCH_COUNT = 100
FINAL_PHASE_FRACTION = 0.2
#: In candidate tokens.
MINIBATCH_SIZE = 768
PEAK_LEARNING_RATE = 0.003
#: The fraction of each epoch that is generated from `TEMPLATES`.
TEMPLATE_FRACTION = 0.07


class Source(NamedTuple):
    """Examples, their sampling weights, and the probability that their names are replaced.

    `final_weight` applies in the last `FINAL_PHASE_FRACTION` of the epochs, and `weight` before.
    """

    examples: Sequence[Example]
    weight: float
    final_weight: float
    replacement_probability: float = 0.0


def train_network(
    sources: Sequence[Source],
    pretrained_vectors: Mapping[str, FloatArray],
    seed: int,
    epoch_count: int = EPOCH_COUNT,
    epoch_size: int = EPOCH_SIZE,
) -> dict[str, np.ndarray]:
    """Train a model, and return the arrays of its file.

    The keys of `pretrained_vectors` are cased words, in order of decreasing frequency.
    """
    examples = [example for source in sources for example in source.examples]
    vocabulary, word_vectors = build_vocabulary(examples, pretrained_vectors)
    network = EntityNetwork(word_vectors, np.random.default_rng(seed))
    generator = ExampleGenerator(examples, Random(seed))
    with threadpool_limits(1):  # The order of floating-point sums depends on the thread count.
        for epoch in trange(epoch_count, desc="Entity model", disable=None):
            is_final_phase = epoch >= (1 - FINAL_PHASE_FRACTION) * epoch_count
            epoch_examples = _sample_examples(sources, is_final_phase, generator, epoch_size)
            minibatches = list(_split_minibatches(epoch_examples, vocabulary))
            for index, (candidates, allowed_tags) in enumerate(minibatches):
                progress = (epoch + (index + 1) / len(minibatches)) / epoch_count
                # A linear warm-up over the first 2% of training, then a linear decay.
                learning_rate = PEAK_LEARNING_RATE * min(50 * progress, 1 - progress)
                network.train_step(candidates, allowed_tags, learning_rate)
    vocabulary_arrays = {"forms": vocabulary.forms, "name_rates": vocabulary.name_rates}
    return vocabulary_arrays | network.quantize_weights()


def _sample_examples(
    sources: Sequence[Source], is_final_phase: bool, generator: ExampleGenerator, count: int
) -> list[Example]:
    random, examples = generator.random, []
    weights = [source.final_weight if is_final_phase else source.weight for source in sources]
    for source in random.choices(sources, weights, k=count):
        example = random.choice(source.examples)
        if random.random() < TEMPLATE_FRACTION:
            example = generator.fill_template(random.choice(TEMPLATES))
        elif random.random() < source.replacement_probability:
            example = generator.replace_names(example)
        examples.append(perturb_text(example, random))
    return examples


def _split_minibatches(
    examples: Sequence[Example], vocabulary: EntityVocabulary
) -> Iterator[tuple[Candidates, BoolArray]]:
    """Yield the candidates of `examples` and their allowed tags, split at sentence boundaries."""
    tokenized = tokenize_examples(examples)
    candidates = build_candidates(tokenized.batch, vocabulary)
    allowed_tags = build_allowed_tags(tokenized, candidates)
    sentence_indices = candidates.sentence_indices
    starts = np.unique(sentence_indices.searchsorted(sentence_indices[::MINIBATCH_SIZE]))
    padding_code = len(candidates.word_rows)
    for start, end in pairwise([*starts, len(sentence_indices)]):
        # Renumber the forms, so that the minibatch embeds only those in its own windows.
        windows = candidates.windows[start:end]
        form_codes = np.unique(windows[windows != padding_code])
        minibatch = Candidates(
            token_indices=candidates.token_indices[start:end],
            sentence_indices=sentence_indices[start:end],
            contexts=candidates.contexts[start:end],
            is_run_start=candidates.is_run_start[start:end],
            windows=form_codes.searchsorted(windows),
            word_rows=candidates.word_rows[form_codes],
            spelling_rows=candidates.spelling_rows[form_codes],
        )
        yield minibatch, allowed_tags[start:end]
