"""Formats that no test dependency writes. LibreOffice 7 and Info-ZIP wrote the files in saved/."""

import gzip
from pathlib import Path

import pytest

import workbench as wb

FIXTURE_DIRECTORY = Path(__file__).with_name("saved")


PARAGRAPHS = ["Oslo office", "Ada joined Zeta", "Bo left Orbit"]


ROWS = ["Cy | Bern", "Di | Rome"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("moves.doc.gz", [*PARAGRAPHS, *ROWS]),
        ("slides.ppt.gz", [*PARAGRAPHS, "Speak up"]),
        ("slides.odp", [*PARAGRAPHS, "Speak up"]),
    ],
)
def test_documents_retain_blocks(name, expected):
    assert wb.ingest(FIXTURE_DIRECTORY / name).segments["text"].tolist() == expected


@pytest.mark.parametrize("name", ["rows.xls.gz", "rows.ods"])
def test_spreadsheet_rows_are_dated_resources(name):
    corpus = wb.ingest(FIXTURE_DIRECTORY / name)
    assert corpus.segments["text"].tolist() == ["Ada joined Zeta.", "Bo left Orbit."]
    assert corpus.resources["date"].astype(str).tolist() == ["2024-03-05", "2024-04-01"]


def test_encrypted_zip_requires_its_password(read_file):
    assert (
        "encrypted"
        in read_file("a.zip", (FIXTURE_DIRECTORY / "locked.zip").read_bytes()).problems[0].message
    )
    corpus = wb.ingest(FIXTURE_DIRECTORY / "locked.zip", passwords=["wrong", "sesame"])
    assert corpus.segments["text"].tolist() == [*PARAGRAPHS, *ROWS]


def test_doc_line_break_separates_words(read_file):
    data = gzip.decompress((FIXTURE_DIRECTORY / "moves.doc.gz").read_bytes())
    data = data.replace("Bo left".encode("utf-16-le"), "Bo\vleft".encode("utf-16-le"))
    assert "Bo\nleft Orbit" in read_file("a.doc", data).documents[0].text
