"""The store's format, privacy, locks and compaction."""

import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import workbench as wb
from workbench.workspace.storage.store import open_for_reading, open_for_writing

VERSION_1 = Path(__file__).parents[1] / "version1"


def list_partition_files(workspace):
    return list(workspace.folder.glob("store/parts/*"))


def test_a_version_1_store_opens_with_the_counts_it_was_written_with(tmp_path):
    workspace = wb.Workspace(shutil.copytree(VERSION_1, tmp_path / "old"))
    corpus = workspace.corpus()
    assert corpus.resources["status"].tolist() == ["ok", "pending", "ok"]
    assert corpus.count("person:mary", "verb:work", "site:north") == 2
    assert corpus.documents[0].text == "Mary works at Acme. Mary works with Bob."
    assert workspace.corpus(user="ann").resources["resource"].tolist() == ["a", "c"]
    assert workspace.pairs().equals(corpus.pairs())
    assert workspace.items["status"].tolist() == ["ok", "deleted", "pending", "ok"]


def test_a_version_1_store_can_be_synced_and_reprocessed(tmp_path):
    class SingleItemConnector:
        def discover(self):
            return [wb.Item("a", 1)]

        def fetch(self, item):
            return "Mary left."

    directory = shutil.copytree(VERSION_1, tmp_path / "old")
    workspace = wb.Workspace(directory, connectors={"crm": SingleItemConnector()})
    workspace.configure(namelist={"boss": ["mary"]})
    workspace.sync()
    assert workspace.corpus().count("boss:mary") == workspace.corpus().count() == 1


def test_a_newer_store_is_refused(create_workspace):
    (workspace := create_workspace()).sync()
    with closing(sqlite3.connect(workspace.folder / "store/catalog.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 2")
    for operation in (workspace.sync, workspace.corpus, lambda: wb.Workspace(workspace.folder)):
        with pytest.raises(wb.WorkbenchError, match=r"format version 2.*Upgrade"):
            operation()


def test_a_store_without_its_catalog_is_not_modified(write_file, create_workspace):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace()).sync()
    (workspace.folder / "store/catalog.sqlite").unlink()
    with pytest.raises(wb.WorkbenchError, match="no catalog"):
        workspace.sync()
    assert len(list_partition_files(workspace)) == 5


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(b"junk"), Path.unlink])
def test_a_damaged_partition_is_named_and_can_be_fetched_again(
    damage, write_file, create_workspace, get_texts
):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace(post_process="delete")).sync()
    damage(next(workspace.folder.glob("store/parts/*-attributes.parquet")))
    with pytest.raises(wb.WorkbenchError, match=r"attributes\.parquet"):
        workspace.corpus()
    workspace.sync(refetch=True)
    assert get_texts(workspace) == {"a.txt": "Ada left."}


def test_the_store_is_private(write_file, create_workspace):
    write_file("p/e/a.txt", "Ada left.")
    (workspace := create_workspace(entity=[{"provider": "p", "name": "e"}])).sync()
    store = workspace.folder / "store"
    assert {path.stat().st_mode & 0o077 for path in [store, *store.rglob("*")]} == {0}


def test_a_second_writer_waits_or_times_out(write_file, create_workspace, get_texts):
    workspace, _ = create_workspace(), write_file("a.txt", "Ada left.")
    with open_for_writing(workspace.folder / "store", 0):
        with pytest.raises(wb.WorkbenchError, match="Another sync"):
            workspace.sync(wait=0)
        (sync_thread := threading.Thread(target=workspace.sync)).start()
        sync_thread.join(0.2)
        assert get_texts(workspace) == {}
    sync_thread.join()
    assert list(get_texts(workspace)) == ["a.txt"]


def test_a_corpus_and_an_open_reader_outlast_compaction(write_file, create_workspace):
    write_file("a.txt", "Ada left.")
    (workspace := create_workspace()).sync()
    corpus, old_paths = workspace.corpus(), set(list_partition_files(workspace))
    write_file("a.txt", "Bo left.")
    with open_for_reading(workspace.folder / "store"):
        workspace.sync()
        assert old_paths < set(list_partition_files(workspace))
    workspace.sync()
    assert not old_paths & set(list_partition_files(workspace))
    assert corpus.documents[0].text == "Ada left."


def test_many_small_syncs_leave_few_partitions(
    inbox, write_file, create_workspace, assert_matches_ingest
):
    workspace = create_workspace()
    for number in range(20):
        write_file(f"{number}.txt", f"Ada sold {number} cranes.")
        write_file("0.txt", f"Edit {number}.")
        workspace.sync()
        assert len(list_partition_files(workspace)) <= 5 * 7
    assert_matches_ingest(workspace.corpus(), inbox)


def test_compacting_erases_deleted_text(inbox, write_file, create_workspace):
    write_file("a.txt", "Ada left. " * 50)
    write_file("b.txt", "The zebra hid.")
    (workspace := create_workspace()).sync()
    (inbox / "b.txt").unlink()
    workspace.sync()
    workspace.compact()
    tables = [pq.read_table(path) for path in list_partition_files(workspace)]
    assert not any(
        "zebra" in table.to_string(preview_cols=9) + str(table.to_pydict()) for table in tables
    )
    assert workspace.corpus().count() == 50


def test_commits_use_full_fsync(tmp_path):
    with open_for_writing(tmp_path / "store", 0) as store:
        connection = store.catalog._connection
        assert connection.execute("PRAGMA fullfsync").fetchone() == (1,)
        assert connection.execute("PRAGMA synchronous").fetchone() == (2,)
