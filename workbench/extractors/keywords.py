"""The default keyword extractor: lemmas, names and quantities."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import BoolArray
from workbench.core.attribute_names import normalize_value
from workbench.extractors.base import Matches, collect_matches
from workbench.extractors.content_words import find_hyphenated_words, find_lemmas
from workbench.extractors.foreign_words import find_foreign_words, list_language_problems
from workbench.extractors.name_mentions import find_names
from workbench.extractors.numerals import find_numerals, find_quantities
from workbench.extractors.token_claims import TokenClaims
from workbench.nlp.batch import Batch

_AUXILIARIES = ["verb:be", "verb:have", "verb:do", "verb:will", "verb:may"]


@dataclass(frozen=True)
class WordNetExtractor:
    """Finds keywords: lemmas, names and quantities.

    For English, the categories are ``noun``, ``verb``, ``adjective`` and ``adverb``, whose values
    are lemmas; ``name``, for a proper name; ``time``, ``timezone``, ``currency`` and
    ``number``; ``alphanum``, for letters mixed with digits; and ``unknown``. Function words and
    auxiliaries yield nothing. In another language, every lemma is a ``word``.

    Parameters
    ----------
    stop_words
        Further words that yield nothing. A lemma stands for all its forms.

    Examples
    --------
    >>> template = wb.Template("keywords", extractors=[WordNetExtractor(stop_words=["say"])])
    >>> text = "Mrs. Bennet said the ladders cost $5."
    >>> corpus = wb.ingest([wb.Document("1", text)], template=template)
    >>> corpus.frequencies()["attribute"].tolist()
    ['currency:$5', 'name:mrs. bennet', 'noun:ladder', 'verb:cost']
    """

    stop_words: Collection[str] = ()
    name: ClassVar[str] = "wordnet"

    def __post_init__(self) -> None:
        words = [self.stop_words] if isinstance(self.stop_words, str) else self.stop_words
        object.__setattr__(self, "stop_words", tuple(sorted(set(map(normalize_value, words)))))

    def find_matches(self, batch: Batch, claimed_mask: BoolArray) -> Matches:
        """Return the keywords in `batch.text`, outside the code points in `claimed_mask`."""
        if not len(batch.tokens):
            return collect_matches([])
        # Each stage claims its tokens, so the order of the stages is their priority.
        claims = TokenClaims(batch, claimed_mask)
        stage_matches = [find_foreign_words(claims), find_quantities(claims), find_numerals(claims)]
        stage_matches += [find_names(claims), find_hyphenated_words(claims)]
        if self.stop_words:
            claims.is_free &= ~batch.tokens.match_lowercase(self.stop_words)
        stage_matches.append(find_lemmas(claims))
        return _merge_matches(stage_matches, self.stop_words)

    def find_problems(self, batch: Batch) -> list[tuple[int, str]]:
        """Return a document index and a message for each document in an unsupported language."""
        return list_language_problems(batch)


def _merge_matches(stage_matches: Sequence[Matches], stop_words: Collection[str]) -> Matches:
    """Concatenate matches whose `names` are Arrow arrays, in text order and without stop words."""
    starts, ends, codes, name_arrays = zip(*stage_matches, strict=True)
    code_offsets = np.cumsum([0, *map(len, name_arrays[:-1])])
    code = np.concatenate([code + offset for code, offset in zip(codes, code_offsets, strict=True)])
    start, end, names = np.concatenate(starts), np.concatenate(ends), pa.concat_arrays(name_arrays)
    is_stop_word = pc.is_in(names, pa.array(_AUXILIARIES)).to_numpy(False)
    if stop_words:
        values = pc.replace_substring_regex(names, "^[a-z]+:", "", max_replacements=1)
        is_stop_word |= pc.is_in(values, pa.array(stop_words)).to_numpy(False)
    order = np.argsort(start, kind="stable")
    order = order[~is_stop_word[code[order]]]
    return Matches(start[order], end[order], code[order], names.to_pylist())
