"""Resolving the paths and glob patterns given to `ingest` to input files."""

import glob
import itertools
import os
import re
from collections.abc import Iterable
from pathlib import Path

from workbench.core.document import WORKSPACE_FILE
from workbench.core.errors import WorkbenchError
from workbench.core.validation import as_list
from workbench.readers.directory_walker import (
    escape_file_name,
    is_hidden,
    is_temporary,
    walk_directory,
)
from workbench.readers.input_file import InputFile
from workbench.readers.options import PathLike

_WILDCARD = re.compile(r"[*?[]")


def find_files(paths: PathLike | Iterable[PathLike]) -> list[InputFile]:
    """Return the files that some paths and glob patterns select, each once.

    An id is the path relative to the deepest directory that contains all of `paths`, so it depends
    neither on the working directory nor on which files exist. Hidden and temporary files are
    skipped unless they are named explicitly.

    Raises
    ------
    WorkbenchError
        If a path does not exist or selects no file.
    """
    listings = [_list_files(os.path.expanduser(path)) for path in as_list(paths)]
    root_parts = [Path(os.path.abspath(root)).parts for root, _ in listings]
    levels = zip(*root_parts, strict=False)
    common_depth = len(list(itertools.takewhile(lambda names: len(set(names)) == 1, levels)))
    files: dict[str, InputFile] = {}
    for parts, (root, relative_paths) in zip(root_parts, listings, strict=True):
        prefix = "".join(f"{part}/" for part in parts[common_depth:])
        for relative_path in relative_paths:
            source = os.path.join(root, relative_path)
            id = escape_file_name(prefix + relative_path.replace(os.sep, "/"))
            files.setdefault(id, InputFile(id, escape_file_name(source), Path(source)))
    return list(files.values())


def _list_files(path: str) -> tuple[str, list[str]]:
    """Return a root directory, and the relative paths of the files that `path` selects."""
    if os.path.isdir(path):
        root, relative_paths = path, _list_directory(path, "")
    elif os.path.exists(path):
        root, name = os.path.split(path)
        return root, [name]
    elif "\n" in path or len(path) > 1000:
        raise WorkbenchError(
            f"{path[:40]!r}... is no path. To read a text, pass [Document('an id', text)]."
        )
    elif _WILDCARD.search(path):
        root, relative_paths = _expand_pattern(path)
    else:
        raise WorkbenchError(f"There is no file or directory {path!r} (relative to {os.getcwd()}).")
    if not relative_paths and os.path.exists(os.path.join(path, WORKSPACE_FILE)):
        raise WorkbenchError(f"{path!r} is a workspace. Open it with Workspace({path!r}).corpus().")
    if not relative_paths:
        raise WorkbenchError(f"There are no files in {path!r}.")
    return root, sorted(set(relative_paths))


def _expand_pattern(pattern: str) -> tuple[str, list[str]]:
    root = pattern
    while _WILDCARD.search(root) and not os.path.isdir(root):
        root = os.path.dirname(root)
    matches = glob.glob(pattern[len(root) :].lstrip("/\\"), root_dir=root or None, recursive=True)
    relative_paths = []
    for match in map(os.path.normpath, matches):
        names = match.split(os.sep)
        if any(map(is_hidden, names)) or (is_temporary(names[-1]) and not is_temporary(pattern)):
            continue
        is_directory = os.path.isdir(os.path.join(root, match))
        relative_paths += _list_directory(root, match) if is_directory else [match]
    return root, relative_paths


def _list_directory(root: str, relative_path: str) -> list[str]:
    # An unreadable directory is listed like a file, so that reading it reports a problem.
    path = os.path.join(root, relative_path)
    try:
        return [
            os.path.join(relative_path, file.entry.path[len(path) :].lstrip(os.sep))
            for file in walk_directory(path)
        ]
    except OSError:
        return [relative_path]
