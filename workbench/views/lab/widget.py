"""The template lab: edit a template, and see at once what it changes."""

import os
import sys
from collections.abc import Iterable
from functools import cached_property
from types import FrameType
from typing import Any

import pandas as pd

from workbench.core.attribute_names import split_attribute_name
from workbench.core.errors import WorkbenchError
from workbench.core.formatting import format_count
from workbench.core.validation import as_list
from workbench.corpus import Corpus
from workbench.evaluation.diff import Diff
from workbench.evaluation.namelist_suggestions import COLUMNS as SUGGESTION_COLUMNS
from workbench.ingestion import ingest
from workbench.templates.examples import Example
from workbench.templates.template import Template
from workbench.views.lab import saving
from workbench.views.lab.editor import TemplateEditor
from workbench.views.lab.edits import Entry
from workbench.views.lab.panels import LabRenderer
from workbench.views.lab.state import LabState, Notice, ViewState
from workbench.views.protocol.widget import PROTOCOL_SCRIPT, PROTOCOL_STYLE, DeferredPanel
from workbench.views.theme import read_assets

#: For each setting of the view, the settings that changing it resets.
_VIEW_RESETS = {
    "pasted": ("focus", "page"),
    "is_pasting": ("focus", "page"),
    "containing": ("is_pasting", "entry", "focus", "page"),
    "entry": ("is_pasting", "containing", "focus", "page"),
    "focus": ("page",),
    "entry_filter": ("entry_page",),
    "entry_category": ("entry_page",),
    "kind": ("suggestion_page",),
    "like": ("suggestion_page",),
    "suggestion_filter": ("suggestion_page",),
}


