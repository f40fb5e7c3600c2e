"""Converting POSIX permissions and ACLs to permission checks."""

import errno
import os
import struct
from collections.abc import Iterable
from functools import cache
from pathlib import Path
lazy import grp
lazy import pwd

from workbench.workspace.access_control import PermissionCheck

#: Windows ACLs are not read, and the mode that `os.stat` reports there admits everybody.
HAS_POSIX_PERMISSIONS = os.name == "posix"

READ_PERMISSION, SEARCH_PERMISSION = 4, 1

# The entry tags of a POSIX ACL, as Linux stores it.
_NAMED_USER_TAG, _OWNING_GROUP_TAG, _NAMED_GROUP_TAG = 2, 4, 8

type PermissionChecks = tuple[PermissionCheck, ...]


def read_permission_checks(path: str | Path, permission: int) -> PermissionChecks:
    """Return the check for `permission` on `path`, or no check if everybody has it.

    Where permissions cannot be read, the check admits nobody.
    """
    if not HAS_POSIX_PERMISSIONS:
        return ((),)
    status = os.stat(path)
    acl = _read_posix_acl(path)
    return _build_checks(status.st_mode, status.st_uid, status.st_gid, acl, permission)


def read_ancestor_checks(path: Path) -> PermissionChecks:
    """Return the checks for traversing every ancestor of the resolved `path`."""
    return tuple(
        check
        for ancestor in path.parents
        for check in read_permission_checks(ancestor, SEARCH_PERMISSION)
    )


def _read_posix_acl(path: str | Path) -> bytes:
    if not hasattr(os, "getxattr"):
        return b""
    try:
        return os.getxattr(path, "system.posix_acl_access")
    except OSError as error:
        if error.errno in (errno.ENODATA, errno.ENOTSUP, errno.ENOSYS):
            return b""
        raise


@cache
def _build_checks(
    mode: int, owner_id: int, group_id: int, acl: bytes, permission: int
) -> PermissionChecks:
    # With an ACL, the mode's group bits are a mask on the named users and on all groups.
    mask = mode >> 3
    entries = list(struct.iter_unpack("<HHI", acl[4:])) or [(_OWNING_GROUP_TAG, 0o7, 0)]
    user_bits, group_bits = [(owner_id, mode >> 6)], []
    for tag, bits, entry_id in entries:
        if tag == _NAMED_USER_TAG:
            user_bits.append((entry_id, bits & mask))
        elif tag in (_OWNING_GROUP_TAG, _NAMED_GROUP_TAG):
            group_bits.append((entry_id if tag == _NAMED_GROUP_TAG else group_id, bits & mask))
    # One group with the permission is enough, so those groups come first.
    group_bits.sort(key=lambda entry: not entry[1] & permission)
    check = (
        *_build_entries("user", user_bits, permission),
        *_build_entries("group", group_bits, permission),
        ("*", bool(mode & permission)),
    )
    return () if all(is_allowed for _, is_allowed in check) else (check,)


def _build_entries(
    kind: str, id_bits: Iterable[tuple[int, int]], permission: int
) -> PermissionCheck:
    return tuple(
        (f"{kind}:{name}", bool(bits & permission))
        for numeric_id, bits in id_bits
        for name in _list_principal_names(kind, numeric_id)
    )


def _list_principal_names(kind: str, numeric_id: int) -> list[str]:
    try:
        return [(pwd.getpwuid if kind == "user" else grp.getgrgid)(numeric_id)[0], str(numeric_id)]
    except KeyError:
        return [str(numeric_id)]
