import pytest
from lxml import html

import workbench as wb


def write_and_parse(corpus, directory, *attributes, **keywords):
    path = wb.report(corpus, directory / "new" / "report.html", *attributes, **keywords)
    return html.fromstring(path.read_bytes())


def test_the_page_loads_nothing_and_every_link_is_to_its_own_evidence(office, tmp_path):
    tree = write_and_parse(office, tmp_path)
    assert not tree.xpath("//link | //*[@src]")
    assert set(tree.xpath("//@href")) == {f"#{name}" for name in tree.xpath("//section/@id")}


def test_each_row_opens_as_many_sentences_as_it_counts(office, tmp_path):
    tree = write_and_parse(office, tmp_path, "ada")
    rows = tree.xpath("//tbody/tr")
    assert len(rows) == 4  # Bo, Oslo and Cy, and the triple with Bo and Oslo.
    for row in rows:
        section = tree.get_element_by_id(row.xpath(".//@href")[0][1:])
        assert len(section.find_class("wb-quote")) == int(row[1].text)


def test_the_page_says_what_was_counted_and_how_much_is_quoted(office, tmp_path):
    text = write_and_parse(office.where(without="cy"), tmp_path, "ada", quotes=1).text_content()
    assert "3 sentences in 2 resources, from 2024-01-10 to 2024-03-10. After where(" in text
    assert "2 sentences, of which the first 1 follow" in text


def test_a_set_with_a_field_is_counted_in_resources(accidents, tmp_path):
    text = write_and_parse(accidents, tmp_path, "ice").text_content()
    assert "5 resources (13 sentences)" in text


def test_the_page_of_an_empty_corpus_says_so(office, tmp_path):
    assert "There are none." in write_and_parse(office.where("bob", "cy"), tmp_path).text_content()


@pytest.mark.parametrize("attribute", ["person:ada", "Person:Nobody", "ada"])
def test_an_attribute_in_the_position_of_the_path_is_refused(
    office, tmp_path, monkeypatch, attribute
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(wb.WorkbenchError, match="path is missing"):
        wb.report(office, attribute)
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "page.html").write_text("<p>Ice fell.</p>")
    with pytest.raises(wb.WorkbenchError, match=r"page\.html"):
        wb.report(wb.ingest(path), path)
    assert path.read_text() == "<p>Ice fell.</p>"
