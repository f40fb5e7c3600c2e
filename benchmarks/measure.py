"""What the benchmarks share: the data directory, timing, result tables and large inputs."""

import argparse
import itertools
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path


def parse_data_directory(description: str | None) -> Path:
    """Return the one argument: the directory that contains corpora/, treebanks/ and formats/."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="contains corpora/, treebanks/ and formats/")
    return parser.parse_args().data


def measure_seconds(function: Callable[[], object], repeat: int = 3) -> float:
    """Return the best wall-clock time of `repeat` runs."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def measure_alternately(*measures: Callable[[], float], rounds: int = 3) -> list[float]:
    """Return the minimum of each measure. They alternate, so that machine load affects all."""
    times = [[measure() for measure in measures] for _ in range(rounds)]
    return list(map(min, zip(*times, strict=True)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as it is measured."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(_format_cell, row))} |", flush=True)


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return str(value)


def iter_varied_copies(path: Path, characters: int) -> Iterator[dict]:
    """Repeat the records of a JSON Lines corpus until their text is this long.

    Each copy has new ids, and respells one word in 200, so the vocabulary grows too.
    """
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    for copy in itertools.count():
        suffix = "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(copy)) if copy else ""
        for record in records:
            words = record["text"].split(" ")
            word_slice = slice(copy % 200, None, 200)
            words[word_slice] = [
                word + suffix if word.isalpha() else word for word in words[word_slice]
            ]
            yield record | {"id": f"{record['id']}~{copy}", "text": " ".join(words)}
            characters -= len(record["text"])
            if characters <= 0:
                return
