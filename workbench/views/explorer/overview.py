"""The tables of the opening overview: themes, the main categories, terms, and links."""

import pandas as pd

from workbench.queries.word_categories import ENTITY_CATEGORIES
from workbench.views.explorer.derivation import build_switch_list
from workbench.views.explorer.expressions import Expression
from workbench.views.explorer.queries import ViewQueries
from workbench.views.theme import GENERIC_CATEGORIES

ROW_COUNT = 8
_KEYWORD_CATEGORIES = ["noun", "word", "name", "verb"]
_MIN_CATEGORY_COUNT, _MAX_CATEGORY_COUNT = 4, 8
_MAX_LINK_TABLE_COUNT = 3
#: A category whose leading attributes are in fewer of the observations is listed after the fields.
_MIN_PROMINENT_SHARE = 0.03


class Overview:
    """The expressions behind the overview of `queries.view`."""

    def __init__(self, queries: ViewQueries) -> None:
        self._queries = queries
        self.themes = build_switch_list(queries.query, "assign_themes")
        self.terms = build_switch_list(queries.query, "join_terms")
        self.is_complete = queries.state.is_overview_complete or not queries.is_large

        table = queries.corpus.categories.set_index("category")
        keywords = [name for name in _KEYWORD_CATEGORIES if name in table.index]
        table = table.drop(list(GENERIC_CATEGORIES), errors="ignore")
        is_field = table["level"] == "resource"
        # A field characterizes the corpus if it has several values, and they recur.
        is_grouping = table["attributes"].between(2, queries.corpus.incidence.resource_count / 2)
        self._fields = table.index[is_field & is_grouping].tolist()
        entities = [name for name in ENTITY_CATEGORIES if name in table.index[~is_field]]
        names = list(dict.fromkeys([*entities, *table.index[~is_field]]))
        prominent_names = [name for name in names if self._is_prominent(name)]
        is_recurring = table["count"] > table["attributes"]
        names = [name for name in names if is_recurring[name]]
        categories = list(
            dict.fromkeys([*prominent_names, *self._fields[:4], *names, *self._fields])
        )
        shortfall = max(_MIN_CATEGORY_COUNT - len(categories), 0)
        self._categories = categories[:_MAX_CATEGORY_COUNT] + keywords[:shortfall]
        self._link_categories = [*prominent_names[:3], *self._fields[:2], *keywords[:1]]

    @property
    def frequency_tables(self) -> dict[str, Expression]:
        """The most frequent attributes of each main category. Fields are counted in resources."""
        return {category: self._build_frequency_table(category) for category in self._categories}

    @property
    def link_tables(self) -> list[Expression]:
        """The strongest pairs between the main categories or, if there is only one, overall."""
        categories, view = self._link_categories, self._queries.view
        # Ordered by their later member, so that the first category is not in every pair.
        category_pairs = [
            [first, second]
            for index, second in enumerate(categories)
            for first in categories[:index]
            if first not in self._fields or second not in self._fields
        ]
        return [
            view.add_call("strongest", between=pair, top=ROW_COUNT)
            for pair in category_pairs[:_MAX_LINK_TABLE_COUNT]
        ] or [view.add_call("strongest", top=ROW_COUNT)]

    def list_tables(self) -> dict[str, Expression]:
        """Return every table by a Python identifier."""
        tables = {"themes": self.themes, "terms": self.terms} if self.is_complete else {}
        for index, (category, table) in enumerate(self.frequency_tables.items(), 1):
            tables[f"top_{category if category.isidentifier() else index}"] = table
        return tables | {f"links_{index}": table for index, table in enumerate(self.link_tables, 1)}

    def find_links(self) -> pd.DataFrame:
        """Return the leading recurring pairs of the `link_tables`, taken from each in turn."""
        links = pd.concat(map(self._queries.evaluate_expression, self.link_tables))
        return links[(links["g2"] > 0) & (links["count"] > 1)].sort_index(kind="stable")[:ROW_COUNT]

    def build_frame(self) -> pd.DataFrame:
        """Return all tables as one, with their names in the column `table`."""
        frames = {
            name: self._queries.evaluate_expression(table)
            for name, table in self.list_tables().items()
        }
        return pd.concat(frames, names=["table"]).reset_index("table").reset_index(drop=True)

    def _build_frequency_table(self, category: str) -> Expression:
        sort = "resources" if category in self._fields else None
        return self._queries.view.add_call(
            "frequencies", category=category, sort=sort, top=ROW_COUNT
        )

    def _is_prominent(self, category: str) -> bool:
        table = self._queries.evaluate_expression(self._build_frequency_table(category))
        return table["count"].sum() >= _MIN_PROMINENT_SHARE * self._queries.corpus.count()
