"""Validation of the keywords of `explore` and `Explorer.filter`."""

import datetime
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.validation import as_list, suggest_name, validate_choice, validate_count
from workbench.queries.itemset_scores import TRIPLE_SCORES
from workbench.views.explorer.derivation import SWITCH_LIST_METHODS, apply_switches
from workbench.views.explorer.expressions import Evaluator
from workbench.views.explorer.state import QueryState
from workbench.views.theme import SCORE_LABELS

#: The filters that change which kind of rows the table lists.
ROW_KIND_FILTERS = ("category", "between", "triples")
_FILTER_NAMES = (
    *ROW_KIND_FILTERS,
    *("min_count", "sort", "start", "end", "per", "top", "control"),
    *SWITCH_LIST_METHODS,
)


def apply_filters(
    query: QueryState, filters: Mapping[str, Any], evaluator: Evaluator
) -> QueryState:
    """Return `query` with `filters` changed. None or an empty string restores the default.

    Raises
    ------
    TypeError
        If a filter's name is unknown.
    WorkbenchError
        If its value is invalid.
    """
    for name in filters.keys() - _FILTER_NAMES:
        raise TypeError(f"There is no filter {name!r}. {suggest_name(name, _FILTER_NAMES)}")
    changes = {name: _convert_value(name, value) for name, value in filters.items()}
    if isinstance(changes.get("join_terms"), str):
        changes["join_terms"] = [changes["join_terms"]]
    if not isinstance(changes.get("between", False), bool):
        categories = as_list(changes["between"])
        changes |= {"category": categories, "between": True, "triples": len(categories) == 3}
    categories = as_list(changes.pop("category", query.category))
    previous_query, query = query, query.replace_fields(**changes)

    validate_count("min_count", query.min_count or 0)
    validate_count("top", query.top, minimum=1)
    if "sort" not in filters and query.sort in TRIPLE_SCORES and not query.triples:
        query = query.replace_fields(sort="g2")
    validate_choice("sort", query.sort, [*SCORE_LABELS, *(TRIPLE_SCORES if query.triples else ())])
    if categories != list(query.category):
        vocabulary = evaluator.evaluate_expression(apply_switches(query)).vocabulary
        query = query.replace_fields(category=[*map(vocabulary.resolve_category, categories)])
    if query.merge_aliases and not previous_query.merge_aliases:
        aliases = evaluator.evaluate_expression(apply_switches(query).arguments[0])
        query = query.rename_attributes(
            dict(zip(aliases["attribute"], aliases["canonical"], strict=True))
        )
    return query


def _convert_value(name: str, value: Any) -> Any:
    """Return `value` in a form that can be saved as JSON."""
    if isinstance(value, str):
        value = value.strip() or None
    if value is None or (name == "per" and value in ("sentence", "segment")):
        return QueryState.model_fields[name].default
    if name not in ("start", "end"):
        return value
    if isinstance(value, datetime.date | np.datetime64):
        timestamp = pd.Timestamp(value)
        timestamp = timestamp.tz_convert(None) if timestamp.tzinfo else timestamp
        return str(timestamp.date() if timestamp == timestamp.normalize() else timestamp)
    return str(value)
