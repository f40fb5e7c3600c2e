"""``workbench count``: print the strongest associations, and write all of them as CSV."""

import argparse

from workbench.cli.arguments import Subparsers, add_output_arguments, add_subcommand
from workbench.cli.corpus_loading import add_corpus_arguments, load_corpus
from workbench.cli.output import write_output
from workbench.cli.terminal import print_line, print_table

_PRINTED_COLUMNS = ["attribute", "a", "b", "c", "count", "resources", "g2", "lift", "excess"]


def add_commands(subparsers: Subparsers) -> None:
    description = "print the strongest associations, and write them all as CSV"
    parser = add_subcommand(subparsers, "count", run_count, description)
    add = parser.add_argument
    add(
        "--about",
        action="append",
        default=[],
        metavar="ATTRIBUTE",
        help="list what occurs with this, such as noun:war; may be repeated",
    )
    add("--triples", action="store_true", help="list triples instead of pairs")
    add_output_arguments(parser)
    add = parser.add_argument_group("filters").add_argument
    add("--category", action="append", help="only attributes of this category; may be repeated")
    add("--between", nargs="+", metavar="CATEGORY", help="one category for each member")
    add("--min-count", type=int, metavar="N", help="only rows with at least this count")
    add("--sort", help="count, resources or a score (default: g2 on screen, count in the file)")
    add_corpus_arguments(parser)


def run_count(options: argparse.Namespace) -> None:
    corpus = load_corpus(options)
    query = {
        name: getattr(options, name) for name in ("triples", "category", "between", "min_count")
    }
    table = corpus.strongest(*options.about, **query, sort=options.sort or "g2", top=options.top)
    print_line(f"{corpus!r}\n")
    if len(table):
        print_table(table[[name for name in table if name in (*_PRINTED_COLUMNS, options.sort)]])
        print()
    print_line(table.attrs["note"])
    if options.out:
        all_rows = corpus.strongest(*options.about, **query, sort=options.sort or "count", top=None)
        write_output(all_rows, options)
    elif not table.attrs["whole"]:
        print("This is a first screen: --top N prints more, and --out FILE.csv writes every row.")
