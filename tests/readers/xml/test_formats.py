import socket
from datetime import datetime
from itertools import count

import pytest

import workbench as wb
from workbench.core.errors import WorkbenchError

LOG = """<log><entry n="7" site="North"><when>2024-03-05</when><crew><name>Ada</name><name>Bo</name>
</crew><body><p>A <b>ladder</b> fell</p><p>Nobody was hurt</p></body></entry></log>"""
XSL = """xmlns:xsl="http://www.w3.org/1999/XSL/Transform" version="1.0"
xmlns:e="http://exslt.org/common" extension-element-prefixes="e" """
XSD = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'


def format_idol(reference):
    return f"<DOCUMENT><DREREFERENCE>{reference}</DREREFERENCE></DOCUMENT>"


@pytest.fixture
def write_file(tmp_path):
    numbers = count()

    def write_file(text):
        (path := tmp_path / f"{next(numbers)}.xml").write_text(text)
        return path

    return write_file


@pytest.fixture
def write_schema(write_file):
    return lambda root, declarations="": write_file(
        f'<xs:schema {XSD}>{declarations}<xs:element name="{root}"/></xs:schema>'
    )


@pytest.fixture
def write_stylesheet(write_file):
    return lambda body, declarations="": write_file(
        f"<xsl:stylesheet {XSL}>{declarations}"
        f'<xsl:template match="/">{body}</xsl:template></xsl:stylesheet>'
    )


def summarize_result(result):
    return [(document.id, document.route) for document in result.documents], len(result.problems)


def test_idol_xml_is_read_at_any_depth(read_file):
    xml = """<A><B><DOCUMENT><DREREFERENCE>r</DREREFERENCE><DRETITLE>T</DRETITLE><CITY>Oslo</CITY>
    <CITY>Bern</CITY><DREDATE>2024/03/05</DREDATE><DRECONTENT>Ada.</DRECONTENT></DOCUMENT></B></A>"""
    [document] = read_file("x.xml", xml).documents
    assert (document.id, document.title, document.text, document.route) == (
        "x.xml#r",
        "T",
        "Ada.",
        "idol",
    )
    assert (document.date, document.fields) == (datetime(2024, 3, 5), {"city": ["Oslo", "Bern"]})


def test_the_first_stylesheet_whose_schema_matches_runs(read_file, write_schema, write_stylesheet):
    pairs = [
        (write_schema(root), write_stylesheet(format_idol(n)))
        for n, root in enumerate(["other", "log", "log"])
    ]
    result = read_file(
        "x.xml", LOG, transforms=pairs, default_transform=write_stylesheet(format_idol("default"))
    )
    assert summarize_result(result) == ([("x.xml#1", "xslt, idol")], 0)


def test_the_default_stylesheet_runs_where_no_schema_matches(
    read_file, write_schema, write_stylesheet
):
    pairs = {write_schema("other"): write_stylesheet(format_idol(0))}
    result = read_file(
        "x.xml", LOG, transforms=pairs, default_transform=write_stylesheet('<r n="d"/>')
    )
    assert summarize_result(result) == ([("x.xml#d", "xslt, saffron")], 0)


def test_xml_that_no_stylesheet_claims_is_mapped_as_it_is(
    read_file, write_schema, write_stylesheet
):
    result = read_file(
        "x.xml",
        format_idol("own"),
        transforms=[(write_schema("other"), write_stylesheet(format_idol(0)))],
    )
    assert summarize_result(result) == ([("x.xml#own", "idol")], 0)


def test_a_stylesheet_may_write_documents_without_a_wrapper(read_file, write_stylesheet):
    assert (
        len(
            read_file(
                "x.xml", LOG, default_transform=write_stylesheet(format_idol(1) + format_idol(2))
            ).documents
        )
        == 2
    )


@pytest.mark.parametrize(
    "body", ['<xsl:message terminate="yes">No</xsl:message>', "<xsl:value-of/>"]
)
def test_a_failed_transformation_falls_back_and_is_a_problem(
    read_file, write_schema, write_stylesheet, body
):
    result = read_file("x.xml", LOG, transforms=[(write_schema("log"), write_stylesheet(body))])
    assert summarize_result(result) == ([("x.xml", "fallback")], 1)
    assert result.documents[0].text.endswith("A ladder fell\n\nNobody was hurt")


@pytest.mark.parametrize("body", ["<DOCUMENTS/>", ""])
def test_no_documents_after_a_matched_schema_is_a_success(
    read_file, write_schema, write_stylesheet, body
):
    result = read_file("x.xml", LOG, transforms=[(write_schema("log"), write_stylesheet(body))])
    assert summarize_result(result) == ([], 0) and not result.failed


