"""Accuracy of `EntityExtractor` on three dev sets, beside spaCy's en_core_web_sm.

The measure is F1 on the exact span and type of people, organizations and locations. A leading
article or honorific, and a trailing 's or period, are ignored. Each sentence is a document of its
own. Buildings count as locations. The model is trained on each set's training split; spaCy is not.
"""

import argparse
import re
import string
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import spacy
from measure import print_table

import workbench as wb
from workbench.extractors.entities import EntityExtractor
from workbench.nlp.entity_names import PERSON_HONORIFICS

sys.path.append(str(Path(__file__).parents[1]))
from training.entities.datasets import SourceSentence, read_sentences, read_treebank_texts

DATASET_NAMES = ("uner-ewt", "few-nerd", "wnut17")
CATEGORIES_BY_LABEL = {
    **dict.fromkeys(["PER", "PERSON", "person"], "person"),
    **dict.fromkeys(["ORG", "organization", "corporation", "group"], "organization"),
    **dict.fromkeys(["LOC", "GPE", "FAC", "location", "building"], "location"),
}
_IGNORED_PREFIX = re.compile(rf"(?:(?:the|{'|'.join(PERSON_HONORIFICS)})\.? )+", re.IGNORECASE)
_IGNORED_SUFFIX = re.compile(r"(?:['’]s|\.)$", re.IGNORECASE)
_UPPERCASE = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)

#: The index of the text, the start and end offsets, and the label.
type Entity = tuple[int, int, int, str]


def normalize_entities(entities: Iterable[Entity], texts: Sequence[str]) -> set[Entity]:
    """Return the `entities` of the three scored types, without their ignored affixes."""
    normalized = set()
    for index, start, end, label in entities:
        if category := CATEGORIES_BY_LABEL.get(label.partition("-")[0]):
            prefix = _IGNORED_PREFIX.match(texts[index], start, end)
            suffix = _IGNORED_SUFFIX.search(texts[index], start, end)
            offsets = prefix.end() if prefix else start, suffix.start() if suffix else end
            normalized.add((index, *offsets, category))
    return normalized


def extract_with_workbench(texts: Sequence[str]) -> Iterator[Entity]:
    template = wb.Template("entities", extractors=[EntityExtractor()], segment="paragraph")
    documents = [wb.Document(str(index), text) for index, text in enumerate(texts)]
    attributes = wb.ingest(documents, template=template, language="en").attributes
    for resource, start, length, category in attributes[
        ["resource", "start", "length", "category"]
    ].itertuples(index=False):
        yield int(resource), start, start + length, category


def extract_with_spacy(pipeline: spacy.Language, texts: Sequence[str]) -> Iterator[Entity]:
    for index, document in enumerate(pipeline.pipe(texts, batch_size=128)):
        for span in document.ents:
            yield index, span.start_char, span.end_char, span.label_


def score_dataset(
    sentences: Sequence[SourceSentence], texts: Sequence[str], pipeline: spacy.Language
) -> list[float]:
    """Return the workbench's precision, recall and F1, and then spaCy's F1."""
    labels = ((index, *span) for index, (_, spans) in enumerate(sentences) for span in spans)
    expected = normalize_entities(labels, texts)
    actual = normalize_entities(extract_with_workbench(texts), texts)
    baseline = normalize_entities(extract_with_spacy(pipeline, texts), texts)
    return [
        100 * len(actual & expected) / len(actual),
        100 * len(actual & expected) / len(expected),
        200 * len(actual & expected) / (len(actual) + len(expected)),
        200 * len(baseline & expected) / (len(baseline) + len(expected)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds entities/ and treebanks/")
    parser.add_argument("--sentences", type=int, default=5_000, help="the most to read per set")
    arguments = parser.parse_args()

    pipeline = spacy.load("en_core_web_sm", enable=["ner"])
    web_texts = read_treebank_texts(arguments.data / "treebanks" / "en_ewt-ud-dev.conllu")
    rows = []
    for name in DATASET_NAMES:
        path = arguments.data / "entities" / f"{name}-dev.jsonl.gz"
        sentences = list(read_sentences(path, web_texts))[: arguments.sentences]
        texts = [text for text, _ in sentences]
        rows.append([name, *score_dataset(sentences, texts, pipeline)])
        if name == "uner-ewt":
            capitals = [text.translate(_UPPERCASE) for text in texts]
            rows.append([f"{name}, in capitals", *score_dataset(sentences, capitals, pipeline)])
    print_table(["Dev set", "Precision", "Recall", "F1", "F1 of en_core_web_sm"], rows)


if __name__ == "__main__":
    main()
