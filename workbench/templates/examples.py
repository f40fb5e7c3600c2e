"""A template's examples: texts, and the attributes that they must yield."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from workbench.core.attribute_names import normalize_value, split_attribute_name
from workbench.core.errors import WorkbenchError
from workbench.core.frames import Frames
from workbench.core.validation import as_list


@dataclass(frozen=True)
class Example:
    """A text that must yield `attributes`, and nothing else in their categories.

    Parameters
    ----------
    text
        The text to extract from.
    attributes
        The expected attributes, as ``category:value``.
    absent
        Attributes or entire categories that the text must not yield.

    Examples
    --------
    >>> Example("He fell 12 feet.", ["height:12 ft"], absent="body part").absent
    ('body part',)
    """

    text: str
    attributes: Sequence[str] = ()
    absent: Sequence[str] = ()

    def __post_init__(self) -> None:
        for parameter in ("attributes", "absent"):
            labels = as_strings(parameter, getattr(self, parameter))
            object.__setattr__(self, parameter, tuple(map(normalize_value, labels)))
        if not isinstance(self.text, str) or not all(":" in name for name in self.attributes):
            raise WorkbenchError(
                f"An example needs a text and attributes of the form category:value, not {self}."
            )


def as_strings(parameter: str, value: Any) -> tuple[str, ...]:
    """Return one string or several as a tuple. A set is sorted, so that its order is stable."""
    strings = as_list(value)
    if not all(isinstance(string, str) for string in strings):
        raise WorkbenchError(f"{parameter} takes strings, not {value!r:.80}.")
    return tuple(sorted(strings) if isinstance(value, set | frozenset) else strings)


def as_examples(value: Any) -> tuple[Example, ...]:
    """Convert ``{text: attributes}``, or a list of examples or of their arguments."""
    items: Iterable = value.items() if isinstance(value, Mapping) else as_list(value)
    if not all(isinstance(item, Example | tuple | list) for item in items):
        raise WorkbenchError(f"examples takes {{text: attributes}}, not {value!r:.80}.")
    return tuple(item if isinstance(item, Example) else Example(*item) for item in items)


def find_failures(examples: Sequence[Example], frames: Frames) -> pd.DataFrame:
    """Return a row for each failing example. `frames` has one resource per example."""
    names = frames.attributes["attribute"].astype("str").groupby(frames.attributes["resource"])
    names_by_resource = {resource: set(resource_names) for resource, resource_names in names}
    rows = []
    for index, example in enumerate(examples):
        actual, expected = names_by_resource.get(index, set()), set(example.attributes)
        checked_labels = {split_attribute_name(name)[0] for name in expected} | set(example.absent)
        unexpected = [
            name
            for name in actual - expected
            if name in checked_labels or split_attribute_name(name)[0] in checked_labels
        ]
        if unexpected or expected - actual:
            rows.append((index + 1, example.text, sorted(expected - actual), sorted(unexpected)))
    return pd.DataFrame(rows, columns=["example", "text", "missing", "unexpected"])
