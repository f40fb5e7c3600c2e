"""The Python code that derives the lab's edited template from the one that it started with."""

import pprint
import textwrap
from dataclasses import astuple
from typing import Any

from workbench.extractors.namelist.extractor import NamelistExtractor, get_entry_attributes
from workbench.templates.builtin import TEMPLATES
from workbench.templates.namelist_link import compare_namelists
from workbench.templates.serialization import get_extractor_settings
from workbench.templates.template import Template

_PLAIN_SETTINGS = ("negation", "language", "rename", "merge", "keep", "drop", "codes")
_LINE_WIDTH = 64


def format_derivation(base: Template, edited: Template, corpus_code: str) -> str:
    """Return code that assigns `edited` to ``template``. `corpus_code` is a corpus with `base`."""
    arguments: dict[str, str] = {}
    derived = base
    if edited.name != base.name:
        arguments["name"] = repr(edited.name)
    if edited.namelist != base.namelist:
        arguments["namelist"] = _format_namelist_edits(base.namelist, edited.namelist)
        derived = derived.derive(namelist=edited.namelist)
    if "patterns" in edited.order and (
        edited.patterns != base.patterns or "patterns" not in base.order
    ):
        arguments["patterns"] = _format_value(list(map(astuple, edited.patterns)))
        derived = derived.derive(patterns=edited.patterns)
    if edited.extractors != derived.extractors:
        items = [_format_extractor(extractor, derived) for extractor in edited.extractors]
        arguments["extractors"] = f"[{', '.join(items)}]"
    if edited.segment != base.segment:
        arguments["segment"] = getattr(edited.segment, "__name__", repr(edited.segment))
    for name in _PLAIN_SETTINGS:
        if (value := getattr(edited, name)) != getattr(base, name):
            arguments[name] = _format_value(list(value) if isinstance(value, tuple) else value)
    if edited.examples != base.examples:
        arguments["examples"] = _format_value(
            [
                (example.text, list(example.attributes), list(example.absent))
                for example in edited.examples
            ]
        )

    if base == TEMPLATES.get(base.name):
        code = f"base = wb.TEMPLATES[{base.name!r}]\n"
    else:
        code = f"base = {corpus_code}.template  # The corpus that the lab was opened on.\n"
    lines = "".join(f"{name}={value},\n" for name, value in arguments.items())
    call = f".derive(\n{textwrap.indent(lines, '    ')})" if arguments else ""
    return f"{code}template = base{call}"


def _format_value(value: Any) -> str:
    return pprint.pformat(value, indent=4, width=_LINE_WIDTH, expand=True, sort_dicts=False)


def _format_namelist_edits(old: NamelistExtractor, new: NamelistExtractor) -> str:
    overrides, removals = compare_namelists(old, new)
    # `add` only ever gains aliases, so an entry that changed is removed first.
    old_attributes = set(get_entry_attributes(old.entries))
    override_attributes = get_entry_attributes(NamelistExtractor(overrides).entries)
    removals += [attribute for attribute in override_attributes if attribute in old_attributes]
    code = "base.namelist"
    if removals:
        code += f".remove({', '.join(map(repr, removals))})"
    return f"{code}.add({_format_value(overrides)})" if overrides else code


def _format_extractor(extractor: Any, template: Template) -> str:
    """Return the name by which `template` has `extractor`, or else an expression for it."""
    for name in template.order:
        if template.extractors[template.order.index(name)] == extractor:
            return repr(name)
    if description := get_extractor_settings(extractor):
        name, options = description
        if name == "namelist":
            return f"wb.NamelistExtractor({options.get('namelist', {})!r})"
        if name == "patterns":
            return f"wb.RegexExtractor({list(map(astuple, extractor.patterns))!r})"
        keywords = ", ".join(f"{key}={value!r}" for key, value in options.items())
        return f"wb.{type(extractor).__name__}({keywords})"
    return getattr(extractor, "__name__", repr(extractor))
