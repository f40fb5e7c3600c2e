import pytest

from workbench.readers.xml.transforms import is_remote_url

STORIES = """<!DOCTYPE wire SYSTEM "wire.dtd">
<STORY NO="7" LANG=en><TEXT>&#2;Rye & oats cost &lt; 5 &euro; or < 6.&#3;</TEXT></STORY>
<STORY NO="8" LANG=de><TEXT><![CDATA[Hops & malt.]]></TEXT></STORY>
"""


@pytest.mark.parametrize("name", ["a.sgm", "a.xml", "a.txt", "ap880212"])
@pytest.mark.parametrize("record", ["STORY", "/STORY", "//STORY"])
def test_records_without_a_root_element_are_read(read_file, name, record):
    result = read_file(name, STORIES, record=record, id="@NO")
    assert not result.problems
    assert [(document.id, document.text) for document in result.documents] == [
        (f"{name}#7", "Rye & oats cost < 5 € or < 6."),
        (f"{name}#8", "Hops & malt."),
    ]


def test_a_truncated_file_yields_its_records_and_a_problem(read_file):
    result = read_file("a.xml", "<a><b><text>Ada.</text></b><b><text>Bo.", record="b")
    assert [document.text for document in result.documents] == ["Ada.", "Bo."]
    assert "Malformed XML" in result.problems[0].message


def test_prose_that_mentions_the_element_remains_text(read_file):
    assert read_file("a.txt", "Use <STORY> here.", record="STORY").documents[0].route == "text"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        (r"\\Files\styles\main.xsl", False),
        ("file://files/styles/common.xsl", False),
        ("//files/styles/common.xsl", False),
        (r"C:\styles\common.xsl", False),
        ("file:///C:/styles/common.xsl", False),
        (r"\\other\styles\common.xsl", True),
        ("file:////other/styles/common.xsl", True),
        ("https://files/styles/common.xsl", True),
    ],
)
def test_a_stylesheet_on_a_share_may_import_only_from_its_host_or_this_machine(url, expected):
    assert is_remote_url(url, r"\\files\styles\main.xsl") == expected


def test_paragraph_tags_without_end_tags_do_not_nest_the_records(read_file):
    records = "<DOC><TEXT><P>Ice.<P>R&D.</TEXT></DOC>" * 2
    result = read_file("a.sgml", records, record="DOC")
    assert [document.text.split() for document in result.documents] == [["Ice.", "R&D."]] * 2
    assert not result.problems
