import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import cloudpickle
import pytest

from workbench.readers import InputFile, ReadOptions, find_files, pipeline, read_files
from workbench.readers.content import Content
from workbench.readers.file_format import FileFormat


def create_html_files(*texts):
    return [InputFile(f"{text}.html", "memory", text.encode()) for text in texts]


def get_texts_or_errors(results):
    return [
        result.problems[0].message if result.failed else result.documents[0].text
        for result in results
    ]


@pytest.mark.parametrize("executor_type", [nullcontext, ThreadPoolExecutor])
def test_a_reader_that_hangs_or_crashes_fails_only_its_file(monkeypatch, executor_type):
    def read_or_fail(file, options):
        if file.read() == b"crash":
            os._exit(1)
        time.sleep(600 * (file.read() == b"hang"))
        return Content([file.read_text()])

    file_format = FileFormat(name="test", read=read_or_fail, is_isolated=True)
    monkeypatch.setattr(pipeline, "detect_format", lambda *_: file_format)
    files = create_html_files("Ada", "hang", "crash", "Bo")
    with executor_type() as executor:
        first, hung, crashed, last = get_texts_or_errors(
            read_files(files, ReadOptions(timeout=2), executor)
        )
    assert (first, last) == ("Ada", "Bo")
    assert "timeout=2" in hung and "crashed" in crashed


def test_another_executor_is_sent_bytes_and_no_hooks(tmp_path):
    payloads = []

    class Remote(ThreadPoolExecutor):
        def submit(self, function, *args):
            payloads.append(repr(cloudpickle.dumps(args)))
            return super().submit(function, *args)

    (tmp_path / "a.html").write_text("Ada")
    with Remote() as remote:
        results = read_files(
            find_files(tmp_path), ReadOptions(after=lambda document: document), remote
        )
        assert get_texts_or_errors(results) == ["Ada"]
    assert "Ada" in payloads[0] and "pathlib" not in payloads[0] and "lambda" not in payloads[0]


@pytest.mark.parametrize(
    ("name", "starts_worker"),
    [("a.html", True), ("a.txt", False), ("a.xml", False), ("a.csv", False)],
)
def test_a_script_needs_no_guard_and_only_converters_start_processes(tmp_path, name, starts_worker):
    (tmp_path / name).write_text("<p>text\nAda</p>")
    (tmp_path / "script.py").write_text(f"""
import sys
from workbench.readers import *
[result] = read_files(find_files({name!r}), ReadOptions())
print(result.failed, "loky" in sys.modules)
""")
    process = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=50
    )
    assert (process.stdout, process.stderr) == (f"False {starts_worker}\n", "")
