"""Post-processing where deleting can fail, as it does for a read-only file on Windows."""

import errno
import os

import pytest

import workbench as wb


@pytest.fixture
def deny_unlink(monkeypatch):
    """Return a function that makes deleting fail for the existing paths that meet a predicate."""

    def install_predicate(is_denied, real_unlink=os.unlink):
        def unlink_unless_denied(path, **kwargs):
            if not kwargs and os.path.exists(path) and is_denied(path):
                raise PermissionError(errno.EACCES, "Access is denied")
            real_unlink(path, **kwargs)

        monkeypatch.setattr(os, "unlink", unlink_unless_denied)

    return install_predicate


@pytest.mark.parametrize("post_process", ["delete", "move"])
def test_a_read_only_file_is_removed(
    post_process, tmp_path, inbox, write_file, create_workspace, deny_unlink
):
    deny_unlink(lambda path: not os.stat(path).st_mode & 0o200)
    write_file("a.txt", "Ada left.").chmod(0o444)
    create_workspace(post_process=post_process, move_path=tmp_path / "done").sync()
    assert list(inbox.iterdir()) == []
    if post_process == "move":
        assert (tmp_path / "done/a.txt").stat().st_mode & 0o777 == 0o444


def test_an_undeletable_file_blocks_no_other_and_is_retried(
    inbox, write_file, create_workspace, get_texts, deny_unlink
):
    deny_unlink(lambda path: ".workbench-1-" in str(path))
    workspace = create_workspace(post_process="delete")
    for name in ("a.txt", "b.txt"):
        write_file(name, f"Ada left {name}")
        with pytest.warns(wb.WorkbenchWarning, match=r"a\.txt.*Access is denied"):
            workspace.sync()
    assert list(get_texts(workspace)) == ["a.txt", "b.txt"]
    deny_unlink(lambda _: False)
    workspace.sync()
    assert list(inbox.iterdir()) == []
    assert workspace.problems.empty
