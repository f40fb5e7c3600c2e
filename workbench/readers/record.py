"""Building the Documents of a file that holds records or a conversation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from workbench.core.attribute_names import normalize_value
from workbench.core.document import TEXT_CATEGORY, Attribute, Document
from workbench.core.errors import Problem, WorkbenchError
from workbench.core.fields import flatten_fields
from workbench.core.validation import as_list
from workbench.readers.input_file import InputFile
from workbench.readers.result import ReadResult

#: A regular expression for the notice with which publishers end an abstract.
COPYRIGHT_SUFFIX = r"(?<=[.)]) ?(?:Copyright:? )?(?:©|\([Cc]\) (?:19|20)\d\d ).{0,200}$"


class Turn(NamedTuple):
    """One segment of a conversation. Each of its sentences carries `fields`, such as a speaker."""

    text: str
    fields: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Record:
    """One resource as a reader parses it.

    Parameters
    ----------
    text
        One text or several.
    id
        The id within the file. By default the record's position, counted from 1.
    title
        Shown in `Corpus.resources`, and analysed as the first text.
    fields
        Resource-level attributes by category. Empty values are omitted.
    turns
        Segments with attributes of their own.
    """

    text: str | Sequence[str] | None = None
    _: KW_ONLY
    id: str | None = None
    title: str | None = None
    date: datetime | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    turns: Sequence[Turn] = ()


def collect_records(
    file: InputFile,
    records: Iterable[Record],
    *,
    route: str,
    errors: Iterable[str] = (),
    notes: Iterable[str] = (),
    is_file_record: bool = False,
) -> ReadResult:
    """Return one Document per record.

    Parameters
    ----------
    route
        The value of `Document.route`.
    errors, notes
        Messages for `Corpus.problems` and for the summary. They are read after `records` is
        exhausted, so a generator may append to them.
    is_file_record
        Whether the only record stands for the file. It then takes the file's id and the day in
        its name, and its title is not analysed.

    Raises
    ------
    WorkbenchError
        If there are no records.

    Examples
    --------
    >>> file = InputFile("a.ris", "a.ris", b"")
    >>> [document] = collect_records(file, [Record("It fell.", title="Ice")], route="ris").documents
    >>> document.id, document.text
    ('a.ris#1', ['Ice', 'It fell.'])
    """
    documents = [
        Document(
            file.id if is_file_record else f"{file.id}#{record.id or position}",
            combine_texts([None if is_file_record else record.title, *as_list(record.text)]),
            fields={name: value for name, value in record.fields.items() if value},
            date=(is_file_record and file.date_in_name) or record.date,
            title=record.title or None,
            source=file.source,
            segments=[_create_segment(turn) for turn in record.turns if turn.text.strip()] or (),
            route=route,
        )
        for position, record in enumerate(records, 1)
    ]
    problems = [Problem(file.source, "read", error) for error in errors]
    if not documents:
        raise WorkbenchError(problems[0].message if problems else "The file has no records.")
    return ReadResult(documents, problems, list(notes))


def combine_texts(texts: Iterable[str | None]) -> str | list[str] | None:
    """Return the non-blank `texts` as a value for `Document.text`."""
    non_blank_texts = [text for text in texts if text and not text.isspace()]
    return non_blank_texts[0] if len(non_blank_texts) == 1 else non_blank_texts or None


def _create_segment(turn: Turn) -> list[Attribute]:
    # Supplied attributes are counted verbatim, so they are normalized here as fields would be.
    attributes = [
        Attribute(category, normalize_value(value))
        for category, value in flatten_fields(turn.fields)
        if value.strip()
    ]
    return [*attributes, Attribute(TEXT_CATEGORY, turn.text)]
