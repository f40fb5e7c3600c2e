"""The state that every query works on."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.core.arrays import BoolArray, IntArray
from workbench.core.frames import Frames
from workbench.index.corpus_index import CorpusIndex
from workbench.index.frame_store import FrameStore, InMemoryFrameStore
from workbench.index.incidence import Incidence
from workbench.index.incidence_builder import build_incidence
from workbench.index.index_builder import build_corpus_index
from workbench.index.row_mapping import RowMapping
from workbench.index.vocabulary import Vocabulary


class AssignedAttributes(NamedTuple):
    """Attributes that were added to observations of the index, and are in no frame."""

    observations: IntArray
    codes: IntArray


class IndexedCorpus:
    """An index with the store of its texts. `Corpus` is this, with the queries as its methods.

    Counting uses `incidence` and `vocabulary`. Text is read in batches, through
    `index.text_access` and `index.frame_access`; `index.derivation` makes modified copies.

    Parameters
    ----------
    frames
        The frames, or a store that reads them on demand.
    index
        The index of `frames`. By default it is built, which reads them all.
    incidence
        The result of ``build_incidence(index)``, if it is cached.
    """

    def __init__(
        self,
        frames: Frames | FrameStore,
        index: CorpusIndex | None = None,
        incidence: Incidence | None = None,
    ) -> None:
        self.frame_store = InMemoryFrameStore(frames) if isinstance(frames, Frames) else frames
        self.index = build_corpus_index(self.frames) if index is None else index
        self.incidence = build_incidence(self.index) if incidence is None else incidence
        self.vocabulary = Vocabulary(self.index.names)
        self.row_mapping = RowMapping.from_index(self.index)
        self.assigned_attributes = AssignedAttributes(np.empty(0, np.int32), np.empty(0, np.int32))
        #: The names and rules of the codes, by which their matches are found again in the text.
        self.code_rules: Mapping[str, str] = {}
        self.steps: tuple[str, ...] = ()
        self.notes: tuple[str, ...] = ()

    @property
    def unit(self) -> str:
        """What one observation is: a ``"segment"``, ``"paragraph"`` or ``"resource"``."""
        return self.row_mapping.unit

    @property
    def resource_table(self) -> pd.DataFrame:
        """All resources of the ingested corpus, by resource row. Do not modify it."""
        return self.frame_store.resources

    @property
    def resource_mask(self) -> BoolArray:
        """The rows of `resource_table` that this corpus lists."""
        return self.row_mapping.resource_mask

    @property
    def frames(self) -> Frames:
        """All frames of the ingested corpus, read into memory at once."""
        return self.frame_store.read_frames(np.arange(len(self.resource_table)))
