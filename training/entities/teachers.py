"""Model-labelled sentences from the corpora, for genres that the labelled data lacks."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import nupunkt
lazy import spacy
lazy import torch
lazy import transformers

from training.entities.datasets import SourceSpan, convert_sentence
from training.entities.examples import ANY_TYPE, NAME, Example, Span

TRANSFORMER_NAME = "dslim/bert-base-NER"
SAMPLE_SIZES = {"accidents": 1_500, "novels": 2_000, "speeches": 1_500}
MAX_SENTENCE_LENGTH = 200
BATCH_SIZE = 32
#: Limits the sentences that share all their capitalized words, so that the sample is diverse.
MAX_DUPLICATE_COUNT = 2

#: Jargon is a word that occurs at least `MIN_JARGON_COUNT` times, and for which the labelled data
#: has ``NAME_OCCURRENCE_WEIGHT * occurrences_in_names - occurrences <= MAX_NAME_MARGIN``.
MIN_JARGON_COUNT = 3
NAME_OCCURRENCE_WEIGHT = 3
MAX_NAME_MARGIN = 6

_WORD_PATTERN = re.compile(r"[A-Z]+")
#: spaCy's labels for numbers, dates and nationalities, which are no names.
_IGNORED_LABELS = frozenset(
    "CARDINAL DATE LANGUAGE MONEY NORP ORDINAL PERCENT QUANTITY TIME".split()
)


def sample_sentences(corpus_directory: Path, random: Random) -> list[str]:
    """Return a sample of the corpora's sentences that have a capitalized word after the first."""
    novel_paths = sorted((corpus_directory / "novels").iterdir())
    texts_by_genre = {
        "accidents": read_texts(corpus_directory / "osha.jsonl"),
        "novels": [path.read_text("utf-8") for path in novel_paths],
        "speeches": read_texts(corpus_directory / "sotu.jsonl"),
    }
    sample: list[str] = []
    for genre, texts in texts_by_genre.items():
        sentences = list(_split_sentences(texts))
        random.shuffle(sentences)
        groups: dict[frozenset[str], list[str]] = {}
        for sentence in sentences:
            if capitalized_words := frozenset(re.findall(r"(?<=\s)[A-Z]\w+", sentence)):
                groups.setdefault(capitalized_words, []).append(sentence)
        diverse = [text for group in groups.values() for text in group[:MAX_DUPLICATE_COUNT]]
        sample += random.sample(diverse, min(SAMPLE_SIZES[genre], len(diverse)))
    return sample


def read_texts(path: Path) -> list[str]:
    """Return the `text` field of each record of a JSON Lines file."""
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def _split_sentences(texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        for paragraph in text.split("\n\n"):
            for sentence in nupunkt.sentences(" ".join(paragraph.split())):
                if len(sentence) < MAX_SENTENCE_LENGTH and not sentence.isupper():
                    yield sentence


def label_with_transformer(texts: Sequence[str]) -> list[list[SourceSpan]]:
    """Return the entities that `TRANSFORMER_NAME` finds in each text."""
    pipeline = transformers.pipeline("ner", TRANSFORMER_NAME, aggregation_strategy="first")
    # Sorting by length minimizes the padding in a batch.
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    with torch.inference_mode():
        results = pipeline([texts[index] for index in order], batch_size=BATCH_SIZE)
    results_by_index = dict(zip(order, results, strict=True))
    return [
        [(span["start"], span["end"], span["entity_group"]) for span in results_by_index[index]]
        for index in range(len(texts))
    ]


def label_with_spacy(texts: Sequence[str], pipeline: spacy.Language) -> list[list[SourceSpan]]:
    """Return the entities that a spaCy `pipeline` finds in each text."""
    return [
        [
            (span.start_char, span.end_char, span.label_)
            for span in document.ents
            if span.label_ not in _IGNORED_LABELS
        ]
        for document in pipeline.pipe(texts, batch_size=BATCH_SIZE)
    ]


def combine_labels(
    text: str,
    transformer_spans: list[SourceSpan],
    spacy_spans: list[SourceSpan],
    demonyms: frozenset[str],
) -> Example:
    """Return an example that allows whatever either teacher says.

    A span is exact where both teachers find the same boundaries. Where only spaCy, the weaker
    teacher, finds a name, it may be an untyped name or none.
    """
    spacy_types = {
        (span.start, span.end): span.types
        for span in convert_sentence((text, spacy_spans), demonyms).spans
        if span.is_exact
    }
    spans: list[Span] = []
    for span in convert_sentence((text, transformer_spans), demonyms).spans:
        if spans and text[spans[-1].end : span.start] in ("/", "-"):
            # The transformer splits every compound, so its boundary here is no evidence.
            span = Span(spans.pop().start, span.end, ANY_TYPE, is_exact=False)
        elif other_types := spacy_types.get((span.start, span.end)):
            if span.is_exact:
                span = span._replace(types=span.types & other_types or span.types | other_types)
        elif span.is_exact:
            span = Span(span.start, span.end, span.types | NAME, is_exact=False)
        spans.append(span)
    return Example(text, spans)


def label_abbreviated_texts(texts: Sequence[str], examples: Sequence[Example]) -> list[Example]:
    """Label all-capitals `texts`, on which both teachers fail, by distant supervision.

    A word is unconstrained if it is rare in `texts`, or if it is often inside a name in `examples`.
    Every other word is no name, which teaches that jargon such as "ACFT" is none.
    """
    name_margins: Counter[str] = Counter()
    for example in examples:
        name_margins.subtract(_WORD_PATTERN.findall(example.text.upper()))
        for span in example.spans:
            if span.is_exact and span.types != NAME:
                name = example.text[span.start : span.end].upper()
                name_margins.update(_WORD_PATTERN.findall(name) * NAME_OCCURRENCE_WEIGHT)
    counts = Counter(word for text in texts for word in _WORD_PATTERN.findall(text))
    return [
        Example(
            text,
            [
                Span(*match.span(), ANY_TYPE, is_exact=False)
                for match in _WORD_PATTERN.finditer(text)
                if counts[match[0]] < MIN_JARGON_COUNT or name_margins[match[0]] > MAX_NAME_MARGIN
            ],
        )
        for text in texts
    ]
