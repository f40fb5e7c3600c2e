"""One configured source, and the fingerprints that decide when its items are fetched again."""

import dataclasses
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pydantic

from workbench.readers import ReadOptions
from workbench.readers.options import HOOK_OPTIONS
from workbench.templates.fingerprint import compute_fingerprint
from workbench.workspace.config.references import find_script_path, resolve_path
from workbench.workspace.config.settings import (
    SOURCE_SETTINGS_BY_KIND,
    EntitySettings,
    FileSourceSettings,
    LandingZoneSettings,
    SourceSettings,
    TemplateSettings,
)

_READ_OPTION_NAMES = [
    field.name for field in dataclasses.fields(ReadOptions) if field.name not in HOOK_OPTIONS
]
#: The TOML types of the options that `ReadOptions` does not validate itself.
_READ_OPTION_TYPES = {
    "convert": bool,
    "keep_quoted": bool,
    "transforms": dict[str, str],
    "default_transform": str,
}
#: Changing one of these does not change the result of fetching an item.
_NON_FETCH_SETTINGS = frozenset(
    [
        "interval",
        "cluster",
        "include",
        "exclude",
        "settle",
        "recurse",
        *TemplateSettings.model_fields,
    ]
)


class Source:
    """A validated ``[[folder]]``, ``[[landing]]``, ``[[sql]]`` or ``[[connector]]`` table.

    The fingerprints are stored in the catalog. They hash `table`, so that they depend neither on
    the names in the models nor on their defaults.
    """

    def __init__(self, kind: str, table: dict[str, Any], workspace_directory: Path) -> None:
        self.kind = kind
        self.table = table
        self.workspace_directory = workspace_directory
        self.settings = _create_settings_model(kind).parse_settings(table)
        self.name = self.settings.name
        self.read_options = self._build_read_options()

    @cached_property
    def root_directory(self) -> Path | None:
        """The directory whose files are the items, if there is one."""
        if isinstance(self.settings, FileSourceSettings):
            return resolve_path(self.workspace_directory, self.settings.path)
        return None

    @cached_property
    def move_directory(self) -> Path | None:
        """The resolved `move_path`, whether or not `post_process` uses it."""
        move_path = self.table.get("move_path")
        return resolve_path(self.workspace_directory, move_path) if move_path else None

    @cached_property
    def entities(self) -> dict[str, EntitySettings]:
        """The entities of a landing zone, by label."""
        if isinstance(self.settings, LandingZoneSettings):
            return {entity.label: entity for entity in self.settings.entities}
        return {}

    @property
    def stylesheet_paths(self) -> list[Path]:
        """The XML schemas and stylesheets that the read options name."""
        pairs = [*self.read_options.transforms, [self.read_options.default_transform]]
        return [Path(path) for pair in pairs for path in pair if path]

    @cached_property
    def fingerprint(self) -> str:
        """A hash that changes when the items must be fetched again."""
        settings = {
            name: value for name, value in self.table.items() if name not in _NON_FETCH_SETTINGS
        }
        settings["entity"] = sorted(self.entities)
        scripts = self._read_files([self._find_script(self.settings.on_discover)])
        return compute_fingerprint(
            [self.kind, sorted(settings.items()), self.reading_fingerprint, *scripts]
        )

    @cached_property
    def reading_fingerprint(self) -> str:
        """A hash that changes when the same bytes may produce different documents."""
        names = sorted(self.table.keys() & {*_READ_OPTION_NAMES, "preprocess", "on_fetch"})
        hook_references = (self.settings.preprocess, self.settings.on_fetch)
        paths = [*self.stylesheet_paths, *map(self._find_script, hook_references)]
        settings = [(name, self.table[name]) for name in names]
        return compute_fingerprint([settings, self._read_files(paths)])

    def copy_with_name(self, name: str) -> Source:
        """Return a source that differs only in its name."""
        return Source(self.kind, self.table | {"name": name}, self.workspace_directory)

    def _find_script(self, reference: str | None) -> Path | None:
        return find_script_path(self.workspace_directory, reference)

    @staticmethod
    def _read_files(paths: list[Path | None]) -> list[bytes]:
        return [path.read_bytes() for path in paths if path and path.is_file()]

    def _build_read_options(self) -> ReadOptions:
        names = self.table.keys() & _list_read_option_names(self.kind)
        options = {name: self.table[name] for name in names}
        directory = self.workspace_directory
        if "default_transform" in options:
            options["default_transform"] = resolve_path(directory, options["default_transform"])
        options["transforms"] = [
            (resolve_path(directory, schema), resolve_path(directory, stylesheet))
            for schema, stylesheet in options.get("transforms", {}).items()
        ]
        return ReadOptions(**options)


def _list_read_option_names(kind: str) -> list[str]:
    """Return the read options that `kind` does not redefine, as SQL does `id` and `text`."""
    model_fields = SOURCE_SETTINGS_BY_KIND[kind].model_fields
    return [name for name in _READ_OPTION_NAMES if name not in model_fields]


@cache
def _create_settings_model(kind: str) -> type[SourceSettings]:
    """Return the model of `kind`, extended with a field for each read option."""
    base_model = SOURCE_SETTINGS_BY_KIND[kind]
    fields: dict[str, Any] = {
        name: (_READ_OPTION_TYPES.get(name, Any), None) for name in _list_read_option_names(kind)
    }
    return pydantic.create_model(base_model.__name__, __base__=base_model, **fields)
