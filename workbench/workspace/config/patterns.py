"""Parsers for the values of ``workbench.toml``: intervals, path patterns and regexes."""

import re
from collections.abc import Callable

from pathspec import GitIgnoreSpec

from workbench.core.errors import WorkbenchError

_UNIT_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_INTERVAL = re.compile("".join(rf"(?:(\d+){unit})?" for unit in _UNIT_SECONDS))


def parse_interval(interval: str) -> int:
    """Return the seconds between two syncs of a watch, which is 0 for ``monitor``.

    >>> parse_interval("30m"), parse_interval("1d12h30m20s"), parse_interval("monitor")
    (1800, 131420, 0)
    """
    normalized_interval = "".join(interval.lower().split())
    if normalized_interval == "monitor":
        return 0
    if match := _INTERVAL.fullmatch(normalized_interval):
        terms = zip(match.groups(0), _UNIT_SECONDS.values(), strict=True)
        if seconds := sum(int(count) * unit_seconds for count, unit_seconds in terms):
            return seconds
    raise WorkbenchError(
        f"{interval!r} is not valid. Write monitor, or a duration such as 30m, 4d3h or 1d12h30m20s."
    )


def compile_path_patterns(patterns: list[str]) -> Callable[[str], bool]:
    """Return a predicate that matches relative paths as ``.gitignore`` does, ignoring case.

    >>> is_match = compile_path_patterns(["*.pdf", "drafts"])
    >>> is_match("2024/A.PDF"), is_match("2024/drafts/a.txt"), is_match("a.txt")
    (True, True, False)
    """
    try:
        spec = GitIgnoreSpec.from_lines(map(_normalize_path_pattern, patterns))
    except ValueError as error:
        raise WorkbenchError(f"{patterns!r} is not a valid path pattern: {error}") from error
    return lambda path: spec.match_file(path.lower())


def compile_regex(pattern: str) -> re.Pattern[str]:
    """Compile `pattern` to ignore case, or raise `WorkbenchError`."""
    try:
        return re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise WorkbenchError(f"{pattern!r} is not a valid regular expression: {error}.") from error


def _normalize_path_pattern(pattern: str) -> str:
    """Convert ``./drafts`` and Windows separators, with which git would match nothing."""
    pattern = re.sub(r"\\(?![][#! ])", "/", pattern.lower())
    if ".." in pattern.lstrip("!").split("/"):
        raise ValueError("Patterns start from the source's directory, and cannot leave it.")
    return re.sub(r"^(!?)\./", r"\1/", pattern)
