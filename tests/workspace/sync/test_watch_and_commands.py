"""Watching in the background, and the commands."""

import signal
import subprocess
import sys
import time

import pytest

from workbench.cli import main
from workbench.workspace.sync import watcher


@pytest.fixture(autouse=True)
def _shorten_poll_interval(monkeypatch):
    monkeypatch.setattr(watcher, "POLL_INTERVAL_SECONDS", 0.01)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_watch_follows_changes_until_it_is_stopped(write_file, create_workspace, get_texts):
    workspace, reports = create_workspace(), []
    with workspace.watch(reports.append) as watch:
        path = write_file("a.txt", "Ada left.")
        wait_until(lambda: get_texts(workspace) == {"a.txt": "Ada left."})
        workspace.sync()
        path.unlink()
        wait_until(lambda: get_texts(workspace) == {})
    assert not watch.running
    assert reports[-1]["deleted"].tolist() == [1]


def test_each_source_keeps_its_interval(tmp_path, write_file, create_workspace, get_texts):
    write_file("a.txt", "Ada left.")
    write_file("b.txt", "Bo left.", tmp_path / "quick")
    workspace = create_workspace(interval="1h")
    workspace.add_source("quick", path=tmp_path / "quick")
    with workspace.watch():
        wait_until(lambda: list(get_texts(workspace).values()) == ["Ada left.", "Bo left."])
        write_file("late.txt", "Too soon.")
        write_file("c.txt", "Cy left.", tmp_path / "quick")
        wait_until(lambda: "c.txt" in get_texts(workspace))
    assert "late.txt" not in get_texts(workspace)


def test_a_watch_survives_errors_and_follows_its_configuration(
    tmp_path, inbox, write_file, create_workspace, get_texts
):
    workspace, _ = create_workspace(), inbox.rmdir()
    config = workspace.folder / "workbench.toml"
    with workspace.watch() as watch:
        wait_until(lambda: "cannot be read" in repr(watch))
        text, _ = config.read_text(), write_file("a.txt", "Ada left.")
        config.write_text("[[")
        wait_until(lambda: "not valid TOML" in repr(watch))
        config.write_text('namelist = {person = ["ada"]}\n' + text)
        wait_until(lambda: "person" in repr(workspace.corpus()) and not watch.errors)


def test_the_commands_make_sync_search_and_count(tmp_path, write_file, capsys, monkeypatch):
    def run_command(*arguments, status=0):
        assert main(arguments) == status
        return " ".join("".join(capsys.readouterr()).split())

    monkeypatch.chdir(tmp_path)
    write_file("a.txt", "The ladder fell, \x9b2J and José saw it.")
    write_file("b.txt", "The ladder broke.").chmod(0o600)
    run_command("init", "study", "--source", "inbox")
    assert "exists already" in run_command("init", "study", status=1)
    run_command("sync", "study", "--discover")
    assert run_command("search", "study", "b") == "b.txt [pending]: b.txt"
    assert run_command("sync", "study").endswith("inbox 2 0 0 0 0")
    assert "inbox folder 2 0 0 0 0" in run_command("status", "study")
    assert (
        run_command("search", "study", "fell", "--user", "bo")
        == "a.txt: The ladder fell, 2J and José saw it."
    )
    assert run_command("search", "study", "broke", "--user", "bo") == "Nothing matches."
    assert "noun:ladder verb:break" in run_command("count", "study")
    (tmp_path / "inbox").rename("away")
    assert "cannot be read" in run_command("sync", "study", status=1)
    assert "cannot be read" in run_command("status", "study", status=1)


def test_the_watch_command_reports_and_stops_on_a_signal(write_file, create_workspace):
    write_file("a.txt", "Ada left.")
    command = [sys.executable, "-m", "workbench", "watch", str(create_workspace(settle=0).folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "Watching" in process.stdout.readline()
            assert process.stdout.readline().endswith("inbox: 1 added\n")
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait() == 0


def test_count_shows_a_user_only_what_they_may_read(inbox, write_file, create_workspace, capsys):
    write_file("a.txt", "The ladder fell.")
    write_file("b.txt", "The zebra hid.").chmod(0o640)
    (workspace := create_workspace()).sync()

    def is_zebra_shown(source, *options):
        assert main(["count", str(source), "--user", "bo", *options]) == 0
        output = capsys.readouterr().out
        assert "ladder" in output
        return "zebra" in output

    assert not is_zebra_shown(workspace.folder)
    assert not is_zebra_shown(workspace.folder / "workbench.toml", "--template", "WS XML Text")
    assert is_zebra_shown(workspace.folder, "--group", str(inbox.stat().st_gid))
    assert main(["count", str(inbox), "--user", "bo"]) == 1
    assert "need a workspace" in capsys.readouterr().err
