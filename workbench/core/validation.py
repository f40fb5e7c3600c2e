"""Validation and coercion of function arguments."""

import difflib
from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any

from workbench.core.errors import WorkbenchError

type OneOrMany = str | Iterable[str]


def as_list(value: Any) -> list[Any]:
    """Return an argument that accepts none, one or several items as a list.

    >>> as_list(None), as_list("a"), as_list(("a", "b"))
    ([], ['a'], ['a', 'b'])
    """
    if value is None:
        return []
    is_single = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    return [value] if is_single else list(value)


def validate_count(parameter: str, value: int, minimum: int = 0) -> int:
    """Return `value`, or raise `WorkbenchError` unless it is an integer of at least `minimum`."""
    if not isinstance(value, Integral) or value < minimum:
        raise WorkbenchError(f"{parameter} must be an integer, {minimum} or more, not {value!r}.")
    return value


def validate_choice(parameter: str, value: str, choices: Collection[str]) -> str:
    """Return `value`, or raise `WorkbenchError` unless it is one of `choices`."""
    if value not in list(choices):
        raise WorkbenchError(f"{parameter} cannot be {value!r}. Choose from {', '.join(choices)}.")
    return value


def suggest_name(unknown_name: str, valid_names: Collection[str]) -> str:
    """Return a sentence with the nearest of `valid_names`, or with all if none is near.

    >>> suggest_name("recursive", ["path", "recurse"])
    "Did you mean 'recurse'?"
    """
    if nearest := difflib.get_close_matches(unknown_name, list(valid_names), n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from {', '.join(valid_names)}."
