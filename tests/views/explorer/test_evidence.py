"""The trend, sentences, concordance and document reader."""

import json

from lxml import html

import workbench as wb


def test_the_pages_of_evidence_contain_each_sentence_once(sample, read_sentences):
    explorer, sentences = wb.explore(sample, "noun:sling"), []
    while len(sentences) < sample.count("noun:sling"):
        explorer.show(page=len(sentences) // 8)
        sentences += read_sentences(explorer)
    assert sentences == sample.evidence("noun:sling")["text"].tolist()


def test_each_bar_of_the_trend_opens_as_many_sentences_as_it_counts(sample, read_total):
    explorer = wb.explore(sample, "noun:sling", start="2024-10")
    for index, count in enumerate(explorer.corpus.trend("noun:sling")["count"]):
        explorer.show(period=index)
        assert read_total(explorer).split()[0] == str(count)


def test_back_after_a_click_on_a_bar_retains_the_dates(office):
    explorer = wb.explore(office, "ada")
    explorer.filter(start="2024")
    state = explorer.state
    explorer.show(period=0)
    explorer.back()
    assert explorer.state == state


def test_undated_resources_are_mentioned_only_if_the_selection_has_some(office, parse_panel):
    explorer = wb.explore(office, "ada")
    assert "1 undated resource was left out" in parse_panel(explorer, "evidence").text_content()
    explorer.select("ada", "bo")
    assert "left out" not in parse_panel(explorer, "evidence").text_content()
    explorer.filter(start="2024")
    assert "1 undated resource was left out" in parse_panel(explorer, "table").text_content()


def test_a_table_without_text_is_counted_and_quoted_by_resource(parse_panel, read_total):
    corpus = wb.ingest([wb.Document("1", fields={"tool": "saw", "part": "hand", "site": "oslo"})])
    explorer = wb.explore(corpus, "saw")
    assert read_total(explorer) == "1 resource"
    marks = parse_panel(explorer, "evidence").xpath("//mark/text()")
    assert marks == ["part:hand", "site:oslo", "tool:saw"]
    explorer.open_document("1")
    assert parse_panel(explorer, "evidence").find_class("wb-document")


def test_the_concordance_is_sorted_and_downloads_whole(office, parse_panel, send_request):
    explorer = wb.explore(office, "oslo")
    explorer.show(view="concordance", order="left")
    lines = parse_panel(explorer, "evidence").find_class("wb-left")
    assert [line.text_content() for line in lines] == ["Ada met Bo in", "Bob saw"]
    expected = wb.to_csv(office.get_concordance("oslo", sort="left")).encode()
    assert send_request(explorer, "_download_table", "evidence")["buffers"] == [expected]


def test_a_document_opens_whole_at_the_sentence_even_after_a_filter(office, parse_panel):
    explorer = wb.explore(office.where("oslo"), "oslo")
    explorer.open_document("mar", 1)
    (document,) = parse_panel(explorer, "evidence").find_class("wb-document")
    assert [paragraph.text_content().strip() for paragraph in document] == [
        "Ada met Bo.",
        "Bob saw Oslo.",
    ]
    assert document.find_class("wb-target")[0].text_content() == "Bob saw Oslo."
    assert document.xpath("//mark/text()") == ["Oslo"]


def test_a_long_resource_is_read_in_windows_from_match_to_match(office, parse_panel, send_request):
    text = "Time passed. " * 9 + "Ada came. " + "Time passed. " * 5000 + "Ada left."
    corpus = wb.ingest([wb.Document("long", text)], template=office.template)
    explorer = wb.explore(corpus, "ada", per="resource")
    explorer.open_document("long", 0)
    panel = parse_panel(explorer, "evidence")
    assert panel.find_class("wb-target")[0].text_content() == "Ada came."
    assert len(panel.text_content()) < len(text) / 2
    (keywords,) = panel.xpath("//button[starts-with(., 'Next match')]/@data-keywords")
    send_request(explorer, "show", **json.loads(keywords))
    assert (
        parse_panel(explorer, "evidence").find_class("wb-target")[0].text_content() == "Ada left."
    )


def test_a_saved_notebook_retains_a_table_a_graph_and_sentences(office, render_static_view):
    static_view = html.fromstring(render_static_view(wb.explore(office, "bob")))
    assert static_view.xpath("//td/text()")[:2] == ["city:oslo", "1"]
    assert static_view.xpath("//img/@src")[0].startswith("data:image/svg+xml")
    assert "Bob saw Oslo." in static_view.text_content()
