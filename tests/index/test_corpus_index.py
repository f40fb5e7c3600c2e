from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.index import frame_access, index_builder
from workbench.index.corpus_index import MAX_DISTANCE, CorpusIndex
from workbench.index.derivation import add_attributes
from workbench.index.index_builder import build_corpus_index
from workbench.index.text_access import iter_text_batches


def assert_indexes_equal(actual, expected):
    for field in fields(CorpusIndex):
        np.testing.assert_array_equal(getattr(actual, field.name), getattr(expected, field.name))


class RecordingFrameStore:
    def __init__(self, frames):
        self.frames, self.resources, self.requests = frames, frames.resources, []

    def read_frames(self, resource_rows, table_names):
        self.requests.append(resource_rows.tolist())
        return self.frames.take_resources(resource_rows)


def test_the_batch_size_changes_no_array_or_table(reports, monkeypatch):
    expected_tables = reports.attributes, reports.texts, reports.evidence(spans=True)
    monkeypatch.setattr(index_builder, "BATCH_ROWS", 2)
    monkeypatch.setattr(frame_access, "BATCH_OBSERVATIONS", 1)
    assert_indexes_equal(build_corpus_index(reports.frames), reports.index)
    actual_tables = reports.attributes, reports.texts, reports.evidence(spans=True)
    for actual, expected in zip(actual_tables, expected_tables, strict=True):
        pd.testing.assert_frame_equal(actual, expected)


def test_gaps_count_the_characters_between_occurrences_of_one_text():
    index = wb.ingest([wb.Document("a", "The steel ladder of the crane. The rope.")]).index
    assert index.gaps.tolist() == [MAX_DISTANCE, 1, len(" of the "), MAX_DISTANCE]


def test_a_gap_of_only_whitespace_is_one_character():
    index = wb.ingest([wb.Document("a", "Café. The steel  ladder of  the crane\r\n rope.")]).index
    assert index.gaps.tolist()[2:] == [1, len(" of  the "), 1]


def test_counting_reads_no_frames_and_evidence_only_its_resources(reports):
    store = RecordingFrameStore(reports.frames)
    corpus = wb.Corpus(store, documents=[], template=reports.template, index=reports.index)
    assert (
        corpus.where("site:north")
        .per("resource")
        .pairs()
        .equals(reports.where("site:north").per("resource").pairs())
    )
    assert store.requests == []
    assert corpus.evidence("crane", spans=True).equals(reports.evidence("crane", spans=True))
    assert store.requests == [[1], [1]]


def test_a_text_batch_has_spans_for_each_of_its_rows(reports):
    [batch] = iter_text_batches(reports.per("resource").drop("verb"), np.array([0, 3]))
    matches = [batch.texts[row.position][row.start : row.end] for row in batch.spans.itertuples()]
    assert matches == ["ladder", "Ada", "ladder", "Bo", "Cy", "ladder"]


@pytest.fixture
def coded_reports(reports):
    names = pd.Categorical(["code:fall"] * 2, ["code:fall", "code:unused"])
    return add_attributes(reports, np.array([1, 3]), names, "assign()")


def test_added_attributes_are_counted_and_listed(coded_reports):
    assert coded_reports.steps == ("assign()",)
    assert (coded_reports.count("code:fall", "ladder"), coded_reports.count("code:unused")) == (
        1,
        0,
    )
    assert coded_reports.evidence("code:fall", spans=True).loc[0, "unplaced"] == [
        "code:fall",
        "site:north",
    ]
    rows = coded_reports.attributes.query("category == 'code'")
    assert rows[["resource", "segment"]].values.tolist() == [["a", 1], ["b", 0]]


def test_added_attributes_follow_where_per_merge_and_drop(coded_reports):
    assert coded_reports.per("resource").count("code:fall", "verb:slip") == 1
    derived = coded_reports.where("crane").merge({"code": "topic"})
    assert derived.attributes.query("category == 'topic'")["resource"].tolist() == ["b"]
    assert "code" not in set(coded_reports.drop("code").attributes["category"])
