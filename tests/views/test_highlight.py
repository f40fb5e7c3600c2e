from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

import workbench as wb
from workbench.views.markup import build_excerpt, highlight_attributes


def list_marks(output):
    return [mark.text for mark in html.fromstring(output._repr_html_()).iter("mark")]


def test_only_the_requested_attributes_are_marked_as_they_were_written(mary):
    assert list_marks(wb.highlight(mary, "verb:work")) == ["work", "works"]


def test_with_no_attribute_everything_is_marked(office):
    assert list_marks(wb.highlight(office, top=2)) == ["Ada", "Bo", "Oslo", "Cy"]


def test_a_page_says_that_it_is_one(office):
    assert repr(wb.highlight(office, "ada", top=1, offset=1)).splitlines() == [
        "3 sentences with person:ada (showing 2 to 2)",
        "[Ada] met Bo. (2024-03-10 · mar)",
    ]


def test_a_merged_attribute_is_marked_under_both_spellings(office):
    assert list_marks(wb.highlight(office.merge({"bob": "bo"}), "bo", "oslo")) == [
        *("Bo", "Oslo"),
        *("Bob", "Oslo"),
    ]


def test_a_field_is_named_beside_the_text():
    corpus = wb.ingest([wb.Document("1", "The ladder fell.", fields={"site": "Oslo"})])
    assert list_marks(wb.highlight(corpus, "ladder", "oslo")) == ["ladder", "site:oslo"]


def test_a_long_resource_is_cut_to_the_words_around_each_attribute():
    text = "Ada came. " + "Time passed. " * 2000 + "Bo left."
    corpus = wb.ingest([wb.Document("1", text)], namelist={"person": ["ada", "bo"]})
    output = wb.highlight(corpus.per("resource"), "ada", "bo")
    assert list_marks(output) == ["Ada", "Bo"]
    assert len(repr(output)) < 600


def test_plain_text_has_no_terminal_escapes():
    corpus = wb.ingest([wb.Document("a\x1b]0;title\x07", "Ice \x1b[2J fell \x9b1m.")])
    for output in (wb.highlight(corpus), wb.align_concordance(corpus.get_concordance("ice"))):
        assert "Ice" in repr(output)
        assert not set(repr(output)) & set("\x1b\x07\x9b")


def test_a_concordance_is_aligned_on_its_matches(office):
    output = wb.align_concordance(office.get_concordance("oslo"))
    assert [line.index("Oslo") for line in repr(output).splitlines()[1:]] == [15, 15]
    assert html.fromstring(output._repr_html_()).xpath("//a/b/text()") == ["Oslo", "Oslo"]


@settings(derandomize=True, max_examples=200)
@given(st.text("ab <", min_size=1, max_size=200), st.data())
def test_marks_and_excerpts_never_change_the_words(text, data):
    starts = data.draw(st.lists(st.integers(0, len(text) - 1), max_size=4))
    spans = [
        wb.Span(start, min(start + 3, len(text)), "x", str(index))
        for index, start in enumerate(starts)
    ]
    assert highlight_attributes(text, spans, {"x": "#000000"}).replace(
        " ", "_"
    ).striptags() == text.replace(" ", "_")
    excerpt, shifted_spans = build_excerpt(text, spans, length=20)
    assert {span.value: excerpt[span.start : span.end] for span in shifted_spans} == {
        span.value: text[span.start : span.end] for span in spans
    }
