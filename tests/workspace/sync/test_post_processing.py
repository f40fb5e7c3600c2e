"""Files that are deleted or moved once they are stored, in directory sources and landing zones."""

import errno
import json
import os

import pytest

import workbench as wb
from workbench.workspace.sync import runner


def read_directory(directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_text() for path in paths}


def test_a_deleted_file_stays_counted_and_has_a_raw_copy(
    inbox, write_file, create_workspace, get_texts
):
    write_file("d/a.txt", "Ada left.")
    workspace = create_workspace(post_process="delete")
    workspace.sync()
    workspace.sync()
    assert (read_directory(inbox), get_texts(workspace)) == ({}, {"d/a.txt": "Ada left."})
    assert read_directory(workspace.folder / "store/raw") == {"inbox/a_id1.txt": "Ada left."}
    assert workspace.items["status"].tolist() == ["ok"]


def test_other_content_at_the_same_path_is_new_and_the_same_is_not(
    inbox, write_file, create_workspace, get_texts
):
    workspace = create_workspace(post_process="delete")
    for text in ("Ada left.", "Bo left.", "Ada left.", "Cy left."):
        write_file("a.txt", text)
        workspace.sync()
    assert read_directory(inbox) == {}
    assert get_texts(workspace) == {
        "a.txt": "Ada left.",
        "a.txt (2)": "Bo left.",
        "a.txt (3)": "Cy left.",
    }


def test_moving_keeps_the_structure_and_overwrites_nothing(
    inbox, write_file, create_workspace, get_texts
):
    write_file("d/a.txt", "Ada left.")
    write_file("done/d/a.txt", "Older.")
    write_file("private/b.txt", "Bo left.")
    (inbox / "private").chmod(0o700)
    workspace = create_workspace(post_process="move", move_path=inbox / "done")
    workspace.sync()
    workspace.sync()
    assert read_directory(inbox) == {
        "done/d/a.txt": "Older.",
        "done/d/a (2).txt": "Ada left.",
        "done/private/b.txt": "Bo left.",
    }
    assert (inbox / "done/private").stat().st_mode & 0o777 == 0o700
    assert list(get_texts(workspace)) == ["d/a.txt", "private/b.txt"]


@pytest.mark.parametrize("post_process", ["none", "delete"])
def test_a_former_move_path_is_not_counted_again(
    post_process, inbox, write_file, create_workspace, get_texts
):
    workspace = create_workspace(post_process="move", move_path=inbox / "done")
    for text in ("Ada left.", "Bo left."):
        write_file("a.txt", text)
        workspace.sync()
    workspace.change_source("inbox", post_process=post_process, move_path=None)
    workspace.sync()
    assert list(get_texts(workspace).values()) == ["Ada left.", "Bo left."]
    assert sorted(read_directory(inbox)) == ["done/a (2).txt", "done/a.txt"]


def test_a_file_restored_without_post_processing_counts_once(
    write_file, create_workspace, get_texts
):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace(post_process="delete")).sync()
    workspace.change_source("inbox", post_process=None)
    write_file("a.txt", "Ada left.")
    workspace.sync()
    assert get_texts(workspace) == {"a.txt": "Ada left."}
    workspace.remove_source("inbox", forget=True)
    create_workspace().sync()
    assert get_texts(workspace) == {"a.txt": "Ada left."}


