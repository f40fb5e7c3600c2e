"""Accuracy of keywords, sentence boundaries, negation and other languages on UD dev splits.

Keywords: F1 on (offset, part of speech, lowercase lemma) for nouns, verbs, adjectives and adverbs,
over alphabetic words outside spaCy's stop list. Each gold sentence is a text of its own. It is
scored in four letter cases, and as a clipped note without articles, "was" and "were".

Sentence boundaries: F1 inside paragraphs, whose sentences are joined by a space.

Negation: the gold is the noun, verb or adjective that heads not, n't, never or no. A negation from
any other cue, such as "without", counts as an error. "Be", "have" and "do" yield no keyword, so
recall is also given without them as gold heads.

Other languages: F1 on (offset, lowercase lemma) for nouns, names, verbs, adjectives and adverbs
outside spaCy's stop list. Each sentence is a document, and its language is identified.

The tagger is trained on EWT's training split, so EWT's conventions favour it. GUM and LinES are
never trained on.
"""

import argparse
import json
import string
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import nupunkt
import spacy
from measure import print_table
from spacy.lang.en.stop_words import STOP_WORDS

from workbench.extractors.keywords import WordNetExtractor
from workbench.extractors.negation import negate_matches
from workbench.nlp.batch import Batch

sys.path.append(str(Path(__file__).parents[1]))
from training.treebank import CATEGORY_BY_POS, Sentence, read_treebank

ENGLISH_TREEBANKS = {"EWT": "en_ewt", "GUM": "en_gum", "LinES": "en_lines"}
OTHER_TREEBANKS = {"de": "de_gsd", "fr": "fr_gsd", "es": "es_gsd"}
ENGLISH_CORPORA = ["sotu.jsonl", "osha.jsonl", "faa_maintenance.jsonl"]
NEGATION_CUES = ("not", "n't", "n’t", "nt", "never", "no")
_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Keyword(NamedTuple):
    text_index: int
    start: int
    end: int
    category: str
    lemma: str


def clip_sentence(text: str) -> str:
    """Replace articles, "was" and "were" with spaces, which preserves the offsets."""
    deleted_words = ("a", "an", "the", "was", "were")
    return " ".join(" " * len(w) if w.lower() in deleted_words else w for w in text.split(" "))


STYLES: dict[str, Callable[[str], str]] = {
    "as written": str,
    "in capitals": lambda text: text.translate(_UPPER),
    "in lower case": lambda text: text.translate(_LOWER),
    "in Title Case": lambda text: " ".join(
        word[:1].translate(_UPPER) + word[1:] for word in text.split(" ")
    ),
    "clipped": clip_sentence,
}


def format_percentage(numerator: int, denominator: int) -> str:
    return f"{100 * numerator / max(denominator, 1):.1f}"


def format_f1(predicted: set, gold: set) -> str:
    return format_percentage(2 * len(predicted & gold), len(predicted) + len(gold))


def iter_gold_keywords(sentences: Sequence[Sentence]) -> Iterator[Keyword]:
    for index, sentence in enumerate(sentences):
        for token in sentence.tokens:
            category = CATEGORY_BY_POS.get(token.pos, token.pos)
            yield Keyword(index, token.start, token.end, category, token.lemma)


def iter_workbench_keywords(texts: Sequence[str], negation: bool = False) -> Iterator[Keyword]:
    batch, extractor = Batch(texts), WordNetExtractor()
    matches = extractor.find_matches(batch, np.zeros(len(batch.text), bool))
    if negation:
        [(_, matches)] = negate_matches(batch, [(extractor.name, matches)])
    text_indices = np.searchsorted(batch.starts, matches.start, "right") - 1
    for index, start, end, code in zip(text_indices, *matches[:3], strict=True):
        category, _, lemma = matches.names[code].partition(":")
        yield Keyword(
            index, start - batch.starts[index], end - batch.starts[index], category, lemma
        )


def iter_spacy_keywords(nlp: spacy.Language, texts: Sequence[str]) -> Iterator[Keyword]:
    # Runs of spaces would become tokens, so they are collapsed and the offsets are mapped back.
    docs = nlp.pipe((" ".join(text.split()) for text in texts), batch_size=128)
    for index, (text, doc) in enumerate(zip(texts, docs, strict=True)):
        end = 0
        for token in doc:
            start = text.index(token.text, end)
            end = start + len(token)
            category = CATEGORY_BY_POS.get(token.pos_, "")
            yield Keyword(index, start, end, category, token.lemma_.lower())


def select_scored_keywords(keywords: Iterator[Keyword], texts: Sequence[str]) -> set[tuple]:
    return {
        (index, start, category, lemma)
        for index, start, end, category, lemma in keywords
        for word in [texts[index][start:end].lower()]
        if category in CATEGORY_BY_POS.values() and word.isalpha() and word not in STOP_WORDS
    }


def iter_keyword_rows(treebanks: Sequence[Sequence[Sentence]], model: str) -> Iterator[list[str]]:
    systems = {"workbench": iter_workbench_keywords}
    if model:
        nlp = spacy.load(model, exclude=["parser", "ner"])
        systems["spaCy"] = partial(iter_spacy_keywords, nlp)
    for style, apply_style in STYLES.items():
        for system, iter_keywords in systems.items():
            row = [f"Keywords {style}", system]
            for sentences in treebanks:
                texts = [apply_style(sentence.text) for sentence in sentences]
                predicted = select_scored_keywords(iter_keywords(texts), texts)
                gold = select_scored_keywords(iter_gold_keywords(sentences), texts)
                row.append(format_f1(predicted, gold))
            yield row


