"""The data of the lab's editor tabs: entries, patterns, codes, examples and settings."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.attribute_names import join_attribute_name, normalize_value
from workbench.corpus import Corpus
from workbench.extractors.namelist.entries import split_aliases
from workbench.extractors.namelist.extractor import NamelistExtractor
from workbench.extractors.negation import NAMELIST_PREFIX
from workbench.search.codes import parse_codes
from workbench.templates.template import Template
from workbench.views.lab.edits import get_pattern_key, index_entries, list_extractor_ids
from workbench.views.lab.pagination import create_page, to_records
from workbench.views.lab.preview import Preview
from workbench.views.lab.state import LabState

ENTRY_PAGE_SIZE = 50
_MAX_CONFLICT_COUNT = 5


def build_entry_context(
    state: LabState, template: Template, start_template: Template, corpus: Corpus, preview: Corpus
) -> dict[str, Any]:
    """Return one page of the namelist, with the number of observations of each in `corpus`."""
    view, entries = state.view, index_entries(template.namelist)
    category_sizes = entries["category"].value_counts(sort=False).to_dict()
    if view.entry_category in category_sizes:
        entries = entries[entries["category"] == view.entry_category]
    if query := view.entry_filter.strip():
        texts = entries["category"] + ":" + entries["value"] + "; " + entries["aliases"]
        entries = entries[texts.str.contains(query, case=False, regex=False)]

    # Rows are ordered by id, so that an edit in place does not move one. New rows come first.
    ids = pd.Index(list(map(state.entry_ids.get_id, entries.index.tolist())), dtype="str")
    recency = pd.Index(state.recent_entries, dtype="str").unique().get_indexer(ids)
    start_positions = index_entries(start_template.namelist).index.get_indexer(ids)
    page = create_page(view.entry_page, ENTRY_PAGE_SIZE, len(entries))
    order = np.lexsort((start_positions, -recency))[page.start : page.stop]

    rows = to_records(entries.assign(id=ids, attribute=entries.index).iloc[order])
    for row, (name, count) in zip(rows, _count_entries(rows, template, corpus), strict=True):
        aliases = "; ".join(split_aliases(row["aliases"], row["value"]))
        is_ambiguous = "," in aliases and ";" not in aliases
        row.update(counted_as=name, count=count, is_in_preview=name in preview.vocabulary.names)
        row["aliases"] = row["aliases"] if is_ambiguous else aliases
    return {
        "rows": rows,
        "page": page,
        "category_sizes": category_sizes,
        "conflicts": _list_conflicts(template.namelist),
    }


def _count_entries(
    rows: list[dict[str, Any]], template: Template, corpus: Corpus
) -> list[tuple[str, int]]:
    """Return the attribute that each entry counts as after any merge, and its observations."""
    names = [row["attribute"] for row in rows]
    negated_names = [
        join_attribute_name(row["category"], NAMELIST_PREFIX + normalize_value(row["value"]))
        for row in rows
    ]
    all_names = pd.Index(names + negated_names if template.negation else names, dtype="str")
    codes, new_names = template.relabel_attributes(all_names)
    counted_names = new_names.array.take(codes, allow_fill=True).fillna("")
    counts = _get_counts(corpus).reindex(counted_names, fill_value=0).to_numpy()
    totals = counts.reshape(1 + template.negation, len(rows)).sum(axis=0)
    return list(zip(counted_names[: len(rows)], totals.tolist(), strict=True))


def _get_counts(corpus: Corpus) -> pd.Series:
    return pd.Series(corpus.incidence.counts, corpus.vocabulary.names)


@lru_cache(maxsize=2)
def _list_conflicts(namelist: NamelistExtractor) -> list[dict[str, str]]:
    return to_records(namelist.conflicts().head(_MAX_CONFLICT_COUNT)) if len(namelist) else []


def list_pattern_rows(state: LabState, template: Template, preview: Preview) -> list[dict]:
    """Return each pattern with its id, and the counts of the values that it alone matches."""
    return [
        {
            "id": state.pattern_ids.get_id(get_pattern_key(pattern)),
            "pattern": pattern,
            "value_counts": preview.count_pattern_values(pattern),
        }
        for pattern in dict.fromkeys(template.patterns)
    ]


def list_code_rows(state: LabState, template: Template, corpus: Corpus) -> list[dict]:
    """Return each code with its id, and its number of observations in `corpus`."""
    counts, attributes = _get_counts(corpus), parse_codes(template.codes)
    return [
        {
            "id": state.code_ids.get_id(name),
            "name": name,
            "rule": rule,
            "attribute": attribute,
            "count": int(counts.get(attribute, 0)),
        }
        for attribute, (name, rule) in zip(attributes, template.codes.items(), strict=True)
    ]


def list_example_rows(template: Template) -> list[dict]:
    """Return each example with its row of `Template.check`, or None if it passes."""
    if not template.examples:
        return []
    failures = {row["example"]: row for row in to_records(template.check())}
    return [
        {"example": example, "failure": failures.get(number)}
        for number, example in enumerate(template.examples, 1)
    ]


def build_settings_context(template: Template) -> dict[str, Any]:
    """Return the settings that are not plain attributes of `template`."""
    extractors = template.extractors
    return {
        "day_first": any(getattr(extractor, "day_first", False) for extractor in extractors),
        "takes_stop_words": any(hasattr(extractor, "stop_words") for extractor in extractors),
        "extractor_ids": list_extractor_ids(template),
    }
