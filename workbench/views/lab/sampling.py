"""The passages on which the template lab tries each edit. Their total size is bounded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, islice
from typing import NamedTuple

from workbench.core.document import TEXT_CATEGORY, Attribute, Document, Span
from workbench.extractors.namelist.extractor import NamelistExtractor
from workbench.templates.template import Template

MAX_PASSAGE_COUNT = 120
#: The approximate length of a passage.
PASSAGE_CHARACTERS = 1500

#: A document with more texts and supplied segments than this is not one passage.
_MAX_UNSPLIT_SECTION_COUNT = 20
_SEARCH_BATCH_SIZE = 500
#: Where a passage may start, in order of preference: at a paragraph, a sentence or a word.
_BOUNDARIES = [re.compile(pattern) for pattern in (r"\n\s*\n", r"(?<=[a-z]{4}[.!?])\s+", r"\s+")]


class _Section(NamedTuple):
    """One text or supplied segment of a document. A `position` of None is the entire document."""

    document: Document
    position: int | None
    attributes: Sequence[Attribute]

    @property
    def text(self) -> str:
        return _get_longest_value(self.attributes)

    @property
    def passage_count(self) -> int:
        return 1 if self.position is None else max(len(self.text) // PASSAGE_CHARACTERS, 1)


def sample_passages(documents: Sequence[Document]) -> list[Document]:
    """Return evenly spaced passages. A short document is one passage.

    >>> len(sample_passages([Document("novel", "A sentence of some length. " * 50_000)]))
    120
    """
    # Failed files often come in runs, so more documents are inspected than will be used.
    inspected = (documents[row] for row in _sample_indices(len(documents), 4 * MAX_PASSAGE_COUNT))
    sections = [
        section for document in inspected for section in _list_sections(document, MAX_PASSAGE_COUNT)
    ]
    sections = [sections[index] for index in _sample_indices(len(sections), MAX_PASSAGE_COUNT)]
    passages_per_section = MAX_PASSAGE_COUNT // max(len(sections), 1)
    return [
        _create_passage(section, index)
        for section in sections
        for index in _sample_indices(section.passage_count, passages_per_section)
    ]


def find_text_passages(documents: Sequence[Document], text: str) -> list[Document]:
    """Return the first passages that contain `text`, ignoring case, spacing and hyphens."""
    search = re.compile(r"[\s-]+".join(map(re.escape, text.split())), re.IGNORECASE).search
    passages = (
        _create_passage(section, index)
        for section in _iter_sections(documents)
        if search(section_text := section.text)
        for index in range(section.passage_count)
        if search(section_text, *_get_passage_bounds(section_text, index))
    )
    return list(islice(passages, MAX_PASSAGE_COUNT))


def find_entry_passages(
    documents: Sequence[Document], namelist: NamelistExtractor
) -> list[Document]:
    """Return the first passages in which `namelist` matches, under any spelling or inflection."""
    template = Template("search", [namelist], None)
    passages = (
        _create_passage(section, index)
        for section in _iter_sections(documents)
        for index in range(section.passage_count)
    )
    matching_passages: list[Document] = []
    for batch in batched(passages, _SEARCH_BATCH_SIZE, strict=False):
        attributes = template.apply(batch).attributes
        rows = attributes.loc[attributes["extractor"] == "namelist", "resource"].unique()
        matching_passages += [batch[row] for row in rows]
        if len(matching_passages) >= MAX_PASSAGE_COUNT:
            break
    return matching_passages[:MAX_PASSAGE_COUNT]


def _sample_indices(total_count: int, max_count: int) -> Sequence[int]:
    """Return at most `max_count` evenly spaced indices below `total_count`."""
    if total_count <= max_count:
        return range(total_count)
    return [(2 * index + 1) * total_count // (2 * max_count) for index in range(max_count)]


def _iter_sections(documents: Sequence[Document]) -> Iterator[_Section]:
    return (section for document in documents for section in _list_sections(document))


def _list_sections(document: Document, max_segment_count: int | None = None) -> list[_Section]:
    if document.status != "ok":
        return []
    texts = [Attribute(TEXT_CATEGORY, text) for text in document.texts]
    texts += [attribute for attribute in document.attributes if attribute[0] == TEXT_CATEGORY]
    segments = document.segments
    if max_segment_count is not None:
        segments = [segments[index] for index in _sample_indices(len(segments), max_segment_count)]
    groups = [*([text] for text in texts), *segments]
    if len(groups) <= _MAX_UNSPLIT_SECTION_COUNT:
        values = list(map(_get_longest_value, groups))
        if sum(map(len, values)) < 2 * PASSAGE_CHARACTERS:
            return [_Section(document, None, [Attribute(TEXT_CATEGORY, "\n".join(values))])]
    return [_Section(document, position, group) for position, group in enumerate(groups)]


def _get_longest_value(attributes: Sequence[Attribute]) -> str:
    return max((value for _, value, _ in attributes), key=len, default="")


def _get_passage_bounds(text: str, index: int) -> tuple[int, int]:
    return _find_passage_start(text, index), _find_passage_start(text, index + 1)


def _find_passage_start(text: str, index: int) -> int:
    offset = index * PASSAGE_CHARACTERS
    if index == 0:
        return 0
    if offset + PASSAGE_CHARACTERS > len(text):
        return len(text)
    window_end = offset + PASSAGE_CHARACTERS // 2
    matches = (pattern.search(text, offset, window_end) for pattern in _BOUNDARIES)
    return next((match.end() for match in matches if match), offset)


def _create_passage(section: _Section, index: int) -> Document:
    document, position, attributes = section
    if position is None:
        return document
    fields = [attribute for attribute in document.attributes if attribute[0] != TEXT_CATEGORY]
    clipped = [_clip_attribute(attribute, index) for attribute in attributes]
    passage_id = f"{document.id}, passage {position + 1}.{index + 1}"
    passage = replace(document, id=passage_id, text=None, attributes=fields, segments=())
    text_count = len(document.texts) + len(document.attributes) - len(fields)
    if position < text_count:
        return replace(passage, attributes=fields + clipped)
    return replace(passage, segments=[clipped])


def _clip_attribute(attribute: Attribute, index: int) -> Attribute:
    category, text, spans = attribute
    if len(text) < 2 * PASSAGE_CHARACTERS:
        return attribute
    start, end = _get_passage_bounds(text, index)
    shifted_spans = [
        Span(span_start - start, span_end - start, *name)
        for span_start, span_end, *name in spans or ()
        if start <= span_start < end
    ]
    return Attribute(category, text[start:end], None if spans is None else shifted_spans)
