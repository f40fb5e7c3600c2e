"""A reader for WordNet's database files: the lemmas and frequencies of each word form."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from training.tagging.recent_words import RECENT_WORDS, SPOKEN_VERBS

_FILE_SUFFIXES = {"noun": "noun", "verb": "verb", "adjective": "adj", "adverb": "adv"}
_PART_BY_SENSE_TYPE = {"1": "noun", "2": "verb", "3": "adjective", "4": "adverb", "5": "adjective"}
#: The numbers of the lexicographer files for locations and people.
_PROPER_NAME_TOPICS = ("15", "18")
_DEFAULT_TOPICS = {"noun": "10", "verb": "32", "adjective": "00", "adverb": "02"}


class Reading(NamedTuple):
    """One analysis of a form. `weight` grows with the lemma's senses and their tagged uses."""

    weight: float
    lemma: str
    inflection: str
    topic: str


type Readings = dict[str, dict[str, Reading]]


def _iter_synsets(directory: Path, part: str) -> Iterator[tuple[list[str], str, str]]:
    """Yield each synset's words as spelled, its lexicographer file and its gloss."""
    for line in (directory / f"data.{_FILE_SUFFIXES[part]}").read_text().splitlines():
        if not line.startswith(" "):
            head, _, gloss = line.partition("|")
            _, topic, _, word_count, *rest = head.split()
            yield (
                [word.partition("(")[0] for word in rest[: 2 * int(word_count, 16) : 2]],
                topic,
                gloss,
            )


def read_examples(directory: Path) -> list[str]:
    """Return the example sentences of the glosses."""
    glosses = (gloss for part in _FILE_SUFFIXES for _, _, gloss in _iter_synsets(directory, part))
    return [example for gloss in glosses for example in re.findall(r'"([^"]+)"', gloss)]


def read_definitions(directory: Path) -> list[str]:
    """Return the longer definitions of nouns, which are rich in the words of reference works."""
    first_parts = (
        gloss.partition(";")[0].strip() for _, _, gloss in _iter_synsets(directory, "noun")
    )
    return [definition for definition in first_parts if len(definition) > 50]


def read_readings(directory: Path) -> Readings:
    """Return, for every form, its likeliest reading as each part of speech.

    There are two more kinds of reading: as a ``"name"``, and ``"in name"`` of several words.
    """
    uses, irregular = _count_uses(directory), _read_irregular_forms(directory)
    readings: Readings = defaultdict(dict)
    for (lemma, part), senses in _count_topics(directory).items():
        weight = uses[lemma, part] + senses.total() / 2
        for form, inflection in _iter_inflections(lemma, part, irregular[lemma, part]):
            reading = Reading(weight, lemma, inflection, senses.most_common(1)[0][0])
            readings[form][part] = max(reading, readings[form].get(part, reading))
    return dict(readings)


def _count_uses(directory: Path) -> Counter[tuple[str, str]]:
    """Count each lemma and part of speech in WordNet's sense-tagged corpus."""
    uses: Counter[tuple[str, str]] = Counter()
    for line in (directory / "cntlist.rev").read_text().splitlines():
        key, _, count = line.split()
        lemma, sense = key.split("%")
        uses[lemma, _PART_BY_SENSE_TYPE[sense[0]]] += int(count)
    return uses


def _count_topics(directory: Path) -> dict[tuple[str, str], Counter[str]]:
    """Count the senses of each lemma and part of speech, by lexicographer file."""
    topics: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for part in _FILE_SUFFIXES:
        for words, topic, _ in _iter_synsets(directory, part):
            for word in words:
                if "_" not in word:
                    is_name = part == "noun" and word != word.lower()
                    topics[word.lower(), "name" if is_name else part][topic] += 1
                elif topic in _PROPER_NAME_TOPICS and word.istitle():  # "Jane_Austen"
                    for name_part in word.lower().split("_"):
                        topics[name_part, "in name"][topic] += 1
        for word in RECENT_WORDS[part]:
            topics[word, part][_DEFAULT_TOPICS[part]] += 2
    return topics


def _read_irregular_forms(directory: Path) -> dict[tuple[str, str], list[str]]:
    irregular: dict[tuple[str, str], list[str]] = defaultdict(list)
    for part, name in _FILE_SUFFIXES.items():
        for form, *lemmas in map(str.split, (directory / f"{name}.exc").read_text().splitlines()):
            for lemma in lemmas:
                irregular[lemma, part].append(form)
    for form, lemma in SPOKEN_VERBS.items():
        irregular[lemma, "verb"].append(form)
    return irregular


def _iter_inflections(lemma: str, part: str, irregular: list[str]) -> Iterator[tuple[str, str]]:
    """Yield a lemma's forms, each with the name of its inflection."""
    yield lemma, "base"
    for form in irregular:
        ending = re.search("(ing|ed|s|er|est|n)$", form)
        if form != lemma and "_" not in form and not (part == "noun" and form.endswith("ing")):
            yield form, ending[0] if ending else "irregular"
    if len(lemma) < 2 or not lemma[-1].isalpha():
        return
    stem = re.sub("(?<=[^aeiou])y$", "i", lemma)
    if part in ("noun", "verb", "name") and not (len(lemma) == 2 and lemma.endswith("s")):
        yield stem + ("es" if stem != lemma or re.search("([sxz]|[cs]h)$", lemma) else "s"), "s"
        if re.search("(o|ch)$", lemma):
            yield lemma + ("es" if lemma.endswith("o") else "s"), "s"
        if lemma.endswith("man") and part != "verb":
            yield lemma[:-3] + "men", "s"
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", lemma):  # "hop" doubles its "p".
        stem = lemma = lemma + lemma[-1]
    if part == "verb":
        if lemma not in ("be", "see"):
            yield stem.removesuffix("e") + "ed", "ed"
        yield re.sub("(?<=.[^eoy])e$", "", lemma) + "ing", "ing"
    if part == "adjective" and len(lemma) <= 7 and not re.search("(ed|ing|ic|al|ous|ive)$", lemma):
        yield stem.removesuffix("e") + "er", "er"
        yield stem.removesuffix("e") + "est", "est"
