"""Private automatic copies of a widget's state, which the next run offers to restore."""

import hashlib
import json
import os
import time
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import platformdirs

from workbench.core.atomic_files import write_atomic
from workbench.corpus import Corpus

MAX_DRAFT_COUNT = 20


class Draft(NamedTuple):
    """The serialized state that one run of a widget left behind."""

    draft_id: str
    modified_time: datetime
    content: bytes


class DraftStore:
    """The drafts saved under `draft_key`, readable only by the current user.

    Each instance writes a file of its own, so that a click in a new widget never replaces a draft
    that has not been restored yet.
    """

    def __init__(self, draft_key: str) -> None:
        digest = hashlib.sha256(draft_key.encode(errors="backslashreplace")).hexdigest()
        self.directory = get_draft_root() / digest[:32]
        self.draft_id = f"{time.time_ns()}-{os.getpid()}"

    def load_drafts(self) -> list[Draft]:
        """Return the drafts of other runs, newest first."""
        drafts = []
        for path in self._list_paths():
            try:
                modified_time = datetime.fromtimestamp(path.stat().st_mtime)
                drafts.append(Draft(path.stem, modified_time, path.read_bytes()))
            except OSError:
                continue  # Another kernel has restored or discarded it.
        return drafts

    def save_draft(self, content: bytes) -> None:
        """Replace this run's draft, and delete the oldest beyond `MAX_DRAFT_COUNT`."""
        self.directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.directory.mkdir(mode=0o700, exist_ok=True)
        write_atomic(self.directory / f"{self.draft_id}.json", content, mode=0o600)
        for path in self._list_paths()[MAX_DRAFT_COUNT - 1 :]:
            path.unlink(missing_ok=True)

    def delete_draft(self, draft_id: str) -> None:
        """Delete the draft `draft_id`, if it exists."""
        (self.directory / f"{draft_id}.json").unlink(missing_ok=True)

    def _list_paths(self) -> list[Path]:
        paths = (path for path in self.directory.glob("*.json") if path.stem != self.draft_id)
        return sorted(paths, reverse=True)


def get_draft_root() -> Path:
    """Return the directory of all drafts, which is outside any project or notebook."""
    return platformdirs.user_state_path("association-workbench", appauthor=False) / "drafts"


def build_draft_key(widget_name: str, corpus: Corpus) -> str:
    """Identify a collection across runs, even if its directory has gained or lost files.

    The key consists of the working directory and the common path of the sources. Documents that
    were built in memory have no source, so the smallest resource id stands in for it.
    """
    resources = corpus.resources
    sources = resources["source"].dropna()
    if len(sources):
        part_pairs = zip(Path(sources.min()).parts, Path(sources.max()).parts, strict=False)
        location = [first_part for first_part, last_part in part_pairs if first_part == last_part]
    else:
        location = [str(resources["resource"].min())]
    return json.dumps([widget_name, os.getcwd(), location])
