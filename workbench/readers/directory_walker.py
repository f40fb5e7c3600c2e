"""Listing the files under a directory, for `ingest` and for workspaces."""

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from workbench.core.document import WORKSPACE_FILE
from workbench.core.errors import WorkbenchError

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}
#: The suffixes of incomplete downloads, and of the backups and swap files of editors.
_TEMPORARY_SUFFIXES = (
    *(".part", ".partial", ".filepart", ".crdownload", ".crswap"),
    *(".tmp", "~", ".bak", "___jb_tmp___", "___jb_old___"),
)
#: A workspace's own entries. Its store holds copies of documents, which access lists protect.
_WORKSPACE_NAMES = (WORKSPACE_FILE, "store")
_MAILDIR_INTERNAL_NAME = re.compile(r"tmp|subscriptions|maildir(folder|size)|(dovecot|courier).*")

type EntryFilter = Callable[[str, os.DirEntry[str]], bool]


class WalkEntry(NamedTuple):
    """A file, or with `error` a file or directory that could not be examined.

    `relative_path` is separated by ``/`` and escaped by `escape_file_name`.
    """

    relative_path: str
    entry: os.DirEntry[str]
    error: OSError | WorkbenchError | None = None


class _Directory(NamedTuple):
    prefix: str
    #: The resolved paths of this directory and of those above it in the walk, outermost first.
    real_paths: tuple[str, ...]
    entries: Iterator[os.DirEntry[str]]


def walk_directory(
    root: str | os.PathLike[str], accept_entry: EntryFilter | None = None
) -> Iterator[WalkEntry]:
    """Yield the files under `root`, depth first, in the file system's order.

    Hidden and temporary entries, a workspace's own entries and cyclic links are skipped. Cycles
    are detected by path, because WebDAV and sshfs drives report the inode 0 for every directory.

    Parameters
    ----------
    accept_entry
        Called with the relative path and the entry of each file and directory. If it returns
        False, the entry is skipped with everything under it. An `OSError` or `WorkbenchError`
        that it raises becomes the entry's `error`.

    Raises
    ------
    OSError
        If `root` cannot be listed.
    """
    stack = [_Directory("", (os.path.realpath(root),), _list_entries(root))]
    while stack:
        prefix, real_paths, entries = stack[-1]
        for entry in entries:
            relative_path = prefix + escape_file_name(entry.name)
            try:
                real_path = _resolve_directory(entry, real_paths[-1]) if entry.is_dir() else None
                if real_path in real_paths:
                    continue
                if accept_entry and not accept_entry(relative_path, entry):
                    continue
                if real_path:
                    children = _list_entries(entry.path)
                    stack.append(
                        _Directory(f"{relative_path}/", (*real_paths, real_path), children)
                    )
                    break
            except (OSError, WorkbenchError) as error:
                # An entry that was deleted during the walk is no error, but a broken link is.
                if not isinstance(error, FileNotFoundError) or os.path.lexists(entry.path):
                    yield WalkEntry(relative_path, entry, error)
            else:
                yield WalkEntry(relative_path, entry)
        else:
            stack.pop()


def is_hidden(name: str) -> bool:
    """Return whether `name` is a hidden file, an Office lock file or a system file.

    >>> [is_hidden(name) for name in (".git", "~$report.docx", "Thumbs.db", "report.docx")]
    [True, True, True, False]
    """
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_NAMES


def is_temporary(name: str) -> bool:
    """Return whether `name` is an incomplete download, or an editor's backup or autosave file.

    >>> [is_temporary(name) for name in ("a.txt.bak", "a.pdf.part", "#a.txt#", "a.txt")]
    [True, True, True, False]
    """
    return name.lower().endswith(_TEMPORARY_SUFFIXES) or name[:1] == "#" == name[-1:]


def escape_file_name(name: str) -> str:
    """Return `name` with backslash escapes for bytes that are not UTF-8."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


def _list_entries(path: str | os.PathLike[str]) -> Iterator[os.DirEntry[str]]:
    with os.scandir(path) as iterator:
        entries = {entry.name: entry for entry in iterator}
    skipped_names = {name for name in entries if is_hidden(name) or is_temporary(name)}
    if WORKSPACE_FILE in entries:
        skipped_names.update(_WORKSPACE_NAMES)
    if "cur" in entries and "new" in entries:  # A Maildir, whose mailboxes are named like .Sent.
        skipped_names = {
            name for name in skipped_names if not os.path.isdir(os.path.join(path, name, "cur"))
        }
        skipped_names.update(filter(_MAILDIR_INTERNAL_NAME.fullmatch, entries))
    return (entry for name, entry in entries.items() if name not in skipped_names)


def _resolve_directory(entry: os.DirEntry[str], parent_real_path: str) -> str:
    if entry.is_symlink() or entry.is_junction():
        return os.path.realpath(entry.path)
    return os.path.join(parent_real_path, entry.name)
