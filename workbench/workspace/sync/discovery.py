"""The first phase of a sync: compare a source's listing with the catalog, and queue the changes."""

import itertools
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from workbench.core.document import Document
from workbench.core.errors import Problem, WorkbenchError
from workbench.readers import ReadOptions, read_documents
from workbench.readers.options import Hook
from workbench.workspace.access_control import encode_acl
from workbench.workspace.config.source import Source
from workbench.workspace.connectors.base import (
    Item,
    ScanResult,
    SourceAccessDeniedError,
    SourceConnector,
    SourceUnavailableError,
    format_error,
)
from workbench.workspace.storage.catalog import DiscoveredItem, ItemState
from workbench.workspace.storage.document_codec import encode_document, encode_json
from workbench.workspace.storage.store import Store

#: While nothing changes, a watch records the time of its scans only this often, to avoid writes.
_IDLE_TIMESTAMP_SECONDS = 60


class DiscoveryResult(NamedTuple):
    """The items to fetch, by key, and the number of items that were deleted."""

    queue: dict[str, Item]
    deleted_count: int


def discover_changes(
    store: Store,
    source: Source,
    connector: SourceConnector,
    hooks: Sequence[Hook],
    *,
    retry_failed: bool,
    refetch: bool,
    is_watching: bool,
) -> DiscoveryResult:
    """Record a source's listing in one commit, and return the items to fetch.

    Parameters
    ----------
    hooks
        The `on_discover` hooks.
    retry_failed, refetch
        Besides the new, changed and pending items, queue the failed ones, or all.

    Raises
    ------
    SourceUnavailableError
        If the source cannot be listed completely. No item is then deleted.
    """
    scan = _scan_source(store, source.name, connector)
    with store.write_transaction() as catalog:
        previous = catalog.sources.list_records()[source.name]
        stored_versions = catalog.items.get_versions(source.name)
        if stored_versions and not scan.versions and scan.volume != (previous.volume or ""):
            raise SourceUnavailableError(
                "The directory is empty and on another device than before, so it seems unmounted. "
                "If its files were really deleted, add a file to it or remove the source."
            )
        missing_keys = stored_versions.keys() - scan.versions.keys()
        unreadable_keys = _select_unreadable_keys(missing_keys, scan.problems)
        deleted_keys = missing_keys - unreadable_keys
        catalog.items.mark_deleted(source.name, deleted_keys)
        include_all = refetch or previous.fingerprint != source.fingerprint
        stored_versions |= dict.fromkeys(
            catalog.items.requeue_items(
                source.name, include_failed=retry_failed, include_all=include_all
            )
        )

        queue = {}
        for key, version in scan.versions.items():
            if version is not None and version == stored_versions.get(key):
                continue
            try:
                item = connector.describe_item(key)
                discovered_item = _build_discovered_item(source.name, item, version, hooks)
            except Exception as error:
                scan.problems.append(Problem(key, "discover", format_error(error)))
                unreadable_keys.add(key)
                continue
            catalog.items.save_discovered(discovered_item)
            if discovered_item.state == ItemState.PENDING:
                queue[key] = item
        catalog.items.revoke_access(source.name, unreadable_keys)

        # A source whose files are removed after a sync is normally empty.
        is_empty = not scan.versions and not catalog.items.has_post_processed(source.name)
        if is_empty and scan.empty_listing_problem:
            scan.problems.append(scan.empty_listing_problem)
        is_idle = is_watching and not (queue or missing_keys)
        is_recent = time.time() - (previous.synced_at or 0) < _IDLE_TIMESTAMP_SECONDS
        catalog.sources.save_record(
            previous._replace(
                fingerprint=source.fingerprint,
                volume=scan.volume,
                synced_at=previous.synced_at if is_idle and is_recent else time.time(),
                error=None,
                problems_json=encode_json(sorted(scan.problems)),
            )
        )
    return DiscoveryResult(queue, len(deleted_keys))


def _scan_source(store: Store, source_name: str, connector: SourceConnector) -> ScanResult:
    try:
        return connector.scan_source()
    except SourceAccessDeniedError:
        with store.write_transaction() as catalog:
            catalog.items.revoke_access(source_name, catalog.items.get_versions(source_name))
        raise
    except SourceUnavailableError:
        raise
    except Exception as error:
        raise SourceUnavailableError(format_error(error)) from error


def _select_unreadable_keys(keys: Iterable[str], problems: list[Problem]) -> set[str]:
    """Return the `keys` for which there is a problem, at the key or at a directory above it."""
    problem_keys = {problem.source for problem in problems}
    return {
        key
        for key in keys
        if not problem_keys.isdisjoint(itertools.accumulate(key.split("/"), "{}/{}".format))
    }


def _build_discovered_item(
    source_name: str, item: Item, version: Any, hooks: Sequence[Hook]
) -> DiscoveredItem:
    """Return an item's catalog columns, after applying `hooks` to its metadata."""
    key = str(item.key)
    location = item.location or f"{source_name}:{key}"
    documents = [
        Document(
            str(item.id or key),
            fields=item.fields or {},
            date=item.date,
            title=item.title,
            source=location,
        )
    ]
    if hooks:
        result = read_documents(documents, ReadOptions(before=hooks))
        if result.problems:
            raise WorkbenchError(result.problems[0].message)
        documents = [
            replace(document, source=document.source or location) for document in result.documents
        ]
    return DiscoveredItem(
        source=source_name,
        key=key,
        version=version,
        state=ItemState.PENDING if documents else ItemState.SKIPPED,
        requested_id=str(documents[0].id) if documents else None,
        location=location,
        entity=item.entity,
        metadata_json=encode_document(documents[0]) if documents else None,
        acl_json=encode_acl(item.readers),
    )
