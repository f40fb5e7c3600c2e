"""Language identification, once per document.

A lexicon lookup accepts nearly every English document, so that an English corpus seldom loads
py3langid's model (100 MB). The model classifies the other documents.
"""

import re
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
lazy from py3langid.langid import MODEL_FILE, LanguageIdentifier

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.errors import WorkbenchError
from workbench.nlp.characters import LETTERS, UNSPACED_LETTERS, match_characters
from workbench.nlp.lexicon import load_lexicon
from workbench.nlp.shapes import Shape
from workbench.nlp.tokenizer import TokenArray
from workbench.nlp.word_lists import FUNCTION_WORDS

ENGLISH = "en"

#: Frequent in English, and words in few other languages.
_ENGLISH_MARKERS = "the and of with from that this were been which after into while not".split()
#: English words that are far more frequent in German, French, Spanish, Italian or Dutch.
_HOMOGRAPHS = """die war hat man im den das des gut bin mit nun pour son par pas est une les sur
    chat con las dos mas sin ser era pro van""".split()
#: A document is English if this share of its words is in the lexicon.
_MIN_ENGLISH_SHARE = 0.6
#: A lower share suffices, as in abbreviated English, if this share of the words are markers.
_MIN_ABBREVIATED_SHARE, _MIN_MARKER_SHARE = 0.3, 0.04
_MIN_UNKNOWN_WORDS = 2
#: The log-probability by which another language must exceed English. It rises with the share of
#: English words, so that English with typing or OCR errors stays English.
_MIN_MARGIN, _MARGIN_PER_SHARE = 15.0, 30.0
#: The model reads this many excerpts of a document, of this many characters each.
_EXCERPT_COUNT, _EXCERPT_LENGTH = 5, 200
#: The model's labels for "no language" and for Nigerian Pidgin, which informal English resembles.
_ENGLISH_LABELS = (ENGLISH, "zxx", "pcm")
#: Rare languages that the model confuses with Spanish, French or Norwegian.
_EXCLUDED_LABELS = ("an", "oc", "wa", "vo", "nn")


def validate_language(language: str) -> str:
    """Return the ISO 639-1 code of `language`, which may have a region.

    Raises
    ------
    WorkbenchError
        If `language` is not a known code.

    Examples
    --------
    >>> validate_language("en-GB")
    'en'
    """
    match = isinstance(language, str) and re.fullmatch(r"(?i)([a-z]{2})(?:[-_]\w+)*", language)
    code = match[1].lower() if match else ""
    if code != ENGLISH and code not in (*_load_identifier().labels, *_EXCLUDED_LABELS, "nb"):
        raise WorkbenchError(
            f"language must be an ISO 639-1 code such as 'en', 'de' or 'zh', not {language!r:.80}."
        )
    return code


def identify_languages(text: str, tokens: TokenArray, first_tokens: IntArray) -> NDArray[np.str_]:
    """Return the ISO 639-1 code of each document. Without clear evidence, it is English.

    Parameters
    ----------
    text, tokens
        The text and the tokens of all documents.
    first_tokens
        The index of each document's first token.
    """
    boundaries = np.append(first_tokens, len(tokens))
    word_tokens, is_known, is_marker = _select_words(tokens, first_tokens)
    word_boundaries = word_tokens.searchsorted(boundaries)
    word_counts = np.diff(word_boundaries)
    unknown_counts = np.diff(np.flatnonzero(~is_known).searchsorted(word_boundaries))
    marker_counts = np.diff(np.flatnonzero(is_marker).searchsorted(word_boundaries))
    known_shares = 1 - unknown_counts / np.maximum(word_counts, 1)

    is_english = (known_shares >= _MIN_ENGLISH_SHARE) | (unknown_counts < _MIN_UNKNOWN_WORDS)
    has_markers = marker_counts >= _MIN_MARKER_SHARE * word_counts
    is_english |= has_markers & (known_shares >= _MIN_ABBREVIATED_SHARE)
    languages = np.full(len(first_tokens), ENGLISH)
    for index in np.flatnonzero(~is_english).tolist():
        start, end = tokens.start[boundaries[index]], tokens.end[boundaries[index + 1] - 1]
        min_margin = _MIN_MARGIN + _MARGIN_PER_SHARE * known_shares[index]
        languages[index] = _classify_text(_sample_text(text, int(start), int(end)), min_margin)
    return languages


def _select_words(
    tokens: TokenArray, first_tokens: IntArray
) -> tuple[IntArray, BoolArray, BoolArray]:
    """Return the tokens that are evidence of a language, and whether each is known and a marker.

    Numbers, initials, probable names, acronyms and the inner parts of addresses are not evidence.
    """
    forms, shapes = tokens.lowercase_forms, tokens.form_shapes
    lengths = pc.utf8_length(forms).to_numpy()
    # WordNet has many two-letter nouns ("de", "la", "el"), which are not evidence of English.
    is_known = load_lexicon().is_word[tokens.lexicon_rows] & (lengths > 2)
    is_known |= pc.is_in(forms, pa.array(FUNCTION_WORDS)).to_numpy(False)
    is_known &= ~pc.is_in(forms, pa.array(_HOMOGRAPHS)).to_numpy(False)
    is_marker = pc.is_in(forms, pa.array(_ENGLISH_MARKERS)).to_numpy(False)
    is_alphabetic = np.isin(shapes, [Shape.LOWER, Shape.TITLE, Shape.UPPER]) & (lengths > 1)
    is_acronym = (shapes == Shape.UPPER) & (lengths <= 4)
    is_known_name = load_lexicon().is_name[tokens.lexicon_rows] & (lengths > 4)
    is_name = ((shapes == Shape.TITLE) | is_acronym | is_known_name) & ~is_known

    is_word = (is_alphabetic & ~is_name).take(tokens.form_index)
    # A document's first word is capitalized whether or not it is a name.
    first_tokens = first_tokens[first_tokens < len(tokens)]
    is_word[first_tokens] = is_alphabetic[tokens.form_index[first_tokens]]
    is_word &= match_characters(tokens.first_char, LETTERS) & ~tokens.is_attached
    # The first two characters of a Chinese or Japanese run may be just a name.
    is_in_long_run = tokens.is_attached & np.roll(tokens.is_attached, 1)
    is_word |= match_characters(tokens.first_char, UNSPACED_LETTERS) & is_in_long_run
    word_tokens = np.flatnonzero(is_word)
    form_indices = tokens.form_index[word_tokens]
    return word_tokens, is_known[form_indices], is_marker[form_indices]


def _sample_text(text: str, start: int, end: int) -> str:
    """Return evenly spaced excerpts of ``text[start:end]``, so that a preamble does not decide."""
    if end - start <= _EXCERPT_COUNT * _EXCERPT_LENGTH:
        return text[start:end]
    offsets = np.linspace(start, end - _EXCERPT_LENGTH, _EXCERPT_COUNT, dtype=np.intp).tolist()
    return " ".join(text[offset : offset + _EXCERPT_LENGTH] for offset in offsets)


def _classify_text(text: str, min_margin: float) -> str:
    ranking = _load_identifier().rank(text)
    language, score = ranking[0]
    english_score = max(score for label, score in ranking if label in _ENGLISH_LABELS)
    return language if score - english_score >= min_margin else ENGLISH


@cache
def _load_identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    labels = [label for label in identifier.labels if len(label) == 2]
    identifier.set_languages({*labels, *_ENGLISH_LABELS} - {*_EXCLUDED_LABELS})
    return identifier
