"""Edits to a template's ordered list of extractors."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.extractors.function_extractor import coerce_extractor
from workbench.extractors.namelist.extractor import NamelistExtractor
from workbench.extractors.regex_extractor import RegexExtractor


def is_namelist(extractor: Any) -> bool:
    """Return whether `extractor` is a namelist."""
    return isinstance(extractor, NamelistExtractor)


def has_user_patterns(extractor: Any) -> bool:
    """Return whether `extractor` matches a user's patterns, as opposed to the built-in ones."""
    return isinstance(extractor, RegexExtractor) and extractor.patterns is not None


def replace_or_prepend(
    extractors: list[Any], predicate: Callable[[Any], bool], replacement: Any
) -> list[Any]:
    """Return `extractors` with `replacement` for the first that meets `predicate`, or in front."""
    for index, extractor in enumerate(extractors):
        if predicate(extractor):
            return [*extractors[:index], replacement, *extractors[index + 1 :]]
    return [replacement, *extractors]


def resolve_extractor(choice: Any, extractors: list[Any]) -> Any:
    """Return the one of `extractors` that is named `choice`, or `choice` if it is not a string."""
    if not isinstance(choice, str):
        return choice
    names = [coerce_extractor(extractor).name for extractor in extractors]
    if choice not in names:
        raise WorkbenchError(f"This template has no extractor {choice!r}. It has {names}.")
    return extractors[names.index(choice)]


def set_extractor_option(extractors: list[Any], option: str, value: Any) -> list[Any]:
    """Return `extractors` with `option` set to `value` on all that have it."""
    if value and not any(hasattr(extractor, option) for extractor in extractors):
        raise WorkbenchError(f"No extractor of this template takes {option}.")
    return [
        replace(extractor, **{option: value}) if hasattr(extractor, option) else extractor
        for extractor in extractors
    ]
