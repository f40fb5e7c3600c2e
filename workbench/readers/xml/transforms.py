"""The user's XML schemas and XSLT stylesheets."""

import functools
import itertools
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal

from lxml import etree

from workbench.core.errors import WorkbenchError
from workbench.core.validation import as_list
from workbench.readers.input_file import InputFile
from workbench.readers.options import PathLike, ReadOptions
from workbench.readers.xml_parsing import PARSER_OPTIONS, Element

_ACCESS_CONTROL = etree.XSLTAccessControl(
    read_network=False, write_network=False, write_file=False, create_dir=False
)
_REMOTE_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:", re.IGNORECASE)
_UNC_HOST = re.compile(r"(?:file:)?(?:[/\\]{2}|[/\\]{4,5})([^/\\]+)[/\\]", re.IGNORECASE)


def resolve_transform_paths(options: ReadOptions) -> ReadOptions:
    """Return `options` with `transforms` as pairs, and absolute paths that a worker can open.

    Raises
    ------
    WorkbenchError
        If a schema or stylesheet does not exist.
    """
    transforms = options.transforms
    pairs = list(transforms.items() if isinstance(transforms, Mapping) else as_list(transforms))
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise WorkbenchError("transforms= takes a list of (schema, stylesheet) pairs.")
    return replace(
        options,
        transforms=[(_resolve_path(schema), _resolve_path(sheet)) for schema, sheet in pairs],
        default_transform=options.default_transform and _resolve_path(options.default_transform),
    )


def has_transforms(options: ReadOptions) -> bool:
    """Return whether `options` names any stylesheet."""
    return bool(options.transforms or options.default_transform)


def is_transform_file(file: InputFile, options: ReadOptions) -> bool:
    """Return whether `file` is one of the schemas or stylesheets in the resolved `options`."""
    if not has_transforms(options) or isinstance(file.content, bytes):
        return False
    if file.suffix not in (".xsd", ".xsl", ".xslt"):
        return False
    paths = filter(
        None, [*itertools.chain(*as_list(options.transforms)), options.default_transform]
    )
    return os.path.realpath(file.content) in map(os.path.realpath, paths)


def apply_transforms(
    root: Element, options: ReadOptions
) -> tuple[Element | None, Literal["schema", "default", ""]]:
    """Return the transformed root, and what selected the stylesheet, if one was applied."""
    for schema, stylesheet in as_list(options.transforms):
        if _compile_file(etree.XMLSchema, schema).validate(root):
            return _run_stylesheet(stylesheet, root), "schema"
    if options.default_transform:
        return _run_stylesheet(os.fspath(options.default_transform), root), "default"
    return root, ""


def is_remote_url(url: str, base_path: str) -> bool:
    r"""Return whether `url` is on another host than the file at `base_path`, which the user chose.

    >>> is_remote_url(r"\\files\xsl\common.xsl", r"\\files\xsl\main.xsl")
    False
    >>> is_remote_url(r"\\other\xsl\common.xsl", r"\\files\xsl\main.xsl")
    True
    """
    url_host, base_host = (
        match[1].lower() if (match := _UNC_HOST.match(path)) else None for path in (url, base_path)
    )
    return bool(_REMOTE_URL.match(url)) or url_host not in (None, "localhost", base_host)


class _LocalResolver(etree.Resolver):
    """Refuses remote imports. `no_network` does not cover a schema's, which libxml2 loads."""

    def __init__(self, base_path: str) -> None:
        self._base_path = base_path

    def resolve(self, url: str, public_id: str, context: object) -> Any:
        if is_remote_url(url, self._base_path):
            raise WorkbenchError(f"{url} is not fetched: schemas and stylesheets must be local.")


def _run_stylesheet(path: str, root: Element) -> Element | None:
    try:
        result = _compile_file(_compile_stylesheet, path)(root.getroottree())
    except etree.XSLTError as error:
        raise WorkbenchError(f"The stylesheet {path} failed: {error}.") from error
    if (first_element := result.getroot()) is None:
        return None
    # A stylesheet may write one DOCUMENT after another, with no root element.
    elements = [first_element, *first_element.itersiblings(etree.Element)]
    wrapper = etree.Element("result")
    wrapper.extend(elements)
    if len(elements) > 1:
        return wrapper
    return etree.XML(etree.tostring(first_element), etree.XMLParser(**PARSER_OPTIONS))


_compile_stylesheet = functools.partial(etree.XSLT, access_control=_ACCESS_CONTROL)


def _compile_file(compile_tree: Callable[[Any], Any], path: str) -> Any:
    # Not cached: a worker outlives the call, and the file or its includes may be edited.
    parser = etree.XMLParser(**PARSER_OPTIONS)
    parser.resolvers.add(_LocalResolver(path))
    try:
        return compile_tree(etree.parse(path, parser))
    except (etree.LxmlError, OSError) as error:
        raise WorkbenchError(f"{path} cannot be used: {error}.") from error


def _resolve_path(path: PathLike) -> str:
    if not os.path.isfile(expanded_path := os.path.expanduser(path)):
        raise WorkbenchError(f"There is no schema or stylesheet {expanded_path!r}.")
    return os.path.abspath(expanded_path)
