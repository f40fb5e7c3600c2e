import pytest

from workbench.core.errors import WorkbenchError
from workbench.readers import ReadOptions, decode_text

POLISH = "Żuraw przewrócił się na nabrzeżu w Gdańsku, a łańcuch pękł przy wejściu.\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (POLISH, "cp1250"),
        ("The café in Tromsø said that it’s “closed” until März.\n", "mac-roman"),
        ("Кран упал на причал, и рабочий получил травму руки.\n", "cp1251"),
        ("The winch jammed. ウインチが故障しました。\n", "iso-2022-jp"),
    ],
)
def test_a_legacy_encoding_is_detected_and_named(read_file, text, encoding):
    result = read_file("a.txt", text.encode(encoding))
    assert result.documents[0].text == text
    assert "a.txt" in result.notes[0] and "encoding=" in result.notes[0]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_unicode_needs_no_byte_order_mark_and_gets_no_note(read_file, encoding):
    result = read_file("a.txt", POLISH.encode(encoding))
    assert (result.documents[0].text, result.notes) == (POLISH, [])


def test_utf8_that_is_truncated_within_a_character_loses_only_that_character():
    assert decode_text((POLISH + "ż").encode()[:-1]) == POLISH + "\ufffd"


def test_utf8_with_a_stray_byte_loses_only_that_byte():
    assert decode_text(b"It\x92s " + POLISH.encode()) == "It\ufffds " + POLISH


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_the_encoding_option_overrides_detection(read_file, name):
    [document] = read_file(name, "text\nKøge".encode("cp865"), encoding="cp865").documents
    assert document.text.endswith("Køge")


def test_a_declared_charset_overrides_detection_in_html_saved_as_xls(read_file):
    page = '<meta charset="iso-8859-2"><table><tr><td>city<tr><td>Łódź</table>'
    assert read_file("t.xls", page.encode("iso-8859-2")).documents[0].fields == {"city": "Łódź"}


def test_an_unknown_encoding_is_an_error_as_an_option_and_is_ignored_as_a_declaration():
    assert decode_text("São Tomé".encode(), "x-unknown") == "São Tomé"
    with pytest.raises(WorkbenchError, match="'base64'"):
        ReadOptions(encoding="base64")


def test_a_truncated_character_may_be_the_only_one_outside_ascii():
    assert decode_text("The tug is at the café".encode()[:-1]) == "The tug is at the caf\ufffd"
    assert decode_text("The tug is at the café".encode("cp1252")) == "The tug is at the café"
