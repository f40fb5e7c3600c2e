import pytest

BOOK = "TIDES\n\nThe sea rose.\n\nProduced by the storm, a wave hit the quay."
LICENCE = "You may copy this file under the terms of the licence.\n\n"


@pytest.mark.parametrize(
    ("header", "footer"),
    [
        (
            "*** START OF THE PROJECT GUTENBERG EBOOK TIDES ***\n",
            "*** END OF THE PROJECT GUTENBERG EBOOK TIDES ***",
        ),
        (
            "***START OF THIS PROJECT GUTENBERG EBOOK TIDES AND\nSHORES***\n\n\n"
            "E-text prepared by Ada Berg and\nBo Dahl\n\n",
            "End of Project Gutenberg's Tides, by Cy Eng\n\n*** END OF THIS PROJECT GUTENBERG ***",
        ),
        (
            "***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\nNo warranty.\n"
            "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n\n"
            "This etext was prepared by Ada Berg.\n\n",
            "End of the Project Gutenberg Etext of Tides",
        ),
    ],
)
def test_header_credits_and_licence_are_removed(read_file, header, footer):
    text = f"The Project Gutenberg eBook of Tides\n\n{LICENCE}Title: Tides\n\n{header}"
    [document] = read_file("a.txt", f"{text}\n{BOOK}\n\n{footer}\n\n{LICENCE}").documents
    assert (document.text, document.title) == (BOOK, "Tides")


def test_html_edition_is_stripped(read_blocks):
    marker = "<div>*** {} OF THE PROJECT GUTENBERG EBOOK TIDES ***</div>"
    page = f"<p>{LICENCE}</p>{marker.format('START')}<p>The sea rose.{marker.format('END')}Terms"
    assert read_blocks("a.html", page) == ["The sea rose."]


def test_prose_about_project_gutenberg_is_unchanged(read_file):
    text = "Project Gutenberg began in 1971.\nEnd of Project Gutenberg was never near."
    assert read_file("a.txt", text).documents[0].text == text
