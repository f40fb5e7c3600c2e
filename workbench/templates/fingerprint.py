"""Hashes of settings and model files that are equal in every process."""

import hashlib
import importlib.metadata
import os
import re
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from workbench.nlp.lexicon import MODEL_DIRECTORY

_PACKAGE_PREFIX = f"{Path(__file__).parents[1]}{os.sep}"
_MAX_DEPTH = 40


def compute_fingerprint(settings: Any) -> str:
    """Return a hash of plain data, and of users' functions with the code and data they refer to.

    A pickle is unsuitable, because it depends on the order of sets and on source file paths.

    >>> compute_fingerprint(lambda text: text[:1]) == compute_fingerprint(lambda text: text[:2])
    False
    """
    return _hash_bytes(repr(_hash_value(settings, {}, depth=0)).encode())


@cache
def compute_release_fingerprint() -> str:
    """Return a hash of the package version and the bundled model files."""
    version = importlib.metadata.version("association-workbench")
    return compute_fingerprint([version, _hash_model_files(MODEL_DIRECTORY)])


def _hash_model_files(directory: Path) -> list[str]:
    """Return the hash of each file under `directory` that is not Python code."""
    paths = sorted(directory.rglob("*"), key=Path.as_posix)
    return [
        _hash_bytes(path.read_bytes())
        for path in paths
        if path.is_file() and path.suffix != ".py" and "__pycache__" not in path.parts
    ]


def _hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _hash_value(value: Any, memo: dict[int, tuple[Any, str]], depth: int) -> str:
    if isinstance(value, str | bytes | int | float | None):
        return repr(value)
    if id(value) not in memo:
        # The reference to `value` prevents reuse of its id, and the placeholder ends a cycle.
        memo[id(value)] = value, "..."
        components = _get_components(value) if depth < _MAX_DEPTH else []
        hashes = [_hash_value(component, memo, depth + 1) for component in components]
        if isinstance(value, set | frozenset):
            hashes.sort()
        memo[id(value)] = value, _hash_bytes(repr([type(value).__name__, hashes]).encode())
    return memo[id(value)][1]


def _get_components(value: Any) -> Any:
    match value:
        case list() | tuple() | set() | frozenset():
            return value
        case Mapping():
            return value.items()
        case ModuleType() | type():
            return [value.__name__]
        case FunctionType() if value.__code__.co_filename.startswith(_PACKAGE_PREFIX):
            return []  # The package version identifies this code.
        case FunctionType():
            references = _get_references(value)
            defaults = value.__defaults__, value.__kwdefaults__
            return value.__name__, value.__code__, *defaults, references
        case CodeType():
            return value.co_code, value.co_consts, value.co_names
        case MethodType():
            return value.__self__, value.__func__
        case partial():
            return value.func, value.args, value.keywords
        case pd.DataFrame() | pd.Series():
            return [value.to_csv()]
        case np.ndarray():
            return [value.tolist()]
        case _ if hasattr(value, "pipe_names"):  # A spaCy pipeline. Its vocabulary grows with use.
            return [_hash_bytes(value.to_bytes(exclude=["vocab"]))]
        case object(pattern=str(), flags=int()):
            return value.pattern, value.flags
        case object(__dict__=dict()):
            return (
                vars(value),
                vars(type(value)).get("__call__"),
                vars(type(value)).get("find_matches"),
            )
    return [re.sub(r" at 0x\w+", "", repr(value))]


def _get_references(function: FunctionType) -> list[Any]:
    """Return the globals and closure values of `function`, with imported functions by name."""
    namespace = function.__globals__
    references = [namespace[name] for name in _iter_names(function.__code__) if name in namespace]
    references += [cell.cell_contents for cell in function.__closure__ or ()]
    return [
        reference.__qualname__
        if isinstance(reference, FunctionType) and reference.__module__ != function.__module__
        else reference
        for reference in references
    ]


def _iter_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_names(constant)
