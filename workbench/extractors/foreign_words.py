"""The keyword stage for languages other than English: lemmas without parts of speech."""

import importlib
import re
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa
lazy import simplemma
lazy from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from workbench.core.attribute_names import join_attribute_name, normalize_value
from workbench.extractors.base import Matches
from workbench.extractors.token_claims import TokenClaims
from workbench.nlp.batch import Batch
from workbench.nlp.characters import LETTERS, match_characters
from workbench.nlp.language import ENGLISH
from workbench.nlp.shapes import Shape

#: The libraries' codes, where they differ from the identifier's.
_SIMPLEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
_SPACY_CODES = {"no": "nb", "bs": "hr"}
#: spaCy's trained pipelines for the languages that simplemma lacks.
_SPACY_PIPELINES = {"ja": "ja_core_news_sm", "ko": "ko_core_news_sm", "zh": "zh_core_web_sm"}
#: An elided article, pronoun or conjunction, as in "l'eau", "jusqu'ici" and "dell'acqua".
_ELISION = re.compile(r"(?i)(?:[a-z]|\w*qu|un|(?:a|da|de|ne|su|que)ll|quest)['’](?=\w)")


def find_foreign_words(claims: TokenClaims) -> Matches:
    """Claim the words of the non-English documents, and return their ``word:`` lemmas.

    Stop words yield no match, nor do the words of an unsupported language.
    """
    batch, tokens = claims.batch, claims.tokens
    token_indices = np.flatnonzero(~batch.is_english)
    is_word = claims.is_free[token_indices] & (tokens.shapes[token_indices] != Shape.ALPHANUM)
    is_word &= match_characters(tokens.first_char[token_indices], LETTERS + b"'")
    token_indices = token_indices[is_word]
    claims.is_free[token_indices] = False

    # Lemmatize each distinct pair of language and form once.
    languages, language_indices = np.unique(batch.languages, return_inverse=True)
    text_indices = batch.get_text_indices(tokens.start[token_indices])
    pair_keys = tokens.form_index[token_indices] * len(languages) + language_indices[text_indices]
    pair_keys, code = np.unique(pair_keys, return_inverse=True)
    forms = tokens.forms.take(pair_keys // len(languages)).to_pylist()
    form_languages = languages[pair_keys % len(languages)].tolist()
    lemmas = list(map(_lemmatize_form, forms, form_languages, strict=True))
    names = [join_attribute_name("word", lemma) for lemma in lemmas]
    matches = Matches(
        tokens.start[token_indices],
        tokens.end[token_indices],
        code,
        pa.array(names, pa.large_string()),
    )
    return matches.select_rows(np.array(list(map(bool, lemmas)), bool)[code])


def list_language_problems(batch: Batch) -> list[tuple[int, str]]:
    """Return the index of each document whose language has no keywords, and a message."""
    is_foreign = (batch.languages != ENGLISH) & (batch.ends > batch.starts)
    document_indices = batch.document_indices[is_foreign].tolist()
    languages = dict(zip(document_indices, batch.languages[is_foreign].tolist(), strict=True))
    return [
        (document_index, _format_problem(language))
        for document_index, language in languages.items()
        if _load_stop_words(language) is None
    ]


def _format_problem(language: str) -> str:
    if pipeline := _SPACY_PIPELINES.get(language):
        advice = f'For keywords, use SpacyExtractor("{pipeline}", keywords=True).'
    else:
        advice = 'For names, use the multilingual pipeline: SpacyExtractor("xx_ent_wiki_sm").'
    return (
        f"No keywords were extracted, because the language {language!r} has no built-in "
        f"lemmatizer. {advice} If the language is wrong, set language=."
    )


@lru_cache(maxsize=100_000)
def _lemmatize_form(form: str, language: str) -> str:
    """Return the normalized lemma of `form`, or "" if it is not a keyword."""
    stop_words = _load_stop_words(language)
    if elision := _ELISION.match(form):
        form = form[elision.end() :]
    form = form.replace("’", "'").replace("\xad", "")
    if stop_words is None or len(form) < 2 or form[0] == "'" or normalize_value(form) in stop_words:
        return ""
    # In uppercase text, try the spelling that a German noun or a name has in the dictionary.
    form = form.capitalize() if form.isupper() else form
    return normalize_value(simplemma.lemmatize(form, _SIMPLEMMA_CODES.get(language, language)))


@cache
def _load_stop_words(language: str) -> frozenset[str] | None:
    """Return spaCy's stop words, or None if spaCy or simplemma does not support `language`."""
    if _SIMPLEMMA_CODES.get(language, language) not in SUPPORTED_LANGUAGES:
        return None
    try:
        module_name = f"spacy.lang.{_SPACY_CODES.get(language, language)}.stop_words"
        return frozenset(importlib.import_module(module_name).STOP_WORDS)
    except ModuleNotFoundError:
        return None
