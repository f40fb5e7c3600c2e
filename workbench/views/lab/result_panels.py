"""The data of the lab's result panels: the annotated passages and the changes."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import pandas as pd

from workbench.core.arrays import NO_INDEX
from workbench.core.attribute_names import normalize_value, split_attribute_name
from workbench.evaluation.diff import Diff
from workbench.templates.code_rules import CODE_EXTRACTOR
from workbench.views.lab.pagination import create_page, to_records
from workbench.views.lab.state import ViewState
from workbench.views.markup import Mark, highlight_spans

PASSAGE_PAGE_SIZE = 8
MAX_ROW_COUNT = 40
#: The characters shown on either side of a changed mention.
_CONTEXT_CHARACTERS = 120

type Record = dict[str, Any]
type ColorGetter = Callable[[str], str]


def build_passage_context(
    view: ViewState, all_edits: Diff, last_edit: Diff, get_color: ColorGetter
) -> Record:
    """Return one page of passages: first those that `last_edit` changed, then `all_edits`."""
    frames, changes = all_edits.after.frames, all_edits.evidence()
    ids = frames.resources["resource"].iloc[frames.texts["resource"].unique()]
    attributes = frames.attributes
    if view.focus:
        resources = attributes.loc[attributes["attribute"] == view.focus, "resource"]
        former_ids = changes.loc[changes["before"] == view.focus, "resource"]
        ids = ids[ids.index.isin(resources) | ids.isin(former_ids)]
    ranks = 2 * ids.isin(last_edit.evidence()["resource"]) + ids.isin(changes["resource"])
    page = create_page(view.page, PASSAGE_PAGE_SIZE, len(ids))
    resources = ranks.sort_values(ascending=False, kind="stable").index[page.start : page.stop]

    mentions_by_text, codes_by_segment = defaultdict(list), defaultdict(list)
    for mention in attributes[attributes["resource"].isin(resources)].to_dict("records"):
        if mention["extractor"] == CODE_EXTRACTOR:
            codes_by_segment[mention["resource"], mention["segment"]].append(mention["attribute"])
        elif mention["start"] != NO_INDEX:
            mentions_by_text[mention["text_id"]].append(mention)
    changes_by_text = defaultdict(list)
    page_changes = changes[changes["resource"].isin(ids[resources])]
    for change in to_records(page_changes[page_changes["start"].notna()]):
        changes_by_text[change["resource"], change["text"]].append(change)
    changed_names = set(page_changes["after"].dropna())

    segments = defaultdict(list)
    texts = frames.texts[frames.texts["resource"].isin(resources)]
    for text_id, resource, segment, _, text in texts.itertuples():
        mentions, text_changes = mentions_by_text[text_id], changes_by_text[ids[resource], text]
        codes = codes_by_segment[resource, segment]
        names = {*codes, *(mention["attribute"] for mention in mentions)}
        names |= {change["before"] for change in text_changes}
        is_changed = bool(text_changes) or not changed_names.isdisjoint(codes)
        segments[resource].append(
            {
                "number": segment,
                "html": highlight_spans(text, _list_marks(mentions, text_changes, get_color)),
                "codes": codes,
                "is_relevant": _is_relevant(view, text, names, is_changed),
            }
        )
    titles = frames.resources["title"].fillna("")
    passages = [
        {"id": ids[resource], "title": titles[resource], "segments": segments[resource]}
        for resource in resources
    ]
    return {"passages": passages, "page": page}


def _is_relevant(view: ViewState, text: str, names: set[str], is_changed: bool) -> bool:
    """Return whether a segment matches the filter of `view`. The others are collapsed."""
    if view.is_pasting:
        return True
    if view.focus or view.entry:
        return (view.focus or view.entry) in names
    if view.containing.strip():
        return normalize_value(view.containing) in normalize_value(text)
    return is_changed


def _list_marks(
    mentions: list[Record], changes: list[Record], get_color: ColorGetter
) -> list[Mark]:
    """Return a mark for each mention, and for each lost one whose words now yield nothing."""
    change_by_start = {change["start"]: change for change in changes if change["after"]}
    losses = {change["start"]: change for change in changes if not change["after"]}
    marks = []
    for mention in mentions:
        start, end = mention["start"], mention["start"] + mention["length"]
        overlapping = [
            loss_start
            for loss_start, loss in losses.items()
            if loss_start < end and start < loss_start + loss["length"]
        ]
        replaced_names = ", ".join(losses.pop(loss_start)["before"] for loss_start in overlapping)
        change = change_by_start.get(start, {})
        old_names = change.get("before") or replaced_names
        category, value = split_attribute_name(mention["attribute"])
        title = f"{mention['attribute']}, from {mention['extractor']}"
        html_attributes = {
            "title": f"{title}; was {old_names}" if old_names else title,
            "data-category": category,
            "data-value": value,
            "data-extractor": mention["extractor"],
            "data-change": change.get("change", ""),
        }
        marks.append(Mark(start, end, get_color(category), html_attributes))
    for start, loss in losses.items():
        html_attributes = {"title": f"nothing; was {loss['before']}", "data-change": "lost"}
        marks.append(Mark(start, start + loss["length"], "#000000", html_attributes))
    return marks


def build_change_context(
    view: ViewState, diff: Diff, last_edit: Diff, get_color: ColorGetter
) -> Record:
    """Return the totals and changes of `diff`. The attributes that `last_edit` changed lead."""
    table, recent = diff.attributes, last_edit.attributes
    recent_names = recent["after"].fillna(recent["before"])
    is_recent = table["after"].fillna(table["before"]).isin(recent_names)
    table = pd.concat([table[is_recent], table[~is_recent]])
    has_focus = view.focus and table[["before", "after"]].isin([view.focus]).any(axis=None)
    evidence = to_records(diff.evidence(view.focus, top=MAX_ROW_COUNT)) if has_focus else []
    color = get_color(split_attribute_name(view.focus)[0]) if has_focus else ""
    return {
        "totals": diff.totals,
        "observation_counts": [len(corpus.incidence) for corpus in (diff.before, diff.after)],
        "rows": to_records(table.head(MAX_ROW_COUNT).drop(columns="example")),
        "omitted_count": max(len(table) - MAX_ROW_COUNT, 0),
        "pairs": to_records(_find_changed_pairs(diff)) if view.changes == "pairs" else [],
        "sentences": [_format_sentence(row, color) for row in evidence if row["start"] != ""],
    }


@lru_cache(maxsize=1)
def _find_changed_pairs(diff: Diff) -> pd.DataFrame:
    # A pair that fell to zero because a member was recategorised duplicates its new row.
    pairs, old_names = diff.associations(2 * MAX_ROW_COUNT), diff.recategorised["before"]
    is_redundant = (pairs["after"] == 0) & (pairs["a"].isin(old_names) | pairs["b"].isin(old_names))
    return pairs[~is_redundant].head(MAX_ROW_COUNT)


def _format_sentence(row: Record, color: str) -> Record:
    start, end = row["start"], row["start"] + row["length"]
    first, last = max(start - _CONTEXT_CHARACTERS, 0), end + _CONTEXT_CHARACTERS
    html = highlight_spans(row["text"][first:last], [Mark(start - first, end - first, color)])
    prefix, suffix = "…" * (first > 0), "…" * (last < len(row["text"]))
    return {"html": prefix + html + suffix, "resource": row["resource"]}
