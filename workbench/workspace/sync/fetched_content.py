"""Normalizing what a connector's `fetch` returns."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.readers import InputFile, deduplicate_names, merge_metadata
from workbench.workspace.connectors.base import Content, Item


def normalize_content(
    content: Content, item: Item, metadata: Document
) -> InputFile | list[Document]:
    """Return `content` as a file or as documents, with the `metadata` that discovery recorded."""

    def apply_metadata[T: (Document, InputFile)](target: T, resource_id: str) -> T:
        source = target.source or metadata.source or resource_id
        return merge_metadata(target, overrides=metadata, id=resource_id, source=source)

    if isinstance(content, bytes):
        return InputFile(
            metadata.id,
            metadata.source or metadata.id,
            content,
            name=item.name or str(item.key),
            fields=metadata.fields,
            date=metadata.date,
            title=metadata.title,
        )
    if isinstance(content, InputFile):
        return apply_metadata(
            replace(content, content=content.read(), name=content.basename), metadata.id
        )
    if isinstance(content, str):
        content = Document("", content)
    if isinstance(content, Document):
        return [apply_metadata(content, metadata.id)]
    documents = list(content) if isinstance(content, Iterable) else [content]
    for document in documents:
        if not isinstance(document, Document):
            raise WorkbenchError(
                f"fetch() must return text, bytes or Documents, not {type(document).__name__}."
            )
    resource_ids = deduplicate_names(f"{metadata.id}#{document.id}" for document in documents)
    return list(map(apply_metadata, documents, resource_ids, strict=True))
