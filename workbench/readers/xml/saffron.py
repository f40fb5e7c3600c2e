"""Saffron XML: resources with supplied attributes, segments and extractions."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from lxml import etree

from workbench.core.document import Attribute, Document, Span
from workbench.core.errors import Problem, WorkbenchError
from workbench.core.garbage_collection import pause_garbage_collection
from workbench.readers.dates import parse_date
from workbench.readers.input_file import InputFile
from workbench.readers.result import ReadResult
from workbench.readers.xml_parsing import (
    PARSER_OPTIONS,
    Element,
    UnsafeXmlError,
    get_local_name,
    translate_syntax_errors,
)

#: The first resource must start within this many elements for its file to be streamed.
_MAX_PREAMBLE_ELEMENTS = 1000
_MAX_OFFSET = 2**30
_RESOURCE_ATTRIBUTES = {"n", "date", "title", "source"}

# A named tuple's own constructor is a Python function, and costs three times as much.
_create_tuple: Any = tuple.__new__

#: Returns the one copy of a string that all its occurrences share.
type StringInterner = Callable[[str, str], str]


def is_saffron(file: InputFile) -> bool:
    """Return whether `file` starts as Saffron XML. It may be malformed further on."""
    with file.open() as stream, suppress(etree.XMLSyntaxError):
        events = etree.iterparse(stream, ["start"], recover=True, **PARSER_OPTIONS)
        for _, (_, element) in zip(range(_MAX_PREAMBLE_ELEMENTS), events, strict=False):
            name = get_local_name(element)
            if name == "r" and _is_resource(element):
                return True
            if element.getparent() is None and (name == "rs" or (name == "r" and element.get("n"))):
                return True
    return False


def read_saffron(file: InputFile) -> ReadResult:
    """Read one resource at a time. Those before a syntax error are retained."""
    result = ReadResult()
    try:
        with file.open() as stream, translate_syntax_errors():
            _add_documents(_iter_resource_elements(stream), file, "saffron", result)
    except WorkbenchError as error:
        if isinstance(error, UnsafeXmlError) or not result.documents:
            raise
        message = f"{error} Resources read before that: {len(result.documents):,}."
        result.problems.append(Problem(file.source, "read", message))
    return result


def read_saffron_tree(root: Element, file: InputFile, route: str) -> ReadResult:
    """Read the resources, if any, of XML that is parsed already."""
    result = ReadResult()
    if any(map(_is_resource, root.iter("{*}r"))):
        _add_documents(list(root.iter("{*}r")), file, route, result)
    return result


def _is_resource(resource: Element) -> bool:
    # Other formats have an <r> too: a row, or a run of text in Word.
    if len(resource):
        return any(
            get_local_name(child) in ("as", "ss") for child in resource.iterchildren(etree.Element)
        )
    return (
        "n" in resource.attrib
        and set(resource.attrib) <= _RESOURCE_ATTRIBUTES
        and not (resource.text or "").strip()
    )


def _iter_resource_elements(stream: BinaryIO) -> Iterator[Element]:
    for _, resource in etree.iterparse(stream, tag="{*}r", **PARSER_OPTIONS):
        yield resource
        resource.clear()
        if resource.getprevious() is not None:
            del resource.getparent()[0]


def _add_documents(
    resources: Iterable[Element], file: InputFile, route: str, result: ReadResult
) -> None:
    strings: dict[str, str] = {}
    with pause_garbage_collection():
        for position, resource in enumerate(resources, 1):
            if (date := parse_date(raw_date := resource.get("date"))) is None and raw_date:
                message = f"The date {raw_date!r} at line {resource.sourceline} is not an ISO date."
                result.problems.append(Problem(file.source, "read", message))
            status: Any = "ok"
            try:
                attributes, segments = _parse_resource(resource, strings.setdefault)
            except WorkbenchError as error:
                attributes, segments, status = [], [], "failed"
                result.problems.append(Problem(file.source, "read", str(error)))
            result.documents.append(
                Document(
                    f"{file.id}#{resource.get('n') or position}",
                    date=date,
                    title=resource.get("title"),
                    source=resource.get("source") or file.source,
                    attributes=attributes,
                    segments=segments,
                    status=status,
                    route=route,
                )
            )


def _parse_resource(
    resource: Element, intern_string: StringInterner
) -> tuple[list[Attribute], list[list[Attribute]]]:
    """Return the attributes and the segments. One flat walk is twice as fast as nested loops."""
    if resource.tag != "r":
        for element in resource.iter(etree.Element):
            element.tag = get_local_name(element)
    attributes: list[Attribute] = []
    segments: list[list[Attribute]] = []
    spans: list[Span] = []
    for child in resource:
        target_attributes = attributes
        parent = None  # The <a> or <exa> that the next <v> belongs to.
        needs_value = has_extractions = False
        for element in child.iter():
            tag = element.tag
            if tag == "v":
                if parent is None or not (category := parent.get("c")):
                    raise _create_element_error(element if parent is None else parent)
                value = "".join(element.itertext()) if len(element) else element.text or ""
                category, value = intern_string(category, category), intern_string(value, value)
                needs_value = False
                if not has_extractions:
                    target_attributes.append(_create_tuple(Attribute, (category, value, None)))
                    continue
                try:
                    # Without offsets, as in a handwritten file, it has no position in the text.
                    start, length = int(parent.get("o", -1)), int(parent.get("l", 0))
                except ValueError as error:
                    raise _create_element_error(parent) from error
                if not (-1 <= start < _MAX_OFFSET and 0 <= length < _MAX_OFFSET):
                    raise _create_element_error(parent)
                spans.append(_create_tuple(Span, (start, start + length, category, value)))
            elif needs_value:
                raise _create_element_error(parent)
            elif tag == "a":
                parent, needs_value, has_extractions = element, True, False
            elif tag == "exa":
                if not has_extractions:
                    raise _create_element_error(element)
                parent, needs_value = element, True
            elif tag == "exas" and not has_extractions:
                if parent is None:
                    raise _create_element_error(element)
                has_extractions, spans = True, []
                target_attributes[-1] = _create_tuple(
                    Attribute, (*target_attributes[-1][:2], spans)
                )
            elif tag == "s":
                parent, has_extractions = None, False
                segments.append(target_attributes := [])
        if needs_value:
            raise _create_element_error(parent)
    return attributes, segments


def _create_element_error(element: Any) -> WorkbenchError:
    requirement = {
        "a": "needs a category c, and a <v> first",
        "exa": "needs a category c, a <v>, whole numbers for o and l, and an <exas> around it",
    }.get(element.tag, "is outside any <a>")
    return WorkbenchError(f"The <{element.tag}> at line {element.sourceline} {requirement}.")
