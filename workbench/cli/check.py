"""``workbench check``: verify the examples in a template file."""

import argparse

from workbench.cli.arguments import Subparsers, add_subcommand
from workbench.cli.terminal import print_line
lazy from workbench.templates.builtin import resolve_template


def add_commands(subparsers: Subparsers) -> None:
    parser = add_subcommand(subparsers, "check", run_check, "verify the examples in a template")
    parser.add_argument("template", metavar="TEMPLATE.toml")


def run_check(options: argparse.Namespace) -> int:
    template = resolve_template(options.template)
    failures, example_count = template.check(), len(template.examples)
    for failure in failures.to_dict("records"):
        print_line(f"Example {failure['example']}: {failure['text']}")
        for kind in ("missing", "unexpected"):
            if failure[kind]:
                print_line(f"  {kind}: {', '.join(failure[kind])}")
        attributes = template.extract(failure["text"])["attribute"].unique()
        print_line(f"  found: {', '.join(attributes) or 'nothing'}")
    if example_count:
        print(f"{example_count - len(failures)} of {example_count} examples hold.")
    else:
        print("The template loads, but it has no examples to check.")
    return 1 if len(failures) else 0
