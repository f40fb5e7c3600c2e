"""Users' text stays text, wherever it stands: sentence, value, category, title or id."""

import base64
import io

import matplotlib
import pytest
from lxml import etree, html

import workbench as wb

SENTENCE = "Ada paid $5 and Bo paid $7 for <b>_x_</b>."
MARKUP = "_$a$ \"'><b>&lt;"


@pytest.fixture(scope="module")
def markup_corpus():
    fields = {MARKUP: [MARKUP, "form\x01feed"]}
    note = wb.Document(MARKUP, SENTENCE, title=MARKUP, fields=fields, date="2024-01-01")
    return wb.ingest([note], namelist={"person": ["ada", "bo"]})


def assert_literal(page):
    tree = html.fromstring(page)
    assert SENTENCE in tree.text_content()
    assert MARKUP in tree.text_content()
    assert not [bold for bold in tree.iter("b") if not bold.text or "_x_" in bold.text]
    assert page.count("<b>") + page.count("<b ") == page.count("</b>")
    assert MARKUP not in page


def test_in_highlights(markup_corpus):
    assert_literal(wb.highlight(markup_corpus)._repr_html_())


def test_in_the_explorer(markup_corpus):
    explorer = wb.explore(markup_corpus, f"{MARKUP}:{MARKUP}", category=[MARKUP, "person"])
    explorer.merge("ada", f"{MARKUP}:{MARKUP}")
    explorer._resize_graph(600, 400)
    panels = [explorer._render_suggestions("$"), explorer._render_suggestions(MARKUP * 2)]
    for tab in ("overview", "odds_ratios", "compare", "associations"):
        explorer.open_tab(tab)
        panels += map(explorer.get_panel, list(explorer._panels))
    explorer.show(view="concordance")
    panels.append(explorer.get_panel("evidence"))
    explorer.open_document(MARKUP)
    assert_literal("".join([*panels, explorer.get_panel("evidence")]))


def test_in_the_static_view_and_its_image(markup_corpus, render_static_view):
    static_view = render_static_view(wb.explore(markup_corpus))
    assert_literal(static_view)
    image = base64.b64decode(html.fromstring(static_view).xpath("//img/@src")[0].partition(",")[2])
    assert MARKUP in etree.fromstring(image).xpath("//*[local-name() = 'text']/text()")


def test_in_the_report(markup_corpus, tmp_path):
    assert_literal(
        wb.report(markup_corpus, tmp_path / "page.html", title=MARKUP).read_text(encoding="utf-8")
    )


@pytest.mark.parametrize(
    "plot",
    [
        wb.plot_graph,
        lambda corpus: wb.plot_associations(corpus, "ada"),
        lambda corpus: wb.plot_crosstab(corpus, MARKUP, "person"),
        lambda corpus: wb.plot_crosstab(corpus, "person", MARKUP),
        lambda corpus: wb.plot_trend(corpus, by=MARKUP),
    ],
)
def test_in_pictures(markup_corpus, plot):
    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        plot(markup_corpus).savefig(buffer, format="svg")
    # A formula would be split into a <tspan> for each letter.
    svg = etree.fromstring(buffer.getvalue())
    assert MARKUP in svg.xpath("//*[local-name() = 'text']/text()")
    assert not svg.xpath("//*[local-name() = 'tspan']")
