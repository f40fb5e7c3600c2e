"""Passages that occur more than once, and so are counted more than once.

A passage is a segment. Two are equal if their letters and digits are, ignoring case. A short one
may recur by chance, so it is a copy only where a neighboring segment recurs with it.
"""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.core.arrays import BoolArray, IntArray, concatenate_ranges
from workbench.core.formatting import format_count
from workbench.index.derivation import format_step, select_observations
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.sparse import find_runs
from workbench.index.text_access import read_segment_texts
from workbench.queries.top_k import validate_ranking_options

#: The letters and digits, in bytes, from which a recurring text is no coincidence: about 9 words.
MIN_PASSAGE_LENGTH = 40
#: The summary does not mention a smaller share of copied text.
_MIN_REPORTED_SHARE = 0.005
# An odd multiplier makes the hash of two consecutive passages depend on their order.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class RecurringPassages(NamedTuple):
    """Observations of the index whose passage recurs, earliest first, and which are copies."""

    observations: IntArray
    is_copy: BoolArray


def find_duplicates(
    corpus: IndexedCorpus, *, min_count: int = 2, top: int | None = None
) -> pd.DataFrame:
    """List the copied passages, whatever their wrapping, case, punctuation or quoting marks.

    Parameters
    ----------
    min_count
        The least number of copies, including the original.
    top
        Keep this many rows.

    Returns
    -------
    DataFrame
        One row per copied segment, most frequent first, and otherwise in the order of the text:
        the earliest copy's `text`, the `count` of copies, the `resources` that contain one, and
        `first_resource`. The earliest is decided by date, and then by document order.

    Raises
    ------
    WorkbenchError
        If `min_count` or `top` is not a count.

    Examples
    --------
    >>> footer = "This message is confidential and meant for its addressee alone."
    >>> mails = [Document("a", f"Ada left. {footer}"), Document("b", f"> {footer.upper()}")]
    >>> ingest(mails).find_duplicates()[["count", "resources", "first_resource"]]
       count  resources first_resource
    0      2          2              a
    """
    validate_ranking_options(min_count, "count", top)
    groups = _group_passages(corpus, find_recurring_passages(corpus).observations)
    groups = groups[groups["count"] >= min_count][:top]
    originals = groups["original"].to_numpy()
    resource_ids = corpus.resource_table["resource"].array
    return pd.DataFrame(
        {
            "text": read_segment_texts(corpus, originals),
            "count": groups["count"].to_numpy(),
            "resources": groups["resources"].to_numpy(),
            "first_resource": resource_ids.take(corpus.index.resource_rows[originals]),
        }
    )


def drop_duplicates[C: IndexedCorpus](corpus: C) -> C:
    """Keep only the earliest copy of each passage that `find_duplicates` lists.

    Returns
    -------
    Corpus
        Without the later copies, and without the resources that consist of them.

    Examples
    --------
    >>> footer = "This message is confidential and meant for its addressee alone."
    >>> mails = [Document("a", f"Ada left. {footer}"), Document("b", f"Bo came. {footer}")]
    >>> ingest(mails).drop_duplicates().evidence("noun:message")["resource"].tolist()
    ['a']
    """
    return remove_copies(corpus, find_recurring_passages(corpus))


def remove_copies[C: IndexedCorpus](corpus: C, passages: RecurringPassages) -> C:
    """Return `corpus` without the copies among `passages`."""
    observation_mask = np.ones(len(corpus.index.segments), bool)
    observation_mask[passages.observations[passages.is_copy]] = False
    derived = select_observations(corpus, observation_mask, format_step("drop_duplicates"))
    # A pending or failed resource has no observation, and is no copy of anything.
    derived.resource_mask[corpus.resource_mask & (corpus.index.observation_counts == 0)] = True
    return derived


