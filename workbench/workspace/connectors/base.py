"""The public connector protocol, and the fuller interface that a sync uses."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from workbench.core.document import Document
from workbench.core.errors import Problem, WorkbenchError
from workbench.readers import InputFile

type Content = str | bytes | InputFile | Document | Iterable[Document]


class Item(NamedTuple):
    """The metadata of a file or record, which a connector lists without fetching it.

    Parameters
    ----------
    key
        Unique within its source.
    version
        Any value that changes when the content does. With None, every sync fetches the item.
    id, location
        The `resource` and `source` in `Corpus.resources`. By default both come from `key`.
    name
        A file name, whose extension selects the format of fetched bytes. By default `key`.
    title, date, fields
        As in `Document`.
    readers
        Who may read it: ``"user:ann"``, ``"group:legal"``, a bare name of either kind, or ``"*"``.
        None is everybody, and an empty list nobody.
    entity
        Its ``provider/entity`` in a landing zone.
    handle
        Any other value that `fetch` needs. It is neither stored nor compared.

    Examples
    --------
    >>> Item("T-17", version=3, title="Forklift", readers=["group:safety"]).key
    'T-17'
    """

    key: str
    version: Any = None
    id: str | None = None
    location: str | None = None
    name: str | None = None
    title: str | None = None
    date: Any = None
    fields: Mapping[str, Any] | None = None
    readers: Any = None
    entity: str = ""
    handle: Any = None


class Connector(Protocol):
    """Any object with these two methods."""

    def discover(self) -> Iterable[Item | Problem]:
        """Return all items, or raise: an item that is not listed counts as deleted.

        A `Problem` is reported, and protects the keys at and under its `source` from deletion.
        """

    def fetch(self, item: Item) -> Content:
        """Return an item's content. If this raises, the item fails and is retried."""


@dataclass
class ScanResult:
    """The complete listing of a source."""

    #: Each item's version by key. None means that the item is always fetched.
    versions: dict[str, Any] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    #: The device that holds the source. An empty listing from a new one indicates an unmount.
    volume: str = ""
    #: A probable misconfiguration that would explain an empty listing.
    empty_listing_problem: Problem | None = None


class SourceFile(NamedTuple):
    """The local file behind an item, and what happens to it once the item is stored."""

    path: bytes
    should_remove: bool
    #: Where it is moved. With None, removal deletes it.
    destination_path: bytes | None


class SourceConnector(ABC):
    """What a sync needs from a source. `ItemListConnector` adapts a `Connector` to it."""

    @abstractmethod
    def scan_source(self) -> ScanResult:
        """List the source, or raise `SourceUnavailableError`."""

    @abstractmethod
    def describe_item(self, key: str) -> Item:
        """Return an item of the last scan. It is called only for new or changed items."""

    @abstractmethod
    def fetch(self, item: Item) -> Content:
        """Return an item's content, or raise `ItemNotReadyError` to leave it pending."""

    def get_source_file(self, item: Item) -> SourceFile | None:
        """Return the file behind `item`, or None if the connector cannot post-process."""
        return None


class ItemNotReadyError(WorkbenchError):
    """The item is being modified, so it stays pending."""


class SourceUnavailableError(WorkbenchError):
    """The whole source cannot be reached, so no further item is requested."""


class SourceAccessDeniedError(SourceUnavailableError):
    """Access to the source was denied, so the stored ACLs of its items may be out of date."""


def format_error(error: Exception) -> str:
    """Return the message of a problem for an exception from a connector or the file system."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    return str(error) if isinstance(error, WorkbenchError) else repr(error)
