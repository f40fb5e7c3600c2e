"""Additional training text, labelled by a spaCy pipeline."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import nupunkt
import spacy

from training.treebank import Sentence, Token

#: How many sentences to take from each source.
SAMPLE_SIZES = {"speeches": 38_000, "accidents": 8_000, "novels": 14_000, "definitions": 25_000}
MAX_SENTENCE_LENGTH = 400


def sample_sentences(directory: Path, definitions: list[str], random: Random) -> Iterator[str]:
    """Sample the corpora. Of the speeches, which go back to 1790, only the last 120 are read."""
    novels = [path.read_text("utf-8") for path in sorted((directory / "novels").iterdir())]
    sources = {
        "speeches": _split_sentences(_read_texts(directory / "sotu.jsonl")[-120:]),
        "accidents": _split_sentences(_read_texts(directory / "osha.jsonl")),
        "novels": _split_sentences(novels),
        "definitions": definitions,
    }
    for name, sentences in sources.items():
        yield from random.sample(sentences, min(SAMPLE_SIZES[name], len(sentences)))


def _read_texts(path: Path) -> list[str]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def _split_sentences(texts: Iterable[str]) -> list[str]:
    # The package's own segmenter would read the lexicon that is being built. The teacher
    # is inaccurate on uppercase text.
    return [
        sentence
        for text in texts
        for paragraph in text.split("\n\n")
        for sentence in nupunkt.sentences(" ".join(paragraph.split()))
        if len(sentence) < MAX_SENTENCE_LENGTH and not sentence.isupper()
    ]


def label_texts(texts: Iterable[str], model: str) -> list[Sentence]:
    """Return each text as one sentence, tagged by the spaCy pipeline `model`."""
    nlp = spacy.load(model, exclude=["parser", "ner", "lemmatizer"])
    return [
        Sentence(
            doc.text,
            [Token(word.idx, word.idx + len(word), "", word.pos_, word.tag_) for word in doc],
        )
        for doc in nlp.pipe(texts, batch_size=128)
    ]
