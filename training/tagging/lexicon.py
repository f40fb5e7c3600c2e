"""Construction of the lexicon's table from WordNet and from the words of the training text."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from training.tagging.wordnet import Readings
from training.treebank import CATEGORY_BY_POS, Sentence, Token
from workbench.nlp.batch import Batch
from workbench.nlp.lexicon import FORM_WIDTH, NO_LEMMA, PARTS_OF_SPEECH, list_stems
from workbench.nlp.shapes import Shape
from workbench.nlp.tagger import AFFIX_ROWS
from workbench.nlp.word_lists import FUNCTION_WORDS

#: A form gets an embedding of its own if the training text has it this often.
MIN_COUNT = 4


def build_lexicon(
    readings: Readings, gold: Sequence[Sentence], silver: Sequence[Sentence]
) -> dict[str, np.ndarray]:
    """Return the arrays that `workbench.nlp.lexicon.Lexicon` describes."""
    tokens = Batch([sentence.text for sentence in [*gold, *gold, *silver]]).tokens
    counts = Counter(tokens.lowercase_forms.take(tokens.form_index).to_pylist())
    frequent = {form for form, count in counts.items() if count >= MIN_COUNT}
    lemmas = {
        (form, part): form_readings[part].lemma
        for form, form_readings in readings.items()
        for part in PARTS_OF_SPEECH
        if part in form_readings
    }
    lemmas |= _find_unknown_nouns(silver, readings) | _find_treebank_lemmas(gold)
    names = _find_frequent_names([*gold, *silver])
    names |= {
        form
        for form, form_readings in readings.items()
        if "name" in form_readings or "in name" in form_readings
    }
    vocabulary = {
        *readings,
        *frequent,
        *FUNCTION_WORDS,
        *(form for form, _ in lemmas),
        *lemmas.values(),
    }
    forms = ["", *sorted(filter(_fits_lexicon, vocabulary))]
    rows = {form: row for row, form in enumerate(forms)}

    lemma_offsets = np.full((len(PARTS_OF_SPEECH), len(forms)), NO_LEMMA, np.int32)
    for (form, part), lemma in lemmas.items():
        if form in rows and lemma in rows:
            lemma_offsets[PARTS_OF_SPEECH.index(part), rows[form]] = rows[lemma] - rows[form]
    embedding_rows: dict[tuple[int, str], int] = defaultdict(
        lambda: AFFIX_ROWS + len(Shape) + len(embedding_rows)
    )
    traits = [
        [
            embedding_rows[key]
            for key in enumerate([form * (form in frequent), *_list_traits(readings, form)])
        ]
        for form in forms
    ]
    return {
        "forms": np.array([form.encode() for form in forms], f"S{FORM_WIDTH}"),
        "lemmas": lemma_offsets,
        "is_name": np.array([form in names for form in forms]),
        "traits": np.array(traits, np.uint16).T.copy(),
    }


def _fits_lexicon(form: str) -> bool:
    return 0 < len(form.encode()) < (5 if any(map(str.isdigit, form)) else FORM_WIDTH)


def _iter_words(sentences: Sequence[Sentence]) -> Iterator[tuple[str, Token]]:
    return (
        (sentence.get_form(token), token) for sentence in sentences for token in sentence.tokens
    )


def _find_frequent_names(sentences: Sequence[Sentence]) -> set[str]:
    """Return the forms that are labelled as names far more often than as anything else."""
    name_scores: Counter[str] = Counter()
    for word, token in _iter_words(sentences):
        name_scores[word.lower()] += 1 if token.tag.startswith("NNP") else -2
    return {form for form, count in name_scores.items() if count >= MIN_COUNT}


def _find_unknown_nouns(
    silver: Sequence[Sentence], readings: Readings
) -> dict[tuple[str, str], str]:
    """Return the lemmas of frequent nouns that WordNet lacks, such as "rebar"."""
    counts = Counter(
        (word, token.tag)
        for word, token in _iter_words(silver)
        if token.tag in ("NN", "NNS") and word.isalpha() and word.islower() and len(word) > 3
    )
    return {
        (form, "noun"): [*list_stems(form, "noun"), form][0] if tag == "NNS" else form
        for (form, tag), count in counts.items()
        if count >= MIN_COUNT and form not in readings and form not in FUNCTION_WORDS
    }


def _find_treebank_lemmas(gold: Sequence[Sentence]) -> dict[tuple[str, str], str]:
    """Return the treebank's most frequent lemmas, except corrections and expansions."""
    counts = Counter(
        (word.lower(), CATEGORY_BY_POS[token.pos], token.lemma)
        for word, token in _iter_words(gold)
        if token.pos in CATEGORY_BY_POS and not token.tag.startswith("NNP")
    )
    top_lemmas = {
        (form, part): lemma
        for (form, part, lemma), count in counts.most_common()[::-1]
        if count > 1
    }
    return {
        (form, part): lemma
        for (form, part), lemma in top_lemmas.items()
        if form.replace("-", "").isalpha() and form not in FUNCTION_WORDS
        if lemma in (form, *list_stems(form, part))
    }


def _list_traits(readings: Readings, form: str) -> list[str]:
    """Return a form's WordNet features, which let the tagger generalize to unseen forms."""
    form_readings = readings.get(form, {})
    total = sum(form_readings[part].weight for part in PARTS_OF_SPEECH if part in form_readings)

    def format_share(part: str) -> str:
        if part not in form_readings:
            return ""
        reading = form_readings[part]
        return f"{reading.inflection} {round(5 * math.sqrt(reading.weight / total))}"

    def get_topic(part: str) -> str:
        return form_readings[part].topic if part in form_readings else ""

    parts = " ".join(part for part in (*PARTS_OF_SPEECH, "name") if part in form_readings)
    return [
        *map(format_share, PARTS_OF_SPEECH),
        f"{parts} {min(int(math.log(1 + total)), 4)}",
        get_topic("noun") or get_topic("verb"),
        f"{get_topic('name')} {get_topic('in name')}",
    ]
