"""The entity model's spans with their honorifics, and the untyped `name` keywords."""

from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import BoolArray, IntArray, concatenate_ranges
from workbench.extractors.base import Matches
from workbench.extractors.token_claims import TokenClaims, join_attribute_names
from workbench.nlp.batch import Batch
from workbench.nlp.characters import UPPER, match_characters
from workbench.nlp.entity_decoder import EntityType
from workbench.nlp.entity_features import CONNECTORS, PARTICLES
from workbench.nlp.entity_names import LEGAL_FORMS, PERSON_HONORIFICS
from workbench.nlp.entity_tagger import EntitySpans
from workbench.nlp.shapes import Shape, Style
from workbench.nlp.tagger import Tag
from workbench.nlp.tokenizer import normalize_forms

#: Honorifics that have no other meaning, so the name after one is a person whatever the model says.
_UNAMBIGUOUS_HONORIFICS = ("mr", "mrs", "mme", "mlle", "messrs", "prof")
#: Honorifics that also end a job title, as in "Attorney General Ann Holt".
_JOB_TITLE_ENDINGS = ("general", "major", "master")
_MAX_HONORIFIC_COUNT = 2
#: Both the entity extractor and the keyword extractor need a batch's mentions.
_mentions_by_batch: WeakKeyDictionary[Batch, EntitySpans] = WeakKeyDictionary()


def find_mentions(batch: Batch) -> EntitySpans:
    """Return the names in the English text of `batch`. A person's span includes any honorifics."""
    if batch not in _mentions_by_batch:
        _mentions_by_batch[batch] = _compute_mentions(batch)
    return _mentions_by_batch[batch]


def _compute_mentions(batch: Batch) -> EntitySpans:
    tokens = batch.tokens
    first_tokens, last_tokens, probabilities = batch.entity_spans
    is_honorific = tokens.match_lowercase(PERSON_HONORIFICS, first_tokens)
    is_retained = batch.is_english[first_tokens] & ~(is_honorific & (first_tokens == last_tokens))
    is_retained &= _mask_plausible_spans(batch)
    first_tokens, last_tokens = first_tokens[is_retained], last_tokens[is_retained]
    probabilities = probabilities[is_retained]
    # A capitalized name of a person does not end in an ordinary word: "said Ann sharply".
    has_trailing_word = (last_tokens > first_tokens) & ~tokens.is_attached[last_tokens]
    has_trailing_word &= tokens.shapes[last_tokens] == Shape.LOWER
    has_trailing_word &= match_characters(tokens.first_char[last_tokens - 1], UPPER)
    has_trailing_word &= batch.tags[last_tokens] != Tag.NAME
    has_trailing_word &= probabilities.argmax(axis=1) == EntityType.PERSON
    last_tokens = last_tokens - has_trailing_word

    previous_last_tokens = np.append(-1, last_tokens[:-1])
    for _ in range(_MAX_HONORIFIC_COUNT):
        honorific_tokens = np.maximum(first_tokens - 1, 0)
        honorific_tokens -= is_attached_period(batch, honorific_tokens)
        has_honorific = (honorific_tokens > previous_last_tokens) & (first_tokens > 0)
        has_honorific &= ~batch.is_sentence_start[first_tokens]
        has_honorific[has_honorific] = _is_honorific(batch, honorific_tokens[has_honorific])
        is_certain = tokens.match_lowercase(_UNAMBIGUOUS_HONORIFICS, honorific_tokens)
        probabilities[has_honorific & is_certain] = np.eye(len(EntityType))[EntityType.PERSON]
        has_honorific &= probabilities.argmax(axis=1) == EntityType.PERSON
        first_tokens = np.where(has_honorific, honorific_tokens, first_tokens)
    return EntitySpans(first_tokens, last_tokens, probabilities)


def _mask_plausible_spans(batch: Batch) -> BoolArray:
    """Return a mask of the model's spans to retain.

    An untyped span, or a headline's span with a verb, needs a proper noun or an unlisted word. That
    removes capitalized common words, such as "Federal" and those in "Crane Strikes Wall".
    """
    tokens = batch.tokens
    first_tokens, last_tokens, probabilities = batch.entity_spans
    lengths = last_tokens - first_tokens + 1
    members = concatenate_ranges(first_tokens, lengths)
    is_unlisted = tokens.lexicon_rows[tokens.form_index[members]] == 0
    is_proper_noun = (batch.tags[members] == Tag.NAME) | is_unlisted
    span_offsets = np.cumsum(lengths) - lengths
    has_proper_noun = np.logical_or.reduceat(is_proper_noun, span_offsets)
    has_verb = np.logical_or.reduceat(batch.tags[members] == Tag.VERB, span_offsets)
    is_headline = batch.sentence_styles[batch.sentence_indices[first_tokens]] == Style.TITLE
    is_typed = probabilities.argmax(axis=1) != EntityType.NAME
    return has_proper_noun | (is_typed & ~(is_headline & has_verb))


