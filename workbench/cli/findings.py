"""Subcommands that print one table of findings: odds ratios, themes, terms and so on."""

import argparse
from collections.abc import Callable
from functools import partial

lazy import networkx as nx
lazy import pandas as pd

import workbench as wb
from workbench.cli.arguments import Subparsers, add_output_arguments, add_subcommand
from workbench.cli.corpus_loading import add_corpus_arguments, load_corpus
from workbench.cli.output import write_output
from workbench.cli.terminal import print_line, print_table

type TableQuery = Callable[[wb.Corpus, argparse.Namespace], pd.DataFrame]

#: Columns that repeat others or are too wide for a terminal. ``--out`` writes them.
_UNPRINTED_COLUMNS = ["target_rate", "other_rate", "other_resources", "p_value", "example"]


def add_commands(subparsers: Subparsers) -> None:
    def add_table_command(name: str, query: TableQuery, description: str) -> Callable[..., object]:
        parser = add_subcommand(subparsers, name, partial(run_table_query, query), description)
        add_argument = parser.add_argument_group("query").add_argument
        add_output_arguments(parser)
        add_corpus_arguments(parser)
        return add_argument

    add = add_table_command(
        "odds-ratios",
        lambda corpus, options: corpus.compute_odds_ratios(
            options.target, control=options.control, category=options.category
        ),
        "list what distinguishes the resources with an outcome",
    )
    add("--target", required=True, metavar="ATTRIBUTE", help="the outcome, such as degree:fatal")
    add("--control", action="append", help="a category or period to stratify by; may be repeated")
    add("--category", action="append", help="only attributes of this category; may be repeated")

    add = add_table_command(
        "themes", lambda corpus, options: corpus.find_themes(options.count), "list the themes"
    )
    add("--count", type=int, default=12, metavar="N", help="the number of themes (default: 12)")

    add = add_table_command("network", _build_edge_table, "list the links between two roles")
    add("--from", dest="source", action="append", required=True, metavar="CATEGORY")
    add("--to", dest="target", action="append", required=True, metavar="CATEGORY")

    add = add_table_command(
        "concordance",
        lambda corpus, options: corpus.get_concordance(*options.about, sort=options.sort, width=40),
        "list the occurrences of an attribute in context",
    )
    add("--about", action="append", required=True, metavar="ATTRIBUTE", help="may be repeated")
    add("--sort", choices=["document", "left", "right", "match"], help="(default: document)")

    add_table_command("terms", lambda corpus, _: corpus.find_terms(), "list multi-word terms")
    add_table_command("aliases", lambda corpus, _: corpus.find_aliases(), "list names' spellings")
    add_table_command(
        "duplicates", lambda corpus, _: corpus.find_duplicates(), "list copied passages"
    )


def run_table_query(query: TableQuery, options: argparse.Namespace) -> None:
    table = query(load_corpus(options), options)
    print_table(table.head(options.top).drop(columns=_UNPRINTED_COLUMNS, errors="ignore"))
    if note := table.attrs.get("note"):
        print_line(f"\n{note}")
    if options.out:
        write_output(table, options)
    elif len(table) > options.top:
        print(f"There are {len(table):,} rows: --top N prints more, and --out FILE.csv writes all.")


def _build_edge_table(corpus: wb.Corpus, options: argparse.Namespace) -> pd.DataFrame:
    network = corpus.build_network(options.source, options.target)
    edges = nx.to_pandas_edgelist(network)
    edges = edges.reindex(columns=["source", "target", "weight", "count", "resources"])
    edges.attrs["note"] = network.graph["note"]
    return edges.sort_values("weight", ascending=False, kind="stable", ignore_index=True)
