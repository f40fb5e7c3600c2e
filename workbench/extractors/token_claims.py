"""Tracking of the tokens that the keyword extractor's stages have already matched."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import BoolArray, IntArray, concatenate_ranges
from workbench.nlp.batch import Batch
from workbench.nlp.paragraphs import skip_list_markers

#: A longer token is encoded data, not a word.
MAX_WORD_LENGTH = 100


class TokenClaims:
    """The tokens of a batch, and which of them are still unmatched.

    Parameters
    ----------
    batch
        The annotated texts.
    claimed_mask
        Per code point: whether an earlier extractor matched it.

    Attributes
    ----------
    is_free
        Per token: whether it can still be matched. List markers and overlong tokens cannot.
    """

    def __init__(self, batch: Batch, claimed_mask: BoolArray) -> None:
        self.batch, self.tokens = batch, batch.tokens
        self.is_free = self.tokens.end - self.tokens.start <= MAX_WORD_LENGTH
        transitions = np.flatnonzero(np.diff(claimed_mask, prepend=False, append=False))
        self.claim_spans(transitions[::2], transitions[1::2])
        first_tokens = batch.paragraph_first_tokens
        self.claim_tokens(first_tokens, skip_list_markers(batch.chars, self.tokens, first_tokens))

    def claim_tokens(self, first: IntArray, stop: IntArray) -> None:
        """Claim the tokens in each ``range(first[i], stop[i])``."""
        self.is_free[concatenate_ranges(first, stop - first)] = False

    def claim_spans(self, start: IntArray, end: IntArray) -> None:
        """Claim the tokens that overlap the text spans from `start` to `end`."""
        tokens = self.tokens
        self.claim_tokens(tokens.end.searchsorted(start, "right"), tokens.start.searchsorted(end))

    def group_runs(
        self, token_indices: IntArray, is_run_start: BoolArray | bool = False
    ) -> tuple[IntArray, IntArray]:
        """Return the first and last token of each run of consecutive `token_indices`.

        A run also starts at a sentence start, and wherever `is_run_start` is true.
        """
        follows_gap = np.diff(token_indices, prepend=-2) > 1
        starts_run = follows_gap | self.batch.is_sentence_start[token_indices] | is_run_start
        return token_indices[starts_run], token_indices[np.roll(starts_run, -1)]

    def encode_run_texts(self, first: IntArray, last: IntArray) -> tuple[IntArray, pa.Array]:
        """Return the dictionary encoding of the token runs' texts: indices and distinct texts."""
        text = self.batch.text
        spans = zip(self.tokens.start[first].tolist(), self.tokens.end[last].tolist(), strict=True)
        run_texts = pa.array([text[start:end] for start, end in spans], pa.large_string())
        encoded = run_texts.dictionary_encode()
        return encoded.indices.to_numpy(), encoded.dictionary


def join_attribute_names(
    categories: Sequence[str], category_indices: IntArray, values: pa.Array
) -> pa.Array:
    """Return ``categories[category_indices[i]] + ":" + values[i]`` for each ``i``."""
    prefixes = pa.array(categories, values.type).take(category_indices)
    return pc.binary_join_element_wise(prefixes, values, pa.scalar(":", values.type))
