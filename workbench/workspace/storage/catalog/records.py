"""The catalog's rows as typed records. Column names are part of the stored format, and differ."""

import json
from enum import StrEnum
from typing import Any, NamedTuple

from workbench.core.errors import Problem


class ItemState(StrEnum):
    """The values of ``items.state``. `ItemTable` lists the transitions."""

    OK = "ok"
    PENDING = "pending"
    FAILED = "failed"
    SKIPPED = "skipped"
    DELETED = "deleted"
    #: A copy of a post-processed file. Its row exists only until the copy is post-processed too.
    DUPLICATE = "duplicate"


class SourceRecord(NamedTuple):
    """A row of ``sources``."""

    name: str
    fingerprint: str | None
    #: The device that held the source's directory at the last scan.
    volume: str | None
    synced_at: float | None
    error: str | None
    problems_json: str | None


class DiscoveredItem(NamedTuple):
    """The columns of ``items`` that discovery writes."""

    source: str
    key: str
    version: Any
    state: ItemState
    #: The resource id before any collision is resolved.
    requested_id: str | None
    location: str
    entity: str
    #: The item's `Document` without its text.
    metadata_json: str | None
    acl_json: str | None


class ItemRecord(NamedTuple):
    """A row of ``items``, as fetching and post-processing use it."""

    item_id: int
    source: str
    key: str
    state: str
    resource_id: str
    location: str
    entity: str
    metadata_json: str
    acl_json: str | None
    #: The ACL at the time of the last fetch, which protects the stored text.
    stored_acl_json: str | None
    content_digest: str | None
    #: A hash of everything but the content that determined the documents.
    reading_digest: str | None
    problems_json: str | None
    notes_json: str | None
    #: The raw copy, relative to the store.
    raw_path: str | None
    #: For an asset of a landing zone, whether its ``FullData.json`` is current. Otherwise None.
    is_exported: bool | None
    #: The file that is scheduled to be deleted or moved, until that is complete.
    post_process_path: bytes | None
    destination_path: bytes | None
    is_post_processed: bool
    #: The size of the item's documents in partitions, which is 0 if none are stored.
    stored_size: int


class PartitionRecord(NamedTuple):
    """A row of ``parts``. Sizes are bytes of document JSON."""

    name: str
    source: str
    entity: str
    extraction_fingerprint: str
    size: int
    live_size: int


class PartitionManifest(NamedTuple):
    """A partition whose files are written, and which is not yet in the catalog."""

    record: PartitionRecord
    #: For each item: its id, its size, and its number of counted documents.
    contents: list[tuple[int, int, int]]


def decode_list(json_text: str | None) -> list[Any]:
    """Return the list in a nullable JSON column."""
    return json.loads(json_text or "[]")


def decode_problems(problems_json: str | None) -> list[Problem]:
    """Return the problems in a nullable JSON column."""
    return list(map(Problem._make, decode_list(problems_json)))
