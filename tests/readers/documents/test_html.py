def test_only_visible_text_is_read_at_any_nesting_depth(read_blocks):
    page = f'<script>x()</script><p style="display: none">No</p>{"<div>" * 3000}Café, 15 €.'
    assert read_blocks("a.html", page.encode("cp1252")) == ["Café, 15 €."]


def test_layout_table_cells_are_separate_blocks(read_blocks):
    assert read_blocks("a.html", "<table><tr><td><p>A<p>B<td>C</table>") == ["A", "B", "C"]


def test_declared_charset_is_used(read_blocks):
    page = '<html><meta charset="windows-1250"><p>Dvořák left Plzeň.</p></html>'
    assert read_blocks("a.html", page.encode("cp1250")) == ["Dvořák left Plzeň."]


def test_html_with_doc_suffix_is_detected(read_blocks):
    assert read_blocks("a.doc", b"<html><p>Ada <b>left</b>.</p></html>") == ["Ada left."]


def test_html_with_txt_suffix_is_detected(read_blocks):
    assert read_blocks("a.txt", "<html><p style='color:red'>Ada left.</p></html>") == ["Ada left."]


def test_prose_about_html_is_plain_text(read_blocks):
    assert read_blocks("a.txt", "Start with\n<html><p>.") == ["Start with\n<html><p>."]


def test_html_after_header_lines_is_parsed_but_a_quoted_example_is_not(read_file):
    page = '<html><body><p style="font:10pt">It sank.</p></body></html>'
    text = read_file("a.txt", f"ACME 10-K\n{page}").documents[0].text
    assert text.split() == ["ACME", "10-K", "It", "sank."]
    assert page in read_file("a.txt", f"Write this:\n{page}").documents[0].text
