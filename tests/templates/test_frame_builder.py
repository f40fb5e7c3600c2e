import datetime as dt
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import Attribute, Document, Span
from workbench.templates import long_texts

NAMELIST = wb.NamelistExtractor({"p": ["ada", "bo", "cy", "yahoo! japan"]})


def ingest_documents(*documents, segment="sentence", extractors=(NAMELIST,)):
    return wb.ingest(documents, template=wb.Template("test", extractors, segment))


def group_by_segment(corpus):
    """Return the attributes by segment, with None for the resource level."""
    groups = {}
    for row in corpus.attributes.itertuples():
        segment = None if row.segment is pd.NA else row.segment
        groups.setdefault(segment, []).append(f"{row.category}:{row.value}")
    return groups


def test_sentences_replace_a_supplied_segment_and_inherit_the_rest_of_it():
    title = Attribute("title", "Big News", [Span(4, 8, "t", "news")])
    first = [Attribute("k", "V"), title, Attribute("text", "Ada ran. Bo sat.")]
    corpus = ingest_documents(Document("1", segments=[first, [Attribute("text", "Cy sat")]]))
    assert group_by_segment(corpus) == {
        0: ["k:V", "t:news", "p:ada"],
        1: ["k:V", "t:news", "p:bo"],
        2: ["p:cy"],
    }
    assert corpus.segments["paragraph"].tolist() == [0, 0, 1]


def test_each_text_is_split_on_its_own_and_numbered_in_document_order():
    texts = [Attribute("text", "Cy and"), Attribute("text", "Ada")]
    corpus = ingest_documents(
        Document("1", ["Ada and", "Bo"], segments=[texts]), Document("2", "Bo")
    )
    assert corpus.segments[["segment", "text"]].to_numpy().tolist() == [
        [0, "Ada and"], [1, "Bo"], [2, "Cy and"], [3, "Ada"], [0, "Bo"],
    ]  # fmt: skip


def test_an_empty_supplied_segment_is_retained():
    corpus = ingest_documents(
        Document("1", " ", segments=[[], [Attribute("text", " "), Attribute("k", "v")]])
    )
    assert group_by_segment(corpus) == {1: ["k:v"]}
    assert len(corpus.segments) == 2


def test_without_segmentation_extractions_stay_at_their_text_s_level():
    document = Document("1", "Ada ran. Bo sat.", segments=[[Attribute("text", "Cy ran. Bo sat.")]])
    assert group_by_segment(ingest_documents(document, segment=None)) == {
        None: ["p:ada", "p:bo"],
        0: ["p:cy", "p:bo"],
    }


def test_raw_counts_a_text_unless_it_is_marked_as_extracted():
    texts = [Attribute("text", " Plain "), Attribute("text", "Marked", [])]
    corpus = wb.ingest(
        [Document("1", attributes=texts)], template="WS XML Raw", namelist={"p": ["plain"]}
    )
    assert group_by_segment(corpus) == {None: ["text: Plain "]}


def test_supplied_extractions_win_and_keep_their_offsets_as_given():
    text = Attribute(
        "text", "Cy ran. Ada works for Bo.", [Span(8, 11, "x", "A"), Span(12, 16, "v", "w")]
    )
    rows = ingest_documents(Document("1", attributes=[text])).attributes
    assert rows[["segment", "value", "start", "length", "extractor"]].to_numpy().tolist() == [
        [0, "cy", 0, 2, "namelist"],
        [1, "A", 0, 3, "supplied"],
        [1, "w", 4, 4, "supplied"],
        [1, "bo", 14, 2, "namelist"],
    ]


def test_no_segment_ends_inside_a_match_or_a_supplied_extraction():
    assert len(ingest_documents(Document("1", "Ada joined Yahoo! Japan with Bo.")).segments) == 1
    text = Attribute("text", "Ada ran. Bo sat.\n\nCy hid. Bo ran.", [Span(12, 20, "x", "y")])
    segments = ingest_documents(Document("1", attributes=[text])).segments
    assert segments["text"].tolist() == ["Ada ran.", "Bo sat.\n\nCy hid.", "Bo ran."]
    assert segments["paragraph"].tolist() == [0, 0, 0]


@pytest.mark.parametrize("segment", ["sentence", "paragraph", None, str.splitlines])
def test_supplied_extractions_are_never_lost_or_moved_to_another_document(segment):
    generator = random.Random(1)
    documents = []
    for number in range(200):
        text = "".join(
            generator.choices(["Ada ran.", " ", "\n\n", "Bo"], k=generator.randint(0, 6))
        )
        starts = generator.choices(range(-1, len(text) + 4), k=generator.randint(0, 3))
        spans = [
            Span(s, s + generator.randint(0, 9), "x", f"{number}.{i}") for i, s in enumerate(starts)
        ]
        parent = [Attribute(generator.choice(["text", "text", "title"]), text, spans)]
        level = generator.choice([{"attributes": parent}, {"segments": [parent]}])
        documents.append(Document(str(number), **level))
    corpus = ingest_documents(*documents, segment=segment)
    rows = corpus.attributes.query("category == 'x'")
    texts = corpus.texts.set_index("text_id")["text"]
    expected = {}
    for document in documents:
        (parent,) = document.attributes or document.segments[0]
        expected |= {span.value: (document.id, parent.value, span) for span in parent.extractions}
    assert sorted(rows["value"]) == sorted(expected)
    for row in rows.itertuples():
        resource, text, span = expected[row.value]
        assert row.resource == resource
        if 0 <= span.start < span.end <= len(text):
            assert texts[row.text_id][row.start :][: row.length] == text[span.start : span.end]


