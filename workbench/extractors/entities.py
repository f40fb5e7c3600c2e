"""The extractor of people, organizations and locations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.attribute_names import join_attribute_name
from workbench.extractors.base import Matches, collect_matches
from workbench.extractors.name_mentions import encode_names, find_mentions, is_attached_period
from workbench.extractors.short_forms import NameStatistics, find_full_names, resolve_acronyms
from workbench.extractors.token_claims import TokenClaims
from workbench.nlp.batch import Batch
from workbench.nlp.entity_decoder import EntityType
from workbench.nlp.entity_names import is_abbreviation
from workbench.nlp.entity_tagger import EntitySpans
from workbench.nlp.shapes import Shape
from workbench.nlp.tagger import FloatArray
from workbench.nlp.word_lists import ABBREVIATIONS, CORPORATE_SUFFIXES, TIME_ZONES

#: A name whose likeliest type is less probable than this stays untyped.
MIN_TYPE_PROBABILITY = 0.55

_CATEGORIES = [entity_type.name.lower() for entity_type in EntityType]
_ACRONYM_DEFINITION = re.compile(r"""\.?\s*\((?:the )?["“]?([A-Z][\w&/.-]{1,11})["”]?\)""")


@dataclass(frozen=True)
class EntityExtractor:
    """Extracts `person`, `organization` and `location` from English text, with a packaged model.

    Any other name, or one of doubtful type, is a `name`. A person keeps an honorific. Within a
    document, a name has one type, and an unambiguous short form or a defined acronym counts as the
    full name. A name that overlaps an earlier extractor's match is left out.

    Examples
    --------
    >>> template = wb.Template("entities", extractors=[EntityExtractor()])
    >>> text = "Acme Corp. Chairman Ann Holt flew to Oslo. Holt said Acme would open a plant."
    >>> corpus = wb.ingest([wb.Document("1", text)], template=template)
    >>> corpus.frequencies()[["attribute", "count"]].values.tolist()
    [['organization:acme corp', 2], ['person:ann holt', 2], ['location:oslo', 1]]
    """

    name: ClassVar[str] = "entities"

    def find_matches(self, batch: Batch, claimed_mask: BoolArray) -> Matches:
        """Return the entities in `batch.text` that overlap no code point of `claimed_mask`."""
        tokens = batch.tokens
        if not len(tokens):
            return collect_matches([])
        claims = TokenClaims(batch, claimed_mask)
        first_tokens, last_tokens, probabilities = _select_mentions(claims)
        last_tokens, value_codes, value_array = encode_names(claims, first_tokens, last_tokens)
        starts, ends = tokens.start[first_tokens], tokens.end[last_tokens]
        documents = batch.document_indices[batch.starts.searchsorted(starts, "right") - 1]

        # An entry is a distinct value in one document. Entries are in order of first occurrence.
        keys = documents.astype(np.int64) * len(value_array) + value_codes
        entry_indices, first_mentions = _factorize_keys(keys)
        entry_values = value_array.take(value_codes[first_mentions]).to_pylist()
        acronyms = _find_acronyms(batch, last_tokens, entry_indices, entry_values)
        entry_names = _resolve_entries(
            entry_values,
            documents[first_mentions],
            _average_rows(probabilities, entry_indices),
            np.bincount(entry_indices),
            dict(acronyms),
        )
        codes: dict[str, int] = {}
        entry_codes = np.array([codes.setdefault(name, len(codes)) for name in entry_names], int)
        ends = ends + _has_abbreviation_period(claims, first_tokens, last_tokens)
        return Matches(starts, ends, entry_codes[entry_indices], list(codes))


def _select_mentions(claims: TokenClaims) -> EntitySpans:
    """Return the mentions whose tokens are all free, except those that are rather quantities."""
    tokens = claims.tokens
    first_tokens, last_tokens, probabilities = find_mentions(claims.batch)
    claimed_tokens = np.flatnonzero(~claims.is_free)
    is_retained = claimed_tokens.searchsorted(first_tokens) == claimed_tokens.searchsorted(
        last_tokens, "right"
    )
    # The keyword extractor has categories for "B52", the number in "Monday 5", and "EST".
    has_digit = np.isin(tokens.shapes[[first_tokens, last_tokens]], [Shape.DIGITS, Shape.ALPHANUM])
    is_retained &= ~has_digit.any(axis=0) | (probabilities.argmax(axis=1) != EntityType.NAME)
    is_single_token = first_tokens == last_tokens
    is_retained &= ~(is_single_token & tokens.match_lowercase(TIME_ZONES, first_tokens))
    is_retained &= tokens.end[last_tokens] - tokens.start[first_tokens] > 1
    return EntitySpans(
        first_tokens[is_retained], last_tokens[is_retained], probabilities[is_retained]
    )


def _factorize_keys(keys: IntArray) -> tuple[IntArray, IntArray]:
    """Number the distinct `keys` by first occurrence. Also return each one's first index."""
    _, first_indices, codes = np.unique(keys, return_index=True, return_inverse=True)
    sorted_indices = np.sort(first_indices)
    return sorted_indices.searchsorted(first_indices)[codes], sorted_indices


