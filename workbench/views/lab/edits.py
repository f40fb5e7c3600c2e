"""The lab's edits, as functions from a template to a new one."""

import json
import re
from collections.abc import Iterable
from dataclasses import astuple
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd

from workbench.core.attribute_names import join_attribute_name, normalize_value
from workbench.core.errors import WorkbenchError
from workbench.core.validation import as_list
from workbench.extractors.entities import EntityExtractor
from workbench.extractors.namelist.entries import COLUMNS, join_aliases, split_aliases
from workbench.extractors.namelist.extractor import NamelistExtractor, get_entry_attributes
from workbench.extractors.regex_extractor import Pattern
from workbench.templates.template import Template


class Entry(NamedTuple):
    """A row of a namelist."""

    category: str
    value: str
    aliases: str

    @property
    def attribute(self) -> str:
        """The attribute that the entry counts as."""
        return join_attribute_name(normalize_value(self.category), normalize_value(self.value))


def parse_entry(category: str, value: str, aliases: str | Iterable[str] = "") -> Entry:
    """Return the entry that was typed, or raise `WorkbenchError` if it is incomplete."""
    if not category.strip() or not value.strip():
        raise WorkbenchError("An entry needs a category and a value.")
    if isinstance(aliases, str):
        # A typed "N/A" is meant as an alias, unlike a spreadsheet cell that holds only that.
        aliases = split_aliases(aliases, value) or split_aliases(f"{aliases};", value)
    return Entry(category.strip(), value.strip(), join_aliases(aliases))


@lru_cache(maxsize=4)
def index_entries(namelist: NamelistExtractor) -> pd.DataFrame:
    """Return the entries by attribute, with repeated rows merged. Do not modify the result."""
    entries = namelist.entries
    attributes = pd.Index(get_entry_attributes(entries), dtype="str")
    return (
        index_entries(namelist.add({}))
        if attributes.has_duplicates
        else entries.set_axis(attributes)
    )


def list_categories(namelist: NamelistExtractor) -> list[str]:
    """Return the distinct categories of `namelist`, in order."""
    return index_entries(namelist)["category"].unique().tolist()


def add_entries(template: Template, entries: list[Entry]) -> Template:
    """Return `template` with `entries`. An existing entry gains the new aliases."""
    return template.extend(namelist=pd.DataFrame(entries, columns=COLUMNS)) if entries else template


def replace_entry(template: Template, attribute: str, entry: Entry | None) -> Template:
    """Return `template` with `entry` in place of the entry `attribute`, or without it."""
    entries = index_entries(template.namelist).copy()
    if attribute not in entries.index:
        raise WorkbenchError(f"The namelist has no entry {attribute!r}.")
    if entry is None:
        return template.derive(namelist=entries.drop(attribute))
    if entry.attribute != attribute and entry.attribute in entries.index:
        raise WorkbenchError(f"The namelist already has {entry.attribute}. Add an alias to that.")
    entries.loc[attribute] = list(entry)
    return template.derive(namelist=entries)


def parse_pattern(category: str, regex: str, value: str) -> Pattern:
    """Return the pattern that was typed, or raise `WorkbenchError` if it is invalid."""
    if not category.strip() or not regex.strip():
        raise WorkbenchError("A pattern needs a category and a regular expression.")
    return Pattern(category.strip(), regex, value.strip() or None)


def get_pattern_key(pattern: Pattern) -> str:
    """Return a string that identifies `pattern` by its content."""
    return json.dumps(astuple(pattern))


def replace_pattern(template: Template, key: str | None, pattern: Pattern | None) -> Template:
    """Return `template` with `pattern` in place of the pattern `key`. Either may be None."""
    patterns = {get_pattern_key(existing): existing for existing in template.patterns}
    item = None if pattern is None else (get_pattern_key(pattern), pattern)
    return template.derive(patterns=list(_replace_item("pattern", patterns, key, item).values()))


def parse_code(name: str, rule: str) -> tuple[str, str]:
    """Return the name and rule that were typed, or raise `WorkbenchError` if one is blank."""
    if not name.strip() or not rule.strip():
        raise WorkbenchError("A code needs a name and a rule.")
    return name.strip(), rule.strip()


def replace_code(template: Template, name: str | None, code: tuple[str, str] | None) -> Template:
    """Return `template` with `code` in place of the code `name`. Either may be None."""
    return template.derive(codes=_replace_item("code", dict(template.codes), name, code))


def _replace_item[T](
    noun: str, items: dict[str, T], old_key: str | None, new_item: tuple[str, T] | None
) -> dict[str, T]:
    """Append, replace in position, or remove one item."""
    if old_key is not None and old_key not in items:
        raise WorkbenchError(f"That {noun} has been removed.")
    if new_item and new_item[0] != old_key and new_item[0] in items:
        raise WorkbenchError(f"The template already has that {noun}.")
    pairs = [new_item if key == old_key else (key, value) for key, value in items.items()]
    return dict(filter(None, [*pairs, new_item if old_key is None else None]))


def set_option(template: Template, name: str, value: Any) -> Template:
    """Return `template` with the setting `name`, whose `value` may be text from a form."""
    match name, value:
        case "entities", _:
            return _set_entities(template, bool(value))
        case "stop_words" | "drop", str():
            value = [label for part in re.split(r"[,;\n]", value) if (label := part.strip())]
        case "merge", str():
            value = dict(_parse_merge(line) for line in value.splitlines() if line.strip())
        case "segment", "none":
            value = None
        case "language", str():
            value = value.strip() or None
    return template.derive(**{name: value})


def _parse_merge(line: str) -> tuple[str, str]:
    old_name, _, new_name = (part.strip() for part in line.partition("->"))
    if not old_name or not new_name:
        raise WorkbenchError(f"A merge has the form verb:hurt -> verb:injure, not {line!r}.")
    return old_name, new_name


def _set_entities(template: Template, is_enabled: bool) -> Template:
    extractors, names = as_list(template.extractors), template.order
    if is_enabled == (EntityExtractor.name in names):
        return template
    if is_enabled:
        # The keyword extractor would claim the names, so it runs after the entities.
        index = names.index("wordnet") if "wordnet" in names else len(names)
        extractors.insert(index, EntityExtractor())
    else:
        del extractors[names.index(EntityExtractor.name)]
    return template.derive(extractors=extractors)


def list_extractor_ids(template: Template) -> list[str]:
    """Return each extractor's name, numbered if an earlier extractor has the same."""
    names = template.order
    return [
        f"{name} {names[: index + 1].count(name)}" if name in names[:index] else name
        for index, name in enumerate(names)
    ]
