import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.extractors.keywords import WordNetExtractor
from workbench.nlp.batch import Batch
from workbench.nlp.lexicon import MODEL_DIRECTORY


def extract_spans(*texts, stop_words=()):
    """Return the text and the attribute of each match."""
    batch = Batch(texts)
    matches = WordNetExtractor(stop_words).find_matches(batch, np.zeros(len(batch.text), bool))
    return [(batch.text[a:b], matches.names[code]) for a, b, code in zip(*matches[:3], strict=True)]


def extract_keywords(text, **options):
    return ", ".join(name for _, name in extract_spans(text, **options))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The older children quickly ran.", "adjective:old, noun:child, adverb:quickly, verb:run"),
        ("They fire the guard after the fire.", "verb:fire, noun:guard, noun:fire"),
        ("The call hurt his back.", "noun:call, verb:hurt, noun:back"),
        ("The system will read his will.", "noun:system, verb:read, noun:will"),
        ("She's been there, but they didn’t have any of it as well.", ""),
        (
            "GEAR COLLAPSED.PILOT WAS UNHURT.",
            "noun:gear, verb:collapse, noun:pilot, adjective:unhurt",
        ),
        ("WATER WAS FOUND IN THE FUEL.", "noun:water, verb:find, noun:fuel"),
        (
            "Worker Is Injured By Broken Ladder",
            "noun:worker, verb:injure, adjective:broken, noun:ladder",
        ),
        ("Crane Strikes Wall", "noun:crane, verb:strike, noun:wall"),
        ("Trench collapses on worker", "noun:trench, verb:collapse, noun:worker"),
        ("i met john in london", "verb:meet, name:john, name:london"),
        ("Our neighbours apologised.", "noun:neighbour, verb:apologise"),
        ("She retweeted the selfies.", "verb:retweet, noun:selfie"),
        ("He serviced the skidloaders.", "verb:service, noun:skidloader"),
        ("The zxqvb broke.", "unknown:zxqvb, verb:break"),
        ("The ofﬁce cafe\u0301 closed.", "noun:office, noun:café, verb:close"),
    ],
)
def test_content_words_give_their_lemmas_and_function_words_nothing(text, expected):
    assert extract_keywords(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Mrs. Bennet was _very_ glad--Mr. Bennet was not.",
            "name:mrs. bennet, adjective:glad, name:mr. bennet",
        ),
        ("It was in San\nJose.", "name:san jose"),
        ("It was Dr. J. O’Hara’s.", "name:dr. j. o'hara"),
        ("It was with Rolls-Royce and AT&T.", "name:rolls-royce, name:at&t"),
        ("They told us about the US and the U.K.", "verb:tell, name:us, name:u.k."),
        ("Bo left Orbit Ltd.", "name:bo, verb:leave, name:orbit ltd"),
        ("On Tuesday Bush spoke.", "name:tuesday, name:bush, verb:speak"),
        ("We wrote to the NTSB about a Seagrip.", "verb:write, name:ntsb, name:seagrip"),
        ("Then Coworker #1 fell.", "noun:coworker, number:1, verb:fall"),
    ],
)
def test_a_run_of_proper_nouns_is_one_name(text, expected):
    assert extract_keywords(text) == expected


@pytest.mark.parametrize(
    ("attribute", "spellings"),
    [
        ("time:15:30", ["3:30 pm", "3:30PM", "3.30 p.m.", "15:30", "15:30:00"]),
        ("time:00:00", ["12 am", "12:00 a.m.", "0000 hours"]),
        ("time:03:00", ["three o’clock", "3am"]),
        ("currency:$1,200.50", ["$1,200.50", "$ 1200.5", "USD 1,200.50", "1,200.50 dollars"]),
        ("currency:€5,000,000", ["€5m", "5 million euros", "five million EUR", "5000000 €"]),
        ("currency:€15.50", ["15,50 €", "€15.5"]),
        ("number:1205", ["1,205", "1205", "one thousand two hundred and five"]),
        ("number:25%", ["25%", "25 per cent", "twenty-five percent"]),
        ("number:0.5", [".5", "0.5"]),
        ("number:-5", ["-5", "−5"]),
        ("number:007", ["007"]),
        ("number:3.10", ["3.10"]),
        ("number:250000", ["two hundred and fifty thousand", "0.25 million"]),
        ("alphanum:b-52", ["B-52", "b-52"]),
        ("timezone:utc", ["UTC"]),
    ],
)
def test_a_quantity_has_one_value_however_it_is_spelled(attribute, spellings):
    assert {extract_keywords(f"It was {spelling} then.") for spelling in spellings} == {attribute}


