import io
from datetime import datetime

import pytest


def create_column(x, *lines, top=700):
    return [(x, top - 14 * number, line) for number, line in enumerate(lines) if line]


def test_headings_items_and_rows_end_paragraphs_but_wraps_do_not(read_blocks, create_pdf):
    lines = create_column(
        72,
        "After the fall from the ladder, Ada flew to San",
        "Jose with a driver from Rolls-",
        "Royce, who had also been hurt and was hospi-",
        "talized there.",
        "- Ada joined Zeta",
        "- Bo left Orbit",
        "",
        "Cy",
        "Di",
    )
    cells = [(300, lines[-2][1], "Bern"), (300, lines[-1][1], "Rome")]
    page = [(72, 720, "Oslo office", 18), *lines[:-1], cells[0], lines[-1], cells[1]]
    assert read_blocks("a.pdf", create_pdf(page)) == [
        "Oslo office",
        "After the fall from the ladder, Ada flew to San Jose with a driver from Rolls-Royce, "
        "who had also been hurt and was hospitalized there.",
        "- Ada joined Zeta",
        "- Bo left Orbit",
        "Cy | Bern",
        "Di | Rome",
    ]


def test_sentence_continues_across_columns_headers_and_page_numbers(read_blocks, create_pdf):
    first = create_column(72, "Ada met", "her old") + create_column(320, "friend at", "a quay")
    second = create_column(72, "in the", "north.")
    pages = [
        [(72, 760, "Annual report"), *lines, (300, 40, str(page_number))]
        for page_number, lines in enumerate([first, second], 1)
    ]
    blocks = read_blocks("a.pdf", create_pdf(*pages))
    assert blocks == ["Annual report", "Ada met her old friend at a quay in the north."]


def test_metadata_is_read_and_blank_pages_are_skipped(read_file, create_pdf):
    info = "/Title (Moves) /Author (Ada) /CreationDate (D:20240305100000+01'00')"
    [document] = read_file("a.pdf", create_pdf([], [(72, 700, "Ada left.")], info=info)).documents
    assert (document.text, document.title, document.fields) == (
        "Ada left.",
        "Moves",
        {"author": "Ada"},
    )
    assert (document.date, document.route) == (datetime(2024, 3, 5, 9), "content")


def test_encrypted_pdf_requires_its_password(read_blocks, read_failure, create_pdf):
    from pypdf import PdfWriter

    writer = PdfWriter(clone_from=io.BytesIO(create_pdf([(72, 700, "Ada left.")])))
    writer.encrypt("sesame")
    writer.write(encrypted_pdf := io.BytesIO())
    assert "encrypted" in read_failure("a.pdf", encrypted_pdf.getvalue(), passwords="wrong")
    assert read_blocks("a.pdf", encrypted_pdf.getvalue(), passwords=["wrong", "sesame"]) == [
        "Ada left."
    ]


def test_multiline_running_footer_is_counted_once(read_blocks, create_pdf):
    footer = create_column(72, "Zeta Inc.", "Do not copy.", top=50)
    pages = [create_column(72, "Ada met", "her old"), create_column(72, "friend at", "a quay.")]
    blocks = read_blocks("a.pdf", create_pdf(*(lines + footer for lines in pages)))
    assert blocks == ["Zeta Inc.", "Do not copy.", "Ada met her old friend at a quay."]


def test_repeated_body_sentence_is_not_a_footer(read_blocks, create_pdf):
    page = create_column(72, "Ada fell.", "Bo saw it.", "", "", "No injuries.", top=500)
    assert read_blocks("a.pdf", create_pdf(page, page, page)).count("No injuries.") == 3


def test_sentence_continues_after_a_footnote(read_blocks, create_pdf):
    first = [*create_column(72, "Ada met", "her old", top=300), (72, 200, "1 See below.", 8)]
    blocks = read_blocks("a.pdf", create_pdf(first, create_column(72, "friend.")))
    assert blocks == ["Ada met her old friend.", "1 See below."]


def test_name_continues_across_narrow_columns(read_blocks, create_pdf):
    first = create_column(72, "Ada met her", "friend at the", "old quay and", "flew to San")
    [text] = read_blocks("a.pdf", create_pdf(first + create_column(220, "Jose today.")))
    assert text.endswith("San Jose today.")


