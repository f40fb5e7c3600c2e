"""From the explored corpus to the one that is queried: switches, edits, dates and the unit."""

from workbench.views.corpus_access import list_categories
from workbench.views.explorer.expressions import SOURCE, Evaluator, Expression
from workbench.views.explorer.state import ExplorerState, QueryState, Selection

#: The method that lists what each switch changes, in the order in which the switches apply.
SWITCH_LIST_METHODS = {
    "drop_duplicates": "find_duplicates",
    "assign_themes": "find_themes",
    "join_terms": "find_terms",
    "merge_aliases": "find_aliases",
}


def apply_switches(query: QueryState, stop_switch: str | None = None) -> Expression:
    """Return the corpus after the switches that are on, up to but excluding `stop_switch`."""
    corpus = SOURCE
    for switch in SWITCH_LIST_METHODS:
        if switch == stop_switch:
            break
        if switch == "merge_aliases" and query.merge_aliases:
            corpus = corpus.add_call("merge", corpus.add_call("find_aliases"))
        elif switch == "join_terms" and isinstance(query.join_terms, tuple):
            corpus = corpus.add_call(switch, list(query.join_terms))
        elif getattr(query, switch):
            corpus = corpus.add_call(switch)
    return corpus


def build_switch_list(query: QueryState, switch: str) -> Expression:
    """Return the table of the duplicates, themes, terms or aliases that `switch` acts on."""
    return apply_switches(query, switch).add_call(SWITCH_LIST_METHODS[switch])


def apply_edits(query: QueryState, evaluator: Evaluator) -> Expression:
    """Return the corpus after the switches and edits.

    An edit of an attribute that the corpus lacks, such as a term while terms are not joined, stays
    in the state and has no effect.
    """
    corpus = apply_switches(query)
    names = evaluator.evaluate_expression(corpus).vocabulary.names
    if merges := {name: target for name, target in query.edits if target and name in names}:
        corpus = corpus.add_call("merge", merges)
        names = evaluator.evaluate_expression(corpus).vocabulary.names
    hidden_names = [name for name, target in query.edits if target is None and name in names]
    return corpus.add_call("drop", *hidden_names) if hidden_names else corpus


def apply_scope(corpus: Expression, dates: Selection, unit: str | None) -> Expression:
    """Return `corpus` within the range of `dates`, counted per `unit`."""
    if dates.start or dates.end:
        corpus = corpus.add_call("where", start=dates.start, end=dates.end)
    return corpus.add_call("per", unit) if unit else corpus


def remove_missing_names(
    state: ExplorerState, evaluator: Evaluator
) -> tuple[ExplorerState, list[str]]:
    """Remove from `state` the attributes, categories and document that its corpus lacks.

    An edit or a switch can remove them, and a saved state may meet a changed collection. Return
    the new state, and the chosen attributes that were removed.
    """
    query, evidence = state.query, state.evidence
    corpus = evaluator.evaluate_expression(apply_edits(query, evaluator))
    names, categories = corpus.vocabulary.names, list_categories(corpus)
    chosen_names = [*query.attributes, *(query.baseline.attributes if query.baseline else ())]
    missing_names = [name for name in chosen_names if name not in names]
    query = query.rename_attributes(dict.fromkeys(missing_names)).replace_fields(
        category=[category for category in query.category if category in categories]
    )
    if any(name not in names for name in evidence.attributes or ()):
        evidence = evidence.select_attributes(None)
    if evidence.document and not corpus.resources["resource"].eq(evidence.document.resource).any():
        evidence = evidence.replace_fields(document=None)
    return state.replace_fields(query=query, evidence=evidence), missing_names
