"""The explorer's panels as HTML. The slow ones are deferred until after the first paint."""

import base64
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import pandas as pd
from markupsafe import Markup

from workbench.corpus import Corpus
from workbench.views.corpus_access import get_category_colors, get_unit_name, list_categories
from workbench.views.explorer.evidence_panel import render_evidence_panel
from workbench.views.explorer.overview import ROW_COUNT, Overview
from workbench.views.explorer.queries import ViewQueries
from workbench.views.graph_svg import describe_graph, render_graph_svg
from workbench.views.protocol.widget import DeferredPanel
from workbench.views.quotes import build_quotes
from workbench.views.rendering import get_macros
from workbench.views.table_rows import build_table_rows
from workbench.views.theme import assign_colors

type Panels = dict[str, str | DeferredPanel]

_WIDER_UNITS = ["paragraph", "resource"]
_MAX_GROUP_COUNT = 60


class SourceSummary:
    """What the controls offer for the explored corpus, whatever the state."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.colors = get_category_colors(corpus)
        dates = corpus.resources["date"].dropna()
        self.date_range = [str(dates.min().date()), str(dates.max().date())] if len(dates) else []
        unit = get_unit_name(corpus)
        first_wider_index = _WIDER_UNITS.index(unit) + 1 if unit in _WIDER_UNITS else 0
        self.units = {"": unit} | {name: name for name in _WIDER_UNITS[first_wider_index:]}


class PanelRenderer:
    """Renders the panels of one state."""

    def __init__(self, queries: ViewQueries, source: SourceSummary) -> None:
        self._queries, self._source = queries, source
        self._unit = get_unit_name(queries.corpus)
        # A switch adds categories, which must not change the colors of the others.
        self._colors = assign_colors(
            [*source.colors, *list_categories(queries.corpus), "theme", "term"]
        )
        self._colors |= source.colors

    def render_panels(
        self, can_undo: bool, graph_size: tuple[int, int] | None, format_code: Callable[[], str]
    ) -> Panels:
        """Return the panels of the current tab. `graph_size` is None while the graph is hidden."""
        queries, state = self._queries, self._queries.state
        root = get_macros("explorer/frame.html").render_frame(
            state, can_undo, self._source, self._categories, self._list_controls(), self._colors
        )
        panels: Panels = {"root": root}
        if state.tab == "overview":
            return panels | self._render_overview() | {"code": Markup.escape(format_code())}

        render_table = {
            "associations": self._render_associations,
            "odds_ratios": self._render_odds_ratios,
            "compare": self._render_comparison,
        }.get(state.tab)
        if state.tab == "associations" and state.query.attributes:
            panels["table"] = self._render_associations()
        elif render_table:
            panels["table"] = DeferredPanel((state.tab, state.query), render_table)
        render_evidence = partial(render_evidence_panel, queries, self._colors)
        if queries.is_selection_from_table:
            panels["evidence"] = DeferredPanel(state, render_evidence)
            panels["code"] = DeferredPanel(
                (state, queries.graph), lambda: Markup.escape(format_code())
            )
        else:
            panels |= {"evidence": render_evidence(), "code": Markup.escape(format_code())}
        if graph_size and state.tab in ("associations", "graph"):
            render_graph = partial(self._render_graph, graph_size)
            panels["graph"] = DeferredPanel((queries.graph, graph_size), render_graph)
        return panels

    def render_suggestions(self, suggestions: pd.DataFrame, text: str) -> str:
        """Render the options of the search box. Fields are counted in resources."""
        corpus = self._queries.corpus
        is_field = corpus.incidence.is_field[corpus.vocabulary.get_codes(suggestions["attribute"])]
        rows = suggestions.assign(is_field=is_field).to_dict("records")
        return str(get_macros("explorer/frame.html").render_suggestions(rows, text, self._colors))

    def render_static_view(self) -> str:
        """Render a view that needs no kernel, script or style sheet, as on GitHub."""
        queries, macros = self._queries, get_macros("explorer/static_view.html")
        if queries.is_large and not queries.query.attributes:
            return str(macros.render_placeholder())
        names = queries.selected_attributes
        table, graph = map(queries.evaluate_expression, (queries.associations, queries.graph))
        svg = render_graph_svg(
            queries.corpus, graph, queries.query.attributes, self._colors, lambda _: Markup()
        )
        html = macros.render_static_view(
            rows=build_table_rows(table, queries.query.attributes),
            table_note=table.attrs["note"],
            graph=graph,
            image=base64.b64encode(svg.encode()).decode(),
            names=names,
            quotes=build_quotes(queries.corpus.evidence(*names, top=3, spans=True), names),
            colors=self._colors,
        )
        return str(html)

    @cached_property
    def _categories(self) -> list[dict[str, Any]]:
        """The rows of `Corpus.categories`, with any chosen category that the dates have emptied."""
        table = self._queries.corpus.categories.set_index("category")
        names = dict.fromkeys([*table.index, *self._queries.query.category])
        return table.reindex(list(names), fill_value=0).reset_index().to_dict("records")

    def _list_grouping_fields(self) -> list[str]:
        """Return the fields with few enough values to be an outcome or a stratum."""
        return [
            row["category"]
            for row in self._categories
            if row["level"] == "resource" and 1 < row["attributes"] <= _MAX_GROUP_COUNT
        ]

    def _list_controls(self) -> list[str]:
        """Return the choices for ``compute_odds_ratios(control=)``."""
        periods = ["month", "year", "decade"] if self._source.date_range else []
        controls = [*self._list_grouping_fields(), *periods, "length", self._queries.query.control]
        return list(dict.fromkeys(filter(None, controls)))

    def _render_associations(self) -> str:
        queries = self._queries
        table = queries.evaluate_expression(queries.associations)
        rows = build_table_rows(table, queries.query.attributes)
        new_notes = queries.corpus.notes[len(self._source.corpus.notes) :]
        return get_macros("explorer/tables.html").render_associations(
            queries.query, rows, table.attrs, new_notes, self._unit, self._colors
        )

    def _render_graph(self, size: tuple[int, int]) -> str:
        queries, macros = self._queries, get_macros("explorer/tables.html")
        graph, corpus = queries.evaluate_expression(queries.graph), queries.corpus
        svg = render_graph_svg(
            corpus, graph, queries.query.attributes, self._colors, macros.render_select_link, size
        )
        return macros.render_graph(graph, svg, describe_graph(corpus, graph), self._colors)

    def _render_odds_ratios(self) -> str:
        queries, macros = self._queries, get_macros("explorer/tables.html")
        if queries.odds_ratios is None:
            return macros.render_odds_ratio_prompt(self._list_examples(), self._colors)
        table = queries.evaluate_expression(queries.odds_ratios)
        rows = build_table_rows(table, queries.query.attributes)
        rows = [row for row in rows if row.names]
        return macros.render_odds_ratios(queries.query, rows, table.attrs["note"], self._colors)

    def _render_comparison(self) -> str:
        queries, macros = self._queries, get_macros("explorer/tables.html")
        if not queries.comparisons:
            return macros.render_comparison_prompt(
                queries.query, self._list_examples(), self._colors
            )
        tables = [queries.evaluate_expression(table) for table in queries.comparisons]
        selection_table, baseline_table = (table[table["g2"] > 0] for table in tables)
        return macros.render_comparison(
            queries.query,
            build_table_rows(selection_table, queries.query.attributes),
            build_table_rows(baseline_table),
            tables[0].attrs.get("note", ""),
            self._unit,
            self._colors,
        )

    def _list_examples(self) -> list[str]:
        """Return frequent values of the first fields, as attributes to start from."""
        corpus = self._queries.corpus
        return [
            name
            for category in self._list_grouping_fields()[:4]
            for name in corpus.frequencies(category=category, sort="resources", top=3)["attribute"]
        ]

    def _render_overview(self) -> Panels:
        queries, colors = self._queries, self._colors
        overview, macros = Overview(queries), get_macros("explorer/overview.html")
        has_date_filter = bool(queries.query.start or queries.query.end)

        def render_links() -> str:
            return macros.render_links(build_table_rows(overview.find_links()), self._unit, colors)

        def render_terms() -> str:
            rows = queries.evaluate_expression(overview.terms)[:ROW_COUNT].to_dict("records")
            return macros.render_terms(rows, has_date_filter, colors)

        def render_themes() -> str:
            rows = queries.evaluate_expression(overview.themes).to_dict("records")
            return macros.render_themes(
                rows, get_unit_name(self._source.corpus), has_date_filter, colors
            )

        slow_panels: Panels = {
            "terms": DeferredPanel((overview.terms, has_date_filter), render_terms),
            "themes": DeferredPanel((overview.themes, has_date_filter), render_themes),
        }
        if not overview.is_complete:
            slow_panels = {name: macros.render_request_button(name) for name in slow_panels}
        frequency_tables = {
            category: (queries.evaluate_expression(table), table.keywords.get("sort", "count"))
            for category, table in overview.frequency_tables.items()
        }
        return {
            "overview": macros.render_overview(
                queries.corpus, self._unit, frequency_tables, colors
            ),
            "links": DeferredPanel(tuple(overview.link_tables), render_links),
        } | slow_panels