def test_form_appearance_is_read_and_attachments_are_reported(read_file, create_pdf):
    from pypdf import PdfWriter
    from pypdf.generic import DictionaryObject, NameObject, RectangleObject, StreamObject

    writer = PdfWriter(clone_from=io.BytesIO(create_pdf([(72, 700, "Cause:")])))
    appearance = StreamObject()
    appearance.set_data(b"BT /F1 12 Tf 2 5 Td (Bo fell.) Tj ET")
    appearance[NameObject("/BBox")] = RectangleObject([0, 0, 200, 20])
    appearance[NameObject("/Resources")] = writer.pages[0]["/Resources"]
    field = {"/Subtype": "/Widget", "/Rect": [72, 600, 272, 620], "/F": 4}
    writer.add_annotation(0, field)[NameObject("/AP")] = DictionaryObject(
        {NameObject("/N"): writer._add_object(appearance)}
    )
    writer.add_attachment("note.txt", b"Cy fell.")
    writer.write(data := io.BytesIO())
    result = read_file("a.pdf", data.getvalue())
    assert result.documents[0].text == "Cause:\n\nBo fell."
    assert "note.txt" in result.problems[0].message


def test_form_value_without_appearance_is_read(read_blocks, create_pdf):
    from pypdf import PdfWriter
    from pypdf.generic import ArrayObject, DictionaryObject, NameObject

    writer = PdfWriter(clone_from=io.BytesIO(create_pdf([(72, 700, "Cause:")])))
    field = {"/Subtype": "/Widget", "/Rect": [72, 600, 272, 620], "/F": 4, "/FT": "/Tx"}
    field |= {"/T": "cause", "/V": "Bo fell.", "/DA": "0 g /F1 12 Tf"}
    fields = ArrayObject([writer.add_annotation(0, field).indirect_reference])
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject(
        {NameObject("/Fields"): fields, NameObject("/DR"): writer.pages[0]["/Resources"]}
    )
    writer.write(data := io.BytesIO())
    assert read_blocks("a.pdf", data.getvalue()) == ["Cause:", "Bo fell."]


@pytest.mark.parametrize("key", ["Producer", "Title"])
def test_invalid_metadata_string_does_not_fail_the_file(read_blocks, create_pdf, key):
    data = create_pdf([(72, 700, "Ada left.")], info=f"/{key} <FEFF0041D800>")
    assert read_blocks("a.pdf", data) == ["Ada left."]


@pytest.mark.parametrize(
    ("operands", "expected"),
    [
        ("(Jos) -111 (´) 444 (e left)", "José left"),
        ("(met ) -167 (´) 500 (Emile)", "met Émile"),
        ("(Fran) -83 (¸) 416 (cois)", "François"),
        ("(Go) 444 (¨) -111 (del)", "Gödel"),
        ("(W) -305 (¨) 638 (W)", "WẄ"),
        ("(don´t type `ls` or x^y)", "don´t type `ls` or x^y"),
    ],
)
def test_accent_is_composed_only_with_a_letter_that_it_overlaps(
    read_blocks, create_pdf, operands, expected
):
    # The operands close the fixture's empty Tj string and draw a kerned array instead.
    data = create_pdf([(72, 700, f") Tj [{operands}] TJ (")])
    assert read_blocks("a.pdf", data) == [expected]


def test_raised_accent_on_a_capital_is_composed(read_blocks, create_pdf):
    page = [(72, 700, "We met"), (118.5, 703, "´"), (116.5, 700, "Emile there.")]
    assert read_blocks("a.pdf", create_pdf(page)) == ["We met Émile there."]


@pytest.mark.parametrize("numbers_come_first", [False, True])
def test_line_numbers_are_removed(read_blocks, create_pdf, numbers_come_first):
    lines = create_column(100, *["and the tide rose over the quay"] * 12, top=600)
    numbers = create_column(50, *map(str, range(1, 13)), top=600)
    page = numbers + lines
    if not numbers_come_first:
        page.sort(key=lambda line: -line[1])
    assert read_blocks("a.pdf", create_pdf(page)) == [" ".join(line[2] for line in lines)]


def test_numbered_table_rows_retain_their_numbers(read_blocks, create_pdf):
    rows = [f"{number} Oslo" for number in range(1, 13)]
    blocks = read_blocks("a.pdf", create_pdf(create_column(72, *rows, top=600)))
    assert " ".join(blocks) == " ".join(rows)


def test_sentence_continues_after_a_rotated_stamp(read_blocks, create_pdf):
    stamp = (0, 0, ") Tj 0 1 -1 0 30 400 Tm (Filed copy")
    pages = [*create_column(72, "Ada met", "her old", top=300), stamp], create_column(72, "friend.")
    assert read_blocks("a.pdf", create_pdf(*pages)) == ["Ada met her old friend.", "Filed copy"]
