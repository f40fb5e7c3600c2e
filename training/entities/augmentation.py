"""Synthetic variants of the labelled examples: other names, other cases and other genres."""

import calendar
import string
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path
from random import Random

import pyarrow as pa

from training.entities.examples import LOCATION, NAME, ORGANIZATION, PERSON, Example, Span
from workbench.nlp.lexicon import PARTS_OF_SPEECH, load_lexicon
from workbench.nlp.word_lists import FUNCTION_WORDS

#: Model-written sentences of newswire, mail, accident reports and fiction, with `{slot}` fields.
TEMPLATES = (Path(__file__).parent / "sentence_templates.txt").read_text("utf-8").splitlines()

_MAX_NOUN_RANK = 40_000
_UPPERCASE = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
_LOWERCASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def _capitalize_words(text: str) -> str:
    return " ".join(word[:1].translate(_UPPERCASE) + word[1:] for word in text.split(" "))


#: Conversions that preserve offsets, and the probability of each.
_CONVERSIONS: dict[Callable[[str], str], float] = {
    str: 0.78,
    lambda text: text.replace(",", " "): 0.05,
    lambda text: text[:1] + text[1:].translate(_LOWERCASE): 0.035,
    lambda text: text.translate(_UPPERCASE): 0.08,
    lambda text: text.translate(_LOWERCASE): 0.03,
    _capitalize_words: 0.025,
}

_WORD_LISTS = {
    "office": """Chairman, President, Vice President, Chief Executive, CEO, Director, Treasurer,
        Chief Financial Officer, Managing Director, Senior Vice President, General Manager,
        Secretary, Commissioner, Chairwoman, General Counsel, Governor""",
    "public_office": """President, Prime Minister, Finance Minister, Foreign Minister, Senator,
        Governor, Mayor, Trade Representative, Secretary, Chancellor, Ambassador, Sen., Rep., Gov.,
        Attorney General, Deputy Prime Minister, Judge""",
    "role": "spokesman, spokeswoman, chairman, president, economist, analyst, director, head",
    "honorific": "Mr., Mr., Mrs., Mrs., Miss, Ms., Dr., Mr, Mrs, Lady, Sir, Captain, Colonel, Aunt",
    "industry": """Industries, Holdings, Group, Systems, Energy, Resources, Electric, Motors, Steel,
        Construction, Airlines, Bancorp, Financial, Capital, Partners, Mining, Petroleum, Foods,
        Technologies, Pharmaceuticals, Communications, Roofing, Services, International, Securities,
        Gas and Electric, Power & Light, Savings and Loan, Oil and Gas, Manufacturing, & Sons""",
    "legal_form": "Inc, Inc., Corp, Corp., Co, Co., Ltd, Ltd., LLC, Plc, AG, SA, NV, Company",
    "sector": """Trade, Energy, Labor, Health, Safety, Commerce, Transportation, Agriculture,
        Securities, Exchange, Industry, Finance, Housing, Justice, Water, Education, Fisheries""",
    "institution": "Commission, Department, Board, Ministry, Agency, Administration, Council",
    "jurisdiction": "Federal, National, State, International, U.S.",
    "direction": "Northern, Southern, Eastern, Western, Central",
    "facility": "Medical Center, Hospital, Regional Hospital, Fire Department, Police Department",
    "state_code": "AZ, CA, CA, CO, FL, GA, IL, MA, MD, NC, NJ, NY, OH, PA, TX, VA, WA",
    "state_prefix": "Cal, Cal, Fed, Ore, Mass, Nev",
    "particle": "St., van, de, bin, von",
    "agency_acronym": "OSHA, EPA, DOT, FIRE, EMA, PERS",
}
_CHOICES = {
    name: [" ".join(choice.split()) for choice in choices.split(",")]
    for name, choices in _WORD_LISTS.items()
}
#: The patterns that generate the name in each kind of organization slot.
_ORGANIZATION_PATTERNS = {
    "company_stem": [
        "{surname}",
        "{brand}",
        "{brand}",
        "{brand} {industry}",
        "{ticker}",
        "{surname} {capitalized_noun}",
        "{brand} {capitalized_noun}",
        "{capitalized_noun} {industry}",
    ],
    "company": [
        "{surname} {industry} {legal_form}",
        "{brand} {industry} {legal_form}",
        "{brand} {legal_form}",
        "{brand}, Inc.",
        "{ticker} {legal_form}",
        "{location} {industry} {legal_form}",
        "{location} {industry}",
        "{surname} {industry}",
        "{surname} {capitalized_noun}",
        "{capitalized_noun} {capitalized_noun} {legal_form}",
        "{surname} & {surname}",
        "{surname} {surname} and Co",
        "{surname}-{surname} {legal_form}",
        "Bank of {location}",
        "{direction} {location} {brand}",
        "{organization}",
    ],
    "agency": [
        "{sector} {institution}",
        "{jurisdiction} {sector} {institution}",
        "{sector} and {sector} {institution}",
        "{institution} of {sector}",
        "{institution} of {sector} and {sector}",
        "{location} {institution} of {sector}",
        "Bank of {location}",
    ],
    "hospital": ["{location} {facility}", "St. {forename}'s Hospital"],
    "regional_agency": ["{state_prefix}/{agency_acronym}"],
}
_TYPES_BY_SLOT = {
    **dict.fromkeys(["person", "inverted_person", "forename"], PERSON),
    **dict.fromkeys(["surname", "compound_surname"], PERSON),
    **dict.fromkeys(["organization", "ticker", *_ORGANIZATION_PATTERNS], ORGANIZATION),
    **dict.fromkeys(["location", "dateline", "state_code"], LOCATION),
    **dict.fromkeys(["weekday", "month"], NAME),
}
_SLOTS_BY_TYPE = {
    PERSON: [*["person", "person", "surname", "forename"] * 4, "compound_surname"],
    ORGANIZATION: ["organization", "organization", "company", "company_stem"],
    LOCATION: ["location"],
}


