"""The English lexicon: the lemmas of each word form, and its features for the tagger."""

import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.form_index import FormIndex

MODEL_DIRECTORY = Path(__file__).parent / "english"
#: A "part index" is an index into this tuple.
PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb")
#: Every form in the lexicon has fewer UTF-8 bytes than this.
FORM_WIDTH = 24
NO_LEMMA = np.iinfo(np.int32).min

#: By part of speech: an inflectional suffix, and its replacement in the lemma.
_INFLECTIONS = {
    "noun": [("ies", "y"), ("sses", "ss"), ("s", ""), ("es", ""), ("men", "man")],
    "verb": [("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("ed", "e"), ("ed", ""),
             ("ing", "e"), ("ing", "")],
    "adjective": [("ier", "y"), ("iest", "y"), ("er", "e"), ("est", "e"), ("er", ""), ("est", "")],
    "adverb": [("ier", "y"), ("iest", "y"), ("er", "e"), ("est", "e"), ("er", ""), ("est", "")],
}  # fmt: skip
_DERIVATIONAL_PREFIXES = """anti bio co crypto cyber de dis eco geo hyper inter micro mis multi nano
    neuro non pre re semi tele un""".split()
_DERIVATIONAL_SUFFIXES = """able al ation er ful ish ism ist ity ization ize isation ise ly man ment
    ness off or out top up way""".split()
_COMBINING_ACCENTS = dict.fromkeys(range(0x300, 0x370))


class Lexicon:
    """A table with one row per lowercase form. Row 0 represents every unknown form.

    Parameters
    ----------
    forms
        Sorted UTF-8 strings of `FORM_WIDTH` bytes.
    lemmas
        Shape (len(PARTS_OF_SPEECH), len(forms)): the lemma's row minus the form's row, or
        `NO_LEMMA`. Differences compress far better than row numbers.
    is_name
        Whether each form can be a proper name without being capitalized.
    traits
        Shape (trait count, len(forms)): rows of the tagger's embeddings.
    """

    def __init__(
        self,
        forms: NDArray[np.bytes_],
        lemmas: NDArray[np.int32],
        is_name: BoolArray,
        traits: NDArray[np.uint16],
    ) -> None:
        self._forms, self._lemma_offsets = forms, lemmas
        self._index = FormIndex(forms)
        self.is_name, self.traits = is_name, traits.T
        #: Per row: whether it has a lemma. The others are names, function words and punctuation.
        self.is_word = (lemmas != NO_LEMMA).any(axis=0)
        self.guess_lemma = lru_cache(maxsize=20_000)(self._guess_lemma)

    def get_rows(self, lowercase_forms: pa.Array) -> IntArray:
        """Return the row of each form, or 0. The forms come from `normalize_forms`."""
        return self._index.get_rows(lowercase_forms)

    def match_words(self, lowercase_forms: list[str]) -> BoolArray:
        """Return a mask of the `lowercase_forms` that have a lemma."""
        return self.is_word[self.get_rows(pa.array(lowercase_forms, pa.large_string()))]

    def has_lemma(self, rows: IntArray) -> BoolArray:
        """Return a mask of shape (len(PARTS_OF_SPEECH), len(rows)): which lemmas each row has."""
        return self._lemma_offsets[:, rows] != NO_LEMMA

    def get_lemmas(self, rows: IntArray, part_indices: IntArray | int) -> pa.Array:
        """Return the lemma of each row for its part of speech, or null."""
        offsets = self._lemma_offsets[part_indices, rows]
        lemmas = self._forms.take(rows + offsets, mode="clip")
        return pa.array(lemmas, pa.binary(), mask=offsets == NO_LEMMA).cast(pa.large_string())

    def _guess_lemma(self, form: str, part_of_speech: str) -> str | None:
        """Return the lemma of a form with no entry for `part_of_speech`, if its parts are known.

        >>> guess = load_lexicon().guess_lemma
        >>> guess("blockchains", "noun"), guess("retweeted", "verb"), guess("xqzt", "noun")
        ('blockchain', 'retweet', None)
        """
        candidates = [*list_stems(form, part_of_speech), form]
        predicates = self._is_known_word, self._is_derived_word
        return next(
            (stem for is_valid in predicates for stem in candidates if is_valid(stem)), None
        )

    def _is_known_word(self, form: str) -> bool:
        if not form.isascii():
            form = unicodedata.normalize("NFD", form).translate(_COMBINING_ACCENTS)
        key = form.encode()[:FORM_WIDTH]
        row = int(self._forms.searchsorted(key, "right")) - 1
        return self._forms.item(row) == key and self.is_word.item(row)

    def _is_derived_word(self, form: str) -> bool:
        """Return whether `form` is a compound of known words, or one with a known affix."""
        if "-" in form:
            return self._is_known_word(form.rpartition("-")[2])
        splits = ((form[:i], form[i:]) for i in range(2, min(len(form) - 1, FORM_WIDTH)))
        return any(
            (head in _DERIVATIONAL_PREFIXES or (len(head) > 2 and self._is_known_word(head)))
            and (tail in _DERIVATIONAL_SUFFIXES or (len(tail) > 3 and self._is_known_word(tail)))
            for head, tail in splits
        )


def list_stems(form: str, part_of_speech: str) -> list[str]:
    """Return the strings of which `form` could be a regular inflection.

    >>> list_stems("blogged", "verb")
    ['blogge', 'blogg', 'blog']
    """
    if form.endswith(("ss", "us", "is")):
        return []
    stems = [
        form.removesuffix(suffix) + replacement
        for suffix, replacement in _INFLECTIONS[part_of_speech]
        if form.endswith(suffix)
    ]
    if part_of_speech != "noun":
        stems += [stem[:-1] for stem in stems if stem[-2:] == stem[-1:] * 2]
    return [stem for stem in stems if len(stem) > 2]


@cache
def load_lexicon() -> Lexicon:
    """Return the packaged lexicon, which is read once per process."""
    with np.load(MODEL_DIRECTORY / "lexicon.npz") as arrays:
        return Lexicon(**arrays)
