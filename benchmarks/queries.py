"""Rankings against an earlier checkout, and counts against DuckDB, on the same observations.

The large corpus is the frames of sotu.jsonl, repeated. Each copy renames one occurrence in 200, so
that the vocabulary grows, and has distinct texts, so that no passage is skipped as a duplicate.

Each ranking is timed cold, in a new process of each checkout, after the corpus has been indexed.
At the default size the earlier checkout takes about three minutes, most of it on triples.

DuckDB has a preloaded table of distinct (observation, attribute) integers, and the answers are
compared. The workbench also returns `resources` and every score. For triples, DuckDB joins only the
attributes that reach the threshold. Those times are the best of several runs.
"""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from measure import print_table

import workbench as wb
from workbench.core.frames import Frames

ASSOCIATIONS_SQL = """
    select attribute, count(*) as n from cells
    where observation in (select observation from cells where attribute = $1) and attribute <> $1
    group by attribute order by n desc, attribute limit 20
"""
TRIPLES_SQL = """
    with frequent as (
        select * from cells
        where attribute in (select attribute from cells group by attribute having count(*) >= 50)
    )
    select a.attribute, b.attribute, c.attribute, count(*) as n
    from frequent a
    join frequent b on a.observation = b.observation and a.attribute < b.attribute
    join frequent c on a.observation = c.observation and b.attribute < c.attribute
    group by all having n >= 50 order by n desc, 1, 2, 3
"""
#: Each list of calls runs in one process, which prints the time since the first began.
RANKINGS = [
    ["strongest()", "graph()"],
    ["similar('noun:tariff', top=10)"],
    ["strongest(triples=True)"],
]
TABLE_NAMES = ("resources", "segments", "texts", "attributes")
TIMING_SCRIPT = """
import pickle, sys, time, networkx, workbench as wb
tables = pickle.load(open(sys.argv[1], "rb"))
empty = wb.ingest([])
Frames = type(empty.frames if hasattr(empty, "frames") else empty.origin.layout.frames)
corpus = wb.Corpus(Frames(**tables), documents=[], template=empty.template)
start = time.perf_counter()
for call in sys.argv[2:]:
    eval("corpus." + call)
    print(time.perf_counter() - start)
"""


