"""Conversion between templates and TOML files. A file holds only data, so loading runs no code."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import tomlkit

from workbench.core.errors import WorkbenchError
from workbench.core.validation import suggest_name
from workbench.extractors.entities import EntityExtractor
from workbench.extractors.keywords import WordNetExtractor
from workbench.extractors.namelist.extractor import NamelistExtractor
from workbench.extractors.regex_extractor import Pattern, RegexExtractor
from workbench.extractors.spacy_extractor import SpacyExtractor
from workbench.templates.examples import Example
from workbench.templates.file_schema import EXTRACTOR_SCHEMAS, TemplateSettings
from workbench.templates.namelist_link import NamelistLink, apply_overrides, format_entries
from workbench.templates.toml_editing import update_toml

#: Extractors whose settings are the keyword arguments of their class.
_EXTRACTOR_CLASSES: dict[str, type] = {
    "regex": RegexExtractor,
    "entities": EntityExtractor,
    "wordnet": WordNetExtractor,
    "spacy": SpacyExtractor,
}
#: Extractors whose settings are at the top level of the file.
_TOP_LEVEL_TYPES = ("patterns", "namelist", "regex", "wordnet")
#: Arguments of `Template` that are stored unchanged, and omitted if they are false or empty.
_OPTIONAL_KEYS = ("negation", "language", "drop", "rename", "merge", "codes")
#: Settings that TOML puts inside a table when they are typed at the end of a file.
_RESERVED_KEYS = ("extractors", "keep", "drop", "stop_words", "day_first")


@dataclass(frozen=True)
class TemplateOrigin:
    """The file that a template was loaded from. `links` has one item per namelist."""

    path: Path
    text: str
    links: tuple[NamelistLink | None, ...]


def parse_template(text: str, path: Path) -> dict[str, Any]:
    """Return the arguments of the `Template` that `text`, the content of `path`, describes."""
    try:
        raw_settings = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = " Put a regex in 'single quotes'." if "\\" in str(error) else ""
        raise WorkbenchError(f"This is not valid TOML: {error}.{hint}") from error
    if not raw_settings:
        raise WorkbenchError("The file is empty.")
    _reject_misplaced_settings(raw_settings, text)
    settings = TemplateSettings.parse_settings(raw_settings)

    extractors, links = [], []
    for extractor_type, options in _iter_extractor_settings(settings, raw_settings):
        if extractor_type == "namelist":
            namelist, link = _load_namelist(path.parent, **options)
            extractors.append(namelist)
            links.append(link)
        else:
            extractors.append(create_extractor(extractor_type, options))
    return {
        **settings.model_dump(include={"keep", *_OPTIONAL_KEYS}),
        "name": path.stem if settings.name is None else settings.name,
        "segment": None if settings.segment == "none" else settings.segment,
        "extractors": extractors,
        "examples": [Example(**example.model_dump()) for example in settings.examples],
        "origin": TemplateOrigin(path.absolute(), text, tuple(links)),
    }


def _reject_misplaced_settings(raw_settings: dict[str, Any], text: str) -> None:
    for table_name in ("namelist", "namelist_overrides", "rename", "merge"):
        table = raw_settings.get(table_name)
        if not isinstance(table, dict):
            continue
        if isinstance(table.get("negation"), bool):
            raise WorkbenchError(
                f"negation is inside [{table_name}]. Move it above the first table."
            )
        if table.keys().isdisjoint(_RESERVED_KEYS):
            continue
        styled_table: Any = tomlkit.parse(text)[table_name]
        for key, _ in getattr(styled_table.value, "body", ()):
            if key and key.key in _RESERVED_KEYS and key.is_bare():
                raise WorkbenchError(
                    f"{key.key} is inside [{table_name}]. Move it above the first table, or put "
                    f'"{key.key}" in quotes if it is a category.'
                )


def _get_default_extractors(settings: Mapping[str, Any]) -> list[str]:
    return [name for name in _TOP_LEVEL_TYPES if name != "patterns" or name in settings]


def _iter_extractor_settings(
    settings: TemplateSettings, raw_settings: dict[str, Any]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the type and the validated settings of each extractor."""
    items = settings.extractors
    if items is None:
        items = _get_default_extractors(raw_settings)
    top_level_options: dict[str, dict[str, Any]] = {}
    for name in _TOP_LEVEL_TYPES:
        for key in EXTRACTOR_SCHEMAS[name].model_fields.keys() & raw_settings:
            if name not in items:
                raise WorkbenchError(f"{key} is set, but extractors does not list {name!r}.")
            top_level_options.setdefault(name, {})[key] = raw_settings[key]
    for item in items:
        if isinstance(item, dict):
            options = dict(item)
            name = str(options.pop("type", ""))
        else:
            name, options = str(item), top_level_options.get(str(item), {})
        if name not in EXTRACTOR_SCHEMAS:
            suggestion = suggest_name(name, EXTRACTOR_SCHEMAS)
            raise WorkbenchError(f"There is no extractor {name!r}. {suggestion}")
        yield name, EXTRACTOR_SCHEMAS[name].parse_settings(options).model_dump()


