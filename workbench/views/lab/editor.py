"""The template lab's methods that edit the template, each as one step of Undo."""

import os
from collections.abc import Iterable
from typing import Any

from workbench.core.attribute_names import normalize_value
from workbench.core.errors import WorkbenchError
from workbench.core.validation import validate_choice
from workbench.corpus import Corpus
from workbench.templates.builtin import resolve_template
from workbench.templates.template import Template
from workbench.views.lab import edits
from workbench.views.lab.saving import create_file_state
from workbench.views.lab.snapshots import decode_template, encode_template
from workbench.views.lab.state import LabState, Notice
from workbench.views.protocol.drafts import build_draft_key
from workbench.views.protocol.widget import StatefulWidget


class TemplateEditor(StatefulWidget[LabState]):
    """The edits of `TemplateLab`. Browser requests identify a row by its id in `RowIds`."""

    def __init__(self, corpus: Corpus) -> None:
        self.start = corpus
        self._start_snapshot = encode_template(corpus.template)
        # A snapshot cannot hold Python code, so each one's template is retained.
        self._templates = {self._start_snapshot: corpus.template}
        state = LabState(snapshot=self._start_snapshot, file=create_file_state(corpus.template))
        super().__init__(state, build_draft_key("lab", corpus))

    @property
    def template(self) -> Template:
        """The edited template. Assign a template, or a path, to make that the next edit."""
        return self._get_template(self.state)

    @template.setter
    def template(self, template: Template | str | os.PathLike[str]) -> None:
        self._commit_edit(resolve_template(template))

    def undo(self) -> None:
        """Revert the last edit."""
        with self._state_lock:
            if self.can_undo:
                *history, previous, current = self._history
                retained = {"view": current.view, "file": current.file, "notice": None}
                self._set_history((*history, previous.model_copy(update=retained)))

    def add_name(self, category: str, value: str, aliases: str | Iterable[str] = "") -> None:
        """Add an entry to the namelist, or add aliases to an existing one."""
        self._add_entries(self.template, [edits.parse_entry(category, value, aliases)])

    def update_name(self, entry_id: str, category: str, value: str, aliases: str = "") -> None:
        """Replace the category, value and aliases of the entry `entry_id`, such as "tool:saw"."""
        entry, entry_ids = edits.parse_entry(category, value, aliases), self.state.entry_ids
        attribute = entry_ids.get_key(entry_id)
        self._commit_edit(
            edits.replace_entry(self.template, attribute, entry),
            entry_ids=entry_ids.rename_key(attribute, entry.attribute),
        )

    def remove_name(self, attribute: str) -> None:
        """Remove an entry, or else the alias or category of that name, from the namelist."""
        namelist = self.template.namelist
        if normalize_value(attribute) in edits.index_entries(namelist).index:
            self.template = edits.replace_entry(self.template, normalize_value(attribute), None)
        else:
            self.template = self.template.derive(namelist=namelist.remove(attribute))

    def remove_entry(self, entry_id: str) -> None:
        """Remove the entry in the row `entry_id`."""
        attribute = self.state.entry_ids.get_key(entry_id)
        self.template = edits.replace_entry(self.template, attribute, None)

    def add_pattern(
        self, category: str, regex: str, value: str = "", row: int | str | None = None
    ) -> None:
        """Add a pattern, or replace the one in `row`: an index from 0, or a row id."""
        pattern, pattern_ids = edits.parse_pattern(category, regex, value), self.state.pattern_ids
        old_key = None if row is None else self._get_pattern_key(row)
        if old_key is None and pattern in self.template.patterns:
            return
        if old_key is not None:
            pattern_ids = pattern_ids.rename_key(old_key, edits.get_pattern_key(pattern))
        template = edits.replace_pattern(self.template, old_key, pattern)
        self._commit_edit(template, pattern_ids=pattern_ids)

    def remove_pattern(self, row: int | str) -> None:
        """Remove the pattern in `row`: an index from 0, or a row id."""
        self.template = edits.replace_pattern(self.template, self._get_pattern_key(row), None)

    def add_code(self, name: str, rule: str) -> None:
        """Add the coding rule `rule` as ``code:name``, or replace the rule of that code."""
        self.template = self.template.extend(codes=dict([edits.parse_code(name, rule)]))

    def update_code(self, code_id: str, name: str, rule: str) -> None:
        """Replace the name and rule of the code `code_id`."""
        code, code_ids = edits.parse_code(name, rule), self.state.code_ids
        old_name = code_ids.get_key(code_id)
        self._commit_edit(
            edits.replace_code(self.template, old_name, code),
            code_ids=code_ids.rename_key(old_name, code[0]),
        )

    def remove_code(self, code_id: str) -> None:
        """Remove the code with the name or row id `code_id`."""
        name = self.state.code_ids.get_key(code_id)
        self.template = edits.replace_code(self.template, name, None)

    def set_option(self, name: str, value: Any) -> None:
        """Set `entities` or an argument of `Template.derive`. A list may be typed with commas."""
        self.template = edits.set_option(self.template, name, value)

    def move_up(self, row: int | str) -> None:
        """Run the extractor `row`, an index from 0 or a name, before the one above it."""
        extractors, ids = list(self.template.extractors), edits.list_extractor_ids(self.template)
        index = ids.index(validate_choice("row", row, ids)) if isinstance(row, str) else row
        extractors.insert(max(index - 1, 0), extractors.pop(index))
        self.template = self.template.derive(extractors=extractors)

    def remove_example(self, row: int | str) -> None:
        """Remove the example `row`: an index from 0, or its text."""
        examples = [
            example
            for index, example in enumerate(self.template.examples)
            if row not in (index, example.text)
        ]
        self.template = self.template.derive(examples=examples)

    def _get_template(self, state: LabState) -> Template:
        if state.snapshot not in self._templates:
            self._templates[state.snapshot] = decode_template(state.snapshot, self.start.template)
        return self._templates[state.snapshot]

    def _register_template(self, template: Template) -> str:
        snapshot = encode_template(template)
        self._templates[snapshot] = template
        return snapshot

    def _get_pattern_key(self, row: int | str) -> str:
        if isinstance(row, str):
            return self.state.pattern_ids.get_key(row)
        if not 0 <= row < len(patterns := self.template.patterns):
            raise WorkbenchError(f"row is {row}, but the template has {len(patterns)} patterns.")
        return edits.get_pattern_key(patterns[row])

    def _add_entries(self, template: Template, entries: list[edits.Entry]) -> None:
        """Add `entries` to `template`, and show them at the top of the list."""
        new_ids = [self.state.entry_ids.get_id(entry.attribute) for entry in reversed(entries)]
        older_ids = [row_id for row_id in self.state.recent_entries if row_id not in new_ids]
        unfiltered = {"entry_filter": "", "entry_category": "", "entry_page": 0}
        template = edits.add_entries(template, entries)
        self._commit_edit(
            template,
            recent_entries=(*older_ids, *new_ids),
            view=self.state.view.model_copy(update=unfiltered),
            notice=self._check_new_entry(template, entries[0]) if len(entries) == 1 else None,
        )

    def _check_new_entry(self, template: Template, entry: edits.Entry) -> Notice | None:
        """Return a notice about `entry`, which `template` has just gained, if it needs one."""
        return None

    def _commit_edit(self, template: Template, **changes: Any) -> None:
        """Make `template` current as one undoable step, with other `changes` to the state."""
        with self._state_lock:
            state, snapshot = self.state, self._register_template(template)
            is_changed = snapshot != state.snapshot
            view = changes.pop("view", state.view)
            if is_changed:
                view = view.model_copy(update={"page": 0, "focus": ""})
                changes |= {"snapshot": snapshot, "edit_count": state.edit_count + 1}
            changes = {"notice": None, "view": view} | changes
            self.commit_state(state.model_copy(update=changes), is_undoable=is_changed)

    def _update_state(self, **changes: Any) -> None:
        """Change the state without adding a step to the undo history."""
        with self._state_lock:
            self.commit_state(self.state.model_copy(update=changes), is_undoable=False)
