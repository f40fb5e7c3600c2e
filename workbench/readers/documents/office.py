"""Conversion of Word, PowerPoint, OpenDocument, RTF, EPUB and Markdown files through xberg."""

import asyncio
import io
import itertools
import json
import re
import zipfile
from collections.abc import Iterator
from typing import Any

lazy import xberg

from workbench.core.errors import WorkbenchError
from workbench.readers.content import CELL_SEPARATOR, Content
from workbench.readers.dates import parse_date
from workbench.readers.documents.html import parse_html
from workbench.readers.input_file import InputFile
from workbench.readers.xml_parsing import Element, parse_xml

# xberg's placeholders for notes, comments and images, and the inline tags that it retains.
_PLACEHOLDERS = re.compile(
    r"^\[\^\w+\]:|\[\^\w+\]|\[cmt:\d+\]|\[Image: [^\[\]]*\]|\xad|<!--[^<>]*-->"
    r"|</?(?:[abiu]|em|strong|su[bp]|span|img|kbd|code)(?: [\w-]+=[^<>]*)?>"
)
# xberg writes the links and emphasis inside table cells as Markdown.
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*\)")
_MARKDOWN_EMPHASIS = re.compile(r"(?<!\d)(\*{1,3}|~~)(?=\S)([^*~]+)\1")
_NOTES_PATH = re.compile(r"ppt/notesSlides/[^/]+\.xml")
_UNLIMITED = 2**31 - 1


def parse_office(data: bytes, suffix: str) -> Content:
    """Return the text and metadata of a document.

    xberg receives only bytes and no models, so it downloads and caches nothing.

    Parameters
    ----------
    data
        The unencrypted file. Markdown must be UTF-8.
    suffix
        The lowercase extension, with its dot.

    Returns
    -------
    Content
        One block per paragraph, list item or table row.

    Raises
    ------
    WorkbenchError
        If xberg cannot parse `data`.
    """
    if suffix in (".md", ".markdown"):  # xberg concatenates the indented paragraphs of an item.
        data = re.sub(rb"(?<=\n\n)[ \t]+(?=[^\s`~])", b"", data)
    source = xberg.ExtractInput(kind="bytes", bytes=data, filename=f"document{suffix}")
    try:
        result = asyncio.run(xberg.extract(source, _create_config())).results[0]
    except (xberg.XbergError, RuntimeError, ValueError, OSError) as error:
        raise WorkbenchError(f"The file is corrupt, or not a {suffix} file: {error}") from error
    nodes = result.document.nodes if result.document else []
    if "rtf" in result.mime_type:  # xberg returns the page headers of RTF twice.
        nodes = [node for node in nodes if str(node.content_layer) not in ("header", "footer")]
    blocks: list[str] = []
    contents = (json.loads(str(node.content)) for node in nodes)
    for is_html, group in itertools.groupby(contents, lambda node: node.get("format") == "html"):
        if is_html:  # HTML inside Markdown arrives as one node per line.
            blocks.append(parse_html("\n".join(node["content"] for node in group)).text)
        else:
            texts = (text for node in group for text in _iter_blocks(node, result.mime_type))
            blocks += (
                re.sub("<br ?/?>", " ", _PLACEHOLDERS.sub("", text)).strip() for text in texts
            )
    if re.search("presentationml|powerpoint.*macroenabled", result.mime_type, re.IGNORECASE):
        blocks += _iter_speaker_notes(data)
    return Content(
        blocks,
        title=result.metadata.title,
        date=parse_date(result.metadata.created_at),
        fields={"author": result.metadata.authors or result.metadata.created_by},
    )


def _create_config() -> xberg.ExtractionConfig:
    return xberg.ExtractionConfig(
        use_cache=False,
        disable_ocr=True,
        enable_quality_processing=False,
        include_document_structure=True,
        extraction_timeout_secs=None,
        # The caller limits expansion and time, and xberg's default limits reject real tables.
        security_limits=xberg.SecurityLimits(
            max_archive_size=_UNLIMITED,
            max_compression_ratio=_UNLIMITED,
            max_content_size=_UNLIMITED,
            max_iterations=_UNLIMITED,
            max_table_cells=10_000_000,
        ),
        content_filter=xberg.ContentFilterConfig(
            include_headers=True,
            include_footers=True,
            include_footnotes=True,
            include_hidden_text=False,
            strip_repeating_text=False,
        ),
    )


def _iter_blocks(node: dict[str, Any], mime_type: str) -> Iterator[str]:
    """Yield the text blocks of one node of xberg's document structure."""
    text = (node.get("text") or "").strip()
    if node["node_type"] == "table":
        for _, row in itertools.groupby(node["grid"]["cells"], key=lambda cell: cell["row"]):
            cells = (_strip_markdown(cell["content"]) for cell in row)
            yield CELL_SEPARATOR.join(filter(None, cells))
    elif node["node_type"] == "definition_item":
        yield CELL_SEPARATOR.join([node["term"], node["definition"]])
    elif node.get("format") == "odp-speaker-notes":
        yield node["content"]
    elif node["node_type"] == "slide" and mime_type.endswith("ms-powerpoint"):
        yield node.get("title") or ""  # Other formats repeat the title as a paragraph.
    elif "presentation" in mime_type:  # Table rows arrive as tab-separated text.
        yield text.replace("\t", CELL_SEPARATOR)
    elif "msword" in mime_type:  # One tab ends a cell, and a second ends the row.
        yield from (row.replace("\t", CELL_SEPARATOR) for row in re.split("\t\t+", text))
    else:
        yield text


def _strip_markdown(cell: str) -> str:
    return " ".join(_MARKDOWN_EMPHASIS.sub(r"\2", _MARKDOWN_LINK.sub(r"\1", cell)).split())


def _iter_speaker_notes(data: bytes) -> Iterator[str]:
    """Yield each paragraph of a PPTX's notes. xberg joins them and adds the slide number."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        paths = filter(_NOTES_PATH.fullmatch, package.namelist())
        for path in sorted(paths, key=lambda path: (len(path), path)):
            for shape in parse_xml(InputFile(path, path, package.read(path))).iter("{*}sp"):
                # The other placeholder types are the slide number, date, header and footer.
                placeholder = shape.find(".//{*}ph")
                if placeholder is None or placeholder.get("type", "body") == "body":
                    yield from map(_get_paragraph_text, shape.iter("{*}p"))


def _get_paragraph_text(paragraph: Element) -> str:
    runs = paragraph.iter("{*}t", "{*}br")
    return "".join("\n" if run.tag.endswith("br") else run.text or "" for run in runs).strip()
