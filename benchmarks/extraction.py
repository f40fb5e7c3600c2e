"""Speed and memory from files to pair counts, beside a spaCy script and quanteda.

A run is `wb.ingest` and then `pairs(top=100)`. Each corpus is measured in a new process, pinned to
one core where the system allows, which has imported its libraries and ingested one sentence. The
templates alternate, and the least CPU time is reported. MB count the text alone.

The spaCy script runs the pipeline's tagger, lemmatizer and NER with a sentencizer, through
`nlp.pipe` over paragraphs at batch size 128, and counts combinations in a `Counter`. It reads a
sample of paragraphs, spread evenly over the corpus. quanteda computes sentences, tokens without
stop words, stems and `fcm`, on two threads and with no parts of speech; it is skipped unless
`Rscript` is on the path. Each runs once, and its time excludes reading files and loading a model.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import resource
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from pathlib import Path
from typing import Any

from measure import print_table
lazy import spacy

lazy import workbench as wb
lazy from workbench.extractors.namelist.extractor import _build_index
lazy from workbench.nlp.lexicon import load_lexicon

CORPORA = ["sotu.jsonl", "osha.jsonl", "novels", "faa_maintenance.jsonl"]
CONTENT_POS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
NAMELIST_SIZE = 100_000
QUANTEDA_SCRIPT = """
suppressMessages(library(quanteda)); quanteda_options(threads = 2)
texts <- readLines(commandArgs(TRUE)[1], encoding = "UTF-8")
cat(system.time({
  words <- tokens(corpus_reshape(corpus(texts), "sentences"), remove_punct = TRUE)
  words <- tokens_wordstem(tokens_remove(tokens_tolower(words), stopwords("en")))
  fcm(words, context = "document", count = "boolean")
})[["elapsed"]])
"""


def read_texts(path: Path) -> list[str]:
    if path.is_dir():
        return [file.read_text(encoding="utf-8") for file in sorted(path.iterdir())]
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def count_megabytes(texts: list[str]) -> float:
    return sum(len(text.encode()) for text in texts) / 1e6


def run_in_process(function: Callable[..., Any], *arguments: Any) -> Any:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, initializer=pin_to_one_core) as pool:
        return pool.submit(function, *arguments).result()


def pin_to_one_core() -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])


def get_peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss includes the parent's peak.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def time_statement(statement: str) -> float:
    start = time.process_time()
    exec(statement)
    return time.process_time() - start


def time_ingests(runs: list[tuple[Path, dict]], repeat_count: int) -> tuple[list[float], float]:
    """Return the least seconds of each (path, options), and the peak MB above the imports."""
    ingest = wb.ingest
    baseline_megabytes = get_peak_megabytes()
    ingest([wb.Document("1", "Ada did not meet Bo.")]).pairs()

    def time_ingest(path: Path, options: dict) -> float:
        # A repeated run must not benefit from the caches that the previous one filled.
        load_lexicon().guess_lemma.cache_clear()
        _build_index.cache_clear()
        start = time.process_time()
        ingest(path, workers=1, **options).pairs(top=100)
        return time.process_time() - start

    times = [[time_ingest(*run) for run in runs] for _ in range(repeat_count)]
    return list(map(min, zip(*times, strict=True))), get_peak_megabytes() - baseline_megabytes


def measure_spacy_speeds(paths: list[Path], model: str, sample_megabytes: float) -> list[float]:
    """Return the spaCy script's MB/s on each corpus."""
    nlp = spacy.load(model, exclude=["parser"])
    nlp.add_pipe("sentencizer", first=True)
    nlp("Ada met Bo.")
    speeds = []
    for texts in map(read_texts, paths):
        paragraphs = [part for text in texts for part in re.split(r"\n\n+|(?<=[.?!])\n", text)]
        sample = paragraphs[:: max(1, round(count_megabytes(texts) / sample_megabytes))]
        start = time.process_time()
        pairs: Counter[tuple[str, str]] = Counter()
        for doc in nlp.pipe(sample, batch_size=128):
            for sentence in doc.sents:
                attributes = {f"{entity.label_}:{entity.text.lower()}" for entity in sentence.ents}
                attributes |= {
                    f"{token.pos_}:{token.lemma_.lower()}"
                    for token in sentence
                    if token.pos_ in CONTENT_POS and not token.is_stop and not token.ent_type
                }
                pairs.update(combinations(sorted(attributes), 2))
        pairs.most_common(100)
        speeds.append(count_megabytes(sample) / (time.process_time() - start))
    return speeds


