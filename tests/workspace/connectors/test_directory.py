"""Syncing a directory source."""

import os
import random
import shutil
import threading
import time
import warnings
import zipfile

import pytest

import workbench as wb
from workbench.workspace.connectors import directory
from workbench.workspace.connectors.base import ScanResult
from workbench.workspace.storage import partition

WORDS = ["Ada", "Bo", "met", "the ladder", "fell", "in Oslo", "sold", "a crane", "São Tomé"]


def generate_sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(2, 6))) + "."


def generate_content(rng, name):
    if name.endswith(".csv"):
        rows = (f"{generate_sentence(rng)},{rng.choice('NS')}\n" for _ in range(rng.randint(1, 4)))
        return "text,site\n" + "".join(rows)
    return " ".join(generate_sentence(rng) for _ in range(rng.randint(1, 3)))


@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_the_corpus_equals_a_fresh_ingest(
    seed, inbox, write_file, create_workspace, assert_matches_ingest, monkeypatch
):
    monkeypatch.setattr(partition, "PARTITION_SIZE", [300, 2000, 10_000, 16_000_000][seed])
    rng, workspace = random.Random(seed), create_workspace()
    names = [f"{d}{n}{s}" for d in ("", "a/", "a/b/") for n in "xy" for s in (".txt", ".csv")]
    for _ in range(12):
        for _ in range(rng.randint(1, 4)):
            existing_paths = sorted(path for path in inbox.rglob("*") if path.is_file())
            action = (
                rng.choice(["write", "write", "rename", "delete", "touch"])
                if existing_paths
                else "write"
            )
            if action == "write":
                write_file(name := rng.choice(names), generate_content(rng, name))
            elif action == "rename":
                path = rng.choice(existing_paths)
                path.replace(
                    write_file(
                        rng.choice([n for n in names if n[-3:] == path.name[-3:]]), "text\nBo"
                    )
                )
            else:
                rng.choice(existing_paths).unlink() if action == "delete" else rng.choice(
                    existing_paths
                ).touch()
        workspace.sync(fetch=rng.random() < 0.8)
        workspace.sync()
        assert_matches_ingest(workspace.corpus(), inbox)


def test_a_minimal_configuration_has_paths_relative_to_its_file(tmp_path, write_file, get_texts):
    write_file("a.txt", "Ada left.")
    write_file(
        "workbench.toml", '[[folder]]\nname = "inbox"\npath = "../inbox"\n', tmp_path / "study"
    )
    workspace = wb.Workspace(tmp_path / "study")
    assert workspace.corpus().resources.empty
    workspace.sync()
    assert get_texts(wb.Workspace(tmp_path / "study")) == {"a.txt": "Ada left."}


def test_a_sync_reports_its_changes_and_deletions_leave_tombstones(
    inbox, write_file, create_workspace
):
    workspace = create_workspace()
    for name in "abc":
        write_file(f"{name}.txt", f"The ladder {name} fell.")
    workspace.sync()
    write_file("a.txt", "The crane fell.")
    write_file("d.txt", "Bo left.")
    (inbox / "b.txt").unlink()
    assert workspace.sync().iloc[0].tolist() == ["inbox", 1, 1, 1, 0, 0]
    assert workspace.items["status"].tolist() == ["ok", "deleted", "ok", "ok"]
    assert workspace.status()[["ok", "deleted"]].iloc[0].tolist() == [3, 1]
    assert workspace.corpus().search("ladder")["resource"].tolist() == ["c.txt"]


def test_unchanged_files_are_not_fetched_again(write_file, create_workspace, monkeypatch):
    workspace, _ = create_workspace(), write_file("a.txt", "Ada left.")
    workspace.sync()
    monkeypatch.setattr(directory.DirectoryConnector, "fetch", lambda *_: pytest.fail("fetched"))
    assert workspace.sync().iloc[0, 1:].sum() == 0


