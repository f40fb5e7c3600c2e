"""Time and peak memory of opening and querying a large workspace, beside a baseline checkout.

The store is made of copies of the State of the Union addresses (see synthetic_store.py); 330 MB
has two million observations. Each job runs in a new process, and is timed after its imports.
Its peak is the largest resident size, which includes the mapped pages that it touched.

    python benchmarks/gigabyte.py DATA --baseline CHECKOUT
    python benchmarks/gigabyte.py DATA --megabytes 1000 --queries    # several minutes
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from measure import print_table
lazy import synthetic_store

FIRST_ANSWER = "workspace.corpus().associations('noun:tax', top=20)"
RESTRICTED_ANSWER = "workspace.corpus(user='guest').associations('noun:tax', top=20)"
QUERIES = [
    "corpus.frequencies(top=20)",
    "corpus.evidence('noun:tax', 'verb:cut', spans=True)",
    "corpus.search('tax reform', top=20)",
    "corpus.where('noun:tax').compare(corpus, top=20)",
    "corpus.trend('noun:tax')",
    "corpus.paths('noun:tax', 'noun:navy')",
    "corpus.pairs(top=100)",
    "corpus.triples(top=100)",
    "corpus.strongest()",
    "corpus.strongest(triples=True)",
    "corpus.graph()",
    "corpus.similar('noun:tax', top=10)",
    "corpus.per('resource').similar('noun:tax', top=10)",
    "corpus.find_terms(top=20)",
    "corpus.find_duplicates(top=20)",
    "corpus.find_aliases()",
    "corpus.find_themes()",
    "corpus.compute_odds_ratios('noun:navy', top=20)",
    "corpus.get_concordance('noun:tariff', top=20)",
    "wb.explore(corpus)",
    "workspace.pairs(top=100)",
]
#: The program of a job. It uses only names that both releases have.
JOB_SCRIPT = """
import json, resource, sys, time
import workbench as wb
directory, expression = sys.argv[1:]
wb.Workspace, wb.Corpus
start, cpu_start = time.perf_counter(), time.process_time()
workspace = wb.Workspace(directory)
corpus = None if expression.startswith("workspace") else workspace.corpus()
eval(expression)
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
print(json.dumps([time.perf_counter() - start, time.process_time() - cpu_start, peak / 1e6]))
"""
DELETE_ITEM_SCRIPT = """
import sys, pathlib
from workbench.workspace.storage.store import open_for_writing
with open_for_writing(pathlib.Path(sys.argv[1], "store"), 0) as store:
    with store.write_transaction() as catalog:
        catalog.items.mark_deleted("synthetic", ["0000-000001"])
"""
CHECKOUT = Path(__file__).resolve().parents[1]


def write_stores(*arguments: Any) -> None:
    """Call `synthetic_store.write_stores`, whose module only the child process should import."""
    synthetic_store.write_stores(*arguments)


def run_script(checkout: Path, script: str, *arguments: object) -> str:
    """Run `script` with the package in `checkout`, and return its output."""
    return subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def measure_job(directory: Path, expression: str, checkout: Path = CHECKOUT) -> list[float]:
    """Return the seconds, CPU seconds and peak megabytes of evaluating `expression`."""
    return json.loads(run_script(checkout, JOB_SCRIPT, directory, expression).splitlines()[-1])


def iter_rows(
    directory: Path, baseline_directory: Path | None, options: argparse.Namespace
) -> Iterator[list[object]]:
    if baseline_directory:
        figures = measure_job(baseline_directory, FIRST_ANSWER, options.baseline.resolve())
        yield ["Baseline: reopen and answer", *figures]
    yield ["Open without an index, and answer", *measure_job(directory, FIRST_ANSWER)]
    yield ["Reopen and answer", *measure_job(directory, FIRST_ANSWER)]
    yield ["The same for a user who may read 90%", *measure_job(directory, RESTRICTED_ANSWER)]
    run_script(CHECKOUT, DELETE_ITEM_SCRIPT, directory)
    yield ["Reopen and answer after one deletion", *measure_job(directory, FIRST_ANSWER)]
    for expression in QUERIES if options.queries else []:
        yield [f"`{expression}`", *measure_job(directory, expression)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the directory that contains corpora/")
    parser.add_argument("--baseline", type=Path, help="a checkout to compare with")
    parser.add_argument("--megabytes", type=int, default=220, help="of text (default: 220)")
    parser.add_argument("--queries", action="store_true", help="also run every kind of query")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory, "current")
        baseline_directory = options.baseline and Path(temporary_directory, "baseline")
        # A child starts from its parent's peak memory, so this process must stay small.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
            corpus_path, size = options.data / "corpora/sotu.jsonl", options.megabytes * 10**6
            executor.submit(write_stores, corpus_path, size, directory, baseline_directory).result()
        header = ["Job", "Seconds", "CPU seconds", "Peak, MB"]
        print_table(header, iter_rows(directory, baseline_directory, options))
        for name in ("parts", "index"):
            size = sum(path.stat().st_size for path in directory.glob(f"store/{name}/*"))
            print(f"store/{name}/ takes {size / 1e6:,.0f} MB.")


if __name__ == "__main__":
    main()
