"""The suggestions that the template lab offers, and the edits that accept them."""

from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from workbench.core.attribute_names import normalize_value, split_attribute_name
from workbench.core.errors import WorkbenchError
from workbench.corpus import Corpus
from workbench.evaluation.candidates import find_candidates
from workbench.evaluation.namelist_suggestions import rank_by_similarity, relate_to_namelist
from workbench.evaluation.word_similarity import ContextVectors
from workbench.templates.template import Template
from workbench.views.lab.edits import Entry, index_entries, list_categories, parse_entry
from workbench.views.lab.pagination import create_page, to_records
from workbench.views.lab.state import ViewState

SUGGESTION_PAGE_SIZE = 40
#: The candidates of each kind that are compared with the namelist after every edit.
MAX_CANDIDATE_COUNT = 1500


class SuggestionSource:
    """Suggestions from `corpus`, which is read once, when the first is needed."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._relate_to_namelist = lru_cache(maxsize=1)(
            lambda namelist: relate_to_namelist(self._candidates, namelist)
        )

    @cached_property
    def _candidates(self) -> pd.DataFrame:
        return find_candidates(self._corpus).groupby("kind").head(MAX_CANDIDATE_COUNT)

    @cached_property
    def _vectors(self) -> ContextVectors:
        return ContextVectors(self._corpus)

    def list_suggestions(self, template: Template) -> pd.DataFrame:
        """Return the suggestions that `template` does not list, merge or have as stop words."""
        table = self._relate_to_namelist(template.namelist)
        is_handled = table["suggestion"].isin(template.stop_words)
        return table[~(is_handled | table["attribute"].isin(list(template.merge)))]

    def build_context(self, template: Template, view: ViewState) -> dict[str, Any]:
        """Return one page of the suggestions that `view` asks for."""
        table = self._select_kind(template, view.kind, view.like)
        query = normalize_value(view.suggestion_filter)
        table = table[table["suggestion"].str.contains(query, regex=False)]
        page = create_page(view.suggestion_page, SUGGESTION_PAGE_SIZE, len(table))
        return {"rows": to_records(table.iloc[page.start : page.stop]), "page": page}

    def plan_edits(
        self, template: Template, suggestions: list[str], category: str, kind: str, like: str
    ) -> tuple[list[Entry], dict[str, str]]:
        """Return the entries and the merges that accept `suggestions`.

        An alias of an entry joins that entry. Without a `category`, an alias of another name is
        merged into it: unlike a namelist alias, "Darcy" then does not match in "Miss Darcy".
        """
        table = self._select_kind(template, kind, like).drop_duplicates("suggestion")
        rows = {row["suggestion"]: row for row in to_records(table)}
        entry_attributes = index_entries(template.namelist).index
        entries, merges, category = [], {}, category.strip()
        for suggestion in suggestions:
            if suggestion not in rows:
                raise WorkbenchError(f"{suggestion!r} is not among the suggestions.")
            row = rows[suggestion]
            target_category, target_value = split_attribute_name(row["alias_of"])
            if row["alias_of"] in entry_attributes:
                entries.append(parse_entry(target_category, target_value, [suggestion]))
            elif row["alias_of"] and category:
                entries.append(parse_entry(category, target_value, [suggestion]))
            elif row["alias_of"]:
                merges[row["attribute"]] = row["alias_of"]
            elif category or row["category"]:
                entries.append(parse_entry(category or row["category"], suggestion))
            else:
                raise WorkbenchError(f"Type a category for {suggestion!r} first.")
        return entries, merges

    def _select_kind(self, template: Template, kind: str, like: str) -> pd.DataFrame:
        table = self.list_suggestions(template)
        if kind != "similar":
            return table[table["kind"] == kind] if kind else table
        if not (category := choose_seed_category(template, like)):
            return table[:0]
        return rank_by_similarity(table, self._vectors, template.namelist, category)


def choose_seed_category(template: Template, like: str) -> str:
    """Return `like` if the namelist has that category, or else its last category, if any."""
    categories = list_categories(template.namelist)
    return like if like in categories else next(reversed(categories), "")