def measure_quanteda_speed(texts: list[str], directory: Path) -> float:
    text_path, script_path = directory / "texts.txt", directory / "count.R"
    text_path.write_text("".join(" ".join(text.split()) + "\n" for text in texts), encoding="utf-8")
    script_path.write_text(QUANTEDA_SCRIPT)
    seconds = float(subprocess.check_output(["Rscript", script_path, text_path]))
    return count_megabytes(texts) / seconds


def iter_speed_rows(options: argparse.Namespace, directory: Path) -> Iterator[list[object]]:
    paths = [options.data / "corpora" / name for name in options.corpora]
    spacy_speeds = run_in_process(measure_spacy_speeds, paths, options.model, options.spacy_mb)
    for path, spacy_speed in zip(paths, spacy_speeds, strict=True):
        texts = read_texts(path)
        megabytes = count_megabytes(texts)
        runs = [(path, {"template": "Standard"}), (path, {"template": "WS XML Text"})]
        (standard_seconds, text_seconds), memory = run_in_process(
            time_ingests, runs, options.repeat
        )
        speed = megabytes / standard_seconds
        row: list[object] = [path.name, megabytes, speed, memory, megabytes / text_seconds]
        row += [standard_seconds / text_seconds, spacy_speed, speed / spacy_speed]
        if shutil.which("Rscript"):
            quanteda_speed = measure_quanteda_speed(texts, directory)
            row += [quanteda_speed, speed / quanteda_speed]
        yield row


def write_namelist(texts: list[str], path: Path) -> None:
    """Combine the corpus's own capitalized words, so that entries nearly match and some do."""
    words = sorted({word for text in texts for word in re.findall(r"\b[A-Z][a-z]{2,}\b", text)})
    generator = random.Random(0)
    names = set(generator.sample(words, 500))
    while len(names) < NAMELIST_SIZE:
        names.add(" ".join(generator.sample(words, generator.choice([2, 2, 3]))))
    path.write_text("category,value\n" + "".join(f"person,{name}\n" for name in sorted(names)))


def iter_cost_rows(path: Path, directory: Path, repeat_count: int) -> Iterator[list[object]]:
    def format_row(name: str, seconds: float, baseline: str, baseline_seconds: float) -> list:
        return [name, seconds, baseline, baseline_seconds, seconds / baseline_seconds]

    namelist_path, tenth_path = directory / "names.csv", directory / "tenth.jsonl"
    write_namelist(read_texts(path), namelist_path)
    tenth_path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[::10]))
    runs = [(path, {}), (path, {"namelist": namelist_path}), (tenth_path, {})]
    (seconds, namelist_seconds, tenth_seconds), _ = run_in_process(time_ingests, runs, repeat_count)
    yield format_row(f"With a namelist of {NAMELIST_SIZE:,}", namelist_seconds, "Without", seconds)
    size_ratio = path.stat().st_size / tenth_path.stat().st_size
    yield format_row(f"{size_ratio:.1f} times the text", seconds, "Every tenth", tenth_seconds)

    first_ingest = "import workbench as wb; wb.ingest([wb.Document('1', 'Ada met Bo in Oslo.')])"
    imports = "import spacy, pandas, scipy.sparse"
    ingest_seconds, import_seconds = (
        run_in_process(time_statement, statement) for statement in (first_ingest, imports)
    )
    yield format_row("Import and first ingest", ingest_seconds, imports, import_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="contains corpora/")
    parser.add_argument("--model", default="en_core_web_sm", help="a spaCy name or path")
    parser.add_argument("--corpora", nargs="+", default=CORPORA, help="the first is JSON Lines")
    parser.add_argument("--spacy-mb", type=float, default=0.2, help="spaCy's sample per corpus")
    parser.add_argument("--repeat", type=int, default=2, help="runs of each measurement")
    options = parser.parse_args()

    header = ["Corpus", "MB", "Standard, MB/s", "Peak memory, MB", "WS XML Text, MB/s"]
    header += ["Time ratio", "spaCy, MB/s", "Standard / spaCy"]
    header += ["quanteda, MB/s", "Standard / quanteda"] if shutil.which("Rscript") else []
    with tempfile.TemporaryDirectory() as directory:
        print_table(header, iter_speed_rows(options, Path(directory)))
        first_path = options.data / "corpora" / options.corpora[0]
        print_table(
            [f"On {first_path.name}", "Seconds", "Against", "Seconds", "Ratio"],
            iter_cost_rows(first_path, Path(directory), options.repeat),
        )


if __name__ == "__main__":
    main()
