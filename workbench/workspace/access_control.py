"""Access control lists: their stored form, and checking a user against them.

An access control list (ACL) is a sequence of permission checks, all of which must pass: a file has
one for itself and one for each ancestor directory. A check is a sequence of
``(principal, is_allowed)`` entries, of which the first that applies to the user decides.
"""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from workbench.core.validation import as_list

type PermissionCheck = tuple[tuple[str, bool], ...]
#: Returns whether a stored ACL admits one particular user.
type AccessPredicate = Callable[[str | None], bool]

#: The stored ACL that admits nobody: one check without entries.
DENY_ALL_JSON = "[[]]"


class AccessControlList(tuple[PermissionCheck, ...]):
    """`Item.readers` for a connector that needs more than a list of principals."""


def encode_acl(readers: Any) -> str | None:
    """Return `Item.readers` as the catalog stores it: JSON, or None for everybody.

    >>> encode_acl("ann; group:legal")
    '[[["group:ann", true], ["group:legal", true], ["user:ann", true]]]'
    """
    if readers is None:
        return None
    if isinstance(readers, AccessControlList):
        return json.dumps(readers) if readers else None
    principals = set()
    for name in split_principals(readers):
        is_qualified = re.match(r"user:|group:|\*$", name)
        principals |= {name} if is_qualified else {f"user:{name}", f"group:{name}"}
    return json.dumps([[(principal, True) for principal in sorted(principals)]])


def split_principals(readers: Any) -> list[str]:
    """Return the names in `readers`. A string is split at ``,`` and ``;``; list items are not."""
    raw_names = re.split(r"[,;]", readers) if isinstance(readers, str) else as_list(readers)
    names = (str(raw_name).strip() for raw_name in raw_names if raw_name is not None)
    return [name for name in names if name]


def create_access_predicate(user: str | int | None, groups: Any) -> AccessPredicate | None:
    """Return the predicate for `user` and `groups`, or None (unrestricted) if both are None.

    >>> can_read = create_access_predicate("bo", ["legal"])
    >>> [can_read(encode_acl(readers)) for readers in ("group:legal", "user:legal", [])]
    [True, False, False]
    """
    if user is None and groups is None:
        return None
    principals = {
        "*",
        *(f"user:{name}" for name in as_list(user)),
        *(f"group:{name}" for name in as_list(groups)),
    }

    @cache
    def can_read(acl_json: str | None) -> bool:
        return all(
            next((is_allowed for name, is_allowed in check if name in principals), False)
            for check in json.loads(acl_json or "[]")
        )

    return can_read
