"""Applying a template in batches: in this process, on this machine's cores, or on Dask."""

import pickle
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import lru_cache, partial
from itertools import chain
from operator import itemgetter

import cloudpickle
import numpy as np

from workbench.core.arrays import IntArray
from workbench.core.batching import iter_batch_slices
from workbench.core.document import Document
from workbench.core.executors import ExecutorScope, count_cores, map_ordered
from workbench.core.frames import Frames
from workbench.core.progress import track_progress
from workbench.templates.template import Template

#: Large enough to amortize a batch's fixed costs, and small enough to bound its arrays.
BATCH_CHARACTERS = 1_000_000
#: The number of batches that amortizes the startup time of a worker process.
BATCHES_PER_WORKER = 30
MAX_WORKER_COUNT = 8
#: The fixed cost of a document, in characters.
_DOCUMENT_OVERHEAD = 50


def extract_frames(
    documents: Sequence[Document],
    template: Template,
    executor: Executor | None = None,
    *,
    may_start_workers: bool = False,
) -> Frames:
    """Apply `template` to `documents` in batches.

    Parameters
    ----------
    executor
        Runs the batches. By default they run in this process.
    may_start_workers
        Without an `executor`, start worker processes if the job is large enough.
    """
    slices = list(iter_batch_slices(_estimate_sizes(documents), BATCH_CHARACTERS))
    batches = (documents[batch_slice] for batch_slice in slices)
    with ExecutorScope() as scope:
        if may_start_workers:
            scope.request_workers(choose_worker_count(template, len(slices)))
        executor = executor or scope.get_executor()
        apply = partial(_apply_pickled, cloudpickle.dumps(template)) if executor else template.apply
        results = map_ordered(apply, batches, executor)
        return Frames.concat(
            list(track_progress(results, desc="Extracting", total=len(slices), unit=" MB"))
        )


def choose_worker_count(template: Template, batch_count: int) -> int:
    """Return the number of worker processes for `batch_count` batches.

    A template with a user's function gets one, since the function may rely on process state.
    """
    if not template.extractors or template.has_functions or batch_count < 2 * BATCHES_PER_WORKER:
        return 1
    return min(count_cores(), batch_count // BATCHES_PER_WORKER, MAX_WORKER_COUNT)


def _estimate_sizes(documents: Sequence[Document]) -> IntArray:
    """Return each document's size in characters, without building those of a lazy sequence."""
    if hasattr(documents, "estimate_sizes"):
        return _DOCUMENT_OVERHEAD + documents.estimate_sizes()
    return np.fromiter(map(_get_document_size, documents), np.int64, len(documents))


def _get_document_size(document: Document) -> int:
    try:
        size = _DOCUMENT_OVERHEAD + sum(map(len, document.texts))
        if document.attributes or document.segments:
            supplied_attributes = chain(document.attributes, *document.segments)
            size += sum(map(len, map(itemgetter(1), supplied_attributes)))
    except (TypeError, LookupError) as error:
        raise document.create_type_error(error) from error
    return size


def _apply_pickled(pickled_template: bytes, documents: Sequence[Document]) -> Frames:
    return _unpickle_template(pickled_template).apply(documents)


@lru_cache(maxsize=2)
def _unpickle_template(pickled_template: bytes) -> Template:
    """Cache the template between a worker's batches, so that its namelist is indexed once."""
    return pickle.loads(pickled_template)
