import csv
import io
import json
from datetime import datetime

import pytest

QUALTRICS_ROWS = [
    ["StartDate", "EndDate", "IPAddress", "Progress", "ResponseId", "Q1", "Q2"],
    ["Start Date", "End Date", "IP Address", "Progress", "Response ID", "Your view", "Explain"],
    [
        json.dumps({"ImportId": name, "timeZone": "Etc/GMT+5"})
        for name in ("startDate", "endDate", "ipAddress", "progress", "_id", "QID1", "QID2_TEXT")
    ],
    ["2023-06-01 08:00:00", "", "192.0.2.1", "100", "R_a", "I like my work.", "noisy fans"],
]


def format_csv(rows):
    csv.writer(stream := io.StringIO()).writerows(rows)
    return stream.getvalue()


def test_qualtrics_header_rows_are_no_responses_and_mark_the_open_questions(read_file):
    result = read_file("t.csv", format_csv(QUALTRICS_ROWS))
    [document] = result.documents
    assert (document.id, document.date) == ("t.csv#R_a", datetime(2023, 6, 1, 8))
    assert document.text == "noisy fans"
    assert document.fields == {"progress": "100", "q1": "I like my work."}
    assert "Qualtrics" in result.notes[0]


def test_a_qualtrics_workbook_has_two_header_rows(read_file, create_workbook):
    workbook = create_workbook(data=[*QUALTRICS_ROWS[:2], QUALTRICS_ROWS[3]])
    assert [document.id for document in read_file("t.xlsx", workbook).documents] == ["t.xlsx#R_a"]


def test_qualtrics_is_recognized_without_its_metadata_columns(read_file):
    assert len(read_file("t.csv", format_csv(row[5:] for row in QUALTRICS_ROWS)).documents) == 1


def test_explicit_options_override_a_profile(read_file):
    table = format_csv(QUALTRICS_ROWS)
    [document] = read_file("t.csv", table, text="Your view", fields="IPAddress", id="Q2").documents
    assert (document.id, document.text) == ("t.csv#noisy fans", "I like my work.")
    assert document.fields == {"ipaddress": "192.0.2.1"}
    assert len(read_file("t.csv", table, header=1).documents) == 3


def test_surveymonkey_options_are_values_of_their_question(read_file):
    rows = [
        ["Respondent ID", "Collector ID", "Start Date", "Gear", "", "Rate", "", "Why?"],
        ["", "", "", "Boots", "Gloves", "Pay", "Food", "Open-Ended Response"],
        ["1", "9", "03/04/2023 01:00:00 PM", "Boots", "Gloves", "Good", "Bad", "cold soup"],
    ]
    [document] = read_file("t.csv", format_csv(rows)).documents
    assert (document.text, document.date) == ("cold soup", datetime(2023, 3, 4, 13))
    assert document.fields == {
        "collector id": "9",
        "gear": ["Boots", "Gloves"],
        "rate - pay": "Good",
        "rate - food": "Bad",
    }


def test_microsoft_forms_responses_are_dated_and_their_choices_split(read_file):
    table = (
        "ID,Start time,Completion time,Email,Name,Which gear?\n"
        "1,6/20/23 8:00:00,6/20/23 8:05:00,anonymous,,Steel boots;Thick gloves;\n"
    )
    [document] = read_file("t.csv", table).documents
    assert document.date == datetime(2023, 6, 20, 8, 5)
    assert document.fields == {"which gear?": ["Steel boots", "Thick gloves"]}


@pytest.mark.parametrize("authors", ["Lund A., Berg, K.", "Lund A.; Berg, K."])
def test_scopus_has_title_and_abstract_as_text_and_retains_added_columns(read_file, authors):
    rows = [
        ["Authors", "Title", "Year", "Source title", "Abstract", "References", "EID", "My code"],
        [
            authors,
            "Ice",
            "2019",
            "Cold",
            "It forms. © 2019 Polar Press",
            "See the book.",
            "e1",
            "x",
        ],
        ["", "Snow", "2020", "Cold", "[No abstract available]", "", "e2", ""],
    ]
    first, second = read_file("t.csv", format_csv(rows)).documents
    assert (first.text, second.text) == (["Ice", "It forms."], "Snow")
    assert first.date == datetime(2019, 1, 1)
    assert first.fields == {
        "authors": ["Lund A.", "Berg, K."],
        "source title": "Cold",
        "my code": "x",
    }


def test_ieee_authors_and_keywords_are_fields(read_file):
    table = (
        "Document Title,Authors,Publication Title,Publication Year,Abstract,IEEE Terms,"
        "Issue Date\n"
        "Relays,A. Lund; K. Berg,Circuits,2018,They click.,Coils;Springs,3 May 2019\n"
    )
    [document] = read_file("t.csv", table).documents
    assert (document.text, document.date) == (["Relays", "They click."], datetime(2018, 1, 1))
    assert document.fields == {
        "authors": ["A. Lund", "K. Berg"],
        "publication title": "Circuits",
        "ieee terms": ["Coils", "Springs"],
    }


def test_a_slack_message_is_counted_once_without_its_markup(read_file):
    text = "<@U2> see <https://a.example|the plan> in <#C1|yard> &amp; reply"
    messages = [
        {"type": "message", "subtype": "channel_join", "user": "U1", "ts": "1", "text": "joined"},
        {"type": "message", "user": "U1", "ts": "1685606400.000100", "text": text}
        | {"blocks": [{"type": "rich_text", "elements": [{"text": text}]}]}
        | {"user_profile": {"real_name": "Ada Lund", "title": "Runs the yard on all weekdays."}},
    ]
    [document] = read_file("t.json", json.dumps(messages)).documents
    assert document.text == "@U2 see the plan in #yard & reply"
    assert document.date == datetime(2023, 6, 1, 8)
    assert document.fields == {"user": "U1", "speaker": "Ada Lund"}


