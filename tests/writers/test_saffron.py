import pytest

import workbench as wb


@pytest.mark.parametrize("template", ["WS XML Text", "WS XML Text Extraction"])
def test_special_characters_round_trip_through_xml_with_the_same_spans(tmp_path, template):
    text = "Ada saw ]]> and <b>Bo</b>\r\nin Oslo.\x0cBo & Ada \x00left 🙂 Oslo."
    documents = [
        wb.Document('a"<', text, date="2020-01-02", fields={"k&": "<v>"}),
        wb.Document("b", ""),
    ]
    corpus = wb.ingest(documents, template=template, namelist={"p": ["ada", "bo"]})
    (tmp_path / "out.xml").write_text(wb.to_xml(corpus), "utf-8")
    restored = wb.ingest(tmp_path / "out.xml", template="WS XML Raw")
    assert restored.pairs().equals(corpus.pairs())
    assert restored.evidence(spans=True)["spans"].equals(corpus.evidence(spans=True)["spans"])
    assert "\r\n" in restored.texts.loc[0, "text"]
    assert restored.resources["date"].equals(corpus.resources["date"])