def test_an_edit_that_keeps_size_and_date_is_noticed(write_file, create_workspace, get_texts):
    workspace, path = create_workspace(), write_file("a.txt", "Ada left.")
    workspace.sync()
    old_status = path.stat()
    os.utime(write_file("a.txt", "Eve left."), ns=(old_status.st_atime_ns, old_status.st_mtime_ns))
    workspace.sync()
    assert get_texts(workspace) == {"a.txt": "Eve left."}


def test_a_document_is_findable_by_name_between_the_phases(write_file, create_workspace):
    workspace, _ = create_workspace(), write_file("crane-report.txt", "It fell.")
    assert workspace.sync(fetch=False)["pending"].tolist() == [1]
    corpus = workspace.corpus()
    assert corpus.resources["status"].tolist() == ["pending"]
    assert (corpus.search("crane")["resource"].tolist(), corpus.count()) == (
        ["crane-report.txt"],
        0,
    )


@pytest.mark.parametrize(
    ("settings", "ids"),
    [
        ({"recurse": False}, ["a.txt", "b.LOG"]),
        ({"doc_id": "name"}, ["a.txt", "b.LOG", "c.txt", "e.txt"]),
        ({"include": "*.log"}, ["b.LOG"]),
        ({"include": ["d/*.txt"]}, ["d/c.txt"]),
        ({"include": ["./a.txt", "d\\*.txt"]}, ["a.txt", "d/c.txt"]),
        ({"exclude": "./d"}, ["a.txt", "b.LOG"]),
        ({"exclude": ["old", "a.*"]}, ["b.LOG", "d/c.txt"]),
    ],
)
def test_settings_choose_the_files_and_their_ids(
    settings, ids, write_file, create_workspace, get_texts
):
    for name in ("a.txt", "b.LOG", "d/c.txt", "d/old/e.txt", ".hidden.txt", "big.txt.crdownload"):
        write_file(name, "Ada left.")
    (workspace := create_workspace(**settings)).sync()
    assert list(get_texts(workspace)) == ids


def test_an_include_that_matches_nothing_is_reported_until_it_has_matched(
    write_file, create_workspace
):
    write_file("a.txt", "Ada left.")
    write_file("b.log", "Bo left.")
    workspace = create_workspace(include="txt", post_process="delete")
    with pytest.warns(wb.WorkbenchWarning, match="matches include = 'txt'"):
        workspace.sync()
    workspace.change_source("inbox", include="*.txt")
    workspace.sync()
    workspace.sync()
    assert workspace.problems.empty


def test_absolute_ids_are_full_paths(write_file, create_workspace, get_texts):
    path = write_file("d/a.txt", "Ada left.")
    (workspace := create_workspace(doc_id="absolute")).sync()
    assert list(get_texts(workspace)) == [str(path)]


def test_an_id_collision_is_reported_and_both_files_count_until_it_is_resolved(
    inbox, write_file, create_workspace, get_texts
):
    write_file("x/a.txt", "Ada left.")
    write_file("y/a.txt", "Bo left.")
    workspace = create_workspace(doc_id="name")
    with pytest.warns(wb.WorkbenchWarning, match="clashes"):
        workspace.sync()
    assert get_texts(workspace) == {"a.txt": "Ada left.", "a.txt (2)": "Bo left."}
    shutil.rmtree(inbox / "x")
    workspace.sync()
    assert get_texts(workspace) == {"a.txt": "Bo left."}
    assert workspace.problems.empty


def test_a_file_named_like_a_record_keeps_an_id_of_its_own(write_file, create_workspace, get_texts):
    write_file("t.csv", "text\nAda left.\n")
    write_file("t.csv#1", "Bo left.")
    (workspace := create_workspace()).sync()
    assert get_texts(workspace) == {"t.csv#1": "Ada left.", "t.csv#1 (2)": "Bo left."}


