"""Real kills and real write failures, in a fork of this warm process."""

import itertools
import os
import random
import resource
import shutil
import signal
import tempfile
import time
from pathlib import Path

import pytest

import workbench as wb
from workbench.workspace.storage import partition

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

CONFIG = """
[[folder]]
name = "kept"
path = "../kept"

[[folder]]
name = "moved"
path = "../moved"
post_process = "move"
move_path = "../moved/done"

[[landing]]
name = "zone"
path = "../zone"
entity = [{provider = "p", name = "e"}]
"""


@pytest.fixture
def ramdisk_directory():
    """A kill loses nothing that was written, so these many syncs need not wait for a disk."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as name:
        yield Path(name)


@pytest.fixture
def reset_workspace(ramdisk_directory, write_file, monkeypatch):
    """Return a function that resets a workspace which has all kinds of changes to sync."""
    monkeypatch.setattr(partition, "PARTITION_SIZE", 700)
    root, snapshot_directory = ramdisk_directory / "scene", ramdisk_directory / "saved"
    write_file("study/workbench.toml", CONFIG, root)
    (root / "zone").mkdir()
    write_file("kept/a.txt", "Ada met Bo.", root)
    write_file("kept/b.txt", "Bo left.", root)
    write_file("moved/m.txt", "The crane fell.", root)
    wb.Workspace(root / "study").sync()
    write_file("kept/a.txt", "Ada met Cy.", root)
    (root / "kept/b.txt").unlink()
    write_file("moved/m.txt", "The ladder fell.", root)
    write_file("moved/d/n.txt", "It broke.", root)
    write_file("zone/p/e/z.txt", "Eve sold a crane.", root)
    write_file("study/workbench.toml", CONFIG + '[[rule]]\nset = {team = "x"}', root)
    shutil.copytree(root, snapshot_directory)

    def restore_snapshot():
        shutil.rmtree(root)
        shutil.copytree(snapshot_directory, root)
        return wb.Workspace(root / "study")

    return restore_snapshot


def capture_state(workspace):
    root, corpus = workspace.folder.parent, workspace.corpus()
    source_paths = [
        p for p in root.rglob("*") if p.is_file() and not p.is_relative_to(workspace.folder)
    ]
    store = workspace.folder / "store"
    return {
        "documents": [(d.id, d.text, d.fields, d.status) for d in corpus.documents],
        "pairs": corpus.pairs().to_csv(),
        "items": workspace.items[["key", "status"]].to_csv(),
        "problems": workspace.problems.to_csv(),
        "files": {path: path.read_text() for path in source_paths},
        "raw": sorted(p.read_text() for p in store.glob("raw/**/*") if p.is_file()),
        "exported_assets": [p.name for p in store.glob("knowledgestore/*/*")],
    }


def run_in_child(function):
    if pid := os.fork():
        return pid
    try:
        os._exit(function())
    finally:
        os._exit(1)


def run_sync(workspace):
    workspace.sync()
    return 0


def wait_for_exit_code(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def assert_recovers(workspace, expected):
    assert workspace.corpus().resources["resource"].is_unique  # It opens, however the sync ended.
    workspace.sync()
    assert capture_state(workspace) == expected


@pytest.fixture
def expected(reset_workspace):
    (workspace := reset_workspace()).sync()
    expected = capture_state(workspace)
    assert [text for _, text, *_ in expected["documents"]] == [
        *("Ada met Cy.", "It broke.", "The crane fell.", "The ladder fell.", "Eve sold a crane.")
    ]
    assert len(expected["files"]) == len(expected["raw"]) == 4
    return expected


def test_killed_at_50_random_moments_the_next_sync_ends_in_the_same_state(
    reset_workspace, expected
):
    workspace, rng, kill_count, start = reset_workspace(), random.Random(0), 0, time.perf_counter()
    assert wait_for_exit_code(run_in_child(lambda: run_sync(workspace))) == 0
    duration = time.perf_counter() - start
    while kill_count < 50:
        reset_workspace()
        pid = run_in_child(lambda: run_sync(workspace))
        time.sleep(delay := rng.uniform(0, duration))
        os.kill(pid, signal.SIGKILL)
        if wait_for_exit_code(pid) == 0:
            duration = delay  # The sync had finished, so later delays are shorter.
            continue
        kill_count += 1
        assert_recovers(workspace, expected)


def kill_at_step(step, names):
    """Kill this process just before or just after one of the calls that move the user's files."""
    steps = itertools.count()

    def wrap_with_kill(function):
        def call_with_kill(*args, **kwargs):
            is_staging_call = ".workbench-" in str(args)
            if is_staging_call and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            function(*args, **kwargs)
            if is_staging_call and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        return call_with_kill

    for name in names:
        setattr(os, name, wrap_with_kill(getattr(os, name)))


