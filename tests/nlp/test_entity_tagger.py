from itertools import pairwise, product

import numpy as np

from workbench.nlp.batch import Batch
from workbench.nlp.entity_decoder import (
    CLOSED_STATE,
    SOURCE_STATES,
    TAG_COUNT,
    TARGET_STATES,
    decode_tags,
)
from workbench.nlp.entity_features import MAX_RUN_LENGTH


def search_exhaustively(scores):
    valid_sequences = [
        tags
        for tags in product(range(TAG_COUNT), repeat=len(scores))
        if SOURCE_STATES[tags[0]] == TARGET_STATES[tags[-1]] == CLOSED_STATE
        and all(TARGET_STATES[left] == SOURCE_STATES[right] for left, right in pairwise(tags))
    ]
    return max(valid_sequences, key=lambda tags: scores[range(len(tags)), tags].sum())


def test_decoding_equals_exhaustive_search():
    generator = np.random.default_rng(0)
    runs = [generator.normal(size=(length, TAG_COUNT)) for length in (3, 1, 2, 3, 3, 2)]
    is_run_start = np.concatenate([np.arange(len(run)) == 0 for run in runs])
    actual = decode_tags(np.concatenate(runs).astype(np.float32), is_run_start)
    assert actual.tolist() == [tag for run in runs for tag in search_exhaustively(run)]


def test_probabilities_do_not_depend_on_the_rest_of_the_batch():
    text = "Ann Holt left Zeta Corp for Oslo."
    expected = Batch([text]).entity_spans.type_probabilities
    actual = Batch(["Bo Lind visited Paris."] * 500 + [text]).entity_spans.type_probabilities
    assert len(expected) == 3
    assert np.array_equal(actual[-3:], expected)


def test_an_endless_capitalized_run_is_split():
    spans = Batch(["Ann Holt " * 2_000]).entity_spans
    assert 0 < (spans.last_tokens - spans.first_tokens).max() < MAX_RUN_LENGTH
