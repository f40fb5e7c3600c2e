"""A batch of documents as flat arrays. This is the only Python loop before the array code."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import NO_INDEX, IntArray
from workbench.core.attribute_names import join_attribute_name
from workbench.core.document import TEXT_CATEGORY, Attribute, Document
from workbench.core.errors import WorkbenchError
from workbench.core.fields import flatten_fields, format_field_attribute, replace_surrogates

#: Splits one text of a document into several, each with its supplied extractions.
type TextSplitter = Callable[[Attribute, Document], Iterable[Attribute]]


class Slots(NamedTuple):
    """Supplied segments and texts to be segmented. Each becomes a run of segments."""

    resource: IntArray
    min_segment_count: IntArray


class PlainAttributes(NamedTuple):
    """Fields and supplied attributes, which are counted unchanged."""

    resource: IntArray
    slot: IntArray
    code: IntArray


class ParentTexts(NamedTuple):
    """Texts that contain extractions. `is_processed` is 1 where the template applies to one."""

    resource: IntArray
    slot: IntArray
    is_processed: IntArray


class SuppliedSpans(NamedTuple):
    """Extractions that came with a document. Offsets are relative to the parent text."""

    parent: IntArray
    start: IntArray
    end: IntArray
    code: IntArray


class BatchLayout:
    """The resource and slot of every supplied attribute and text of `documents`.

    Slots are in document order, and a slot of `NO_INDEX` is the resource level.

    Parameters
    ----------
    processes_text
        Whether the template extracts from or segments the texts. If not, a text without supplied
        extractions is a plain attribute.
    segments_text
        Whether the template segments the texts.
    split_text
        Applied to each text first.

    Attributes
    ----------
    texts, categories
        The text and the category of each row of `parents`.
    names
        The attribute name of each code.
    is_log
        A mask of the documents that were read as log files.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        *,
        processes_text: bool,
        segments_text: bool,
        split_text: TextSplitter | None = None,
    ) -> None:
        self._processes_text = processes_text
        self._segments_text = segments_text
        self._split_text = split_text
        self.texts: list[str] = []
        self.categories: list[str] = []
        self.is_log = np.array([document.route == "log" for document in documents], bool)
        # Flat lists of ints convert to arrays several times faster than lists of tuples.
        self._slots: list[int] = []
        self._plain: list[int] = []
        self._parents: list[int] = []
        self._supplied: list[int] = []
        # Keys are (category, value, is_field).
        self._codes: dict[tuple[str, str, bool], int] = defaultdict(count().__next__)
        for resource, document in enumerate(documents):
            try:
                if document.status == "ok":
                    self._add_document(resource, document)
            except WorkbenchError:
                raise
            except (AttributeError, TypeError, ValueError) as error:
                raise document.create_type_error(error) from error

        names = [
            format_field_attribute(category, value)
            if is_field
            else join_attribute_name(category, value)
            for category, value, is_field in self._codes
        ]
        self.names = [replace_surrogates(name or "") for name in names]
        has_name = np.array([name is not None for name in names], bool)  # A blank field has none.
        plain_columns = _to_columns(self._plain, 3)
        self.plain = PlainAttributes(*plain_columns[:, has_name[plain_columns[2]]])
        self.slots = Slots(*_to_columns(self._slots, 2))
        self.parents = ParentTexts(*_to_columns(self._parents, 3))
        self.supplied = SuppliedSpans(*_to_columns(self._supplied, 4))

    def _add_document(self, resource: int, document: Document) -> None:
        fields: Iterable = document.fields.items() if document.fields else ()
        for _, value in fields:
            if type(value) is not str:
                fields = flatten_fields(document.fields)
                break
        for category, value in fields:
            self._plain += (resource, NO_INDEX, self._codes[category, value, True])

        for text in document.texts:
            if text and not text.isspace():
                self._add_attributes(resource, NO_INDEX, ((TEXT_CATEGORY, text, None),), document)
        if document.attributes:
            self._add_attributes(resource, NO_INDEX, document.attributes, document)
        for segment in document.segments:
            slot = self._add_slot(resource, min_segment_count=1)
            self._add_attributes(resource, slot, segment, document)

    def _add_slot(self, resource: int, min_segment_count: int) -> int:
        self._slots += (resource, min_segment_count)
        return len(self._slots) // 2 - 1

    def _add_attributes(
        self, resource: int, slot: int, attributes: Iterable, document: Document
    ) -> None:
        codes = self._codes
        for category, value, extractions in attributes:
            is_processed = self._processes_text and category == TEXT_CATEGORY
            if not is_processed and extractions is None:
                self._plain += (resource, slot, codes[category, value, False])
                continue
            text_slot = slot
            if is_processed and self._segments_text and slot == NO_INDEX:
                text_slot = self._add_slot(resource, min_segment_count=0)
            parent_texts: Iterable = ((category, value, extractions),)
            if is_processed and self._split_text:
                parent_texts = self._split_text(Attribute(category, value, extractions), document)
            for _, text, spans in parent_texts:
                parent = len(self.texts)
                for start, end, span_category, span_value in spans or ():
                    self._supplied += (parent, start, end, codes[span_category, span_value, False])
                self._parents += (resource, text_slot, is_processed)
                self.texts.append(replace_surrogates(text))
                self.categories.append(replace_surrogates(category))


def _to_columns(flat_rows: list[int], column_count: int) -> IntArray:
    """Return an array of shape (column_count, row_count)."""
    return np.array(flat_rows, np.int64).reshape(-1, column_count).T
