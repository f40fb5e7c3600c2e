"""The tag dictionary: the parts of speech that the lexicon allows for each form."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.core.arrays import BoolArray
from workbench.nlp.lemmatizer import CONTENT_TAGS
from workbench.nlp.lexicon import load_lexicon
from workbench.nlp.shapes import Shape
from workbench.nlp.tagger import Tag
from workbench.nlp.tokenizer import TokenArray

#: Some shorter words, such as "may" and "might", are also function words.
_MIN_UNAMBIGUOUS_LENGTH = 6


def mask_allowed_tags(tokens: TokenArray) -> BoolArray:
    """Return a mask of shape (form count, len(Tag)): the content tags that each form can have.

    All four are allowed for an unknown word, and for a participle, which can be an adjective or a
    noun that the lexicon lacks.
    """
    forms = tokens.lowercase_forms
    has_lemma = load_lexicon().has_lemma(tokens.lexicon_rows)
    is_participle = pc.or_(pc.ends_with(forms, "ed"), pc.ends_with(forms, "ing")).to_numpy(False)
    is_allowed = np.zeros((len(forms), len(Tag)), bool)
    is_allowed[:, CONTENT_TAGS] = (has_lemma | is_participle | ~has_lemma.any(axis=0)).T
    return is_allowed


def get_unambiguous_tags(tokens: TokenArray, is_allowed: BoolArray) -> NDArray[np.uint8]:
    """Return, per form, the tag of a lowercase word that needs no tagger, or `Tag.OTHER`."""
    is_unambiguous = (is_allowed.sum(axis=1) == 1) & (tokens.form_shapes == Shape.LOWER)
    is_unambiguous &= pc.binary_length(tokens.forms).to_numpy() >= _MIN_UNAMBIGUOUS_LENGTH
    return np.where(is_unambiguous, is_allowed.argmax(axis=1), Tag.OTHER).astype(np.uint8)
