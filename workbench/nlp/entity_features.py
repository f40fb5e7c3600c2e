"""The inputs of the entity network: which tokens are candidates, and their context.

Fewer than one token in ten of ordinary prose can be part of a name. Running the network on those
candidates alone is what makes it fast.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.form_index import FormIndex
from workbench.nlp.shapes import Shape, Style
from workbench.nlp.tagger import compute_features
from workbench.nlp.tokenizer import TokenArray

WINDOW_OFFSETS = np.arange(-3, 4)
#: A context is a sentence style, and whether whitespace precedes and follows the token.
CONTEXT_COUNT = 4 * len(Style)
#: Every form of the vocabulary has fewer bytes than this.
FORM_WIDTH = 20
#: Longer runs of candidates are split, which bounds the number of decoding steps.
MAX_RUN_LENGTH = 48
MAX_CONNECTOR_COUNT = 3

#: Lowercase words that can start a name, as in "van Gogh" and "al-Razi".
PARTICLES = "al el bin ibn da de del della den der des di dos du la le van von".split()
#: Tokens that are candidates between two other candidates, as in "Bank of the West".
CONNECTORS = [*PARTICLES, *"of the and for on in upon at to do y & - – . / ' 's !".split()]
#: A comma before one of these is a connector.
COMMA_SUFFIXES = "inc ltd llc llp l.p l.l.c plc jr sr".split()

#: The name rate, in percent, that makes a token a candidate. It depends on how informative the
#: token's case is.
_MIN_RATE_CAPITALIZED = 2
_MIN_RATE_AMBIGUOUS_CASE = 8
_MIN_RATE_LOWERCASE_SENTENCE = 30
_MIN_RATE_LOWERCASE_WORD = 70
_CAPITALIZED_SHAPES = [Shape.TITLE, Shape.UPPER, Shape.LETTER, Shape.MIXED, Shape.ALPHANUM]


class TokenizedBatch(Protocol):
    """The annotations of a `Batch` that the entity model reads."""

    @property
    def tokens(self) -> TokenArray: ...
    @property
    def sentence_first_tokens(self) -> IntArray: ...
    @property
    def sentence_indices(self) -> IntArray: ...
    @property
    def is_sentence_start(self) -> BoolArray: ...
    @property
    def sentence_styles(self) -> IntArray: ...


@dataclass(frozen=True, eq=False)
class EntityVocabulary:
    """The lowercase forms that have an embedding. Row 0 stands for every other form.

    Attributes
    ----------
    forms
        Sorted UTF-8 strings of `FORM_WIDTH` bytes.
    name_rates
        For each form, the estimated percentage of its occurrences that are inside a name.
    """

    forms: NDArray[np.bytes_]
    name_rates: NDArray[np.uint8]

    @cached_property
    def index(self) -> FormIndex:
        """The lookup table from a form to its row."""
        return FormIndex(self.forms)


class Candidates(NamedTuple):
    """The tokens that may be part of a name, in text order.

    Attributes
    ----------
    token_indices, sentence_indices, contexts, is_run_start
        Shape (candidates,). A run is a sequence of adjacent candidates in one sentence.
    windows
        Shape (candidates, window size): the form at each of `WINDOW_OFFSETS`, as an index into
        `word_rows`. The index ``len(word_rows)`` is the padding beyond the sentence.
    word_rows
        Shape (forms,): the vocabulary row of each form that occurs in a window.
    spelling_rows
        Shape (forms, features): the rows of the affix and shape embeddings of those forms.
    """

    token_indices: IntArray
    sentence_indices: IntArray
    contexts: IntArray
    is_run_start: BoolArray
    windows: IntArray
    word_rows: IntArray
    spelling_rows: IntArray


def build_candidates(batch: TokenizedBatch, vocabulary: EntityVocabulary) -> Candidates:
    """Select the candidates of `batch`, and return the network's inputs for them."""
    tokens = batch.tokens
    word_rows = vocabulary.index.get_rows(tokens.lowercase_forms)
    token_indices = _select_candidates(batch, vocabulary.name_rates[word_rows])
    sentence_indices = batch.sentence_indices[token_indices]

    # Window positions outside the candidate's sentence get the padding code.
    padding_code = len(tokens.forms)
    sentence_bounds = np.append(batch.sentence_first_tokens, len(tokens))
    window_tokens = token_indices[:, None] + WINDOW_OFFSETS
    is_inside = window_tokens >= sentence_bounds[sentence_indices, None]
    is_inside &= window_tokens < sentence_bounds[sentence_indices + 1, None]
    window_codes = np.where(
        is_inside, tokens.form_index.take(window_tokens, mode="clip"), padding_code
    )

    is_used = np.zeros(padding_code + 1, bool)
    is_used[window_codes] = is_used[padding_code] = True
    used_codes = np.flatnonzero(is_used[:-1])
    no_traits = np.empty((len(used_codes), 0), np.intp)
    spelling_rows = compute_features(
        tokens.lowercase_forms.take(used_codes), tokens.form_shapes[used_codes], no_traits
    )

    is_attached = tokens.is_attached[token_indices]
    is_next_attached = np.append(tokens.is_attached, False)[token_indices + 1]
    return Candidates(
        token_indices=token_indices,
        sentence_indices=sentence_indices,
        contexts=4 * batch.sentence_styles[sentence_indices] + 2 * is_attached + is_next_attached,
        is_run_start=_mark_run_starts(token_indices, batch.is_sentence_start),
        windows=(np.cumsum(is_used) - 1)[window_codes],
        word_rows=word_rows[used_codes],
        spelling_rows=spelling_rows,
    )


