"""``settings.json``, which records the options of an export and the files that it wrote."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

MANIFEST_NAME = "settings.json"


def write_manifest(directory: Path, settings: Mapping[str, Any], file_names: Iterable[str]) -> None:
    """Write `settings` into `directory`, with the SHA-256 digest of each of `file_names`."""
    digests = {name: _compute_digest(directory / name) for name in file_names}
    text = json.dumps({**settings, "sha256": digests}, indent=2, ensure_ascii=False)
    (directory / MANIFEST_NAME).write_text(text + "\n", "utf-8", errors="replace")


def list_exported_files(directory: Path) -> set[str]:
    """Return the names of the files that an earlier export wrote, except those edited since."""
    try:
        manifest = json.loads((directory / MANIFEST_NAME).read_bytes())
    except FileNotFoundError, ValueError:
        return set()
    match manifest:
        case {"observations": _, "sha256": dict(digests)}:
            pass
        case {"observations": _, "rows": dict(row_counts)}:  # Version 0.1 records no digests.
            digests = dict.fromkeys([*row_counts, "graph.graphml", "graph.gexf"])
            digests |= {} if "template_not_saved" in manifest else {"template.toml": None}
        case _:
            return set()
    # Listing the directory, not the manifest, means that a name such as "../a" matches nothing.
    return {MANIFEST_NAME} | {
        path.name
        for path in directory.iterdir()
        if path.name in digests
        and path.is_file()
        and (digests[path.name] is None or digests[path.name] == _compute_digest(path))
    }


def _compute_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
