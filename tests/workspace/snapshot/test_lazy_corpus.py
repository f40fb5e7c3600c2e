"""A workspace's corpus is lazy, and its index is a cache that never changes a result."""

import errno
import pickle
import random
import shutil

import pandas as pd
import pytest

import workbench as wb
from workbench.index import frame_access, index_merging
from workbench.workspace.snapshot import index_cache, lazy_tables
from workbench.workspace.storage import parquet_codec, partition
from workbench.workspace.storage.partition import SerializedPartition

WORDS = ["Ada", "Bo", "met", "the ladder", "fell", "in Oslo", "sold", "a crane"]


@pytest.fixture
def workspace(write_file, create_workspace, monkeypatch):
    """A store with interleaved partitions, several row groups, superseded rows and an ACL."""
    monkeypatch.setattr(partition, "PARTITION_SIZE", 3000)
    monkeypatch.setattr(parquet_codec, "ROW_GROUP_BYTES", 400)
    monkeypatch.setattr(frame_access, "BATCH_OBSERVATIONS", 20)
    monkeypatch.setattr(index_merging, "BATCH_ELEMENTS", 30)
    monkeypatch.setattr(lazy_tables, "DOCUMENT_BLOCK_OBSERVATIONS", 12)
    rng, workspace = random.Random(0), create_workspace()
    for numbers in (range(0, 12, 2), range(1, 12, 2), [4]):
        for number in numbers:
            sentences = (" ".join(rng.choices(WORDS, k=4)) for _ in range(3))
            rows = "".join(f"{text}. It broke.,site{number}\n" for text in sentences)
            write_file(f"{number:02}.csv", f"text,site\n{rows}").chmod(
                0o644 if number % 3 else 0o600
            )
        workspace.sync()
    return workspace


@pytest.fixture
def decoded_tables(monkeypatch):
    """The partition and table name of each Parquet read."""
    reads, read_table = [], SerializedPartition.read_table

    def record_read(self, table_name, *args, **kwargs):
        reads.append((self.name, table_name))
        return read_table(self, table_name, *args, **kwargs)

    monkeypatch.setattr(SerializedPartition, "read_table", record_read)
    return reads


def list_index_files(workspace):
    return list(workspace.folder.glob("store/index/*"))


def assert_same_query_results(corpus, expected):
    for query in (
        lambda corpus: corpus.evidence("verb:fall", spans=True),
        lambda corpus: corpus.search("ladder -crane"),
        lambda corpus: corpus.associations("verb:fall"),
        lambda corpus: corpus.triples(),
        lambda corpus: corpus.per("resource").similar("verb:fall"),
        lambda corpus: corpus.where("noun:crane").drop("site").evidence(top=3, offset=1),
    ):
        pd.testing.assert_frame_equal(query(corpus), query(expected))


def test_queries_equal_those_of_an_ingest(workspace, inbox, assert_matches_ingest):
    corpus, expected = workspace.corpus(), wb.ingest(inbox)
    assert_matches_ingest(corpus, inbox)
    assert_same_query_results(corpus, expected)
    assert_same_query_results(pickle.loads(pickle.dumps(corpus)), expected)
    expected_texts = [document.text for document in expected.documents]
    assert [document.text for document in corpus.documents[::-5]] == expected_texts[::-5]
    assert corpus.documents[-1].text == expected_texts[-1]


def test_a_restricted_corpus_equals_an_ingest_of_the_visible_files(
    workspace, inbox, assert_matches_ingest
):
    workspace.corpus()
    corpus = workspace.corpus(user="bo")
    for number in range(0, 12, 3):
        (inbox / f"{number:02}.csv").unlink()
    assert_matches_ingest(corpus, inbox)
    assert_same_query_results(corpus, wb.ingest(inbox))
    assert "site:site3" not in corpus.vocabulary.names
    assert "site:site3" not in corpus.frames.attributes["attribute"].cat.categories


