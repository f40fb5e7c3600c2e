"""The labelled data sets, as plain text with labels in one convention.

The convention is that of Universal NER: titles and nationality adjectives are outside entities.
Any other proper name, such as a product, an event or a weekday, is a `NAME`.
"""

import calendar
import gzip
import html
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, compress, pairwise
from pathlib import Path

import pyarrow as pa

from training.entities.examples import ANY_TYPE, LOCATION, NAME, ORGANIZATION, PERSON, Example, Span
from workbench.nlp.lexicon import PARTS_OF_SPEECH, load_lexicon

#: Start offset, end offset, and the source's own label.
type SourceSpan = tuple[int, int, str]
type SourceSentence = tuple[str, list[SourceSpan]]

#: By the first part of a source's label. Every other label is a `NAME`.
TYPES_BY_LABEL = {
    **dict.fromkeys(["PER", "PERSON", "person"], PERSON),
    **dict.fromkeys(["ORG", "organization", "corporation", "group"], ORGANIZATION),
    **dict.fromkeys(["LOC", "GPE", "location"], LOCATION),
    **dict.fromkeys(["FAC", "building"], LOCATION | ORGANIZATION),
}
#: How many more times a demonym is labelled MISC than anything else.
MIN_DEMONYM_MARGIN = 2
_TITLES = """
    Mr Mrs Ms Miss Dr Doctor Prof Professor Rev Reverend Sir Dame Lady Lord President Senator Sen
    Governor Gov General Gen Colonel Col Captain Capt Lieutenant Lt Admiral Major King Queen Prince
    Princess Emperor Pope Judge Justice Mayor Madame Aunt Uncle
""".split()
_TITLE_PREFIX = re.compile(rf"(?:(?:{'|'.join(_TITLES)})\.? )+(?=[A-Z])")
_ARTICLE_PREFIX = re.compile(r"[Tt]he (?=\w)")
_PUNCTUATION_SUFFIX = re.compile(r"(?<=\w)[ .,]+$")
_CAPITALIZED_WORD = re.compile(r"(?<=[^.!?\"] )[A-Z]\w+")
_CALENDAR_NAMES = frozenset([*calendar.day_name, *calendar.month_name])
_ATTACHES_LEFT = re.compile(r"[.,;:!?%)\]]+|n't|['’](?:s|d|m|ll|re|ve)?", re.IGNORECASE)
_ATTACHES_RIGHT = frozenset(["(", "[", "$", "£", "#", "@"])


