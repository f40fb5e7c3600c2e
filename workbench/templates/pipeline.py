"""The steps that turn one batch of documents into frames."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from workbench.core.arrays import concatenate_ranges
from workbench.core.document import Document
from workbench.core.errors import Problem, WorkbenchError
from workbench.core.frames import Frames
from workbench.core.resource_columns import build_resource_columns
from workbench.extractors.base import ExtractionError, Extractor, Matches, mask_available_spans
from workbench.extractors.function_extractor import coerce_extractor
from workbench.extractors.negation import negate_matches
from workbench.nlp.batch import Batch
from workbench.templates.batch_layout import BatchLayout
from workbench.templates.frame_builder import FrameBuilder, Relabeler
from workbench.templates.segmentation import split_with_function


def process_batch(
    documents: Sequence[Document],
    *,
    extractors: Sequence[Any],
    segment: Any,
    negation: bool,
    language: str | None,
    relabel: Relabeler,
) -> Frames:
    """Extract from, segment and relabel `documents`. The options are those of `Template`."""
    layout = BatchLayout(
        documents,
        processes_text=bool(extractors) or segment is not None,
        segments_text=segment is not None,
        split_text=partial(split_with_function, segment) if callable(segment) else None,
    )
    builder = FrameBuilder(layout, segment, language)
    extractor_matches, problems = [], []
    if builder.batch.text.strip():
        extractors = list(map(coerce_extractor, extractors))
        extractor_matches = _run_extractors(extractors, builder, documents)
        if negation:
            extractor_matches = negate_matches(builder.batch, extractor_matches)
        problems = _collect_problems(extractors, builder.batch, documents)
    tables = builder.build_tables(extractor_matches, relabel)
    frames = Frames.from_columns(resources=build_resource_columns(documents), **tables)
    return replace(frames, problems=tuple(problems))


def _run_extractors(
    extractors: Sequence[Extractor], builder: FrameBuilder, documents: Sequence[Document]
) -> list[tuple[str, Matches]]:
    """Return the name and matches of each extractor. An earlier match claims its span."""
    batch, claimed_mask = builder.batch, builder.create_claimed_mask()
    extractor_matches: list[tuple[str, Matches]] = []
    for extractor in extractors:
        if extractor_matches:
            _, previous = extractor_matches[-1]
            claimed_mask[concatenate_ranges(previous.start, previous.end - previous.start)] = True
        try:
            matches = extractor.find_matches(batch, claimed_mask)
        except ExtractionError as error:
            document = documents[builder.layout.parents.resource[error.text_index]]
            raise WorkbenchError(
                f"The extractor {extractor.name!r} failed on document {document.id!r}: {error}"
            ) from error.__cause__
        is_available = mask_available_spans(batch, claimed_mask, matches.start, matches.end)
        if not is_available.all():
            matches = matches.select_rows(is_available)
        extractor_matches.append((extractor.name, matches))
    return extractor_matches


def _collect_problems(
    extractors: Sequence[Extractor], batch: Batch, documents: Sequence[Document]
) -> list[Problem]:
    return [
        Problem(str(documents[document_index].id), "language", message)
        for extractor in extractors
        if hasattr(extractor, "find_problems")
        for document_index, message in extractor.find_problems(batch)
    ]
