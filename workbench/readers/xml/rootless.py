"""Records with no root element, as in SGML collections such as Reuters-21578 and TREC."""

import html
import re
from dataclasses import replace
from xml.sax.saxutils import escape

from workbench.core.errors import WorkbenchError
from workbench.readers.input_file import InputFile
from workbench.readers.xml_parsing import Element, parse_xml

_SGML_SYNTAX = re.compile(
    r"(?P<verbatim><!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))"
    r"|(?P<declaration><\?xml[^>]*>|<!(?i:doctype)[^>\[]*(?:\[[^\]]*\]\s*)?>)"
    r"|(?P<entity>&#?\w{1,32};)"
    r"|(?P<tag><[A-Za-z_][\w:.-]*\s[^<>]*>)"
    r"|&|<(?![A-Za-z_/?])",
    re.DOTALL,
)
_BREAK_TAG = re.compile(r"<(p|br|hr|li)>", re.IGNORECASE)
_UNQUOTED_VALUE = re.compile(r"""("[^"]*"|'[^']*')|=\s*([^\s"'>/]+)""")
_BARE_AMPERSAND = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;|#\d+;|#x[\da-fA-F]+;)")
_CONTROL_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


def parse_rootless(file: InputFile) -> tuple[Element, WorkbenchError | None]:
    """Return the elements of `file` under a new root, and the error if it is malformed anyway.

    Declarations are removed, so no entity of the file's own is expanded.
    """
    text = _CONTROL_CHARACTER.sub("", _SGML_SYNTAX.sub(_convert_to_xml, file.read_text()))
    # SGML may omit the end tags of these elements. In XML, one would enclose all later records.
    for name in set(_BREAK_TAG.findall(text)):
        if f"</{name}>" not in text:
            text = text.replace(f"<{name}>", "\n\n")
    file = replace(file, content=f"<records>{text}</records>".encode("utf-8", "replace"))
    try:
        return parse_xml(file), None
    except WorkbenchError as error:
        return parse_xml(file, recover=True), error


def _convert_to_xml(match: re.Match[str]) -> str:
    text = match[0]
    match match.lastgroup:
        case "verbatim":
            return text
        case "declaration":
            return "\n" * text.count("\n")  # Keeps the line numbers in error messages.
        case "entity":
            return escape(html.unescape(text))
        case "tag":
            text = _UNQUOTED_VALUE.sub(lambda value: value[1] or f'="{value[2]}"', text)
            return _BARE_AMPERSAND.sub("&amp;", text)
    return escape(text)
