import datetime

import pandas as pd
import pytest

import workbench as wb


def test_where_filters_every_frame_and_keeps_segment_numbers(reports):
    selection = reports.where(any_of=["ada", "bo"], without="crane", resources=["a", "b"])
    assert selection.segments[["resource", "segment"]].values.tolist() == [["a", 1], ["a", 2]]
    assert (
        selection.resources["resource"].tolist()
        == [document.id for document in selection.documents]
        == ["a"]
    )
    assert len(selection.texts) == 2
    assert "slip" not in selection.attributes["value"].tolist()
    assert selection.per("resource").evidence()["text"].tolist() == [
        "Ada fell from the ladder. Bo came."
    ]
    with pytest.raises(wb.WorkbenchError, match="no resource 'z'"):
        reports.where(resources="z")


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ({"end": 2020}, "ab"),
        ({"end": "2020-03-31"}, "ab"),
        ({"end": datetime.date(2020, 3, 31)}, "ab"),
        ({"end": "2020-03-31 12:00"}, "a"),
        ({"start": "2020-03"}, "bc"),
        ({"start": pd.Timestamp("2021-03-01"), "end": "2021-03-01"}, "c"),
    ],
)
def test_a_date_range_is_inclusive_and_says_what_was_undated(reports, bounds, expected):
    with pytest.warns(wb.WorkbenchWarning, match="1 undated resource was left out"):
        selection = reports.where(**bounds)
    assert "".join(selection.resources["resource"]) == expected
    assert "1 undated resource was left out" in repr(selection)


@pytest.mark.parametrize(
    "bounds", [{"start": "03/04/2021"}, {"end": "2021-13"}, {"start": 2021, "end": 2020}]
)
def test_an_unclear_date_range_is_refused(reports, bounds):
    with pytest.raises(wb.WorkbenchError, match=next(iter(bounds))):
        reports.where(**bounds)


def test_merge_and_drop_reach_the_frames_and_the_evidence(reports):
    relabelled = reports.merge({"tool:rig": ["ladder", "crane"], "person": "who"}).drop(
        "verb", "site"
    )
    assert relabelled.count("tool:rig") == 6
    assert relabelled.count("who:ada") == 2
    assert not {"verb", "site", "person"} & set(relabelled.attributes["category"])
    spans = relabelled.evidence("who:bo", "rig", spans=True).loc[0, "spans"]
    assert spans == [(0, 2, "who", "bo"), (17, 22, "tool", "rig")]
    assert reports.count("ladder") == 4
    with pytest.raises(wb.WorkbenchError, match="Nearest: 'tool:ladder'"):
        reports.drop("lader")


def test_merge_accepts_a_frame_and_skips_rows_without_a_canonical_name(reports):
    aliases = pd.DataFrame(
        {
            "attribute": ["person:bo", "person:cy", "tool:crane"],
            "canonical": ["person:ada", None, ""],
        }
    )
    merged = reports.merge(aliases)
    assert [merged.count(name) for name in ("ada", "cy", "crane")] == [4, 1, 2]
    with pytest.raises(wb.WorkbenchError, match="'canonical'"):
        reports.merge(aliases[["attribute"]])
