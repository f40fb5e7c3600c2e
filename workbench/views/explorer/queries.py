"""The `Corpus` calls that a state of the explorer stands for."""

from functools import cached_property
from typing import Any

from workbench.core.attribute_names import split_attribute_name
from workbench.corpus import Corpus
from workbench.views.corpus_access import count_fields
from workbench.views.explorer.derivation import apply_edits, apply_scope
from workbench.views.explorer.expressions import Evaluator, Expression
from workbench.views.explorer.state import ExplorerState
from workbench.views.table_rows import build_table_rows

#: Above this many observations, no whole-corpus computation starts before the user asks for it.
LARGE_OBSERVATION_COUNT = 500_000


class ViewQueries:
    """The expressions behind the panels of `state`. None is evaluated before it is needed.

    Attributes
    ----------
    view
        The corpus after the switches, edits, dates and unit.
    """

    def __init__(self, state: ExplorerState, evaluator: Evaluator, max_node_count: int) -> None:
        self.state, self.query = state, state.query
        self.evaluate_expression = evaluator.evaluate_expression
        self.is_large = len(evaluator.source.incidence) > LARGE_OBSERVATION_COUNT
        self._max_node_count = max_node_count
        self._edited_corpus = apply_edits(self.query, evaluator)
        self.view = apply_scope(self._edited_corpus, self.query, self.query.per)

    @property
    def corpus(self) -> Corpus:
        """The value of `view`."""
        return self.evaluate_expression(self.view)

    @property
    def associations(self) -> Expression:
        """The ranked associations, pairs or triples."""
        query = self.query
        is_triples = query.triples and len(query.attributes) < 2
        filters = self._build_filters(query.between and query.can_use_between)
        return self.view.add_call(
            "strongest", *query.attributes, triples=is_triples or None, **filters, top=query.top
        )

    @property
    def graph(self) -> Expression:
        """The graph around the chosen attributes."""
        query = self.query
        filters = self._build_filters(query.between and query.can_use_between and not query.triples)
        return self.view.add_call(
            "graph", *query.attributes, **filters, max_nodes=self._max_node_count
        )

    @property
    def odds_ratios(self) -> Expression | None:
        """The odds ratios of the last chosen attribute, in the resources that have the others."""
        if not self.query.attributes:
            return None
        *conditions, target = self.query.attributes
        corpus = self.view
        if conditions:
            corpus = self._widen_to_resources(corpus).add_call("where", *conditions)
        return corpus.add_call(
            "compute_odds_ratios",
            target,
            control=self.query.control,
            **self._build_row_filters(),
            top=self.query.top,
        )

    @property
    def baseline(self) -> Expression | None:
        """The corpus that the selection is compared with."""
        query = self.query
        if query.baseline is not None:
            corpus = apply_scope(self._edited_corpus, query.baseline, query.per)
            return _select_observations(corpus, query.baseline.attributes)
        if query.attributes:
            return self.view.add_call("where", without=list(query.attributes))
        return None

    @property
    def comparisons(self) -> list[Expression]:
        """What is distinctive of the selection and of the baseline, if they differ."""
        query = self.query
        selection = _select_observations(self.view, query.attributes)
        if self.baseline in (None, selection):
            return []
        # The attributes that define the sides, and the other values of their fields, would
        # otherwise lead both tables.
        names = dict.fromkeys(
            map(self._get_defining_label, query.attributes + (query.baseline or query).attributes)
        )
        sides = [side for side in (selection, self.baseline) if side is not None]
        first, second = (side.add_call("drop", *names) if names else side for side in sides)
        keywords = {**self._build_row_filters(), "top": query.top}
        return [
            first.add_call("compare", second, **keywords),
            second.add_call("compare", first, **keywords),
        ]

    @property
    def table(self) -> Expression:
        """The table of the current tab or, if it has none, the associations."""
        if self.state.tab == "odds_ratios" and self.odds_ratios:
            return self.odds_ratios
        if self.state.tab == "compare" and self.comparisons:
            return self.comparisons[0]
        return self.associations

    @property
    def is_selection_from_table(self) -> bool:
        """Whether `selected_attributes` has to wait for the ranking of all pairs."""
        has_selection = self.state.evidence.attributes is not None or self.query.attributes
        return not has_selection and self.state.tab not in ("odds_ratios", "compare")

    @cached_property
    def selected_attributes(self) -> tuple[str, ...]:
        """The attributes whose trend and evidence are shown."""
        if self.is_selection_from_table:
            rows = build_table_rows(self.evaluate_expression(self.associations)[:1])
            return rows[0].members if rows else ()
        clicked_attributes = self.state.evidence.attributes
        return self.query.attributes if clicked_attributes is None else clicked_attributes

    @property
    def evidence_corpus(self) -> Expression:
        """The corpus in which the clicked row was counted, over all periods."""
        evidence = self.state.evidence
        if evidence.is_baseline and self.baseline:
            return self.baseline
        names = evidence.attributes or ()
        # An odds ratio counts words that share a resource, which need not share a sentence.
        if self.state.tab == "odds_ratios" and len(names) - count_fields(self.corpus, names) > 1:
            return self._widen_to_resources(self.view)
        return self.view

    @property
    def period_corpus(self) -> Expression:
        """`evidence_corpus` within the clicked period."""
        if (period := self.state.evidence.period) is None:
            return self.evidence_corpus
        return self.evidence_corpus.add_call("where", start=period.start, end=period.end)

    @property
    def trend(self) -> Expression:
        """The trend of the selected attributes."""
        return self.evidence_corpus.add_call("trend", *self.selected_attributes)

    @property
    def is_concordance(self) -> bool:
        """Whether the evidence is shown as a concordance, which needs a keyword."""
        return self.state.evidence.view == "concordance" and bool(self.selected_attributes)

    @property
    def evidence(self) -> Expression:
        """All sentences or concordance lines of the selected attributes."""
        if not self.is_concordance:
            return self.period_corpus.add_call("evidence", *self.selected_attributes)
        order = self.state.evidence.order
        return self.period_corpus.add_call(
            "get_concordance",
            *self.selected_attributes,
            sort=None if order == "document" else order,
        )

    @property
    def document(self) -> Expression | None:
        """The observations of the open document."""
        if (position := self.state.evidence.document) is None:
            return None
        corpus = self._edited_corpus.add_call("where", resources=position.resource)
        return corpus.add_call("evidence")

    def list_corpora(self) -> list[Expression]:
        """Return expressions that are built on every derived corpus that this view needs."""
        comparisons = self.comparisons if self.state.tab == "compare" else []
        return [self.view, self.table, self.period_corpus, *comparisons]

    def _get_defining_label(self, name: str) -> str:
        """Return the category of `name` if it is a field that no filter asks for, else `name`."""
        category, _ = split_attribute_name(name)
        is_field = count_fields(self.corpus, [name]) > 0
        return category if is_field and category not in self.query.category else name

    def _widen_to_resources(self, corpus: Expression) -> Expression:
        return corpus if self.query.per == "resource" else corpus.add_call("per", "resource")

    def _build_row_filters(self) -> dict[str, Any]:
        return {"category": list(self.query.category) or None, "min_count": self.query.min_count}

    def _build_filters(self, use_between: bool) -> dict[str, Any]:
        return {
            "between" if use_between else "category": list(self.query.category) or None,
            "min_count": self.query.min_count,
            "sort": None if self.query.sort == "g2" else self.query.sort,
        }


def _select_observations(corpus: Expression, attributes: tuple[str, ...]) -> Expression:
    return corpus.add_call("where", *attributes) if attributes else corpus
