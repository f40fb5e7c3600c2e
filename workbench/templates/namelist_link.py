"""A namelist that a template file names by path, and the template's edits to it.

Saving a template never writes the namelist file, which may be a spreadsheet, have other columns,
or be shared with other templates. The template file records the differences instead.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.core.attribute_names import normalize_value
from workbench.extractors.namelist.entries import COLUMNS, split_aliases
from workbench.extractors.namelist.extractor import NamelistExtractor, get_entry_attributes

#: Rows of (category, value, aliases).
type EntryRows = list[list[str]]


@dataclass(frozen=True)
class NamelistLink:
    """The `path` as the template file spells it, where it points, and its entries when loaded."""

    path: str
    absolute_path: Path
    namelist: NamelistExtractor

    def format_settings(self, edited: NamelistExtractor, directory: Path) -> dict[str, Any] | None:
        """Return the settings that describe `edited` in a template file in `directory`.

        Return None if the linked file is missing, or if `edited` retains none of its entries.
        """
        overrides, removals = compare_namelists(self.namelist, edited)
        is_unused = removals and len(removals) == len(_group_rows(self.namelist))
        if is_unused or not self.absolute_path.is_file():
            return None
        return {
            "namelist": self._format_path(directory),
            "namelist_removals": removals,
            "namelist_overrides": overrides,
        }

    def _format_path(self, directory: Path) -> str:
        if (directory / self.path).resolve() == self.absolute_path:
            return self.path
        if directory.resolve().anchor != self.absolute_path.anchor:  # Another Windows drive.
            return self.absolute_path.as_posix()
        return self.absolute_path.relative_to(directory.resolve(), walk_up=True).as_posix()


def compare_namelists(
    old: NamelistExtractor, new: NamelistExtractor
) -> tuple[dict[str, list], list[str]]:
    """Return the overrides and removals with which `apply_overrides` turns `old` into `new`."""
    old_rows, new_rows = _group_rows(old), _group_rows(new)
    changed_rows = [
        row
        for attribute, rows in new_rows.items()
        if rows != old_rows.get(attribute)
        for row in rows
    ]
    removals = [attribute for attribute in old_rows if attribute not in new_rows]
    return format_entries(changed_rows), removals


def apply_overrides(
    namelist: NamelistExtractor, overrides: dict[str, Any], removals: Collection[str]
) -> NamelistExtractor:
    """Return `namelist` without `removals`, and with `overrides` replacing or added to entries."""
    if not overrides and not removals:
        return namelist
    rows_by_attribute = _group_rows(namelist)
    for attribute in removals:
        rows_by_attribute.pop(normalize_value(attribute), None)
    rows_by_attribute |= _group_rows(NamelistExtractor(overrides))
    all_rows = [row for rows in rows_by_attribute.values() for row in rows]
    return NamelistExtractor(pd.DataFrame(all_rows, columns=COLUMNS))


def format_entries(rows: EntryRows) -> dict[str, list]:
    """Return entries as the ``[namelist]`` table of a template file."""
    table = defaultdict(list)
    for category, value, aliases in rows:
        table[category].append({value: split_aliases(aliases, value)} if aliases else value)
    return dict(table)


def _group_rows(namelist: NamelistExtractor) -> dict[str, EntryRows]:
    entries = namelist.entries
    rows_by_attribute = defaultdict(list)
    rows = entries.to_numpy().tolist()
    for attribute, row in zip(get_entry_attributes(entries), rows, strict=True):
        rows_by_attribute[attribute].append(row)
    return dict(rows_by_attribute)
