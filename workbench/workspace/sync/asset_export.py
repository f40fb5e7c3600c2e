"""The knowledge store: one JSON file with the resources of each asset of a landing zone."""

import json
from collections import defaultdict
from operator import attrgetter
from typing import Any

import pandas as pd

from workbench.core.attribute_names import split_attribute_name
from workbench.core.batching import iter_batches
from workbench.core.fields import flatten_fields, replace_surrogates
from workbench.core.frames import Frames
from workbench.workspace.storage.document_codec import decode_document
from workbench.workspace.storage.partition import (
    PARTITION_SIZE,
    Partition,
    SerializedPartition,
    get_counted_json,
)
from workbench.workspace.storage.store import Store


def export_assets(store: Store) -> None:
    """Write the ``FullData.json`` of each asset that the catalog marks as out of date."""
    all_assets = store.catalog.items.list_unexported()
    for assets in iter_batches(all_assets, attrgetter("stored_size"), PARTITION_SIZE):
        item_ids = [asset.item_id for asset in assets]
        resources_by_item = _read_resources(store, item_ids)
        with store.write_transaction() as catalog:
            for asset in assets:
                provider, _, entity = asset.entity.partition("/")
                content = {
                    "asset_id": asset.item_id,
                    "provider": provider,
                    "entity": entity,
                    "path": asset.key,
                    "raw": asset.raw_path,
                    "resources": resources_by_item.get(asset.item_id, []),
                }
                text = replace_surrogates(json.dumps(content, ensure_ascii=False, indent=1))
                store.write_file(f"knowledgestore/{asset.item_id}/FullData.json", text.encode())
            catalog.items.mark_exported(item_ids)


def _read_resources(store: Store, item_ids: list[int]) -> dict[int, list[dict[str, Any]]]:
    """Return the JSON objects of the counted documents of `item_ids`, by item."""
    item_ids_by_partition = defaultdict(list)
    for item_id in item_ids:
        for name in store.catalog.partitions.find_by_item(item_id):
            item_ids_by_partition[name].append(item_id)
    if not item_ids_by_partition:
        return {}
    partition = Partition.merge_sorted(
        [
            SerializedPartition.map_files(store, name, selected_ids).read_partition()
            for name, selected_ids in item_ids_by_partition.items()
        ]
    )
    resources_by_item = defaultdict(list)
    for item_id, document_json, date, attributes in zip(
        partition.list_resource_items(),
        get_counted_json(partition.documents).to_pylist(),
        partition.frames.resources["date"],
        _group_attributes(partition.frames),
        strict=True,
    ):
        document = decode_document(document_json)
        fields = defaultdict(list)
        for name, value in flatten_fields(document.fields):
            fields[name].append(value)
        resources_by_item[item_id].append(
            {
                "resource": document.id,
                "title": document.title,
                "date": None if pd.isna(date) else date.isoformat(),
                "fields": fields,
                "text": "\n\n".join(document.texts),
                "attributes": attributes,
            }
        )
    return resources_by_item


def _group_attributes(frames: Frames) -> list[dict[str, list[str]]]:
    """Return the sorted, distinct attribute values of each resource, by category."""
    pairs = frames.attributes[["resource", "attribute"]].drop_duplicates()
    pairs = pairs.astype({"attribute": "str"}).sort_values("attribute")
    groups: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(len(frames.resources))]
    for resource_row, name in pairs.itertuples(index=False):
        category, value = split_attribute_name(name)
        groups[resource_row][category].append(value)
    return groups
