import re
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench.extractors.entities import EntityExtractor
from workbench.nlp.batch import Batch

TEMPLATE = wb.Template("entities", extractors=[EntityExtractor()])
CATEGORIES = {"p": "person", "o": "organization", "l": "location"}
LABEL_PATTERN = re.compile(r"\[([pol]) (.+?)\]")


def extract_attributes(*texts, template=TEMPLATE, **options):
    documents = [wb.Document(str(index), text) for index, text in enumerate(texts)]
    attributes = wb.ingest(documents, template=template, **options).attributes
    return (attributes["category"].astype(str) + ":" + attributes["value"].astype(str)).tolist()


@pytest.mark.parametrize(("convert_case", "min_f1"), [(str, 0.92), (str.upper, 0.85)])
def test_accuracy_on_model_labelled_sentences(convert_case, min_f1):
    lines = Path(__file__).with_name("entity_sentences.txt").read_text("utf-8").splitlines()
    correct_count = total_count = 0
    for line in lines:
        labels = LABEL_PATTERN.findall(line)
        expected = {f"{CATEGORIES[label]}:{name.lower()}" for label, name in labels}
        attributes = extract_attributes(convert_case(LABEL_PATTERN.sub(r"\2", line)))
        actual = {attribute for attribute in attributes if not attribute.startswith("name:")}
        correct_count += len(actual & expected)
        total_count += len(actual) + len(expected)
    assert 2 * correct_count / total_count >= min_f1


@pytest.mark.parametrize(
    "name",
    [
        "the Securities and Exchange Commission",
        "the Bank of England",
        "Southern California Edison",
        "Cal/OSHA",
    ],
)
def test_names_are_whole(name):
    expected = f"organization:{name.removeprefix('the ').lower()}"
    assert extract_attributes(f"Officials of {name} declined to comment.") == [expected]


def test_a_job_title_separates_an_organization_from_a_person():
    actual = extract_attributes("Acme Chairman Ann Holt resigned.")
    assert actual == ["organization:acme", "person:ann holt"]


@pytest.mark.parametrize(
    "text", ["Shr 12 cts vs 10 cts", "GEAR COLLAPSED.PILOT WAS UNHURT.", "...", "the end", "7"]
)
def test_text_without_names_has_no_entities(text):
    assert extract_attributes(text) == []


def test_a_person_keeps_an_honorific():
    actual = extract_attributes("Mrs. Bennet wrote to Mr. Bennet and to Sir William Lucas.")
    assert actual == ["person:mrs. bennet", "person:mr. bennet", "person:sir william lucas"]


def test_the_end_of_a_job_title_is_no_honorific():
    assert "person:ann holt" in extract_attributes("He met Attorney General Ann Holt.")


def test_a_short_form_counts_as_the_full_name_in_its_own_document_only():
    actual = extract_attributes("Ann Holt arrived. Holt said nothing.", "Holt said nothing.")
    assert actual == ["person:ann holt", "person:ann holt", "person:holt"]


def test_an_ambiguous_short_form_stays_as_written():
    assert extract_attributes("Ann Holt met John Holt. Holt said nothing.")[-1] == "person:holt"


def test_a_company_name_without_its_legal_form_counts_as_the_full_name():
    actual = extract_attributes("Dawson Corp. said sales rose. Analysts had doubted Dawson.")
    assert actual == ["organization:dawson corp"] * 2


def test_a_location_is_no_short_form_of_a_company():
    actual = extract_attributes("Texas Instruments Inc said it will build a plant in Texas.")
    assert actual == ["organization:texas instruments inc", "location:texas"]


def test_a_defined_acronym_counts_as_the_full_name():
    text = "The World Health Organization (WHO) met. A report by the WHO followed."
    assert extract_attributes(text) == ["organization:world health organization"] * 3


def test_a_parenthesis_that_is_no_acronym_stays_a_name_of_its_own():
    assert extract_attributes("Ann Holt (Norway) won.") == ["person:ann holt", "location:norway"]


def test_a_name_has_one_type_in_a_document():
    sentences = ["She flew to Jordan from Egypt.", "Jordan said he was tired."]
    assert {"location:jordan", "person:jordan"} <= set(extract_attributes(*sentences))
    assert len(set(extract_attributes(" ".join(sentences))) - {"location:egypt"}) == 1


def test_the_namelist_wins():
    namelist = wb.NamelistExtractor({"client": ["ann holt"]})
    template = wb.Template("entities", extractors=[namelist, EntityExtractor()])
    actual = extract_attributes("Dr. Ann Holt flew to Oslo.", template=template)
    assert actual == ["client:ann holt", "location:oslo"]


def test_offsets_cover_the_name_as_written():
    text = "🙂 Zoë Holt’s firm, Zeta Inc., left the U.S. for San\nJose."
    matches = EntityExtractor().find_matches(Batch([text]), np.zeros(len(text), bool))
    actual = [text[start:end] for start, end in zip(matches.start, matches.end, strict=True)]
    assert actual == ["Zoë Holt", "Zeta Inc.", "U.S.", "San\nJose"]


def test_keyword_templates_give_the_same_spans_untyped():
    text = "Mrs. Holt left the Bank of England."
    actual = extract_attributes(text, template="WS XML Text")
    assert actual == ["name:mrs. holt", "verb:leave", "name:bank of england"]


def test_a_frequent_name_does_not_join_a_late_full_name():
    actual = extract_attributes("Jane smiled. " * 6 + "The author is Jane Austen.")
    assert actual == ["person:jane"] * 6 + ["person:jane austen"]


def test_a_short_form_is_resolved_across_the_texts_of_a_document():
    batch = Batch(["Holt resigns", "Ann Holt left today."], document_indices=np.array([0, 0]))
    matches = EntityExtractor().find_matches(batch, np.zeros(len(batch.text), bool))
    assert [matches.names[code] for code in matches.code] == ["person:ann holt"] * 2


def test_other_languages_have_no_entities():
    assert extract_attributes("Der Vertrag mit Anna Holt ist in Berlin.", language="de") == []


def test_a_person_does_not_absorb_a_following_adverb():
    assert extract_attributes("“I am not cold,” replied Kitty fretfully.") == ["person:kitty"]
