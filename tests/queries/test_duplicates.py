import pytest

import workbench as wb

FOOTER = "This message is confidential and is meant for its addressee alone."
QUOTED_FOOTER = "> THIS MESSAGE IS CONFIDENTIAL,\n> and is meant for its\n> “addressee” alone."


def ingest_texts(*texts, dates=None):
    dates = dates or [None] * len(texts)
    rows = enumerate(zip(texts, dates, strict=True))
    return wb.ingest([wb.Document(str(number), text, date=date) for number, (text, date) in rows])


def test_copies_are_found_whatever_their_wrapping_case_and_quoting_marks():
    corpus = ingest_texts(f"Ada left.\n\n{FOOTER}", QUOTED_FOOTER, f"{FOOTER}\n\n{FOOTER}")
    assert corpus.find_duplicates().to_dict("records") == [
        {"text": FOOTER, "count": 4, "resources": 3, "first_resource": "0"}
    ]
    assert corpus.find_duplicates(min_count=5).empty


def test_a_short_sentence_is_a_copy_only_with_a_neighbor():
    corpus = ingest_texts(f"Thank you. {FOOTER}", "Ada left. Thank you.", f"Thank you. {FOOTER}")
    assert corpus.find_duplicates()[["text", "count"]].values.tolist() == [
        ["Thank you.", 2],
        [FOOTER, 2],
    ]
    assert corpus.drop_duplicates().evidence("verb:thank")["resource"].tolist() == ["0", "1"]


def test_sentences_that_differ_in_a_digit_are_no_copies():
    assert ingest_texts(f"Rule 1: {FOOTER}", f"Rule 2: {FOOTER}").find_duplicates().empty


def test_the_earliest_copy_is_kept_and_undated_ones_come_last():
    corpus = ingest_texts(FOOTER, FOOTER, FOOTER, dates=[None, "2021-01-01", "2020-01-01"])
    assert corpus.find_duplicates()["first_resource"].tolist() == ["2"]
    originals = corpus.drop_duplicates()
    assert originals.resources["resource"].tolist() == ["2"]
    assert originals.steps == ("drop_duplicates()",)
    assert corpus.count() == 3


@pytest.mark.parametrize("unit", ["paragraph", "resource"])
def test_copies_are_dropped_from_within_wider_observations(unit):
    originals = ingest_texts(FOOTER, f"The crane fell. {FOOTER}").per(unit).drop_duplicates()
    assert originals.evidence()["text"].tolist() == [FOOTER, "The crane fell."]
    assert originals.count("noun:crane", "noun:message") == 0


def test_a_copy_of_a_passage_outside_the_selection_is_an_original():
    selection = ingest_texts(FOOTER, FOOTER).where(resources="1")
    assert selection.drop_duplicates().count() == 1


def test_resources_without_text_are_never_duplicates():
    documents = [wb.Document(name, fields={"site": "north"}) for name in "ab"]
    corpus = wb.ingest([*documents, wb.Document("c", status="pending")])
    assert corpus.find_duplicates().empty
    assert corpus.drop_duplicates().resources.equals(corpus.resources)


def test_the_summary_gives_the_share_of_text_that_drop_duplicates_removes():
    letter_count = sum(map(str.isalpha, FOOTER))
    [note] = ingest_texts(*(f"{letter * letter_count}\n\n{FOOTER}" for letter in "abc")).notes
    assert note.startswith("33.3% of the text")
    assert "3 times: This message is confidential" in note


def test_the_summary_names_duplicate_documents():
    assert ingest_texts("Ada left.", "Bo fell.", "Ada left.", "ADA LEFT").notes == (
        "2 duplicate documents, counted like any other: 2 repeats 0; 3 repeats 0",
    )
