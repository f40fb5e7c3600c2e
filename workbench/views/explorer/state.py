"""The explorer's immutable state, from which its panels, code, history and saved files derive."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import pydantic

from workbench.core.errors import WorkbenchError
from workbench.core.settings import Settings
from workbench.views.trend_bars import Period

type Tab = Literal["overview", "associations", "graph", "odds_ratios", "compare"]
type StateSource = str | PathLike[str] | Mapping[str, Any]


class Edit(NamedTuple):
    """An attribute that is merged into `target`, or hidden if `target` is None."""

    attribute: str
    target: str | None


class StateModel(Settings):
    """A part of the state. Values are coerced, since the browser's forms send strings."""

    model_config = pydantic.ConfigDict(strict=False)

    def replace_fields(self, **changes: Any) -> Self:
        """Return a validated copy with `changes`."""
        return self.parse_settings(dict(self) | changes)


class Selection(StateModel):
    """The observations that contain all of `attributes`, within a range of dates."""

    attributes: tuple[str, ...] = ()
    start: str | None = None
    end: str | None = None

    def format_label(self) -> str:
        """Return a description such as ``noun:sling, from 2024``."""
        dates = [
            f"{word} {date}" for word, date in (("from", self.start), ("to", self.end)) if date
        ]
        return ", ".join(
            filter(None, [" + ".join(self.attributes) or "everything", " ".join(dates)])
        )


class QueryState(Selection):
    """What determines the tables and the graph. `Explorer.filter` describes the fields."""

    category: tuple[str, ...] = ()
    between: bool = False
    triples: bool = False
    min_count: int | None = None
    sort: str = "g2"
    per: Literal["paragraph", "resource"] | None = None
    top: int = 50
    control: str | None = None
    drop_duplicates: bool = False
    assign_themes: bool = False
    #: True for the terms of `find_terms`, or the terms to join.
    join_terms: bool | tuple[str, ...] = False
    merge_aliases: bool = False
    #: In the order in which they were made.
    edits: tuple[Edit, ...] = ()
    #: What the comparison is against. None means the observations without `attributes`.
    baseline: Selection | None = None

    @property
    def can_use_between(self) -> bool:
        """Whether there is one category for each member of a row, as ``between=`` requires."""
        return not self.attributes and len(self.category) == (3 if self.triples else 2)

    def rename_attributes(self, new_names: Mapping[str, str | None]) -> Self:
        """Apply `new_names` to `attributes` and `baseline`. None removes an attribute."""

        def rename_all(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(filter(None, (new_names.get(name, name) for name in names))))

        baseline = self.baseline
        if baseline is not None:
            baseline = baseline.replace_fields(attributes=rename_all(baseline.attributes))
        return self.replace_fields(attributes=rename_all(self.attributes), baseline=baseline)


class DocumentPosition(StateModel):
    """Where a document is open: at the text `text_index` or, if that is None, at `segment`."""

    resource: str
    segment: int | None = None
    text_index: int | None = None


class EvidenceState(StateModel):
    """What determines the trend and the sentences. `Explorer.show` describes the fields."""

    #: None means the query's attributes or, if it has none, the table's first row.
    attributes: tuple[str, ...] | None = None
    is_baseline: bool = False
    period: Period | None = None
    page: int = 0
    document: DocumentPosition | None = None
    measure: Literal["count", "share"] = "count"
    view: Literal["sentences", "concordance"] = "sentences"
    order: Literal["document", "left", "right", "match"] = "document"

    def select_attributes(
        self, attributes: tuple[str, ...] | None, is_baseline: bool = False
    ) -> Self:
        """Return the first page of the evidence for `attributes`, in the same format."""
        return self.replace_fields(
            attributes=attributes, is_baseline=is_baseline, period=None, page=0, document=None
        )


class ExplorerState(StateModel):
    """A complete view of the explorer."""

    tab: Tab = "associations"
    #: Whether the user has asked for the themes and terms of a large corpus.
    is_overview_complete: bool = False
    query: QueryState = QueryState()
    evidence: EvidenceState = EvidenceState()

    def dump_changes(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults, as JSON-compatible values."""
        return self.model_dump(mode="json", exclude_defaults=True)


def load_state(source: StateSource) -> ExplorerState:
    """Read a file that `Explorer.save_state` wrote, or the mapping in `Explorer.code`.

    Raises
    ------
    WorkbenchError
        If the file cannot be read, or is not a state.
    """
    if isinstance(source, Mapping):
        return ExplorerState.parse_settings(source)
    try:
        return ExplorerState.parse_settings(json.loads(Path(source).expanduser().read_bytes()))
    except OSError as error:
        raise WorkbenchError(f"state={str(source)!r} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise WorkbenchError(f"{str(source)!r} is not a saved explorer state: {error}") from None
