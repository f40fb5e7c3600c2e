"""Resolving the paths and code references in ``workbench.toml``."""

import importlib
import runpy
from pathlib import Path
from typing import Any

from workbench.core.errors import WorkbenchError


def resolve_path(base_directory: Path, path: str) -> Path:
    """Return the real absolute form of `path`, which may be relative or start with ``~``."""
    return (base_directory / Path(path).expanduser()).resolve()


def is_template_path(template: str) -> bool:
    """Return whether `template` is a file's path, as opposed to a built-in template's name."""
    return bool(Path(template).suffix)


def find_script_path(base_directory: Path, reference: str | None) -> Path | None:
    """Return the file that ``"file.py:name"`` refers to, or None for any other `reference`."""
    module = (reference or "").rpartition(":")[0]
    return resolve_path(base_directory, module) if module.endswith(".py") else None


def load_reference(base_directory: Path, reference: str) -> Any:
    """Import and return the object at ``"file.py:name"`` or ``"package.module:name"``."""
    module, _, name = reference.rpartition(":")
    if not module:
        raise WorkbenchError(f"Write {reference!r} as 'file.py:name' or 'package.module:name'.")
    try:
        if script_path := find_script_path(base_directory, reference):
            return runpy.run_path(str(script_path))[name]
        return getattr(importlib.import_module(module), name)
    except Exception as error:
        raise WorkbenchError(f"{reference!r} cannot be loaded: {error!r}") from error
