import gc
import subprocess
import sys
from datetime import datetime
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.core.document import Attribute, Span

RESOURCE = """<r n="1" date="2024-03-05" title="Work">
<as><a c="Company"><v><![CDATA[ ACME ]]></v></a></as>
<ss>
<s p="0"><as><a c="text"><v>Mary&#13;works.</v>
<exas><exa c="person" o="0" l="4"><v>mary</v></exa></exas></a></as></s>
<s><as><a c="text"><v>Hm.</v><exas/></a></as></s>
<s/>
</ss>
</r>"""
DOCTYPE = '<?xml version="1.0"?>\n<!DOCTYPE r SYSTEM "saffron-normalized-v4-single.dtd">\n'


@pytest.mark.parametrize(
    "xml",
    [
        DOCTYPE + RESOURCE,
        (DOCTYPE + RESOURCE).encode("utf-16"),
        f"<export><!-- May --><batch>{RESOURCE}</batch></export>",
        f'<rs xmlns="urn:example">{RESOURCE}</rs>',
    ],
)
def test_a_resource_passes_through_unchanged_under_any_wrapper(read_file, xml):
    [document] = read_file("a.xml", xml).documents
    assert (document.id, document.title, document.route) == ("a.xml#1", "Work", "saffron")
    assert document.date == datetime(2024, 3, 5)
    assert document.attributes == [Attribute("Company", " ACME ")]
    assert document.segments == [
        [Attribute("text", "Mary\rworks.", [Span(0, 4, "person", "mary")])],
        [Attribute("text", "Hm.", [])],
        [],
    ]
    assert gc.isenabled()


def test_resources_of_one_number_are_separate_within_and_between_files(tmp_path):
    (tmp_path / "a.xml").write_text(RESOURCE)
    (tmp_path / "b.xml").write_text(f"<rs>{RESOURCE}{RESOURCE}</rs>")
    corpus = wb.ingest(tmp_path, template="WS XML Raw")
    assert corpus.resources["resource"].tolist() == ["a.xml#1", "b.xml#1", "b.xml#1 (2)"]


def test_an_empty_list_of_resources_is_no_failure(read_file):
    result = read_file("a.xml", "<rs>\n</rs>")
    assert (result.documents, result.problems) == ([], [])


def test_another_formats_r_element_is_no_resource(read_file):
    assert read_file("a.xml", "<p><r><t>Ada left.</t></r></p>").documents[0].route == "fallback"


@pytest.mark.parametrize(
    "xml", ['<r n="1">\n<as>\n</r>', '<r n="1">\n\nA & B</r>', '<rs>\n\n<r n="1"']
)
def test_malformed_xml_names_the_line(read_failure, xml):
    assert "line 3" in read_failure("a.xml", xml)


def test_a_file_that_is_truncated_keeps_its_whole_resources(read_file):
    result = read_file("a.xml", f"<rs>{RESOURCE}\n<r><as>")
    assert [document.id for document in result.documents] == ["a.xml#1"]
    assert "line 10" in result.problems[0].message


@pytest.mark.parametrize(
    "invalid_xml",
    [
        "<a><v>x</v></a>",
        '<a c="x"/>',
        '<a c="x"><v>x</v><exas><exa c="y" o="one" l="1"><v>y</v></exa></exas></a>',
        '<a c="x"><v>x</v><exas><exa c="y" o="0" l="99999999999"><v>y</v></exa></exas></a>',
    ],
)
def test_an_incomplete_attribute_fails_only_its_resource(read_file, invalid_xml):
    result = read_file("a.xml", f'<rs>\n<r n="0"><as>{invalid_xml}</as></r>{RESOURCE}</rs>')
    assert [document.status for document in result.documents] == ["failed", "ok"]
    assert "line 2" in result.problems[0].message


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory as Linux gives it")
def test_a_file_never_is_loaded_as_a_tree(tmp_path):
    resource = "<r><as>" + '<a c="city"><v>oslo</v></a>' * 100 + "</as></r>"
    (tmp_path / "a.xml").write_text(f"<rs>{resource * 3000}</rs>")
    script = """
from workbench.readers import *
[result] = read_files(find_files("a.xml"), ReadOptions())
print(len(result.documents), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    count, kilobytes = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()
    assert int(count) == 3000 and int(kilobytes) < 120_000  # Its tree alone takes 180 MB.


words = st.text('ab <&]>"é🙂', min_size=1, max_size=5)
spans = st.builds(lambda o, n, c, v: Span(o, o + n, c, v), *[st.integers(0, 9)] * 2, words, words)
attributes = st.lists(
    st.builds(Attribute, words, words, st.none() | st.lists(spans, max_size=2)), max_size=3
)


def format_attributes(attribute_list):
    def format_attribute(category, value, extractions):
        exas = "".join(
            f'<exa l="{end - start}" o="{start}" c={quoteattr(name)}><v>{escape(text)}</v></exa>'
            for start, end, name, text in extractions or ()
        )
        exas = "" if extractions is None else f"<exas>{exas}</exas>"
        return f"<a c={quoteattr(category)}><v>{escape(value)}</v>{exas}</a>"

    return f"<as>{''.join(format_attribute(*attribute) for attribute in attribute_list)}</as>"


@settings(derandomize=True, deadline=None)
@given(attributes, st.lists(attributes, max_size=3))
def test_any_resource_reads_back_as_it_was_written(read_file, resource_attributes, segments):
    segments_xml = "".join(f"<s>{format_attributes(segment)}</s>" for segment in segments)
    [document] = read_file(
        "a.xml", f"<r><ss>{segments_xml}</ss>{format_attributes(resource_attributes)}</r>"
    ).documents
    assert (document.attributes, document.segments) == (resource_attributes, segments)
