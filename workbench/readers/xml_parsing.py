"""XML parsing without network access or unbounded entities, and the text of elements."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from lxml import etree

from workbench.core.errors import WorkbenchError
from workbench.readers.input_file import InputFile

type Element = etree._Element

#: `huge_tree` admits a text of over 10 MB. The limit on entity expansion still applies.
PARSER_OPTIONS: dict[str, Any] = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "huge_tree": True,
    "remove_comments": True,
    "remove_pis": True,
}


class UnsafeXmlError(WorkbenchError):
    """XML with external or unbounded entities, which no fallback may read either."""


def check_entities(file: InputFile) -> None:
    """Raise `UnsafeXmlError` for an external entity. The parser itself limits expansion."""
    with file.open() as stream, suppress(etree.XMLSyntaxError, StopIteration):
        _, root = next(etree.iterparse(stream, ["start"], resolve_entities=False, recover=True))
        declarations = root.getroottree().docinfo.internalDTD
        entities = declarations.entities() if declarations is not None else []
        if names := [entity.name for entity in entities if entity.system_url]:
            raise UnsafeXmlError(f"The XML is refused: {names[0]!r} is an external entity.")


@contextmanager
def translate_syntax_errors() -> Iterator[None]:
    """Convert lxml's syntax errors to `WorkbenchError`."""
    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = error.msg.partition(", line ")[0].strip().rstrip(".")
        is_unbounded = "amplification" in cause or "entity nesting" in cause
        if is_unbounded or error.code == etree.ErrorTypes.ERR_ENTITY_LOOP:
            message = "The XML is refused: its entities expand without bound."
            raise UnsafeXmlError(message) from error
        raise WorkbenchError(f"Malformed XML at line {error.lineno or 1}: {cause}.") from error


def parse_xml(file: InputFile, recover: bool = False) -> Element:
    """Return the root element. With `recover`, malformed XML is parsed as far as possible."""
    with file.open() as stream, translate_syntax_errors():
        return etree.parse(stream, etree.XMLParser(**PARSER_OPTIONS, recover=recover)).getroot()


def get_local_name(element: Element) -> str:
    """Return the tag without its namespace."""
    return element.tag.rpartition("}")[2]


def extract_text(element: Element) -> str:
    """Return the text in `element`. Children are paragraphs, except in mixed content.

    >>> extract_text(etree.XML("<a><p>Ada <b>left</b>.</p><p>Bo stayed.</p></a>"))
    'Ada left.\\n\\nBo stayed.'
    """
    blocks, stack = [], [element]
    while stack:
        node = stack.pop()
        if (node.text or "").strip() or any((child.tail or "").strip() for child in node):
            blocks.append("".join(node.itertext()).strip())
        else:
            stack += node.iterchildren(etree.Element, reversed=True)
    return "\n\n".join(blocks)


def extract_fields(element: Element, excluded: Collection[object] = ()) -> dict[str, list[Any]]:
    """Return the attributes and children of `element` by name.

    `excluded` holds elements to omit, and attributes as pairs of their element and name.

    >>> extract_fields(etree.XML("<a n='1'><b>x</b><b>y</b><c><d>z</d></c></a>"))
    {'n': ['1'], 'b': ['x', 'y'], 'c': [{'d': ['z']}]}
    """
    fields: dict[str, list[Any]] = {
        name: [value]
        for name, value in element.items()
        if not name.startswith("{") and (element, name) not in excluded
    }
    for child in element.iterchildren(etree.Element):
        if child not in excluded:
            grandchildren = child.iterchildren(etree.Element)
            tags = {get_local_name(node) for node in grandchildren if node not in excluded}
            is_text = (child.text or "").strip() or tags & {"p", "para"}
            value = extract_text(child) if is_text else extract_fields(child, excluded) or ""
            fields.setdefault(get_local_name(child), []).append(value)
    return fields
