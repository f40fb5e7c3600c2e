"""The input of a template: a `Document` and its supplied attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple

from workbench.core.errors import WorkbenchError

#: The category whose values the templates extract from and segment.
TEXT_CATEGORY = "text"
#: The file that makes a directory a workspace.
WORKSPACE_FILE = "workbench.toml"


class Span(NamedTuple):
    """An attribute matched at ``text[start:end]``. Offsets count code points."""

    start: int
    end: int
    category: str
    value: str


class Attribute(NamedTuple):
    """A supplied attribute, whose value is preserved exactly.

    Where `extractions` is not None, even if it is empty, the value is a parent text: its
    extractions are counted and it is not.
    """

    category: str
    value: str
    extractions: Sequence[Span] | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """One resource, before any template is applied.

    Parameters
    ----------
    id
        Unique within a corpus.
    text
        One text or several. Each is extracted from and split on its own.
    fields
        Resource-level attributes by category. Values are trimmed and lower-cased; a list gives
        one attribute per item, and a nested mapping is flattened.
    date
        A date, a datetime or an ISO string.
    title, source, parent
        Shown in `Corpus.resources`. `parent` is the id of the containing mail or archive.
    attributes, segments
        Supplied resource-level attributes and supplied segments, as in Saffron XML.
    status
        A resource that is ``"pending"`` or ``"failed"`` is listed, and never counted.
    route
        How its file was read.
    """

    id: str
    text: str | Sequence[str] | None = None
    _: KW_ONLY
    fields: Mapping[str, Any] = field(default_factory=dict)
    date: Any = None
    title: str | None = None
    source: str | None = None
    parent: str | None = None
    attributes: Sequence[Attribute] = ()
    segments: Sequence[Sequence[Attribute]] = ()
    status: Literal["ok", "pending", "failed"] = "ok"
    route: str | None = None

    @property
    def texts(self) -> Sequence[str]:
        """`text` as a sequence, whatever its type. A NaN from a DataFrame is skipped."""
        if isinstance(self.text, str):
            return (self.text,)
        if self.text is None:
            return ()
        raw_texts: Any = self.text if isinstance(self.text, list | tuple) else [self.text]
        texts = [text for text in raw_texts if text is not None and text == text]
        for text in texts:
            if not isinstance(text, str):
                raise WorkbenchError(
                    f"The text of document {self.id!r} is a {type(text).__name__}. "
                    "Pass a string or a list of strings."
                )
        return texts

    def create_type_error(self, cause: Exception) -> WorkbenchError:
        """Return the error for a Document whose parts have the wrong types."""
        return WorkbenchError(
            f"Document {self.id!r} is malformed ({cause}). Its fields are a dict, its attributes a "
            "list of Attribute, and its segments a list of such lists."
        )
