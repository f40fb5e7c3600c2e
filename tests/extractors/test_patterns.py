import re

import pytest

import workbench as wb
from workbench.extractors import regex_extractor

SPELLINGS = {
    "date:2021-03-05": [
        "March 5, 2021", "5 March 2021", "2021-03-05", "March 5  2021", "MARCH 5,2021", "2021/3/5",
        "Mar. 5th, 2021", "5th of March, 2021", "5th day of\nMarch, 2021", "05-Mar-21", "5MAR2021",
        "03/05/2021", "3/5/21", "3-5-21", "03.05.2021", "2021-03-05T10:00:00Z", "March 5-7, 2021",
        "5–7 March 2021", "march 5 2021",
    ],
    "date:1984-12-25": ["25/12/1984", "12/25/84"],
    "date:2021-03": ["March 2021", "March, 2021", "Mar. 2021", "March of 2021"],
    "date:march 5": ["March 5", "5th of March", "5 March", "MARCH 5TH"],
    "phone:+19195550100": [
        "(919) 555-0100", "919-555-0100", "+1 919 555 0100", "919.555.0100", "+19195550100",
        "1-919-555-0100", "+1 (919) 555-0100", "(919)555-0100", "919‑555‑0100", "919-555-0100 x12",
    ],
    "phone:+442079460958": ["+44 20 7946 0958", "+44 (0)20 7946 0958", "(+44) 20-7946-0958"],
    "phone:02079460958": ["020 7946 0958", "(020) 7946 0958"],
    "phone:5550100": ["555-0100"],
    "geocoordinate:35.7796,-78.6382": [
        "35.7796, -78.6382", "35.77960,-78.63820", "35.7796  -78.6382", "35.7796° N, 78.6382° W",
        "35.7796N 78.6382W", "35°46'46.56\"N 78°38'17.52\"W", "+35.7796, −78.6382",
    ],
    "geocoordinate:-33.865,151.209": ["-33.865, 151.209"],
    "email:bo.o'hara+x@mail.acme.example": ["Bo.O'Hara+x@Mail.Acme.example"],
    "url:https://help.x-corp.example/a-17": ["https://help.x-corp.example/a-17"],
    "url:http://a.example/2021-03-05?to=bo@b.example": ["http://a.example/2021-03-05?to=bo@b.example"],
    "url:www.acme.no": ["WWW.Acme.no"],
    "url:acme.co.uk/a_(b)": ["acme.co.uk/a_(b)"],
}  # fmt: skip


@pytest.mark.parametrize("context", ["On {}.", "It is (on {}), he said", "“Done on {}”"])
@pytest.mark.parametrize("attribute", SPELLINGS)
def test_every_spelling_of_a_term_is_one_attribute(extract_matches, attribute, context):
    text = "\n\n".join(map(context.format, SPELLINGS[attribute]))
    assert extract_matches(text, wb.RegexExtractor()) == [
        (attribute, spelling) for spelling in SPELLINGS[attribute]
    ]


@pytest.mark.parametrize(
    "text",
    [
        "1990-1995", "500-1000 feet", "31/31/2021", "2021-02-30", "version 1.2.10", "1-1/2 in.",
        "5-10-15 fertilizer", "part 12-3-2021-7", "S/N 550-0345", "They march 5 miles",
        "ENGINE 2 MAY HAVE FAILED", "GEAR COLLAPSED.PILOT WAS UNHURT",
        "192.168.1.20", "12.5, 13.25", "95.1234, 10.1234",
        "March 5,000 men", "Mayor 5", "@ 5 pm", "+5 10", "e.g.this", "",
    ],
)  # fmt: skip
def test_text_that_only_resembles_a_pattern_is_not_matched(extract_matches, text):
    assert extract_matches(text, wb.RegexExtractor()) == []


def test_one_setting_decides_the_order_of_day_and_month(extract_matches):
    text = "03/04/2021 or 12/25/2021"
    assert [name for name, _ in extract_matches(text, wb.RegexExtractor(day_first=True))] == [
        "date:2021-04-03",
        "date:2021-12-25",
    ]


def test_a_pattern_match_excludes_its_parts_from_the_keywords():
    text = "See https://help.x-corp.example/a-17. Write to bo@acme.example."
    corpus = wb.ingest([wb.Document("1", text)], namelist={"x": ["acme", "bo"]})
    assert corpus.attributes["category"].tolist() == ["verb", "url", "verb", "email"]


def test_user_patterns_build_values_from_groups_and_the_earlier_wins(extract_matches):
    extractor = wb.RegexExtractor(
        [
            ("Height", r"(?P<n>\d+)[- ]?(?:ft|feet)", r"\g<n> FT"),
            wb.Pattern("size", re.compile(r" \d+ ?K?", re.IGNORECASE)),
            ("nothing", "z*"),
        ]
    )
    assert extract_matches("A 12-ft drop of 3k", extractor) == [
        ("height:12 ft", "12-ft"),
        ("size:3k", "3k"),
    ]


def test_user_patterns_see_one_paragraph_at_a_time(extract_matches):
    extractor = wb.RegexExtractor({"pair": r"a\s+b", "first": r"^\w+"})
    assert [name for name, _ in extract_matches("x a\n\nb a b", extractor)] == [
        "first:x",
        "first:b",
        "pair:a b",
    ]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (("height", "(a"), r"RegexExtractor: the height pattern '\(a' is not valid: missing \)"),
        (("height", "(a)", r"\2"), "does not fit the height pattern"),
        (("height", "(a)", "\1 ft"), "lost a backslash"),
        (("", "a"), "needs a category"),
        ("a+", "is not a pattern"),
    ],
)
def test_an_invalid_pattern_is_rejected_on_construction(pattern, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.RegexExtractor([pattern])


def test_catastrophic_backtracking_times_out_and_names_the_document(monkeypatch):
    monkeypatch.setattr(regex_extractor, "REGEX_TIMEOUT_SECONDS", 0.1)
    template = wb.Template("slow", [wb.RegexExtractor({"x": r"(a|aa)+$"})])
    documents = [wb.Document("fine", "Ada"), wb.Document("slow-document", "a" * 80 + "!")]
    with pytest.raises(wb.WorkbenchError, match=r"'patterns' .* 'slow-document'.* backtracks"):
        wb.ingest(documents, template=template)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Late again #FerryFail (@Harbour_Desk).", ["hashtag:ferryfail", "mention:harbour_desk"]),
        ("#covid19 #2024election #Köln",
         ["hashtag:covid19", "hashtag:2024election", "hashtag:köln"]),
        (".@ada's reply", ["mention:ada"]),
        ("Employee #1, flat #12B, C# and #ff00aa @5pm #REF! &#xa0; a#bc", []),
        ("bo@acme.example https://a.example/#top",
         ["email:bo@acme.example", "url:https://a.example/#top"]),
    ],
)  # fmt: skip
def test_hashtags_and_mentions_start_a_word(extract_matches, text, expected):
    assert [name for name, _ in extract_matches(text, wb.RegexExtractor())] == expected
