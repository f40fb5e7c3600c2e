"""Negation detection in English: which word is the head of each negation cue.

Each token becomes one symbol, its word class. The grammar is a regular expression over those
symbols, which is matched at each cue and stops at the end of the sentence.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from workbench.core.arrays import BoolArray, IntArray
from workbench.nlp.batch import Batch
from workbench.nlp.characters import CharArray, match_characters
from workbench.nlp.tagger import Tag
from workbench.nlp.word_lists import FUNCTION_WORDS, WEEKDAYS

#: The symbol of a word that is not in `_WORDS_BY_SYMBOL`. A verb that ends in "ing" is "G".
_SYMBOL_BY_TAG = {
    Tag.NOUN: "N",
    Tag.VERB: "V",
    Tag.ADJECTIVE: "J",
    Tag.ADVERB: "R",
    Tag.NAME: "P",
    Tag.NUMBER: "9",
    Tag.OTHER: "_",
}
_CUE_SYMBOLS = b"ncowerFDB"
_WORDS_BY_SYMBOL = {
    # Cues.
    "n": "not never",
    "c": " ".join(word for word in FUNCTION_WORDS if word.endswith(("n't", "nt", "cannot"))),
    "o": "no",
    "w": "without",
    "e": "neither",
    "r": "nor",
    "B": "nobody",
    "F": "fail fails failed failing",
    "D": "deny denies denied denying",
    # Auxiliaries.
    "b": "be am is are was were been being 'm 're",
    "h": "have has had having 've",
    "m": "do does did could shall should would must 'll 'd",
    # Other closed classes.
    "a": "a an",
    "y": "any",
    "d": "the this that these those my our your his her its their",
    "s": "i we you he she it they there",
    "R": """even ever yet very too quite so as all always already also again then now
        therefore thus however indeed otherwise""",
    "q": "some such other more much many enough own same",
    "g": "get gets got getting",
    "1": "one",
    "z": "'s",
    "l": "longer",
    "t": "to",
    "f": "of",
    "p": "in on at under within about",
    "E": "evidence sign signs history indication indications",
    "O": "or",
    "A": "and",
    ",": ",",
    "H": "-",
    "S": "/",
    "Q": '" _ *',
    "_": " ".join([*WEEKDAYS, "today tonight yesterday tomorrow"]),
}
#: For a cue symbol: the next words with which it negates nothing ("not only", "no doubt").
_PSEUDO_NEGATIONS = {
    b"nc": "only merely just simply solely least all every",
    b"o": "doubt wonder matter less fewer sooner",
    b"w": "doubt fail question saying",
}

#: The preceding bigrams after which a cue negates nothing ("whether or not").
_PSEUDO_NEGATION_CONTEXTS = ("whether or", "or may", "with or", "yes or")
#: The number of tokens after a cue that the grammar can read.
_MAX_SCOPE = 60

# The grammar, in verbose syntax. Each token in the group "head" is negated.
_ADVERBS = r"(?: [RQ] | ,(?:R{1,2}|pJ?N), ){0,4}"
#: "Does not have to leave" does not mean "does not leave".
_AUXILIARIES = rf"{_ADVERBS} (?: (?: [tb] | h(?!t) | g(?=[VJ]) ) {_ADVERBS} ){{0,3}}"
_VERB = r"(?:[RJ]H)? (?P<head>[VGFDg])"
#: The tagger can take the second verb of "open or close" for an adjective.
_LAST_VERB = rf"(?: {_VERB} | (?P<head>J)(?![JNP]) )"
_VERBS = rf"{_VERB} (?: (?:,{_VERB}){{0,6}} ,?O {_ADVERBS} {_LAST_VERB} )?"
_ADJECTIVE = r"[qd]? (?:[RJN]H)? (?P<head>J) (?! [NPH9] | J+[NP] )"
_ADJECTIVES = rf"{_ADJECTIVE} (?: (?:,{_ADJECTIVE}){{0,6}} ,?O {_ADVERBS} {_ADJECTIVE} )?"
_MODIFIERS = r"""(?:
    [JqQ] | R(?=[JVGH]) | J[,AO](?=J)
  | [JRVGNPE91]H            # "high-voltage wire"
  | [VG91](?=[JN])          # "exposed wire"
  | [NP]z                   # "operator's licence"
){0,6}"""
_NOUN_PHRASE = rf"{_MODIFIERS} (?:[NPE]H?){{0,4}} (?P<head>[NPEF]) (?![NPEzH])"
_OBJECT = rf"""(?:
    [ay]? {_NOUN_PHRASE} (?:
        (?<=E) f [ay]? {_NOUN_PHRASE}     # "evidence of infection" negates both nouns
      | f J? N{{1,2}} (?=[,OA])           # "shortness of breath, ..." continues the list
    )?
  | (?P<head>G)                           # A gerund that is tagged as a verb: "no vomiting"
)"""
#: The lookaheads reject the subject of a new clause: "no guard, or workers would have seen it".
_OBJECTS = rf"""{_OBJECT} (?:
    (?:[,S]{_OBJECT}){{0,12}} (?: (?:ASO|[OS]) {_OBJECT} | ,O {_OBJECT} (?![bhmc]) )
  | (?:,{_OBJECT}){{1,12}} ,?A {_OBJECT} (?![bhmcV])
)?"""
_PREDICATE = rf"""(?:
    {_AUXILIARIES} (?: {_VERBS} | {_ADJECTIVES} )
  | {_ADVERBS} h {_OBJECTS}               # "have" yields no keyword, so its object is the head
  | {_AUXILIARIES} (?<![ht]) p? q? [ayd]? {_NOUN_PHRASE} (?![VGbhm])
)"""
_INVERTING_CUE = r"(?: (?<=[bhm])(?<![sNP].)n | (?<![sNP])c | r[bhm_] | n[hm] )"
_SUBJECT = r"(?: s | d? J? [NP]{1,3} (?=R?[VJ]) )"
#: Each rule starts at a cue. The first that matches applies.
_RULES = (
    rf"{_INVERTING_CUE} {_SUBJECT} {_PREDICATE}",  # didn't the guard work; nor did it stop
    rf"[nc] {_PREDICATE}",  # was not wearing; isn't safe; not a good idea
    rf"(?: e(?=.{{1,8}}r) | r ) (?![dP]) {_PREDICATE}",  # neither sloped nor braced
    rf"(?:o1|B) (?=R?[bhmV]) m? {_AUXILIARIES} (?:{_VERBS}|{_ADJECTIVE})",  # no one was hurt
    rf"o l {_PREDICATE}",  # no longer works
    rf"o {_OBJECTS}",  # no smoke or fire
    rf"(?<=b) o {_ADJECTIVE}",  # is no different
    rf"(?<![nc]) w {_ADVERBS} [bh]{{1,2}} {_ADVERBS} (?:{_VERBS}|{_ADJECTIVE})",  # without being
    rf"(?<![nc]) w (?: R?(?=G){_VERBS} | d?{_OBJECTS} | {_ADVERBS}{_VERBS} )",  # without a guard
    rf"(?<![nc]R?) F t {_AUXILIARIES} {_VERBS} (?:A{_VERB})?",  # failed to lock and tag
    # "Denies fever, chills", but not "was denied entry" or "denied the charge".
    rf"(?<![ncb]R?|[tm]) D (?!a|PP) h? {_OBJECT} (?: ,?[,AOS] {_OBJECT} (?![bhmcV]) ){{0,12}}",
)


class Negations(NamedTuple):
    """Parallel arrays of token indices. A cue is repeated for each head that it negates."""

    cue: IntArray
    head: IntArray


def find_negations(batch: Batch) -> Negations:
    """Return the negation cues of the batch's English documents, and the heads that they negate.

    >>> batch = Batch(["He was not wearing a harness, and had no gloves or boots."])
    >>> tokens, heads = batch.tokens, find_negations(batch).head
    >>> tokens.forms.take(tokens.form_index[heads]).to_pylist()
    ['wearing', 'gloves', 'boots']
    """
    symbols = _encode_symbols(batch)
    cues = np.flatnonzero(match_characters(symbols, _CUE_SYMBOLS) & batch.is_english)
    cues = cues[~_mask_pseudo_negations(batch, symbols, cues)]
    if not len(cues):  # Compiling the grammar takes longer than a small batch does.
        return Negations(cues, cues)
    sentence_stops = np.append(batch.sentence_first_tokens[1:], len(symbols))
    stops = sentence_stops[batch.sentence_indices[cues]]
    # The grammar looks behind a cue, and must not see the previous sentence there.
    starts = batch.sentence_first_tokens[batch.sentence_indices[cues]].clip(cues - 2)
    symbol_string, match_grammar = symbols.tobytes(), _compile_grammar().match
    pairs = [
        (cue, start + head)
        for cue, start, stop in zip(cues.tolist(), starts.tolist(), stops.tolist(), strict=True)
        if (match := match_grammar(symbol_string[start : min(stop, cue + _MAX_SCOPE)], cue - start))
        for head in match.starts("head")
    ]
    return Negations(*np.array(pairs, np.intp).reshape(-1, 2).T)


def _encode_symbols(batch: Batch) -> CharArray:
    """Return each token's symbol: that of its word if it has one, and otherwise of its tag."""
    tokens = batch.tokens
    symbol_by_word = {
        word: ord(symbol) for symbol, words in _WORDS_BY_SYMBOL.items() for word in words.split()
    }
    word_indices = pc.index_in(tokens.lowercase_forms, pa.array(list(symbol_by_word)))
    word_symbols = np.array([*symbol_by_word.values(), 0], np.uint8)
    symbols = word_symbols[word_indices.fill_null(-1).to_numpy()].take(tokens.form_index)
    tag_symbols = np.array([ord(_SYMBOL_BY_TAG[tag]) for tag in sorted(Tag)], np.uint8)
    symbols = np.where(symbols, symbols, tag_symbols.take(batch.tags))

    verbs = np.flatnonzero(symbols == ord("V"))
    is_gerund = pc.ends_with(tokens.lowercase_forms, "ing").to_numpy(False)
    symbols[verbs[is_gerund[tokens.form_index[verbs]]]] = ord("G")
    # A hyphen with a space beside it is a dash.
    hyphens = np.flatnonzero(symbols[:-1] == ord("H"))
    symbols[hyphens[~(tokens.is_attached[hyphens] & tokens.is_attached[hyphens + 1])]] = ord("_")
    return symbols


def _mask_pseudo_negations(batch: Batch, symbols: CharArray, cues: IntArray) -> BoolArray:
    """Return a mask of the `cues` that are part of an expression that negates nothing."""
    tokens = batch.tokens
    next_tokens = np.minimum(cues + 1, len(tokens) - 1)
    is_pseudo = np.zeros(len(cues), bool)
    for cue_symbols, next_words in _PSEUDO_NEGATIONS.items():
        has_next_word = tokens.match_lowercase(next_words.split(), next_tokens)
        is_pseudo |= match_characters(symbols[cues], cue_symbols) & has_next_word
    for phrase in _PSEUDO_NEGATION_CONTEXTS:
        before_previous, previous = phrase.split()
        is_match = tokens.match_lowercase([previous], cues - 1)
        is_pseudo |= is_match & tokens.match_lowercase([before_previous], np.maximum(cues - 2, 0))
    return is_pseudo


@cache
def _compile_grammar() -> regex.Pattern:
    return regex.compile("|".join(_RULES).encode(), regex.VERBOSE)
