"""``workbench.toml``: its validation, and changing it from Python."""

import os
import traceback

import pytest

import workbench as wb

DIRECTORY_SOURCE = '[[folder]]\nname = "inbox"\npath = "../inbox"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DIRECTORY_SOURCE + "recursive = true", "folder 'inbox'.*Did you mean 'recurse'"),
        (DIRECTORY_SOURCE + 'recurse = "no"', "true or false"),
        (DIRECTORY_SOURCE + 'doc_id = "full"', "'relative', 'absolute' or 'name'"),
        (DIRECTORY_SOURCE + 'interval = "30"', "30m, 4d3h"),
        (DIRECTORY_SOURCE + 'interval = "0s"', "30m, 4d3h"),
        (DIRECTORY_SOURCE + 'post_process = "move"', "move_path"),
        (DIRECTORY_SOURCE + 'post_process = "move"\nmove_path = "../inbox/"', "itself"),
        (DIRECTORY_SOURCE + 'post_process = "move"\nmove_path = "store/parts"', "inside the store"),
        (DIRECTORY_SOURCE + 'exclude = "../inbox/drafts"', "start from the source's directory"),
        (DIRECTORY_SOURCE + "header = -1", "header"),
        (DIRECTORY_SOURCE + 'namelist = "absent.csv"', "absent.csv"),
        (DIRECTORY_SOURCE + 'template = "WS XML Txet"', "no template 'WS XML Txet'.*WS XML Text"),
        (DIRECTORY_SOURCE * 2, "Another source"),
        (DIRECTORY_SOURCE.replace("[[folder]]", "[folder]"), "double brackets"),
        ('[[folder]]\npath = "x"', "folder 1.*'name'"),
        ('[[folder]]\npath = "C:\\Users"', "single quotes"),
        (DIRECTORY_SOURCE + '[[rule]]\npath = "x"', "rule 1: It does nothing"),
        (
            DIRECTORY_SOURCE + '[[rule]]\nfield = "a"\nmatches = "("\nskip = true',
            "regular expression",
        ),
        (DIRECTORY_SOURCE + '[[rule]]\nsource = "inbx"\nskip = true', "no source 'inbx'"),
    ],
)
def test_an_invalid_setting_is_named(text, message, tmp_path, write_file):
    write_file("workbench.toml", text, tmp_path / "study")
    write_file("a.txt", "Ada left.")
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.Workspace(tmp_path / "study").sync()


def test_a_directory_without_a_configuration_is_not_a_workspace(tmp_path):
    with pytest.raises(wb.WorkbenchError, match="workbench init"):
        wb.Workspace(tmp_path).sync()
    assert list(tmp_path.iterdir()) == []


def test_a_file_saved_by_notepad_is_read(tmp_path, write_file, get_texts):
    write_file(
        "workbench.toml",
        DIRECTORY_SOURCE.replace("\n", "\r\n").encode("utf-8-sig"),
        tmp_path / "study",
    )
    write_file("a.txt", "Ada left.")
    (workspace := wb.Workspace(tmp_path / "study")).sync()
    assert list(get_texts(workspace)) == ["a.txt"]


def test_sources_are_added_changed_and_removed_keeping_comments(
    tmp_path, write_file, get_texts, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    config = write_file("workbench.toml", "# Mine.\n" + DIRECTORY_SOURCE, tmp_path / "study")
    write_file("a.txt", "Ada left.")
    write_file("b.txt", "Bo left.", tmp_path / "more")
    workspace = wb.Workspace("study")
    for _ in range(2):
        workspace.add_source("more", path="more")
    workspace.sync()
    assert list(get_texts(workspace)) == ["a.txt", "b.txt"]
    workspace.remove_source("inbox")
    workspace.change_source("more", interval="30m")
    with pytest.raises(wb.WorkbenchError, match="interval"):
        workspace.change_source("more", interval="often")
    workspace.sync()
    assert list(get_texts(workspace)) == ["b.txt"]
    assert config.read_text().split() == [
        *("#", "Mine.", "[[folder]]", "name", "=", '"more"', "path", "=", '"../more"'),
        *("interval", "=", '"30m"'),
    ]


def test_a_truncated_configuration_deletes_nothing(write_file, create_workspace, get_texts):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace()).sync()
    config = workspace.folder / "workbench.toml"
    text, _ = config.read_text(), config.write_text("")
    with pytest.raises(wb.WorkbenchError, match="empty"):
        workspace.sync()
    config.write_text(text)
    assert list(get_texts(workspace)) == ["a.txt"]
    workspace.remove_source("inbox")
    assert workspace.sync()["deleted"].tolist() == [1]


def test_a_source_that_a_rule_names_cannot_be_removed(create_workspace):
    (workspace := create_workspace()).configure(rule=[{"source": "inbox", "skip": True}])
    with pytest.raises(wb.WorkbenchError, match="rule 1"):
        workspace.remove_source("inbox")


@pytest.mark.parametrize(
    "text", [DIRECTORY_SOURCE, 'folder = [{ name = "inbox", path = "../inbox" }]\n']
)
def test_sources_can_be_added_beside_others_and_after_all_are_removed(
    text, tmp_path, inbox, write_file
):
    write_file("workbench.toml", text, tmp_path / "study")
    workspace = wb.Workspace(tmp_path / "study")
    workspace.add_source("second", path=inbox)
    workspace.remove_source("inbox")
    workspace.remove_source("second")
    workspace.add_source("third", path=inbox)
    assert workspace.status()["source"].tolist() == ["third"]


def test_editing_a_malformed_file_names_its_error(tmp_path, write_file):
    write_file("workbench.toml", DIRECTORY_SOURCE.replace("[[folder]]", "[folder]"), tmp_path)
    with pytest.raises(wb.WorkbenchError, match="double brackets"):
        wb.Workspace(tmp_path).change_source("inbox", recurse=False)


def test_a_relative_path_on_another_drive_is_saved_as_absolute(tmp_path, inbox, monkeypatch):
    def fail_across_drives(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", fail_across_drives)
        wb.Workspace("study").add_source("inbox", path="inbox")
    assert f'path = "{inbox.as_posix()}"' in (tmp_path / "study/workbench.toml").read_text()


@pytest.mark.parametrize(
    "settings",
    [
        {"path": "inbox", "recurse": "hunter2"},
        {"path": "inbox", "pasword": "hunter2"},
        {"url": ["hunter2"], "discover": "SELECT 1", "fetch": "SELECT :id"},
        {"factory": "a.py:b", "arguments": ["hunter2"]},
    ],
)
def test_an_invalid_value_is_not_echoed(settings, tmp_path):
    with pytest.raises(wb.WorkbenchError) as caught:
        wb.Workspace(tmp_path).add_source("source", **settings)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
