from datetime import datetime

import pytest

RIS = """TY  - JOUR
T1  - Ice on
decks
A1  - Berg, Ada
A1  - Dahl, Bo
Y1  - 2020/06//
N2  - Salt melted
the ice.
KW  - ice
salt; deck
JO  - Deck Work
UR  - https://x.example
ER  -
"""
PUBMED = """
PMID- 42
DP  - 2020 Jun-Jul
TI  - Ice on decks
LID - 10.1/a [doi]
AB  - Salt melted\x20
      the ice.
CI  - Copyright the publisher.
FAU - Berg, Ada
AU  - Berg A
AD  - Dock Institute,
      Oslo.
FAU - Dahl, Bo
AU  - Dahl B
MH  - *Accidental Falls/prevention &
      control
OT  - ice
JT  - Deck Work
"""
WEB_OF_SCIENCE = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Berg, A
   Dahl, B
AF Berg, Ada
   Dahl, Bo
TI Ice on
   decks
SO Deck Work
DE ice; road
   salt
AB Salt melted the ice.
CR Eng C, 2001, DECK WORK, V3
   Eng C, 2002, DECK WORK, V4
PD JUN
PY 2020
UT WOS:1
DA 2024-01-01
ER

EF"""
TAB_DELIMITED = (
    "PT\tAU\tAF\tTI\tSO\tAB\tPD\tPY\n"
    "J\tBerg, A; Dahl, B\tBerg, Ada; Dahl, Bo\tIce on decks\tDeck Work\t"
    "Salt melted the ice.\tJUN\t2020"
)


@pytest.mark.parametrize(
    ("text", "expected_id", "expected_fields"),
    [
        (RIS, "1", {"keyword": ["ice", "salt", "deck"]}),
        (
            "Provider: Zeta\nContent: text/plain\n\n" + RIS,
            "1",
            {"keyword": ["ice", "salt", "deck"]},
        ),
        (PUBMED, "42", {"keyword": ["ice"], "mesh": ["Accidental Falls"]}),
        (WEB_OF_SCIENCE, "WOS:1", {"keyword": ["ice", "road salt"]}),
        (TAB_DELIMITED, "1", {}),
    ],
)
def test_record_has_title_abstract_date_and_fields(read_file, text, expected_id, expected_fields):
    [document] = read_file("a.txt", text.replace("\n", "\r\n").encode("utf-8-sig")).documents
    assert (document.id, document.date) == (f"a.txt#{expected_id}", datetime(2020, 6, 1))
    assert document.text == ["Ice on decks", "Salt melted the ice."]
    common_fields = {"author": ["Berg, Ada", "Dahl, Bo"], "journal": "Deck Work"}
    assert document.fields == common_fields | expected_fields


def test_records_without_end_tag_are_retained(read_file):
    documents = read_file("a.ris", "TY  - JOUR\nTI  - Ice\nTY - BOOK\nTI - Salt").documents
    assert [document.text for document in documents] == ["Ice", "Salt"]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("PY  - 2020///", datetime(2020, 1, 1)),
        ("PY  - 2020\nDA  - JUN 5", datetime(2020, 6, 5)),
        ("PY  - 2020\nDA  - 2019/12/05/", datetime(2020, 1, 1)),
        ("DA  - 2020-06-05", datetime(2020, 6, 5)),
        ("DA  - in press", None),
    ],
)
def test_partial_ris_dates_are_parsed(read_file, tags, expected):
    assert read_file("a.ris", f"TY  - JOUR\nTI  - Ice\n{tags}\nER  -").documents[0].date == expected


def test_file_without_records_is_reported(read_failure):
    assert "no records" in read_failure("a.ris", "Nothing was exported.")


@pytest.mark.parametrize(
    "text", ["A record looks like this:\n\n" + RIS, "PT Barnum ran a circus.\nAU revoir, he said."]
)
def test_prose_resembling_a_record_is_plain_text(read_file, text):
    assert read_file("a.txt", text).documents[0].text == text


def test_the_copyright_notice_of_an_abstract_is_not_counted(read_file):
    record = "TY  - JOUR\nAB  - It melted. (C) 2021 Acme Ltd. All rights reserved.\nER  - \n"
    assert read_file("a.ris", record).documents[0].text == "It melted."
