"""The parsed ``workbench.toml``. Loading it accesses no source and runs no user code."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.core.document import WORKSPACE_FILE
from workbench.core.errors import WorkbenchError
from workbench.readers import decode_text
from workbench.templates.builtin import DEFAULT_TEMPLATE, resolve_template
from workbench.templates.fingerprint import compute_fingerprint
from workbench.templates.template import Template
from workbench.workspace.config.references import find_script_path, is_template_path, resolve_path
from workbench.workspace.config.rules import Rule
from workbench.workspace.config.settings import (
    SOURCE_SETTINGS_BY_KIND,
    HookSettings,
    TemplateSettings,
    WorkspaceSettings,
)
from workbench.workspace.config.source import Source

STORE_DIRECTORY_NAME = "store"


@dataclass(frozen=True)
class ExtractionConfig:
    """The rules and the template that turn stored documents into frames."""

    template: Template
    rules: list[Rule]

    @cached_property
    def fingerprint(self) -> str:
        """A hash that changes when stored documents must be extracted again."""
        return compute_fingerprint([self.template.fingerprint, [rule.table for rule in self.rules]])


class WorkspaceConfig:
    """The configuration of the workspace in `directory`, parsed from `text` or from its file.

    Raises
    ------
    WorkbenchError
        If the file is missing or invalid. The message names the table and the setting.
    """

    def __init__(self, directory: Path, text: str | None = None) -> None:
        self.directory = directory
        self.store_directory = directory / STORE_DIRECTORY_NAME
        self.sources: dict[str, Source] = {}
        self.rules: list[Rule] = []
        self._template_cache: dict[str, Template] = {}
        text = read_config_text(directory) if text is None else text
        with _prefix_errors(str(directory / WORKSPACE_FILE)):
            self.table = _parse_toml(text)
            self._settings = WorkspaceSettings.parse_settings(self.table)
            for kind in SOURCE_SETTINGS_BY_KIND:
                for number, table in enumerate(self.table.get(kind, []), 1):
                    name = table.get("name") if isinstance(table, dict) else None
                    with _prefix_errors(f"{kind} {name or number!r}"):
                        self._add_source(kind, table)
            for number, table in enumerate(self._settings.rule_tables, 1):
                with _prefix_errors(f"rule {number}"):
                    self.rules.append(rule := Rule(table))
                    for name in rule.sources:
                        self.get_source(name)

    def get_source(self, name: str) -> Source:
        """Return the source `name`, or raise `WorkbenchError`."""
        if name not in self.sources:
            names = ", ".join(map(repr, self.sources)) or "none"
            raise WorkbenchError(f"There is no source {name!r}. The workspace has {names}.")
        return self.sources[name]

    def get_rules(self, source_name: str) -> list[Rule]:
        """Return the rules that apply to a source, in order."""
        return [rule for rule in self.rules if not rule.sources or source_name in rule.sources]

    def load_template(self, source_name: str = "", entity: str = "") -> Template:
        """Return the template. An entity's settings override its source's, and those the file's."""
        levels: list[TemplateSettings] = [self._settings]
        if source := self.sources.get(source_name):
            levels.append(source.settings)
            if entity in source.entities:
                levels.append(source.entities[entity])
        choices: dict[str, Any] = {"template": DEFAULT_TEMPLATE, "namelist": None, "language": None}
        for settings in levels:
            choices |= {
                name: getattr(settings, name) for name in settings.model_fields_set & choices.keys()
            }
        cache_key = repr(choices)
        if cache_key not in self._template_cache:
            self._template_cache[cache_key] = self._resolve_template(**choices)
        return self._template_cache[cache_key]

    def load_extraction_config(self, source_name: str, entity: str) -> ExtractionConfig:
        """Return the template and the rules for a source or, in a landing zone, its `entity`."""
        template = self.load_template(source_name, entity)
        return ExtractionConfig(template, self.get_rules(source_name))

    def iter_reserved_paths(self) -> Iterator[Path]:
        """Yield the files and directories that belong to the workspace, and are never items."""
        yield from (self.directory, self.directory / WORKSPACE_FILE, self.store_directory)
        references = list(map(self.table.get, HookSettings.model_fields))
        for source in self.sources.values():
            references += map(source.table.get, (*HookSettings.model_fields, "factory"))
            yield from source.stylesheet_paths
            if source.move_directory:
                yield source.move_directory
        for reference in references:
            if script_path := find_script_path(self.directory, reference):
                yield script_path
        yield from self._iter_template_paths()
        yield from self.iter_namelist_paths()

    def iter_namelist_paths(self) -> Iterator[Path]:
        """Yield the namelist files that the configuration and its template files name."""
        for settings in self._iter_template_settings():
            if isinstance(settings.namelist, str):
                yield resolve_path(self.directory, settings.namelist)
        for template_path in self._iter_template_paths():
            yield from _iter_template_namelists(template_path)

    def _resolve_template(self, template: str, namelist: Any, language: str | None) -> Template:
        resolved = resolve_template(
            resolve_path(self.directory, template) if is_template_path(template) else template,
            resolve_path(self.directory, namelist) if isinstance(namelist, str) else namelist,
        )
        return resolved if language is None else resolved.derive(language=language)

    def _iter_template_paths(self) -> Iterator[Path]:
        for settings in self._iter_template_settings():
            if settings.template and is_template_path(settings.template):
                yield resolve_path(self.directory, settings.template)

    def _iter_template_settings(self) -> Iterator[TemplateSettings]:
        yield self._settings
        for source in self.sources.values():
            yield source.settings
            yield from source.entities.values()

    def _add_source(self, kind: str, table: Any) -> None:
        if isinstance(table, dict):
            hook_names = self.table.keys() & HookSettings.model_fields.keys()
            table = {name: self.table[name] for name in hook_names} | table
        source = Source(kind, table, self.directory)
        if source.name in self.sources:
            raise WorkbenchError(
                "Another source has that name. Rename one, or use change_source()."
            )
        if table.get("post_process") == "move" and source.move_directory == source.root_directory:
            raise WorkbenchError("move_path is the source's directory itself.")
        for name, path in (("path", source.root_directory), ("move_path", source.move_directory)):
            if path and path.is_relative_to(self.store_directory):
                raise WorkbenchError(f"{name} is inside the store.")
        self.sources[source.name] = source