def create_extractor(extractor_type: str, options: dict[str, Any]) -> Any:
    """Return the extractor that `get_extractor_settings` describes by a type and `options`."""
    if extractor_type == "namelist":
        return NamelistExtractor(options.get("namelist"))
    if extractor_type == "patterns":
        return RegexExtractor([Pattern(**pattern) for pattern in options.get("patterns", ())])
    return _EXTRACTOR_CLASSES[extractor_type](**options)


def _load_namelist(
    directory: Path, namelist: Any, namelist_overrides: dict[str, Any], namelist_removals: list[str]
) -> tuple[NamelistExtractor, NamelistLink | None]:
    link = None
    if isinstance(namelist, str):
        path = directory / namelist
        link = NamelistLink(namelist, path.resolve(), NamelistExtractor(path))
    base = link.namelist if link else NamelistExtractor(namelist)
    return apply_overrides(base, namelist_overrides, namelist_removals), link


def get_extractor_settings(extractor: Any) -> tuple[str, dict[str, Any]] | None:
    """Return the type and non-default settings of a built-in extractor, or None for another."""
    if type(extractor) is NamelistExtractor:
        entries = format_entries(extractor.entries.to_numpy().tolist())
        return "namelist", _omit_empty({"namelist": entries})
    if type(extractor) is RegexExtractor and extractor.patterns is not None:
        patterns = [_omit_empty(asdict(pattern)) for pattern in extractor.patterns]
        return "patterns", _omit_empty({"patterns": patterns})
    for name, extractor_class in _EXTRACTOR_CLASSES.items():
        if type(extractor) is extractor_class:
            defaults = EXTRACTOR_SCHEMAS[name]().model_dump()
            options = {key: _to_plain_data(getattr(extractor, key)) for key in defaults}
            return name, {key: value for key, value in options.items() if value != defaults[key]}
    return None


def format_template(arguments: Mapping[str, Any], path: Path | None) -> str:
    """Return the TOML text for the `arguments` of a `Template`.

    Namelist links are made relative to `path`. If it is None, all entries are written inline.
    """
    origin: TemplateOrigin | None = arguments["origin"]
    if callable(segment := arguments["segment"]):
        raise _create_code_error("segment function", segment)
    links = origin.links if origin and path else ()
    directory = path.parent if path else Path()
    items, extractor_options = _format_extractors(arguments["extractors"], links, directory)
    examples = [
        {"text": example.text} | _omit_empty(asdict(example)) for example in arguments["examples"]
    ]
    settings = {
        "name": arguments["name"],
        "segment": segment or "none",
        "extractors": items,
        **({} if arguments["keep"] is None else {"keep": arguments["keep"]}),
        **_omit_empty({key: arguments[key] for key in _OPTIONAL_KEYS}),
        **extractor_options,
        **_omit_empty({"examples": examples}),
    }
    if origin:
        # A default that the file leaves out stays out.
        defaults = {
            "name": path and path.stem,
            "segment": "sentence",
            "extractors": _get_default_extractors(settings),
        }
        for key in defaults.keys() - tomllib.loads(origin.text).keys():
            if settings[key] == defaults[key] and len(settings) > 1:
                del settings[key]
    return update_toml(
        origin.text if origin else "",
        _to_plain_data(settings),
        table_arrays=("patterns", "examples"),
        quoted_keys=_RESERVED_KEYS,
    )


def _format_extractors(
    extractors: Iterable[Any], links: Iterable[NamelistLink | None], directory: Path
) -> tuple[list[Any], dict[str, Any]]:
    """Return the items of the `extractors` setting, and the extractors' top-level settings."""
    items: list[Any] = []
    top_level_options: dict[str, Any] = {}
    remaining_links = iter(links)
    for extractor in extractors:
        if not (description := get_extractor_settings(extractor)):
            raise _create_code_error("extractor", extractor)
        name, options = description
        if name == "namelist" and (link := next(remaining_links, None)):
            options = _omit_empty(link.format_settings(extractor, directory) or options)
        if name == "spacy" and not isinstance(options.get("model", ""), str):
            raise _create_code_error("setting model", options["model"])
        if name in _TOP_LEVEL_TYPES and name not in items:
            items.append(name)
            top_level_options |= options
        elif options or name in _TOP_LEVEL_TYPES:
            items.append({"type": name, **options})
        else:
            items.append(name)
    return items, top_level_options


def _omit_empty(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value}


def _to_plain_data(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _to_plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_to_plain_data, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _create_code_error(role: str, value: Any) -> WorkbenchError:
    name = getattr(value, "__name__", type(value).__name__)
    return WorkbenchError(
        f"This template cannot be saved: its {role} {name!r} is Python code, and a template file "
        "holds only data. Save it without that part, and add it after loading with derive()."
    )
