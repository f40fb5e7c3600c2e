"""The arguments that name a corpus and derive another from it, and loading that corpus."""

import argparse
from pathlib import Path
from typing import Any

import workbench as wb
from workbench.cli.arguments import (
    add_access_arguments,
    add_executor_arguments,
    add_template_arguments,
)
from workbench.core.document import WORKSPACE_FILE

_INGEST_KEYWORDS = """template namelist language encoding text id date fields date_format header
    split missing workers cluster""".split()


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that `load_corpus` reads."""
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a file, directory or glob, or one workspace")
    add_template_arguments(parser)
    add("--language", metavar="CODE", help="such as de (default: identified per document)")
    add("--encoding", metavar="NAME", help="such as cp1250 (default: detected per file)")

    add = parser.add_argument_group("what is counted, applied in this order").add_argument
    add("--drop-duplicates", action="store_true", help="count a copied passage once")
    add("--merge-aliases", action="store_true", help="merge the spellings of each name")
    add(
        "--per",
        choices=["sentence", "paragraph", "resource"],
        default="sentence",
        help="what counts as together (default: sentence)",
    )
    add(
        "--code",
        action="append",
        default=[],
        type=_parse_code,
        metavar="NAME=RULE",
        help="add code:NAME where the rule matches; may be repeated",
    )
    add("--join-terms", action="store_true", help="count multi-word terms as term:")
    add("--assign-themes", type=int, metavar="N", help="add one of N theme: attributes")

    add = parser.add_argument_group("tables").add_argument
    add("--text", action="append", metavar="COLUMN", help="a text column; may be repeated")
    add("--id", metavar="COLUMN", help="the id column")
    add("--date", metavar="COLUMN", help="the date column")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--fields", action="append", metavar="COLUMN", help="a column to count; may be repeated")
    add("--header", type=int, metavar="N", help="the number of header rows")
    add("--missing", action="append", metavar="VALUE", help="a value to skip; may be repeated")
    add("--split", metavar="SEPARATOR", help="the separator of several values in one cell")
    add("--no-split", dest="split", action="store_const", const=False, help="split no cell")
    add_access_arguments(parser)
    add_executor_arguments(parser)


def load_corpus(options: argparse.Namespace) -> wb.Corpus:
    """Ingest or open the sources, and apply the requested steps."""
    corpus = _open_sources(options)
    if options.drop_duplicates:
        corpus = corpus.drop_duplicates()
    if options.merge_aliases:
        corpus = corpus.merge(corpus.find_aliases())
    corpus = corpus.per(options.per)
    if options.code:
        corpus = corpus.assign_codes(dict(options.code))
    if options.join_terms:
        corpus = corpus.join_terms()
    if options.assign_themes is not None:
        corpus = corpus.assign_themes(options.assign_themes)
    return corpus


def _parse_code(argument: str) -> tuple[str, str]:
    name, separator, rule = argument.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"{argument!r} is not of the form NAME=RULE")
    return name, rule


def _open_sources(options: argparse.Namespace) -> wb.Corpus:
    keywords: dict[str, Any] = {
        name: value for name in _INGEST_KEYWORDS if (value := getattr(options, name)) is not None
    }
    paths = map(Path, options.sources)
    if not any(path.name == WORKSPACE_FILE or (path / WORKSPACE_FILE).is_file() for path in paths):
        if options.user is not None or options.group:
            raise wb.WorkbenchError(
                "--user and --group need a workspace, since only that stores access lists. "
                "Create one with `workbench init`."
            )
        return wb.ingest(options.sources, **keywords)
    if len(options.sources) > 1:
        raise wb.WorkbenchError("A workspace must be the only source. Add the others to it.")
    corpus = wb.Workspace(options.sources[0]).corpus(user=options.user, groups=options.group)
    if not keywords.keys() - {"workers", "cluster"}:
        return corpus
    return wb.ingest(corpus, template=keywords.pop("template", corpus.template), **keywords)
