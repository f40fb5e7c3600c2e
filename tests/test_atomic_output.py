"""Every writer leaves the old output intact when the disk is full or the user interrupts it."""

import os
import resource
from contextlib import contextmanager

import pytest

import workbench as wb

WRITERS = {
    "to_csv": lambda corpus, directory: wb.to_csv(corpus.pairs(), directory / "pairs.csv"),
    "export": wb.export,
    "report": lambda corpus, directory: wb.report(corpus, directory / "report.html"),
    "save": lambda corpus, directory: corpus.template.save(directory / "template.toml"),
}


@contextmanager
def limit_file_size(max_bytes):
    """Make longer writes fail as on a full disk. Python ignores SIGXFSZ."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.fixture(params=WRITERS)
def write_output(request, mary, tmp_path):
    """Return a writer that has already written another corpus to `tmp_path`."""
    WRITERS[request.param](mary, tmp_path)
    return WRITERS[request.param]


def test_a_full_disk_leaves_the_old_output(write_output, reports, tmp_path):
    original_files = read_files(tmp_path)
    with pytest.raises((OSError, wb.WorkbenchError), match="too large"), limit_file_size(60):
        write_output(reports, tmp_path)
    assert read_files(tmp_path) == original_files


def test_an_interrupt_leaves_the_old_output(write_output, reports, tmp_path, monkeypatch):
    def raise_interrupt(descriptor):
        raise KeyboardInterrupt

    original_files = read_files(tmp_path)
    monkeypatch.setattr(os, "fsync", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_output(reports, tmp_path)
    assert read_files(tmp_path) == original_files


def test_a_replaced_file_keeps_its_permissions(write_output, reports, tmp_path):
    original_files = read_files(tmp_path)
    for path in tmp_path.iterdir():
        path.chmod(0o640)
    write_output(reports, tmp_path)
    assert read_files(tmp_path) != original_files
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o640}
