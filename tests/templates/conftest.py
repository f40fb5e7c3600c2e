import pytest

import workbench as wb

REPORT = "The worker fell 12 foot from a ladder and hurt his foot."


@pytest.fixture
def falls():
    return wb.TEMPLATES["WS XML Text"].derive(
        "Falls",
        namelist={"part": {"foot": ["heel", "b, c"]}, "big kit": ["Ladder", 'it\'s "x" \\']},
        patterns=[("height", r"(\d+) foot", r"\1 ft"), ("quote", r"'\w+'")],
        stop_words=["worker"],
        day_first=True,
        rename={"big kit": "equipment"},
        merge={"verb:hurt": "verb:injure"},
        drop="verb:fall",
        examples=[wb.Example(REPORT, ["height:12 ft", "part:foot"], absent=["number"])],
    )