def test_the_full_template_gives_each_kind_of_term_its_category():
    text = "$1,200.50 at 3:30 pm EST near 35.7796, -78.6382, unit B52"
    matches = wb.ingest([wb.Document("1", text)]).attributes["category"].tolist()
    assert matches == ["currency", "time", "timezone", "geocoordinate", "noun", "alphanum"]


def test_a_hyphen_after_a_word_or_number_is_no_minus():
    assert (
        extract_keywords("It was 1990-1995, on floor-5.")
        == "number:1990, number:1995, noun:floor, number:5"
    )


@pytest.mark.parametrize(("power", "zeros"), [("hundred", "00"), ("thousand", "000")])
def test_the_ends_of_a_range_are_two_numbers(power, zeros):
    matches = extract_keywords(f"It was between two {power} and three {power}.")
    assert matches == f"number:2{zeros}, number:3{zeros}"


def test_list_markers_are_not_numbers():
    assert (
        extract_keywords("1. It was 7\n2) It was 8\n(iv) It was 9")
        == "number:7, number:8, number:9"
    )


def test_a_hyphen_joins_a_prefix_a_lexicon_noun_and_a_word_split_by_a_line_break():
    assert extract_spans("My brother-in-law is a well-known inter-\nnational co-pilot.") == [
        ("brother-in-law", "noun:brother-in-law"),
        ("well", "adverb:well"),
        ("known", "verb:know"),
        ("inter-\nnational", "adjective:international"),
        ("co-pilot", "noun:co-pilot"),
    ]


def test_spans_claimed_by_an_earlier_extractor_are_skipped():
    text = "Mr. J. Bennet saw https://x.example/a-17 with Jane Grey."
    corpus = wb.ingest([wb.Document("1", text)], namelist={"person": ["bennet", "jane"]})
    assert corpus.attributes["value"].tolist() == [
        *("bennet", "see", "https://x.example/a-17", "jane", "grey")
    ]


def test_a_stop_word_may_be_a_lemma_a_form_or_a_name():
    text = "Ada said that the ladders fell in San Jose."
    assert (
        extract_keywords(text, stop_words=["Say", "ladders", "san jose"]) == "name:ada, verb:fall"
    )
    assert WordNetExtractor("say") == WordNetExtractor(["say"])


def test_the_extractor_pickles_without_its_model():
    assert len(pickle.dumps(WordNetExtractor(["say"]))) < 200


def test_the_model_is_small_and_runs_no_code():
    files = list(MODEL_DIRECTORY.glob("*.npz"))
    assert 0 < sum(file.stat().st_size for file in files) < 15e6
    for file in files:
        with np.load(file, allow_pickle=False) as arrays:
            assert all(array.dtype != object for array in arrays.values())


FRAGMENTS = """Ada ADA Mr J the of course as well works saw back zq to day U.S 5 12:30 pm EST $
    ten and hundred % B52 é 🙂 İ 's ' & - - . . , : ( \ud800 \0 ٣ ſix""".split()
TEXTS = st.lists(st.sampled_from([*FRAGMENTS, *" " * 20, "\n", "\n"]), max_size=20).map("".join)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_a_text_gives_the_same_keywords_in_any_batch(texts):
    assert extract_spans(*texts) == [span for text in texts for span in extract_spans(text)]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(TEXTS, st.integers(0, 30), st.integers(0, 5))
def test_matches_are_in_order_and_overlap_nothing(text, start, length):
    claimed_mask = np.zeros(len(text), bool)
    claimed_mask[start : start + length] = True
    matches = WordNetExtractor().find_matches(Batch([text]), claimed_mask)
    assert (matches.start < matches.end).all()
    assert (matches.end[:-1] <= matches.start[1:]).all()
    assert not any(claimed_mask[a:b].any() for a, b in zip(matches.start, matches.end, strict=True))


def test_a_batch_with_very_many_distinct_words_is_tagged_the_same():
    text = "They fire the guard after the fire."
    matches = extract_spans(*(f"{text} Unit A{n} B{n} C{n} failed." for n in range(9_000)))
    assert [span for span in matches if span[0] in text] == extract_spans(text) * 9_000


def test_threads_get_the_same_keywords():
    texts = [f"Ada retweeted {n} skidloaders from Oslo." for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(extract_spans, texts)) == list(map(extract_spans, texts))
