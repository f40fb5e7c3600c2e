"""The function that opens the explorer."""

import inspect
from typing import Any

from workbench.corpus import Corpus
from workbench.views.corpus_access import resolve_attributes, validate_corpus
from workbench.views.explorer.derivation import apply_edits
from workbench.views.explorer.expressions import Evaluator
from workbench.views.explorer.filters import apply_filters
from workbench.views.explorer.state import ExplorerState, StateSource, load_state
from workbench.views.explorer.widget import Explorer


def explore(
    corpus: Corpus, *given: str, state: StateSource | None = None, **filters: Any
) -> Explorer:
    """Open a corpus in a notebook: an overview, ranked tables and a graph, with their evidence.

    Parameters
    ----------
    *given
        The attributes to start from. With none and no filter, the explorer opens on its overview.
    state
        A view to reopen: a file from `Explorer.save_state`, or the mapping in `Explorer.code`.
    **filters
        Any keyword of `Explorer.filter`, such as ``category=["person", "company"]``.

    Returns
    -------
    Explorer
        The widget, whose methods and properties mirror its controls and panels.

    Raises
    ------
    WorkbenchError
        If an attribute, a filter's value or `state` is invalid.

    Examples
    --------
    >>> explorer = wb.explore(corpus, "mary", category="city")
    >>> explorer.frame[["attribute", "count"]]
           attribute  count
    0  city:san jose      1
    >>> print(explorer.code)
    table = corpus.strongest('person:mary', category=['city'], top=50)
    graph = corpus.graph('person:mary', category=['city'], max_nodes=40)
    evidence = corpus.evidence('person:mary')
    # To reopen this view: wb.explore(corpus, state={'query': {...}})
    table
    """
    evaluator = Evaluator(validate_corpus(corpus))
    tab = "associations" if given or filters else "overview"
    initial_state = (
        ExplorerState.parse_settings({"tab": tab}) if state is None else load_state(state)
    )
    query = apply_filters(initial_state.query, filters, evaluator)
    if given:
        edited_corpus = evaluator.evaluate_expression(apply_edits(query, evaluator))
        query = query.replace_fields(attributes=resolve_attributes(edited_corpus, given))
    frame = inspect.currentframe()
    return Explorer(evaluator, initial_state.replace_fields(query=query), frame and frame.f_back)
