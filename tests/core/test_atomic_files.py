import os
import sys
from types import SimpleNamespace

import pytest

from workbench.core import atomic_files
from workbench.core.atomic_files import fsync_path, open_atomic, write_atomic


def test_an_interrupt_during_the_write_leaves_only_the_old_file(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), open_atomic(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a.csv", b"old")]


def test_a_symbolic_link_is_followed(tmp_path):
    (target := tmp_path / "a.csv").write_bytes(b"old")
    (link := tmp_path / "latest.csv").symlink_to(target)
    write_atomic(link, b"new")
    assert link.is_symlink()
    assert target.read_bytes() == b"new"


def test_a_pipe_is_written_directly(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    write_atomic(path, b"rows")
    assert os.read(descriptor, 10) == b"rows"
    os.close(descriptor)


def test_an_error_names_the_target_path(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"a\.csv"):
        write_atomic(tmp_path / "missing" / "a.csv", b"")


def test_macos_flushes_the_drive_cache(tmp_path, monkeypatch):
    commands = []
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _, command: commands.append(command))
    monkeypatch.setattr(atomic_files, "fcntl", fcntl, raising=False)
    monkeypatch.setattr(sys, "platform", "darwin")
    fsync_path(tmp_path)
    assert commands == [51]
