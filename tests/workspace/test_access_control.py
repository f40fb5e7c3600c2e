"""A user's corpus contains nothing of what they may not read."""

import errno
import os
import pickle
import struct

import pytest

import workbench as wb
from workbench.workspace.connectors import file_permissions

OWNER_ID, GROUP_ID = os.getuid(), os.getgid()


@pytest.mark.parametrize(
    ("mode", "owner_count", "member_count", "other_count"),
    [(0o644, 1, 1, 1), (0o640, 1, 1, 0), (0o600, 1, 0, 0), (0o604, 1, 0, 1)],
)
def test_file_permissions_decide(
    mode, owner_count, member_count, other_count, write_file, create_workspace
):
    write_file("a.txt", "Ada left.").chmod(mode)
    (workspace := create_workspace()).sync()
    assert workspace.corpus(user=OWNER_ID).count() == owner_count
    assert workspace.corpus(user="bo", groups=[GROUP_ID]).count() == member_count
    assert workspace.corpus(user="bo").count() == workspace.corpus(groups=[]).count() == other_count


def test_restricting_a_directory_hides_its_files_from_the_next_discovery_on(
    inbox, write_file, create_workspace, get_texts
):
    write_file("hr/a.txt", "Ada left.")
    (workspace := create_workspace()).sync()
    (inbox / "hr").chmod(0o700)
    workspace.sync(fetch=False)
    assert get_texts(workspace, user="bo") == {}
    (inbox / "hr").chmod(0o755)
    workspace.sync()
    assert list(get_texts(workspace, user="bo")) == ["hr/a.txt"]


def test_widening_access_does_not_show_the_text_stored_under_the_old_acl(
    write_file, create_workspace, get_texts
):
    write_file("a.txt", "Secret.").chmod(0o600)
    (workspace := create_workspace()).sync()
    write_file("a.txt", "Public.").chmod(0o644)
    workspace.sync(fetch=False)
    assert get_texts(workspace, user="bo") == {}
    workspace.sync()
    assert get_texts(workspace, user="bo") == {"a.txt": "Public."}


def test_a_link_does_not_expose_a_restricted_directory(
    tmp_path, inbox, write_file, create_workspace, get_texts
):
    (inbox / "a.txt").symlink_to(write_file("a.txt", "Secret.", tmp_path / "closed"))
    (tmp_path / "closed").chmod(0o700)
    (workspace := create_workspace()).sync()
    assert (get_texts(workspace, user="bo"), list(get_texts(workspace, user=OWNER_ID))) == (
        {},
        ["a.txt"],
    )


def test_a_posix_access_control_list_is_not_mistaken_for_group_permission(
    write_file, create_workspace
):
    entries = [(1, 6, 0), (2, 4, 4321), (4, 0, 0), (16, 4, 0), (32, 0, 0)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(write_file("a.txt", "Secret."), "system.posix_acl_access", acl)
    except OSError, AttributeError:
        pytest.skip("This file system has no access control lists.")
    (workspace := create_workspace()).sync()
    assert (workspace.corpus(user=4321).count(), workspace.corpus(groups=[GROUP_ID]).count()) == (
        1,
        0,
    )


def test_no_table_message_or_pickle_shows_what_is_hidden(inbox, write_file, create_workspace):
    write_file("open.txt", "The zebu left.")
    write_file("zebra.csv", "text,zebracolumn,title\nThe zebra hid.,x,Zebra plan\n").chmod(0o600)
    write_file("zebra.js", "unreadable").chmod(0o600)
    write_file("zebra/open.txt", "The zebra clashes.").chmod(0o600)
    (inbox / "zebra.lnk").symlink_to("nowhere")
    workspace = create_workspace(doc_id="name")
    with pytest.warns(wb.WorkbenchWarning):
        workspace.sync()
        write_file("zebra-pending.txt", "Later.").chmod(0o600)
        workspace.sync(fetch=False)
    corpus = workspace.corpus(user="bo")
    with pytest.raises(wb.WorkbenchError) as caught:
        corpus.count("noun:zebr")
    assert corpus.search("zebra*").empty
    assert "zebra" in repr(workspace.corpus())
    assert "zebra" not in f"{corpus!r} {caught.value} {workspace.pairs(user='bo').to_csv()}"
    assert b"zebra" not in pickle.dumps(corpus).lower()


@pytest.mark.parametrize("name", ["", "hr"])
def test_a_directory_denied_to_the_sync_is_denied_to_all_users(
    name, inbox, write_file, create_workspace, get_texts, monkeypatch
):
    def scan_or_deny(path, real_scandir=os.scandir):
        if str(path) == str(inbox / name):
            raise PermissionError(13, "Permission denied")
        return real_scandir(path)

    write_file("hr/a.txt", "Ada left.")
    (workspace := create_workspace()).sync()
    with monkeypatch.context() as patch, pytest.raises((wb.WorkbenchError, wb.WorkbenchWarning)):
        patch.setattr(os, "scandir", scan_or_deny)
        workspace.sync()
    assert (list(get_texts(workspace)), get_texts(workspace, user="bo")) == (["hr/a.txt"], {})
    workspace.sync()
    assert list(get_texts(workspace, user="bo")) == ["hr/a.txt"]


@pytest.mark.parametrize("depth", [1, 3])
def test_every_ancestor_of_the_source_restricts_access(depth, tmp_path, write_file, get_texts):
    path = write_file("home/a/b/inbox/a.txt", "Secret.", tmp_path)
    workspace = wb.Workspace(tmp_path / "study")
    workspace.add_source("inbox", path=path.parent)
    workspace.sync()
    assert list(get_texts(workspace, user="nobody")) == ["a.txt"]
    path.parents[depth].chmod(0o700)
    workspace.sync()
    assert get_texts(workspace, user="nobody") == {}
    assert list(get_texts(workspace, user=OWNER_ID)) == ["a.txt"]


def test_without_posix_permissions_every_user_is_denied(
    write_file, create_workspace, get_texts, monkeypatch
):
    monkeypatch.setattr(file_permissions, "HAS_POSIX_PERMISSIONS", False)
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace()).sync()
    assert get_texts(workspace, user=OWNER_ID) == get_texts(workspace, groups=[]) == {}
    assert list(get_texts(workspace)) == ["a.txt"]


def test_an_unreadable_acl_denies_access(write_file, create_workspace, get_texts, monkeypatch):
    def fail_on_files(path, _):
        raise OSError(errno.EIO if os.path.isfile(path) else errno.ENODATA, "Input/output error")

    path = write_file("a.txt", "Ada left.")
    (workspace := create_workspace()).sync()
    path.chmod(0o664)
    monkeypatch.setattr(os, "getxattr", fail_on_files, raising=False)
    with pytest.warns(wb.WorkbenchWarning, match="Input/output"):
        workspace.sync()
    assert get_texts(workspace, user="bo") == {}
