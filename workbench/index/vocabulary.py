"""Resolving typed attribute and category names to codes."""

import difflib
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.core.arrays import BoolArray
from workbench.core.attribute_names import (
    get_categories,
    get_values,
    join_attribute_name,
    normalize_value,
    split_attribute_name,
)
from workbench.core.errors import WorkbenchError
from workbench.core.validation import OneOrMany, as_list


class Vocabulary:
    """The attribute names of a corpus. They are sorted, so codes compare as names do."""

    def __init__(self, names: pd.Index) -> None:
        self.names = names

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def values(self) -> pd.Index:
        """The value of each attribute."""
        return get_values(self.names)

    @cached_property
    def categories(self) -> pd.Categorical:
        """The category of each attribute."""
        return pd.Categorical(get_categories(self.names))

    @cached_property
    def _folded_names(self) -> pd.Index:
        return _fold_case_and_accents(self.names)

    def merge_names(self, other: Vocabulary) -> Vocabulary:
        """Return the vocabulary of the names in either."""
        return self if other is self else Vocabulary(self.names.union(other.names, sort=True))

    def get_code(self, attribute: str) -> int:
        """Return the code of ``"person:mary"``, in any case, or of an unambiguous ``"mary"``.

        Raises
        ------
        WorkbenchError
            If `attribute` is unknown or ambiguous. The message lists the nearest names.
        """
        if not isinstance(attribute, str):
            raise TypeError(
                f"An attribute is a string such as 'person:mary', not {attribute!r}. "
                "Pass several as separate arguments."
            )
        code = bisect_left(self.names, attribute)
        if code < len(self) and self.names[code] == attribute:
            return code
        normalized_value = normalize_value(attribute)
        normalized_name = ":".join(piece.strip() for piece in normalized_value.split(":", 1))
        for candidates, key in (
            (self.values, attribute),
            (self.names.str.lower(), normalized_name),
            (self.values.str.lower(), normalized_value),
        ):
            matches = np.flatnonzero(candidates == key)
            if len(matches) == 1:
                return int(matches[0])
            if len(matches):
                choices = _format_names(self.names[matches])
                raise WorkbenchError(f"{attribute!r} is ambiguous. Write one of {choices}.")
        suggestion = self._suggest_names(normalized_name)
        raise WorkbenchError(f"This corpus has no attribute {attribute!r}. {suggestion}")

    def get_codes(self, attributes: OneOrMany | None) -> list[int]:
        """Return the distinct codes of `attributes`, in their order."""
        return list(dict.fromkeys(map(self.get_code, as_list(attributes))))

    def resolve_category(self, name: str) -> str:
        """Return the category that equals `name` but for case, or raise `WorkbenchError`."""
        categories = self.categories.categories.tolist()
        if name in categories:
            return name
        for category in categories:
            if category.lower() == str(name).strip().lower():
                return category
        nearest = difflib.get_close_matches(str(name), categories, n=30, cutoff=0)
        choices = f"It has {_format_names(nearest)}." if categories else "It is empty."
        raise WorkbenchError(f"This corpus has no category {name!r}. {choices}")

    def resolve_label(self, name: str) -> str:
        """Return `name` if it is a category, and otherwise the full name of that attribute."""
        if name in self.categories.categories:
            return name
        return self.names[self.get_code(name)]

    def resolve_merge_target(self, old_label: str, new_name: str) -> str:
        """Return the full label, which may not exist yet, that `old_label` is merged into."""
        if ":" not in old_label or ":" in new_name:
            return new_name
        old_category, old_value = split_attribute_name(old_label)
        if new_name in self.categories.categories:
            return join_attribute_name(new_name, old_value)
        new_value = normalize_value(new_name)
        sibling_name = join_attribute_name(old_category, new_value)
        if sibling_name in self.names or not (self.values.str.lower() == new_value).any():
            return sibling_name
        return self.names[self.get_code(new_name)]

    def match_categories(self, categories: OneOrMany | None) -> BoolArray:
        """Return a mask of the attributes in `categories`, or of all attributes for None."""
        if categories is None:
            return np.ones(len(self), bool)
        return self.categories.isin([self.resolve_category(name) for name in as_list(categories)])

    def match_substring(self, text: str) -> BoolArray:
        """Return a mask of the names that contain `text`, ignoring case and accents."""
        folded_text = _fold_case_and_accents(pd.Index([normalize_value(text)]))[0]
        return np.asarray(self._folded_names.str.contains(folded_text, regex=False))

    def _suggest_names(self, unknown_name: str) -> str:
        if unknown_name in self.categories.categories:
            return f"That is a category: pass category={unknown_name!r}."
        value = unknown_name.split(":", 1)[-1][:60]
        values = self.values.str.lower()
        # difflib is slow, so it compares only values of similar length with the same start or end.
        is_candidate = values.str.startswith(value[:1]) | values.str.endswith(value[-3:])
        is_candidate &= np.abs(values.str.len() - len(value)) <= 4
        candidates = values[is_candidate].unique().tolist()
        nearest_values = difflib.get_close_matches(value, candidates, n=4, cutoff=0.7)
        nearest = [name for match in nearest_values for name in self.names[values == match]]
        if len(value) > 2:
            nearest += sorted(self.names[values.str.contains(value, regex=False)], key=len)[:3]
        if not nearest:
            return "`frequencies()` lists those it has."
        return f"Nearest: {_format_names(list(dict.fromkeys(nearest))[:6])}."


def _fold_case_and_accents(names: pd.Index) -> pd.Index:
    return names.str.lower().str.normalize("NFD").str.replace("[\u0300-\u036f]", "", regex=True)


def _format_names(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))