def detokenize_sentence(tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """Return `tokens` joined with ordinary spacing, and the offsets of each token.

    >>> detokenize_sentence(["(", "Bo", "'s", ")", "."])[0]
    "(Bo's)."
    """
    text, offsets = "", []
    is_quote_open, is_attached = False, True
    for token in tokens:
        if token in ('"', "``", "''"):
            token, is_quote_open = '"', not is_quote_open
            attaches_left, attaches_right = not is_quote_open, is_quote_open
        else:
            attaches_left = token == "/" or bool(_ATTACHES_LEFT.fullmatch(token))
            attaches_right = token == "/" or token in _ATTACHES_RIGHT
        text += "" if is_attached or attaches_left else " "
        start = len(text)
        text += html.unescape(token)
        offsets.append((start, len(text)))
        is_attached = attaches_right
    return text, offsets


def read_treebank_texts(path: Path) -> list[str]:
    """Return the original text of each sentence of a CoNLL-U file."""
    return re.findall(r"^# text = (.*)", path.read_text("utf-8"), re.MULTILINE)


def read_sentences(path: Path, original_texts: Sequence[str] = ()) -> Iterator[SourceSentence]:
    """Read a gzipped JSON Lines file of `tokens` and BIO `tags`.

    A sentence gets the spacing of the one of `original_texts` that has the same characters, if any.
    """
    texts_by_characters = {"".join(text.split()): text for text in original_texts}
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            if text := texts_by_characters.get("".join(record["tokens"])):
                offsets = _align_tokens(record["tokens"], text)
            else:
                text, offsets = detokenize_sentence(record["tokens"])
            spans: list[SourceSpan] = []
            previous_tag = "O"
            for (start, end), tag in zip(offsets, record["tags"], strict=True):
                if tag.startswith("I") and tag[2:] == previous_tag[2:]:
                    spans[-1] = (spans[-1][0], end, tag[2:])
                elif tag != "O":
                    spans.append((start, end, tag[2:]))
                previous_tag = tag
            yield text, spans


def _align_tokens(tokens: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Return the offsets of `tokens`, which spell `text` apart from its whitespace."""
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()]
    boundaries = accumulate(map(len, tokens), initial=0)
    return [(offsets[start], offsets[end - 1] + 1) for start, end in pairwise(boundaries)]


def find_demonyms(sentences: Sequence[SourceSentence]) -> frozenset[str]:
    """Return the adjectives, such as "French", that WikiNER's `sentences` mostly label MISC."""
    margins: Counter[str] = Counter()
    for text, spans in sentences:
        for start, end, label in spans:
            margins[text[start:end]] += 1 if label == "MISC" else -1
    words = [word for word, margin in margins.items() if margin >= MIN_DEMONYM_MARGIN]
    words = [word for word in words if word.istitle() and len(word) > 1]
    lexicon = load_lexicon()
    rows = lexicon.get_rows(pa.array([word.lower() for word in words], pa.large_string()))
    return frozenset(compress(words, lexicon.has_lemma(rows)[PARTS_OF_SPEECH.index("adjective")]))


def convert_sentence(sentence: SourceSentence, demonyms: frozenset[str]) -> Example:
    """Return `sentence` as an example in the common convention."""
    text, source_spans = sentence
    spans = []
    for start, end, label in source_spans:
        types = TYPES_BY_LABEL.get(label.partition("-")[0], NAME)
        prefix_pattern = _TITLE_PREFIX if types == PERSON else _ARTICLE_PREFIX
        if prefix := prefix_pattern.match(text, start, end):
            start = prefix.end()
        if suffix := _PUNCTUATION_SUFFIX.search(text, start, end):
            end = suffix.start()
        name = text[start:end]
        if not name.strip() or (name in demonyms and types != PERSON):
            continue
        if label == "UNKNOWN" or "@" in text[max(start - 1, 0) : end]:
            spans.append(Span(start, end, ANY_TYPE, is_exact=False))
        elif name.removesuffix("s") in demonyms and types != PERSON:
            spans.append(Span(start, end, NAME))
        elif types != NAME:
            spans.append(Span(start, end, types))
        elif not name.islower():
            # Few-NERD's "other" labels include diseases, chemicals and degrees.
            is_exact = not label.startswith("other") and name.split()[0] not in demonyms
            spans.append(Span(start, end, NAME, is_exact))
    return Example(text, sorted([*spans, *_find_unlabelled_names(text, spans, demonyms)]))


def allow_organizations(
    examples: Sequence[Example], organizations: Collection[str]
) -> list[Example]:
    """Return `examples` in which an untyped name among `organizations` may have either type.

    The sources disagree on whether a brand such as "Google" is a product or an organization.
    """
    return [
        Example(
            text,
            [
                span._replace(types=NAME | ORGANIZATION)
                if span.types == NAME and text[span.start : span.end] in organizations
                else span
                for span in spans
            ],
        )
        for text, spans in examples
    ]


def find_organizations(examples: Iterable[Example]) -> frozenset[str]:
    """Return the names that are labelled as an organization more often than as anything else."""
    margins: Counter[str] = Counter()
    for text, spans in examples:
        for span in spans:
            if span.is_exact:
                margins[text[span.start : span.end]] += 1 if span.types == ORGANIZATION else -1
    return frozenset(+margins)


def _find_unlabelled_names(
    text: str, spans: Sequence[Span], demonyms: frozenset[str]
) -> Iterator[Span]:
    """Yield the capitalized words outside `spans`, which a source may have no label for."""
    person_starts = [span.start for span in spans if span.types == PERSON]
    for match in _CAPITALIZED_WORD.finditer(text):
        start, end = match.span()
        if match[0] in demonyms or any(span.start < end and start < span.end for span in spans):
            continue
        if match[0] in _CALENDAR_NAMES:
            yield Span(start, end, NAME)
        elif not any(0 < person_start - end <= 2 for person_start in person_starts):
            yield Span(start, end, NAME, is_exact=False)
