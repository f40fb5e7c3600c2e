import gzip
import io
import subprocess
import sys
import tarfile

import pytest


def create_tar(members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def test_members_take_their_own_routes_and_know_their_parent(read_file, create_zip):
    inner_archive = gzip.compress(create_tar({"./t.csv": b"text\nBo left.\n"}))
    members = {"d/a.txt": "Ada left.", "in.tgz": inner_archive, "__MACOSX/a.txt": "x", "d/.a": "x"}
    assert [
        (document.id, document.parent, document.route)
        for document in read_file("z.zip", create_zip(members)).documents
    ] == [
        ("z.zip", None, "archive"),
        ("z.zip#d/a.txt", "z.zip", "text"),
        ("z.zip#in.tgz", "z.zip", "archive"),
        ("z.zip#in.tgz#t.csv#1", "z.zip#in.tgz", "table"),
    ]


def test_a_compressed_file_is_the_file_itself(read_file):
    [row] = read_file("t.jsonl.gz", gzip.compress(b'{"id": "a", "text": "Ada."}')).documents
    assert (row.id, row.parent, row.text) == ("t.jsonl.gz#a", None, "Ada.")


def test_an_archive_that_is_truncated_keeps_its_earlier_members(read_file):
    result = read_file("a.tar", create_tar({"a.txt": b"Ada left.", "b.txt": b"Bo. " * 999})[:2000])
    assert [(document.status, document.text) for document in result.documents] == [
        ("failed", None),
        ("ok", "Ada left."),
    ]


def test_an_encrypted_member_says_so(read_file, create_zip):
    data = bytearray(create_zip({"a.txt": "Ada left, and Bo stayed."}))
    data[data.index(b"PK\1\2") + 8] |= 1
    [problem] = read_file("z.zip", bytes(data), passwords="wrong").problems
    assert problem.source == "z.zip#a.txt" and "encrypted" in problem.message


def test_nesting_stops_at_its_limit(read_file, create_zip):
    data = b"Ada left."
    for _ in range(12):
        data = create_zip({"z.zip": data})
    [problem] = read_file("z.zip", data).problems
    assert "limit of 10 levels" in problem.message


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_bombs_are_refused_under_a_cap_on_memory_and_time(tmp_path, create_zip):
    large_zip = create_zip({"a.txt": bytes(101_000_000)})
    nested_zip = create_zip({"a.bin": bytes(1_000_000)})
    for _ in range(6):
        nested_zip = create_zip({f"{n}.zip": nested_zip for n in range(10)})
    bombs = {"a.zip": large_zip, "b.xlsx": large_zip, "c.zip": nested_zip}
    bombs["d.txt.gz"] = gzip.compress(bytes(1_000_000)) * 3000
    for name, data in bombs.items():
        (tmp_path / name).write_bytes(data)
    script = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (800_000_000, 800_000_000))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from workbench.readers import *
for result in read_files(find_files("."), ReadOptions()):
    print(any("expands past its limit" in problem.message for problem in result.problems))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.split() == ["True"] * 4
