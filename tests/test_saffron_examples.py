"""The worked examples of Saffron's description of its ingestion templates."""

from itertools import combinations

import pytest
from lxml import etree

import workbench as wb

NAMES = {"person": ["mary", "john", "bob"], "company": ["acme"], "city": ["san jose"]}
FIRST, SECOND = "Mary and John both work at Acme.", "Mary works in San Jose with Bob."
FIRST_EXTRACTIONS = [
    ("person", 0, 4, "mary"),
    ("person", 9, 4, "john"),
    ("verb", 19, 4, "work"),
    ("company", 27, 4, "acme"),
]


def list_second_extractions(verb_length, shift=0):
    extractions = [
        ("person", 0, 4, "mary"),
        ("verb", 5, verb_length, "work"),
        ("city", 14, 8, "san jose"),
        ("person", 28, 3, "bob"),
    ]
    return [
        (category, start + shift, length, value) for category, start, length, value in extractions
    ]


def format_attribute(category, value, extracted=None):
    children = "".join(
        f'<exa c="{c}" o="{o}" l="{n}"><v><![CDATA[{v}]]></v></exa>'
        for c, o, n, v in extracted or ()
    )
    exas = "" if extracted is None else f"<exas>{children}</exas>"
    return f'<a c="{category}">\n<v><![CDATA[{value}]]></v>\n{exas}</a>'


def format_resource(*attributes, segments=()):
    resource_level = f"<as>{''.join(attributes)}</as>" if attributes else ""
    parts = "".join(f"<s><as>{''.join(segment)}</as></s>" for segment in segments)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<!DOCTYPE r SYSTEM "saffron-normalized-v4-single.dtd">\n'
        f'<r n="1">{resource_level}{f"<ss>{parts}</ss>" if parts else ""}</r>'
    )


def format_final_resource(verb_length):
    return format_resource(
        segments=[
            [format_attribute("text", FIRST, FIRST_EXTRACTIONS)],
            [format_attribute("text", SECOND, list_second_extractions(verb_length))],
        ]
    )


def canonicalize_xml(xml):
    return etree.canonicalize(etree.fromstring(xml.encode()), strip_text=True)


@pytest.fixture
def ingest_xml(tmp_path):
    def ingest_xml(xml, template):
        (tmp_path / "r.xml").write_text(xml)
        names = NAMES if template in ("WS XML Text", "WS XML Text Extraction") else None
        return wb.ingest(tmp_path / "r.xml", template=template, namelist=names)

    return ingest_xml


def test_resource_level_attributes_are_all_associated(ingest_xml):
    xml = format_resource(
        format_attribute("person", "john"),
        format_attribute("city", "raleigh"),
        format_attribute("state", "nc"),
    )
    corpus = ingest_xml(xml, "WS XML Raw")
    assert corpus.pairs()["count"].tolist() == [1, 1, 1]
    assert corpus.count("person:john", "city:raleigh", "state:nc") == 1
    assert canonicalize_xml(wb.to_xml(corpus)) == canonicalize_xml(xml)


def test_segments_meet_their_resource_but_not_each_other(ingest_xml):
    shared = ["company:acme", "industry:computer software"]
    west = ["person:mary", "city:san jose", "state:ca"]
    east = ["person:john", "city:raleigh", "state:nc"]
    resource_level, *segments = (
        [format_attribute(*name.split(":")) for name in names] for names in (shared, west, east)
    )
    xml = format_resource(*resource_level, segments=segments)
    corpus = ingest_xml(xml, "WS XML Raw")
    assert corpus.count(*shared, *west) == corpus.count(*shared, *east) == 1
    assert {corpus.count(one, other) for one in west for other in east} == {0}
    assert corpus.pairs(top=1).loc[0, :"resources"].tolist() == [*shared, 2, 1]
    assert canonicalize_xml(wb.to_xml(corpus)) == canonicalize_xml(xml)


@pytest.mark.parametrize(
    ("template", "xml", "verb_length"),
    [
        ("WS XML Raw", format_final_resource(4), 4),
        ("WS XML Text", format_resource(format_attribute("text", f"{FIRST} {SECOND}")), 5),
        (
            "WS XML Text Extraction",
            format_resource(
                segments=[[format_attribute("text", FIRST)], [format_attribute("text", SECOND)]]
            ),
            5,
        ),
        (
            "WS XML Text Segmentation",
            format_resource(
                format_attribute(
                    "text", f"{FIRST} {SECOND}", FIRST_EXTRACTIONS + list_second_extractions(4, 33)
                )
            ),
            4,
        ),
    ],
    ids=["raw", "text", "extraction", "segmentation"],
)
def test_each_template_gives_the_final_resource_and_its_counts(
    ingest_xml, template, xml, verb_length
):
    corpus = ingest_xml(xml, template)
    assert canonicalize_xml(wb.to_xml(corpus)) == canonicalize_xml(
        format_final_resource(verb_length)
    )
    segments = [
        sorted(f"{c}:{v}" for c, _, _, v in extractions)
        for extractions in (FIRST_EXTRACTIONS, list_second_extractions(4))
    ]
    for size, table in ((2, corpus.pairs()), (3, corpus.triples())):
        expected = {members: 1 for names in segments for members in combinations(names, size)}
        if size == 2:
            expected["person:mary", "verb:work"] = 2
        assert table.set_index(list("abc"[:size]))["count"].to_dict() == expected
    assert corpus.count("person:john", "person:bob") == 0


def test_extraction_alone_leaves_resource_level_text_at_resource_level(ingest_xml):
    corpus = ingest_xml(
        format_resource(format_attribute("text", f"{FIRST} {SECOND}")), "WS XML Text Extraction"
    )
    assert corpus.attributes["segment"].isna().all()
    assert corpus.count("person:john", "person:bob") == 1
    assert corpus.evidence("bob")["text"].tolist() == [f"{FIRST} {SECOND}"]