class TemplateLab(TemplateEditor):
    """The widget that `template_lab` opens. Each of its buttons is a method.

    Attributes
    ----------
    start
        The corpus that the lab was opened on, which it never changes.
    """

    _esm = PROTOCOL_SCRIPT + read_assets("lab.js")
    _css = PROTOCOL_STYLE + read_assets("lab.css")
    ACTIONS = frozenset(
        {
            *("add_name", "update_name", "remove_entry", "accept", "add_pattern", "remove_pattern"),
            *("add_code", "update_code", "remove_code", "keep_example", "remove_example"),
            *("set_option", "move_up", "undo", "apply_to_all", "save_as", "show", "show_tab"),
            "dismiss_notice",
        }
    )

    def __init__(self, corpus: Corpus, caller: FrameType | None = None) -> None:
        self._renderer = LabRenderer(corpus, caller)
        self._full_diff: Diff | None = None
        super().__init__(corpus)

    def __repr__(self) -> str:
        return f"<TemplateLab editing {self.template.name!r}>"

    @property
    def corpus(self) -> Corpus:
        """The whole collection under the current template, which is applied if necessary."""
        return self.diff.after

    @property
    def diff(self) -> Diff:
        """What the edits changed in the whole collection."""
        return self.apply_to_all()

    @property
    def preview(self) -> Corpus:
        """The displayed passages, under the current template."""
        template = self.template
        return self._renderer.get_preview(self.state.view, template).apply_template(template)

    @property
    def suggestions(self) -> pd.DataFrame:
        """The starting corpus's `namelist_suggestions`, without those that are accepted."""
        return self._renderer.suggestion_source.list_suggestions(self.template)[SUGGESTION_COLUMNS]

    @property
    def code(self) -> str:
        """Python code that derives the edited template from the starting one."""
        return self._renderer.format_code(self.template)

    def accept(
        self, suggestion: str | Iterable[str], category: str = "", kind: str = "", like: str = ""
    ) -> None:
        """Accept one suggestion or several, as one step of Undo.

        Parameters
        ----------
        category
            The category of the new entries. By default, each suggestion's own.
        kind, like
            The list that offered them, if one text is suggested as several kinds.
        """
        if not (suggestions := as_list(suggestion)):
            raise WorkbenchError("Select a suggestion first.")
        template, source = self.template, self._renderer.suggestion_source
        entries, merges = source.plan_edits(template, suggestions, category, kind, like)
        if merges:
            template = template.derive(merge={**template.merge, **merges})
        self._add_entries(template, entries)

    def keep_example(self) -> None:
        """Make the pasted text an example, which must continue to yield what it yields now."""
        if not self.state.view.is_pasting or not (text := self.state.view.pasted).strip():
            raise WorkbenchError("Paste a text first.")
        matches = self.template.extract(text)
        categories = matches["attribute"].map(lambda name: split_attribute_name(name)[0])
        # An example covers entire categories: those that are not just keywords, or else all.
        is_specific = categories.isin(categories[matches["extractor"] != "wordnet"])
        names = matches["attribute"][is_specific] if is_specific.any() else matches["attribute"]
        new_example = Example(text, names.unique().tolist())
        examples = [example for example in self.template.examples if example.text != text]
        self._commit_edit(
            self.template.derive(examples=[*examples, new_example]),
            notice=Notice(text=f"Kept as an example of {', '.join(names.unique()) or 'nothing'}."),
        )

    def apply_to_all(self) -> Diff:
        """Apply the template to the whole collection, and show and return that diff."""
        template = self.template
        if self._full_diff is None or self._full_diff.after.template != template:
            self._full_diff = Diff(self._baseline, ingest(self.start, template=template))
            self.refresh_panels()
        return self._full_diff

    def save(self, path: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> None:
        """Write the template to a TOML file: by default, the one last loaded or saved.

        Raises
        ------
        WorkbenchError
            If the file has changed on disk since then, unless `overwrite` is true.
        """
        file = self.state.file
        is_default = path is None
        path = file.path if path is None else os.fspath(path)
        if not overwrite and (conflict := saving.describe_conflict(file, path, is_default)):
            raise WorkbenchError(f"{conflict} Pass overwrite=True to replace it.")
        template, file = saving.save_template(self.template, file, path)
        snapshot = self._register_template(template)
        self._update_state(snapshot=snapshot, file=file, notice=Notice(text=f"Saved to {path}."))

    def save_as(self, path: str, overwrite: bool = False) -> None:
        """Save as the Save button does: ask before replacing what this lab did not write."""
        if not (path := path.strip()):
            raise WorkbenchError("Type a file name first.")
        if path != self.state.file.path and not path.lower().endswith(".toml"):
            path += ".toml"
        if not overwrite and (conflict := saving.describe_conflict(self.state.file, path, True)):
            self._update_state(notice=Notice(text=conflict, path=path))
        else:
            self.save(path, overwrite=True)

    def show(self, **changes: Any) -> None:
        """Change what is shown: the `pasted` text, the passages `containing` a text, and so on.

        The keywords are the fields of `ViewState`. ``pasted=None`` returns to the documents.
        """
        if "pasted" in changes:
            changes["is_pasting"] = changes["pasted"] is not None
            changes["pasted"] = changes["pasted"] or ""
        settings, defaults = self.state.view.model_dump(), ViewState().model_dump()
        resets = {name: defaults[name] for key in changes for name in _VIEW_RESETS.get(key, ())}
        self._update_state(view=ViewState.parse_settings(settings | resets | changes))

    def show_tab(self, tab: str) -> None:
        """Open a tab of the editor."""
        self.show(tab=tab)

    def dismiss_notice(self) -> None:
        """Close the current message or question."""
        self._update_state(notice=None)

    def render_panels(self) -> dict[str, str | DeferredPanel]:
        state, template = self.state, self.template
        previous_template = self._get_template(self._history[-2] if self.can_undo else state)
        return self._renderer.render_panels(
            state, template, previous_template, self._get_applied_diff(), self._is_saved(state)
        )

    def describe_draft(self, state: LabState) -> str | None:
        is_unedited = state.snapshot == self._start_snapshot
        return (
            None if is_unedited or self._is_saved(state) else format_count(state.edit_count, "edit")
        )

    def _is_saved(self, state: LabState) -> bool:
        return state.file.snapshot_hash == saving.hash_text(state.snapshot)

    def _get_applied_diff(self) -> Diff | None:
        """Return the last diff of the collection, unless an edit has changed the counts since."""
        if self._full_diff is None:
            return None
        template, applied = self.template, self._full_diff.after.template
        is_current = applied.derive(template.name, examples=template.examples) == template
        return self._full_diff if is_current else None

    def _check_new_entry(self, template: Template, entry: Entry) -> Notice | None:
        preview = self._renderer.get_preview(self.state.view, template)
        last_edit = preview.compare_templates(self.template, template)
        if entry.attribute in last_edit.after.vocabulary.names or any(last_edit.totals.values()):
            return None
        return Notice(
            text=f"“{entry.value}” has no match in the text shown.", entry=entry.attribute
        )

    @cached_property
    def _baseline(self) -> Corpus:
        """The starting corpus without its filters and merges, which are not part of a template."""
        return ingest(self.start, template=self.start.template) if self.start.steps else self.start


def template_lab(corpus: Corpus) -> TemplateLab:
    """Open a widget in which to edit a corpus's template and see what each edit changes.

    Edits are tried on a sample of bounded size, so they are equally fast on any corpus.

    Returns
    -------
    TemplateLab
        Its `template` is the edited template, and its `corpus` the whole collection under it.

    Raises
    ------
    WorkbenchError
        If `corpus` is not a `Corpus`.

    Examples
    --------
    >>> lab = template_lab(corpus)
    >>> lab.add_name("activity", "work")
    >>> lab.corpus.count("person:mary", "activity:work")
    2
    """
    if not isinstance(corpus, Corpus):
        raise WorkbenchError("template_lab() takes a corpus: write template_lab(ingest(source)).")
    return TemplateLab(corpus, sys._getframe(1))
