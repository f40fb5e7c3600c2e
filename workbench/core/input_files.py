"""The files that this process has ingested, which writers refuse to overwrite.

The record belongs to the process because a frame passed to `to_csv` does not know its corpus.
"""

import os
from collections.abc import Callable, Iterable
from functools import cache

from workbench.core.errors import WorkbenchError

type PathLike = str | os.PathLike[str]

# Keys are resolved paths, case-folded so that they match on case-insensitive file systems too.
_input_paths: dict[str, set[str]] = {}
_namelist_paths: set[str] = set()
_input_providers: dict[str, Callable[[], Iterable[PathLike]]] = {}


def register_input_files(paths: Iterable[PathLike], *, is_namelist: bool = False) -> None:
    """Record that a corpus was read from `paths`."""
    resolve_directory = cache(os.path.realpath)
    for path in paths:
        if os.path.islink(path):
            resolved_path = os.path.realpath(path)
        else:
            directory, name = os.path.split(path)
            resolved_path = os.path.join(resolve_directory(directory), name)
        _input_paths.setdefault(resolved_path.casefold(), set()).add(resolved_path)
        if is_namelist:
            _namelist_paths.add(resolved_path)


def register_input_provider(key: str, get_paths: Callable[[], Iterable[PathLike]]) -> None:
    """Record inputs that are costly to list. `get_paths` runs only before a file is replaced."""
    _input_providers[key] = get_paths


def validate_output_path(path: PathLike, *, is_namelist: bool = False) -> None:
    """Raise `WorkbenchError` if `path` is a registered input that still exists.

    With `is_namelist`, the output is a namelist, and may replace the one that it was edited from.
    """
    if not os.path.exists(path):
        return
    while _input_providers:
        register_input_files(_input_providers.popitem()[1]())
    for input_path in _input_paths.get(os.path.realpath(path).casefold(), ()):
        if is_namelist and input_path in _namelist_paths:
            continue
        if os.path.exists(input_path) and os.path.samefile(input_path, path):
            raise WorkbenchError(
                f"Writing {os.fspath(path)!r} would overwrite the input of a corpus. "
                "Choose another path, or delete that file first."
            )
