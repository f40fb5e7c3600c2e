"""Directory sources on unusual file systems, and sources that overlap."""

import os
import time

import pytest

import workbench as wb


def test_a_copy_with_an_old_mtime_still_waits_for_settle(write_file, create_workspace, monkeypatch):
    path, delays = write_file("a.txt", "Ada met"), []

    def append_during_wait(seconds):
        delays.append(seconds)
        with path.open("a") as file:
            file.write(" Bo.")

    os.utime(path, (1e9, 1e9))
    workspace = create_workspace(post_process="delete", settle=3600)
    monkeypatch.setattr(time, "sleep", append_during_wait)
    with pytest.warns(wb.WorkbenchWarning, match="still being written"):
        workspace.sync()
    assert 3000 < delays[0] <= 3600
    assert path.read_text() == "Ada met Bo."


def test_a_drive_without_inode_numbers_loses_no_subdirectory(
    inbox, write_file, get_texts, monkeypatch
):
    def stat_without_inode(*args, real_stat=os.stat, **kwargs):
        status = real_stat(*args, **kwargs)
        extra_fields = {name: getattr(status, name) for name in ("st_mtime_ns", "st_ctime_ns")}
        return os.stat_result((status.st_mode, 0, *status[2:]), extra_fields)

    for name in ("a.txt", "d/b.txt", "d/e/c.txt", "study/own.txt"):
        write_file(name, "Ada left.")
    (inbox / "d/loop").symlink_to(inbox)
    workspace = wb.Workspace(inbox / "study")
    workspace.add_source("inbox", path=inbox)
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", stat_without_inode)
        workspace.sync()
    assert list(get_texts(workspace)) == ["a.txt", "d/b.txt", "d/e/c.txt"]


def test_a_file_in_nested_sources_counts_once(inbox, write_file, create_workspace):
    for name in ("a.txt", "legal/b.txt", "legal/c.md"):
        write_file(name, "Ada left.")
    workspace = create_workspace()
    workspace.add_source("legal", path=inbox / "legal", include="*.txt")
    workspace.add_source("copy", path=inbox)
    workspace.sync()
    assert workspace.items[["source", "key"]].to_numpy().tolist() == [
        ["inbox", "a.txt"],
        ["inbox", "legal/c.md"],
        ["legal", "b.txt"],
    ]
    workspace.remove_source("legal")
    workspace.sync()
    assert workspace.corpus().count() == 3


def test_sources_that_read_a_file_differently_both_count(inbox, write_file, create_workspace):
    write_file("t.csv", "text,other\nAda left.,Bo left.\n")
    workspace = create_workspace(text="text")
    workspace.add_source("other", path=inbox, text="other", doc_id="absolute")
    workspace.sync()
    assert workspace.corpus().segments["text"].tolist() == ["Ada left.", "Bo left."]
