"""Atomic file writes: after any failure, either the old file or the whole new one exists."""

import os
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform == "darwin":
    import fcntl


@contextmanager
def open_atomic(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` when the block exits without an exception.

    A symbolic link is followed, and an existing file keeps its permissions and, where allowed,
    its owner. A device or pipe such as ``/dev/stdout`` is written directly. A new file is durable
    only after `fsync_path` on it and on its directory.

    Parameters
    ----------
    path
        The file to create or replace. Its directory must exist.
    mode
        The permission bits of a new file, before the umask.
    """
    old_status = path.stat() if path.exists() else None
    if old_status and not stat.S_ISREG(old_status.st_mode):
        with path.open("wb") as stream:
            yield stream
        return
    if old_status:
        # A rename ignores the file's own permissions, so check that it is not read-only.
        os.close(os.open(path, os.O_WRONLY))
    target_path = path.resolve()
    temporary_path = target_path.with_name(f".{secrets.token_hex(8)}.tmp")
    creation_mode = 0o600 if old_status else mode
    try:
        with open(
            temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, creation_mode)
        ) as stream:
            yield stream
        if old_status:
            fsync_path(temporary_path)  # Otherwise a power failure could lose both versions.
            copy_permissions(old_status, temporary_path)
        os.replace(temporary_path, target_path)
    except BaseException as error:
        temporary_path.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.errno:
            error.filename = os.fspath(path)
        raise


def write_atomic(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Write `content` to `path` through `open_atomic`."""
    with open_atomic(path, mode) as stream:
        stream.write(content)


@contextmanager
def replace_files(directory: Path, old_names: Collection[str]) -> Iterator[Path]:
    """Yield a staging directory whose files replace `old_names` in `directory`, all or none.

    The old files are moved aside before any new one is moved in, and are restored if a rename
    fails or is interrupted. So `directory` never contains a mixture of both, and a process killed
    between the renames leaves the remainder of each set in a hidden subdirectory.
    """
    transaction_directory = Path(tempfile.mkdtemp(prefix=".", suffix=".tmp", dir=directory))
    staging_directory = transaction_directory / "new"
    backup_directory = transaction_directory / "old"
    renames: list[tuple[Path, Path]] = []
    try:
        staging_directory.mkdir()
        backup_directory.mkdir()
        yield staging_directory
        new_paths = sorted(staging_directory.iterdir())
        for path in new_paths:
            if path.name in old_names:
                fsync_path(path)
                copy_permissions((directory / path.name).stat(), path)
        planned_renames = [(directory / name, backup_directory / name) for name in old_names]
        planned_renames += [(path, directory / path.name) for path in new_paths]
        for source_path, target_path in planned_renames:
            renames.append((source_path, target_path))
            os.replace(source_path, target_path)
    except BaseException:
        for source_path, target_path in reversed(renames):
            if not os.path.lexists(source_path) and os.path.lexists(target_path):
                os.replace(target_path, source_path)
        shutil.rmtree(transaction_directory)  # Not reached, so kept, if restoring fails.
        raise
    shutil.rmtree(transaction_directory)


def copy_permissions(source_status: os.stat_result, path: Path) -> None:
    """Apply the owner, group and permission bits of `source_status` to `path`.

    If the group cannot be set, its bits are cleared, so that no other group gains access.
    """
    mode = stat.S_IMODE(source_status.st_mode)
    status = path.stat()
    if (status.st_uid, status.st_gid) != (source_status.st_uid, source_status.st_gid):
        try:
            os.chown(path, source_status.st_uid if os.geteuid() == 0 else -1, source_status.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG
    if stat.S_IMODE(status.st_mode) != mode:  # FAT and some network drives refuse any chmod.
        path.chmod(mode)


def fsync_path(path: Path) -> None:
    """Flush a file's content, or a directory's entries, to the storage device."""
    is_posix = os.name == "posix"
    if not is_posix and not path.is_file():
        return  # Windows cannot flush a directory, and flushes a file only if it is open to write.
    descriptor = os.open(path, os.O_RDONLY if is_posix else os.O_RDWR)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":
            # On macOS, fsync stops at the drive's cache. Network file systems lack F_FULLFSYNC.
            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
