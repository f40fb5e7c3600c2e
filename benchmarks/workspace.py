"""The cost of syncing a workspace, relative to a plain ingest and to a directory scan.

The documents are the OSHA accident summaries, one text file each, repeated with a growing
vocabulary. Everything runs in this process, and each time is the best of several runs. A sync that
starts right after a file was written waits 0.1 s for `settle`, so both cases are timed.
"""

import argparse
import itertools
import os
import shutil
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import iter_varied_copies, print_table

import workbench as wb


def measure_min_seconds(
    function: Callable[[], object], run_count: int, setup: Callable[[], object]
) -> float:
    """Return the shortest time of `function`, calling `setup` untimed before each run."""
    return min(timeit.repeat(function, setup, number=1, repeat=run_count))


def iter_rows(source_directory: Path, workspace_directory: Path) -> Iterator[list[object]]:
    edit_numbers = itertools.count()

    def edit_file(delay: float = 0) -> None:
        (source_directory / "00007.txt").write_text(f"Ladder {next(edit_numbers)} fell.")
        time.sleep(delay)

    def sync_workspace(expected_change_count: int) -> None:
        report = wb.Workspace(workspace_directory).sync(workers=1)
        assert report["changed"].item() == expected_change_count

    def delete_store() -> None:
        shutil.rmtree(workspace_directory / "store", ignore_errors=True)

    def scan_directory() -> None:
        for entry in os.scandir(source_directory):
            entry.stat()

    def answer_query() -> None:
        wb.Workspace(workspace_directory).corpus().associations("noun:ladder")

    def sync_one_change() -> None:
        edit_file()
        sync_workspace(1)

    def do_nothing() -> None:
        pass

    wb.Workspace(workspace_directory).add_source("inbox", path=source_directory)
    ingest = (
        "`wb.ingest`",
        measure_min_seconds(lambda: wb.ingest(source_directory, workers=1), 2, do_nothing),
    )
    scan = "`os.scandir` with `stat`", measure_min_seconds(scan_directory, 5, do_nothing)
    jobs = [
        ("First sync", lambda: sync_workspace(0), 2, delete_store, ingest),
        ("Sync at the moment of one change", lambda: sync_workspace(1), 5, edit_file, scan),
        ("Sync 0.2 s after one change", lambda: sync_workspace(1), 5, lambda: edit_file(0.2), scan),
        ("Sync after no change", lambda: sync_workspace(0), 5, do_nothing, scan),
        ("Reopen and answer after one change", answer_query, 3, sync_one_change, ingest),
        ("Reopen and answer", answer_query, 5, do_nothing, ingest),
    ]
    for name, function, run_count, setup, (reference_name, reference_seconds) in jobs:
        seconds = measure_min_seconds(function, run_count, setup)
        yield [name, seconds, reference_name, reference_seconds, seconds / reference_seconds]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the directory that contains corpora/")
    parser.add_argument("--documents", type=int, default=20_000, help="(default: 20000)")
    options = parser.parse_args()
    records = iter_varied_copies(options.data / "corpora/osha.jsonl", 10**9)
    with tempfile.TemporaryDirectory() as temporary_directory:
        source_directory = Path(temporary_directory, "inbox")
        source_directory.mkdir()
        for number, record in enumerate(itertools.islice(records, options.documents)):
            (source_directory / f"{number:05}.txt").write_text(record["text"], "utf-8")
        header = ["Job", "Seconds", "Reference", "Seconds", "Ratio"]
        print_table(header, iter_rows(source_directory, Path(temporary_directory, "study")))


if __name__ == "__main__":
    main()
