"""The schema of ``workbench.toml``: one pydantic model for each kind of table."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from workbench.core.errors import WorkbenchError
from workbench.core.settings import Settings
from workbench.workspace.config.patterns import compile_path_patterns, compile_regex, parse_interval

_PASSWORD_IN_URL = re.compile(r"://[^/:]*:.*@|(password|passwd|pwd)(=|%3D)", re.IGNORECASE)
_ID_PARAMETER = re.compile(r"(?<![:\w\\]):id\b")


def _validate_with(parse: Callable[[Any], object]) -> AfterValidator:
    """Return a validator that accepts, unchanged, the values for which `parse` does not raise."""

    def validate_value(value: Any) -> Any:
        parse(value)
        return value

    return AfterValidator(validate_value)


type RequiredString = Annotated[str, Field(min_length=1)]
type StringList = Annotated[
    list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
type PathPatterns = Annotated[StringList, _validate_with(compile_path_patterns)]
type Regex = Annotated[str, _validate_with(compile_regex)]
type Interval = Annotated[str, _validate_with(parse_interval)]


class TemplateSettings(Settings):
    """The settings that choose a template, at the top level, in a source or in an entity."""

    template: str | None = None
    namelist: Any = None
    language: str | None = None


class HookSettings(Settings):
    """References to hooks, at the top level or in a source."""

    on_discover: str | None = None
    preprocess: str | None = None
    on_fetch: str | None = None


class WorkspaceSettings(TemplateSettings, HookSettings):
    """The top level. Its tables are validated one by one, so that an error can name its source."""

    directory_tables: list[Any] = Field([], alias="folder")
    landing_tables: list[Any] = Field([], alias="landing")
    sql_tables: list[Any] = Field([], alias="sql")
    connector_tables: list[Any] = Field([], alias="connector")
    rule_tables: list[Any] = Field([], alias="rule")

    @model_validator(mode="before")
    @classmethod
    def _reject_single_brackets(cls, raw_settings: dict[str, Any]) -> dict[str, Any]:
        for name in (*SOURCE_SETTINGS_BY_KIND, "rule"):
            if isinstance(raw_settings.get(name), dict):
                raise WorkbenchError(f"Write [[{name}]], with double brackets.")
        return raw_settings


class SourceSettings(TemplateSettings, HookSettings):
    """The settings of every source. `Source` adds the fields of `ReadOptions`."""

    name: RequiredString
    interval: Interval = "1m"
    cluster: str | None = None


class FileSourceSettings(SourceSettings):
    """The settings of a source whose items are the files under `path`."""

    path: RequiredString
    interval: Interval = "monitor"
    include: PathPatterns = Field([])
    exclude: PathPatterns = Field([])
    #: Seconds for which a file must be unmodified before it is read.
    quiet_period: float | None = Field(None, alias="settle", allow_inf_nan=False)


class DirectorySettings(FileSourceSettings):
    """A ``[[folder]]`` table."""

    recurse: bool = True
    doc_id: Literal["relative", "absolute", "name"] = "relative"
    post_process: Literal["none", "delete", "move"] = "none"
    move_path: RequiredString | None = None

    @model_validator(mode="after")
    def _require_move_path(self) -> Self:
        if self.post_process == "move" and self.move_path is None:
            raise WorkbenchError("post_process = 'move' requires the setting 'move_path'.")
        return self


class EntitySettings(TemplateSettings):
    """A ``[[landing.entity]]`` table."""

    provider: RequiredString
    name: RequiredString
    pattern: Regex = ""
    directory: str | None = Field(None, alias="folder")

    @cached_property
    def label(self) -> str:
        """The entity's identifier in the catalog."""
        return f"{self.provider}/{self.name}".lower()


class LandingZoneSettings(FileSourceSettings):
    """A ``[[landing]]`` table: a directory source in which some settings are fixed."""

    entities: list[EntitySettings] = Field(alias="entity", min_length=1)
    recurse: ClassVar[bool] = True
    doc_id: ClassVar[str] = "relative"
    post_process: ClassVar[str] = "delete"
    move_path: ClassVar[None] = None

    @model_validator(mode="after")
    def _reject_duplicate_entities(self) -> Self:
        if len({entity.label for entity in self.entities}) < len(self.entities):
            raise WorkbenchError("A provider has two entities with the same name.")
        return self


class SqlSettings(SourceSettings):
    """A ``[[sql]]`` table. `id`, `text`, `date`, `title` and `readers` are column names."""

    url: RequiredString
    password_env: str | None = None
    discover: RequiredString
    fetch: RequiredString
    parameters: dict[str, Any] = Field({})
    id: str = "id"
    text: StringList | None = None
    date: str = "date"
    title: str = "title"
    readers: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _reject_password(cls, raw_settings: Any) -> Any:
        if isinstance(raw_settings, dict) and (
            "password" in raw_settings or _PASSWORD_IN_URL.search(str(raw_settings.get("url")))
        ):
            raise WorkbenchError(
                "The settings contain a password. Move it to an environment variable, and set "
                "password_env to the variable's name."
            )
        return raw_settings

    @field_validator("fetch")
    @classmethod
    def _require_id_parameter(cls, statement: str) -> str:
        if not _ID_PARAMETER.search(statement):
            raise WorkbenchError("The statement must select its row by :id, as in WHERE id = :id.")
        return statement


class CustomSourceSettings(SourceSettings):
    """A ``[[connector]]`` table."""

    factory: str | None = None
    arguments: dict[str, Any] = Field({})


class RuleSettings(Settings):
    """A ``[[rule]]`` table."""

    sources: StringList = Field([], alias="source")
    path: PathPatterns | None = None
    field: str = ""
    matches: Regex | None = None
    assignments: dict[str, Any] = Field({}, alias="set")
    rename: dict[str, str] = Field({})
    drop: StringList = Field([])
    skip: bool = False

    @model_validator(mode="after")
    def _require_field_and_action(self) -> Self:
        if self.matches is not None and not self.field:
            raise WorkbenchError("matches requires the setting 'field'.")
        if self.model_fields_set.isdisjoint({"assignments", "rename", "drop", "skip"}):
            raise WorkbenchError("It does nothing. Add one of set, rename, drop or skip.")
        return self


#: The model for each kind of source, by the name of its array of tables.
SOURCE_SETTINGS_BY_KIND: dict[str, type[SourceSettings]] = {
    "folder": DirectorySettings,
    "landing": LandingZoneSettings,
    "sql": SqlSettings,
    "connector": CustomSourceSettings,
}
