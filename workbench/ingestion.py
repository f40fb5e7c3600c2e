"""The pipeline from a source to a Corpus: read documents, apply a template, build the index."""

import dataclasses
import difflib
import os
import re
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from typing import Any

import pandas as pd

from workbench import readers
from workbench.core.document import Document
from workbench.core.errors import Problem, WorkbenchError, WorkbenchWarning
from workbench.core.executors import open_executor
from workbench.core.formatting import format_count
from workbench.core.input_files import PathLike, register_input_files
from workbench.core.progress import track_progress
from workbench.core.validation import as_list
from workbench.corpus import Corpus
from workbench.queries.duplicates import describe_duplicates
from workbench.readers import InputFile, ReadOptions, ReadResult
from workbench.readers.registry import FORMATS
from workbench.readers.tabular.role_notes import ROLES_LABEL
from workbench.templates.builtin import DEFAULT_TEMPLATE, resolve_template
from workbench.templates.runner import extract_frames
from workbench.templates.template import Template

type Source = PathLike | Document | pd.DataFrame | Corpus | Iterable[PathLike | Document]

_XML_PREFIXES = ("<?xml", "<r ", "<r>", "<rs>")
_MAX_QUOTED_PROBLEMS = 3


def ingest(
    source: Source,
    *,
    template: Template | PathLike = DEFAULT_TEMPLATE,
    namelist: Any = None,
    language: str | None = None,
    workers: int | None = None,
    cluster: Any = None,
    **options: Any,
) -> Corpus:
    """Read documents, and apply a template to them.

    A file that cannot be read becomes a row of `Corpus.problems`, and one warning counts those.

    Parameters
    ----------
    source
        A file, directory or glob; a DataFrame; a list of paths and Documents; or a `Corpus`,
        whose whole documents are used again without reading any file. To keep its template too,
        pass ``template=corpus.template``. XML may also be passed as a string.
    template
        ``"Standard"``, ``"WS XML Text"``, ``"WS XML Text Extraction"``, ``"WS XML Raw"``,
        ``"WS XML Text Segmentation"``, a `Template`, or the path of a saved one.
    namelist
        Replaces the template's: a CSV or spreadsheet with `category`, `value` and optionally
        `aliases`, a DataFrame of the same, or ``{"person": ["mary", "john"]}``.
    language
        The ISO 639-1 code of every document, such as ``"de"``. By default each is identified.
    workers
        The number of processes. By default, more than one only where that saves time.
    cluster
        A Dask client or scheduler address to run on instead.
    **options
        How to read. For tables, ``text=``, ``id=``, ``date=`` and ``fields=`` name columns.
        `workbench.readers.ReadOptions` describes them all.

    Returns
    -------
    Corpus

    Raises
    ------
    WorkbenchError
        If a path does not exist, an option is invalid or applies to no input, or all inputs fail.

    Examples
    --------
    >>> report = Document("1", "Mary works at Acme. John left.", fields={"Site": "North"})
    >>> corpus = ingest([report], namelist={"person": ["mary", "john"], "company": ["acme"]})
    >>> corpus.count("person:mary", "company:acme", "site:north")
    1
    """
    template, read_options = resolve_template(template, namelist), _parse_read_options(options)
    if language is not None:
        template = template.derive(template.name, language=language)
    with open_executor(workers, cluster) as executor:
        if isinstance(source, Corpus):
            result = _reread_corpus(source, read_options, option_names=options)
        else:
            result = _read_source(source, read_options, executor)
            _validate_not_all_failed(result)
            _validate_options_apply(read_options, result)
        frames = extract_frames(
            result.documents, template, executor, may_start_workers=workers is None
        )
    _validate_unique_ids(frames.resources["resource"])
    problems = [*result.problems, *frames.problems]
    if problems and not isinstance(source, Corpus):
        heading = f"{format_count(len(problems), 'problem')} in reading; see corpus.problems."
        warnings.warn(heading + _quote_problems(problems), WorkbenchWarning, stacklevel=2)
    corpus = Corpus(frames, documents=result.documents, template=template, problems=problems)
    # The notes that ask for attention come before those that only list columns.
    notes = dict.fromkeys([*result.notes, *describe_duplicates(corpus)])
    corpus.notes = tuple(sorted(notes, key=lambda note: ROLES_LABEL in note))
    return corpus