def group_paragraphs(sentences: Sequence[Sentence]) -> list[list[str]]:
    paragraphs: list[list[str]] = []
    for sentence in sentences:
        if sentence.starts_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(sentence.text)
    return paragraphs


def iter_sentence_rows(treebanks: Sequence[Sequence[Sentence]], model: str) -> Iterator[list[str]]:
    systems = {
        "workbench": lambda text: Batch([text]).sentences[0].tolist(),
        "nupunkt alone": lambda text: [start for start, _ in nupunkt.sentence_spans(text)],
    }
    if model:
        unused = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer", "ner"]
        nlp = spacy.load(model, exclude=unused)
        nlp.enable_pipe("senter")
        systems["spaCy senter"] = lambda text: [sentence.start_char for sentence in nlp(text).sents]
    for system, find_starts in systems.items():
        row = ["Sentence boundaries", system]
        for sentences in treebanks:
            predicted, gold = set(), set()
            for index, texts in enumerate(group_paragraphs(sentences)):
                predicted |= {(index, start) for start in find_starts(" ".join(texts))[1:]}
                gold |= {(index, start) for start in accumulate(len(t) + 1 for t in texts[:-1])}
            row.append(format_f1(predicted, gold))
        yield row


def score_negation(sentences: Sequence[Sentence]) -> list[object]:
    """Return the number of gold heads, precision, recall, and recall over keywords."""
    keywords = iter_workbench_keywords([sentence.text for sentence in sentences], negation=True)
    predicted = {
        (keyword.text_index, keyword.start)
        for keyword in keywords
        if keyword.lemma.startswith(("no ", "not "))
    }
    gold = {
        (index, head.start): head.lemma
        for index, sentence in enumerate(sentences)
        for cue in sentence.tokens
        if sentence.get_form(cue).lower() in NEGATION_CUES and cue.head_index >= 0
        if (head := sentence.tokens[cue.head_index]).pos in ("NOUN", "VERB", "ADJ")
    }
    keyword_count = sum(lemma not in ("be", "have", "do") for lemma in gold.values())
    correct_count = len(predicted & gold.keys())
    totals = len(predicted), len(gold), keyword_count
    return [len(gold), *(format_percentage(correct_count, total) for total in totals)]


def score_language(language: str, sentences: Sequence[Sentence]) -> list[str]:
    """Return the share of sentences identified as `language`, and the lemma F1."""
    texts = [sentence.text for sentence in sentences]
    stop_words = spacy.util.get_lang_class(language).Defaults.stop_words
    # The end offset identifies a word, because a match includes an elided article: "l'eau".
    predicted = {
        (keyword.text_index, keyword.end, keyword.lemma)
        for keyword in iter_workbench_keywords(texts)
        if keyword.category not in ("number", "alphanum", "currency", "time")
    }
    gold = {
        (index, end, lemma)
        for index, start, end, category, lemma in iter_gold_keywords(sentences)
        if category in (*CATEGORY_BY_POS.values(), "PROPN")
        if (word := texts[index][start:end].lower()).isalpha() and word not in stop_words
    }
    identified_count = int((Batch(texts).languages == language).sum())
    return [format_percentage(identified_count, len(texts)), format_f1(predicted, gold)]


def count_misidentified(path: Path) -> list[int]:
    """Return the number of documents in an English corpus, and of those identified otherwise."""
    with path.open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    return [len(texts), int((Batch(texts).languages != "en").sum())]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="contains corpora/ and treebanks/")
    parser.add_argument("--model", default="en_core_web_sm", help="spaCy name or path; '' for none")
    parser.add_argument("--sentences", type=int, help="score at most this many per treebank")
    options = parser.parse_args()

    def read_dev_split(name: str) -> list[Sentence]:
        path = options.data / "treebanks" / f"{name}-ud-dev.conllu"
        return read_treebank(path)[: options.sentences]

    english = {name: read_dev_split(prefix) for name, prefix in ENGLISH_TREEBANKS.items()}
    treebanks = list(english.values())
    print_table(
        ["F1", "System", *english],
        [
            *iter_keyword_rows(treebanks, options.model),
            *iter_sentence_rows(treebanks, options.model),
        ],
    )
    english["All three"] = [sentence for sentences in treebanks for sentence in sentences]
    print_table(
        ["Negation", "Gold heads", "Precision", "Recall", "Recall without be, have, do"],
        ([name, *score_negation(sentences)] for name, sentences in english.items()),
    )
    print_table(
        ["Language", "Sentences identified, %", "Lemma F1"],
        (
            [language, *score_language(language, read_dev_split(prefix))]
            for language, prefix in OTHER_TREEBANKS.items()
        ),
    )
    print_table(
        ["English corpus", "Documents", "Identified as another language"],
        ([name, *count_misidentified(options.data / "corpora" / name)] for name in ENGLISH_CORPORA),
    )


if __name__ == "__main__":
    main()
