"""The registry entries of IDX and XML, and their fallback to plain text.

The branches are those of the Connector Framework Server's ingestion process.
"""

import re
from dataclasses import replace

from workbench.core.errors import Problem, WorkbenchError
from workbench.readers.content import Content
from workbench.readers.file_format import UNKNOWN_SUFFIX, FileFormat, FileSample
from workbench.readers.input_file import InputFile
from workbench.readers.memory_limit import limit_memory
from workbench.readers.options import TABLE_OPTIONS, ReadOptions
from workbench.readers.result import ReadResult
from workbench.readers.xml.idol import read_idol_xml, read_idx, strip_idx_tags
from workbench.readers.xml.rootless import parse_rootless
from workbench.readers.xml.saffron import is_saffron, read_saffron, read_saffron_tree
from workbench.readers.xml.transforms import apply_transforms, has_transforms
from workbench.readers.xml.xpath_records import read_xpath_records
from workbench.readers.xml_parsing import (
    Element,
    UnsafeXmlError,
    check_entities,
    extract_text,
    parse_xml,
)

_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:<\?xml|<rs?[ >])")


def read_idx_file(file: InputFile, options: ReadOptions) -> ReadResult | Content:
    """Return the documents of an IDX file, or its text if it does not parse."""
    text = file.read_text()
    try:
        return read_idx(text, file)
    except WorkbenchError as error:
        return _create_fallback(strip_idx_tags(text), error)


def read_xml_file(file: InputFile, options: ReadOptions) -> ReadResult | Content:
    """Return the records of an XML file, or its text if it has none or does not parse."""
    check_entities(file)
    if not has_transforms(options) and is_saffron(file):
        return read_saffron(file)
    try:
        root = parse_xml(file)
    except UnsafeXmlError:
        raise
    except WorkbenchError as error:
        if options.record and (result := _read_rootless_records(file, options)).documents:
            return result
        if is_saffron(file) or (recovered_root := parse_xml(file, recover=True)) is None:
            raise
        return _create_fallback([extract_text(recovered_root)], error)
    try:
        transformed_root, selected_by = apply_transforms(root, options)
    except WorkbenchError as error:
        return _create_fallback([extract_text(root)], error)
    if transformed_root is not None:
        result = _map_records(transformed_root, file, options, "xslt, " if selected_by else "")
        if result.documents:
            return result
    if selected_by == "schema":
        return ReadResult(notes=["It matched a schema, and its stylesheet gave no documents."])
    return _create_fallback([extract_text(root)], None)


def read_queried_xml(file: InputFile, options: ReadOptions) -> ReadResult | Content:
    """Return `read_xml_file`, with a cap on the memory that a stylesheet may allocate."""
    with limit_memory(file.get_expansion_limit(options.max_bytes)):
        return read_xml_file(file, options)


def _read_rootless_records(file: InputFile, options: ReadOptions) -> ReadResult:
    root, error = parse_rootless(file)
    # Absolute paths start at the records, not at the root that was added.
    record_path = re.sub(r"^/(?!/)", "/*/", str(options.record))
    result = read_xpath_records(root, file, replace(options, record=record_path), "xpath")
    if error:
        message = f"{error} Its records were read as far as possible."
        result.problems.insert(0, Problem(file.source, "read", message))
    return result


def _map_records(
    root: Element, file: InputFile, options: ReadOptions, route_prefix: str
) -> ReadResult:
    result = read_saffron_tree(root, file, f"{route_prefix}saffron")
    if not result.documents:
        result = read_idol_xml(root, file, f"{route_prefix}idol")
    if not result.documents and options.record:
        result = read_xpath_records(root, file, options, f"{route_prefix}xpath")
    return result


def _create_fallback(blocks: list[str], error: WorkbenchError | None) -> Content:
    content = Content(blocks, route="fallback")
    if error and not content.text:
        raise error
    if error:
        content.errors.append(f"{error} The file was read as one text instead.")
    return content


def _is_xml(sample: FileSample) -> bool:
    return sample.suffix == ".xml" or bool(_XML_START.match(sample.head))


def _is_queried_xml(sample: FileSample) -> bool:
    options = sample.options
    if sample.suffix != ".txt" and _is_xml(sample):
        return bool(options.record) or has_transforms(options)
    # Under any other name, markup counts only if it contains the record's element.
    names = options.record and re.findall(r"[\w:-]+", re.sub(r"\[.*\]", "", options.record))
    if not names or not sample.text.lstrip().startswith("<"):
        return False
    return sample.suffix in (".sgm", ".sgml") or bool(
        re.search(rf"<{names[-1]}[\s/>]", sample.text)
    )


FORMATS = (
    FileFormat(
        name="idx",
        read=read_idx_file,
        suffixes=(".idx",),
        magic=rb"(?:\xef\xbb\xbf)?\s*#DREREFERENCE",
        is_text=True,
        has_records=True,
    ),
    # XSLT and XPath can take unbounded time, whereas parsing alone is linear.
    FileFormat(
        name="xml with record= or stylesheets",
        read=read_queried_xml,
        sniff=_is_queried_xml,
        sniff_suffixes=(UNKNOWN_SUFFIX, ".xml", ".txt"),
        is_isolated=True,
        needs_local_files=True,
        has_records=True,
        options=("record", "transforms", "default_transform", "encoding", *TABLE_OPTIONS),
    ),
    FileFormat(
        name="xml",
        read=read_xml_file,
        suffixes=(".xml",),
        sniff=_is_xml,
        sniff_suffixes=(UNKNOWN_SUFFIX,),
        has_records=True,
    ),
)
