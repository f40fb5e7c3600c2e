"""Aligning the mentions of two corpora by their offset in the document."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX, IntArray
from workbench.core.document import TEXT_CATEGORY, Document
from workbench.core.fields import replace_surrogates
from workbench.corpus import Corpus
from workbench.index.frame_access import iter_frame_batches

#: The `change` column of `compare_mentions` is an index into this tuple.
CHANGE_LABELS = ("gained", "lost", "recategorised")
GAINED, LOST, RECATEGORISED = range(len(CHANGE_LABELS))

# A mention's position has its resource in the high bits and its offset in the low bits. A mention
# without an offset, such as a field, is positioned by its value, beyond the end of any text.
_RESOURCE_STRIDE = 1 << 33
_FIRST_VALUE_OFFSET = 1 << 31
#: An odd 64-bit multiplier, for hashing a position and an attribute into one key.
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


class MentionTables(NamedTuple):
    """The occurrences of a corpus, as in `FrameBatch.attributes`, and its texts by `text_id`."""

    occurrences: pd.DataFrame
    texts: pd.DataFrame


def read_mention_tables(corpus: Corpus) -> MentionTables:
    """Read the occurrences and texts of the entire `corpus`."""
    batches = [batch.attributes for batch in iter_frame_batches(corpus)]
    frames = corpus.frame_store.read_frames(np.arange(len(corpus.resource_table)))
    return MentionTables(pd.concat(batches, ignore_index=True), frames.texts)


def locate_mentions(
    corpus: Corpus,
    tables: MentionTables,
    text_offsets: IntArray,
    names: pd.Index,
    value_codes: IntArray,
    resource_ids: pd.Index,
) -> pd.DataFrame:
    """Return each mention's `start` and `end` position and `attribute`, indexed by occurrence.

    Parameters
    ----------
    text_offsets
        The offset in its document of each text, from `compute_text_offsets`.
    names, resource_ids
        The attribute names and resource ids of both corpora.
    value_codes
        For each of `names`, a code that identifies its value regardless of the category.
    """
    occurrences = tables.occurrences
    attributes = names.get_indexer(corpus.vocabulary.names)[occurrences["code"]]
    text_ids, starts = occurrences["text_id"].to_numpy(), occurrences["start"].to_numpy()
    offsets = np.append(text_offsets, 0)[text_ids] + starts
    lengths = np.maximum(occurrences["length"].to_numpy(), 1)
    lacks_offset = starts == NO_INDEX
    offsets[lacks_offset] = _FIRST_VALUE_OFFSET + value_codes[attributes[lacks_offset]]
    lengths[lacks_offset] = 1
    resource_codes = resource_ids.get_indexer(corpus.resource_table["resource"])
    positions = resource_codes[occurrences["resource"]] * _RESOURCE_STRIDE + offsets

    columns = {"start": positions, "end": positions + lengths, "attribute": attributes}
    mentions = pd.DataFrame(columns, copy=False).rename_axis("occurrence")
    # The sentences of a supplied segment each repeat its other attributes. One copy is retained.
    is_inherited = np.append(tables.texts["category"] != TEXT_CATEGORY, True)[text_ids]
    is_repeated = np.zeros(len(mentions), bool)
    is_repeated[is_inherited] = mentions[is_inherited].duplicated()
    return mentions[~is_repeated] if is_repeated.any() else mentions


def compute_text_offsets(
    corpora: Sequence[Corpus], tables: Sequence[MentionTables]
) -> list[IntArray]:
    """Return, for each of two corpora, offsets of its texts that are comparable between the two."""
    old, new = (table.texts[["resource", "text"]] for table in tables)
    has_titles = any((table.texts["category"] != TEXT_CATEGORY).any() for table in tables)
    old_ids, new_ids = (corpus.resource_table["resource"] for corpus in corpora)
    if not has_titles and old.equals(new) and old_ids.equals(new_ids):
        # Most edits leave the segments unchanged, and then no document needs to be read.
        lengths = old["text"].str.len() + 1
        return [(lengths.groupby(old["resource"]).cumsum() - lengths).to_numpy(np.int64)] * 2
    return [
        _find_texts_in_documents(corpus, table.texts)
        for corpus, table in zip(corpora, tables, strict=True)
    ]


def _find_texts_in_documents(corpus: Corpus, texts: pd.DataFrame) -> IntArray:
    """Return the offset of each row of `texts` in the concatenated texts of its document.

    Texts of other categories, such as titles, are never split, and get offsets beyond the end.
    """
    resource_rows = np.flatnonzero(corpus.resource_mask).tolist()
    documents = dict(zip(resource_rows, corpus.documents, strict=True))
    columns = texts["resource"], texts["category"] == TEXT_CATEGORY, texts["text"]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    offsets = []
    for resource, resource_texts in groupby(rows, itemgetter(0)):
        full_text = _concatenate_texts(documents[resource]) if resource in documents else ""
        search_start, next_extra_offset = 0, len(full_text)
        extra_offsets: dict[str, int] = {}
        for _, is_document_text, text in resource_texts:
            if is_document_text and (offset := full_text.find(text, search_start)) >= 0:
                search_start = offset + len(text)
            elif (offset := extra_offsets.setdefault(text, next_extra_offset)) == next_extra_offset:
                next_extra_offset += len(text) + 1
            offsets.append(offset)
    return np.array(offsets, np.int64)


def _concatenate_texts(document: Document) -> str:
    supplied_texts = [
        value
        for attributes in (document.attributes, *document.segments)
        for category, value, _ in attributes
        if category == TEXT_CATEGORY
    ]
    return replace_surrogates("\0".join([*document.texts, *supplied_texts]))


def compare_mentions(old: pd.DataFrame, new: pd.DataFrame, value_codes: IntArray) -> pd.DataFrame:
    """Return the mentions that differ between two results of `locate_mentions`, in text order.

    The columns include `change`, the attribute codes `before` and `after`, `resource`, and the
    `occurrence` in the old corpus if the mention was lost, or else in the new one.
    """
    # Anti-join on (position, attribute), which leaves the mentions that only one side has.
    old_keys, new_keys = (
        pd.Index(side["start"].to_numpy() * _HASH_MULTIPLIER + side["attribute"].to_numpy())
        for side in (old, new)
    )
    old, new = old[~old_keys.isin(new_keys)], new[~new_keys.isin(old_keys)]
    old, new = (side.reset_index().sort_values("start", kind="stable") for side in (old, new))

    # An old mention's candidate is the last new one that starts before it ends. The sentinel row
    # is the candidate of a mention that has none.
    candidate_rows = np.searchsorted(new["start"], old["end"]) - 1
    sentinel = pd.DataFrame(NO_INDEX, [0], new.columns)
    candidates = pd.concat([new, sentinel]).take(candidate_rows).to_records(False)
    originals = old.to_records(False)
    has_same_span = (candidates.start == originals.start) & (candidates.end == originals.end)
    has_same_value = value_codes[candidates.attribute] == value_codes[originals.attribute]
    is_paired = (candidates.end > originals.start) & (has_same_span | has_same_value)
    is_paired[is_paired] = ~pd.Index(candidate_rows[is_paired]).duplicated()
    is_gained = np.ones(len(new), bool)
    is_gained[candidate_rows[is_paired]] = False

    gained, lost, paired = new[is_gained], old[~is_paired], new.take(candidate_rows[is_paired])
    paired = paired.assign(
        change=RECATEGORISED, before=originals.attribute[is_paired], after=paired["attribute"]
    )
    changes = pd.concat(
        [
            gained.assign(change=GAINED, before=NO_INDEX, after=gained["attribute"]),
            lost.assign(change=LOST, before=lost["attribute"], after=NO_INDEX),
            paired[paired["before"] != paired["after"]],  # Otherwise only its span changed.
        ]
    ).sort_values("start", kind="stable", ignore_index=True)
    return changes.assign(resource=changes["start"] // _RESOURCE_STRIDE)
