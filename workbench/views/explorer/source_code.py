"""The Python code that reproduces a view."""

import ast
import inspect
import linecache
from collections.abc import Mapping
from types import FrameType, ModuleType
from typing import Any

from workbench.corpus import Corpus
from workbench.views.explorer.expressions import SOURCE, Expression
from workbench.views.explorer.overview import Overview
from workbench.views.explorer.queries import ViewQueries

# If nothing in the caller's namespace denotes the corpus, the code fails with a NameError rather
# than querying another collection.
_PLACEHOLDER_NAME = "explored_corpus"


class CorpusNamer:
    """Finds an expression for `corpus` in the namespace of the `caller` that explored it."""

    def __init__(self, corpus: Corpus, caller: FrameType | None) -> None:
        self._corpus = corpus
        self._namespace: Mapping[str, Any] = {}
        self._argument_code = None
        if caller is not None:
            # A notebook's variables are looked up each time, since they can be reassigned.
            is_top_level = caller.f_locals is caller.f_globals
            self._namespace = (
                caller.f_globals if is_top_level else self._filter_ancestors(caller.f_locals)
            )
            self._argument_code = _read_constant_argument(caller)

    def format_expression(self) -> str:
        """Return the nearest variable that the corpus derives from, with the remaining steps."""
        ancestors = self._filter_ancestors(self._namespace)
        if not ancestors:
            return self._argument_code or _PLACEHOLDER_NAME
        name = max(ancestors, key=lambda name: len(ancestors[name].steps))
        return ".".join([name, *self._corpus.steps[len(ancestors[name].steps) :]])

    def _filter_ancestors(self, namespace: Mapping[str, Any]) -> dict[str, Corpus]:
        return {
            name: value
            for name, value in list(namespace.items())
            if isinstance(value, Corpus)
            and not name.startswith("_")  # IPython reassigns `_` after every cell.
            and value.frame_store is self._corpus.frame_store
            and value.steps == self._corpus.steps[: len(value.steps)]
        }


def format_view_code(queries: ViewQueries, corpus_code: str) -> str:
    """Return a cell that assigns each result of the view to a variable, and displays its table."""
    lines = []
    if corpus_code == _PLACEHOLDER_NAME:
        lines.append(f"# First assign the corpus that was explored to {_PLACEHOLDER_NAME}.")
    elif not corpus_code.isidentifier():
        lines.append(f"{_PLACEHOLDER_NAME} = {corpus_code}")
        corpus_code = _PLACEHOLDER_NAME
    variables = {SOURCE: corpus_code}
    assignments = _list_assignments(queries)
    for name, expression in assignments.items():
        if expression is not None and expression not in variables:
            name += "_" * (name == corpus_code)
            lines.append(f"{name} = {expression.format_code(variables)}")
            variables[expression] = name
    state = queries.state.dump_changes()
    lines.append(f"# To reopen this view: wb.explore({corpus_code}, state={state!r})")
    displayed_expression = assignments.get("table") or assignments["links_1"]
    assert displayed_expression is not None
    return "\n".join([*lines, variables[displayed_expression]])


def _list_assignments(queries: ViewQueries) -> dict[str, Expression | None]:
    tab = queries.state.tab
    assignments: dict[str, Expression | None] = {"view": queries.view}
    if tab == "overview":
        return assignments | Overview(queries).list_tables()
    if tab == "compare" and queries.comparisons:
        table, reverse_table = queries.comparisons
        assignments |= {
            "selection": table.receiver,
            "baseline": reverse_table.receiver,
            "baseline_table": reverse_table,
        }
    has_dates = queries.corpus.resource_table["date"].notna().any()
    return assignments | {
        "table": queries.table,
        "graph": queries.graph if tab in ("associations", "graph") else None,
        "trend": queries.trend if has_dates else None,
        "concordance" if queries.is_concordance else "evidence": queries.evidence,
        "document": queries.document,
    }


def _read_constant_argument(caller: FrameType) -> str | None:
    """Return the source of the call's first argument, if it refers only to modules and literals.

    That covers ``wb.explore(wb.ingest("data"))``, whose corpus has no variable.
    """
    positions = inspect.getframeinfo(caller, context=0).positions
    try:
        tree = ast.parse("".join(linecache.getlines(caller.f_code.co_filename)))
    except SyntaxError:
        return None
    for node in ast.walk(tree):
        if not (isinstance(node, ast.Call) and node.args):
            continue
        if positions == (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset):
            names = (child.id for child in ast.walk(node.args[0]) if isinstance(child, ast.Name))
            if all(isinstance(caller.f_globals.get(name), ModuleType) for name in names):
                return ast.unparse(node.args[0])
    return None
