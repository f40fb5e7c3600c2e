"""The user's functions that change or reject a file or a Document."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.core.document import Document
from workbench.core.errors import Problem, WorkbenchError
from workbench.core.validation import as_list
from workbench.readers.document_sequence import DocumentSequence
from workbench.readers.input_file import InputFile
from workbench.readers.options import Hook, ReadOptions
from workbench.readers.result import ReadResult


class HookRunner:
    """Runs the hooks in this process, and counts the documents that they reject."""

    def __init__(self, options: ReadOptions) -> None:
        self._hooks_by_stage = {"before": as_list(options.before), "after": as_list(options.after)}
        self._file_hooks = as_list(options.preprocess)
        self._rejected_count = 0

    def preprocess_file(self, file: InputFile) -> InputFile | None:
        """Return `file` after the `preprocess` hooks, or None if one rejects it."""
        for hook in self._file_hooks:
            file.get_size()  # Raises for a pipe, on which the hook would block.
            try:
                output = hook(file)
                if not isinstance(output, InputFile | bytes | None):
                    raise TypeError(f"it returned {output!r:.60}, not the file, bytes or None")
            except Exception as error:
                raise WorkbenchError(_format_failure("preprocess", hook, file.id, error)) from error
            if output is None:
                self._rejected_count += 1
                return None
            if isinstance(output, bytes):
                output = replace(file, content=output, name=file.basename)
            file = output
        return file

    def run_hooks(self, documents: Iterable[Document], *stages: str) -> ReadResult:
        """Pass `documents` through the hooks of `stages`. An exception fails one document."""
        hooks = [(stage, hook) for stage in stages for hook in self._hooks_by_stage[stage]]
        if not hooks:
            return ReadResult(
                documents if isinstance(documents, DocumentSequence) else list(documents)
            )
        result = ReadResult()
        for document in documents:
            if new_document := self._apply_hooks(document, hooks, result.problems):
                result.documents.append(new_document)
            else:
                self._rejected_count += 1
        return result

    def format_notes(self) -> list[str]:
        """Return the note on rejected documents, if there are any."""
        count = self._rejected_count
        return [f"Documents rejected by hooks: {count:,}."] if count else []

    @staticmethod
    def _apply_hooks(
        document: Document, hooks: list[tuple[str, Hook]], problems: list[Problem]
    ) -> Document | None:
        for stage, hook in hooks:
            if stage == "after" and document.status != "ok":
                continue
            try:
                # The copy protects documents that share their fields from an edit in place.
                new_document = hook(replace(document, fields=dict(document.fields)))
                if not isinstance(new_document, Document | None):
                    raise TypeError(f"it returned {new_document!r:.60}, not a Document or None")
            except Exception as error:
                message = _format_failure(stage, hook, document.id, error)
                problems.append(Problem(document.source or document.id, "hook", message))
                return replace(document, status="failed")
            if new_document is None:
                return None
            document = new_document
        return document


def _format_failure(stage: str, hook: object, id: str, error: Exception) -> str:
    name = getattr(hook, "__name__", type(hook).__name__)
    return f"The {stage} hook {name} failed on {id!r}: {error!r}"
