"""Optical character recognition through the Tesseract program."""

import io
import os
import re
import shutil
import subprocess
import sys

lazy from PIL import Image, ImageOps, ImageSequence

from workbench.core.errors import WorkbenchError
from workbench.readers.content import Content, ScannedPage
from workbench.readers.documents.hyphenation import build_vocabulary, dehyphenate_text
from workbench.readers.options import ReadOptions
lazy from workbench.readers.documents.pdf import render_page

_NOT_INSTALLED_MESSAGE = (
    "This needs OCR, and Tesseract is not installed. Run `apt install tesseract-ocr`, "
    "`brew install tesseract` or `conda install -c conda-forge tesseract`."
)
_MISSING_LANGUAGE = re.compile(r"Failed loading language '([^']*)'")


def parse_image(data: bytes) -> Content:
    """Return the pages of an image as upright 8-bit grayscale PNGs, ready for OCR.

    Raises
    ------
    WorkbenchError
        If `data` is not an image, or exceeds Pillow's pixel limit.
    """
    pages = []
    try:
        image = Image.open(io.BytesIO(data))
        frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
        for page_number, frame in enumerate(frames, 1):
            # Always re-encoded: Tesseract reads input that is not an image as a list of paths.
            grayscale = _convert_to_grayscale(ImageOps.exif_transpose(frame))
            grayscale.save(buffer := io.BytesIO(), "PNG", compress_level=1)
            pages.append(ScannedPage(page_number, buffer.getvalue()))
    except Image.DecompressionBombError as error:
        raise WorkbenchError(f"The image is too large: {error}") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise WorkbenchError("The file is corrupt, or not an image.") from error
    return Content(pages)


def find_tesseract() -> str | None:
    """Return the path of the Tesseract executable, or None if it is not installed."""
    # A kernel started without activating its conda environment lacks these directories on PATH.
    directories = [os.path.join(sys.prefix, "bin"), os.path.join(sys.prefix, "Library", "bin")]
    return shutil.which("tesseract") or shutil.which("tesseract", path=os.pathsep.join(directories))


def recognize_page(page: ScannedPage, options: ReadOptions) -> str:
    """Return the text of `page`, recognized in `options.ocr_language`.

    Raises
    ------
    WorkbenchError
        If Tesseract or one of the languages is not installed, or Tesseract fails.
    subprocess.TimeoutExpired
        After `options.timeout` seconds.
    """
    executable = find_tesseract()
    if executable is None:
        raise WorkbenchError(_NOT_INSTALLED_MESSAGE)
    process = subprocess.run(
        [executable, "stdin", "stdout", "--psm", "1", "-l", options.ocr_language],
        input=render_page(page.data) if page.data.startswith(b"%PDF") else page.data,
        capture_output=True,
        timeout=options.timeout,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # Pages already run in parallel.
    )
    stderr = " ".join(process.stderr.decode("utf-8", "replace").split())
    # Tesseract exits with status 0 if any one language loads. "osd" only detects orientation.
    if missing_languages := sorted(set(_MISSING_LANGUAGE.findall(stderr)) - {"osd"}):
        raise WorkbenchError(
            f"Tesseract has no data for {', '.join(map(repr, missing_languages))} in "
            f"ocr_language={options.ocr_language!r}. Install the language, or remove it."
        )
    if process.returncode:
        raise WorkbenchError(f"Tesseract failed: {stderr[:400]}")
    text = process.stdout.decode("utf-8", "replace").replace("\r\n", "\n").strip()
    return dehyphenate_text(text, build_vocabulary(text))


def _convert_to_grayscale(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow clips 16-bit and floating-point samples at 255 instead of scaling them.
        image = image.convert("F")
        _, max_sample = image.getextrema()
        scale = 255 / (max_sample or 1)  # type: ignore[operator]
        image = image.point(lambda sample: sample * scale)
    elif image.has_transparency_data:
        background = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(background, image.convert("RGBA"))
    return image.convert("L")
