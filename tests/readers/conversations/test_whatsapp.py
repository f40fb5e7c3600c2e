from datetime import datetime

import pytest


@pytest.mark.parametrize(
    "prefix",
    [
        "6/15/20, 2:30 PM - ",
        "6/15/20, 2:30\u202fPM - ",
        "15/06/2020, 14:30 - ",
        "15/6/20 2:30 p.\xa0m. - ",
        "15.06.20, 14:30 - ",
        "15-06-2020 14:30 - ",
        "2020/6/15 下午2:30 - ",
        "[15/06/2020, 14:30:00] ",
        "[6/15/20, 2:30:00\u202fPM] ",
        "[2020-06-15, 14:30:00] ",
        "[15.6.2020 klo 14.30.00] ",
        "15/06/2020 14:30:00: ",
    ],
)
def test_each_message_is_a_dated_resource(read_file, prefix):
    documents = read_file("a.txt", f"{prefix}Ada: note: it\njammed\n{prefix}Bo: oil it").documents
    assert [(document.fields["speaker"], document.text) for document in documents] == [
        ("Ada", "note: it\njammed"),
        ("Bo", "oil it"),
    ]
    assert {document.date for document in documents} == {datetime(2020, 6, 15, 14, 30)}


@pytest.mark.parametrize(
    ("prefix", "lines"),
    [
        (
            "15/06/2020, 14:30 - ",
            [
                "Messages and calls are end-to-end encrypted.",
                'Ada changed the subject to "Re: winch"',
                "Ada: <Media omitted>",
                "Ada: This message was deleted",
                "Ada: IMG-1.jpg (file attached)\noil it <This message was edited>",
            ],
        ),
        (
            "[15/06/2020, 14:30:00] ",
            [
                "Crew: \u200eMessages and calls are end-to-end encrypted.",
                "Ada: \u200eimage omitted",
                "Ada: plan.pdf • \u200e2 pages \u200edocument omitted",
                "~\u202fAda: oil it \u200e<attached: 1-PHOTO.jpg>",
            ],
        ),
    ],
)
def test_notices_and_placeholders_are_not_counted(read_file, prefix, lines):
    [document] = read_file("a.txt", "\n".join(prefix + line for line in lines)).documents
    assert (document.fields, document.text) == ({"speaker": "Ada"}, "oil it")


def test_chronological_order_decides_between_day_and_month(read_file):
    result = read_file("a.txt", "01/09/20, 14:30 - Ada: yes\n02/03/20, 14:30 - Bo: no")
    assert (result.documents[0].date.month, result.notes) == (1, [])


def test_ambiguous_date_is_reported_and_date_format_overrides_it(read_file):
    text = "05/06/2020, 14:30 - Ada: yes\n05/06/2020, 14:31 - Bo: no"
    result = read_file("a.txt", text)
    assert result.documents[0].date.month == 6
    assert "date_format='%m/%d/%y'" in result.notes[0]
    assert read_file("a.txt", text, date_format="%m/%d/%Y").documents[0].date.month == 5


def test_diary_is_not_a_chat(read_file):
    text = "6/15/20, 2:30 PM - Walked to the quay.\n6/16/20, 9:00 AM - It rained."
    assert read_file("a.txt", text).documents[0].text == text


def test_a_title_line_is_reported_but_an_introduction_makes_the_file_a_text(read_file):
    chat = "15/06/2020, 14:30 - Ada: it jammed\n15/06/2020, 14:31 - Bo: oil it\n"
    result = read_file("a.txt", f"Winch crew\n\n{chat}")
    assert [document.text for document in result.documents] == ["it jammed", "oil it"]
    assert "'Winch crew'" in result.notes[0]
    assert read_file("a.txt", f"The crew wrote this.\n\n{chat}").documents[0].route == "text"
