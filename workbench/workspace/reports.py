"""The tables of `Workspace.status` and `Workspace.items`."""

import pandas as pd

from workbench.workspace.config.workspace_config import WorkspaceConfig
from workbench.workspace.storage.catalog import Catalog, ItemState

_STATUSES = ["ok", "pending", "failed", "skipped", "deleted"]


def build_status_table(catalog: Catalog, config: WorkspaceConfig) -> pd.DataFrame:
    """Return one row for each configured source, and each removed one that still has items."""
    with catalog.read_transaction():
        records, counts = catalog.sources.list_records(), catalog.items.count_by_status()
    kinds = {name: source.kind for name, source in config.sources.items()}
    for name, status in counts:
        if status != ItemState.DELETED:
            kinds.setdefault(name, "removed")
    rows = []
    for name, kind in kinds.items():
        status_counts = [counts.get((name, status), 0) for status in _STATUSES]
        record = records.get(name)
        rows.append(
            [name, kind, *status_counts, record and record.synced_at, record and record.error]
        )
    table = pd.DataFrame(rows, columns=["source", "kind", *_STATUSES, "synced", "error"])
    return table.assign(
        synced=_convert_timestamps(table["synced"]), error=table["error"].astype("str")
    )


def build_item_table(catalog: Catalog) -> pd.DataFrame:
    """Return one row for each item, by source and key."""
    columns = ["item", "source", "key", "resource", "status", "updated", "raw"]
    table = pd.DataFrame(catalog.items.list_summaries(), columns=columns)
    table = table.astype({"item": "int64", "resource": "str", "raw": "str"})
    return table.assign(updated=_convert_timestamps(table["updated"]))


def _convert_timestamps(unix_times: pd.Series) -> pd.Series:
    return pd.to_datetime(unix_times.astype(float), unit="s").dt.floor("s").astype("datetime64[s]")
