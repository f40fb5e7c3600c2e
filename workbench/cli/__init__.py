"""The ``workbench`` command. Each subcommand imports what it needs only when it runs."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence

from workbench.cli import check, count, findings, lab, workspace
from workbench.cli.terminal import print_error
from workbench.core.errors import WorkbenchError, WorkbenchWarning


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="workbench", description="Count what occurs with what in your documents."
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (count, findings, lab, check, workspace):
        module.add_commands(subparsers)
    options = parser.parse_args(arguments)
    try:
        with warnings.catch_warnings(action="always", category=WorkbenchWarning):
            warnings.showwarning = lambda message, *_, **__: print_error(message)
            return options.run(options) or 0
    except BrokenPipeError:  # As after `| head`. Python would otherwise fail again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (WorkbenchError, OSError) as error:
        print_error(error)
        return 1
    except KeyboardInterrupt:
        return 130
