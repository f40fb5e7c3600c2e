"""Renaming of negated matches: ``verb:wear`` to ``verb:not wear``."""

from collections.abc import Sequence

import numpy as np

from workbench.core.arrays import NO_INDEX, IntArray
from workbench.core.attribute_names import join_attribute_name, split_attribute_name
from workbench.extractors.base import Matches
from workbench.extractors.keywords import WordNetExtractor
from workbench.extractors.namelist.extractor import NamelistExtractor
from workbench.extractors.spacy_extractor import SpacyExtractor
from workbench.nlp.batch import Batch
from workbench.nlp.negation import find_negations

_KEYWORD_EXTRACTORS = WordNetExtractor.name, SpacyExtractor.name
_PREFIX_BY_CATEGORY = {"verb": "not ", "adjective": "not ", "noun": "no ", "unknown": "no "}
#: The prefix of a negated namelist entry's value, whatever its category.
NAMELIST_PREFIX = "no "


def negate_matches(
    batch: Batch, extractor_matches: Sequence[tuple[str, Matches]]
) -> list[tuple[str, Matches]]:
    """Prefix the value of each keyword and namelist match that contains a negated head.

    Parameters
    ----------
    batch
        The annotated texts.
    extractor_matches
        The name and the matches, in text order, of each extractor.

    Returns
    -------
    list of (str, Matches)
        The same spans, in the same order.
    """
    cues, heads = find_negations(batch)
    cue_start, cue_end = batch.tokens.start[cues], batch.tokens.end[cues]
    # A cue inside a longer match is part of a name or term, such as "no fly zone".
    is_active = np.ones(len(cues), bool)
    for _, matches in extractor_matches:
        rows = _find_containing_rows(matches, cue_start)
        match_lengths = np.append(matches.end - matches.start, 0)[rows]
        is_active &= match_lengths <= cue_end - cue_start
    head_offsets = batch.tokens.start[heads[is_active]]
    return [
        (name, _prefix_values(matches, head_offsets, name))
        if name in (NamelistExtractor.name, *_KEYWORD_EXTRACTORS)
        else (name, matches)
        for name, matches in extractor_matches
    ]


def _find_containing_rows(matches: Matches, offsets: IntArray) -> IntArray:
    """Return the row of the match that contains each of `offsets`, or `NO_INDEX`."""
    rows = np.searchsorted(matches.start, offsets, "right") - 1
    return np.where(offsets < np.append(matches.end, 0)[rows], rows, NO_INDEX)


def _prefix_values(matches: Matches, head_offsets: IntArray, extractor_name: str) -> Matches:
    """Return `matches` with a new name for those that contain one of `head_offsets`."""
    rows = _find_containing_rows(matches, head_offsets)
    rows = rows[rows != NO_INDEX]
    old_codes, inverse = np.unique(matches.code[rows], return_inverse=True)
    negated_names = []
    for old_code in old_codes.tolist():
        category, value = split_attribute_name(matches.names[old_code])
        is_namelist = extractor_name == NamelistExtractor.name
        prefix = NAMELIST_PREFIX if is_namelist else _PREFIX_BY_CATEGORY.get(category, "")
        negated_names.append(join_attribute_name(category, prefix + value))
    code = matches.code.astype(np.intp)
    code[rows] = len(matches.names) + inverse
    return matches._replace(code=code, names=[*matches.names, *negated_names])