def _average_rows(matrix: FloatArray, group_indices: IntArray) -> np.ndarray:
    sums = np.column_stack([np.bincount(group_indices, column) for column in matrix.T])
    return sums / np.bincount(group_indices)[:, None]


def _find_acronyms(
    batch: Batch, last_tokens: IntArray, entry_indices: IntArray, entry_values: Sequence[str]
) -> Iterator[tuple[int, str]]:
    """Yield the entry and the acronym of each definition such as "Bank of England (BoE)"."""
    tokens = batch.tokens
    next_tokens = last_tokens + 1 + is_attached_period(batch, last_tokens + 1)
    has_parenthesis = tokens.first_char.take(next_tokens, mode="clip") == ord("(")
    for entry_index, end in zip(
        entry_indices[has_parenthesis].tolist(),
        tokens.end[last_tokens[has_parenthesis]].tolist(),
        strict=True,
    ):
        match = _ACRONYM_DEFINITION.match(batch.text, end)
        if match and is_abbreviation(acronym := match[1].lower(), entry_values[entry_index]):
            yield entry_index, acronym


def _resolve_entries(
    values: Sequence[str],
    documents: IntArray,
    probabilities: np.ndarray,
    counts: IntArray,
    acronyms: dict[int, str],
) -> list[str]:
    """Return the attribute name of each entry. `acronyms` maps an entry to its defined acronym."""
    is_doubtful = probabilities.max(axis=1) < MIN_TYPE_PROBABILITY
    entry_types = np.where(is_doubtful, EntityType.NAME, probabilities.argmax(axis=1))
    columns = entry_types.tolist(), probabilities.max(axis=1).tolist(), counts.tolist()
    statistics = list(map(NameStatistics, *columns, range(len(values)), strict=True))

    order = np.argsort(documents, kind="stable")
    boundaries = np.flatnonzero(np.diff(documents[order], prepend=-1, append=-1)).tolist()
    sorted_entries = order.tolist()
    names = [""] * len(values)
    for start, end in pairwise(boundaries):
        entries = sorted_entries[start:end]
        document_names = {values[entry]: statistics[entry] for entry in entries}
        full_names = find_full_names(document_names)
        definitions = [(acronyms[entry], values[entry]) for entry in entries if entry in acronyms]
        full_names |= resolve_acronyms(definitions, full_names)
        for entry in entries:
            value = full_names.get(values[entry], values[entry])
            category = _CATEGORIES[document_names[value].entity_type]
            names[entry] = join_attribute_name(category, value)
    return names


def _has_abbreviation_period(
    claims: TokenClaims, first_tokens: IntArray, last_tokens: IntArray
) -> BoolArray:
    """Return which names end like "Corp." inside a sentence, so that the period is their own."""
    batch = claims.batch
    has_period = is_attached_period(batch, last_tokens + 1)
    has_period &= claims.tokens.match_lowercase((*CORPORATE_SUFFIXES, *ABBREVIATIONS), last_tokens)
    has_period &= claims.is_free.take(last_tokens + 1, mode="clip")
    has_period &= ~np.append(batch.is_sentence_start, [True, True])[last_tokens + 2]
    has_period[:-1] &= last_tokens[:-1] + 1 < first_tokens[1:]
    return has_period
