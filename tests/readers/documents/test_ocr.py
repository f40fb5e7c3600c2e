import io
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

from workbench.readers.documents import ocr

requires_tesseract = pytest.mark.skipif(
    not shutil.which("tesseract") and not os.environ.get("CI"), reason="Tesseract is not installed"
)


@pytest.fixture
def render_text(create_pdf):
    def render_image(text):
        page = pdfium.PdfDocument(create_pdf([(72, 700, text, 20)]))[0]
        return page.render(2, crop=(0, 640, 0, 0), grayscale=True).to_pil()

    return render_image


@pytest.fixture
def partly_scanned_pdf(create_pdf, render_text):
    """A PDF whose second page of three is a scan."""
    document = pdfium.PdfDocument(create_pdf([(72, 700, "Ada left.")], [(72, 700, "Bo stayed.")]))
    scan = pdfium.PdfDocument(
        encode_image(render_text("The ladder slipped."), "PDF", resolution=144)
    )
    document.import_pages(scan, index=1)
    document.save(data := io.BytesIO())
    return data.getvalue()


def encode_image(image, image_format, **options):
    image.save(data := io.BytesIO(), image_format, **options)
    return data.getvalue()


@requires_tesseract
def test_exif_orientation_is_applied(read_file, render_text):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = encode_image(
        render_text("The ladder slipped.").rotate(90, expand=True), "JPEG", exif=exif
    )
    [document] = read_file("a.jpg", photo).documents
    assert (document.text, document.route) == ("The ladder slipped.", "ocr")


@requires_tesseract
def test_every_tiff_page_is_read(read_file, render_text):
    tiff = encode_image(
        render_text("First page."), "TIFF", save_all=True, append_images=[render_text("Last page.")]
    )
    assert read_file("a.tif", tiff).documents[0].text == "First page.\n\nLast page."


@requires_tesseract
def test_scanned_and_text_pages_stay_in_order(read_file, partly_scanned_pdf):
    assert (
        read_file("a.pdf", partly_scanned_pdf).documents[0].text
        == "Ada left.\n\nThe ladder slipped.\n\nBo stayed."
    )


@requires_tesseract
@pytest.mark.parametrize("language", ["xyz", "eng+xyz"])
def test_missing_language_is_reported(read_failure, render_text, language):
    image = encode_image(render_text("Ada left."), "PNG")
    assert "'xyz'" in read_failure("a.png", image, ocr_language=language)


@pytest.mark.skipif(
    str(ocr.find_tesseract()).startswith(sys.prefix), reason="Tesseract cannot be hidden"
)
def test_missing_tesseract_is_reported_with_install_commands(
    read_file, read_failure, render_text, partly_scanned_pdf, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt install tesseract-ocr" in read_failure(
        "a.png", encode_image(render_text("Ada left."), "PNG")
    )
    result = read_file("a.pdf", partly_scanned_pdf)
    assert result.documents[0].text == "Ada left.\n\nBo stayed."
    assert result.problems[0].message.startswith("Pages left out: 2. This needs OCR")


@requires_tesseract
def test_scan_with_a_text_stamp_in_its_margin_is_recognized(read_file, create_pdf, render_text):
    stamp = "CONFIDENTIAL. Case 12, document 3, filed on 5 March 2024, page 1 of 1, ZETA-000123"
    document = pdfium.PdfDocument(create_pdf([(20, 770, stamp)]))
    background = Image.new("L", (1224, 1224), "white")
    background.paste(render_text("The ladder slipped."))
    scan, page = pdfium.PdfImage.new(document), document[0]
    scan.set_bitmap(pdfium.PdfBitmap.from_pil(background))
    scan.set_matrix(pdfium.PdfMatrix().scale(612, 612))
    page.insert_obj(scan)
    page.gen_content()
    document.save(data := io.BytesIO())
    assert "The ladder slipped." in read_file("a.pdf", data.getvalue()).documents[0].text


@pytest.mark.parametrize(("dtype", "image_format"), [("<u2", "PNG"), (">u2", "TIFF")])
def test_16_bit_samples_are_scaled_instead_of_clipped(dtype, image_format):
    image = Image.fromarray(np.array([[5140, 65535]], dtype))
    [page] = ocr.parse_image(encode_image(image, image_format)).blocks
    assert np.asarray(Image.open(io.BytesIO(page.data))).tolist() == [[20, 255]]


def test_tesseract_is_found_in_conda_library_directory(monkeypatch, tmp_path):
    executable = tmp_path / "Library/bin" / ("tesseract.exe" if os.name == "nt" else "tesseract")
    executable.parent.mkdir(parents=True)
    executable.touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert Path(ocr.find_tesseract()) == executable