def test_no_documents_otherwise_falls_back(read_file, write_stylesheet):
    for options in ({}, {"default_transform": write_stylesheet("<none/>")}, {"record": "item"}):
        result = read_file("x.xml", LOG, **options)
        assert summarize_result(result) == ([("x.xml", "fallback")], 0)
        assert "record=" in result.notes[0]


def test_malformed_xml_falls_back_and_names_the_line(read_file):
    result = read_file("x.xml", "<log>\n<p>Ada left.</log>")
    assert result.documents[0].text == "Ada left." and "line 2" in result.problems[0].message


@pytest.mark.parametrize("xml", [LOG, LOG.replace("<log>", '<log xmlns="urn:example">')])
def test_xpath_maps_records(read_file, xml):
    paths = {"id": "@n", "date": "when", "text": "body", "fields": {"crew/name": "person"}}
    [document] = read_file("x.xml", xml, record="/log/entry", **paths).documents
    assert (document.id, document.route, document.date) == (
        "x.xml#7",
        "xpath",
        datetime(2024, 3, 5),
    )
    assert (document.text, document.fields) == (
        "A ladder fell\n\nNobody was hurt",
        {"person": ["Ada", "Bo"]},
    )


def test_what_no_xpath_names_becomes_attributes(read_file):
    [document] = read_file("x.xml", LOG, record="entry", id="@n", text="body/p").documents
    assert document.text == ["A ladder fell", "Nobody was hurt"]
    assert document.fields == {"site": ["North"], "when": ["2024-03-05"], "name": ["Ada", "Bo"]}


@pytest.mark.parametrize(
    ("path", "expected_message"), [("story", "finds nothing"), ("body[", "not a valid")]
)
def test_a_wrong_xpath_is_named(read_failure, path, expected_message):
    assert expected_message in read_failure("x.xml", LOG, record="entry", text=path)


def test_a_stylesheet_in_the_directory_that_it_serves_is_no_input(
    write_file, write_stylesheet, tmp_path
):
    path = write_stylesheet(format_idol(1)).rename(tmp_path / "log.xsl")
    write_file(LOG)
    assert wb.ingest(tmp_path, default_transform=path).resources["resource"].tolist() == ["1.xml#1"]


def test_a_missing_stylesheet_raises(read_file):
    with pytest.raises(WorkbenchError, match=r"nowhere\.xsl"):
        read_file("x.xml", LOG, default_transform="nowhere.xsl")


@pytest.mark.parametrize(
    "body",
    ['<r><as><a c="x"><v>&e9;</v></a></as></r>', '<log a="&e9;">Ada</log>', "<log>Ada &e9;</log>"],
)
def test_entities_that_read_files_or_expand_without_bound_never_fall_back(
    read_failure, write_file, body
):
    nested_entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 20}">' for n in range(1, 10))
    for entities in (
        f'<!ENTITY e9 SYSTEM "{write_file("secret").as_uri()}">',
        f'<!ENTITY % p SYSTEM "{write_file("secret").as_uri()}">%p;',
        '<!ENTITY e0 "ha">' + nested_entities,
        '<!ENTITY e9 "&e9;">',
    ):
        message = read_failure("x.xml", f"<!DOCTYPE x [{entities}]>{body}")
        assert "refused" in message and "entit" in message


def test_a_bounded_entity_is_expanded(read_file):
    assert (
        read_file("x.xml", '<!DOCTYPE p [<!ENTITY a "Ada">]><p>&a;</p>').documents[0].text == "Ada"
    )


def test_stylesheets_and_schemas_reach_no_network(read_file, write_schema, write_stylesheet):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        for pair in [
            (write_schema("log"), write_stylesheet(f"<xsl:copy-of select=\"document('{url}')\"/>")),
            (write_schema("log"), write_stylesheet(format_idol(1), f'<xsl:include href="{url}"/>')),
            (
                write_schema("log", f'<xs:include schemaLocation="{url}"/>'),
                write_stylesheet(format_idol(1)),
            ),
        ]:
            assert summarize_result(read_file("x.xml", LOG, transforms=[pair])) == (
                [("x.xml", "fallback")],
                1,
            )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_stylesheets_write_no_file(read_file, write_stylesheet, tmp_path):
    body = f'<out><e:document href="{tmp_path}/made.txt"><x/></e:document></out>'
    assert read_file("x.xml", LOG, default_transform=write_stylesheet(body)).problems
    assert not (tmp_path / "made.txt").exists()