def _is_honorific(batch: Batch, token_indices: IntArray) -> BoolArray:
    tokens = batch.tokens
    is_capitalized = match_characters(tokens.first_char[token_indices], UPPER)
    is_lowercase_sentence = (
        batch.sentence_styles[batch.sentence_indices[token_indices]] == Style.LOWER
    )
    is_job_title = (
        tokens.match_lowercase(_JOB_TITLE_ENDINGS, token_indices)
        & ~batch.is_sentence_start[token_indices]
        & match_characters(tokens.first_char[token_indices - 1], UPPER + b"-")
    )
    # "miss" and "major" are ordinary words where no capital marks them.
    is_unambiguous = tokens.match_lowercase(_UNAMBIGUOUS_HONORIFICS, token_indices)
    is_marked = is_capitalized | (is_lowercase_sentence & is_unambiguous)
    return tokens.match_lowercase(PERSON_HONORIFICS, token_indices) & is_marked & ~is_job_title


def is_attached_period(batch: Batch, token_indices: IntArray) -> BoolArray:
    """Return which of `token_indices` are a period that directly follows the previous token."""
    tokens = batch.tokens
    is_period = tokens.first_char.take(token_indices, mode="clip") == ord(".")
    is_attached = tokens.is_attached.take(token_indices, mode="clip")
    return is_period & is_attached & (token_indices < len(tokens))


def encode_names(
    claims: TokenClaims, first_tokens: IntArray, last_tokens: IntArray
) -> tuple[IntArray, IntArray, pa.Array]:
    """Return each name's last token, its index among the distinct values, and those values.

    A name with an inner period, such as "U.S.", includes its final period.
    """
    tokens = claims.tokens
    last_forms = tokens.lowercase_forms.take(tokens.form_index[last_tokens])
    has_final_period = pc.match_substring(last_forms, ".").to_numpy(False)
    has_final_period &= is_attached_period(claims.batch, last_tokens + 1)
    has_final_period &= claims.is_free.take(last_tokens + 1, mode="clip")
    has_final_period[:-1] &= last_tokens[:-1] + 1 < first_tokens[1:]
    last_tokens = last_tokens + has_final_period
    text_codes, texts = claims.encode_run_texts(first_tokens, last_tokens)
    values = pc.replace_substring_regex(normalize_forms(texts), r"[\s\pZ]+", " ")
    encoded = values.dictionary_encode()
    return last_tokens, encoded.indices.to_numpy()[text_codes], encoded.dictionary


def find_names(claims: TokenClaims) -> Matches:
    """Claim the free tokens of each name, and return them as `name` attributes.

    The names are the entity model's spans, and the proper nouns outside them ("the Secretary").
    Where another extractor has claimed part of a name, each remaining part is a name of its own.
    """
    tokens = claims.tokens
    mentions = find_mentions(claims.batch)
    lengths = mentions.last_tokens - mentions.first_tokens + 1
    is_member = _mask_proper_nouns(claims.batch, mentions)
    is_member[concatenate_ranges(mentions.first_tokens, lengths)] = True
    members = np.flatnonzero(is_member & claims.is_free)
    is_run_start = (np.diff(members, prepend=-2) > 1) | claims.batch.is_sentence_start[members]
    is_run_start |= np.isin(
        members, [mentions.first_tokens, mentions.last_tokens + 1], kind="table"
    )
    run_indices = np.cumsum(is_run_start) - 1

    # A part loses the connectors at its ends. Honorifics, initials and "Inc" alone are no name.
    is_word = tokens.shapes[members] != Shape.OTHER
    is_word &= (tokens.shapes[members] != Shape.LOWER) | ~tokens.match_lowercase(
        set(CONNECTORS) - set(PARTICLES), members
    )
    is_distinctive = is_word & (tokens.end[members] - tokens.start[members] > 1)
    is_distinctive &= ~tokens.match_lowercase(PERSON_HONORIFICS | LEGAL_FORMS, members)
    name_runs = np.unique(run_indices[is_distinctive])
    word_tokens, word_runs = members[is_word], run_indices[is_word]
    first_tokens = word_tokens[word_runs.searchsorted(name_runs)]
    last_tokens: IntArray = word_tokens[word_runs.searchsorted(name_runs, "right") - 1]

    last_tokens, codes, values = encode_names(claims, first_tokens, last_tokens)
    claims.is_free[members] = False
    names = join_attribute_names(["name"], np.zeros(len(values), np.intp), values)
    return Matches(tokens.start[first_tokens], tokens.end[last_tokens], codes, names)


def _mask_proper_nouns(batch: Batch, mentions: EntitySpans) -> BoolArray:
    """Return a mask of the capitalized tokens that are tagged as names, or unlisted mid-sentence.

    The title of a person or of a number ("Chairman Ann Holt", "Employee #1") is a common noun.
    """
    tokens = batch.tokens
    indices = np.flatnonzero(match_characters(tokens.first_char, UPPER))
    styles = batch.sentence_styles[batch.sentence_indices[indices]]
    is_unlisted = tokens.lexicon_rows[tokens.form_index[indices]] == 0
    is_proper_noun = is_unlisted & (styles == Style.PLAIN) & ~batch.is_sentence_start[indices]
    is_proper_noun |= (batch.tags[indices] == Tag.NAME) & (styles != Style.UPPER)
    indices = indices[is_proper_noun]
    is_person = mentions.type_probabilities.argmax(axis=1) == EntityType.PERSON
    is_title = np.isin(indices + 1, mentions.first_tokens[is_person], kind="table")
    is_title |= tokens.first_char.take(indices + 1, mode="clip") == ord("#")
    is_title &= ~batch.is_sentence_start.take(indices + 1, mode="clip")
    mask = np.zeros(len(tokens), bool)
    mask[indices[~is_title & ~batch.is_function_word[indices]]] = True
    return mask
