import pytest
import spacy

import workbench as wb


@pytest.fixture(scope="module")
def german_pipeline():
    """A pipeline made of rules, so that no trained model is needed."""
    nlp = spacy.blank("de")
    patterns = [{"label": "LOC", "pattern": name} for name in ("Köln", "Bad Ems")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    tags = nlp.add_pipe("attribute_ruler")
    for word, pos, lemma in [
        ("Ada", "PROPN", "Ada"),
        ("Grau", "PROPN", "Grau"),
        ("Köln", "PROPN", "Köln"),
        ("kaufte", "VERB", "kaufen"),
        ("Pumpen", "NOUN", "Pumpe"),
        ("auch", "ADV", "auch"),
    ]:
        tags.add([[{"ORTH": word}]], {"POS": pos, "LEMMA": lemma})
    return nlp


def extract_spans(text, *extractors):
    """Return the text and the attribute of each match in a one-sentence text."""
    corpus = wb.ingest([wb.Document("1", text)], template=wb.Template("t", extractors=extractors))
    return [
        (text[row.start : row.start + row.length], f"{row.category}:{row.value}")
        for row in corpus.attributes.itertuples()
    ]


def test_entities_take_their_label_as_category(german_pipeline):
    assert extract_spans("Ada kaufte in Köln.", wb.SpacyExtractor(german_pipeline)) == [
        ("Köln", "loc:köln")
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n  "])
def test_an_entity_is_found_across_a_hard_wrap(german_pipeline, line_end):
    text = f"Ada kaufte in Bad{line_end}Ems ein."
    assert extract_spans(text, wb.SpacyExtractor(german_pipeline)) == [
        (f"Bad{line_end}Ems", "loc:bad ems")
    ]


def test_keywords_are_lemmas_and_names_outside_the_entities(german_pipeline):
    assert extract_spans(
        "Ada Grau kaufte auch Pumpen in Köln.", wb.SpacyExtractor(german_pipeline, keywords=True)
    ) == [
        ("Ada Grau", "name:ada grau"),
        ("kaufte", "verb:kaufen"),
        ("Pumpen", "noun:pumpe"),
        ("Köln", "loc:köln"),
    ]


def test_an_earlier_match_keeps_its_span(german_pipeline):
    extractors = wb.NamelistExtractor({"river": ["ems"]}), wb.SpacyExtractor(german_pipeline)
    assert extract_spans("In Bad Ems.", *extractors) == [("Ems", "river:ems")]


def test_a_saved_pipeline_is_read_from_its_directory(german_pipeline, tmp_path):
    german_pipeline.to_disk(tmp_path)
    assert extract_spans("In Köln.", wb.SpacyExtractor(tmp_path)) == [("Köln", "loc:köln")]


def test_a_paragraph_longer_than_spacy_accepts_is_read(german_pipeline):
    text = "Pumpenwerkstattleiterin " * 45_000 + "Köln"
    assert len(text) > german_pipeline.max_length
    assert extract_spans(text, wb.SpacyExtractor(german_pipeline)) == [("Köln", "loc:köln")]


def test_a_missing_model_gives_the_install_command():
    with pytest.raises(wb.WorkbenchError, match="python -m spacy download xx_no_such_sm"):
        extract_spans("In Köln.", wb.SpacyExtractor("xx_no_such_sm"))


def test_keywords_need_a_pipeline_that_tags():
    with pytest.raises(wb.WorkbenchError, match="no parts of speech"):
        extract_spans("In Köln.", wb.SpacyExtractor(spacy.blank("de"), keywords=True))


def test_a_trained_pipeline_gives_entities_and_keywords():
    pytest.importorskip("en_core_web_sm")
    extractor = wb.SpacyExtractor("en_core_web_sm", keywords=True)
    names = [name for _, name in extract_spans("They didn't sell the pumps in Norway.", extractor)]
    assert names == ["verb:sell", "noun:pump", "gpe:norway"]
