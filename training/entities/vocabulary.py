"""The entity model's vocabulary, and the pretrained vector of each of its forms."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import batched

import numpy as np

from training.entities.examples import Example, tokenize_examples
from workbench.core.arrays import concatenate_ranges
from workbench.nlp.entity_features import FORM_WIDTH, EntityVocabulary
from workbench.nlp.tagger import FloatArray

MAX_PRETRAINED_FORMS = 140_000
#: Any other form needs this many occurrences in the examples.
MIN_FORM_COUNT = 4
#: The prior name rates, in percent, of forms that are mostly capitalized and mostly not.
CAPITALIZED_PRIOR, LOWERCASE_PRIOR = 85, 10
#: The weight of the prior, as a number of occurrences.
PRIOR_WEIGHT = 3
_WORD_PATTERN = re.compile(r"[^\W\d_]+(?:[.&'][^\W\d_]+)*")


def build_vocabulary(
    examples: Sequence[Example], pretrained_vectors: Mapping[str, FloatArray]
) -> tuple[EntityVocabulary, FloatArray]:
    """Return the vocabulary, and a matrix with the input vector of each of its forms.

    The keys of `pretrained_vectors` are cased, and in order of decreasing frequency. An input
    vector is the pretrained vector, followed by how common the form is in each case.
    """
    form_counts, name_counts = _count_forms(examples)
    ranks = {word: rank for rank, word in enumerate(pretrained_vectors, start=1)}
    commonest_spellings: dict[str, str] = {}
    for word in pretrained_vectors:
        commonest_spellings.setdefault(word.lower(), word)
    pretrained_forms = list(filter(_WORD_PATTERN.fullmatch, commonest_spellings))
    frequent_forms = [form for form, count in form_counts.items() if count >= MIN_FORM_COUNT]
    unique_forms = {"", *pretrained_forms[:MAX_PRETRAINED_FORMS], *frequent_forms}
    forms = sorted(form for form in unique_forms if len(form.encode()) < FORM_WIDTH)

    # Shape (forms, 3): the log frequency, by Zipf's law, in lower, title and upper case.
    missing_rank = 2 * len(ranks)
    case_ranks = [
        [ranks.get(spelling, missing_rank) for spelling in (form, form.title(), form.upper())]
        for form in forms
    ]
    frequencies = np.log(missing_rank / np.array(case_ranks))
    case_preferences = frequencies[:, 1:] - frequencies[:, :1]

    vectors = np.zeros((len(forms), len(next(iter(pretrained_vectors.values())))), np.float32)
    for row, form in enumerate(forms):
        if form in commonest_spellings:
            vectors[row] = pretrained_vectors[commonest_spellings[form]]
    vectors /= np.sqrt(np.mean(vectors**2, axis=1, keepdims=True)) + 1e-6
    input_vectors = np.column_stack([vectors, frequencies / 2, 2 * case_preferences])

    priors = np.where(case_preferences.max(axis=1) >= 0, CAPITALIZED_PRIOR, LOWERCASE_PRIOR)
    name_rates = 100 * np.array([name_counts[form] for form in forms]) + PRIOR_WEIGHT * priors
    name_rates = name_rates / (np.array([form_counts[form] for form in forms]) + PRIOR_WEIGHT)
    encoded_forms = np.array([form.encode() for form in forms], f"S{FORM_WIDTH}")
    vocabulary = EntityVocabulary(encoded_forms, name_rates.astype(np.uint8))
    return vocabulary, input_vectors.astype(np.float32)


def _count_forms(examples: Sequence[Example]) -> tuple[Counter[str], Counter[str]]:
    """Count each lowercase form's occurrences: in all, and inside a name.

    Only capitalized tokens count as inside a name, so that "of" and "the" get a low rate.
    """
    form_counts: Counter[str] = Counter()
    name_counts: Counter[str] = Counter()
    for chunk in batched(examples, 20_000, strict=False):
        tokenized = tokenize_examples(chunk)
        tokens = tokenized.batch.tokens
        is_exact = np.array([span.is_exact for span in tokenized.spans], bool)
        first_tokens, end_tokens = tokenized.first_tokens[is_exact], tokenized.end_tokens[is_exact]
        name_codes = tokens.form_index[concatenate_ranges(first_tokens, end_tokens - first_tokens)]
        for form, lowercase_form, count, name_count in zip(
            tokens.forms.to_pylist(),
            tokens.lowercase_forms.to_pylist(),
            np.bincount(tokens.form_index).tolist(),
            np.bincount(name_codes, minlength=len(tokens.forms)).tolist(),
            strict=True,
        ):
            form_counts[lowercase_form] += count
            if form != lowercase_form:
                name_counts[lowercase_form] += name_count
    return form_counts, name_counts
