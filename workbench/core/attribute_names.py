"""Attribute names of the form ``category:value``: normalizing, joining, splitting and renaming."""

import unicodedata
from collections.abc import Collection, Mapping

lazy import numpy as np
lazy import pandas as pd

lazy from workbench.core.arrays import NO_INDEX, BoolArray, IntArray


def normalize_value(value: str) -> str:
    """Return the form in which extracted values and fields are counted.

    >>> normalize_value("  San\\n JOSE ")
    'san jose'
    """
    return unicodedata.normalize("NFC", " ".join(value.split()).lower())


def join_attribute_name(category: str, value: str) -> str:
    """Return ``category:value``. Names split at the first colon, so a category contains none.

    >>> join_attribute_name("dc:subject", "re: oslo")
    'dc_subject:re: oslo'
    """
    return f"{category.replace(':', '_')}:{value}"


def split_attribute_name(name: str) -> tuple[str, str]:
    """Return the category and the value of an attribute name.

    >>> split_attribute_name("time:12:30")
    ('time', '12:30')
    """
    category, _, value = name.partition(":")
    return category, value


def get_categories(names: pd.Index) -> pd.Index:
    """Return the category of each attribute name."""
    return names.str.replace(r"(?s):.*", "", regex=True)


def get_values(names: pd.Index) -> pd.Index:
    """Return the value of each attribute name."""
    return names.str.replace(r"^[^:]*:", "", regex=True)


def relabel_attributes(
    names: pd.Index,
    *,
    merge: Mapping[str, str] | None = None,
    drop: Collection[str] = (),
    keep: Collection[str] | None = None,
) -> tuple[IntArray, pd.Index]:
    """Rename and filter attribute names, for templates and corpora alike.

    In every argument, a string with a colon is an attribute and one without is a category.

    Parameters
    ----------
    names
        Distinct attribute names.
    merge
        Maps old names to new ones. Chains are followed.
    drop
        Removed by their old or new name.
    keep
        If not None, only these new names are retained.

    Returns
    -------
    codes
        For each of `names`, its index in `new_names`, or `NO_INDEX` if it was removed.
    new_names
        Sorted and distinct.

    Examples
    --------
    >>> names = pd.Index(["name:darcy", "name:mr. darcy", "noun:ball", "verb:dance"])
    >>> codes, new_names = relabel_attributes(
    ...     names, merge={"name:mr. darcy": "name:darcy", "name": "person"}, drop=["verb"]
    ... )
    >>> codes.tolist(), new_names.tolist()
    ([1, 1, 0, -1], ['noun:ball', 'person:darcy'])
    """
    old_names = merged_names = names.astype("str")
    if merge:
        is_renamed = _match_labels(old_names, merge)
        renamed = old_names.to_series()
        renamed[is_renamed] = [_resolve_merge(name, merge) for name in old_names[is_renamed]]
        merged_names = pd.Index(renamed)
    is_retained = np.ones(len(names), bool) if keep is None else _match_labels(merged_names, keep)
    if drop:
        is_retained &= ~(_match_labels(old_names, drop) | _match_labels(merged_names, drop))
    codes = np.full(len(names), NO_INDEX, np.int32)
    codes[is_retained], new_names = merged_names[is_retained].factorize(sort=True)
    return codes, new_names


def _match_labels(names: pd.Index, labels: Collection[str]) -> BoolArray:
    """Return a mask of the `names` that are in `labels`, or whose category is."""
    return np.asarray(names.isin(list(labels)) | get_categories(names).isin(list(labels)))


def _resolve_merge(name: str, merge: Mapping[str, str]) -> str:
    """Apply `merge` to `name` until it is stable. A cycle is a swap, and is applied once."""
    chain = [name]
    while True:
        category, value = split_attribute_name(chain[-1])
        target = merge.get(chain[-1], merge.get(category, category))
        name = target if ":" in target else join_attribute_name(target, value)
        if name == chain[-1]:
            return name
        if name in chain:
            return chain[1]
        chain.append(name)