def repeat_frames(frames: Frames, observation_count: int) -> Frames:
    """Return copies of `frames` with more than `observation_count` observations in all."""
    attributes, copies = frames.attributes["attribute"].array, []
    local_rows = np.flatnonzero(frames.attributes["segment"] >= 0)
    for number in range(observation_count // len(frames.segments) + 1):
        suffix, codes, rows = (
            f"~{number}",
            attributes.codes.astype(np.int32),
            local_rows[number::200],
        )
        renamed_codes, inverse = np.unique(codes[rows], return_inverse=True)
        codes[rows] = len(attributes.categories) + inverse
        names = attributes.categories.append(attributes.categories[renamed_codes] + suffix)
        copy = replace(
            frames,
            resources=frames.resources.assign(resource=frames.resources["resource"] + suffix),
            texts=frames.texts.assign(text=frames.texts["text"] + suffix),
            attributes=frames.attributes.assign(attribute=pd.Categorical.from_codes(codes, names)),
        )
        copies.append(copy)
    return Frames.concat(copies)


def build_large_corpus(corpus: wb.Corpus, observation_count: int = 2_000_000) -> wb.Corpus:
    """Return `corpus` repeated to more than `observation_count` observations."""
    frames = repeat_frames(corpus.frames, observation_count)
    documents = list(corpus.documents) * (len(frames.resources) // len(corpus.documents))
    return wb.Corpus(frames, documents=documents, template=corpus.template)


def load_database(corpus: wb.Corpus) -> duckdb.DuckDBPyConnection:
    """Return a DuckDB connection with the observations, under the corpus's attribute codes."""
    incidence = corpus.incidence
    cells = (incidence.local + incidence.shared[incidence.resource_rows]).tocoo()
    connection = duckdb.connect()
    table = pa.table({"observation": cells.row, "attribute": cells.col})
    connection.from_arrow(table).create("cells")
    return connection


def compare_times(label: str, run_workbench, run_duckdb, repeat: int) -> tuple:
    """Return a table row with the best time of each function, after checking their counts."""
    assert np.array_equal(run_workbench()["count"], run_duckdb().fetchnumpy()["n"])
    workbench_seconds, duckdb_seconds = (
        min(timeit.repeat(function, number=1, repeat=repeat))
        for function in (run_workbench, run_duckdb)
    )
    return (
        label,
        workbench_seconds * 1000,
        duckdb_seconds * 1000,
        duckdb_seconds / workbench_seconds,
    )


def measure_associations(corpus: wb.Corpus) -> Iterator[tuple]:
    connection, ranked_names = load_database(corpus), corpus.frequencies()["attribute"]
    for rank in (1, 30, 100, 1000, 5000):
        name = ranked_names[rank - 1]
        yield compare_times(
            f"`associations(top=20)` of number {rank:,} by frequency",
            partial(corpus.associations, name, top=20),
            partial(connection.execute, ASSOCIATIONS_SQL, [corpus.vocabulary.get_code(name)]),
            repeat=7,
        )


def measure_triples(corpus: wb.Corpus) -> Iterator[tuple]:
    fields = corpus.categories.query("level == 'resource'")["category"]
    for label, variant in (("", corpus), (", fields dropped", corpus.drop(fields))):
        yield compare_times(
            f"`triples(min_count=50)`{label}",
            partial(variant.triples, min_count=50),
            partial(load_database(variant).execute, TRIPLES_SQL),
            repeat=2,
        )


def time_calls(checkout: Path, frames_path: Path, calls: list[str]) -> list[float]:
    """Return the cumulative seconds of `calls` in a new process that imports `checkout`."""
    command = [sys.executable, "-c", TIMING_SCRIPT, frames_path, *calls]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    output = subprocess.check_output(command, cwd=checkout, env=environment, text=True)
    return list(map(float, output.split()))


def measure_rankings(frames: Frames, baseline: Path) -> Iterator[tuple]:
    checkouts = Path(wb.__file__).parents[1], baseline.resolve()
    with tempfile.TemporaryDirectory() as directory:
        frames_path = Path(directory, "frames.pickle")
        frames_path.write_bytes(pickle.dumps({name: getattr(frames, name) for name in TABLE_NAMES}))
        for calls in RANKINGS:
            times = [time_calls(checkout, frames_path, calls) for checkout in checkouts]
            for count, (seconds, baseline_seconds) in enumerate(zip(*times, strict=True), 1):
                label = " then ".join(f"`{call}`" for call in calls[:count])
                yield label, seconds, baseline_seconds, baseline_seconds / seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the directory that holds corpora/")
    parser.add_argument("--baseline", type=Path, help="a checkout to compare with, not DuckDB")
    parser.add_argument("--observations", type=int, default=2_000_000, help="of the large corpus")
    arguments = parser.parse_args()
    corpus = wb.ingest(arguments.data / "corpora" / "sotu.jsonl", template="WS XML Text")
    if arguments.baseline:
        frames = repeat_frames(corpus.frames, arguments.observations)
        header = [
            f"On {len(frames.segments):,} observations",
            "Seconds",
            "Baseline",
            "Times as fast",
        ]
        print_table(header, measure_rankings(frames, arguments.baseline))
        return
    columns = ["Workbench, ms", "DuckDB, ms", "Times as fast"]
    print_table([f"On {corpus.count():,} observations", *columns], measure_triples(corpus))
    corpus = build_large_corpus(corpus, arguments.observations)
    print_table([f"On {corpus.count():,} observations", *columns], measure_associations(corpus))


if __name__ == "__main__":
    main()
