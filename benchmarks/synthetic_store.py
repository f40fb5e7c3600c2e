"""Writing a large workspace without extracting it: one corpus is extracted once, and copied.

Each copy has new ids and distinct sentences, and renames one attribute in ten among those outside
the thousand most frequent, so the vocabulary grows linearly with the store.
"""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

import workbench as wb
from workbench.workspace.config.workspace_config import WorkspaceConfig
from workbench.workspace.storage import parquet_codec
from workbench.workspace.storage.catalog import DiscoveredItem, ItemState
from workbench.workspace.storage.document_codec import encode_document
from workbench.workspace.storage.partition import FetchedDocument, Partition
from workbench.workspace.storage.store import open_for_writing

SOURCE_NAME = "synthetic"
# Both releases have this template.
CONFIG_TEXT = f'template = "WS XML Text"\n[[connector]]\nname = "{SOURCE_NAME}"\n'
FIXED_NAME_COUNT = 1000


def write_stores(
    corpus_path: Path, character_count: int, directory: Path, baseline_directory: Path | None
) -> None:
    """Write a workspace of about `character_count` to `directory`.

    `baseline_directory` gets the same rows with one row group per file, as bc8aab1 writes them.
    """
    records = list(map(json.loads, corpus_path.read_text("utf-8").splitlines()))
    documents = [wb.Document(str(number), record["text"]) for number, record in enumerate(records)]
    copy_count = math.ceil(character_count / sum(len(record["text"]) for record in records))
    row_group_sizes = {directory: parquet_codec.ROW_GROUP_BYTES, baseline_directory: 1 << 40}
    original = None
    for target in filter(None, row_group_sizes):
        parquet_codec.ROW_GROUP_BYTES = row_group_sizes[target]
        target.mkdir()
        (target / "workbench.toml").write_text(CONFIG_TEXT)
        config = WorkspaceConfig(target).load_extraction_config(SOURCE_NAME, "")
        original = original or Partition.from_documents(
            [FetchedDocument(0, "", 0, doc, encode_document(doc)) for doc in documents], config
        )
        with open_for_writing(target / "store", 0) as store, store.write_transaction() as catalog:
            catalog.sources.insert_source(SOURCE_NAME)
            for copy_number in range(copy_count):
                partition = copy_partition(original, copy_number)
                for key in partition.documents["key"].to_pylist():
                    # One item in ten is restricted.
                    acl_json = '[[["user:owner", true]]]' if key.endswith("0") else None
                    catalog.items.save_discovered(
                        DiscoveredItem(
                            SOURCE_NAME, key, 1, ItemState.OK, key, key, "", "{}", acl_json
                        )
                    )
                manifest = partition.write_files(store, SOURCE_NAME, "", config.fingerprint)
                catalog.partitions.insert_partitions([manifest])


def copy_partition(original: Partition, copy_number: int) -> Partition:
    """Return copy number `copy_number` of `original`. Its item ids follow those of earlier ones."""
    frames, document_count = original.frames, len(original.documents)
    suffix = "".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{copy_number:03}")
    keys = [f"{copy_number:04}-{number:06}" for number in range(document_count)]
    item_ids = np.arange(document_count) + copy_number * document_count + 1
    documents = original.documents.set_column(0, "item", pa.array(item_ids))

    attribute = frames.attributes["attribute"].cat
    frequency_ranks = np.argsort(np.argsort(-np.bincount(attribute.codes), kind="stable"))
    is_renamed = (frequency_ranks >= FIXED_NAME_COUNT) & ((frequency_ranks + copy_number) % 10 == 0)
    names = attribute.categories.where(~is_renamed, attribute.categories + suffix)
    dates = (
        np.datetime64("1900-01-01", "s") + np.arange(document_count).astype("timedelta64[D]") * 150
    )
    return Partition(
        documents.set_column(1, "key", pa.array(keys)),
        replace(
            frames,
            resources=frames.resources.assign(resource=keys, date=dates),
            texts=frames.texts.assign(text=frames.texts["text"] + f" {suffix}"),
            attributes=frames.attributes.assign(attribute=attribute.rename_categories(names)),
        ),
    )