def _parse_read_options(options: dict[str, Any]) -> ReadOptions:
    valid_names = [field.name for field in dataclasses.fields(ReadOptions)]
    for name in options.keys() - set(valid_names):
        candidates = [*valid_names, "template", "namelist", "language"]
        nearest = difflib.get_close_matches(name, candidates, n=3, cutoff=0)
        raise TypeError(f"ingest() has no keyword {name!r}. Nearest: {', '.join(nearest)}.")
    return ReadOptions(**options)


def _read_source(source: Source, options: ReadOptions, executor: Executor | None) -> ReadResult:
    if isinstance(source, pd.DataFrame):
        return readers.read_frame(source, options)
    if isinstance(source, str) and source.lstrip().startswith(_XML_PREFIXES):
        # The text is decoded already, whatever encoding it declares.
        content = re.sub(r"^\s*(<\?xml.*?\?>)?", "", source, count=1).encode()
        file = InputFile("string.xml", "string.xml", content)
        return next(readers.read_files([file], options, executor))
    items = as_list(source)
    for item in items:
        if not isinstance(item, str | os.PathLike | Document):
            raise TypeError(
                "ingest() reads paths, Documents, a DataFrame or a Corpus, "
                f"not {type(item).__name__} objects."
            )
    result = ReadResult()
    if paths := [item for item in items if not isinstance(item, Document)]:
        files = readers.find_files(paths)
        register_input_files(file.content for file in files if not isinstance(file.content, bytes))
        results = readers.read_files(files, options, executor)
        for file_result in track_progress(results, desc="Reading", total=len(files), unit=" files"):
            result.add(file_result)
    if documents := [item for item in items if isinstance(item, Document)]:
        result.add(readers.read_documents(documents, options))
    return result


def _reread_corpus(corpus: Corpus, options: ReadOptions, option_names: Iterable[str]) -> ReadResult:
    """Return the documents of `corpus` after the hooks, with the problems of reading them."""
    for name in set(option_names) - {"before", "after"}:
        raise WorkbenchError(f"{name}= says how to read files, and a Corpus is already read.")
    problems = map(Problem._make, corpus.problems.itertuples(index=False))
    result = ReadResult(
        problems=[problem for problem in problems if problem.stage != "language"],
        notes=list(corpus.notes),
    )
    result.add(readers.read_documents(corpus.documents, options))
    return result


def _validate_not_all_failed(result: ReadResult) -> None:
    statuses = (document.status for document in result.documents)
    if result.problems and result.documents and all(status == "failed" for status in statuses):
        heading = f"Nothing could be read ({format_count(len(result.documents), 'file')})."
        raise WorkbenchError(heading + _quote_problems(result.problems))


def _validate_options_apply(options: ReadOptions, result: ReadResult) -> None:
    for name in options.get_explicit_names():
        if name not in (*result.applicable_options, "before", "after"):
            format_names = [
                file_format.name
                for file_format in FORMATS
                if name in file_format.applicable_options
            ]
            raise WorkbenchError(
                f"{name}= applies to none of the inputs. It is an option for "
                + (f"these formats: {', '.join(format_names)}." if format_names else "files.")
            )


def _validate_unique_ids(ids: pd.Series) -> None:
    sorted_ids = ids.array[ids.array.argsort()]  # A hash table would take five times the memory.
    if (sorted_ids[1:] == sorted_ids[:-1]).any():
        repeated_id, count = next(iter(ids.value_counts().items()))
        raise WorkbenchError(f"{count} documents have the id {repeated_id!r}. Ids must be unique.")


def _quote_problems(problems: Sequence[Problem]) -> str:
    quoted_problems = problems[:_MAX_QUOTED_PROBLEMS]
    return "".join(f"\n  {problem.source}: {problem.message}" for problem in quoted_problems)
