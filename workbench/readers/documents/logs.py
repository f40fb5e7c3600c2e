"""Log files, in which each line is a segment."""

import re

from workbench.readers.content import Content

_LOG_ENTRY = re.compile(
    # syslog, Apache and most others have a time with seconds near the start of the line.
    # In a narrative, a preposition precedes it.
    r"(?!\D{0,100}\b(?i:at|by|from|until|around|about|approximately) \d\d?:)"
    r".{0,100}?(?<!\d)\d\d?:\d\d:\d\d(?!\d)"
    r"|[\w.@-]+=(?:\"[^\"]*\"|\S*) +[\w.@-]+="  # logfmt
    r"|(?:\S+ +){0,4}\[?(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)[\]:\s]"
    r"|\[ *\d+\.\d{3,}\] |\[?1\d{9}(?:\d{3})?\b"  # Kernel uptime and Unix time.
    r"|\{\".*\}$"
)
# A line that continues a hard-wrapped sentence.
_WRAPPED_LINE = re.compile(r"[a-z]+[,.]? [^\d:=/_\[]*")
_SECONDS = re.compile(r":\d\d:\d\d")
_ANSI_ESCAPE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_FIRST_LINE = re.compile(r"^[^\s#].*", re.MULTILINE)


def is_log(text: str, filename: str) -> bool:
    """Return whether enough lines of `text` are log entries.

    Parameters
    ----------
    text
        The start of a file. Indented lines and comments are ignored.
    filename
        With a .log suffix, anything but hard-wrapped prose is a log.
    """
    has_log_suffix = ".log." in f"{filename.lower()}."  # Also a rotated file: app.log.1.
    first_line = _FIRST_LINE.search(text)
    # This rejects prose quickly. A banner may precede the first entry.
    if not first_line or not (
        has_log_suffix or _SECONDS.search(text, 0, 500) or _LOG_ENTRY.match(first_line[0])
    ):
        return False
    lines = _FIRST_LINE.findall(_ANSI_ESCAPE.sub("", text))
    if has_log_suffix:
        return sum(bool(_WRAPPED_LINE.fullmatch(line)) for line in lines) <= len(lines) / 2
    return sum(bool(_LOG_ENTRY.match(line)) for line in lines) >= max(3, 0.7 * len(lines))


def parse_log(text: str) -> Content:
    """Return one block per line, without colour codes. The route prevents sentence splitting."""
    return Content([line.strip() for line in _ANSI_ESCAPE.sub("", text).split("\n")], route="log")
