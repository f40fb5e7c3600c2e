import pytest

import workbench as wb
from workbench.search.parser import parse_query, parse_rule
from workbench.search.syntax import And, AttributeTerm, Near, Not, Or, TextTerm

A, B, C = map(TextTerm, "abc")


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("a b OR c", And((A, Or((B, C))))),
        ("(a AND b) OR c", Or((And((A, B)), C))),
        ("a OR b NEAR/3 c", Or((A, Near((B, C), 3)))),
        ("a near/3 b", Near((A, B), 3)),
        ("a -(b c)", And((A, Not(And((B, C)))))),
        ("a OR NOT(b)", Or((A, Not(B)))),
        ('Verb:"Not Wear"', AttributeTerm("verb:not wear")),
        ("“body part:hand”", AttributeTerm("body part:hand")),
        ("(person:*)", AttributeTerm("person:", is_prefix=True)),
    ],
)
def test_operators_group_by_precedence(rule, expected):
    assert parse_rule(rule) == expected


@pytest.mark.parametrize("rule", ["12:30", "https://a.example", '"Re: Oslo"', "401(k)", '"OR"'])
def test_text_with_punctuation_is_one_term(rule):
    assert isinstance(parse_rule(rule), TextTerm)


@pytest.mark.parametrize(
    "rule",
    [
        "",
        "(a",
        "a)",
        '"a',
        "a OR",
        "a or b",
        "a NEAR b",
        "a NEAR/x b",
        "a NEAR/2 (b c)",
        "(" * 999 + "a",
    ],
)
def test_an_invalid_rule_is_quoted_in_the_error(rule):
    with pytest.raises(wb.WorkbenchError) as error:
        parse_rule(rule)
    assert rule[:20] in str(error.value)


def test_a_search_query_tolerates_pasted_text():
    assert parse_query('(a "b', ()) == And((A, B))
    assert parse_query("NEAR", ()) == TextTerm("near")
    assert isinstance(parse_query("note:ice", {"noun"}), TextTerm)
