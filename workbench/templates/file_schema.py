"""The schema of a template file.

An extractor is listed by name in `extractors`, with its settings at the top level, where they are
easy to edit. A second extractor of the same type is an inline table with its settings.
"""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from workbench.core.settings import Settings


def _wrap_in_list(value: Any) -> list:
    return value if isinstance(value, list) else [value]


def _convert_bit(value: Any) -> Any:
    return bool(value) if value in (0, 1) else value


type OneOrMany[T] = Annotated[list[T], BeforeValidator(_wrap_in_list)]
type Flag = Annotated[bool, BeforeValidator(_convert_bit)]


class PatternSettings(Settings):
    category: str
    regex: str
    value: str | None = None


class ExampleSettings(Settings):
    text: str
    attributes: OneOrMany[str] = Field(default_factory=list)
    absent: OneOrMany[str] = Field(default_factory=list)


class PatternListSettings(Settings):
    patterns: OneOrMany[PatternSettings] = Field(default_factory=list)


class NamelistSettings(Settings):
    #: A path relative to the template file, or a table of entries. `NamelistExtractor` checks it.
    namelist: Any = None
    namelist_overrides: dict[str, Any] = Field(default_factory=dict)
    namelist_removals: OneOrMany[str] = Field(default_factory=list)


class RegexSettings(Settings):
    day_first: Flag = False


class KeywordSettings(Settings):
    stop_words: OneOrMany[str] = Field(default_factory=list)


class SpacySettings(Settings):
    model: str = "en_core_web_sm"
    keywords: Flag = False


class TemplateSettings(PatternListSettings, NamelistSettings, RegexSettings, KeywordSettings):
    """The top level of the file."""

    name: str | None = None
    segment: Literal["sentence", "paragraph", "none"] = "sentence"
    #: Names, or tables with a `type`.
    extractors: OneOrMany[Any] | None = None
    negation: bool = False
    language: str | None = None
    keep: OneOrMany[str] | None = None
    drop: OneOrMany[str] = Field(default_factory=list)
    rename: dict[str, str] = Field(default_factory=dict)
    merge: dict[str, str] = Field(default_factory=dict)
    codes: dict[str, str] = Field(default_factory=dict)
    examples: OneOrMany[ExampleSettings] = Field(default_factory=list)


#: The settings of each type of extractor.
EXTRACTOR_SCHEMAS: dict[str, type[Settings]] = {
    "patterns": PatternListSettings,
    "namelist": NamelistSettings,
    "regex": RegexSettings,
    "entities": Settings,
    "wordnet": KeywordSettings,
    "spacy": SpacySettings,
}
