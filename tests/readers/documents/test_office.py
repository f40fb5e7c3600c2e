import io
from datetime import datetime

import pytest

import workbench as wb

BLOCKS = ["Oslo office", "Ada joined Zeta", "Bo left Orbit", "Cy | Bern", "Di | Rome"]


HTML = """<html xmlns="http://www.w3.org/1999/xhtml"><head><title>Moves</title>
<meta name="author" content="Ada"/></head><body><h1>Oslo office</h1>
<ul><li>Ada joined <a href="https://x.example">Zeta</a></li><li><b>B</b>o left
Orbit</li></ul><table><tr><td>Cy</td><td><p>Bern</p></td></tr><tr><td>Di</td><td>Rome</td></tr>
</table></body></html>"""


WORD_NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


CORE_PROPERTIES = """<cp:coreProperties xmlns:dc="http://purl.org/dc/elements/1.1/"
xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"
xmlns:dcterms="http://purl.org/dc/terms/"><dc:title>Moves</dc:title><dc:creator>Ada</dc:creator>
<dcterms:created>2024-03-05T09:00:00Z</dcterms:created></cp:coreProperties>"""


def format_blocks(paragraph, row, cell, table):
    """Write BLOCKS in a markup, given as a format for each part."""
    rows = (
        row.format("".join(cell.format(paragraph.format(text)) for text in block.split(" | ")))
        for block in BLOCKS[3:]
    )
    return "".join(map(paragraph.format, BLOCKS[:3])) + table.format("".join(rows))


def test_word_retains_blocks_title_author_and_date(read_file, create_zip):
    body = format_blocks(
        "<w:p><w:r><w:t>{}</w:t></w:r></w:p>",
        "<w:tr>{}</w:tr>",
        "<w:tc>{}</w:tc>",
        "<w:tbl>{}</w:tbl>",
    )
    document_xml = f"<w:document {WORD_NAMESPACE}><w:body>{body}</w:body></w:document>"
    result = read_file(
        "a.docx",
        create_zip({"word/document.xml": document_xml, "docProps/core.xml": CORE_PROPERTIES}),
    )
    [document] = result.documents
    assert not result.problems
    assert document.text.split("\n\n") == BLOCKS
    assert (document.title, document.fields) == ("Moves", {"author": ["Ada"]})
    assert document.date == datetime(2024, 3, 5, 9)


def test_word_footnote_is_read_without_its_reference_mark(read_blocks, create_zip):
    body = '<w:p><w:r><w:t>Ada left.</w:t></w:r><w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>In May.</w:t></w:r></w:p></w:footnote>'
    package = {
        "word/document.xml": f"<w:document {WORD_NAMESPACE}>"
        f"<w:body>{body * 2000}</w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes {WORD_NAMESPACE}>{note}</w:footnotes>",
    }
    assert read_blocks("a.docx", create_zip(package)) == ["Ada left."] * 2000 + ["In May."]


def test_opendocument_retains_blocks(read_blocks, create_zip):
    tags = ("text:p", "table:table-row", "table:table-cell", "table:table")
    body = format_blocks(*(f"<{tag}>{{}}</{tag}>" for tag in tags))
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table")
    )
    content = f"""<office:document-content {names}><office:body><office:text>{body}</office:text>
    </office:body></office:document-content>"""
    package = {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}
    assert read_blocks("a.odt", create_zip(package)) == BLOCKS


@pytest.mark.parametrize("name", ["a.pptx", "a.pptm", "a.ppsx"])
def test_powerpoint_retains_blocks_and_notes(name, read_blocks):
    from pptx import Presentation

    presentation = Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[1])
    slide.shapes.title.text = BLOCKS[0]
    slide.placeholders[1].text = "\n".join(BLOCKS[1:3])
    table = slide.shapes.add_table(2, 2, 0, 6_000_000, 900_000, 500_000).table
    for cell, text in zip(table.iter_cells(), ["Cy", "Bern", "Di", "Rome"], strict=True):
        cell.text = text
    slide.notes_slide.notes_text_frame.text = "Speak up\nThank Ada"
    slide.notes_slide.placeholders[2].text = "1"  # The slide's number.
    presentation.save(data := io.BytesIO())
    assert read_blocks(name, data.getvalue()) == [*BLOCKS, "Speak up", "Thank Ada"]


def test_epub_retains_blocks(read_blocks, create_zip):
    package = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": "<container>"
        '<rootfiles><rootfile full-path="b.opf"/></rootfiles></container>',
        "b.opf": '<package xmlns="http://www.idpf.org/2007/opf"><metadata/><manifest><item id="c" '
        'href="c.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="c"/>'
        "</spine></package>",
        "c.xhtml": HTML,
    }
    assert read_blocks("a.epub", create_zip(package)) == BLOCKS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", HTML),
        (
            "a.md",
            "# Oslo office\n- Ada joined [Zeta](https://x.example)\n- **Bo** left Orbit\n\n"
            "|Cy|Bern|\n|-|-|\n|Di|*Rome*|",
        ),
        (
            "a.doc",
            r"{\rtf1 Oslo office\par Ada joined Zeta\par Bo left Orbit\par"
            r"\trowd Cy\cell Bern\cell\row\trowd Di\cell Rome\cell\row}",
        ),
    ],
)
def test_html_markdown_and_rtf_retain_blocks(read_blocks, name, content):
    assert read_blocks(name, content) == BLOCKS


def test_blocks_end_segments_and_cells_end_matches(tmp_path):
    (tmp_path / "a.html").write_text(HTML)
    corpus = wb.ingest(tmp_path, namelist={"crew": ["cy bern"]})
    assert corpus.segments["text"].tolist() == BLOCKS
    assert "crew" not in set(corpus.attributes["category"])


def test_markdown_retains_inline_html_and_list_item_paragraphs(read_blocks):
    text = b"- Ada left.\n\n  Bo stayed.\n\n<div>\n<p>Cy <b>fell</b>.</p>\n</div>\n\nDi<br>ran.\n"
    assert read_blocks("a.md", text) == ["Ada left.", "Bo stayed.", "Cy fell.", "Di ran."]


def test_word_hidden_text_is_not_read(read_blocks, create_zip):
    runs = "<w:r><w:t>Ada left.</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>Draft</w:t></w:r>"
    xml = f"<w:document {WORD_NAMESPACE}><w:body><w:p>{runs}</w:p></w:body></w:document>"
    assert read_blocks("a.docx", create_zip({"word/document.xml": xml})) == ["Ada left."]
