"""Tables of several batches, whose Documents are built on access."""

import io
import json
import pickle
import tracemalloc
from datetime import datetime

import pandas as pd
import pytest

import workbench as wb
from workbench.readers.document_sequence import DocumentSequence

ROW_COUNT = 6000
# Only the last row shows that the day comes first, and it repeats the first row's id.
RECORDS = [
    {"id": str(n), "date": "01/02/2024", "tags": "ice|salt", "text": f"Tug {n} left the dock."}
    for n in range(ROW_COUNT - 1)
] + [{"id": "0", "date": "13/02/2024", "tags": "", "text": "The last tug sank."}]
CSV = pd.DataFrame(RECORDS).to_csv(index=False)


@pytest.fixture(scope="module")
def documents(read_file):
    return read_file("t.csv", CSV).documents


def test_ids_and_dates_are_resolved_over_all_batches(documents):
    assert isinstance(documents, DocumentSequence) and len(documents) == ROW_COUNT
    assert (documents[0].date, documents[-1].id) == (datetime(2024, 2, 1), "t.csv#0 (2)")
    assert documents[0].fields == {"tags": ["ice", "salt"]}


def test_json_lines_and_parquet_give_the_same_documents(read_file, documents):
    pd.DataFrame(RECORDS).to_parquet(parquet := io.BytesIO())
    contents = {"t.jsonl": "\n".join(map(json.dumps, RECORDS)), "t.parquet": parquet.getvalue()}
    for name, content in contents.items():
        assert [(row.text, row.date, row.fields) for row in read_file(name, content).documents] == [
            (row.text, row.date, row.fields) for row in documents
        ]


@pytest.mark.parametrize(
    "index", [slice(5), slice(1000, 5000), slice(-3, None), slice(9, 9), slice(0, None, 997)]
)
def test_a_slice_equals_that_of_a_list_also_after_pickling(documents, index):
    assert list(pickle.loads(pickle.dumps(documents[index]))) == list(documents)[index]


def test_a_table_retains_less_than_twice_its_size(read_file, documents):
    tracemalloc.start()
    result = read_file("t.csv", CSV)
    retained_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(result.documents) == ROW_COUNT and retained_bytes < 2 * len(CSV)


def test_a_large_table_beside_other_files_is_counted_with_or_without_hooks(tmp_path):
    (tmp_path / "a.txt").write_text("Ice fell.")
    (tmp_path / "b.csv").write_text(CSV + "Total,,,6000\n")
    (tmp_path / "c.txt").write_text("Snow fell.")
    for options in ({}, {"after": lambda document: document}):
        corpus = wb.ingest(tmp_path, template="WS XML Raw", **options)
        assert corpus.count("tags:ice", "tags:salt") == ROW_COUNT - 1
        assert [row.id for row in corpus.documents] == corpus.resources["resource"].tolist()
        assert len(corpus.documents) == ROW_COUNT + 2