def test_without_conversion_every_file_is_utf8_text(write_file, create_workspace, get_texts):
    write_file("a.csv", "text\nAda")
    write_file("b.txt", "José".encode("cp1252"))
    with pytest.warns(wb.WorkbenchWarning, match="UTF-8"):
        (workspace := create_workspace(convert=False)).sync()
    assert get_texts(workspace) == {"a.csv": "text\nAda", "b.txt": "failed"}


def test_archives_saffron_and_odd_names_are_stored_as_ingested(
    inbox, write_file, create_workspace, assert_matches_ingest, mary
):
    write_file("mary.xml", wb.to_xml(mary))
    write_file("empty.txt", "")
    write_file(os.fsdecode(b"z\xe9.txt"), "Bo left.")
    write_file("2024-03-05.jsonl", '{"text": "Ada left.", "tags": ["a", "b"], "n": {"m": 1}}')
    with zipfile.ZipFile(inbox / "box.zip", "w") as archive:
        archive.writestr("in/a.txt", "The ladder fell.")
    with pytest.warns(wb.WorkbenchWarning, match="empty"):
        (workspace := create_workspace()).sync()
    assert_matches_ingest(workspace.corpus(), inbox)


def test_changed_reading_options_read_the_files_again(write_file, create_workspace, get_texts):
    write_file("t.csv", "text,other\nAda left.,Bo left.\n")
    (workspace := create_workspace()).sync()
    workspace.change_source("inbox", text="other")
    workspace.sync()
    assert get_texts(workspace) == {"t.csv#1": "Bo left."}


def test_a_missing_directory_is_an_error_and_other_sources_still_sync(
    tmp_path, inbox, write_file, create_workspace, get_texts
):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace()).sync()
    workspace.add_source("other", path=write_file("b.txt", "Bo left.", tmp_path / "other").parent)
    inbox.rename(tmp_path / "away")
    with pytest.raises(wb.WorkbenchError, match=r"'inbox'.*cannot be read"):
        workspace.sync()
    assert list(get_texts(workspace)) == ["a.txt", "b.txt"]
    assert workspace.status()["error"].notna().tolist() == [True, False]
    (tmp_path / "away").rename(inbox)
    workspace.sync()
    assert workspace.problems.empty


def test_an_empty_mount_point_is_no_mass_deletion(
    inbox, write_file, create_workspace, get_texts, monkeypatch
):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace()).sync()

    empty_listing = ScanResult(volume="another device")
    monkeypatch.setattr(directory.DirectoryConnector, "scan_source", lambda _: empty_listing)
    with pytest.raises(wb.WorkbenchError, match="unmounted"):
        workspace.sync()
    assert list(get_texts(workspace)) == ["a.txt"]


def test_an_unreachable_subdirectory_keeps_its_documents(
    tmp_path, inbox, write_file, create_workspace, get_texts
):
    (inbox / "share").symlink_to(write_file("a.txt", "Ada left.", tmp_path / "share").parent)
    (inbox / "loop").symlink_to(inbox)
    (workspace := create_workspace()).sync()
    (tmp_path / "share").rename(tmp_path / "away")
    with pytest.warns(wb.WorkbenchWarning, match="share"):
        workspace.sync()
    assert get_texts(workspace) == {"share/a.txt": "Ada left."}
    assert get_texts(workspace, user=os.getuid()) == {}


def test_a_named_pipe_is_rejected_without_blocking(inbox, create_workspace):
    os.mkfifo(inbox / "pipe.txt")
    with pytest.warns(wb.WorkbenchWarning, match="regular file"):
        create_workspace().sync()


def test_the_workspace_does_not_read_itself(inbox, write_file, get_texts):
    write_file("a.txt", "Ada left.")
    write_file("names.csv", "category,value\nperson,ada\n")
    workspace = wb.Workspace(inbox)
    workspace.add_source("here", path=inbox, namelist=inbox / "names.csv", post_process="delete")
    workspace.sync()
    workspace.sync()
    assert list(get_texts(workspace)) == ["a.txt"]
    assert sorted(os.listdir(inbox)) == ["names.csv", "store", "workbench.toml"]


