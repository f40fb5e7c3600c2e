"""Arguments that several subcommands share."""

import argparse
from collections.abc import Callable
from pathlib import Path

type Subparsers = argparse._SubParsersAction[argparse.ArgumentParser]
type Handler = Callable[[argparse.Namespace], int | None]


def add_subcommand(
    subparsers: Subparsers, name: str, handler: Handler, description: str
) -> argparse.ArgumentParser:
    """Register `handler`, which returns the exit status or None, and return its parser."""
    sentence = f"{description[0].upper()}{description[1:]}."
    parser = subparsers.add_parser(name, help=description, description=sentence)
    parser.set_defaults(run=handler)
    return parser


def add_template_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--template", help='a name such as "WS XML Raw", or a .toml file (default: Standard)')
    add("--namelist", metavar="FILE", help="a table with category, value and optionally aliases")


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--top", type=int, default=20, metavar="N", help="rows to print (default: 20)")
    add("--out", type=Path, metavar="FILE.csv", help="write the whole table, untruncated")
    add(
        "--decimal-comma",
        dest="decimal",
        action="store_const",
        const=",",
        default=".",
        help="write the CSV with semicolons and decimal commas",
    )


def add_access_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("workspaces").add_argument
    add("--user", metavar="NAME", help="only what this user may read")
    add("--group", action="append", metavar="NAME", help="a group of theirs; may be repeated")


def add_executor_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("scale").add_argument
    add("--workers", type=int, metavar="N", help="processes to use (default: as the input needs)")
    add("--cluster", metavar="ADDRESS", help="a Dask scheduler to run on")
