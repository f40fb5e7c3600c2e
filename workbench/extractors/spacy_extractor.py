"""Named entities, and optionally keywords, from any spaCy pipeline."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import ClassVar

lazy import spacy
lazy from spacy.language import Language
lazy from spacy.tokens import Doc, Token

from workbench.core.arrays import BoolArray
from workbench.core.attribute_names import join_attribute_name, normalize_value
from workbench.core.document import Span
from workbench.core.errors import WorkbenchError
from workbench.extractors.base import Matches, collect_matches
from workbench.nlp.batch import Batch
from workbench.nlp.word_lists import FUNCTION_WORDS

#: A type alias is evaluated lazily. As a dataclass annotation, this union would import spaCy.
type Model = str | os.PathLike[str] | Language

_CATEGORIES = {"NOUN": "noun", "VERB": "verb", "ADJ": "adjective", "ADV": "adverb", "NUM": "number"}
_ENGLISH_FUNCTION_WORDS = frozenset([*FUNCTION_WORDS, "n't", "n’t"])
#: spaCy's memory grows with the length of a text, so longer paragraphs are chunked.
_MAX_CHUNK_LENGTH = 5_000
_CHARACTER_OR_WHITESPACE = re.compile(r"(\S)|\s+")


@dataclass(frozen=True)
class SpacyExtractor:
    """Finds named entities with a spaCy pipeline, in any language that has one.

    An entity's category is its label in lower case: ``person``, ``org``, ``gpe``.

    Parameters
    ----------
    model
        The name of an installed pipeline, the directory of a saved one, or a loaded one.
    keywords
        Also take, outside the entities, the lemmas of nouns, verbs, adjectives and adverbs, runs
        of proper nouns as ``name``, and numbers.

    Examples
    --------
    >>> import spacy
    >>> nlp = spacy.blank("de")
    >>> nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "Köln"}])
    >>> template = wb.Template("places", extractors=[SpacyExtractor(nlp)])
    >>> wb.ingest([wb.Document("1", "Ada wohnt in Köln.")], template=template).count("loc:köln")
    1
    """

    model: Model = "en_core_web_sm"
    keywords: bool = False
    name: ClassVar[str] = "spacy"

    def find_matches(self, batch: Batch, claimed_mask: BoolArray) -> Matches:
        """Return the matches in `batch.text`, outside the code points in `claimed_mask`."""
        model = self.model
        nlp = _load_pipeline(os.fspath(model)) if isinstance(model, str | os.PathLike) else model
        chunks = (_collapse_whitespace(batch.text, *span) for span in _iter_chunk_spans(batch))
        disabled = ["parser", "senter"] if self.keywords else ["parser", "senter", "lemmatizer"]
        docs = nlp.pipe(chunks, as_tuples=True, batch_size=32, disable=disabled)
        return collect_matches(
            (
                offsets[start],
                offsets[end - 1] + 1,
                join_attribute_name(category, normalize_value(value)),
            )
            for doc, offsets in docs
            for start, end, category, value in sorted(self._iter_spans(doc, claimed_mask[offsets]))
        )

    def _iter_spans(self, doc: Doc, claimed_mask: BoolArray) -> Iterator[Span]:
        is_free = [not claimed_mask[token.idx : token.idx + len(token)].any() for token in doc]
        for entity in doc.ents:
            if all(is_free[entity.start : entity.end]):
                is_free[entity.start : entity.end] = [False] * len(entity)
                yield Span(entity.start_char, entity.end_char, entity.label_.lower(), entity.text)
        if self.keywords:
            yield from _iter_keywords(doc, is_free)


def _iter_keywords(doc: Doc, is_free: list[bool]) -> Iterator[Span]:
    if len(doc) and not doc.has_annotation("POS"):
        raise WorkbenchError(
            "This spaCy pipeline assigns no parts of speech, so it cannot find keywords. "
            "Use a trained pipeline, or keywords=False."
        )
    for pos, group in groupby(
        doc, lambda token: is_free[token.i] and _is_content_word(token) and token.pos_
    ):
        tokens = list(group)
        if pos == "PROPN":
            run = doc[tokens[0].i : tokens[-1].i + 1]
            yield Span(run.start_char, run.end_char, "name", run.text)
        elif pos in _CATEGORIES:
            for token in tokens:
                lemma = token.lemma_ or token.text
                yield Span(token.idx, token.idx + len(token), _CATEGORIES[pos], lemma)


def _is_content_word(token: Token) -> bool:
    if not any(map(str.isalnum, token.text)):
        return False
    if token.lang_ == "en":
        return token.pos_ == "PROPN" or token.lower_ not in _ENGLISH_FUNCTION_WORDS
    # spaCy's stop word lists include meaningful nouns and verbs, but few such adverbs.
    return not (token.is_stop and token.pos_ == "ADV")


def _collapse_whitespace(text: str, start: int, end: int) -> tuple[str, list[int]]:
    """Return ``text[start:end]`` with single spaces, as models expect, and its source offsets."""
    matches = list(_CHARACTER_OR_WHITESPACE.finditer(text, start, end))
    return "".join(match[1] or " " for match in matches), [match.start() for match in matches]


def _iter_chunk_spans(batch: Batch) -> Iterator[tuple[int, int]]:
    """Yield the paragraph spans, splitting a long one between sentences or else between tokens."""
    for start, end in zip(*(offsets.tolist() for offsets in batch.paragraphs), strict=True):
        while end - start > _MAX_CHUNK_LENGTH:
            limit = start + _MAX_CHUNK_LENGTH
            candidates = (
                offsets[offsets.searchsorted(limit) - 1]
                for offsets in (batch.sentences[0], batch.tokens.start)
            )
            split_offset = next((int(offset) for offset in candidates if offset > start), limit)
            yield start, split_offset
            start = split_offset
        yield start, end


@lru_cache(maxsize=4)
def _load_pipeline(model: str) -> Language:
    try:
        return spacy.load(model)
    except OSError as error:
        if not model.isidentifier() or os.path.exists(model):
            raise WorkbenchError(f"No spaCy pipeline could be read from {model!r}.") from error
        raise WorkbenchError(
            f"The spaCy pipeline {model!r} is not installed. "
            f"Install it with: python -m spacy download {model}"
        ) from error
