import gzip
import json

import numpy as np
import pytest

from training.entities.datasets import convert_sentence, read_sentences
from training.entities.examples import LOCATION, NAME, ORGANIZATION, PERSON, Span
from training.entities.network import compute_marginals
from training.entities.teachers import combine_labels, label_abbreviated_texts
from training.entities.trainer import Source, train_network
from workbench.nlp.batch import Batch
from workbench.nlp.entity_decoder import OUTSIDE_TAG, TAG_COUNT, EntityType
from workbench.nlp.entity_tagger import EntityTagger

RECORDS = [
    ("Dr. Ann Holt left Zeta for Oslo .", "B-PER I-PER I-PER O B-ORG O B-LOC O"),
    ("In Rome , Bo Lind 's firm sued Orbit .", "O B-LOC O B-PER I-PER O O O B-ORG O"),
]


@pytest.fixture
def examples(tmp_path):
    path = tmp_path / "tiny-train.jsonl.gz"
    with gzip.open(path, "wt") as file:
        for tokens, tags in RECORDS:
            print(json.dumps({"tokens": tokens.split(), "tags": tags.split()}), file=file)
    return [convert_sentence(sentence, frozenset()) for sentence in read_sentences(path)]


def train_tiny_model(examples, seed, epoch_count):
    words = ["the", "left", "Ann", "Holt", "Zeta", "Oslo", "Rome"]
    vectors = dict(zip(words, np.eye(len(words), dtype=np.float32), strict=True))
    return train_network([Source(examples, 1.0, 1.0)], vectors, seed, epoch_count, epoch_size=60)


def test_sentences_are_detokenized_and_titles_are_outside_names(examples):
    assert examples[1].text == "In Rome, Bo Lind's firm sued Orbit."
    assert [
        (examples[0].text[span.start : span.end], span.types) for span in examples[0].spans
    ] == [
        ("Ann Holt", PERSON),
        ("Zeta", ORGANIZATION),
        ("Oslo", LOCATION),
    ]


def test_a_trained_model_file_reproduces_its_training_labels(examples, tmp_path):
    np.savez(tmp_path / "model.npz", **train_tiny_model(examples, seed=0, epoch_count=40))
    spans = EntityTagger.from_file(tmp_path / "model.npz").find_spans(Batch([examples[0].text]))
    assert spans.first_tokens.tolist() == [2, 5, 7]
    assert spans.last_tokens.tolist() == [3, 5, 7]
    expected_types = [EntityType.PERSON, EntityType.ORGANIZATION, EntityType.LOCATION]
    assert spans.type_probabilities.argmax(axis=1).tolist() == expected_types


def test_the_seed_determines_the_weights(examples):
    first, second, third = (train_tiny_model(examples, seed, 3) for seed in (0, 0, 1))
    assert all(np.array_equal(first[name], second[name]) for name in first)
    assert not np.array_equal(first["window_weights"], third["window_weights"])


def test_marginals_count_the_valid_sequences():
    # Two tokens have 5 * 5 sequences of closed tags, and 4 of one two-token entity.
    marginals = compute_marginals(np.ones((2, TAG_COUNT)), np.array([True, False]))
    assert marginals[:, OUTSIDE_TAG] == pytest.approx(5 / 29)


def test_teachers_that_disagree_allow_both_types():
    example = combine_labels(
        "Jordan met Zeta", [(0, 6, "PER"), (11, 15, "ORG")], [(0, 6, "GPE")], frozenset()
    )
    assert example.spans == [
        Span(0, 6, PERSON | LOCATION),
        Span(11, 15, ORGANIZATION | NAME, is_exact=False),
    ]


def test_frequent_jargon_is_labelled_as_no_name(examples):
    texts = ["ACFT VEERED", "ACFT VEERED", "ACFT VEERED KODIAK"]
    spans = label_abbreviated_texts(texts, examples)[-1].spans
    assert [texts[-1][span.start : span.end] for span in spans] == ["KODIAK"]
