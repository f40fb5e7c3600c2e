import workbench as wb
from workbench.templates.builtin import DEFAULT_TEMPLATE, resolve_template

TEXT = "Mrs. Grey did not sell the pumps in Norway."


def test_the_default_template_adds_entities_and_negation_to_ws_xml_text():
    template = resolve_template(DEFAULT_TEMPLATE)
    assert template.order == ["namelist", "regex", "entities", "wordnet"]
    assert template.extract(TEXT)["attribute"].tolist() == [
        *("person:mrs. grey", "verb:not sell", "noun:pump", "location:norway")
    ]


def test_ws_xml_text_has_untyped_names_and_no_negation():
    assert wb.TEMPLATES["WS XML Text"].extract(TEXT)["attribute"].tolist() == [
        *("name:mrs. grey", "verb:sell", "noun:pump", "name:norway")
    ]
