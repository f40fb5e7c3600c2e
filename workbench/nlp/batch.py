"""Many texts joined into one, with each annotation computed on first use and then cached."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.characters import CharArray, encode_code_points, fold_characters
from workbench.nlp.entity_tagger import EntitySpans, load_entity_tagger
from workbench.nlp.function_words import mask_function_words
from workbench.nlp.language import ENGLISH, identify_languages
from workbench.nlp.lexicon import load_lexicon
from workbench.nlp.paragraphs import find_paragraph_starts
from workbench.nlp.sentences import find_sentence_starts
from workbench.nlp.shapes import Shape, Style, compute_styles
from workbench.nlp.tag_dictionary import get_unambiguous_tags, mask_allowed_tags
from workbench.nlp.tagger import Tag, TagScores, compute_features, load_tagger
from workbench.nlp.tokenizer import TokenArray, tokenize_text

#: A blank line, so that no paragraph spans two texts.
TEXT_SEPARATOR = "\n\n"


class Batch:
    """Texts that are annotated together. Every offset counts code points of `text`.

    Parameters
    ----------
    texts
        The annotations of a document do not depend on the other documents in the batch.
    document_indices
        The document of each text, in ascending order. By default each text is a document.
    language
        An ISO 639-1 code for all documents. By default each document's language is identified.

    Attributes
    ----------
    text
        `texts`, joined by `TEXT_SEPARATOR`.
    starts, ends
        The span of each of `texts` in `text`.
    """

    def __init__(
        self,
        texts: Sequence[str],
        document_indices: IntArray | None = None,
        language: str | None = None,
    ) -> None:
        self.text = TEXT_SEPARATOR.join(texts)
        lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        self.ends: IntArray = np.cumsum(lengths + len(TEXT_SEPARATOR)) - len(TEXT_SEPARATOR)
        self.starts: IntArray = self.ends - lengths
        self.document_indices: IntArray = (
            np.arange(len(texts)) if document_indices is None else np.asarray(document_indices)
        )
        self.language = language

    def get_text_indices(self, offsets: IntArray) -> IntArray:
        """Return the index of the text that contains each of `offsets`."""
        return self.starts.searchsorted(offsets, "right") - 1

    @cached_property
    def code_points(self) -> NDArray[np.uint32]:
        """The code points of `text`."""
        return encode_code_points(self.text)

    @cached_property
    def chars(self) -> CharArray:
        """One byte per code point, from `fold_characters`."""
        return fold_characters(self.code_points)

    @cached_property
    def tokens(self) -> TokenArray:
        """The tokens, including punctuation."""
        return tokenize_text(self.text, self.code_points, self.chars)

    @cached_property
    def paragraph_first_tokens(self) -> IntArray:
        """The index of the first token of each paragraph, heading, list item and table row."""
        return find_paragraph_starts(self.chars, self.tokens)

    @cached_property
    def sentence_first_tokens(self) -> IntArray:
        """The index of the first token of each sentence. Sentences nest in paragraphs."""
        return find_sentence_starts(self.text, self.chars, self.tokens, self.paragraph_first_tokens)

    @cached_property
    def paragraphs(self) -> tuple[IntArray, IntArray]:
        """The start and end offsets of the paragraphs."""
        return self._get_spans(self.paragraph_first_tokens)

    @cached_property
    def sentences(self) -> tuple[IntArray, IntArray]:
        """The start and end offsets of the sentences."""
        return self._get_spans(self.sentence_first_tokens)

    @cached_property
    def sentence_indices(self) -> IntArray:
        """Per token: the index of its sentence."""
        token_counts = np.diff(self.sentence_first_tokens, append=len(self.tokens))
        return np.repeat(np.arange(len(token_counts)), token_counts)

    @cached_property
    def is_sentence_start(self) -> BoolArray:
        """Per token: whether it is the first of its sentence."""
        is_sentence_start = np.zeros(len(self.tokens), bool)
        is_sentence_start[self.sentence_first_tokens] = True
        return is_sentence_start

    @cached_property
    def sentence_styles(self) -> IntArray:
        """Per sentence: its `Style`."""
        sentence_count = len(self.sentence_first_tokens)
        return compute_styles(self.tokens.shapes, self.sentence_indices, sentence_count)

    @cached_property
    def languages(self) -> NDArray[np.str_]:
        """Per text: the ISO 639-1 code of its document's language."""
        if self.language is not None:
            return np.full(len(self.starts), self.language)
        starts_document = np.diff(self.document_indices, prepend=-1) != 0
        first_tokens = self.tokens.start.searchsorted(self.starts[starts_document])
        languages = identify_languages(self.text, self.tokens, first_tokens)
        return languages[np.cumsum(starts_document) - 1]

    @cached_property
    def is_english(self) -> BoolArray:
        """Per token: whether its document is in English."""
        first_tokens = self.tokens.start.searchsorted(self.starts)
        return np.repeat(self.languages == ENGLISH, np.diff(first_tokens, append=len(self.tokens)))

    @cached_property
    def is_function_word(self) -> BoolArray:
        """Per token: whether it is an English function word."""
        return mask_function_words(self.tokens)

    @cached_property
    def tag_scores(self) -> TagScores:
        """The tagger's scores for the words whose tag depends on their context."""
        tokens = self.tokens
        # A function word in capitals can be a name, such as "US", unless its sentence is too.
        is_acronym = tokens.shapes == Shape.UPPER
        styles = self.sentence_styles[self.sentence_indices[is_acronym]]
        is_acronym[is_acronym] = styles != Style.UPPER
        is_scored = (tokens.shapes != Shape.OTHER) & (~self.is_function_word | is_acronym)
        is_scored &= self._lexical_tags == Tag.OTHER
        token_indices = np.flatnonzero(is_scored & self.is_english)
        traits = load_lexicon().traits[tokens.lexicon_rows]
        features = compute_features(tokens.lowercase_forms, tokens.form_shapes, traits)
        scores = load_tagger().compute_scores(
            features, tokens.form_index, self.sentence_indices, self.sentence_styles, token_indices
        )
        return TagScores(token_indices, scores)

    @cached_property
    def tags(self) -> NDArray[np.uint8]:
        """Per token: its `Tag`. Function words and punctuation are `Tag.OTHER`."""
        tags = self._lexical_tags.copy()
        tags[self.tag_scores.token_indices] = self.tag_scores.scores.argmax(axis=1)
        tags[self.is_function_word & (tags != Tag.NAME)] = Tag.OTHER
        return tags

    @cached_property
    def common_word_tags(self) -> NDArray[np.uint8]:
        """Per token: its best `Tag` in the tag dictionary. Names are left to `entity_spans`."""
        token_indices, scores = self.tag_scores
        tags = self.tags.copy()
        top_tags, form_indices = tags[token_indices], self.tokens.form_index[token_indices]
        is_open_class = (top_tags != Tag.OTHER) & (top_tags != Tag.NUMBER)
        rows = np.flatnonzero(is_open_class & ~self._allowed_tags[form_indices, top_tags])
        allowed_scores = np.where(self._allowed_tags[form_indices[rows]], scores[rows], -np.inf)
        tags[token_indices[rows]] = allowed_scores.argmax(axis=1)
        tags[self.is_function_word] = Tag.OTHER
        return tags

    @cached_property
    def entity_spans(self) -> EntitySpans:
        """The names that the entity model finds."""
        return load_entity_tagger().find_spans(self)

    @cached_property
    def _allowed_tags(self) -> BoolArray:
        return mask_allowed_tags(self.tokens)

    @cached_property
    def _lexical_tags(self) -> NDArray[np.uint8]:
        return get_unambiguous_tags(self.tokens, self._allowed_tags).take(self.tokens.form_index)

    def _get_spans(self, first_tokens: IntArray) -> tuple[IntArray, IntArray]:
        # The roll makes the last span end at token -1.
        return self.tokens.start[first_tokens], self.tokens.end[np.roll(first_tokens, -1) - 1]
