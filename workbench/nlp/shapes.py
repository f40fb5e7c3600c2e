"""Orthographic features: the shape of a word and the letter-case style of a sentence."""

from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.characters import select_first_case


class Shape(IntEnum):
    """The character classes of a form. The values index the models' embeddings."""

    OTHER = 0  # Punctuation and symbols.
    LOWER = 1
    TITLE = 2
    UPPER = 3
    LETTER = 4  # A single uppercase letter.
    MIXED = 5
    DIGITS = 6
    ALPHANUM = 7


class Style(IntEnum):
    """How a sentence uses letter case, which determines how informative a word's shape is.

    The values index the models' weights.
    """

    PLAIN = 0
    LOWER = 1
    TITLE = 2
    UPPER = 3


def compute_shapes(forms: pa.Array) -> NDArray[np.uint8]:
    """Return the `Shape` of each form.

    >>> [Shape(shape).name for shape in compute_shapes(pa.array(["a", "Bo", "B52", "?"]))]
    ['LOWER', 'TITLE', 'ALPHANUM', 'OTHER']
    """
    shapes = np.full(len(forms), Shape.LOWER, np.uint8)
    # Most forms are lowercase ASCII, and skip the regular expressions.
    is_other = ~pc.and_(pc.ascii_is_alpha(forms), pc.ascii_is_lower(forms)).to_numpy(False)
    other_forms = forms.filter(is_other)

    def match_pattern(pattern: str) -> BoolArray:
        return pc.match_substring_regex(other_forms, pattern).to_numpy(False)

    has_letter, has_digit = match_pattern(r"\pL"), match_pattern(r"\p{Nd}")
    is_upper = pc.utf8_is_upper(other_forms).to_numpy(False)
    cases = [
        (has_digit & has_letter, Shape.ALPHANUM),
        (has_digit, Shape.DIGITS),
        (~has_letter, Shape.OTHER),
        (is_upper & (pc.utf8_length(other_forms).to_numpy() == 1), Shape.LETTER),
        (is_upper, Shape.UPPER),
        (match_pattern(r"^\p{Lu}"), Shape.TITLE),
        (match_pattern(r"\p{Lu}"), Shape.MIXED),
    ]
    shapes[is_other] = select_first_case(cases, Shape.LOWER)
    return shapes


def compute_styles(shapes: IntArray, sentence_indices: IntArray, sentence_count: int) -> IntArray:
    """Return the `Style` of each sentence, from the shape and sentence index of each token."""
    # A two-dimensional histogram, shape (len(Shape), sentence_count).
    cells = sentence_indices * len(Shape) + shapes
    counts = np.bincount(cells, minlength=sentence_count * len(Shape)).reshape(-1, len(Shape)).T
    lower, title, upper = counts[Shape.LOWER], counts[Shape.TITLE], counts[Shape.UPPER]
    cases = [
        (upper > 2 * (lower + title), Style.UPPER),
        (title + upper == 0, Style.LOWER),
        (title > 2 * lower, Style.TITLE),
    ]
    return select_first_case(cases, Style.PLAIN)
