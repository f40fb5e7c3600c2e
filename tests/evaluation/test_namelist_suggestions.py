import pytest

import workbench as wb
from workbench.extractors.entities import EntityExtractor


def get_suggestions(text, namelist=None, template="WS XML Text", **options):
    corpus = wb.ingest([wb.Document("1", text)], template=template, namelist=namelist)
    table = wb.namelist_suggestions(corpus, **options).fillna("")
    return {
        row.suggestion: (row.kind, row.mentions, row.alias_of, row.category)
        for row in table.itertuples()
    }


def test_hits_count_every_spelling_even_if_the_template_renames_them():
    documents = [wb.Document("1", "Acme Corp bought Acme."), wb.Document("2", "Acme fell.")]
    template = wb.TEMPLATES["WS XML Text"].derive(
        namelist={"firm": ["Zeta", {"Acme": "acme corp"}]}
    )
    for variant in (template, template.derive(rename={"firm": "company"})):
        corpus = wb.ingest(documents, template=variant)
        hits = wb.namelist_hits(corpus)[["value", "hits", "resources"]]
        assert hits.to_numpy().tolist() == [["Acme", 3, 2], ["Zeta", 0, 0]]
        assert wb.namelist_unused(corpus)["value"].tolist() == ["Zeta"]


def test_names_that_recur_and_are_unclaimed_are_suggested():
    text = "We met Ingrid in Oslo. They saw Ingrid and Pavel in Oslo."
    assert get_suggestions(text, {"city": ["oslo"]}, kind="name") == {"ingrid": ("name", 2, "", "")}


def test_a_recurring_phrase_is_suggested_for_the_category_of_its_head():
    text = (
        "The extension ladder slid down a wet wall into the yard. A man in the street saw it fall. "
        "Two extension ladders were sold to a farmer for very little money."
    )
    assert get_suggestions(text, {"kit": ["ladder"]}, kind="phrase") == {
        "extension ladder": ("phrase", 2, "", "kit")
    }


def test_a_surname_is_an_alias_only_of_its_majority_full_name():
    text = "We met Mr. Darcy and Darcy. We saw Mr. Bennet, Mrs. Bennet and Bennet. " * 2
    assert get_suggestions(text, kind="alias") == {"darcy": ("alias", 2, "name:mr. darcy", "")}


def test_another_title_is_no_alias_of_a_titled_entry():
    corpus = wb.ingest(
        [wb.Document("1", "We met Mrs. Darcy. They saw Mrs. Darcy.")], template="WS XML Text"
    )
    lab = wb.template_lab(corpus)
    lab.add_name("person", "Mr. Darcy", "Darcy")
    assert lab.suggestions[["suggestion", "kind"]].to_numpy().tolist() == [["mrs. darcy", "name"]]


def test_initials_are_an_alias_of_an_entry():
    text = "We wrote to the NTSB. We heard from the NTSB."
    agencies = {"agency": ["National Transportation Safety Board"]}
    assert (
        get_suggestions(text, agencies)["ntsb"][2] == "agency:national transportation safety board"
    )


def test_a_corpus_without_text_has_nothing_to_suggest():
    corpus = wb.ingest([wb.Document("1", fields={"a": "b"})])
    assert wb.namelist_suggestions(corpus).empty and wb.namelist_hits(corpus).empty


def test_words_used_like_a_category_s_entries_rank_first():
    text = (
        "He broke his wrist in the fall. She broke her ankle in the crash. "
        "He broke his elbow in the yard. She broke her elbow in the fall. "
        "The truck hit a wall. A truck left. The truck was red."
    )
    corpus = wb.ingest([wb.Document("1", text)], namelist={"part": ["wrist", "ankle"]})
    table = wb.namelist_suggestions(corpus, like="Part")
    assert table.loc[0, ["suggestion", "category"]].tolist() == ["elbow", "part"]
    with pytest.raises(wb.WorkbenchError, match="'tool'"):
        wb.namelist_suggestions(corpus, like="tool")


def test_entities_are_suggested_under_their_type_and_negated_words_as_themselves():
    template = wb.Template("t", [EntityExtractor(), wb.WordNetExtractor()], negation=True)
    text = "Mr. Holt flew to Norway with no harness. Mr. Holt sold a harness in Norway."
    assert get_suggestions(text, template=template) == {
        "mr. holt": ("name", 2, "", "person"),
        "norway": ("name", 2, "", "location"),
        "harness": ("word", 2, "", ""),
    }


def test_a_negated_mention_is_a_hit():
    template = wb.TEMPLATES["WS XML Text"].derive(namelist={"symptom": ["fever"]}, negation=True)
    corpus = wb.ingest([wb.Document("1", "She had no fever.")], template=template)
    assert corpus.count("symptom:no fever") == 1
    assert wb.namelist_hits(corpus)["hits"].tolist() == [1]