def test_moving_works_across_devices(tmp_path, inbox, write_file, create_workspace, monkeypatch):
    def fail_across_devices(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", fail_across_devices)
    write_file("a.txt", "Ada left.")
    create_workspace(post_process="move", move_path=tmp_path / "done").sync()
    assert (read_directory(inbox), read_directory(tmp_path / "done")) == (
        {},
        {"a.txt": "Ada left."},
    )


def test_a_move_that_fails_is_reported_and_tried_again(
    tmp_path, inbox, write_file, create_workspace, get_texts
):
    write_file("a.txt", "Ada left.")
    write_file("done", "A file is in the way.", tmp_path)
    workspace = create_workspace(post_process="move", move_path=tmp_path / "done")
    with pytest.warns(wb.WorkbenchWarning, match="stays where it is"):
        workspace.sync()
    assert list(read_directory(inbox)) == ["a.txt"]
    (tmp_path / "done").unlink()
    workspace.sync()
    assert (read_directory(inbox), list(get_texts(workspace))) == ({}, ["a.txt"])


def test_a_file_with_any_problem_stays(inbox, write_file, create_workspace):
    write_file("bad.js", "x = 1")
    write_file("part.csv", "text,date\nAda left.,2024-01-05\nBo left.,soon\n")
    with pytest.warns(wb.WorkbenchWarning, match="2 problems"):
        create_workspace(post_process="delete").sync()
    assert sorted(read_directory(inbox)) == ["bad.js", "part.csv"]


def test_a_file_that_changes_meanwhile_stays_and_is_one_resource(
    inbox, write_file, create_workspace, get_texts
):
    write_file("a.txt", "Ada met")
    workspace = create_workspace(post_process="delete")
    wb.Workspace(
        workspace.folder, on_fetch=lambda d: write_file("a.txt", "Ada met Bo.") and d
    ).sync()
    assert read_directory(inbox) == {"a.txt": "Ada met Bo."}
    workspace.sync()
    assert (read_directory(inbox), get_texts(workspace)) == ({}, {"a.txt": "Ada met Bo."})


def test_a_file_replaced_at_the_last_moment_is_restored(
    inbox, write_file, create_workspace, monkeypatch
):
    write_file("a.txt", "Ada left.")
    rename = os.rename
    monkeypatch.setattr(
        os, "rename", lambda old, new: write_file("a.txt", "Newer.") and rename(old, new)
    )
    create_workspace(post_process="delete").sync()
    assert read_directory(inbox) == {"a.txt": "Newer."}


def test_turning_post_process_off_cancels_scheduled_deletions(
    inbox, write_file, create_workspace, monkeypatch
):
    write_file("a.txt", "Ada left.")
    workspace = create_workspace(post_process="delete")
    with monkeypatch.context() as patch:
        patch.setattr(runner, "post_process_source", lambda *_: None)
        workspace.sync()
    workspace.change_source("inbox", post_process=None)
    workspace.sync()
    assert list(read_directory(inbox)) == ["a.txt"]


def test_nothing_is_deleted_through_a_link(tmp_path, inbox, write_file, create_workspace):
    (inbox / "link").symlink_to(write_file("a.txt", "Ada left.", tmp_path / "mine").parent)
    with pytest.warns(wb.WorkbenchWarning, match="Links"):
        create_workspace(post_process="delete").sync()
    assert list(read_directory(tmp_path / "mine")) == ["a.txt"]


def test_deleted_files_are_read_again_from_their_raw_copies(
    write_file, create_workspace, get_texts
):
    write_file("t.csv", "text,other\nAda left.,Bo left.\n")
    (workspace := create_workspace(post_process="delete")).sync()
    workspace.change_source("inbox", text="other")
    workspace.sync()
    assert get_texts(workspace) == {"t.csv#1": "Bo left."}


def test_documents_of_deleted_files_outlive_their_source_unless_forgotten(
    write_file, create_workspace, get_texts
):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace(post_process="delete")).sync()
    workspace.remove_source("inbox")
    workspace.sync()
    assert (list(get_texts(workspace)), workspace.status()["kind"].tolist()) == (
        ["a.txt"],
        ["removed"],
    )
    workspace.remove_source("inbox", forget=True)
    assert get_texts(workspace) == {}


ENTITIES = [
    {
        "provider": "SharePoint",
        "name": "Documents",
        "pattern": r"\.txt$",
        "namelist": {"person": ["ada"]},
    },
    {
        "provider": "crm",
        "name": "calls",
        "folder": "in",
        "pattern": "call",
        "template": "WS XML Raw",
    },
    {"provider": "crm", "name": "notes", "folder": "in", "pattern": "note"},
]


