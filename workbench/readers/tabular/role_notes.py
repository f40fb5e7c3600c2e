"""The summary's notes on how the columns of a table were read."""

from collections.abc import Sequence

from workbench.core.attribute_names import normalize_value
from workbench.readers.tabular.cells import PLACEHOLDERS
from workbench.readers.tabular.roles import Roles
from workbench.readers.tabular.table import Table

#: Marks the note that lists the roles. It needs no action, so the summary puts it last.
ROLES_LABEL = "Column roles:"
_MAX_NAME_COUNT, _MAX_NAME_LENGTH = 5, 40


def format_role_notes(table: Table, roles: Roles) -> list[str]:
    """Return the notes on placeholders, split cells and roles, in order of urgency."""
    notes = []
    if placeholders := _find_placeholders(table, roles):
        option: object = placeholders
        if len(placeholders) > _MAX_NAME_COUNT:
            option = sorted({value for values in placeholders.values() for value in values})
        notes.append(
            f"Some cells seem to be placeholders. To leave them out, pass missing={option}."
        )
    if roles.split_columns:
        notes.append(
            f"Cells with several values were split in: {_format_names(roles.split_columns)}. "
            "To keep them whole, pass split=False."
        )
    title = [roles.title] if roles.title else []
    main_text = sorted(roles.text_alternatives, key=lambda name: len(table.columns[name].path))[:1]
    texts = [*title * roles.is_title_analysed, *main_text, *roles.text]
    names_by_role = {
        "text": texts or ["none"],
        "id": [roles.id] if roles.id else [],
        "date": [roles.date] if roles.date else [],
        "title": title,
        "attributes": list(dict.fromkeys(roles.fields.values())),
    }
    summary = "; ".join(
        f"{role}: {_format_names(names)}" for role, names in names_by_role.items() if names
    )
    profile = f"{roles.profile.name} export. " if roles.profile.name else ""
    return [*notes, f"{profile}{ROLES_LABEL} {summary}."]


def _find_placeholders(table: Table, roles: Roles) -> dict[str, list[str]]:
    placeholders = {}
    for name in roles.fields:
        values = {normalize_value(v) for v in set(table.columns[name].sample_values) if len(v) < 20}
        if matches := (PLACEHOLDERS & values) - roles.cleaners[name].missing_values:
            placeholders[name] = sorted(matches)
    return placeholders


def _format_names(names: Sequence[str]) -> str:
    short_names = [
        name if len(name) <= _MAX_NAME_LENGTH else f"{name[:_MAX_NAME_LENGTH]}..."
        for name in names[:_MAX_NAME_COUNT]
    ]
    omitted_count = len(names) - len(short_names)
    return ", ".join(short_names) + (f" and {omitted_count:,} more" if omitted_count else "")
