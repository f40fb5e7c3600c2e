"""Finding attributes by an inflected form of their value."""

from itertools import product

import numpy as np
import pyarrow as pa

from workbench.core.arrays import BoolArray
from workbench.core.attribute_names import normalize_value
from workbench.index.indexed_corpus import IndexedCorpus
lazy from workbench.nlp.lexicon import PARTS_OF_SPEECH, load_lexicon


def match_word_forms(corpus: IndexedCorpus, text: str) -> BoolArray:
    """Return a mask of the attributes whose value is `text`, or an English lemma of it.

    Only the last word is lemmatized, as in "power lines". Negated values match too.

    >>> corpus.vocabulary.names[match_word_forms(corpus, "Worked")].tolist()
    ['verb:work']
    """
    head, space, word = normalize_value(text).rpartition(" ")
    lexicon = load_lexicon()
    rows = lexicon.get_rows(pa.array([word] * len(PARTS_OF_SPEECH), pa.large_string()))
    lemmas = lexicon.get_lemmas(rows, np.arange(len(PARTS_OF_SPEECH))).to_pylist()
    guesses = [lexicon.guess_lemma(word, part_of_speech) for part_of_speech in ("noun", "verb")]
    forms = product(("", "no ", "not "), filter(None, [word, *lemmas, *guesses]))
    values = [f"{negation}{head}{space}{form}" for negation, form in forms]
    return np.asarray(corpus.vocabulary.values.isin(values))
