"""Rendering the template lab's state as HTML panels."""

from collections.abc import Callable
from functools import lru_cache, partial
from types import FrameType
from typing import Any

from workbench.core.attribute_names import split_attribute_name
from workbench.core.document import Document
from workbench.core.rendering import ENVIRONMENT, render_template
from workbench.corpus import Corpus
from workbench.evaluation.diff import Diff
from workbench.extractors.namelist.extractor import NamelistExtractor
from workbench.templates.template import Template
from workbench.views.explorer.source_code import CorpusNamer
from workbench.views.lab import editor_panels, result_panels
from workbench.views.lab.edits import Entry, index_entries, list_categories
from workbench.views.lab.preview import Preview
from workbench.views.lab.python_code import format_derivation
from workbench.views.lab.sampling import find_entry_passages, find_text_passages, sample_passages
from workbench.views.lab.state import LabState, ViewState
from workbench.views.lab.suggestions import SuggestionSource, choose_seed_category
from workbench.views.protocol.widget import DeferredPanel
from workbench.views.theme import assign_colors

ENVIRONMENT.filters["split_attribute_name"] = split_attribute_name


class LabRenderer:
    """Renders states of a lab that was opened on `start`, and caches what they share."""

    def __init__(self, start: Corpus, caller: FrameType | None) -> None:
        self._start = start
        self._corpus_namer = CorpusNamer(start, caller)
        self.sample = Preview(sample_passages(start.documents))
        self.suggestion_source = SuggestionSource(start)
        self._load_preview = lru_cache(maxsize=2)(self._create_preview)
        self._colors: dict[str, str] = {}

    def get_preview(self, view: ViewState, template: Template) -> Preview:
        """Return the passages that `view` shows."""
        if view.is_pasting:
            return self._load_preview(pasted=view.pasted)
        if view.entry in (entries := index_entries(template.namelist)).index:
            return self._load_preview(entry=Entry(*entries.loc[view.entry]))
        if view.containing.strip():
            return self._load_preview(containing=view.containing)
        return self.sample

    def format_code(self, template: Template) -> str:
        """Return code that derives `template` from that of the starting corpus."""
        corpus_code = self._corpus_namer.format_expression()
        return format_derivation(self._start.template, template, corpus_code)

    def render_panels(
        self,
        state: LabState,
        template: Template,
        previous_template: Template,
        full_diff: Diff | None,
        is_saved: bool,
    ) -> dict[str, str | DeferredPanel]:
        """Return the panels. `full_diff` is that of the collection, if `template` is applied."""
        view, start_template = state.view, self._start.template
        preview = self.get_preview(view, template)
        all_edits = preview.compare_templates(start_template, template)
        last_edit = preview.compare_templates(previous_template, template)
        diff, scope = self._choose_diff(view, template, preview, full_diff)
        examples = editor_panels.list_example_rows(template)
        pattern_preview = self.sample if scope in ("sample", "whole collection") else preview
        categories = list_categories(template.namelist)
        for category in categories:
            self._get_color(category)
        render = partial(self._render_panel, view=view, template=template, scope=scope)

        panels: dict[str, str | DeferredPanel] = {
            "root": render(
                "root",
                state=state,
                is_saved=is_saved,
                is_applied=full_diff is not None,
                failure_count=sum(row["failure"] is not None for row in examples),
                categories=categories,
                seed_category=choose_seed_category(template, view.like),
            ),
            "entries": render(
                "entries",
                **editor_panels.build_entry_context(
                    state, template, start_template, diff.after, all_edits.after
                ),
            ),
            "patterns": render(
                "patterns", rows=editor_panels.list_pattern_rows(state, template, pattern_preview)
            ),
            "codes": render(
                "codes", rows=editor_panels.list_code_rows(state, template, diff.after)
            ),
            "examples": render("examples", rows=examples),
            "settings": render("settings", **editor_panels.build_settings_context(template)),
            "passages": render(
                "passages",
                **result_panels.build_passage_context(view, all_edits, last_edit, self._get_color),
            ),
            "changes": render(
                "changes",
                **result_panels.build_change_context(view, diff, last_edit, self._get_color),
            ),
            "code": DeferredPanel(
                state.snapshot,
                lambda: render("code", code=self.format_code(template)),
            ),
        }
        if view.tab == "suggested":
            panels["suggestions"] = self._defer_suggestions(state, template, render)
        return panels

    def _choose_diff(
        self, view: ViewState, template: Template, preview: Preview, full_diff: Diff | None
    ) -> tuple[Diff, str]:
        """Return the diff for the changes and counts, and the name of the text that it covers."""
        if view.is_pasting and view.pasted.strip():
            scope = "pasted text"
        elif full_diff is not None:
            return full_diff, "whole collection"
        elif preview is not self.sample and preview.documents and not view.is_pasting:
            scope = "passages found"
        else:
            preview, scope = self.sample, "sample"
        return preview.compare_templates(self._start.template, template), scope

    def _defer_suggestions(
        self, state: LabState, template: Template, render: Callable[..., str]
    ) -> DeferredPanel:
        view = state.view
        return DeferredPanel(
            (state.snapshot, view.kind, view.like, view.suggestion_filter, view.suggestion_page),
            lambda: render("suggestions", **self.suggestion_source.build_context(template, view)),
        )

    def _create_preview(
        self, *, pasted: str | None = None, entry: Entry | None = None, containing: str = ""
    ) -> Preview:
        if pasted is not None:
            return Preview([Document("Pasted text", pasted)])
        if entry is not None:
            namelist = NamelistExtractor({entry.category: {entry.value: entry.aliases}})
            return Preview(find_entry_passages(self._start.documents, namelist))
        return Preview(find_text_passages(self._start.documents, containing))

    def _get_color(self, category: str) -> str:
        """Return the color of `category`, which stays the same through later edits."""
        if category not in self._colors:
            self._colors[category] = assign_colors([*self._colors, category])[category]
        return self._colors[category]

    def _render_panel(self, name: str, /, **context: Any) -> str:
        return render_template(f"views/lab/html/{name}.html", get_color=self._get_color, **context)
