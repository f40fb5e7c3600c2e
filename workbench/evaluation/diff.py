"""What an edit to a template changed: the difference between two corpora."""

from functools import cached_property

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX, IntArray
from workbench.core.errors import WorkbenchError
from workbench.core.rendering import render_template
from workbench.core.validation import OneOrMany
from workbench.corpus import Corpus
from workbench.evaluation.mentions import (
    CHANGE_LABELS,
    MentionTables,
    compare_mentions,
    compute_text_offsets,
    locate_mentions,
    read_mention_tables,
)
from workbench.evaluation.pair_diff import rank_pair_changes

_PREVIEW_ROW_COUNT = 10


class Diff:
    """The difference between two corpora of the same documents. `diff` creates one.

    A *mention* is one occurrence of an attribute. It is *recategorised* if the same words now
    yield another attribute, or the same value under another category. Otherwise it is *gained* or
    *lost*, so a new two-word entry gains one mention and loses two keywords.
    """

    def __init__(self, before: Corpus, after: Corpus) -> None:
        self.before, self.after = before, after
        self._vocabulary = before.vocabulary.merge_names(after.vocabulary)
        self._tables = read_mention_tables(before), read_mention_tables(after)
        all_ids = pd.concat([corpus.resource_table["resource"] for corpus in (before, after)])
        resource_ids = pd.Index(all_ids.unique())
        value_codes = self._vocabulary.values.factorize()[0]
        text_offsets = compute_text_offsets((before, after), self._tables)
        old, new = (
            locate_mentions(*side, self._vocabulary.names, value_codes, resource_ids)
            for side in zip((before, after), self._tables, text_offsets, strict=True)
        )
        self._changes = compare_mentions(old, new, value_codes)

    @cached_property
    def attributes(self) -> pd.DataFrame:
        """Each `change` from `before` to `after`, with `mentions`, `resources` and an `example`."""
        keys = ["change", "before", "after"]
        changes = self._changes.assign(row=np.arange(len(self._changes)))
        groups = changes.groupby(keys, as_index=False).agg(
            mentions=("row", "size"), resources=("resource", "nunique"), first_row=("row", "min")
        )
        groups = groups.sort_values("mentions", ascending=False, kind="stable", ignore_index=True)
        examples = self._build_evidence(groups["first_row"].to_numpy())
        table = examples[keys].join(groups[["mentions", "resources"]])
        return table.assign(example=examples["text"])

    @property
    def gained(self) -> pd.DataFrame:
        """The rows of `attributes` that are gains, under the column `attribute`."""
        table = self._select_change("gained")
        return table.drop(columns="before").rename(columns={"after": "attribute"})

    @property
    def lost(self) -> pd.DataFrame:
        """The rows of `attributes` that are losses, under the column `attribute`."""
        table = self._select_change("lost")
        return table.drop(columns="after").rename(columns={"before": "attribute"})

    @property
    def recategorised(self) -> pd.DataFrame:
        """The rows of `attributes` that changed from one attribute to another."""
        return self._select_change("recategorised")

    @property
    def totals(self) -> dict[str, int]:
        """The number of mentions that were gained, lost and recategorised."""
        counts = np.bincount(self._changes["change"], minlength=len(CHANGE_LABELS))
        return dict(zip(CHANGE_LABELS, counts.tolist(), strict=True))

    def evidence(self, attribute: str | None = None, *, top: int | None = None) -> pd.DataFrame:
        """Return the changed mentions, each with its sentence.

        Parameters
        ----------
        attribute
            Only the mentions that had or now have this attribute.
        top
            The maximum number of rows.

        Returns
        -------
        DataFrame
            `change`, `before`, `after`, `resource`, `segment`, `text`, `start` and `length`. A
            lost mention is located in the old corpus, and the others in the new one.
        """
        rows = np.arange(len(self._changes))
        if attribute is not None:
            code = self._vocabulary.get_code(attribute)
            rows = rows[(self._changes["before"] == code) | (self._changes["after"] == code)]
        return self._build_evidence(rows[:top])

    def associations(self, top: int = 20, *, category: OneOrMany | None = None) -> pd.DataFrame:
        """Return the `top` pairs by change in count, with both members in `category` if it is set.

        The columns are `a`, `b`, `before`, `after` and `change`.
        """
        return rank_pair_changes(self.before, self.after, top, category)

    def __repr__(self) -> str:
        totals = ", ".join(f"{count:,} {change}" for change, count in self.totals.items())
        old_count, new_count = len(self.before.incidence), len(self.after.incidence)
        return f"Mentions: {totals}. Observations: {old_count:,} before, {new_count:,} after."

    def _repr_html_(self) -> str:
        attributes = self.attributes.head(_PREVIEW_ROW_COUNT).fillna("")
        tables = [
            table for table in (attributes, self.associations(_PREVIEW_ROW_COUNT)) if len(table)
        ]
        return render_template("evaluation/diff.html", summary=repr(self), tables=tables)

    def _select_change(self, change: str) -> pd.DataFrame:
        rows = self.attributes[self.attributes["change"] == change]
        return rows.drop(columns="change").reset_index(drop=True)

    def _build_evidence(self, rows: IntArray) -> pd.DataFrame:
        changes = self._changes.take(rows).reset_index(drop=True)
        is_lost = changes["after"] == NO_INDEX
        old_locations = _get_locations(self.before, self._tables[0], changes[is_lost])
        new_locations = _get_locations(self.after, self._tables[1], changes[~is_lost])
        names = self._vocabulary.names.array
        labels = {
            "change": pd.array(CHANGE_LABELS, dtype="str").take(changes["change"].to_numpy()),
            "before": names.take(changes["before"].to_numpy(), allow_fill=True),
            "after": names.take(changes["after"].to_numpy(), allow_fill=True),
        }
        return pd.DataFrame(labels).join(pd.concat([old_locations, new_locations]))


