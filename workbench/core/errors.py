"""The package's error and warning types, and the record of an input that could not be read."""

from typing import NamedTuple

from workbench.core.formatting import replace_control_characters


class WorkbenchError(ValueError):
    """Invalid input. The message names the cause, so the command prints it without a traceback."""

    def __str__(self) -> str:
        # Messages quote file names and document text, and are printed to terminals.
        return replace_control_characters(super().__str__())


class WorkbenchWarning(UserWarning):
    """Part of the input was skipped; the rest was used."""

    def __str__(self) -> str:
        return replace_control_characters(super().__str__())


class Problem(NamedTuple):
    """One row of `Corpus.problems`."""

    source: str
    stage: str
    message: str


def format_error(error: BaseException) -> str:
    """Return the message of `error`, prefixed with its type unless it is a `WorkbenchError`."""
    return str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"
