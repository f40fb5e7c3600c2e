"""Check the readers against expected results, and time them against their peers.

Expected results
    Every row of inputs/expected.json and of formats/expected.tsv. The exit status is 1 if one
    fails. `--check-only` stops here.
Mixed directory
    The files of formats/ that need no OCR and no password, as they are and copied ten times,
    against markitdown's `convert` on each. Ours is `read_files`, which returns Documents;
    markitdown returns text too, and a file on which it fails still counts as done. The first call
    is timed in a new process, without and with its imports. Ours always includes starting the
    workers, and theirs creating `MarkItDown()`. markitdown needs onnxruntime, which has no build
    for Python 3.15, so it runs in its own environment, and is omitted unless its command is on the
    path: `pipx install --python 3.14 'markitdown[docx,outlook,pdf,pptx,xlsx]'`.
Small files
    `ingest` of text files of about 500 characters, against the same texts in one CSV file.
Saffron XML
    `ingest` under WS XML Raw, against an lxml `iterparse(tag="r")` that only clears. The files are
    made from corpora/osha.jsonl: extracted and segmented, as `to_xml` writes it; the same with
    plain attributes in place of texts; and fields with one unsegmented text. Peak memory is that
    of a new process that ingests the first of these repeated to `--xml-megabytes`.
"""

import argparse
import csv
import json
import logging
import shutil
import subprocess
import sys
import tempfile
import textwrap
import warnings
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import pandas as pd
from lxml import etree
from measure import measure_seconds, print_table

import workbench as wb
from workbench.readers import ReadOptions, find_files, read_files

type Row = tuple[object, ...]

TIMING_SCRIPT = """
import sys, time, logging
from pathlib import Path
logging.disable()
times = [time.perf_counter()]
{imports}
times.append(time.perf_counter())
{setup}
for _ in range(3):
{statement}
    times.append(time.perf_counter())
print(times[2] - times[1], times[2] - times[0], min(times[3] - times[2], times[4] - times[3]))
"""
WORKBENCH_SCRIPT = TIMING_SCRIPT.format(
    imports="from workbench.readers import *",
    setup="",
    statement="    list(read_files(find_files(sys.argv[1]), ReadOptions()))",
)
MARKITDOWN_SCRIPT = TIMING_SCRIPT.format(
    imports="from markitdown import MarkItDown",
    setup="converter = MarkItDown()",
    statement="""    for path in Path(sys.argv[1]).iterdir():
        try: converter.convert(path)
        except Exception: pass""",
)
CALL_LABELS = ("first call", "first call with imports", "later calls")
PEAK_MEMORY_SCRIPT = """
import sys, workbench as wb
wb.ingest(sys.argv[1], template="WS XML Raw")
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1000)
"""


def check_input_case(directory: Path, case: dict) -> Iterator[str]:
    """Yield the differences between one row of expected.json and its corpus."""
    try:
        corpus = wb.ingest(directory / case["file"], **case["options"])
    except wb.WorkbenchError as error:
        yield str(error)
        return
    attributes = corpus.frequencies()["attribute"].tolist()
    for key in ("present", "absent"):
        for pattern in case[key]:
            is_present = pattern in attributes or (
                pattern.startswith("*:") and any(fnmatchcase(name, pattern) for name in attributes)
            )
            if is_present != (key == "present"):
                yield f"{pattern} is not {key}"
    actual_values = {
        "resources": len(corpus.resources),
        "segments": len(corpus.segments),
        "dates": sorted(str(date)[:10] for date in corpus.resources["date"]),
    }
    for key, actual in actual_values.items():
        if case[key] not in (None, actual):
            yield f"{key}: {actual}, not {case[key]}"


def check_format_case(directory: Path, case: dict) -> Iterator[str]:
    """Yield the differences between one row of expected.tsv and its documents."""
    options = ReadOptions(passwords=case["password"] or ())
    [result] = read_files(find_files(directory / case["file"]), options)
    if result.failed != (case["needs"] == "error"):
        yield result.problems[0].message if result.failed else "no error"
        return
    values = [
        str(value)
        for document in result.documents
        for value in (document.title, *document.texts, *document.fields.values())
    ]
    if case["phrase"] not in " ".join(" ".join(values).split()):
        yield f"{case['phrase']!r} is absent"


def check_expected_results(data_directory: Path) -> list[Row]:
    """Return a label, the numbers of rows and of passing rows, and the failures, per file."""
    input_cases = json.loads((data_directory / "inputs/expected.json").read_text("utf-8"))
    with (data_directory / "formats/expected.tsv").open(encoding="utf-8") as stream:
        format_cases = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    rows: list[Row] = []
    for name, cases, check_case in [
        ("inputs", input_cases, check_input_case),
        ("formats", format_cases, check_format_case),
    ]:
        failures = [
            f"{case['file']}: {', '.join(differences)}"
            for case in cases
            if (differences := list(check_case(data_directory / name, case)))
        ]
        rows.append((f"{name}/", len(cases), len(cases) - len(failures), "; ".join(failures)))
    return rows


def run_script(script: str, path: Path, python: str | Path = sys.executable) -> list[float]:
    """Return the numbers that `script` prints in a new process."""
    output = subprocess.check_output([python, "-W", "ignore", "-c", script, path])
    return list(map(float, output.split()))


