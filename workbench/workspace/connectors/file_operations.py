"""Reading, moving and deleting source files, so that a crash or another writer loses nothing."""

import filecmp
import itertools
import os
import re
import shutil
import signal
import stat
import sys
from pathlib import Path
lazy import fcntl

from workbench.core.atomic_files import fsync_path
from workbench.workspace.connectors.base import ItemNotReadyError


def read_closed_file(path: str | Path) -> bytes:
    """Read a file. On Linux, raise `ItemNotReadyError` if a program has it open for writing."""
    with open(path, "rb", buffering=0) as file:
        if sys.platform == "linux":
            try:
                # A writer that opens the file during the lease sends a signal, fatal by default.
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            except OSError as error:  # Other errors mean that another user owns the file.
                if isinstance(error, BlockingIOError) and not _is_on_network_share(file.fileno()):
                    raise ItemNotReadyError("A program has it open for writing.") from error
        return file.readall()


def link_without_replacing(source_path: Path, target_path: Path) -> Path:
    """Link or copy a file to `target_path`, or else to ``target (2)``, and return the path used.

    An existing file with the same content is reused, so the call can be repeated after a crash.
    """
    numbered_paths = (
        target_path.with_stem(f"{target_path.stem} ({n})") for n in itertools.count(2)
    )
    for path in itertools.chain([target_path], numbered_paths):
        try:
            _link_or_copy(source_path, path)
        except FileExistsError:
            if path.is_symlink() or not filecmp.cmp(source_path, path, shallow=False):
                continue
        break
    fsync_path(path.parent)
    return path


def mirror_directory(source_directory: Path, target_directory: Path) -> None:
    """Create `target_directory` and its parents, none more permissive than its counterpart."""
    if not target_directory.is_dir():
        mirror_directory(source_directory.parent, target_directory.parent)
        target_directory.mkdir(source_directory.stat().st_mode & 0o777 | 0o700)
        fsync_path(target_directory.parent)


def delete_file(path: Path, linked_path: Path | None = None) -> None:
    """Delete `path` if it exists, even if it is read-only, which prevents that on Windows.

    `linked_path` may be a hard link to the same file. It keeps its mode.
    """
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & stat.S_IWUSR:
            raise
        is_linked = linked_path is not None and linked_path.exists() and linked_path.samefile(path)
        path.chmod(mode | stat.S_IWUSR)
        try:
            path.unlink()
        finally:
            if path.exists():
                path.chmod(mode)
            elif linked_path and is_linked:
                linked_path.chmod(mode)


def _link_or_copy(source_path: Path, target_path: Path) -> None:
    if os.path.lexists(target_path):
        raise FileExistsError
    try:
        os.link(source_path, target_path)  # Unlike a rename, this fails if the name now exists.
    except FileExistsError:
        raise
    except OSError:  # The target is on another device, or on one without hard links.
        temporary_path = target_path.with_name(f"{source_path.name}.copy")
        try:
            delete_file(temporary_path)
            temporary_path.touch(0o600)
            shutil.copyfile(source_path, temporary_path)
            fsync_path(temporary_path)  # Windows cannot flush it once it is read-only.
            shutil.copystat(source_path, temporary_path)
            if os.path.lexists(target_path):
                raise FileExistsError from None
            os.rename(temporary_path, target_path)
        finally:
            delete_file(temporary_path)


def _is_on_network_share(descriptor: int) -> bool:
    """Return whether the file system denies leases even if no program is writing."""
    device = os.fstat(descriptor).st_dev
    mount_pattern = rf" {os.major(device)}:{os.minor(device)} .* - (nfs|cifs|smb)"
    return bool(re.search(mount_pattern.encode(), Path("/proc/self/mountinfo").read_bytes()))
