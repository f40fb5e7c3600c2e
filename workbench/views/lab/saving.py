"""Tracking the lab's template file, so that saving never discards a change made elsewhere."""

import hashlib
import os
import re
from pathlib import Path

from workbench.readers import decode_text
from workbench.templates.builtin import TEMPLATES
from workbench.templates.template import Template
from workbench.views.lab.snapshots import encode_template
from workbench.views.lab.state import FileState

DEFAULT_FILE_NAME = "my-template.toml"


def hash_text(text: str) -> str:
    """Return a hash of `text` that ignores the style of its line endings."""
    return hashlib.sha256(text.replace("\r\n", "\n").encode(errors="replace")).hexdigest()


def create_file_state(template: Template) -> FileState:
    """Return the file that `template` was loaded from, or else a file name that suits it."""
    if origin := template.origin:
        path = origin.path
        return FileState(
            path=str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path),
            content_hashes={_resolve_path(path): hash_text(origin.text)},
        )
    stem = re.sub(r"\W+", "-", template.name.lower()).strip("-")
    is_named = stem and template.name not in TEMPLATES
    return FileState(path=f"{stem}.toml" if is_named else DEFAULT_FILE_NAME)


def describe_conflict(file: FileState, path: str, protects_unknown_file: bool) -> str | None:
    """Return why writing `path` would lose content that the lab has not seen, or None."""
    resolved_path = _resolve_path(path)
    if not os.path.isfile(resolved_path):
        return None
    if resolved_path not in file.content_hashes:
        return f"{path} already exists." if protects_unknown_file else None
    if _hash_file(path) != file.content_hashes[resolved_path]:
        return f"{path} has changed on disk since the lab last read or saved it."
    return None


def save_template(template: Template, file: FileState, path: str) -> tuple[Template, FileState]:
    """Write `template` to `path`, and return it with the new file state.

    A template that still has the name of a built-in one is named after the file.
    """
    if template.name in TEMPLATES and template != TEMPLATES[template.name]:
        template = template.derive(Path(path).stem)
    template.save(path)
    return template, FileState(
        path=path,
        content_hashes=file.content_hashes | {_resolve_path(path): _hash_file(path)},
        snapshot_hash=hash_text(encode_template(template)),
    )


def _resolve_path(path: str | Path) -> str:
    return str(Path(path).expanduser().resolve())


def _hash_file(path: str) -> str:
    return hash_text(decode_text(Path(path).expanduser().read_bytes()))