def test_counting_decodes_no_partition_and_evidence_only_its_own(workspace, decoded_tables):
    workspace.corpus()
    decoded_tables.clear()
    corpus = workspace.corpus()
    assert corpus.count("site:site5") == 6
    assert not corpus.associations("verb:fall").empty
    assert len(corpus.documents) == len(corpus.resources) == 36
    assert decoded_tables == []
    corpus.evidence("site:site5")
    assert len({name for name, _ in decoded_tables}) == 1


def test_an_update_decodes_only_the_new_partition(
    workspace, inbox, write_file, decoded_tables, assert_matches_ingest
):
    workspace.corpus()
    write_file("05.csv", "text,site\nThe zebra hid.,zoo\n")
    workspace.sync()
    decoded_tables.clear()
    corpus = workspace.corpus()
    assert len({name for name, _ in decoded_tables}) == 1
    assert len(list_index_files(workspace)) == 1
    assert "site:site5" not in corpus.vocabulary.names
    assert_matches_ingest(corpus, inbox)


def test_a_large_sync_builds_the_index(write_file, create_workspace, monkeypatch):
    monkeypatch.setattr(index_cache, "MIN_SYNC_INDEX_BYTES", 0)
    write_file("a.txt", "Ada left. " * 100)
    (workspace := create_workspace()).sync()
    [path] = list_index_files(workspace)
    write_file("b.txt", "Bo left.")
    workspace.sync()
    assert list_index_files(workspace) == [path]


def flip_middle_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [lambda path: shutil.rmtree(path.parent), lambda path: path.write_bytes(b""), flip_middle_byte],
)
def test_a_deleted_or_damaged_index_is_rebuilt(damage, workspace):
    expected = workspace.corpus().pairs()
    [path] = list_index_files(workspace)
    damage(path)
    pd.testing.assert_frame_equal(workspace.corpus().pairs(), expected)
    assert list_index_files(workspace) not in ([], [path])


def test_an_index_of_a_later_commit_is_not_used_for_a_restored_store(workspace, tmp_path, inbox):
    store_directory, expected = workspace.folder / "store", workspace.corpus().pairs()
    backup_directory = shutil.copytree(store_directory, tmp_path / "backup")
    (inbox / "05.csv").unlink()
    workspace.sync()
    workspace.corpus()
    shutil.copytree(
        backup_directory, store_directory, dirs_exist_ok=True, ignore=lambda *_: ["index"]
    )
    pd.testing.assert_frame_equal(workspace.corpus().pairs(), expected)


def test_a_read_only_store_opens(workspace, inbox, assert_matches_ingest, monkeypatch):
    def fail_as_read_only(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(index_cache, "open_atomic", fail_as_read_only)
    assert_matches_ingest(workspace.corpus(), inbox)
    assert list_index_files(workspace) == []


@pytest.mark.parametrize(("directory_mode", "file_mode"), [(0o700, 0o600), (0o750, 0o640)])
def test_the_index_has_the_permissions_of_the_store(directory_mode, file_mode, workspace):
    (workspace.folder / "store").chmod(directory_mode)
    (workspace.folder / "store/catalog.sqlite").chmod(file_mode)
    workspace.corpus()
    [path] = list_index_files(workspace)
    assert (path.parent.stat().st_mode & 0o777, path.stat().st_mode & 0o777) == (
        directory_mode,
        file_mode,
    )


def test_a_corpus_outlasts_the_deletion_of_all_its_files(workspace, inbox):
    corpus, expected = workspace.corpus(), wb.ingest(inbox)
    shutil.rmtree(inbox)
    inbox.mkdir()
    workspace.sync()
    workspace.compact()
    assert list(workspace.folder.glob("store/parts/*")) == []
    assert_same_query_results(corpus, expected)
    assert corpus.documents[7].text == expected.documents[7].text


def test_compacting_erases_deleted_names_from_the_index(workspace, inbox):
    workspace.corpus()
    assert b"site:site5" in list_index_files(workspace)[0].read_bytes()
    (inbox / "05.csv").unlink()
    workspace.sync()
    workspace.compact()
    [path] = list_index_files(workspace)
    assert b"site:site5" not in path.read_bytes()
    assert b"05.csv" not in path.read_bytes()
