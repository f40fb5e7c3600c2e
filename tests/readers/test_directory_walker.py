import os

import pytest

from workbench.readers import find_files, walk_directory


@pytest.fixture
def create_tree(tmp_path):
    def create_tree(*relative_paths):
        for relative_path in relative_paths:
            (tmp_path / relative_path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / relative_path).write_text("Ada left.")
        return tmp_path

    return create_tree


def list_paths(root, accept_entry=None):
    return sorted(file.relative_path for file in walk_directory(root, accept_entry))


def test_temporary_files_are_skipped_unless_they_are_named(create_tree):
    root = create_tree("a.txt", "b.txt.bak", "c.tmp", "#d.txt#", "e.pdf.part")
    assert [file.id for file in find_files(root)] == list_paths(root) == ["a.txt"]
    assert [file.id for file in find_files(root / "*")] == ["a.txt"]
    assert [file.id for file in find_files([root / "*.bak", root / "c.tmp"])] == [
        "b.txt.bak",
        "c.tmp",
    ]


def test_a_drive_without_inode_numbers_retains_its_subdirectories(create_tree, monkeypatch):
    root = create_tree("a/b/c.txt", "d/e.txt")
    real_stat = os.stat

    def stat_without_inode(*args, **kwargs):
        mode, _, *other_fields = real_stat(*args, **kwargs)
        return os.stat_result((mode, 0, *other_fields))

    monkeypatch.setattr(os, "stat", stat_without_inode)
    assert list_paths(root) == ["a/b/c.txt", "d/e.txt"]


def test_a_filter_prunes_directories_and_its_errors_are_reported(create_tree):
    def accept_entry(relative_path, entry):
        if relative_path == "locked":
            raise PermissionError
        return relative_path != "pruned"

    root = create_tree("a.txt", "pruned/b.txt", "locked/c.txt")
    errors = {file.relative_path: type(file.error) for file in walk_directory(root, accept_entry)}
    assert errors == {"a.txt": type(None), "locked": PermissionError}


def test_a_maildir_includes_its_dot_mailboxes_and_excludes_its_indexes(create_tree):
    root = create_tree("cur/1", "new/2", "tmp/3", ".Sent/cur/4", ".git/5", "dovecot.index")
    assert list_paths(root) == [".Sent/cur/4", "cur/1", "new/2"]
