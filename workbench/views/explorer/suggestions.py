"""The attributes that the text in the search box could mean."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from workbench.core.attribute_names import normalize_value, split_attribute_name
from workbench.corpus import Corpus
from workbench.queries.word_forms import match_word_forms

#: The lemma of a typed form ranks above an exact match only if it is this much more frequent, so
#: that "fell" means `verb:fall` while "building" stays `noun:building`.
_EXACT_MATCH_WEIGHT = 5


def suggest_attributes(
    corpus: Corpus, text: str, excluded_names: Collection[str], top: int
) -> pd.DataFrame:
    """Return the `top` attributes for `text`, with the columns `attribute`, `count`, `resources`.

    First come those that `text` is or is a form of, then those that start with it, then those with
    a word that does, then the rest that contain it. Within each tier the more frequent is first.
    """
    vocabulary, counts = corpus.vocabulary, corpus.incidence.counts
    is_form = match_word_forms(corpus, text)
    codes = np.flatnonzero((vocabulary.match_substring(text) | is_form) & (counts > 0))
    codes = codes[~vocabulary.names[codes].isin(list(excluded_names))]
    names, typed_value = vocabulary.names[codes].str.lower(), normalize_value(text)
    is_exact = (names == typed_value) | names.str.endswith(f":{typed_value}")
    tiers = np.select(
        [
            is_exact | is_form[codes],
            vocabulary.match_substring(f":{text}")[codes],
            np.asarray(names.str.contains(f" {typed_value}", regex=False)),
        ],
        [0, 1, 2],
        default=3,
    )
    weights = counts[codes] * np.where(is_exact, _EXACT_MATCH_WEIGHT, 1)
    return _build_frame(corpus, codes[np.lexsort((-weights, tiers))[:top]])


def suggest_merge_targets(
    corpus: Corpus, attribute: str, chosen_names: Collection[str], top: int
) -> pd.DataFrame:
    """Return likely targets for merging `attribute`, before anything is typed.

    First come `chosen_names`, then attributes that share its last word, then those of its category.
    """
    vocabulary, counts = corpus.vocabulary, corpus.incidence.counts
    category, value = split_attribute_name(attribute)
    is_same_category = np.asarray(vocabulary.match_categories(category))
    has_shared_word = vocabulary.match_substring(value.rpartition(" ")[2])
    scores = 4 * vocabulary.names.isin(list(chosen_names)) + 2 * has_shared_word + is_same_category
    codes = np.flatnonzero((scores > 0) & (counts > 0) & (vocabulary.names != attribute))
    return _build_frame(corpus, codes[np.lexsort((-counts[codes], -scores[codes]))[:top]])


def _build_frame(corpus: Corpus, codes: np.ndarray) -> pd.DataFrame:
    columns = {
        "attribute": corpus.vocabulary.names[codes],
        "count": corpus.incidence.counts[codes],
        "resources": corpus.incidence.count_resources(codes)[codes],
    }
    return pd.DataFrame(columns)
