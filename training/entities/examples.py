"""Training examples with partial labels, and their conversion to the network's inputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.batch import Batch
from workbench.nlp.entity_decoder import OUTSIDE_TAG, TAG_COUNT, EntityType, Position
from workbench.nlp.entity_features import Candidates

PERSON, ORGANIZATION, LOCATION, NAME = (frozenset([entity_type]) for entity_type in EntityType)
ANY_TYPE = frozenset(EntityType)


class Span(NamedTuple):
    """A labelled character range.

    The sources follow different guidelines, so a label only constrains the tags. The range is one
    entity of any of `types`. If it is not `is_exact`, it may hold any number of such entities.
    """

    start: int
    end: int
    types: frozenset[EntityType]
    is_exact: bool = True


class Example(NamedTuple):
    """A text and its sorted, disjoint spans. The text outside them is no name."""

    text: str
    spans: list[Span]


class TokenizedExamples(NamedTuple):
    """Examples as one batch. The tokens of ``spans[i]`` are ``first_tokens[i]:end_tokens[i]``."""

    batch: Batch
    spans: list[Span]
    first_tokens: IntArray
    end_tokens: IntArray


def tokenize_examples(examples: Sequence[Example]) -> TokenizedExamples:
    """Run the package's tokenizer on `examples`, and align their spans with its tokens."""
    batch = Batch([example.text for example in examples])
    spans = [span for example in examples for span in example.spans]
    offsets = np.repeat(batch.starts, [len(example.spans) for example in examples])
    first_tokens = batch.tokens.end.searchsorted(offsets + [span.start for span in spans], "right")
    end_tokens = batch.tokens.start.searchsorted(offsets + [span.end for span in spans])
    return TokenizedExamples(batch, spans, first_tokens, end_tokens)


def build_allowed_tags(examples: TokenizedExamples, candidates: Candidates) -> BoolArray:
    """Return the tags that the labels allow, with shape (candidates, `TAG_COUNT`)."""
    first_indices = candidates.token_indices.searchsorted(examples.first_tokens)
    end_indices = candidates.token_indices.searchsorted(examples.end_tokens)
    run_indices = np.cumsum(candidates.is_run_start)

    # A span is learned exactly only if it lies in one run and shares no token with another span.
    is_exact = np.array([span.is_exact for span in examples.spans], bool)
    is_exact &= end_indices - first_indices == examples.end_tokens - examples.first_tokens
    is_exact &= run_indices.take(first_indices, mode="clip") == run_indices[end_indices - 1]
    is_exact &= end_indices > first_indices
    overlaps_next = examples.end_tokens[:-1] > examples.first_tokens[1:]
    is_exact[:-1] &= ~overlaps_next
    is_exact[1:] &= ~overlaps_next

    allowed_tags = np.zeros((len(run_indices), TAG_COUNT), bool)
    allowed_tags[:, OUTSIDE_TAG] = True
    for span, first, end, is_exact_span in zip(
        examples.spans, first_indices.tolist(), end_indices.tolist(), is_exact.tolist(), strict=True
    ):
        span_tags = allowed_tags[first:end]
        span_tags[:, OUTSIDE_TAG] = not is_exact_span
        for entity_type in span.types:
            tags_by_position = span_tags[:, entity_type : OUTSIDE_TAG : len(EntityType)]
            if not is_exact_span:
                tags_by_position[:] = True
            elif end - first == 1:
                tags_by_position[:, Position.UNIT] = True
            else:
                tags_by_position[0, Position.BEGIN] = True
                tags_by_position[1:-1, Position.INSIDE] = True
                tags_by_position[-1, Position.LAST] = True
    return allowed_tags
