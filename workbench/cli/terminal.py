"""Printing tables and messages, without passing a document's control characters to a terminal."""

import re
import sys

lazy import pandas as pd

from workbench.core.formatting import replace_control_characters

_OPTION_NAMES = """between category control date date_format encoding fields header id language
    min_count text workers""".split()
_KEYWORD = re.compile(rf"""(?<![\w'"(])({"|".join(_OPTION_NAMES)})=""")


def print_line(text: str) -> None:
    """Print `text` to standard output at once."""
    print(replace_control_characters(text), flush=True)


def print_error(message: object) -> None:
    """Print `message` to standard error, with the library's keywords spelled as options."""
    text = _KEYWORD.sub(lambda match: f"--{match[1].replace('_', '-')}=", str(message))
    print(f"workbench: {replace_control_characters(text)}", file=sys.stderr, flush=True)


def print_table(table: pd.DataFrame, max_width: int = 60) -> None:
    """Print text left-aligned and truncated to `max_width`, and numbers right-aligned."""
    columns = []
    for name, values in table.items():
        cells = [
            str(name),
            *(_format_cell(str(name), value, max_width) for value in values.tolist()),
        ]
        width = max(map(len, cells))
        # The left context of a concordance ends at its match.
        align = str.rjust if values.dtype.kind in "iuf" or name == "left" else str.ljust
        columns.append([align(cell, width) for cell in cells])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())


def _format_cell(column_name: str, value: object, max_width: int) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float):
        return format(value, ".2g" if column_name in ("p_value", "q_value") else ",.2f")
    text = f"{value:,}" if type(value) is int else str(value)
    text = " ".join(replace_control_characters(text).split())
    return text if len(text) <= max_width else text[: max_width - 3] + "..."
