import workbench as wb
from workbench.views.lab.sampling import (
    MAX_PASSAGE_COUNT,
    PASSAGE_CHARACTERS,
    find_entry_passages,
    find_text_passages,
    sample_passages,
)


def test_the_sample_is_bounded_and_spread_whatever_the_documents():
    long_text = "Ada went to the market today. " * 100_000
    spans = [wb.Span(start, start + 3, "p", "ada") for start in range(0, 9000, 30)]
    for documents in (
        [wb.Document(str(index), f"Ada {index}") for index in range(5000)],
        [wb.Document("1", long_text)],
        [wb.Document("1", attributes=[wb.Attribute("text", long_text, spans)])],
        [wb.Document("1", segments=[[wb.Attribute("text", "Ada ran.")]] * 5000)],
    ):
        corpus = wb.ingest(sample_passages(documents), template="WS XML Text Segmentation")
        texts = corpus.segments["text"]
        assert len(corpus.resources) == MAX_PASSAGE_COUNT
        assert texts.str.len().sum() < 2 * PASSAGE_CHARACTERS * MAX_PASSAGE_COUNT
        assert texts.str.startswith("Ada").all()


def test_a_search_returns_only_the_matching_passage_of_a_long_text():
    filler = "A dog barked at the house. " * 500
    documents = [wb.Document("1", f"{filler}The US fork-lift hit his feet. {filler}")]
    for passages in (
        find_text_passages(documents, "Fork lift"),
        find_entry_passages(documents, wb.NamelistExtractor({"part": ["foot"]})),
        find_entry_passages(documents, wb.NamelistExtractor({"country": {"usa": ["US"]}})),
    ):
        ((text,),) = [passage.attributes for passage in passages]
        assert "fork-lift" in text.value and len(text.value) < 2 * PASSAGE_CHARACTERS
