import pytest

import workbench as wb

TEXT = (
    "He was not wearing a new harness. The harness that he had bought last year was not wearing "
    "well. She lost her helmet."
)


@pytest.fixture(scope="module")
def corpus():
    document = wb.Document("1", TEXT, fields={"site": "north"})
    return wb.ingest([document], namelist={"gear": ["harness", "helmet"]})


@pytest.mark.parametrize(
    ("rule", "expected_segments"),
    [
        ('"not wearing" gear:harness', [0, 1]),
        ('"not wearing" NEAR/2 gear:harness', [0]),
        ('"not wearing" NEAR/1 gear:harness', []),
        ('gear:harness NEAR/7 "not wearing"', [0, 1]),
        ("(wear* OR lost) NEAR/2 gear:*", [0, 2]),
        ("not NEAR/0 wearing NEAR/0 well", [1]),
        ("harness NEAR/9 harness", []),
        ("site:north -harness", [2]),
        ("NOT (harness bought)", [0, 2]),
    ],
)
def test_a_code_marks_the_matching_observations(corpus, rule, expected_segments):
    coded = corpus.assign_codes({"No PPE": rule})
    assert coded.evidence("code:no ppe")["segment"].tolist() == expected_segments
    assert coded.count("code:no ppe", "site:north") == len(expected_segments)


def test_codes_follow_where_per_and_merge(corpus):
    rule = {"both": "gear:harness NEAR/20 helmet"}
    assert corpus.assign_codes(rule).count("code:both") == 0
    assert corpus.per("resource").assign_codes(rule).count("code:both") == 1
    assert corpus.where("verb:buy").assign_codes({"a": "harness"}).count("code:a") == 1
    merged = corpus.merge({"gear:ppe": ["gear:harness", "gear:helmet"]})
    assert merged.assign_codes({"a": "her NEAR/0 gear:ppe"}).count("code:a") == 1


def test_a_code_is_replaced_when_assigned_again(corpus):
    coded = corpus.assign_codes({"a": "harness", "b": "harness"}).assign_codes({"a": "helmet"})
    assert (coded.count("code:a"), coded.count("code:b"), len(coded.steps)) == (1, 2, 2)


@pytest.mark.parametrize(
    ("rule", "expected"), [("gear:harnes", "gear:harness"), ("gaer:*", "gear"), ("(a", r"\(a")]
)
def test_a_mistaken_rule_names_its_code(corpus, rule, expected):
    with pytest.raises(wb.WorkbenchError, match=f"'mine'.*{expected}"):
        corpus.assign_codes({"mine": rule})
