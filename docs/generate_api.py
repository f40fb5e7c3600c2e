"""Write docs/api.md from the signatures and docstrings of the public names."""

import annotationlib
import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import workbench as wb
from workbench.readers import ReadOptions
from workbench.views.explorer.widget import Explorer
from workbench.views.lab.widget import TemplateLab

OUTPUT_PATH = Path(__file__).with_name("api.md")
_HEADER = """# API reference

Generated from the docstrings by `python docs/generate_api.py`. `help()` also shows their examples.
"""
#: Methods that only the package itself calls.
_INTERNAL_NAMES = """commit_state create_type_error describe_draft dismiss_notice find_matches
    find_problems find_spans get_explicit_names has_functions relabel_attributes render_panels
""".split()
_SECTION_HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)


def format_reference() -> str:
    """Return the whole page."""
    objects = {f"wb.{name}": getattr(wb, name) for name in wb.__all__}
    objects |= {cls.__name__: cls for cls in (ReadOptions, Explorer, TemplateLab)}
    entries = [_HEADER]
    for name, value in sorted(objects.items(), key=lambda item: item[0] != "wb.ingest"):
        if callable(value):
            entries.append(_format_entry("##", name, value))
        if inspect.isclass(value):
            entries += [_format_entry("###", *member) for member in _iter_members(value)]
    return "\n".join(entries)


def _iter_members(cls: type) -> Iterator[tuple[str, Any]]:
    """Yield the documented methods and properties, except those of the index and the protocol."""
    for owner in cls.__mro__:
        module = owner.__module__
        if not module.startswith("workbench") or re.search(r"\.(index|protocol)\.", module):
            continue
        for name, member in vars(owner).items():
            is_member = inspect.isroutine(member) or isinstance(member, property | cached_property)
            is_public = not name.startswith("_") and name not in _INTERNAL_NAMES
            if is_member and is_public and member.__doc__:
                yield f"{cls.__name__}.{name}", getattr(member, "__func__", member)


def _format_entry(heading: str, name: str, value: Any) -> str:
    lines = [f"{heading} {name}\n"]
    is_constructible = inspect.isclass(value) and not issubclass(value, Exception | wb.Corpus)
    if inspect.isfunction(value) or (is_constructible and name.startswith("wb.")):
        signature = inspect.signature(value, annotation_format=annotationlib.Format.STRING)
        parameters = [
            parameter.replace(annotation=inspect.Parameter.empty)
            for parameter in signature.parameters.values()
        ]
        is_method = heading == "###"
        lines.append(f"`{name.rpartition('.')[2]}{inspect.Signature(parameters[is_method:])}`\n")
    summary, *sections = _SECTION_HEADING.split(inspect.getdoc(value) or "")
    lines.append(summary.split(">>>")[0].strip() + "\n")
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title != "Examples":
            lines.append(f"**{title}**\n\n{_format_definitions(body)}\n")
    return "\n".join(lines)


def _format_definitions(body: str) -> str:
    """Return a NumPy-style definition list as a Markdown list."""
    items = []
    for definition in re.split(r"\n(?=\S)", body.strip()):
        term, _, description = definition.partition("\n")
        description = " ".join(description.split())
        items.append(f"- `{term}`: {description}" if description else f"- `{term}`")
    return "\n".join(items)


if __name__ == "__main__":
    OUTPUT_PATH.write_text(format_reference(), encoding="utf-8")
