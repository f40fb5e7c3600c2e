"""IDOL's documents, from IDX files and from XML."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from workbench.core.attribute_names import normalize_value
from workbench.core.document import Document
from workbench.core.errors import Problem, WorkbenchError
from workbench.readers.dates import parse_date
from workbench.readers.input_file import InputFile
from workbench.readers.record import combine_texts
from workbench.readers.result import ReadResult
from workbench.readers.xml_parsing import Element, extract_fields, extract_text, get_local_name

_TAG = re.compile(r"^#DRE([A-Z][A-Z0-9_]*)", re.MULTILINE)
_FIELD = re.compile(r"([^=\n]+)=(.*)", re.DOTALL)
#: Any other tag is a field.
_RESERVED_TAGS = ("REFERENCE", "TITLE", "DATE", "CONTENT", "SECTION")


@dataclass
class _Section:
    """The content between ``#DREREFERENCE`` and ``#DREENDDOC``, or of a ``DOCUMENT`` element."""

    line_number: int
    values_by_tag: dict[str, list[str]] = field(default_factory=dict)
    fields: dict[str, list[Any]] = field(default_factory=dict)

    def get_value(self, tag: str) -> str:
        """Return the first value of a reserved tag, or the empty string."""
        return self.values_by_tag.get(tag, [""])[0]


def read_idx(text: str, file: InputFile) -> ReadResult:
    """Return the documents of an IDX file, or raise `WorkbenchError` with the line number."""
    result = _build_documents(_iter_idx_sections(text), file, "idx")
    if not result.documents:
        raise WorkbenchError("There is no #DREREFERENCE in the file.")
    return result


def strip_idx_tags(text: str) -> list[str]:
    """Return the text between the tags of an IDX file that cannot be parsed."""
    return [block.strip() for block in _TAG.split(text)[::2]]


def read_idol_xml(root: Element, file: InputFile, route: str) -> ReadResult:
    """Return the documents of the ``DOCUMENT`` elements at any depth."""
    sections = []
    for element in root.iter("{*}DOCUMENT"):
        section = _Section(element.sourceline or 0)
        excluded_children = set(element.iterchildren("{*}DOCUMENT"))
        for child in element.iterchildren(*(f"{{*}}DRE{tag}" for tag in _RESERVED_TAGS)):
            tag = get_local_name(child).removeprefix("DRE")
            section.values_by_tag.setdefault(tag, []).append(extract_text(child))
            excluded_children.add(child)
        for name, values in extract_fields(element, excluded_children).items():
            section.fields.setdefault(normalize_value(name.removeprefix("DRE")), []).extend(values)
        if section.values_by_tag:
            sections.append(section)
    return _build_documents(sections, file, route)


def _iter_idx_sections(text: str) -> Iterator[_Section]:
    preamble, *tokens = _TAG.split(text)
    if tokens and preamble.strip():
        raise WorkbenchError("Line 1 is outside any document: #DREREFERENCE must come first.")
    line_number = 1 + preamble.count("\n")
    section = None
    for tag, value in zip(tokens[::2], tokens[1::2], strict=True):
        is_next_reference = section and tag == "REFERENCE" and tag in section.values_by_tag
        if tag.startswith("ENDDATA") or is_next_reference:
            if section:
                break
        elif tag == "ENDDOC":
            if not section or not section.get_value("REFERENCE"):
                raise WorkbenchError(
                    f"The document that ends on line {line_number} has no #DREREFERENCE."
                )
            if value.strip():
                raise WorkbenchError(f"The text after line {line_number} is outside any document.")
            yield section
            section = None
        else:
            section = section or _Section(line_number)
            _add_tag(section, tag, value.strip(), line_number)
        line_number += value.count("\n")
    if section:
        raise WorkbenchError(
            f"The document that starts on line {section.line_number} has no #DREENDDOC."
        )


def _add_tag(section: _Section, tag: str, value: str, line_number: int) -> None:
    if tag in _RESERVED_TAGS:
        value = _unquote_value(value) if tag == "REFERENCE" else value
        section.values_by_tag.setdefault(tag, []).append(value)
        return
    if tag == "FIELD":
        if not (match := _FIELD.fullmatch(value)):
            raise WorkbenchError(f'The #DREFIELD on line {line_number} is not name="value".')
        tag, value = match[1], _unquote_value(match[2].strip())
    section.fields.setdefault(normalize_value(tag), []).append(value)


def _unquote_value(value: str) -> str:
    is_quoted = len(value) > 1 and value[0] == value[-1] == '"'
    return value[1:-1].replace('\\"', '"') if is_quoted else value


def _build_documents(sections: Iterable[_Section], file: InputFile, route: str) -> ReadResult:
    """Merge the numbered sections of each reference. Any other repeat replaces the document."""
    sections_by_reference: dict[str, dict[int, _Section]] = {}
    replaced_count = 0
    for position, section in enumerate(sections, 1):
        number = section.get_value("SECTION")
        if number and not re.fullmatch("[0-9]{1,9}", number):
            raise WorkbenchError(
                f"The section of the document on line {section.line_number} is not a number."
            )
        reference = section.get_value("REFERENCE") or str(position)
        sections_by_number = sections_by_reference.setdefault(reference, {})
        if sections_by_number and (not number or int(number) in sections_by_number):
            sections_by_number.clear()
            replaced_count += 1
        sections_by_number[int(number or 0)] = section
    result = ReadResult()
    if replaced_count:
        result.notes.append(
            f"{replaced_count:,} documents were replaced by later ones of the same reference."
        )
    for reference, sections_by_number in sections_by_reference.items():
        sections = [sections_by_number[number] for number in sorted(sections_by_number)]
        title, raw_date = (
            next(filter(None, (section.get_value(tag) for section in sections)), "")
            for tag in ("TITLE", "DATE")
        )
        if (date := _parse_idol_date(raw_date)) is None and raw_date:
            message = (
                f"The date {raw_date[:60]!r} of {reference!r} is not yyyy/mm/dd, ISO or seconds."
            )
            result.problems.append(Problem(file.source, "read", message))
        title = " ".join(title.split())
        texts = (text for section in sections for text in section.values_by_tag.get("CONTENT", ()))
        result.documents.append(
            Document(
                f"{file.id}#{reference}",
                combine_texts(texts) or title or None,
                fields=_merge_fields(sections),
                date=date,
                title=title or None,
                source=file.source,
                route=route,
            )
        )
    return result


def _merge_fields(sections: list[_Section]) -> dict[str, list[Any]]:
    """Return the fields of all sections, without the values that each section repeats."""
    if len(sections) == 1:
        return sections[0].fields
    distinct_values: dict[str, dict[str, Any]] = {}
    for section in sections:
        for name, values in section.fields.items():
            distinct_values.setdefault(name, {}).update((str(value), value) for value in values)
    return {name: list(values.values()) for name, values in distinct_values.items()}


def _parse_idol_date(raw_date: str) -> datetime | None:
    if re.fullmatch("-?[0-9]{1,10}", raw_date):
        return datetime(1970, 1, 1) + timedelta(seconds=int(raw_date))
    return parse_date(raw_date)
