import os
from datetime import datetime

import pytest

import workbench as wb
from workbench.core.errors import WorkbenchError, WorkbenchWarning
from workbench.readers import InputFile, ReadOptions, find_files, read_files


@pytest.fixture
def tree(tmp_path, monkeypatch):
    for name in ("a/x.txt", "a/deep/y.txt", "a/.git/z.txt", "a/~$x.docx", "a/.DS_Store", "b/x.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"Ada filed {name}.")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def find_ids(paths):
    return [file.id for file in find_files(paths)]


def test_a_directory_gives_relative_ids_without_hidden_and_lock_files(tree):
    assert find_ids("a") == find_ids(tree / "a") == ["deep/y.txt", "x.txt"]


def test_files_of_one_name_in_several_directories_differ_whatever_the_order(tree):
    assert (
        find_ids(["a/x.txt", "b/x.txt"])
        == find_ids(["b/x.txt", "a/x.txt"])[::-1]
        == ["a/x.txt", "b/x.txt"]
    )


def test_a_file_named_twice_is_read_once(tree):
    assert find_ids(["a", "a/x.txt", "a/*.txt"]) == ["deep/y.txt", "x.txt"]


def test_globs_reach_any_depth_and_take_directories_whole(tree):
    assert find_ids("**/*.txt") == find_ids("*") == ["a/deep/y.txt", "a/x.txt", "b/x.txt"]


def test_brackets_in_a_real_name_are_no_wildcards(tree):
    (tree / "b").rename(tree / "b [2024]")
    assert find_ids("b [2024]") == find_ids("b [2024]/*.txt") == ["x.txt"]


def test_a_link_back_up_the_tree_is_not_followed(tree):
    (tree / "b/again").symlink_to(tree / "b")
    assert find_ids("b") == ["x.txt"]


@pytest.mark.parametrize("path", ["c", "a/*.pdf"])
def test_a_path_that_names_nothing_raises(tree, path):
    with pytest.raises(WorkbenchError, match=path.replace("*", r"\*")):
        find_files(path)


def test_a_broken_link_and_a_pipe_are_problems_and_fail_no_other_file(tree):
    (tree / "b/gone.txt").symlink_to(tree / "nowhere")
    os.mkfifo(tree / "b/pipe.txt")
    with pytest.warns(WorkbenchWarning, match="2 problems"):
        corpus = wb.ingest("b")
    assert corpus.resources["status"].tolist() == ["failed", "failed", "ok"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
def test_text_is_the_same_in_any_encoding_and_with_any_line_ends(read_file, encoding, line_ending):
    text = "Nuñez paid €5 in São Tomé.\nO’Hara left.\n"
    assert (
        read_file("a.txt", text.replace("\n", line_ending).encode(encoding)).documents[0].text
        == text
    )


def test_one_accent_at_the_end_of_a_long_file_decides_its_encoding(read_file):
    text = "Ada met Bo. " * 50_000 + "José left."
    assert read_file("a.txt", text.encode("cp1252")).documents[0].text == text


def test_a_day_in_the_name_is_the_date(read_file):
    assert read_file("2024-03-05-fire.txt", "Fire.").documents[0].date == datetime(2024, 3, 5)
    assert read_file("2024-13-45-fire.txt", "Fire.").documents[0].date is None


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n", "empty"),
        ("a.bin", bytes(range(256)), "unknown"),
        ("a.7z", b"7z", "no reader"),
        *((f"a.{x}", b"not what it says", "corrupt") for x in ("pdf", "docx", "pptx", "odt")),
        *((f"a.{x}", b"not what it says", "corrupt") for x in ("xlsx", "parquet", "png", "epub")),
        *((f"a.{x}", b"not what it says", "corrupt") for x in ("zip", "tar", "gz")),
        ("a.doc", b"\xd0\xcf not what it says", "corrupt"),
        *((f"a.{x}", b"not what it says", "corrupt") for x in ("eml", "msg", "mbox")),
    ],
)
def test_a_bad_file_stays_listed_with_the_cause(read_failure, name, content, expected_message):
    assert expected_message in read_failure(name, content)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.txt", "wb") as sparse:
        sparse.truncate(3_000_000_000)
    [result] = read_files(find_files(tmp_path), ReadOptions())
    assert "max_bytes=2,000,000,000" in result.problems[0].message


def test_first_bytes_correct_a_wrong_or_missing_extension(read_file, create_pdf):
    assert read_file("a.txt", create_pdf([(72, 700, "Ada left.")])).documents[0].text == "Ada left."
    assert (
        read_file("1.", "Message-ID: <1@x>\nFrom: a@x.example\n\nHi.").documents[0].route == "mail"
    )
    assert read_file("README", "From: Oslo\nTo: Bergen").documents[0].route == "text"


def test_without_conversion_a_file_is_one_utf8_text(read_file, read_failure):
    assert read_file("a.csv", "a,b\n1,2", convert=False).documents[0].text == "a,b\n1,2"
    assert "UTF-8" in read_failure("a.txt", "José".encode("cp1252"), convert=False)


def test_connector_metadata_is_copied_to_files_records_and_failures():
    metadata = {"fields": {"site": "North"}, "date": "2024-03-05"}
    contents = {"a.txt": b"Ada.", "b.csv": b"text\nBo.", "c.txt": b""}
    files = [InputFile(name, "db", data, **metadata) for name, data in contents.items()]
    results = list(read_files(files, ReadOptions()))
    assert [result.failed for result in results] == [False, False, True]
    for result in results:
        assert {name: getattr(result.documents[0], name) for name in metadata} == metadata


@pytest.mark.parametrize(
    "invalid_options", [{"header": "two"}, {"split": [","]}, {"before": "x"}, {"timeout": 0}]
)
def test_a_wrong_option_is_named(invalid_options):
    with pytest.raises(WorkbenchError, match=f"{next(iter(invalid_options))}="):
        ReadOptions(**invalid_options)
