"""The entity tag scheme, and Viterbi decoding of many short token runs at once."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import BoolArray, IntArray

#: In lower case, these are the categories of the attributes. `NAME` is any other proper name.
EntityType = IntEnum("EntityType", "PERSON ORGANIZATION LOCATION NAME", start=0)
#: Where a token is in its entity (the BILOU scheme). `UNIT` is an entity of one token.
Position = IntEnum("Position", "BEGIN INSIDE LAST UNIT", start=0)

#: The tag of an entity token is ``position * len(EntityType) + entity_type``.
OUTSIDE_TAG = len(Position) * len(EntityType)
TAG_COUNT = OUTSIDE_TAG + 1

# The scheme is an automaton. Its state between two tokens is the type of the unfinished entity, or
# `CLOSED_STATE`. Each tag is a transition from its source state to its target state.
CLOSED_STATE = len(EntityType)
_OPEN, _CLOSED = list(EntityType), [CLOSED_STATE] * len(EntityType)
SOURCE_STATES = np.array([*_CLOSED, *_OPEN, *_OPEN, *_CLOSED, CLOSED_STATE])
TARGET_STATES = np.array([*_OPEN, *_OPEN, *_CLOSED, *_CLOSED, CLOSED_STATE])


def group_by_run_offset(is_run_start: BoolArray) -> list[IntArray]:
    """Return the indices of the runs' first tokens, then those of their second tokens, and so on.

    >>> group_by_run_offset(np.array([True, False, True]))
    [array([0, 2]), array([1])]
    """
    is_run_end = np.roll(is_run_start, -1)
    groups: list[IntArray] = []
    indices = np.flatnonzero(is_run_start)
    while len(indices):
        groups.append(indices)
        indices = indices[~is_run_end[indices]] + 1
    return groups


def decode_tags(scores: NDArray[np.float32], is_run_start: BoolArray) -> IntArray:
    """Return the valid tag sequence with the highest total score in each run (Viterbi).

    `scores` has shape (tokens, `TAG_COUNT`). All runs advance together, one token per step.
    """
    groups = group_by_run_offset(is_run_start)
    type_count = len(EntityType)

    # path_scores[i, tag] is the score of the best path that ends with `tag` at token i.
    path_scores = scores.copy()
    path_scores[is_run_start] += np.where(SOURCE_STATES == CLOSED_STATE, 0, -np.inf)
    for indices in groups[1:]:
        previous = path_scores[indices - 1]
        open_scores = np.maximum(previous[:, :type_count], previous[:, type_count : 2 * type_count])
        closed_scores = previous[:, 2 * type_count :].max(axis=1)
        path_scores[indices] += np.column_stack([open_scores, closed_scores])[:, SOURCE_STATES]

    # Backtracking: a token's tag must lead to the source state of the next token's tag. The
    # initial tags stand for the closed state that follows each run.
    tags = np.full(len(scores) + 1, OUTSIDE_TAG)
    for indices in reversed(groups):
        is_allowed = SOURCE_STATES[tags[indices + 1], None] == TARGET_STATES
        tags[indices] = np.where(is_allowed, path_scores[indices], -np.inf).argmax(axis=1)
    return tags[:-1]


def find_tag_spans(tags: IntArray) -> tuple[IntArray, IntArray]:
    """Return the first and the last index of each entity in a valid sequence of `tags`."""
    is_entity = tags != OUTSIDE_TAG
    is_first = is_entity & (SOURCE_STATES[tags] == CLOSED_STATE)
    is_last = is_entity & (TARGET_STATES[tags] == CLOSED_STATE)
    return np.flatnonzero(is_first), np.flatnonzero(is_last)
