"""Writing a subcommand's table to the file of ``--out``."""

import argparse

lazy import pandas as pd

import workbench as wb
from workbench.cli.terminal import print_line
from workbench.core.input_files import register_input_files


def write_output(table: pd.DataFrame, options: argparse.Namespace) -> None:
    """Write `table` as CSV, unless that would replace a file that the command has read."""
    register_input_files(filter(None, [options.template]))
    wb.to_csv(table, options.out, decimal=options.decimal)
    print_line(f"Wrote all {len(table):,} rows to {options.out}.")