@pytest.mark.skipif(not os.path.exists("/proc/self/mountinfo"), reason="File leases need Linux.")
def test_a_file_that_is_open_for_writing_stays_pending(inbox, create_workspace, get_texts):
    workspace = create_workspace(post_process="delete")
    with open(inbox / "a.txt", "w") as file:
        print("Ada met", end="", file=file, flush=True)
        with pytest.warns(wb.WorkbenchWarning, match="open for writing"):
            workspace.sync()
        assert get_texts(workspace) == {"a.txt": "pending"}
        file.write(" Bo.")
    workspace.sync()
    assert get_texts(workspace) == {"a.txt": "Ada met Bo."}


def test_a_file_that_keeps_growing_stays_pending(write_file, create_workspace, get_texts):
    path, workspace, stop_event = (
        write_file("a.txt", "Ada"),
        create_workspace(settle=0.5),
        threading.Event(),
    )

    def append_until_stopped():
        while not stop_event.wait(0.02):
            with open(path, "a") as file:
                file.write(" and Bo")

    (writer := threading.Thread(target=append_until_stopped)).start()
    try:
        with warnings.catch_warnings(action="ignore"):
            workspace.sync()
    finally:
        stop_event.set()
        writer.join()
    assert get_texts(workspace) == {"a.txt": "pending"}
    workspace.sync()
    assert get_texts(workspace) == {"a.txt": path.read_text()}


def test_a_file_dated_in_the_future_is_not_waited_for(write_file, create_workspace, get_texts):
    os.utime(write_file("a.txt", "Ada left."), (time.time() + 1e6,) * 2)
    (workspace := create_workspace(settle=0.05)).sync()
    assert get_texts(workspace) == {"a.txt": "Ada left."}


def test_a_source_renamed_while_it_is_missing_loses_nothing(
    tmp_path, inbox, write_file, create_workspace, get_texts
):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace()).sync()
    inbox.rename(tmp_path / "away")
    workspace.change_source("inbox", name="mail")
    with pytest.raises(wb.WorkbenchError, match="has been kept"):
        workspace.sync()
    assert get_texts(workspace) == {"a.txt": "Ada left."}


def test_editor_backups_and_temporary_files_are_not_counted(
    inbox, write_file, create_workspace, get_texts
):
    path = write_file("C#/a.txt", "Ada left.")
    (workspace := create_workspace()).sync()
    path.rename(inbox / "C#/a.txt~")
    write_file("C#/a.txt.tmp", "Bob left.").rename(path)
    for name in ("#a.txt#", "a.txt.bak", "~WRL0001.tmp", "A.TXT.PART"):
        write_file(name, "Ada left.")
    workspace.sync()
    assert get_texts(workspace) == {"C#/a.txt": "Bob left."}


@pytest.mark.parametrize(
    "template",
    [
        'namelist = "n.csv"',
        'extractors = [{type = "namelist", namelist = "n.csv"}]',
        'extractors = {type = "namelist", namelist = "n.csv"}',
    ],
)
def test_the_namelist_of_a_template_is_neither_counted_nor_deleted(
    template, write_file, create_workspace, get_texts
):
    write_file("a.txt", "Ada left.")
    names = write_file("n.csv", "category,value\nperson,ada\n")
    (
        workspace := create_workspace(
            template=write_file("t.toml", template), post_process="delete"
        )
    ).sync()
    assert list(get_texts(workspace)) == ["a.txt"]
    assert names.exists()


def test_a_backup_of_the_store_is_neither_counted_nor_deleted(
    inbox, write_file, create_workspace, get_texts
):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace(post_process="delete")).sync()
    shutil.copytree(workspace.folder / "store", inbox / "backup")
    workspace.sync()
    assert list(get_texts(workspace)) == ["a.txt"]