def _select_candidates(batch: TokenizedBatch, name_rates: NDArray[np.uint8]) -> IntArray:
    """Return the sorted indices of the candidate tokens. `name_rates` has one rate per form."""
    tokens, form_shapes = batch.tokens, batch.tokens.form_shapes
    is_capitalized_form = np.isin(form_shapes, _CAPITALIZED_SHAPES)
    is_likely_form = (form_shapes == Shape.LOWER) & (name_rates >= _MIN_RATE_LOWERCASE_SENTENCE)
    indices = np.flatnonzero((is_capitalized_form | is_likely_form)[tokens.form_index])

    codes, styles = (
        tokens.form_index[indices],
        batch.sentence_styles[batch.sentence_indices[indices]],
    )
    is_capitalized = is_capitalized_form[codes]
    min_rates = np.select(
        [
            (form_shapes[codes] == Shape.UPPER) & (styles != Style.UPPER),  # An acronym: "WHO".
            is_capitalized & (styles == Style.PLAIN) & ~batch.is_sentence_start[indices],
            is_capitalized,
            styles == Style.LOWER,
        ],
        [0, _MIN_RATE_CAPITALIZED, _MIN_RATE_AMBIGUOUS_CASE, _MIN_RATE_LOWERCASE_SENTENCE],
        _MIN_RATE_LOWERCASE_WORD,
    )
    seeds = indices[name_rates[codes] >= min_rates]

    # A seed brings in its neighbors that are not ordinary lowercase words, a particle before it,
    # and a number after it.
    is_possible = np.zeros(len(tokens), bool)
    is_possible[indices] = True
    is_candidate = np.zeros_like(is_possible)
    is_candidate[seeds] = True
    previous_tokens = seeds[~batch.is_sentence_start[seeds]] - 1
    next_tokens = seeds[~np.append(batch.is_sentence_start, True)[seeds + 1]] + 1
    is_candidate[previous_tokens[is_possible[previous_tokens]]] = True
    follows_hyphen = (tokens.first_char[previous_tokens] == ord("-")) & (previous_tokens > 0)
    previous_words = previous_tokens - follows_hyphen
    is_candidate[previous_words[tokens.match_lowercase(PARTICLES, previous_words)]] = True
    is_number = tokens.shapes[next_tokens] == Shape.DIGITS
    is_candidate[next_tokens[is_possible[next_tokens] | is_number]] = True

    _add_connectors(batch, is_candidate)
    return np.flatnonzero(is_candidate)


def _add_connectors(batch: TokenizedBatch, is_candidate: BoolArray) -> None:
    """Mark in `is_candidate` each short gap between two candidates that holds only connectors."""
    tokens, indices = batch.tokens, np.flatnonzero(is_candidate)
    gap_starts, gap_ends = indices[:-1] + 1, indices[1:]
    is_short = (gap_ends > gap_starts) & (gap_ends - gap_starts <= MAX_CONNECTOR_COUNT)
    is_short &= batch.sentence_indices[gap_starts - 1] == batch.sentence_indices[gap_ends]
    gap_starts, gap_ends = gap_starts[is_short], gap_ends[is_short]

    # Shape (gaps, MAX_CONNECTOR_COUNT). A shorter gap repeats its last token.
    gap_tokens = np.minimum(
        gap_starts[:, None] + np.arange(MAX_CONNECTOR_COUNT), gap_ends[:, None] - 1
    )
    is_connector = tokens.match_lowercase(CONNECTORS, gap_tokens.ravel()).reshape(gap_tokens.shape)
    is_comma = tokens.first_char[gap_tokens] == ord(",")
    is_suffix_comma = is_comma & tokens.match_lowercase(COMMA_SUFFIXES, gap_ends)[:, None]
    is_dash = (tokens.first_char[[gap_starts, gap_starts + 1]] == ord("-")).all(axis=0)  # "--"
    is_candidate[gap_tokens[(is_connector | is_suffix_comma).all(axis=1) & ~is_dash]] = True


def _mark_run_starts(token_indices: IntArray, is_sentence_start: BoolArray) -> BoolArray:
    is_run_start = (np.diff(token_indices, prepend=-2) > 1) | is_sentence_start[token_indices]
    positions = np.arange(len(token_indices))
    run_offsets = positions - np.maximum.accumulate(positions * is_run_start)
    return run_offsets % MAX_RUN_LENGTH == 0


def find_neighbors(sentence_indices: IntArray, distance: int) -> IntArray:
    """Return each candidate's index between those of the candidates `distance` before and after.

    The result has shape (candidates, 3). A neighbor in another sentence is replaced by the padding
    index ``len(sentence_indices)``.

    >>> find_neighbors(np.array([0, 0, 1]), 1).tolist()
    [[3, 0, 1], [0, 1, 3], [3, 2, 3]]
    """
    count = len(sentence_indices)
    neighbors = np.arange(count)[:, None] + [-distance, 0, distance]
    is_valid = (neighbors >= 0) & (neighbors < count)
    is_valid &= sentence_indices.take(neighbors, mode="clip") == sentence_indices[:, None]
    return np.where(is_valid, neighbors, count)