def test_a_landing_zone_registers_assets_under_both_conventions(
    inbox, write_file, create_workspace
):
    write_file("sharepoint/documents/Meeting-notes_20240305.txt", "Ada left.")
    write_file("crm/in/2023/12/31/call.txt", "Ada rang.")
    (workspace := create_workspace(entity=ENTITIES)).sync()
    corpus, store = workspace.corpus(), workspace.folder / "store"
    assert corpus.resources["date"].astype(str).tolist() == ["2023-12-31", "2024-03-05"]
    assert corpus.count("person:ada", "entity:documents") == corpus.count("text:Ada rang.") == 1
    call, notes = workspace.items["item"]
    assert read_directory(inbox) == {}
    assert read_directory(store / "raw") == {
        f"sharepoint/documents/Meeting-notes_20240305_id{notes}.txt": "Ada left.",
        f"crm/calls/call_id{call}.txt": "Ada rang.",
    }
    exported_asset = json.loads((store / f"knowledgestore/{notes}/FullData.json").read_text())
    [resource] = exported_asset["resources"]
    assert (exported_asset["asset_id"], resource["text"]) == (notes, "Ada left.")
    assert resource["attributes"]["person"] == ["ada"]


def test_an_exported_asset_follows_the_template(write_file, create_workspace):
    write_file("crm/in/note.txt", "Bo left.")
    (workspace := create_workspace(entity=ENTITIES)).sync()
    workspace.configure(namelist={"person": ["bo"]})
    workspace.sync()
    exported_asset = json.loads(
        (workspace.folder / "store/knowledgestore/1/FullData.json").read_text()
    )
    assert exported_asset["resources"][0]["attributes"]["person"] == ["bo"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("crm/in/call-note.txt", "several entities: calls, notes"),
        ("crm/in/memo.txt", "no entity's pattern"),
        ("erp/in/call.txt", "No entity has the folder erp/in"),
        ("call.txt", "neither"),
        ("crm/in/2023/13/01/call.txt", "not a valid year/month/day"),
    ],
)
def test_a_file_without_exactly_one_entity_stays_and_is_reported(
    path, message, inbox, write_file, create_workspace
):
    write_file(path, "Ada rang.")
    with pytest.warns(wb.WorkbenchWarning, match=message):
        (workspace := create_workspace(entity=ENTITIES)).sync()
    assert list(read_directory(inbox)) == [path]
    assert workspace.corpus().resources.empty
    assert workspace.problems["source"].tolist() == [f"inbox:{path}"]


def test_another_workspace_inside_the_source_is_not_modified(
    tmp_path, inbox, write_file, create_workspace, get_texts
):
    write_file("store/a.txt", "Ada left.")
    write_file("b.txt", "Secret.", tmp_path / "theirs")
    other = wb.Workspace(inbox / "other")
    other.add_source("theirs", path=tmp_path / "theirs", post_process="delete")
    other.sync()
    (workspace := create_workspace(post_process="delete")).sync()
    assert (get_texts(workspace), get_texts(other)) == (
        {"store/a.txt": "Ada left."},
        {"b.txt": "Secret."},
    )


@pytest.mark.parametrize("changes", [{}, {"post_process": None}])
def test_a_renamed_source_keeps_its_deleted_files_and_their_template(
    changes, write_file, create_workspace
):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace(post_process="delete", namelist={"person": ["ada"]})).sync()
    workspace.change_source("inbox", name="mail", **changes)
    write_file("a.txt", "Ada left.")
    workspace.sync()
    assert workspace.corpus().count("person:ada") == workspace.corpus().count() == 1
    assert workspace.status()["source"].tolist() == ["mail"]


def test_a_source_on_another_directory_is_not_a_rename(tmp_path, write_file, create_workspace):
    write_file("a.txt", "Ada left.")
    write_file("b.txt", "Bo left.", tmp_path / "other")
    (workspace := create_workspace(post_process="delete")).sync()
    workspace.change_source("inbox", name="mail", path=tmp_path / "other")
    workspace.sync()
    assert workspace.items["source"].tolist() == ["inbox", "mail"]