def test_killed_at_each_step_of_post_processing_nothing_is_lost_or_duplicated(
    reset_workspace, expected
):
    def sync_until_killed():
        kill_at_step(step, ["rename", "link", "unlink"])
        return run_sync(workspace)

    for step in itertools.count():  # noqa: B007  (the closure reads it)
        workspace = reset_workspace()
        if not wait_for_exit_code(run_in_child(sync_until_killed)):
            break
        assert_recovers(workspace, expected)
    assert step == 16


@pytest.mark.parametrize("step", [1, 2, 3])
def test_a_file_that_arrives_after_a_crash_does_not_replace_the_stored_one(
    step, write_file, create_workspace, get_texts
):
    write_file("a.txt", "Ada left.")
    workspace = create_workspace(post_process="delete")
    assert (
        wait_for_exit_code(
            run_in_child(lambda: kill_at_step(step, ["rename", "unlink"]) or run_sync(workspace))
        )
        < 0
    )
    write_file("a.txt", "Bo left.")
    workspace.sync()
    assert get_texts(workspace) == {"a.txt": "Ada left.", "a.txt (2)": "Bo left."}


@pytest.mark.parametrize("size_limit", [0, 1000, 5000, 20_000, 60_000])
def test_a_file_size_limit_fails_the_sync_and_the_next_one_recovers(
    size_limit, reset_workspace, expected
):
    def sync_with_size_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit))
        with pytest.raises(wb.WorkbenchError, match="cannot be written"):
            workspace.sync()
        return 0

    workspace = reset_workspace()
    assert wait_for_exit_code(run_in_child(sync_with_size_limit)) == 0
    assert_recovers(workspace, expected)


def test_a_file_whose_raw_copy_does_not_fit_is_not_deleted(write_file, create_workspace, get_texts):
    def sync_with_size_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
        with pytest.raises(wb.WorkbenchError, match="cannot be written"):
            workspace.sync()
        return int(workspace.corpus().resources["status"].tolist() != ["pending"])

    path, workspace = (
        write_file("a.txt", "Ada left." + " " * 400_000),
        create_workspace(post_process="delete"),
    )
    assert wait_for_exit_code(run_in_child(sync_with_size_limit)) == 0
    assert path.exists()
    workspace.sync()
    assert (path.exists(), list(get_texts(workspace))) == (False, ["a.txt"])


def test_a_reader_sees_whole_commits_while_another_process_syncs(write_file, create_workspace):
    def sync_versions():
        for version in range(15):
            for name in "abc":
                write_file(f"{name}.txt", f"Ada sold {version} cranes.")
            workspace.sync()
        return 0

    workspace, seen_versions = create_workspace(), set()
    pid = run_in_child(sync_versions)
    while not (wait_result := os.waitpid(pid, os.WNOHANG))[0]:
        corpus = workspace.corpus()
        assert corpus.count() in (0, 3)
        versions = {document.text for document in corpus.documents if document.text}
        assert len(versions) <= 1
        seen_versions |= versions
    assert wait_result[1] == 0
    assert len(seen_versions) > 1
