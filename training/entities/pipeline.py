"""Training of the entity model, from the data files to the model file."""

from pathlib import Path
from random import Random

import numpy as np
import spacy

from training.entities import teachers
from training.entities.datasets import (
    allow_organizations,
    convert_sentence,
    find_demonyms,
    find_organizations,
    read_sentences,
    read_treebank_texts,
)
from training.entities.trainer import Source, train_network
from workbench.nlp.entity_tagger import MODEL_FILE_NAME

#: The second teacher, and the source of the pretrained word vectors.
SPACY_PIPELINE = "en_core_web_lg"
#: Per source: its sampling weight, its weight in the final phase, and the probability that a
#: sentence's names are replaced. The small sources are repeated often, so they get new names. The
#: final phase favors Universal NER, whose convention the model follows.
SAMPLING = {
    "wikiner": (0.33, 0.15, 0.0),
    "few-nerd": (0.33, 0.15, 0.0),
    "uner-ewt": (0.15, 0.55, 0.4),
    "btc": (0.06, 0.04, 0.2),
    "wnut17": (0.03, 0.02, 0.3),
    "corpora": (0.06, 0.07, 0.3),
    "capitals": (0.02, 0.02, 0.0),
}
DATASET_NAMES = ("wikiner", "few-nerd", "uner-ewt", "btc", "wnut17")


def train_entity_model(data_directory: Path, output_directory: Path, seed: int) -> Path:
    """Train the entity model, and return the path of the file written to `output_directory`.

    `data_directory` holds ``entities/``, ``treebanks/`` and ``corpora/``.
    """
    web_texts = read_treebank_texts(data_directory / "treebanks" / "en_ewt-ud-train.conllu")
    sentences = {
        name: list(read_sentences(data_directory / f"entities/{name}-train.jsonl.gz", web_texts))
        for name in DATASET_NAMES
    }
    demonyms = find_demonyms(sentences["wikiner"])
    examples = {
        name: [convert_sentence(sentence, demonyms) for sentence in sentences[name]]
        for name in DATASET_NAMES
    }
    labelled_examples = [example for name in DATASET_NAMES for example in examples[name]]
    organizations = find_organizations(labelled_examples)
    examples = {name: allow_organizations(examples[name], organizations) for name in DATASET_NAMES}

    pipeline = spacy.load(SPACY_PIPELINE, enable=["ner"])
    texts = teachers.sample_sentences(data_directory / "corpora", Random(seed))
    labels = teachers.label_with_transformer(texts), teachers.label_with_spacy(texts, pipeline)
    examples["corpora"] = [
        teachers.combine_labels(*row, demonyms) for row in zip(texts, *labels, strict=True)
    ]
    capital_texts = teachers.read_texts(data_directory / "corpora" / "faa_maintenance.jsonl")
    examples["capitals"] = teachers.label_abbreviated_texts(capital_texts, labelled_examples)

    vectors, strings = pipeline.vocab.vectors, pipeline.vocab.strings
    pretrained_vectors = {strings[key]: vectors.data[row] for key, row in vectors.key2row.items()}
    sources = [Source(examples[name], *sampling) for name, sampling in SAMPLING.items()]
    arrays = train_network(sources, pretrained_vectors, seed)
    output_path = output_directory / MODEL_FILE_NAME
    np.savez_compressed(output_path, allow_pickle=False, **arrays)
    return output_path
