"""A directory with a corpus's frames, counts and graph, and the settings that produced them."""

import os
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import pandas as pd
lazy import networkx as nx

from workbench.core.atomic_files import replace_files
from workbench.core.errors import WorkbenchError
from workbench.core.input_files import PathLike, validate_output_path
from workbench.core.validation import validate_choice
from workbench.corpus import Corpus
from workbench.writers.csv import to_csv
from workbench.writers.graph_files import write_graph_files
from workbench.writers.manifest import MANIFEST_NAME, list_exported_files, write_manifest

_FRAME_NAMES = ("resources", "segments", "texts", "attributes", "problems")


def export(
    corpus: Corpus,
    folder: PathLike,
    *,
    format: str = "csv",
    min_count: int = 1,
    triples: bool = False,
    graph: nx.Graph | None = None,
    tables: Mapping[str, pd.DataFrame] | None = None,
    decimal: str = ".",
) -> list[Path]:
    """Write the frames, the counts, the graph and their settings to a directory.

    The graph is written as GraphML and as GEXF. `settings.json` records the steps and options, and
    `template.toml` the template, unless it contains a function. Either all files are written or
    none is. Those of an earlier export are replaced or removed; no other file is touched.

    Parameters
    ----------
    corpus
        The corpus, or a selection from it.
    folder
        The output directory. It is created if necessary.
    format
        ``"csv"`` or ``"parquet"``.
    min_count
        The minimum count of the pairs and triples written.
    triples
        Write the triples too. They can be ten times as many as the pairs.
    graph
        By default ``corpus.graph()``. A network from `Corpus.build_network` stays directed.
    tables
        More tables by file name, such as ``{"themes": corpus.find_themes()}``.
    decimal
        The decimal mark of the CSV files, as in `to_csv`.

    Returns
    -------
    list of Path
        The files written.

    Raises
    ------
    WorkbenchError
        If it would overwrite an input, or a file that no export wrote or that was edited since.
    """
    validate_choice("format", format, ("csv", "parquet"))
    tables = {} if tables is None else tables
    if not isinstance(tables, Mapping) or not all(
        isinstance(table, pd.DataFrame) for table in tables.values()
    ):
        raise WorkbenchError("tables takes a dict of names and frames. Pass a network as graph=.")
    all_tables = {"pairs": corpus.pairs(min_count=min_count), "frequencies": corpus.frequencies()}
    all_tables |= {"triples": corpus.triples(min_count=min_count)} if triples else {}
    all_tables |= {name: getattr(corpus, name) for name in _FRAME_NAMES}
    for name, table in tables.items():
        if not re.fullmatch(r"\w[\w -]*", name) or name.casefold() in map(str.casefold, all_tables):
            raise WorkbenchError(
                f"tables cannot use the name {name!r}. Use letters, digits, spaces, _ and -, "
                f"and none of {', '.join(all_tables)}."
            )
        all_tables[name] = table
    tables_by_file = {f"{name}.{format}": table for name, table in all_tables.items()}
    graph = corpus.graph() if graph is None else graph
    settings = {
        "version": version("association-workbench"),
        "template": corpus.template.name,
        "steps": corpus.steps,
        "notes": corpus.notes,
        "observations": corpus.count(),
        "min_count": min_count,
        "graph": graph.graph.get("note"),
        "rows": {name: len(table) for name, table in tables_by_file.items()},
    }

    output_directory = Path(folder).expanduser()
    output_directory.mkdir(parents=True, exist_ok=True)
    previous_names = list_exported_files(output_directory)
    with replace_files(output_directory, previous_names) as staging_directory:
        for name, table in tables_by_file.items():
            if format == "csv":
                to_csv(table, staging_directory / name, decimal=decimal)
            else:
                table.to_parquet(staging_directory / name, index=any(table.index.names))
        file_names = [*tables_by_file, *write_graph_files(graph, staging_directory)]
        try:
            (staging_directory / "template.toml").write_bytes(corpus.template.to_toml().encode())
            file_names.append("template.toml")
        except WorkbenchError as error:
            settings["template_not_saved"] = str(error)
        write_manifest(staging_directory, settings, file_names)
        file_names.append(MANIFEST_NAME)
        for name in sorted({*file_names, *previous_names}):
            _validate_replacement(output_directory / name, previous_names)
    return [output_directory / name for name in file_names]


def _validate_replacement(path: Path, previous_names: set[str]) -> None:
    validate_output_path(path)
    if os.path.lexists(path) and path.name not in previous_names:
        raise WorkbenchError(
            f"The export would overwrite {str(path)!r}, which no earlier export wrote, or which "
            "was edited since. Choose another directory, or move that file."
        )
