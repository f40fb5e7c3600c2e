"""``workbench init``, ``sync``, ``watch``, ``status`` and ``search``: a workspace in a terminal."""

import argparse
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

lazy import pandas as pd

import workbench as wb
from workbench.cli.arguments import (
    Handler,
    Subparsers,
    add_access_arguments,
    add_executor_arguments,
    add_subcommand,
    add_template_arguments,
)
from workbench.cli.terminal import print_error, print_line, print_table
from workbench.core.atomic_files import write_atomic
from workbench.core.document import WORKSPACE_FILE
lazy from workbench.readers import deduplicate_names
lazy from workbench.templates.builtin import DEFAULT_TEMPLATE, resolve_template

_INITIAL_CONFIG = b"""\
# Paths are relative to this file. Run `workbench sync` after a change.

# template = "Standard"
# namelist = "names.csv"
"""
_MAX_PRINTED_PROBLEMS = 50


def add_commands(subparsers: Subparsers) -> None:
    def add_command(name: str, handler: Handler, description: str) -> argparse.ArgumentParser:
        parser = add_subcommand(subparsers, name, handler, description)
        parser.add_argument(
            "path", nargs="?", type=Path, default=Path(), metavar="WORKSPACE", help="(default: .)"
        )
        return parser

    parser = add_command("init", run_init, "create a workspace: a stored, synchronized collection")
    parser.add_argument(
        "--source",
        action="append",
        default=[],
        type=Path,
        metavar="DIRECTORY",
        help="a directory to follow; may be repeated (default: a new inbox/ in the workspace)",
    )
    add_template_arguments(parser)

    parser = add_command("sync", run_sync, "bring a workspace up to date with its sources")
    add = parser.add_argument
    add("--source", action="append", metavar="NAME", help="only this source; may be repeated")
    add("--discover", action="store_true", help="only list and queue; fetch nothing")
    add("--refetch", action="store_true", help="read everything again, changed or not")
    add("--compact", action="store_true", help="then erase all superseded and deleted text")
    add("--wait", type=float, default=60, metavar="SECONDS", help="for another sync (default: 60)")
    add_executor_arguments(parser)

    parser = add_command("watch", run_watch, "keep a workspace up to date until interrupted")
    add_executor_arguments(parser)

    add_command("status", run_status, "show a workspace's sources and problems")

    parser = add_command("search", run_search, "find the sentences that contain some words")
    add = parser.add_argument
    add("query", metavar="QUERY", help="""such as 'ladder "fell from" scaff* -roof'""")
    add("--top", type=int, default=20, metavar="N", help="results to print (default: 20)")
    add_access_arguments(parser)


def run_init(options: argparse.Namespace) -> None:
    workspace = wb.Workspace(options.path)
    config_path = workspace.folder / WORKSPACE_FILE
    if config_path.exists():
        raise wb.WorkbenchError(f"{config_path} exists already. Edit it to add sources.")
    for source in options.source:
        if not source.is_dir():
            raise wb.WorkbenchError(f"There is no directory {str(source)!r}.")
    resolve_template(options.template or DEFAULT_TEMPLATE, options.namelist)  # Fail early.
    sources = options.source or [options.path / "inbox"]
    workspace.folder.mkdir(parents=True, exist_ok=True)
    sources[0].mkdir(exist_ok=True)
    write_atomic(config_path, _INITIAL_CONFIG)
    workspace.configure(template=options.template, namelist=options.namelist)
    names = deduplicate_names(source.resolve().name for source in sources)
    for name, source in zip(names, sources, strict=True):
        workspace.add_source(name, path=source)
    print_line(f"Wrote {config_path}, following {', '.join(map(str, sources))}.")
    print_line(f"Next: workbench sync {options.path}")


def run_sync(options: argparse.Namespace) -> None:
    workspace = wb.Workspace(options.path)
    keywords = {name: getattr(options, name) for name in ("refetch", "workers", "cluster", "wait")}
    print_table(workspace.sync(options.source, fetch=not options.discover, **keywords))
    if options.compact:
        workspace.compact(options.wait)


def run_watch(options: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    workspace = wb.Workspace(options.path)
    printed_errors: set[str] = set()
    with workspace.watch(
        _print_sync_report, workers=options.workers, cluster=options.cluster
    ) as watcher:
        print_line(f"Watching the sources of {workspace.folder}. Ctrl-C stops.")
        try:
            while True:
                errors = set(watcher.errors)
                with suppress(wb.WorkbenchError):  # The watcher reports the same error.
                    problems = workspace.problems.query("stage != 'source'")
                    errors.update(problems["source"] + ": " + problems["message"])
                for error in sorted(errors - printed_errors):
                    print_error(error)
                printed_errors = errors
                time.sleep(1)
        except KeyboardInterrupt:
            print_line("Stopping.")


def run_status(options: argparse.Namespace) -> int:
    workspace = wb.Workspace(options.path)
    table, problems = workspace.status(), workspace.problems
    print_table(table.drop(columns="error").rename(columns={"synced": "synced (UTC)"}))
    if len(problems):
        print("\nProblems:")
        for source, _, message in problems.head(_MAX_PRINTED_PROBLEMS).itertuples(index=False):
            print_line(f"  {source}: {message}")
    if (remaining_count := len(problems) - _MAX_PRINTED_PROBLEMS) > 0:
        print(f"  ... and {remaining_count:,} more, which Workspace.problems lists.")
    return int(table["error"].notna().any())


def run_search(options: argparse.Namespace) -> None:
    corpus = wb.Workspace(options.path).corpus(user=options.user, groups=options.group)
    results = corpus.search(options.query, top=options.top + 1)
    statuses = corpus.resources.set_index("resource")["status"]
    for resource, text in results.head(options.top)[["resource", "text"]].itertuples(index=False):
        status_label = "" if statuses[resource] == "ok" else f" [{statuses[resource]}]"
        print_line(" ".join(f"{resource}{status_label}: {text}".split()))
    if len(results) > options.top:
        print("There are more: --top N prints them.", file=sys.stderr)
    elif results.empty:
        print("Nothing matches.", file=sys.stderr)


def _print_sync_report(report: pd.DataFrame) -> None:
    for row in report.to_dict("records"):
        source_name = row.pop("source")
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in row.items() if count)
        print_line(f"{time.strftime('%X')} {source_name}: {counts}")
