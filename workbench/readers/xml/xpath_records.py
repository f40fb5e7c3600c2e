"""The elements that `record=` selects, read as the rows of a table."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lxml import etree

from workbench.core.attribute_names import normalize_value
from workbench.core.errors import WorkbenchError
from workbench.core.validation import as_list
from workbench.readers.input_file import InputFile
from workbench.readers.names import deduplicate_names
from workbench.readers.options import ReadOptions
from workbench.readers.result import ReadResult
from workbench.readers.tabular.loaders import read_table_rows
from workbench.readers.tabular.record_tables import build_record_table
from workbench.readers.tabular.row_documents import RowOrigin
from workbench.readers.xml_parsing import Element, extract_fields, extract_text, get_local_name

_ROLE_OPTIONS = ("text", "id", "date", "title", "fields")


def read_xpath_records(
    root: Element, file: InputFile, options: ReadOptions, route: str
) -> ReadResult:
    """Return one Document per element that `options.record` selects. There may be none."""
    namespaces = _prepare_namespaces(root)
    record_path = str(options.record)
    # A path of plain names matches at any depth.
    xpath = f"//{record_path}" if re.fullmatch(r"[\w:-]+", record_path) else record_path
    elements = list(filter(etree.iselement, _evaluate_xpath(xpath, namespaces, [root])[0]))
    if not elements:
        return ReadResult()
    columns_by_path = _name_columns(options)
    records: list[dict[str, Any]] = [{} for _ in elements]
    used_nodes: set[object] = set()
    for path, column in columns_by_path.items():
        selections = _evaluate_xpath(path, namespaces, elements)
        if not any(selections):
            raise WorkbenchError(f"The XPath {path!r} finds nothing in any {record_path!r} record.")
        for record, nodes in zip(records, selections, strict=True):
            record[column] = [extract_text(n) if etree.iselement(n) else n for n in nodes]
            used_nodes.update(map(_get_source_node, nodes))
    if options.fields is None:
        for record, element in zip(records, elements, strict=True):
            for name, value in _extract_unused_fields(element, used_nodes).items():
                is_duplicate = normalize_value(name) in columns_by_path.values()
                record[f"{name} (2)" if is_duplicate else name] = value
    table = build_record_table(enumerate(records, 1))
    origin = RowOrigin(source=file.source, id_prefix=f"{file.id}#", route=route)
    return read_table_rows(table, _replace_paths(options, columns_by_path), origin)


def _prepare_namespaces(root: Element) -> dict[str, str]:
    """Return the file's prefixes, and remove its default namespace, which XPath cannot name."""
    namespaces: dict[Any, str] = {}
    for element in root.iter(etree.Element):
        namespaces |= element.nsmap
        if element.prefix is None:
            element.tag = get_local_name(element)
    namespaces.pop(None, None)
    return namespaces


def _name_columns(options: ReadOptions) -> dict[str, str]:
    """Return a column name for each XPath in `options`: the last step of the path."""
    paths = dict.fromkeys(
        path for role in _ROLE_OPTIONS for path in as_list(getattr(options, role))
    )
    steps = (re.findall(r"[\w-]+", re.sub(r"\[.*?\]|\w+\(\)", "", path)) for path in paths)
    names = deduplicate_names(normalize_value(names[-1]) if names else "text" for names in steps)
    return dict(zip(paths, names, strict=True))


def _replace_paths(options: ReadOptions, columns_by_path: dict[str, str]) -> ReadOptions:
    """Return `options` with column names in place of XPaths."""
    changes: dict[str, Any] = {
        role: columns_by_path[paths[0]]
        for role in ("id", "date", "title")
        if (paths := as_list(getattr(options, role)))
    }
    if options.text is not None:
        changes["text"] = [columns_by_path[path] for path in as_list(options.text)]
    if options.fields is not None:
        categories = options.fields if isinstance(options.fields, Mapping) else {}
        changes["fields"] = {
            columns_by_path[path]: categories.get(path, columns_by_path[path])
            for path in as_list(options.fields)
        }
    return replace(options, **changes)


def _extract_unused_fields(element: Element, used_nodes: set[object]) -> dict[str, Any]:
    if element in used_nodes:
        return {}
    text_field = {"text": extract_text(element)} if (element.text or "").strip() else {}
    return text_field | extract_fields(element, used_nodes)


def _evaluate_xpath(
    path: str, namespaces: dict[str, str], elements: list[Element]
) -> list[list[Any]]:
    try:
        results = list(map(etree.XPath(path, namespaces=namespaces), elements))
    except etree.XPathError as error:
        raise WorkbenchError(f"{path!r} is not a valid XPath: {error}.") from error
    return [result if isinstance(result, list) else [result] for result in results]


def _get_source_node(result: Any) -> object:
    """Return the element, or the pair of element and attribute name, behind an XPath result."""
    if etree.iselement(result) or not hasattr(result, "is_attribute"):
        return result
    return (result.getparent(), result.attrname) if result.is_attribute else result.getparent()
