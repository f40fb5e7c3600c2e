import pytest

import workbench as wb

extract = wb.TEMPLATES["WS XML Text"].extract


@pytest.mark.parametrize(
    ("amount", "value"),
    [
        ("1.200 €", "€1,200"),
        ("€1,50", "€1.50"),
        ("15,50 €", "€15.50"),
        ("€1.200,50", "€1,200.50"),
        ("€1,200.50", "€1,200.50"),
        ("€1.25", "€1.25"),
        ("€1.250 million", "€1,250,000"),
        ("$5-10 million", "$5,000,000-$10,000,000"),
    ],
)
def test_decimal_comma_amounts_and_ranges_keep_their_magnitude(amount, value):
    assert extract(f"It was {amount} in all.")["attribute"].tolist() == [f"currency:{value}"]


@pytest.mark.parametrize(
    ("text", "segment_count"),
    [("He fell 6 ft. Bo called.", 2), ("A 6 ft. ladder fell.", 1), ("In 2020 Ft. Worth grew.", 1)],
)
def test_feet_can_end_a_sentence(text, segment_count):
    assert extract(text)["segment"].nunique() == segment_count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3,5%", ["number:3.5%"]),
        ("3,5 million", ["number:3500000"]),
        ("2,75 kg", ["number:2.75"]),
        ("1.234,56", ["number:1234.56"]),
        ("$4,99", ["currency:$4.99"]),
        ("1,200 kg", ["number:1200"]),
        ("5.125%", ["number:5.125%"]),
        ("1,2 and 3", ["number:1", "number:2", "number:3"]),
    ],
)
def test_english_text_has_a_decimal_comma_only_where_a_list_is_impossible(text, expected):
    attributes = extract(f"It was {text} in all.")["attribute"]
    assert attributes[attributes.str.match("number|currency")].tolist() == expected
