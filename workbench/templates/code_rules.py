"""Applying a template's coding rules to the frames that it produced."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from workbench.core.arrays import NO_INDEX
from workbench.core.frames import COLUMNS, Frames
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.search.codes import match_codes, parse_codes

#: The `extractor` of a code in `Corpus.attributes`.
CODE_EXTRACTOR = "codes"


def add_code_attributes(frames: Frames, codes: Mapping[str, str]) -> Frames:
    """Return `frames` with a ``code:`` attribute, without offsets, on each matching observation."""
    corpus = IndexedCorpus(frames)
    rows, names = match_codes(corpus, parse_codes(codes))
    code_rows = pd.DataFrame(
        {
            "resource": corpus.index.resource_rows[rows],
            "segment": corpus.index.segments[rows],
            "attribute": names,
            **dict.fromkeys(("text_id", "start", "length"), NO_INDEX),
            "extractor": CODE_EXTRACTOR,
        }
    )
    attributes = pd.concat([frames.attributes, code_rows]).astype(COLUMNS["attributes"])
    attributes = attributes.sort_values(["resource", "segment"], kind="stable", ignore_index=True)
    return replace(frames, attributes=attributes)
