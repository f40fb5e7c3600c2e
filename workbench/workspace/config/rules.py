"""Rules: hooks that are declared in ``workbench.toml`` and applied to stored documents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from workbench.core.attribute_names import normalize_value
from workbench.core.document import TEXT_CATEGORY, Document
from workbench.core.fields import flatten_fields
from workbench.readers import ReadOptions, read_documents
from workbench.workspace.config.patterns import compile_path_patterns, compile_regex
from workbench.workspace.config.settings import RuleSettings


class Rule:
    """Skips a document, or renames, drops and sets its fields, if all conditions are met."""

    def __init__(self, table: dict[str, Any]) -> None:
        settings = RuleSettings.parse_settings(table)
        self.table = table
        self.sources = settings.sources
        self._match_path = None if settings.path is None else compile_path_patterns(settings.path)
        self._field_name = normalize_value(settings.field)
        self._pattern = compile_regex(r"\S" if settings.matches is None else settings.matches)
        self._should_skip = settings.skip
        self._assignments = {
            normalize_value(name): value for name, value in settings.assignments.items()
        }
        self._dropped_names = set(map(normalize_value, settings.drop))
        self._new_names = {
            normalize_value(old_name): normalize_value(new_name)
            for old_name, new_name in settings.rename.items()
        }

    def matches_key(self, key: str) -> bool:
        """Return whether an item's `key` meets the `path` condition."""
        return self._match_path is None or self._match_path(key)

    def __call__(self, document: Document) -> Document | None:
        fields = [(name, value) for name, value in flatten_fields(document.fields) if value]
        if self._field_name and not any(
            map(self._pattern.search, self._iter_field_values(document, fields))
        ):
            return document
        if self._should_skip:
            return None
        new_fields: dict[str, list[str]] = {}
        for name, value in fields:
            if new_name := self._map_field_name(name):
                new_fields.setdefault(new_name, []).append(value)
        # The fields of Saffron XML are supplied attributes.
        new_attributes = [
            attribute._replace(category=new_name)
            for attribute in document.attributes
            if (new_name := self._map_field_name(attribute.category))
        ]
        return replace(document, fields=new_fields | self._assignments, attributes=new_attributes)

    def _iter_field_values(
        self, document: Document, fields: list[tuple[str, str]]
    ) -> Iterator[str]:
        candidates = [
            *fields,
            ("title", document.title or ""),
            *((TEXT_CATEGORY, text) for text in document.texts),
            *((attribute.category, attribute.value) for attribute in document.attributes),
        ]
        return (value for name, value in candidates if normalize_value(name) == self._field_name)

    def _map_field_name(self, name: str) -> str | None:
        """Return the field's new name, or None if the rule drops or overwrites the field."""
        old_key = normalize_value(name)
        new_name = self._new_names.get(old_key, name)
        new_key = normalize_value(new_name)
        if {old_key, new_key} & self._dropped_names or new_key in self._assignments:
            return None
        return new_name


def apply_rules(rules: Sequence[Rule], key: str, document: Document) -> Document | None:
    """Apply `rules` in order to a document of the item `key`. Return None if one skips it."""
    hooks = [rule for rule in rules if rule.matches_key(key)]
    if not hooks:
        return document
    # As `before` hooks, the rules also apply to a file that could not be read.
    documents = read_documents([document], ReadOptions(before=hooks)).documents
    return documents[0] if documents else None
