"""Derived corpora: filtering observations, widening them, and merging or dropping attributes."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from workbench.core.arrays import BoolArray
from workbench.core.attribute_names import relabel_attributes
from workbench.core.errors import WorkbenchError
from workbench.core.validation import OneOrMany, as_list, validate_choice
from workbench.index.derivation import format_step, relabel_corpus, select_rows, widen_rows
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.queries.dates import DateLike, match_date_range, warn_undated

_UNIT_WIDTHS = {"sentence": 0, "segment": 0, "paragraph": 1, "resource": 2}


def where[C: IndexedCorpus](
    corpus: C,
    *attributes: str,
    any_of: OneOrMany | None = None,
    without: OneOrMany | None = None,
    resources: OneOrMany | None = None,
    start: DateLike | None = None,
    end: DateLike | None = None,
) -> C:
    """Keep the observations with all `attributes`, one of `any_of` and none of `without`.

    Parameters
    ----------
    resources
        Ids from `Corpus.resources`.
    start, end
        Both are inclusive, so ``end="2020"`` runs to the last day of that year. Undated resources
        are excluded, with a warning that counts them.

    Returns
    -------
    Corpus
        The selection, to which all scores are then relative.

    Raises
    ------
    WorkbenchError
        If an attribute or resource is unknown, or a date is ambiguous.

    Examples
    --------
    >>> corpus.where("mary", without="bob").evidence()["text"].tolist()
    ['Mary and John both work at Acme.']
    """
    incidence, vocabulary = corpus.incidence, corpus.vocabulary
    keywords = {"any_of": any_of, "without": without, "resources": resources}
    filters = {name: as_list(items) for name, items in keywords.items() if items is not None}
    row_mask = np.zeros(len(incidence), bool)
    row_mask[incidence.find_rows(vocabulary.get_codes(attributes))] = True
    if "any_of" in filters:
        row_mask &= incidence.match_any(vocabulary.get_codes(filters["any_of"]))
    if "without" in filters:
        row_mask &= ~incidence.match_any(vocabulary.get_codes(filters["without"]))
    if "resources" in filters:
        row_mask &= _match_resource_ids(corpus, filters["resources"])[incidence.resource_rows]
    note = ""
    if start is not None or end is not None:
        dates = corpus.resource_table["date"].to_numpy()
        is_in_range = match_date_range(dates, start, end)
        has_selected_row = np.bincount(incidence.resource_rows[row_mask], minlength=len(dates)) > 0
        note = warn_undated(int(np.count_nonzero(np.isnat(dates) & has_selected_row)))
        row_mask &= is_in_range[incidence.resource_rows]
    step = format_step("where", *attributes, **filters, start=start, end=end)
    selection = select_rows(corpus, row_mask, step)
    selection.notes += (note,) if note else ()
    return selection


def per[C: IndexedCorpus](corpus: C, unit: str) -> C:
    """Count per ``"paragraph"`` or per ``"resource"``, without extracting again.

    Returns
    -------
    Corpus
        With one observation per `unit`.

    Raises
    ------
    WorkbenchError
        If `unit` is unknown, or narrower than the current one.

    Examples
    --------
    >>> corpus.count("john", "bob"), corpus.per("resource").count("john", "bob")
    (0, 1)
    """
    width = _UNIT_WIDTHS[validate_choice("unit", unit, _UNIT_WIDTHS)]
    if width < _UNIT_WIDTHS[corpus.unit]:
        raise WorkbenchError(
            f"This corpus counts per {corpus.unit}, and per() can only widen that. "
            f"Call per({unit!r}) on the corpus that it was derived from."
        )
    if width == _UNIT_WIDTHS[corpus.unit]:
        return corpus
    return widen_rows(corpus, unit, format_step("per", unit))


def merge[C: IndexedCorpus](corpus: C, merges: Mapping[str, OneOrMany] | pd.DataFrame) -> C:
    """Unite attributes, or categories.

    Parameters
    ----------
    merges
        ``{old: new}``, ``{new: [old, old]}``, or a frame with the columns `attribute` and
        `canonical`, as `find_aliases` returns; a row whose `canonical` is blank is skipped. A new
        name may be one that the corpus lacks. If it has no colon and is no attribute here, it keeps
        the category of the old one.

    Returns
    -------
    Corpus
        In which every old name counts as its new one.

    Raises
    ------
    WorkbenchError
        If an old name is unknown, or the frame lacks a column.

    Examples
    --------
    >>> corpus.merge({"person:bob": "person:john"}).count("john", "mary")
    2
    >>> corpus.merge({"place": ["city", "company"]}).count("place:acme")
    1
    """
    vocabulary = corpus.vocabulary
    renames: dict[str, str] = {}
    for old_name, new_name in _iter_renames(merges):
        old_label = vocabulary.resolve_label(old_name)
        renames[old_label] = vocabulary.resolve_merge_target(old_label, new_name)
    new_codes, names = relabel_attributes(vocabulary.names, merge=renames)
    return relabel_corpus(corpus, new_codes, names, format_step("merge", renames))


def drop[C: IndexedCorpus](corpus: C, *names: OneOrMany) -> C:
    """Remove attributes and whole categories.

    Returns
    -------
    Corpus
        With the same observations, even those that are left empty.

    Raises
    ------
    WorkbenchError
        If a name is unknown.

    Examples
    --------
    >>> corpus.drop("person", "verb:work").frequencies()["attribute"].tolist()
    ['city:san jose', 'company:acme']
    """
    labels = [corpus.vocabulary.resolve_label(name) for group in names for name in as_list(group)]
    new_codes, new_names = relabel_attributes(corpus.vocabulary.names, drop=labels)
    return relabel_corpus(corpus, new_codes, new_names, format_step("drop", *labels))


def _iter_renames(merges: Mapping[str, OneOrMany] | pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Yield the old and the new name of each merge."""
    if isinstance(merges, pd.DataFrame):
        if not {"attribute", "canonical"} <= set(merges.columns):
            raise WorkbenchError(
                "A frame of merges needs the columns 'attribute' and 'canonical', "
                f"not {merges.columns.tolist()}."
            )
        rows = merges[["attribute", "canonical"]].dropna().astype("str").itertuples(index=False)
        yield from ((old_name, new_name) for old_name, new_name in rows if new_name.strip())
        return
    for key, value in merges.items():
        yield from [(key, value)] if isinstance(value, str) else [(name, key) for name in value]


def _match_resource_ids(corpus: IndexedCorpus, ids: list[str]) -> BoolArray:
    """Return a mask of the resources in `ids`, or raise `WorkbenchError` for an unknown one."""
    all_ids, selected_ids = corpus.resource_table["resource"], pd.Index(ids, dtype="str")
    for unknown_id in selected_ids.difference(all_ids)[:1]:
        examples = all_ids[all_ids.str.contains(unknown_id, regex=False)][:3].tolist()
        raise WorkbenchError(
            f"This corpus has no resource {unknown_id!r}. "
            f"Its ids are like {examples or all_ids[:3].tolist()}."
        )
    return all_ids.isin(selected_ids).to_numpy()
