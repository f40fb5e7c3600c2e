"""Adding, renaming and removing the catalog's sources to match the configuration."""

from workbench.readers import escape_file_name
from workbench.workspace.config.source import Source
from workbench.workspace.config.workspace_config import WorkspaceConfig
from workbench.workspace.storage.catalog import Catalog
from workbench.workspace.storage.store import Store


def register_sources(store: Store, config: WorkspaceConfig) -> dict[str, int]:
    """Update the catalog's sources, and return the deleted item count of each removed one."""
    deleted_counts = {}
    with store.write_transaction() as catalog:
        _apply_renames(catalog, config)
        stored_names = catalog.sources.list_records().keys()
        for name in sorted(stored_names - config.sources.keys()):
            # Post-processed items are not among these: the store has their only copy.
            keys = catalog.items.get_versions(name)
            catalog.items.mark_deleted(name, keys)
            catalog.sources.delete_source(name)
            deleted_counts[name] = len(keys)
        for name in config.sources.keys() - stored_names:
            catalog.sources.insert_source(name)
    return deleted_counts


def _apply_renames(catalog: Catalog, config: WorkspaceConfig) -> None:
    """Assign a former source's items to a new source, if each is the other's only match."""
    new_names = config.sources.keys() - catalog.sources.list_records().keys()
    if not new_names:
        return
    names_with_items = set(catalog.items.list_source_names())
    renames = [
        (old_name, new_name)
        for new_name in new_names - names_with_items
        for old_name in names_with_items - config.sources.keys()
        if _is_renamed(catalog, old_name, config.sources[new_name])
    ]
    for rename in renames:
        if all(other == rename or set(other).isdisjoint(rename) for other in renames):
            catalog.sources.rename_source(*rename)


def _is_renamed(catalog: Catalog, old_name: str, source: Source) -> bool:
    """Return whether `source` has the settings or the directory that `old_name` had."""
    if source.table.keys().isdisjoint({"path", "url", "factory"}):  # No setting identifies it.
        return False
    old_record = catalog.sources.list_records().get(old_name)
    if old_record and old_record.fingerprint == source.copy_with_name(old_name).fingerprint:
        return True
    return source.root_directory is not None and catalog.items.has_item_in_directory(
        old_name, escape_file_name(source.root_directory.as_posix())
    )
