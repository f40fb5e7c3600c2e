from datetime import datetime

import pytest

from workbench.core.fields import flatten_fields

BODY = ["The quay flooded overnight.", "IN May it will be rebuilt."]
NEXIS_UNI = [
    *("Storm hits port", "Port Today", "June 5, 2020 Friday", "Final Edition"),
    *("Copyright 2020 Port Media All Rights Reserved", "Section:\xa0NEWS; Pg. 2"),
    *("Length:\xa010 words", "Byline:\xa0Ada Berg", "Body", *BODY, "Classification"),
    *(
        "Language:\xa0ENGLISH",
        "Subject:\xa0FLOODS (90%); PORTS (78%)",
        "Load-Date:\xa0June 6, 2020",
    ),
    "End of Document",
]
NEXIS_COVER = [
    "Date and Time: 1 July 2020",
    "Job Number: 7",
    "1. Storm hits port",
    "Client/Matter: -",
]
NEXIS_CLASSIC = [
    *("     1 of 2 DOCUMENTS", "     Port Today", "     June 5, 2020 Friday\n     Edition 1"),
    *("Storm hits\nport", "BYLINE: By Ada Berg", "LENGTH: 10 words", *BODY),
    *("LOAD-DATE: June 6, 2020", "LANGUAGE: ENGLISH", "   Copyright 2020 Port Media\n  All Rights"),
]
FACTIVA = [
    *("News", "Storm hits port", "By Ada Berg", "10 words", "5 June 2020", "09:30", "Port Today"),
    *("PTOD", "2", "English", "© 2020 Port Media", *BODY, "Document PTOD000020200605eg6500001"),
]
FACTIVA_TAGGED = [
    *("HD Storm hits port", "BY Ada Berg", "WC 10 words", "PD 5 June 2020", "SN Port Today"),
    *("LA English", "CY © 2020 Port Media", "LP", BODY[0], "TD", BODY[1]),
    *("NS gflood : Floods | gcat : General News", "AN Document PTOD000020200605eg6500001"),
]
DOWNLOADS = [
    NEXIS_UNI * 2,
    NEXIS_COVER + NEXIS_UNI * 2,
    NEXIS_CLASSIC * 2,
    [*FACTIVA * 2, "Search Summary", "Results Found 2"],
    FACTIVA_TAGGED * 2,
]


def assert_articles(documents):
    assert len(documents) == 2
    for document in documents:
        assert (document.title, document.date) == ("Storm hits port", datetime(2020, 6, 5))
        assert " ".join(document.text[1].split()) == " ".join(BODY)
        fields = dict(flatten_fields(document.fields))
        assert (fields["publication"], fields["author"]) == ("Port Today", "Ada Berg")


@pytest.mark.parametrize("paragraphs", DOWNLOADS)
def test_text_download_is_split_into_articles(read_file, paragraphs):
    assert_articles(read_file("a.txt", "\n\n".join(paragraphs)).documents)


@pytest.mark.parametrize("paragraphs", DOWNLOADS)
def test_rtf_download_is_split_into_articles(read_file, paragraphs):
    body = r"\par ".join(paragraphs).replace("\n", " ").replace("\xa0", r"\~").replace("©", r"\'a9")
    assert_articles(read_file("a.rtf", r"{\rtf1\ansi " + body + r"\par}").documents)


@pytest.mark.parametrize("lines", [NEXIS_UNI, FACTIVA])
def test_pdf_download_is_split_into_articles(read_file, create_pdf, lines):
    page = [
        (72, 650 - 14 * index, line, 14 if line == "Storm hits port" else 10)
        for index, line in enumerate(lines)
    ]
    assert_articles(read_file("a.pdf", create_pdf(page, page)).documents)


def test_index_terms_become_fields(read_file):
    [nexis] = read_file("a.txt", "\n\n".join(NEXIS_UNI)).documents
    [factiva] = read_file("a.txt", "\n\n".join(FACTIVA_TAGGED)).documents
    assert (nexis.fields["section"], nexis.fields["subject"]) == (["NEWS"], ["FLOODS", "PORTS"])
    assert factiva.fields["subject"] == ["Floods", "General News"]


@pytest.mark.parametrize("paragraphs", [NEXIS_UNI, FACTIVA])
def test_truncated_last_article_is_retained(read_file, paragraphs):
    assert_articles(read_file("a.txt", "\n\n".join((paragraphs * 2)[:-1])).documents)


@pytest.mark.parametrize("paragraphs", [NEXIS_UNI, FACTIVA])
def test_report_that_quotes_an_article_is_one_text(read_file, paragraphs):
    prose = (
        "Our review of the press coverage of last summer's storm begins with the following item."
    )
    text = "\n\n".join([prose, *paragraphs])
    assert read_file("a.txt", text).documents[0].text == text


def test_nexis_articles_are_found_after_a_long_list_of_results(read_file):
    cover = "1. Tug sinks\nClient/Matter: -None-\nSearch Terms: tug\n" * 200
    article = "Tug sinks\nThe Post\nMay 5, 2020\nLength: 2 words\nBody\nIt sank.\nEnd of Document\n"
    [document] = read_file("a.txt", cover + article).documents
    assert document.text == ["Tug sinks", "It sank."]


def test_the_publisher_after_a_factiva_article_is_not_counted(read_file):
    lines = ["Tug sinks", "2 words", "5 May 2020", "The Post", "Copyright 2020", "It sank."]
    lines += ["Lund & Berg, Inc.", "Document POST000020200505eg5500001"]
    assert read_file("a.txt", "\n\n".join(lines)).documents[0].text == ["Tug sinks", "It sank."]