def time_mixed_directory(data_directory: Path, scratch: Path, markitdown: Path) -> Iterator[Row]:
    cases = pd.read_csv(data_directory / "formats/expected.tsv", sep="\t")
    names = cases.loc[~cases["needs"].isin(["ocr", "password", "error"]), "file"]
    for copy_count in (1, 10):
        (directory := scratch / f"mixed-{copy_count}").mkdir()
        for name in names:
            for copy in range(copy_count):
                copy_path = directory / f"{copy}-{Path(name).name}"
                shutil.copy(data_directory / "formats" / name, copy_path)
        python = markitdown.resolve().with_name("python")
        peer_times = run_script(MARKITDOWN_SCRIPT, directory, python)
        times = run_script(WORKBENCH_SCRIPT, directory)
        for label, peer_time, time in zip(CALL_LABELS, peer_times, times, strict=True):
            yield f"{copy_count * len(names)} files, {label}", peer_time, time, peer_time / time


def time_small_files(data_directory: Path, scratch: Path, file_count: int) -> Iterator[Row]:
    speeches = pd.read_json(data_directory / "corpora/sotu.jsonl", lines=True)["text"]
    texts = textwrap.wrap(" ".join(speeches)[: 520 * file_count], 500)[:file_count]
    (directory := scratch / "small").mkdir()
    for number, text in enumerate(texts):
        (directory / f"{number}.txt").write_text(text, "utf-8")
    with (table_path := scratch / "small.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([text] for text in ["text", *texts])
    table_time, files_time = (
        measure_seconds(partial(wb.ingest, source), repeat=2) for source in (table_path, directory)
    )
    yield len(texts), table_time, files_time, files_time / table_time


def write_saffron_files(data_directory: Path, scratch: Path) -> dict[str, Path]:
    corpus = wb.ingest(data_directory / "corpora/osha.jsonl", template="WS XML Text")
    root = etree.XML(wb.to_xml(corpus).encode())
    paths = {name: scratch / f"{name}.xml" for name in ("extracted", "attributes", "texts")}
    paths["extracted"].write_bytes(etree.tostring(root))
    for extraction in list(root.iter("exa")):
        extraction.getparent().getparent().addprevious(extraction)
        extraction.tag = "a"
        etree.strip_attributes(extraction, "o", "l")
    for text in root.xpath("//a[exas]"):
        text.getparent().remove(text)
    paths["attributes"].write_bytes(etree.tostring(root))
    write_repeated_xml(wb.to_xml(wb.ingest(corpus, template="WS XML Raw")), 4, paths["texts"])
    return paths


def write_repeated_xml(xml: str, copy_count: int, path: Path) -> None:
    resources = xml.partition("<rs>")[2].rpartition("</rs>")[0]
    with path.open("w", encoding="utf-8") as stream:
        stream.write("<rs>")
        stream.writelines(resources.replace('<r n="', f'<r n="{n}-') for n in range(copy_count))
        stream.write("</rs>")


def time_saffron_files(paths: dict[str, Path]) -> Iterator[Row]:
    def parse_and_clear(path: Path) -> None:
        for _, resource in etree.iterparse(path, tag="r"):
            resource.clear()

    for name, path in paths.items():
        peer_time = measure_seconds(partial(parse_and_clear, path), repeat=2)
        time = measure_seconds(partial(wb.ingest, path, template="WS XML Raw"), repeat=2)
        yield name, path.stat().st_size / 1e6, peer_time, time, time / peer_time


def measure_large_xml(path: Path, megabytes: float) -> Iterator[Row]:
    large_path = path.with_name("large.xml")
    copy_count = max(round(megabytes * 1e6 / path.stat().st_size), 1)
    write_repeated_xml(path.read_text("utf-8"), copy_count, large_path)
    yield large_path.stat().st_size / 1e6, *run_script(PEAK_MEMORY_SCRIPT, large_path)


def print_timings(arguments: argparse.Namespace, scratch: Path) -> None:
    if markitdown := shutil.which("markitdown"):
        print_table(
            ["Mixed directory", "markitdown, s", "Ours, s", "Times as fast"],
            time_mixed_directory(arguments.data, scratch, Path(markitdown)),
        )
    print_table(
        ["Small files", "One table, s", "Files, s", "Times as long"],
        time_small_files(arguments.data, scratch, arguments.file_count),
    )
    paths = write_saffron_files(arguments.data, scratch)
    print_table(
        ["Saffron XML", "MB", "iterparse, s", "To frames, s", "Times as long"],
        time_saffron_files(paths),
    )
    if sys.platform == "linux":
        print_table(
            ["Saffron XML, MB", "Peak memory, MB"],
            measure_large_xml(paths["extracted"], arguments.xml_megabytes),
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="holds corpora/, inputs/ and formats/")
    parser.add_argument("--check-only", action="store_true")
    parser.add_argument("--file-count", type=int, default=10_000)
    parser.add_argument("--xml-megabytes", type=float, default=100)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()
    rows = check_expected_results(arguments.data)
    print_table(["Expected results", "Rows", "Passed", "Failures"], rows)
    if not arguments.check_only:
        with tempfile.TemporaryDirectory() as scratch:
            print_timings(arguments, Path(scratch))
    sys.exit(any(failures for *_, failures in rows))


if __name__ == "__main__":
    main()
