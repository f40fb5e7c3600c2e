"""The output of a reader."""

from dataclasses import dataclass, field

from workbench.core.document import Document
from workbench.core.errors import Problem
from workbench.readers.document_sequence import DocumentSequence


@dataclass(slots=True)
class ReadResult:
    """The documents of one file, including those of its attachments or members.

    Parameters
    ----------
    documents
        A `DocumentSequence` if a large table is among them.
    notes
        Sentences for the summary.
    failed
        Whether the file itself could not be read. It is then among `documents`, with that status.
    applicable_options
        The names of the `ReadOptions` that apply to at least one of the inputs.
    """

    documents: list[Document] | DocumentSequence = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failed: bool = False
    applicable_options: set[str] = field(default_factory=set)

    def add(self, other: ReadResult) -> None:
        """Append the result of a sheet, an attachment or a member."""
        if isinstance(other.documents, DocumentSequence) and isinstance(self.documents, list):
            self.documents = DocumentSequence([self.documents])
        self.documents.extend(other.documents)
        self.applicable_options |= other.applicable_options
        self.problems += other.problems
        self.notes += other.notes