def perturb_text(example: Example, random: Random) -> Example:
    """Return `example` as it is or, at random, in another case or without commas."""
    [conversion] = random.choices(list(_CONVERSIONS), list(_CONVERSIONS.values()))
    return Example(conversion(example.text), example.spans)


def _list_common_nouns(examples: Sequence[Example]) -> list[str]:
    """Return the most frequent lowercase words of `examples` that are nouns and never names."""
    counts = Counter(word for example in examples for word in example.text.split())
    words = [word for word, _ in counts.most_common(_MAX_NOUN_RANK) if word.islower()]
    lexicon = load_lexicon()
    rows = lexicon.get_rows(pa.array(words, pa.large_string()))
    is_noun = lexicon.has_lemma(rows)[PARTS_OF_SPEECH.index("noun")] & ~lexicon.is_name[rows]
    return [word for word in compress(words, is_noun) if word not in FUNCTION_WORDS]


class ExampleGenerator:
    """Generates examples from the names in the labelled `examples`."""

    def __init__(self, examples: Sequence[Example], random: Random) -> None:
        def list_names(types: frozenset) -> list[str]:
            return [
                example.text[span.start : span.end]
                for example in examples
                for span in example.spans
                if span.types == types and example.text[span.start].isupper()
            ]

        self.random = random
        people = sorted({name for name in list_names(PERSON) if len(name.split()) == 2})
        organizations = sorted(set(list_names(ORGANIZATION)))
        self.choices = _CHOICES | {
            "person": people,
            "forename": [name.split()[0] for name in people],
            "surname": [name.split()[1] for name in people],
            "organization": organizations,
            "brand": [name for name in organizations if name.isalpha()],
            "location": [name for name in list_names(LOCATION) if name.count(" ") <= 1],
            "noun": _list_common_nouns(examples),
            "weekday": list(calendar.day_name),
            "month": list(calendar.month_name)[1:],
        }

    def generate_value(self, slot: str) -> str:
        """Return random text for the template field named `slot`."""
        match slot:
            case "number":
                return str(self.random.randint(1, 30))
            case "ticker":
                letter_count = self.random.randint(3, 4)
                return "".join(self.random.choices(string.ascii_uppercase, k=letter_count))
            case "capitalized_noun":
                return self.generate_value("noun").capitalize()
            case "dateline":
                return self.generate_value("location").translate(_UPPERCASE)
            case "inverted_person":
                return self.fill_template("{surname}, {forename}").text
            case "address":
                return self.fill_template("{surname}@{brand}.com").text.lower()
            case "compound_surname":
                return self.fill_template("{particle} {surname}").text
            case _ if slot in _ORGANIZATION_PATTERNS:
                return self.fill_template(self.random.choice(_ORGANIZATION_PATTERNS[slot])).text
            case _:
                return self.random.choice(self.choices[slot])

    def fill_template(self, template: str) -> Example:
        """Return `template` with a random value in each field."""
        text, spans = "", []
        for literal, slot, _, _ in string.Formatter().parse(template):
            text += literal
            if slot:
                value = self.generate_value(slot)
                if slot in _TYPES_BY_SLOT:
                    end = len(text) + len(value.removesuffix("."))
                    spans.append(Span(len(text), end, _TYPES_BY_SLOT[slot]))
                text += value
        return Example(text, spans)

    def replace_names(self, example: Example) -> Example:
        """Return `example` with each typed name replaced by another of its type."""
        text, spans, offset = "", [], 0
        for span in example.spans:
            text += example.text[offset : span.start]
            if span.types in _SLOTS_BY_TYPE:
                slot = self.random.choice(_SLOTS_BY_TYPE[span.types])
                name = self.generate_value(slot).removesuffix(".")
            else:
                name = example.text[span.start : span.end]
            spans.append(span._replace(start=len(text), end=len(text) + len(name)))
            text, offset = text + name, span.end
        return Example(text + example.text[offset:], spans)
