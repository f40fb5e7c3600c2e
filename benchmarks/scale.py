"""Large tables: the peak memory of `ingest`, and the speedup of two workers over one.

Memory
    A CSV file of short rows (id, date, president and eight words of sotu.jsonl), ingested in a new
    process that has already loaded its models. The figure is the peak above that level. Linux only.
Speedup
    One JSON Lines file of sotu.jsonl repeated. Each copy respells one word in 200, so the
    vocabulary grows with the text. A time is that of the entire `wb.ingest`, including the parsing
    and indexing that stay in the caller. Local workers start cold. With `--dask`, a real scheduler
    on loopback is timed too, whose workers have run a small job before. One and two workers
    alternate, and the minimum over `--rounds` is reported. All results must be equal.
"""

import argparse
import csv
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from measure import iter_varied_copies, measure_alternately, print_table
lazy from distributed import Client

import workbench as wb
from workbench.core.executors import MALLOC_ENVIRONMENT

type Row = tuple[object, ...]

WORDS_PER_ROW = 8
PEAK_MEMORY_SCRIPT = """
import sys, workbench as wb
def read_megabytes(key):
    return int(open("/proc/self/status").read().split(key)[1].split()[0]) / 1000
wb.ingest([wb.Document("a", "Mary works at Acme.")])
initial_megabytes = read_megabytes("VmRSS:")
wb.ingest(sys.argv[1], workers=1, language="en")
print(read_megabytes("VmHWM:") - initial_megabytes)
"""


def measure_table_memory(corpus_path: Path, path: Path, megabytes: float) -> Iterator[Row]:
    rows = (
        (record["date"], record["metadata"]["president"].split()[-1], " ".join(words))
        for record in iter_varied_copies(corpus_path, int(megabytes * 1e6))
        for words in itertools.batched(record["text"].split(), WORDS_PER_ROW, strict=False)
    )
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        size = writer.writerow(["id", "date", "president", "text"])
        for row_count, row in enumerate(rows, 1):
            if (size := size + writer.writerow([row_count, *row])) >= megabytes * 1e6:
                break
    peak = float(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY_SCRIPT, path]))
    yield size / 1e6, f"{row_count:,}", peak, peak / (size / 1e6)


def start_dask_client(stack: ExitStack, worker_count: int) -> Client:
    settings = {"n_workers": worker_count, "threads_per_worker": 1, "dashboard_address": None}
    client = stack.enter_context(Client(host="127.0.0.1", set_as_default=False, **settings))
    client.run(lambda: wb.ingest([wb.Document("a", "Mary works.")]).count())
    return client


def measure_speedups(path: Path, round_count: int, include_dask: bool) -> Iterator[Row]:
    frequency_tables = []

    def time_ingest(**executor_options: object) -> float:
        start_time = time.perf_counter()
        corpus = wb.ingest(path, **executor_options)
        elapsed_seconds = time.perf_counter() - start_time
        frequency_tables.append(corpus.frequencies())
        assert frequency_tables[-1].equals(frequency_tables[0])
        return elapsed_seconds

    def compare_executors(keyword: str, *values: object) -> Row:
        timers = (partial(time_ingest, **{keyword: value}) for value in values)
        one_worker_time, two_worker_time = measure_alternately(*timers, rounds=round_count)
        return one_worker_time, two_worker_time, one_worker_time / two_worker_time

    yield "`workers=`", *compare_executors("workers", 1, 2)
    if include_dask:
        for label, environment in (
            ("Dask", {}),
            ("Dask, retaining freed memory", MALLOC_ENVIRONMENT),
        ):
            os.environ.update(environment)
            with ExitStack() as stack:
                clients = [start_dask_client(stack, worker_count) for worker_count in (1, 2)]
                yield label, *compare_executors("cluster", *clients)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="holds corpora/")
    parser.add_argument("--megabytes", type=float, default=100, help="of text, for the speedup")
    parser.add_argument("--table-megabytes", type=float, default=13, help="for the memory")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--dask", action="store_true")
    arguments = parser.parse_args()
    corpus_path = arguments.data / "corpora" / "sotu.jsonl"
    with tempfile.TemporaryDirectory() as directory:
        if sys.platform == "linux":
            table_path = Path(directory, "rows.csv")
            print_table(
                ["CSV, MB", "Rows", "Added peak memory, MB", "Times the file"],
                measure_table_memory(corpus_path, table_path, arguments.table_megabytes),
            )
        path = Path(directory, "large.jsonl")
        with path.open("w", encoding="utf-8") as stream:
            for record in iter_varied_copies(corpus_path, int(arguments.megabytes * 1e6)):
                stream.write(json.dumps(record) + "\n")
        print_table(
            [f"{arguments.megabytes:g} MB", "One worker, s", "Two workers, s", "Times as fast"],
            measure_speedups(path, arguments.rounds, arguments.dask),
        )


if __name__ == "__main__":
    main()
