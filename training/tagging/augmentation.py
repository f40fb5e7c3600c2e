"""Data augmentation: copies of labelled sentences with words replaced.

The training text has a few hundred recurring names, and users' text has others. Many companies and
products are named with a common noun, which only capitalization and context identify. The text also
lacks most words in their rarer part of speech, and has almost no headlines.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from random import Random

from training.tagging.wordnet import Readings
from training.treebank import CATEGORY_BY_POS, Sentence, Token

#: A form, its universal tag and its Penn Treebank tag.
type TaggedWord = tuple[str, str, str]

#: The replacements for a pronoun, in which "@" is a name.
_NAME_PATTERNS = {
    **{pronoun: ["@", "@", "@", "@ @"] for pronoun in ("he", "she", "him", "them")},
    **{pronoun: ["@ and @", "@ and @ both", "@ and @ all"] for pronoun in ("we", "they")},
}
_INFLECTION_BY_TAG = {"NN": "base", "NNS": "s", "VB": "base", "VBP": "base", "VBZ": "s",
                      "VBD": "ed", "VBG": "ing", "JJ": "base"}  # fmt: skip
_HEADLINE_DELETIONS = "a an the his her its their is are was were has had been".split()
_MAX_HEADLINE_TOKENS = 14


def insert_names(
    sentences: Sequence[Sentence], readings: Readings, random: Random
) -> Iterator[Sentence]:
    """Yield sentences with a name in place of a pronoun, or between an article and its noun."""
    names = _list_names(readings, random)
    for sentence in sentences:
        choices = []
        for token, next_token in pairwise(sentence.tokens):
            word = sentence.get_form(token)
            if token.tag == "PRP" and (next_token.start > token.end or next_token.pos == "PUNCT"):
                choices += [(token, pattern) for pattern in _NAME_PATTERNS.get(word.lower(), [])]
            elif (
                word.lower() in ("a", "the") and next_token.pos == "NOUN" and random.random() < 0.2
            ):
                choices.append((token, f"{word} @"))
        if choices:
            token, pattern = random.choice(choices)
            words = [
                (random.choice(names), "PROPN", "NNP") if word == "@" else (word, "DET", "DT")
                for word in pattern.split()
            ]
            yield _replace_token(sentence, token, words)


def insert_ambiguous_words(
    sentences: Sequence[Sentence], readings: Readings, random: Random
) -> Iterator[Sentence]:
    """Yield sentences with one word replaced by a form that has several parts of speech."""
    ambiguous_forms = _list_ambiguous_forms(readings)
    for sentence in sentences:
        choices = [
            (token, ambiguous_forms[key])
            for token in sentence.tokens
            for key in [(CATEGORY_BY_POS.get(token.pos, ""), _INFLECTION_BY_TAG.get(token.tag, ""))]
            if key in ambiguous_forms and sentence.get_form(token).islower()
        ]
        if choices:
            token, forms = random.choice(choices)
            yield _replace_token(sentence, token, [(random.choice(forms), token.pos, token.tag)])


def convert_to_headlines(
    sentences: Sequence[Sentence], readings: Readings, random: Random
) -> Iterator[Sentence]:
    """Yield first clauses as headlines: "The ladder slipped on ice, ..." as "Ladder Slips On Ice".

    Half are in title case, and half in sentence case.
    """
    present_forms = {
        parts["verb"].lemma: form
        for form, parts in readings.items()
        if "verb" in parts and parts["verb"].inflection == "s"
    }
    for sentence in sentences:
        if words := _clip_first_clause(sentence, readings, present_forms):
            capitalized_count = len(words) if random.random() < 0.5 else 1
            words[:capitalized_count] = [
                (form[:1].upper() + form[1:], pos, tag)
                for form, pos, tag in words[:capitalized_count]
            ]
            yield _join_words(words)


def _clip_first_clause(
    sentence: Sentence, readings: Readings, present_forms: Mapping[str, str]
) -> list[TaggedWord]:
    """Return the first clause without articles and auxiliaries, and in the present tense.

    The result is empty unless the clause is short, and has a noun or name before a verb.
    """
    words: list[TaggedWord] = []
    subject_tag, has_verb = "", False
    for token in sentence.tokens:
        form, tag = sentence.get_form(token), token.tag
        if token.pos in ("PUNCT", "SCONJ", "PRON") and form.lower() not in _HEADLINE_DELETIONS:
            break
        if form.lower() in _HEADLINE_DELETIONS:
            continue
        if tag.startswith("NN") and not has_verb:
            subject_tag = tag
        if tag == "VBD" and subject_tag and (reading := readings.get(form, {}).get("verb")):
            is_plural = subject_tag.endswith("S")
            form = reading.lemma if is_plural else present_forms.get(reading.lemma, form)
            tag = "VBP" if is_plural else "VBZ"
        has_verb |= token.pos == "VERB" and bool(subject_tag)
        words.append((form, token.pos, tag))
    del words[_MAX_HEADLINE_TOKENS:]
    while words and words[-1][1] not in ("NOUN", "PROPN", "VERB", "ADV"):
        words.pop()
    return words if has_verb else []


def _list_names(readings: Readings, random: Random) -> list[str]:
    """Return WordNet's names, mixed with its nouns and with pseudo-words."""
    names = [form for form, parts in readings.items() if "in name" in parts and form.isalpha()]
    nouns = [
        form
        for form, parts in readings.items()
        if "noun" in parts and parts["noun"].lemma == form and form.isalpha() and len(form) < 8
    ]
    syllables = [consonant + vowel for consonant in "bcdfgjklmnprstvz" for vowel in "aeiouy"]
    pseudo_words = [
        "".join(random.choices(syllables, k=random.randint(1, 3))) + random.choice(["", *"klnprsx"])
        for _ in range(len(names) // 3)
    ]
    return [name.title() for name in names + random.sample(nouns, len(names) // 4) + pseudo_words]


def _list_ambiguous_forms(readings: Readings) -> dict[tuple[str, str], list[str]]:
    """Return forms by part of speech and inflection, each repeated according to its frequency."""
    forms = defaultdict(list)
    for form, all_parts in readings.items():
        parts = {part: all_parts[part] for part in CATEGORY_BY_POS.values() if part in all_parts}
        if len(parts) > 1 and form.isalpha() and len(form) > 2:
            total_weight = sum(reading.weight for reading in parts.values())
            for part, reading in parts.items():
                for _ in range(round(3 * reading.weight / math.sqrt(total_weight))):
                    forms[part, reading.inflection].append(form)
    return forms


def _join_words(words: Sequence[TaggedWord], offset: int = 0) -> Sentence:
    """Return `words` joined by spaces, with token offsets that start at `offset`."""
    tokens = []
    for form, pos, tag in words:
        tokens.append(Token(offset, offset + len(form), form, pos, tag))
        offset += len(form) + 1
    return Sentence(" ".join(form for form, _, _ in words), tokens)


def _replace_token(sentence: Sentence, old: Token, words: Sequence[TaggedWord]) -> Sentence:
    replacement = _join_words(words, old.start)
    shift = len(replacement.text) - (old.end - old.start)
    tokens = [token for token in sentence.tokens if token.end <= old.start] + replacement.tokens
    tokens += [
        token._replace(start=token.start + shift, end=token.end + shift)
        for token in sentence.tokens
        if token.start >= old.end
    ]
    return Sentence(
        sentence.text[: old.start] + replacement.text + sentence.text[old.end :], tokens
    )
