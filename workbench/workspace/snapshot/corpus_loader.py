"""Building the lazy `Corpus` of a snapshot."""

from workbench.core.errors import WorkbenchError
from workbench.corpus import Corpus
from workbench.templates.builtin import DEFAULT_TEMPLATE, resolve_template
from workbench.templates.template import Template
from workbench.workspace.snapshot.index_cache import load_index
from workbench.workspace.snapshot.lazy_tables import LazyDocuments, PartitionFrameStore
from workbench.workspace.snapshot.snapshot import Snapshot
from workbench.workspace.snapshot.store_index import StoreIndex, merge_store_indexes


def load_corpus(snapshot: Snapshot) -> Corpus:
    """Return the corpus of the rows of `snapshot` that its user may read."""
    index = _select_visible(load_index(snapshot), snapshot)
    frame_store = PartitionFrameStore(index, [partition.files for partition in snapshot.partitions])
    template, notes = _load_applied_template(snapshot)
    if not snapshot.has_been_synced:
        notes.append("This workspace has not been synced yet.")
    item_problems = [
        problem
        for item_id, problem in snapshot.item_problems
        if item_id not in snapshot.skipped_item_ids
    ]
    return Corpus(
        frame_store,
        documents=LazyDocuments(frame_store, index.corpus_index.observation_counts),
        template=template,
        problems=snapshot.source_problems + item_problems,
        notes=dict.fromkeys(notes + snapshot.notes),
        index=index.corpus_index,
        incidence=index.incidence,
    )


def _select_visible(index: StoreIndex, snapshot: Snapshot) -> StoreIndex:
    """Return an index without the rows, and the attribute names, that the user may not read."""
    if not snapshot.is_restricted:
        return index
    rows = index.find_rows(
        {partition.key.name: partition.visible_item_ids for partition in snapshot.partitions}
    )
    if len(rows) == len(index.resource_table):
        return index
    return merge_store_indexes([(index, rows)], index.partition_keys)


def _load_applied_template(snapshot: Snapshot) -> tuple[Template, list[str]]:
    """Return the template of all visible rows, or else the default one, and notes about it."""
    config, records = snapshot.config, snapshot.visible_records
    try:
        extraction_configs = {
            scope: config.load_extraction_config(*scope)
            for scope in {(record.source, record.entity) for record in records}
        }
        templates = {
            extraction_config.template.fingerprint: extraction_config.template
            for extraction_config in extraction_configs.values()
        }
        template = next(iter(templates.values())) if len(templates) == 1 else config.load_template()
    except WorkbenchError as error:  # Counting does not need the template.
        note = f"The workspace's template cannot be loaded: {error}"
        return resolve_template(DEFAULT_TEMPLATE), [note]
    if any(
        record.extraction_fingerprint
        != extraction_configs[record.source, record.entity].fingerprint
        for record in records
    ):
        return template, ["A template, namelist or rule has changed. The next sync applies it."]
    if len(templates) > 1:
        return template, ["Some sources or entities were read with templates of their own."]
    return template, []
