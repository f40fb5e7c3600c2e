"""The template lab's state, from which its panels, undo history and draft derive."""

from typing import Literal, Self

import pydantic

from workbench.core.settings import Settings

type Tab = Literal["namelist", "suggested", "patterns", "codes", "examples", "settings"]
type SuggestionKind = Literal["word", "phrase", "name", "alias", "similar"]


class ViewState(Settings):
    """The tab, filters and pages. They are not part of the template, and Undo retains them."""

    tab: Tab = "namelist"
    entry_filter: str = ""
    entry_category: str = ""
    entry_page: pydantic.NonNegativeInt = 0
    kind: SuggestionKind = "word"
    #: The category whose entries the "similar" suggestions resemble.
    like: str = ""
    suggestion_filter: str = ""
    suggestion_page: pydantic.NonNegativeInt = 0
    #: The passages are the pasted text, else those of `entry`, else those `containing` a text.
    is_pasting: bool = False
    pasted: str = ""
    entry: str = ""
    containing: str = ""
    #: An attribute whose passages and changed sentences are shown.
    focus: str = ""
    page: pydantic.NonNegativeInt = 0
    labels: Literal["category", "value", "extractor", "none"] = "category"
    changes: Literal["attributes", "pairs"] = "attributes"


class Notice(Settings):
    """A message, with a button to find the entry `entry` or to replace the file `path`."""

    text: str
    entry: str = ""
    path: str = ""


class FileState(Settings):
    """The template's file path and content hashes. Undo retains them."""

    path: str
    #: The hash of each file as the lab last read or wrote it, by absolute path.
    content_hashes: dict[str, str] = pydantic.Field(default_factory=dict)
    #: The hash of the snapshot that was saved last.
    snapshot_hash: str = ""


class RowIds(Settings):
    """Identifiers of one list's rows that survive an edit in place.

    A row's key is its content, such as an entry's attribute. Its id is its first key, so that a
    request that was sent before a rename was rendered still reaches the right row.
    """

    #: Only the rows that were edited in place.
    id_by_key: dict[str, str] = pydantic.Field(default_factory=dict)

    def get_id(self, key: str) -> str:
        """Return the id of the row that has `key`."""
        if key in self.id_by_key:
            return self.id_by_key[key]
        row_id = key
        while row_id in self.id_by_key.values():  # A renamed row had this key first.
            row_id += "\n"
        return row_id

    def get_key(self, row_id: str) -> str:
        """Return the current key of the row `row_id`."""
        keys = (key for key, other_id in self.id_by_key.items() if other_id == row_id)
        return next(keys, row_id.rstrip("\n"))

    def rename_key(self, old_key: str, new_key: str) -> Self:
        """Return a copy in which the row of `old_key` has `new_key`."""
        other_ids = {key: row_id for key, row_id in self.id_by_key.items() if key != old_key}
        return type(self)(id_by_key=other_ids | {new_key: self.get_id(old_key)})


class LabState(Settings):
    """`snapshot` is the template, as `snapshots.encode_template` writes it."""

    snapshot: str
    file: FileState
    edit_count: int = 0
    #: The ids of the entries that were added or gained aliases, oldest first.
    recent_entries: tuple[str, ...] = pydantic.Field(default=(), strict=False)
    entry_ids: RowIds = RowIds()
    pattern_ids: RowIds = RowIds()
    code_ids: RowIds = RowIds()
    view: ViewState = ViewState()
    notice: Notice | None = None
