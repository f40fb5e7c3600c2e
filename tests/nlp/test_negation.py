"""The expected negations are model-labelled."""

import pytest

import workbench as wb

TEMPLATE = wb.TEMPLATES["WS XML Text"].derive(negation=True)


def extract_negated(text, template=TEMPLATE):
    attributes = template.extract(text)["attribute"]
    return ", ".join(attributes[attributes.str.contains(":not? ")])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He was not wearing a harness.", "verb:not wear"),
        ("The valve hadn’t been properly closed.", "verb:not close"),
        ("She never really liked the plan.", "verb:not like"),
        ("The floor is not very safe.", "adjective:not safe"),
        ("It was not a good idea.", "noun:no idea"),
        ("The pump was not in service.", "noun:no service"),
        ("There were no serious back injuries.", "noun:no injury"),
        ("The saw did not have a guard.", "noun:no guard"),
        ("He climbed without a harness.", "noun:no harness"),
        ("He left without locking the gate.", "verb:not lock"),
        ("The brake failed to engage.", "verb:not engage"),
        ("The alarm no longer works.", "verb:not work"),
        ("Didn't the guard stop it?", "verb:not stop"),
        ("Nobody was injured.", "verb:not injure"),
        ("OIL CAP NOT SECURED. NO DAMAGE.", "verb:not secure, noun:no damage"),
        ("The wall was neither sloped nor braced.", "verb:not slope, verb:not brace"),
        ("They did not test or inspect it.", "verb:not test, verb:not inspect"),
        ("We saw no smoke, sparks or flames.", "noun:no smoke, noun:no spark, noun:no flame"),
        ("She denies fever, chills and nausea.", "noun:no fever, noun:no chill, noun:no nausea"),
        ("There is no evidence of infection.", "noun:no evidence, noun:no infection"),
        ("There were no injuries, minor damage.", "noun:no injury"),
        ("There was no guard and the worker fell.", "noun:no guard"),
    ],
)
def test_a_cue_negates_its_head_and_the_heads_coordinated_with_it(text, expected):
    assert extract_negated(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "It was not only wet but cold.",
        "No doubt the rope broke.",
        "No, the rope broke.",
        "Pump No. 5 broke.",
        "Ask whether or not to leave.",
        "It was a no-fly zone.",
        "They were not without hope.",
        "She denied the charges.",
        "He was denied entry.",
        "The engine failed.",
        "You do not have to leave.",
        "Neither the driver nor the owner came.",
        "He said no\n\nWorkers left.",
        "No",
    ],
)
def test_a_pseudo_negation_negates_nothing(text):
    assert extract_negated(text) == ""


def test_only_the_head_changes_and_its_offsets_cover_the_word():
    table = TEMPLATE.extract("He was not wearing a harness.")
    assert table[["attribute", "text"]].to_numpy().tolist() == [
        ["verb:not wear", "wearing"],
        ["noun:harness", "harness"],
    ]


def test_a_namelist_entry_that_contains_the_head_is_negated():
    entries = {"symptom": ["fever", "chest pain", "shortness of breath", "cough"]}
    text = "He has a cough, but no fever, shortness of breath or chest pain."
    assert extract_negated(text, TEMPLATE.derive(namelist=entries)) == (
        "symptom:no fever, symptom:no shortness of breath, symptom:no chest pain"
    )


def test_a_cue_inside_a_namelist_entry_negates_nothing():
    template = TEMPLATE.derive(namelist={"sign": ["no entry"]})
    attributes = template.extract("We saw the no entry notices.")["attribute"].tolist()
    assert attributes == ["verb:see", "sign:no entry", "noun:notice"]


def test_negation_is_off_in_the_ws_xml_templates():
    assert extract_negated("He was not wearing a harness.", wb.TEMPLATES["WS XML Text"]) == ""


def test_the_spanish_no_is_not_an_english_cue():
    template = TEMPLATE.derive(namelist={"part": ["motor"]})
    assert extract_negated("El coche no motor tiene porque se lo robaron anoche.", template) == ""
