"""The explorer widget. Each control is a method that commits a new state."""

import json
from os import PathLike
from pathlib import Path
from types import FrameType
from typing import Any

import pandas as pd
from IPython.display import HTML, display
lazy import networkx as nx

from workbench.core.atomic_files import write_atomic
from workbench.core.errors import WorkbenchError
from workbench.core.formatting import format_count, replace_control_characters
from workbench.core.input_files import validate_output_path
from workbench.corpus import Corpus
from workbench.views.corpus_access import resolve_attributes
from workbench.views.explorer.derivation import apply_edits, remove_missing_names
from workbench.views.explorer.document_reader import find_resource_row
from workbench.views.explorer.downloads import build_download, compute_all_rows
from workbench.views.explorer.expressions import Evaluator
from workbench.views.explorer.filters import ROW_KIND_FILTERS, apply_filters
from workbench.views.explorer.panels import PanelRenderer, Panels, SourceSummary
from workbench.views.explorer.queries import ViewQueries
from workbench.views.explorer.source_code import CorpusNamer, format_view_code
from workbench.views.explorer.state import (
    Edit,
    ExplorerState,
    QueryState,
    Selection,
)
from workbench.views.explorer.suggestions import suggest_attributes, suggest_merge_targets
from workbench.views.protocol.drafts import build_draft_key
from workbench.views.protocol.widget import (
    PROTOCOL_SCRIPT,
    PROTOCOL_STYLE,
    Download,
    StatefulWidget,
)
from workbench.views.theme import read_assets
from workbench.views.trend_bars import build_trend_bars

_MAX_NODE_COUNT = 40
#: The area in square pixels that a node needs for a legible label.
_NODE_AREA = 6_500
_SUGGESTION_COUNT = 12


