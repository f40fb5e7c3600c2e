"""English lemmas, looked up once per distinct combination of form and tag."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import IntArray
from workbench.nlp.lexicon import PARTS_OF_SPEECH, load_lexicon
from workbench.nlp.tagger import Tag
from workbench.nlp.tokenizer import TokenArray

LEMMA_CATEGORIES = (*PARTS_OF_SPEECH, "unknown")
UNKNOWN_INDEX = LEMMA_CATEGORIES.index("unknown")
#: The tag of each of `PARTS_OF_SPEECH`.
CONTENT_TAGS = np.array([Tag[part.upper()] for part in PARTS_OF_SPEECH], np.uint8)
#: Indexed by tag: its index in `LEMMA_CATEGORIES`.
CATEGORY_INDEX_BY_TAG = np.full(len(Tag), UNKNOWN_INDEX, np.uint8)
CATEGORY_INDEX_BY_TAG[CONTENT_TAGS] = np.arange(len(CONTENT_TAGS))


class Lemmas(NamedTuple):
    """Dictionary-encoded lemmas. Token ``i`` has the lemma ``values[lemma_index[i]]``.

    `category_index` has one index into `LEMMA_CATEGORIES` for each of `values`.
    """

    lemma_index: IntArray
    values: pa.Array
    category_index: IntArray


def lemmatize_tokens(tokens: TokenArray, token_indices: IntArray, tags: IntArray) -> Lemmas:
    """Return the lemmas of `token_indices`, whose tags are `tags`.

    A token whose lemma can be neither looked up nor guessed keeps its lowercase form, in the
    category ``unknown``.
    """
    lexicon = load_lexicon()
    # Factorize the (form, category) pairs with a dense table, which is faster than sorting.
    pair_keys = tokens.form_index[token_indices] * len(LEMMA_CATEGORIES)
    pair_keys += CATEGORY_INDEX_BY_TAG[tags]
    is_used = np.zeros(len(tokens.forms) * len(LEMMA_CATEGORIES), bool)
    is_used[pair_keys] = True
    form_indices, category_indices = np.divmod(np.flatnonzero(is_used), len(LEMMA_CATEGORIES))

    is_content = category_indices != UNKNOWN_INDEX
    values = lexicon.get_lemmas(
        tokens.lexicon_rows[form_indices] * is_content, category_indices * is_content
    )
    is_missing = values.is_null()
    missing_indices = np.flatnonzero(is_missing)
    missing_forms = tokens.lowercase_forms.take(form_indices[missing_indices]).to_pylist()
    guesses = []
    for index, form in zip(missing_indices.tolist(), missing_forms, strict=True):
        category = LEMMA_CATEGORIES[category_indices[index]]
        lemma = None if category == "unknown" else lexicon.guess_lemma(form, category)
        if lemma is None:
            category_indices[index] = UNKNOWN_INDEX
        guesses.append(lemma or form)
    values = pc.replace_with_mask(values, is_missing, pa.array(guesses, values.type))
    return Lemmas((np.cumsum(is_used) - 1)[pair_keys], values, category_indices)
