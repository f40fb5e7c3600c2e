"""The steps from the training data to tagger.npz and lexicon.npz."""

from pathlib import Path
from random import Random

import numpy as np

from training.tagging import teacher, wordnet
from training.tagging.augmentation import (
    convert_to_headlines,
    insert_ambiguous_words,
    insert_names,
)
from training.tagging.examples import Source, iter_minibatches
from training.tagging.lexicon import build_lexicon
from training.tagging.network import TaggerNetwork
from training.treebank import Sentence, read_treebank
from workbench.nlp.lexicon import Lexicon

EPOCH_COUNT = 5
#: The share of the sentences on which each augmentation is tried.
AUGMENTED_SHARE = 0.4


def train_tagger(
    data_directory: Path,
    wordnet_directory: Path,
    teacher_model: str,
    output_directory: Path,
    seed: int,
) -> list[Path]:
    """Train the tagger, and return the paths of the files written to `output_directory`.

    Parameters
    ----------
    data_directory
        Contains ``treebanks/`` and ``corpora/``.
    wordnet_directory
        Contains WordNet 3.0's database files.
    teacher_model
        The name or path of the spaCy pipeline that labels the corpora.
    output_directory, seed
        An existing directory, and the seed of all random choices.
    """
    gold = read_treebank(data_directory / "treebanks" / "en_ewt-ud-train.conllu")
    definitions = wordnet.read_definitions(wordnet_directory)
    texts = teacher.sample_sentences(data_directory / "corpora", definitions, Random(seed))
    silver = teacher.label_texts([*texts, *wordnet.read_examples(wordnet_directory)], teacher_model)
    arrays_by_file = build_arrays(gold, silver, wordnet.read_readings(wordnet_directory), seed)
    for name, arrays in arrays_by_file.items():
        np.savez_compressed(output_directory / name, allow_pickle=False, **arrays)
    return [output_directory / name for name in arrays_by_file]


def build_arrays(
    gold: list[Sentence], silver: list[Sentence], readings: wordnet.Readings, seed: int
) -> dict[str, dict[str, np.ndarray]]:
    """Return the arrays of each file. `gold` is labelled by people, and `silver` by a model."""
    random, generator = Random(seed), np.random.default_rng(seed)

    def sample_sentences(sentences: list[Sentence]) -> list[Sentence]:
        return random.sample(sentences, round(AUGMENTED_SHARE * len(sentences)))

    augmented = [
        *insert_names(sample_sentences(gold + silver), readings, random),
        *insert_ambiguous_words(sample_sentences(gold + silver), readings, random),
    ]
    headline_sources = sample_sentences(gold + silver + augmented)
    augmented += convert_to_headlines(headline_sources, readings, random)
    sources = [Source(gold, weight=1, repeat_count=3), Source(silver, 0.7), Source(augmented, 0.5)]

    lexicon_arrays = build_lexicon(readings, gold, silver)
    lexicon = Lexicon(**lexicon_arrays)
    network = TaggerNetwork(int(lexicon.traits.max()) + 1, generator)
    network.fit_batches(iter_minibatches(sources, lexicon, EPOCH_COUNT, generator))
    return {"lexicon.npz": lexicon_arrays, "tagger.npz": network.quantize_weights()}