def read_config_text(directory: Path) -> str:
    """Return the text of ``workbench.toml`` in `directory`, or raise `WorkbenchError`."""
    try:
        return decode_text((directory / WORKSPACE_FILE).read_bytes())
    except FileNotFoundError, NotADirectoryError:
        raise WorkbenchError(
            f"{directory} is not a workspace: it has no {WORKSPACE_FILE}. "
            "Create one with `workbench init`, or with add_source()."
        ) from None


def _parse_toml(text: str) -> dict[str, Any]:
    if not text.strip():  # An editor's failed save must not be read as removing every source.
        raise WorkbenchError("The file is empty.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = " Put text with backslashes in 'single quotes'." if "\\" in text else ""
        raise WorkbenchError(f"This is not valid TOML: {error}.{hint}") from error


def _iter_template_namelists(template_path: Path) -> Iterator[Path]:
    # An invalid template file is reported when it is loaded.
    with suppress(OSError, ValueError, TypeError):
        template_table = tomllib.loads(decode_text(template_path.read_bytes()))
        extractors = template_table.get("extractors")  # A single one need not be in a list.
        extractors = extractors if isinstance(extractors, list) else [extractors]
        for table in (template_table, *extractors):
            if isinstance(table, dict) and isinstance(table.get("namelist"), str):
                yield resolve_path(template_path.parent, table["namelist"])


@contextmanager
def _prefix_errors(prefix: str) -> Iterator[None]:
    try:
        yield
    except WorkbenchError as error:
        raise WorkbenchError(f"{prefix}: {error}") from None