def diff(before: Corpus, after: Corpus) -> Diff:
    """Compare two corpora: their attributes, the sentences that changed, and their associations.

    Parameters
    ----------
    before, after
        Corpora of the same documents. Resources are matched by id and mentions by their offset in
        the document, so the two may be segmented differently.

    Returns
    -------
    Diff

    Raises
    ------
    WorkbenchError
        If an argument is not a `Corpus`.

    Examples
    --------
    >>> edited = corpus.template.extend(namelist={"activity": ["work"]})
    >>> changes = diff(corpus, ingest(corpus, template=edited))
    >>> changes.recategorised[["before", "after", "mentions"]]
          before          after  mentions
    0  verb:work  activity:work         2
    >>> changes.associations(top=2)
                   a            b  before  after  change
    0  activity:work  person:mary       0      2       2
    1    person:mary    verb:work       2      0      -2
    """
    if not (isinstance(before, Corpus) and isinstance(after, Corpus)):
        raise WorkbenchError(
            "diff() compares two corpora. For a template, write "
            "diff(corpus, ingest(corpus, template=template))."
        )
    return Diff(before, after)


def _get_locations(corpus: Corpus, tables: MentionTables, changes: pd.DataFrame) -> pd.DataFrame:
    occurrences = tables.occurrences.take(changes["occurrence"])

    def get_nullable_column(name: str) -> pd.api.extensions.ExtensionArray:
        return occurrences[name].astype("Int32").mask(occurrences[name] == NO_INDEX).array

    resource_rows, text_ids = (occurrences[name].to_numpy() for name in ("resource", "text_id"))
    columns = {
        "resource": corpus.resource_table["resource"].array.take(resource_rows),
        "segment": get_nullable_column("segment"),
        "text": tables.texts["text"].array.take(text_ids, allow_fill=True),
        "start": get_nullable_column("start"),
        "length": get_nullable_column("length"),
    }
    return pd.DataFrame(columns, changes.index)