@pytest.mark.parametrize("function", [str.splitlines, lambda text: [(0, 14), (14, 28)]])
def test_a_function_s_results_are_segments_that_no_match_crosses(function):
    corpus = ingest_documents(Document("1", "Ada. Bo Yahoo!\nJapan and Cy "), segment=function)
    assert corpus.segments["text"].tolist() == ["Ada. Bo Yahoo!", "Japan and Cy"]
    assert group_by_segment(corpus) == {0: ["p:ada", "p:bo"], 1: ["p:cy"]}


def test_fields_are_flattened_normalized_and_never_parsed():
    fields = {
        " City": "  SAN\nJose\u0301 ",
        "tags": ["NA", "", None, "007", np.nan],
        "n": 3.0,
        "to": {"name": "Bo", "site": {"hall": 2}},
        "from": [{"Name": "Ada"}],
        "seen": dt.datetime(2021, 3, 5),
    }
    assert group_by_segment(ingest_documents(Document("1", fields=fields)))[None] == [
        "city:san josé", "tags:na", "tags:007", "n:3", "to.name:bo", "hall:2", "from.name:ada",
        "seen:2021-03-05",
    ]  # fmt: skip


def test_dates_come_as_dates_datetimes_or_iso_strings():
    raw_dates = [
        dt.date(1521, 3, 5),
        "2021-03-05T01:30:00.5+02:00",
        "2021-03",
        np.datetime64("2021"),
        "",
        pd.NaT,
    ]
    dates = ingest_documents(
        *(Document(str(n), date=date) for n, date in enumerate(raw_dates))
    ).resources["date"]
    assert dates[:4].astype(str).tolist() == [
        "1521-03-05 00:00:00", "2021-03-04 23:30:00", "2021-03-01 00:00:00", "2021-01-01 00:00:00",
    ]  # fmt: skip
    assert dates[4:].isna().all()
    with pytest.raises(wb.WorkbenchError, match="document 'x' is '03/04/2021'"):
        ingest_documents(Document("x", date="03/04/2021"))


@pytest.mark.parametrize("part", [{"text": b"Ada"}, {"segments": ["Ada ran."]}, {"fields": ["a"]}])
def test_a_malformed_document_is_named(part):
    with pytest.raises(wb.WorkbenchError, match="ocument 'x' is "):
        wb.TEMPLATES["WS XML Text"].apply([Document("x", **part)])


def test_replacing_lone_surrogates_preserves_offsets():
    corpus = ingest_documents(
        Document("\ud800", "a\udc00 Bo", fields={"k": "\ud800"}, title="\udfff")
    )
    assert corpus.segments["text"].tolist() == ["a� Bo"]
    assert corpus.attributes["start"].dropna().tolist() == [3]
    assert corpus.count("k:�", "p:bo") == 1


def test_pending_and_failed_resources_are_listed_and_yield_nothing():
    documents = [
        Document(s, "Ada", fields={"k": "v"}, status=s) for s in ("pending", "ok", "failed")
    ]
    corpus = ingest_documents(*documents)
    assert corpus.resources["status"].tolist() == ["pending", "ok", "failed"]
    assert set(corpus.attributes["resource"]) == {"ok"}


def test_a_document_yields_the_same_alone_as_in_a_batch():
    texts = ["Ada left on March", "5, 2021 and", "Japan. Yahoo!", "Japan (919)", "555-0100 ribs"]
    documents = [Document(str(n), text) for n, text in enumerate(texts)]
    template = wb.TEMPLATES["WS XML Text"].derive(namelist=NAMELIST)
    separate_names = [
        name
        for document in documents
        for name in template.apply([document]).attributes["attribute"]
    ]
    assert template.apply(documents).attributes["attribute"].tolist() == separate_names


@pytest.mark.parametrize("segment", ["sentence", "paragraph"])
def test_a_long_text_gives_the_same_in_chunks(monkeypatch, segment):
    long_text = "Ada ran. Bo sat.\n\n\n \nCy hid.\r\n\r\n" * 5
    documents = [
        Document("a", "Bo ran."),
        Document("b", [long_text, "Ada", "", long_text], fields={"k": "v"}, date="2021"),
        Document("c", "Cy ran."),
    ]
    expected = ingest_documents(*documents, segment=segment)
    monkeypatch.setattr(long_texts, "CHUNK_CHARACTERS", 20)
    actual = ingest_documents(*documents, segment=segment)
    for frame in ("resources", "segments", "texts", "attributes"):
        pd.testing.assert_frame_equal(getattr(actual, frame), getattr(expected, frame))


def test_raw_loads_no_model():
    script = (
        "import sys, workbench as wb; from workbench.nlp.lexicon import load_lexicon;"
        "wb.ingest([wb.Document('1', 'Ada')], template='WS XML Raw');"
        "assert 'spacy' not in sys.modules;"
        "assert not load_lexicon.cache_info().misses"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_log_line_is_one_segment():
    text = "Ada ran. Bo sat.\n\nCy hid."
    corpus = ingest_documents(Document("1", text, route="log"), Document("2", text))
    assert corpus.segments["text"].tolist() == [
        "Ada ran. Bo sat.", "Cy hid.", "Ada ran.", "Bo sat.", "Cy hid.",
    ]  # fmt: skip