TWEET = {"created_at": "Thu Jun 01 08:00:00 +0000 2023", "id_str": "5", "lang": "en"}
FULL_TEXT = "The dock is shut."
V2_TWEET = {"id": "5", "text": FULL_TEXT, "created_at": "2023-06-01T08:00:00Z", "lang": "en"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "t.json",
            json.dumps(TWEET | {"text": "The…", "extended_tweet": {"full_text": FULL_TEXT}}),
        ),
        (
            "t.json",
            json.dumps(TWEET | {"text": "RT The…", "retweeted_status": {"text": FULL_TEXT}}),
        ),
        ("t.jsonl", json.dumps(TWEET | {"text": FULL_TEXT}) + '\n{"limit": {"track": 3}}'),
        (
            "tweets.js",
            "window.YTD.tweets.part0 = "
            + json.dumps([{"tweet": TWEET | {"full_text": FULL_TEXT}}]),
        ),
        (
            "t.jsonl",
            json.dumps(
                {
                    "data": [V2_TWEET | {"edit_history_tweet_ids": ["5"]}],
                    "meta": {"result_count": 1},
                }
            ),
        ),
    ],
)
def test_a_tweet_is_its_full_text_once(read_file, name, content):
    [document] = read_file(name, content).documents
    assert (document.id, document.text) == (f"{name}#5", FULL_TEXT)
    assert (document.date, document.fields) == (datetime(2023, 6, 1, 8), {"lang": "en"})


@pytest.mark.parametrize(
    "header",
    [
        "StartDate,EndDate,Progress,Status,Owner",
        "Respondent ID,Start Date,End Date,Score,Site",
        "Authors,Title,Year,Publisher,Shelf",
        "created_at,text,user,id,source",
        "type,ts,text,level,host",
    ],
)
def test_a_table_that_resembles_a_profile_has_none(read_file, header):
    result = read_file("t.csv", f"{header}\n,b,c,d,e\nf,g,h,i,j\n")
    assert len(result.documents) == 2
    assert result.notes[-1].startswith("t.csv: Column roles")


def test_a_tweet_without_a_date_is_retained(read_file):
    assert len(read_file("t.csv", "id_str,created_at,text\n1,,Ice.\n").documents) == 1


def test_surveymonkey_is_recognized_without_its_metadata_columns(read_file):
    table = "Gear,,Why?\nBoots,Gloves,Open-Ended Response\nBoots,Gloves,cold soup\n"
    [document] = read_file("t.csv", table).documents
    assert (document.text, document.fields) == ("cold soup", {"gear": ["Boots", "Gloves"]})


def test_scopus_is_recognized_by_its_default_columns(read_file):
    table = 'Authors,Title,Year,Source title,Link\n"Lund, A., Berg, B.",Ice,2020,Wear,x\n'
    [document] = read_file("t.csv", table).documents
    assert (document.text, document.date) == ("Ice", datetime(2020, 1, 1))
    assert document.fields["authors"] == ["Lund, A.", "Berg, B."]


@pytest.mark.parametrize(
    "header",
    [
        "PT,AU,TI,SO,AB,FX,PY,DA,UT",
        "Publication Type,Authors,Article Title,Source Title,Abstract,Funding Text,"
        "Publication Year,Date of Export,UT (Unique WOS ID)",
    ],
)
def test_a_web_of_science_table_is_dated_by_publication(read_file, header):
    row = (
        'J,"Lund, A; Berg, B",Ice,WEAR,It melted. (C) 2020 Acme.,We thank them.,2020,2024-01-05,W:1'
    )
    [document] = read_file("t.csv", f"{header}\n{row}\n").documents
    assert (document.id, document.date) == ("t.csv#W:1", datetime(2020, 1, 1))
    assert document.text == ["Ice", "It melted."]
    assert document.fields == {"author": ["Lund, A", "Berg, B"], "journal": "WEAR"}


def test_a_table_with_slack_column_names_but_other_timestamps_has_no_profile(read_file):
    result = read_file("t.csv", "ts,user,type,text\n2024-03-05,ada,note,It fell.\n")
    assert result.documents[0].fields == {"user": "ada", "type": "note"}


def test_slack_emoji_are_not_counted_and_the_note_names_the_message_text(read_file):
    message = {"type": "message", "user": "U1", "ts": "1700000000.000100"}
    messages = [message | {"text": "At 10:30:15 :tada::+1:", "attachments": [{"fallback": "x"}]}]
    result = read_file("t.json", json.dumps(messages))
    assert result.documents[0].text.strip() == "At 10:30:15"
    assert "text: text;" in result.notes[-1]


@pytest.mark.parametrize("name", ["t.jsonl", "t.txt"])
def test_a_tweet_takes_its_user_from_the_includes_of_its_page(read_file, name):
    page = {
        "data": [{"id": "1", "text": "Ice.", "author_id": "7", "edit_history_tweet_ids": ["1"]}],
        "includes": {"users": [{"id": "7", "username": "ada"}]},
        "meta": {"result_count": 1},
    }
    [document] = read_file(name, json.dumps(page)).documents
    assert (document.text, document.fields["user"]) == ("Ice.", "ada")


def test_the_citation_of_a_pubmed_table_is_not_text(read_file):
    table = "PMID,Title,Authors,Citation,Journal/Book\n"
    table += '7,Ice,"Lund A, Berg B.",Wear. 2020 Mar 5;3(1):1-9. Epub 2020 Jan 3.,Wear\n'
    [document] = read_file("t.csv", table).documents
    assert document.text == "Ice"
    assert document.fields == {"author": ["Lund A", "Berg B"], "journal": "Wear"}
