import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.nlp.batch import Batch


def split_text(text, level="sentences"):
    return [text[start:end] for start, end in zip(*getattr(Batch([text]), level), strict=True)]


def assert_split_at_markers(marked_text, level="sentences"):
    """Check a text in which "¦" marks every boundary."""
    assert split_text(marked_text.replace("¦", ""), level) == [
        segment.strip() for segment in marked_text.split("¦")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Ada paid approx. ten euros to Dr. Bo.",
        "Ada joined Zeta Inc. in St. Paul.",
        "J. A. Smith met the U.S. Navy, e.g. Adm. Grey.",
        "See No. 5 and Fig. 2 on p. 14.",
        "At about 1:25 p.m. Ada fell 3.5 ft. onto a 2 in. pipe.",
        "They met at 5 p.m. Monday.",
        "The mfg. plant closed.",
        "A 2-in. pipe and a 4-in. PVC pipe lay 16 ins. from a 6 ft. by 8ft. door.",
        "At 3:30 pm. on Monday it was 5 per cent. of the whole.",
        "The mgr. said so.",
        "We met in Springfield, Ill. on Tuesday.",
        "Qty. 5 cost Rs. 500.",
        "Open report.PDF or Example.Org/Help from ASP.NET.",
        "“Who left?” she asked.",
        "Alas! he had left... and so had she.",
    ],
)
def test_a_period_inside_a_sentence_does_not_end_it(text):
    assert_split_at_markers(text)


@pytest.mark.parametrize(
    "marked_text",
    [
        '"Ada left. ¦Bo stayed," said Cy.',
        "Ada said “Go.” ¦(Bo went.) ¦Did Cy? ¦Yes!",
        "GEAR COLLAPSED.¦PILOT WAS UNHURT.",
        "It took a week. ¦Rain hit the wall. ¦Ada works. ¦Bo does not.",
        "Ada moved to the U.S. ¦She likes it.",
        "Ada sold pumps, valves, etc. ¦Bo bought them.",
        "Ada said no. ¦Bo left at 5 p.m. EST. ¦Cy stayed.",
        "Ada met the sales rep. ¦Bo met dr. grey.",
        "Ada joined Zeta Inc. ¦Mary met Zeta Corp. Chairman Grey.",
        "Ada met Bo.¦Bo left.",
        "So did I. ¦Bo left in 1990. ¦12 others stayed.",
        "we left early. ¦it was raining! ¦did you stay? ¦no",
        "restart the vpn. ¦then ask bob. ¦he knows",
        "Ada tried it. ¦it failed at 2-in. ¦The end.",
        "It fell.[17] ¦It rose. [3][4] ¦It fell again.",
        "它坏了。¦我们走了。",
    ],
)
def test_a_sentence_ends_after_its_terminator_quotes_and_footnotes(marked_text):
    assert_split_at_markers(marked_text)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "marked_text",
    [
        "Ada flew to San\nJose with Bo.",
        "Ada flew to San\nJose with Bo and stayed there for the rest of the year.",
        "Oslo office\n\n¦- Ada joined Zeta\n¦- Bo left Orbit",
        "Oslo office\n¦1. Ada joined Zeta\n¦2. Bo left Orbit",
        "Steps:\n¦(a) close the valve that feeds\n    the pump\n¦(b) drain it",
        "•Ada joined\n¦•Bo left",
        "Incident Report\n¦The pump failed on Monday and the crew was sent home for\nthe day.",
        "# The pump that failed and why\n¦it was old.",
        "The pump failed\n¦The valve held",
        "Pumps\n¦=====\n¦They failed.",
        "| pump | Oslo |\n¦|---|---|\n¦| valve | Bergen |",
        "pump\tOslo\n¦valve\tBergen",
        "pump     Oslo     failed\n¦valve    Bergen   held",
        "From: Ada Lovelace at the engine works in London\n¦Subject: The pump that failed.",
        "Ada Lovelace\n¦Zeta Works\n¦Oslo",
        "are you there\n¦yes i am at the station and we are all still waiting\n¦ok see you",
        "The pump failed\f¦The valve held",
    ],
)
def test_layout_ends_a_paragraph_and_a_hard_wrap_does_not(marked_text, line_end):
    marked_text = marked_text.replace("\n", line_end)
    assert_split_at_markers(marked_text, "paragraphs")
    assert_split_at_markers(marked_text)


@pytest.mark.parametrize("width", range(25, 110, 3))
def test_wrapping_to_any_width_leaves_the_sentences_as_they_were(width):
    text = (
        "On Monday Mr. Grey of the New York Harbor Board found that pump number 12. It had failed "
        "twice - once in March, before Ada Lovelace and John F. Bright wrote to Zeta Inc. about "
        "it. Nobody in San Jose answered them, and the Board let the matter drop until April."
    )
    assert [
        " ".join(segment.split()) for segment in split_text(textwrap.fill(text, width))
    ] == split_text(text)


def test_a_short_last_line_ends_a_paragraph_without_a_blank_line():
    assert_split_at_markers(
        "The pump failed on Monday, and the whole crew was sent\nhome.\n¦"
        "The valve held until Friday, when it too gave way at last.\nNobody was hurt by it",
        "paragraphs",
    )


def test_a_name_is_found_across_a_hard_wrap_and_its_offsets_fit():
    text = "Ada flew to San\r\nJose with Bo."
    corpus = wb.ingest([wb.Document("1", text)], namelist={"city": ["san jose"]})
    (city,) = corpus.attributes.query("category == 'city'").itertuples()
    assert corpus.segments["text"].tolist() == [text]
    assert text[city.start : city.start + city.length] == "San\r\nJose"


def test_no_sentence_ends_inside_a_match():
    document = wb.Document("1", "Ada joined Yahoo! Japan with Bo.")
    assert len(wb.ingest([document], namelist={"company": ["yahoo! japan"]}).segments) == 1


@pytest.mark.parametrize("unit", ["a-", "word ", "a.", ". ", "1,", "- a\n", "Ab ", "'"])
def test_a_megabyte_of_one_repeated_unit_is_segmented(unit):
    text = unit * (1_000_000 // len(unit))
    segments = wb.ingest([wb.Document("1", text)]).segments
    assert sum(len("".join(segment.split())) for segment in segments["text"]) == len(
        "".join(text.split())
    )


FRAGMENTS = st.sampled_from(
    [*"\n\n\n   ...?!\"')([]|\t-•:\f\r", *"Ada the Mr U.S 1 12 p.m é 🙂 zq I in No".split()]
)
TEXTS = st.lists(FRAGMENTS, max_size=25).map("".join)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_sentences_cover_each_text_nest_in_paragraphs_and_ignore_other_texts(texts):
    batch = Batch(texts)
    for level in ("paragraphs", "sentences"):
        segments = [
            batch.text[start:end] for start, end in zip(*getattr(batch, level), strict=True)
        ]
        assert segments == [segment for text in texts for segment in split_text(text, level)]
        assert "".join("".join(segments).split()) == "".join(batch.text.split())
    assert set(batch.paragraphs[0]) <= set(batch.sentences[0])
