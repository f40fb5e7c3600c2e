"""The base class of validated settings, such as the tables of a TOML file."""

from collections.abc import Mapping
from typing import Any, Self

import pydantic

from workbench.core.errors import WorkbenchError
from workbench.core.validation import suggest_name


class Settings(pydantic.BaseModel):
    """Immutable settings with strict types. An unknown name is an error.

    >>> class Source(Settings):
    ...     recurse: bool = True
    >>> Source.parse_settings({"recursive": True})
    Traceback (most recent call last):
    workbench.core.errors.WorkbenchError: There is no setting 'recursive'. Did you mean 'recurse'?
    """

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, strict=True, hide_input_in_errors=True, defer_build=True
    )

    @classmethod
    def parse_settings(cls, raw_settings: Any, context: Any = None) -> Self:
        """Validate `raw_settings`. `context` is passed to the validators.

        Raises
        ------
        WorkbenchError
            For the first invalid setting. A free-form value is never quoted, since it may be a
            password.
        """
        try:
            return cls.model_validate(raw_settings, context=context)
        except pydantic.ValidationError as error:
            raise WorkbenchError(_format_error(error.errors()[0])) from None

    @pydantic.model_validator(mode="before")
    @classmethod
    def _reject_unknown_names(cls, raw_settings: Any) -> Any:
        if isinstance(raw_settings, Mapping) and cls.model_config.get("extra") == "forbid":
            valid_names = [field.alias or name for name, field in cls.model_fields.items()]
            for name in raw_settings:
                if name not in valid_names:
                    suggestion = suggest_name(str(name), valid_names)
                    raise WorkbenchError(f"There is no setting {name!r}. {suggestion}")
        return raw_settings


def _format_error(error: Mapping[str, Any]) -> str:
    """Return the message for one pydantic error. List items are numbered from 1."""
    location = "".join(
        f" {part + 1}" if isinstance(part, int) else f".{part}" for part in error["loc"]
    ).lstrip(". ")
    match error["type"]:
        case "missing":
            return f"The setting {location!r} is required."
        case "literal_error":
            choices = error["ctx"]["expected"]
            return f"{location} cannot be {error['input']!r}. Choose from {choices}."
        case "value_error":
            message = str(error["ctx"]["error"])
        case "model_type" | "dict_type":
            message = "Input should be a table of settings."
        case "bool_type":
            message = "Input should be true or false."
        case _:
            message = f"{error['msg']}."
    return f"{location}: {message}" if location else message
