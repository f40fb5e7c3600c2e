"""The interface through which a corpus reads its texts and offsets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import pandas as pd

from workbench.core.arrays import IntArray
from workbench.core.frames import Frames

TABLE_NAMES = ("segments", "texts", "attributes")


class FrameStore(Protocol):
    """The frames behind a corpus, which may be on disk and larger than memory."""

    @property
    def resources(self) -> pd.DataFrame:
        """The complete `Frames.resources` table."""

    def read_frames(
        self, resource_rows: IntArray, table_names: Sequence[str] = TABLE_NAMES
    ) -> Frames:
        """Return what `Frames.take_resources` does, for ascending and distinct `resource_rows`.

        A table that is not in `table_names` may be left empty.
        """


class InMemoryFrameStore:
    """The `FrameStore` of frames that are in memory."""

    def __init__(self, frames: Frames) -> None:
        self.resources = frames.resources
        self._frames = frames

    def read_frames(
        self, resource_rows: IntArray, table_names: Sequence[str] = TABLE_NAMES
    ) -> Frames:
        """Return the frames of `resource_rows`, with at least the tables in `table_names`."""
        empty_tables = {
            name: getattr(self._frames, name)[:0]
            for name in ("segments", "attributes")
            if name not in table_names
        }
        return replace(self._frames, **empty_tables).take_resources(resource_rows)