class Explorer(StatefulWidget[ExplorerState]):
    """The widget that `explore` returns.

    A method that receives invalid input raises, and leaves the view unchanged. From the browser,
    the message appears in the widget instead.
    """

    _esm = PROTOCOL_SCRIPT + read_assets(
        "graph_export.js", "graph.js", "explorer/search_box.js", "explorer/explorer.js"
    )
    _css = PROTOCOL_STYLE + read_assets("components.css", "explorer/explorer.css")

    ACTIONS = frozenset(
        "choose add remove filter hide merge restore back select show open_tab open_document "
        "pin_baseline clear_baseline _complete_overview _open_associations "
        "_accept_search _download_table".split()
    )
    QUERIES = frozenset({"_render_suggestions", "_resize_graph"})

    def __init__(
        self, evaluator: Evaluator, state: ExplorerState, caller: FrameType | None
    ) -> None:
        self._evaluator = evaluator
        self._source = SourceSummary(evaluator.source)
        self._corpus_namer = CorpusNamer(evaluator.source, caller)
        self._graph_size: tuple[int, int] | None = None
        self._saved_state, missing_names = remove_missing_names(state, evaluator)
        super().__init__(self._saved_state, build_draft_key("explorer", evaluator.source))
        self._report_missing_names(missing_names)

    @property
    def corpus(self) -> Corpus:
        """The corpus that is queried: after the switches, edits, dates and unit."""
        return self._queries.corpus

    @property
    def given(self) -> tuple[str, ...]:
        """The chosen attributes."""
        return self.state.query.attributes

    @property
    def selected(self) -> tuple[str, ...]:
        """The attributes whose trend and evidence are shown."""
        return self._queries.selected_attributes

    @property
    def frame(self) -> pd.DataFrame:
        """The rows of the current tab's table, or else the associations, with every score."""
        return self._evaluator.evaluate_expression(self._queries.table).copy()

    @property
    def graph(self) -> nx.Graph:
        """The graph that is drawn."""
        return self._evaluator.evaluate_expression(self._queries.graph).copy()

    @property
    def code(self) -> str:
        """The Python that reproduces the view."""
        return format_view_code(self._queries, self._corpus_namer.format_expression())

    def all_rows(self) -> pd.DataFrame:
        """Return `frame` without its row limit, as the download does."""
        return compute_all_rows(self._queries)

    def choose(self, *attributes: str) -> None:
        """Show what occurs with all of `attributes`. With none, show the strongest pairs."""
        names = resolve_attributes(self.corpus, attributes)
        self._commit_query(self.state.query.replace_fields(attributes=names))

    def add(self, *attributes: str) -> None:
        """Choose `attributes` in addition to `given`."""
        self.choose(*self.given, *attributes)

    def remove(self, attribute: str) -> None:
        """Remove `attribute` from `given`."""
        removed_names = resolve_attributes(self.corpus, [attribute])
        self.choose(*(name for name in self.given if name not in removed_names))

    def filter(self, **filters: Any) -> None:
        """Change some filters, and retain the others. None clears one.

        Parameters
        ----------
        category, min_count, sort, triples, top
            As in `Corpus.strongest`.
        between
            Two or three categories, one for each member of a row; or True, for those in
            `category`. Once an attribute is chosen, they act as `category`.
        start, end
            As in `Corpus.where`.
        per
            ``"paragraph"`` or ``"resource"``, as in `Corpus.per`.
        control
            As in `Corpus.compute_odds_ratios`.
        drop_duplicates, assign_themes, join_terms, merge_aliases
            True applies the `Corpus` method of that name, or ``merge(find_aliases())``.
            `join_terms` also takes a list of terms.
        """
        query = apply_filters(self.state.query, filters, self._evaluator)
        if filters.keys() & ROW_KIND_FILTERS:
            self._commit_query(query)
        elif query != self.state.query:
            # The clicked row stays selected while the table lists the same kind of rows.
            evidence = self.state.evidence
            evidence = evidence.select_attributes(evidence.attributes, evidence.is_baseline)
            self.commit_state(self.state.replace_fields(query=query, evidence=evidence))

    def hide(self, attribute: str) -> None:
        """Exclude `attribute` until it is restored."""
        (name,) = resolve_attributes(self.corpus, [attribute])
        self._add_edit(Edit(name, None))

    def merge(self, attribute: str, into: str) -> None:
        """Count `attribute` as `into` until it is restored."""
        names = resolve_attributes(self.corpus, [attribute, into])
        if len(names) < 2:
            raise WorkbenchError(f"Choose another attribute to merge {names[0]!r} into.")
        self._add_edit(Edit(*names))

    def restore(self, attribute: str) -> None:
        """Undo the hiding or merging of `attribute`."""
        query = self.state.query
        if attribute not in dict(query.edits):
            unedited_query = query.replace_fields(edits=())
            corpus = self._evaluator.evaluate_expression(
                apply_edits(unedited_query, self._evaluator)
            )
            (attribute,) = resolve_attributes(corpus, [attribute])
        edits = [edit for edit in query.edits if edit.attribute != attribute]
        self._commit_query(query.replace_fields(edits=edits))

    def back(self) -> None:
        """Return to the previous view, if there is one."""
        self.undo_state()

    def open_tab(self, tab: str) -> None:
        """Open `tab`: overview, associations, graph, odds_ratios or compare."""
        evidence = self.state.evidence
        if not {tab, self.state.tab} <= {"associations", "graph"}:
            evidence = evidence.select_attributes(None)
        self.commit_state(self.state.replace_fields(tab=tab, evidence=evidence))

    def select(self, *attributes: str, is_baseline: bool = False) -> None:
        """Show the evidence for `attributes`; with `is_baseline`, in the comparison's baseline."""
        names = resolve_attributes(self.corpus, attributes)
        evidence = self.state.evidence.select_attributes(names, is_baseline)
        self.commit_state(self._leave_overview().replace_fields(evidence=evidence))

    def show(self, **changes: Any) -> None:
        """Change how the evidence is shown.

        Parameters
        ----------
        page
            The page, from 0.
        period
            The index of a bar of the trend, or None for all periods.
        measure
            What the bars show: ``"count"`` or ``"share"``.
        view
            ``"sentences"`` or ``"concordance"``.
        order
            The `sort` of `Corpus.get_concordance`.
        """
        if isinstance(index := changes.get("period"), int):
            bars = build_trend_bars(
                self._evaluator.evaluate_expression(self._queries.trend), "count"
            )
            if not -len(bars) <= index < len(bars):
                raise WorkbenchError(f"period={index} is out of range: the trend has {len(bars)}.")
            changes["period"] = bars[index].period
        if changes.keys() & {"period", "view", "order"}:
            changes = {"page": 0, "document": None} | changes
        evidence = self.state.evidence.replace_fields(**changes)
        is_undoable = bool(changes.keys() & {"period", "document"})
        state = self._leave_overview().replace_fields(evidence=evidence)
        self.commit_state(state, is_undoable=is_undoable)

    def open_document(self, resource: str, segment: int | None = None) -> None:
        """Show the whole of `resource` at `segment`, both as in `Corpus.evidence`."""
        find_resource_row(self._evaluator.source, resource)
        self.show(document={"resource": resource, "segment": segment}, attributes=self.selected)

    def pin_baseline(self) -> None:
        """Make the chosen attributes and dates the baseline, and clear them for another choice."""
        query = self.state.query
        baseline = Selection(attributes=query.attributes, start=query.start, end=query.end)
        query = query.replace_fields(baseline=baseline, attributes=(), start=None, end=None)
        self._commit_query(query, tab="compare")

    def clear_baseline(self) -> None:
        """Compare with the observations that lack the chosen attributes."""
        self._commit_query(self.state.query.replace_fields(baseline=None))

    def save_state(self, path: str | PathLike[str]) -> None:
        """Write the view to a JSON file, which ``wb.explore(corpus, state=path)`` reopens."""
        output_path = Path(path).expanduser()
        validate_output_path(output_path)
        output_path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(self.state.dump_changes(), indent=2, ensure_ascii=False)
        write_atomic(output_path, f"{content}\n".encode())
        self._saved_state = self.state
        self.update_draft()

    def commit_state(self, state: ExplorerState, *, is_undoable: bool = True) -> None:
        """Make `state` current, without the names that its corpus lacks."""
        with self._state_lock:
            state, missing_names = remove_missing_names(state, self._evaluator)
            super().commit_state(state, is_undoable=is_undoable)
            self._report_missing_names(missing_names)

    def render_panels(self) -> Panels:
        """Return the HTML of the current tab."""
        queries = self._queries
        self._evaluator.retain_corpora(queries.list_corpora())
        return PanelRenderer(queries, self._source).render_panels(
            self.can_undo, self._graph_size, lambda: self.code
        )

    def describe_draft(self, state: ExplorerState) -> str | None:
        """Summarize the query of `state`, unless it is the one that was opened or saved."""
        query = state.query
        if query == self._saved_state.query:
            return None
        hidden_count = sum(edit.target is None for edit in query.edits)
        merge_count = len(query.edits) - hidden_count
        parts = [
            format_count(merge_count, "merge") if merge_count else "",
            f"{hidden_count:,} hidden" if hidden_count else "",
            query.format_label() if query.attributes or query.start or query.end else "",
        ]
        return ", ".join(filter(None, parts)) or "changed filters"

    def __repr__(self) -> str:
        return replace_control_characters(f"Explorer: {self.state.query.format_label()}")

    @property
    def _queries(self) -> ViewQueries:
        width, height = self._graph_size or (0, 0)
        node_count = min(width * height // _NODE_AREA or _MAX_NODE_COUNT, _MAX_NODE_COUNT)
        return ViewQueries(self.state, self._evaluator, node_count)

    def _leave_overview(self) -> ExplorerState:
        is_overview = self.state.tab == "overview"
        return self.state.replace_fields(tab="associations") if is_overview else self.state

    def _commit_query(self, query: QueryState, **changes: Any) -> None:
        evidence = self.state.evidence.select_attributes(None)
        self.commit_state(
            self._leave_overview().replace_fields(query=query, evidence=evidence, **changes)
        )

    def _add_edit(self, edit: Edit) -> None:
        query = self.state.query.rename_attributes(dict([edit]))
        self._commit_query(query.replace_fields(edits=(*query.edits, edit)))

    def _report_missing_names(self, names: list[str]) -> None:
        if names:
            self.error = f"Removed from the view, since the corpus lacks it: {', '.join(names)}."
            self.refresh_panels()

    def _complete_overview(self) -> None:
        self.commit_state(self.state.replace_fields(is_overview_complete=True), is_undoable=False)

    def _open_associations(self, attribute: str, *partners: str, **switches: Any) -> None:
        """Follow a link of the overview. A theme or term exists only once its switch is on."""
        query = apply_filters(self.state.query, switches, self._evaluator)
        evidence = self.state.evidence.select_attributes((attribute, *partners))
        query = query.replace_fields(attributes=[attribute])
        self.commit_state(self._leave_overview().replace_fields(query=query, evidence=evidence))

    def _find_suggestions(self, text: str, merged_name: str | None) -> pd.DataFrame:
        if merged_name and not text.strip():
            return suggest_merge_targets(self.corpus, merged_name, self.given, _SUGGESTION_COUNT)
        excluded_names = [merged_name] if merged_name else self.given
        return suggest_attributes(self.corpus, text, excluded_names, _SUGGESTION_COUNT)

    def _render_suggestions(self, text: str, merged_name: str | None = None) -> str:
        suggestions = self._find_suggestions(text, merged_name)
        return PanelRenderer(self._queries, self._source).render_suggestions(suggestions, text)

    def _accept_search(self, text: str, merged_name: str | None = None) -> None:
        """Act on the first suggestion for `text`, when Enter is pressed before the list arrives."""
        name = next(iter(self._find_suggestions(text, merged_name)["attribute"]), text)
        if merged_name:
            self.merge(merged_name, name)
        else:
            self.add(name)

    def _download_table(self, table_name: str) -> Download:
        return build_download(self._queries, table_name)

    def _resize_graph(self, width: float, height: float) -> None:
        """Lay the graph out for a size in pixels. A width of 0 means that it is hidden."""
        self._graph_size = (max(round(width), 300), max(round(height), 220)) if width else None
        self.refresh_panels()

    def _ipython_display_(self) -> None:
        # JupyterLab has no fallback for a widget without a kernel, so the static view is an output
        # of its own. The style sheet hides it while the widget exists.
        bundle, _ = self._repr_mimebundle_() or ({}, {})
        display(bundle | {"text/plain": repr(self)}, raw=True)
        with self._state_lock:
            display(HTML(PanelRenderer(self._queries, self._source).render_static_view()))
