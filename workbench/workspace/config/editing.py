"""Editing ``workbench.toml`` from Python, preserving its comments and layout."""

import os
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import tomlkit

from workbench.core.atomic_files import write_atomic
from workbench.core.document import WORKSPACE_FILE
from workbench.core.errors import WorkbenchError
from workbench.workspace.config.references import is_template_path
from workbench.workspace.config.settings import SOURCE_SETTINGS_BY_KIND
from workbench.workspace.config.workspace_config import WorkspaceConfig, read_config_text

_PATH_SETTINGS = ("path", "move_path", "namelist", "template", "default_transform")
_SQLITE_URL_PREFIX = "sqlite:///"
#: Written instead of an empty file, which is invalid.
_EMPTY_CONFIG = "# This workspace has no sources.\n"


@contextmanager
def edit_config(directory: Path) -> Iterator[Any]:
    """Yield the file as a mutable TOML document, and save it afterwards if it is valid."""
    path = (directory / WORKSPACE_FILE).resolve()
    text = read_config_text(directory).removeprefix(_EMPTY_CONFIG) if path.exists() else ""
    try:
        document = tomlkit.parse(text)
        yield document
    except tomlkit.exceptions.TOMLKitError, AttributeError, TypeError:
        WorkspaceConfig(directory)  # If the file is malformed, this raises a more specific error.
        raise
    for kind in SOURCE_SETTINGS_BY_KIND:
        if document.get(kind) == []:
            del document[kind]
    if not (text := tomlkit.dumps(document)).strip():
        text = _EMPTY_CONFIG
    WorkspaceConfig(directory, text)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(path, text.encode())


def update_table(
    table: MutableMapping[str, Any], settings: Mapping[str, Any], directory: Path
) -> None:
    """Write `settings` to `table`, removing those that are None and rebasing relative paths."""
    for name, value in settings.items():
        if value is None:
            table.pop(name, None)
            continue
        try:
            table[name] = _convert_value(name, value, directory)
        except tomlkit.exceptions.ConvertError:
            raise WorkbenchError(
                f"{name}= cannot be saved in {WORKSPACE_FILE}, which holds only strings, numbers, "
                "lists and tables. Save a template or namelist as a file, and pass its path."
            ) from None


def append_source(document: Any, kind: str, settings: Mapping[str, Any], directory: Path) -> None:
    """Append a source unless an identical one exists, so that a notebook cell can be rerun."""
    table = tomlkit.table()
    update_table(table, settings, directory)
    if table.unwrap() not in document.unwrap().get(kind, []):
        table.trivia.indent = "\n" if document.as_string() else ""
        tables = document.setdefault(kind, tomlkit.aot())
        tables.append(table if isinstance(tables, tomlkit.items.AoT) else table.unwrap())


def find_source(document: Any, name: str, directory: Path) -> tuple[str, int]:
    """Return the kind of the source `name`, and its index among the tables of that kind."""
    for kind in SOURCE_SETTINGS_BY_KIND:
        for index, table in enumerate(document.get(kind, [])):
            if table.get("name") == name:
                return kind, index
    WorkspaceConfig(directory).get_source(name)
    raise AssertionError("get_source raises for an unknown name.")


def _convert_value(name: str, value: Any, directory: Path) -> Any:
    """Return a setting's value with the paths in it rebased on `directory`."""
    if name == "entity" and isinstance(value, list | tuple):
        return [
            {key: _convert_value(key, item, directory) for key, item in dict(entity).items()}
            for entity in value
        ]
    if name == "transforms":
        return {
            _rebase_path(schema, directory): _rebase_path(stylesheet, directory)
            for schema, stylesheet in dict(value).items()
        }
    if name == "url" and isinstance(value, str) and value.startswith(_SQLITE_URL_PREFIX):
        return _SQLITE_URL_PREFIX + _rebase_path(value.removeprefix(_SQLITE_URL_PREFIX), directory)
    if name in _PATH_SETTINGS and isinstance(value, str | os.PathLike):
        path = os.fspath(value)
        is_builtin_template = name == "template" and not is_template_path(path)
        return path if is_builtin_template else _rebase_path(path, directory)
    return value


def _rebase_path(path: str | os.PathLike[str], directory: Path) -> str:
    """Convert a path that is relative to the working directory to one relative to `directory`."""
    path = os.fspath(path)
    if os.path.isabs(path) or path.startswith("~"):
        return path
    real_path = os.path.realpath(path)
    try:
        return Path(os.path.relpath(real_path, directory)).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        return Path(real_path).as_posix()