def find_recurring_passages(
    corpus: IndexedCorpus, tie_column: str | None = None
) -> RecurringPassages:
    """Return the passages of `corpus` that recur.

    Resources are ordered by date, then by `tie_column` of `resource_table`, then by row.
    """
    index, observations = corpus.index, corpus.row_mapping.observations
    observations = observations[index.passage_lengths[observations] > 0]
    observations = observations[
        pd.Series(index.passage_hashes[observations]).duplicated(keep=False)
    ]
    observations = _sort_by_date(corpus, observations, tie_column)
    hashes, lengths = index.passage_hashes[observations], index.passage_lengths[observations]
    is_recurring = lengths >= MIN_PASSAGE_LENGTH
    is_copy = is_recurring & pd.Series(hashes).duplicated().to_numpy()

    # The same test on each two consecutive segments of a resource, for the short ones.
    is_bigram = (np.diff(observations) == 1) & (np.diff(index.resource_rows[observations]) == 0)
    is_bigram &= lengths[:-1] + lengths[1:] >= MIN_PASSAGE_LENGTH
    starts = np.flatnonzero(is_bigram & ~(is_recurring[:-1] & is_recurring[1:]))
    bigram_hashes = pd.Series(hashes[starts] * _HASH_MULTIPLIER + hashes[starts + 1])
    for mask, keep in ((is_recurring, False), (is_copy, "first")):
        repeated_starts = starts[bigram_hashes.duplicated(keep=keep)]
        mask[repeated_starts] = mask[repeated_starts + 1] = True
    return RecurringPassages(observations[is_recurring], is_copy[is_recurring])


def describe_duplicates(corpus: IndexedCorpus) -> Iterator[str]:
    """Yield the summary's notes on the duplicate documents and the copied text of `corpus`."""
    yield from _describe_duplicate_resources(corpus)
    observations, is_copy = find_recurring_passages(corpus)
    lengths = corpus.index.passage_lengths
    total_length = lengths[corpus.row_mapping.observations].sum(dtype=np.int64)
    share = lengths[observations[is_copy]].sum(dtype=np.int64) / max(int(total_length), 1)
    if share >= _MIN_REPORTED_SHARE:
        groups = _group_passages(corpus, observations)
        copied_lengths = (groups["count"] - 1) * lengths[groups["original"]]
        largest = groups.loc[copied_lengths.idxmax()]
        text = read_segment_texts(corpus, np.array([largest["original"]]))[0]
        yield (
            f"{share:.1%} of the text is a copy of an earlier passage. find_duplicates() lists "
            f"those, and drop_duplicates() removes them. One occurs {largest['count']:,} times: "
            f"{textwrap.shorten(text[:200], 60, placeholder='...')}"
        )


def _describe_duplicate_resources(corpus: IndexedCorpus) -> Iterator[str]:
    index, observations = corpus.index, corpus.row_mapping.observations
    observations = observations[index.passage_lengths[observations] > 0]
    starts, _ = find_runs(index.resource_rows[observations])
    hashes = pd.Series(np.add.reduceat(index.passage_hashes[observations], starts))
    copies = np.flatnonzero(hashes.duplicated())
    if len(copies):
        ids = corpus.resource_table["resource"].array.take(
            index.resource_rows[observations[starts]]
        )
        examples = [
            f"{ids[copy]} repeats {ids[np.argmax(hashes == hashes[copy])]}" for copy in copies[:3]
        ]
        examples += ["..."] if len(copies) > 3 else []
        count = format_count(len(copies), "duplicate document")
        yield f"{count}, counted like any other: {'; '.join(examples)}"


def _sort_by_date(
    corpus: IndexedCorpus, observations: IntArray, tie_column: str | None
) -> IntArray:
    """Return the ascending `observations`, reordered by resource. Undated resources come last."""
    starts, lengths = find_runs(corpus.index.resource_rows[observations])
    columns = ["date", tie_column] if tie_column else ["date"]
    resources = corpus.resource_table[columns].take(
        corpus.index.resource_rows[observations[starts]]
    )
    order = resources.reset_index(drop=True).sort_values(columns, kind="stable").index.to_numpy()
    return observations[concatenate_ranges(starts[order], lengths[order])]


def _group_passages(corpus: IndexedCorpus, observations: IntArray) -> pd.DataFrame:
    """Return the `original`, `count` and `resources` of each passage, most frequent first."""
    table = pd.DataFrame(
        {"observation": observations, "resource": corpus.index.resource_rows[observations]}
    )
    groups = table.groupby(corpus.index.passage_hashes[observations], sort=False).agg(
        original=("observation", "first"),
        count=("observation", "size"),
        resources=("resource", "nunique"),
    )
    return groups.sort_values("count", ascending=False, kind="stable", ignore_index=True)
