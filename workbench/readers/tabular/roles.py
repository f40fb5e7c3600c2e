"""The role of each column, from the options, then the table's profile, then inference."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from workbench.core.attribute_names import normalize_value
from workbench.core.validation import as_list
from workbench.readers.options import ReadOptions
from workbench.readers.tabular import column_types
from workbench.readers.tabular.cells import EMPTY_LISTS, CellCleaner
from workbench.readers.tabular.profiles import (
    GENERIC_PROFILE,
    Profile,
    find_profile,
    find_profile_by_subheader,
    get_profile_key,
)
from workbench.readers.tabular.separators import detect_separators
from workbench.readers.tabular.table import Table, normalize_column_name

_KEY_NAME = re.compile(".+ (id|no|number|ref|reference)")


@dataclass
class Roles:
    """The columns that make up a Document.

    Parameters
    ----------
    text_alternatives
        Columns of which each row takes the first that is not blank, before those of `text`.
    is_title_analysed
        Whether the title is the first text.
    fields
        The category of each column that gives attributes.
    cleaners
        The cleaner of each column that has a role.
    split_columns
        The columns that are split although no option says so.
    """

    profile: Profile = GENERIC_PROFILE
    id: str | None = None
    date: str | None = None
    title: str | None = None
    text: list[str] = field(default_factory=list)
    text_alternatives: list[str] = field(default_factory=list)
    is_title_analysed: bool = False
    fields: dict[str, str] = field(default_factory=dict)
    cleaners: dict[str, CellCleaner] = field(default_factory=dict)
    split_columns: list[str] = field(default_factory=list)


def resolve_roles(table: Table, options: ReadOptions) -> Roles:
    """Return the role of each column of `table`.

    Raises
    ------
    WorkbenchError
        If an option names a column that does not exist.
    """
    return _RoleResolver(table, options).resolve_roles()


def get_expected_names(options: ReadOptions) -> list[str]:
    """Return the column names that the header is likely to contain."""
    role_options = [options.text, options.id, options.date, options.title, options.fields]
    names = [str(name) for option in role_options for name in as_list(option)]
    return names or ["text", "id", "date"]


def find_profile_columns(table: Table, keys: Iterable[str]) -> list[str]:
    """Return the names of the columns that a profile's `keys` refer to, in their order."""
    names_by_key = {get_profile_key(column.path): name for name, column in table.columns.items()}
    return [names_by_key[key] for key in keys if key in names_by_key]


def _find_table_profile(table: Table) -> Profile:
    columns = table.columns.values()
    profile = find_profile(column.path for column in columns) or find_profile_by_subheader(
        text for column in columns for text in column.descriptions
    )
    if profile and profile.id_pattern:
        [name] = find_profile_columns(table, profile.id)
        if not any(
            re.fullmatch(profile.id_pattern, id) for id in table.columns[name].sample_values
        ):
            return GENERIC_PROFILE
    return profile or GENERIC_PROFILE


class _RoleResolver:
    def __init__(self, table: Table, options: ReadOptions) -> None:
        self._table, self._options = table, options
        self._profile = _find_table_profile(table)
        self._roles = Roles(self._profile)
        self._keys = {name: get_profile_key(column.path) for name, column in table.columns.items()}
        self._renames = options.fields if isinstance(options.fields, Mapping) else {}
        self._prose_title: str | None = None

    def resolve_roles(self) -> Roles:
        table, options, roles = self._table, self._options, self._roles
        for name in as_list(options.fields):
            column_name = table.require_column(name, "fields=")
            roles.fields[column_name] = normalize_value(self._renames.get(name, column_name))
        roles.text = [table.require_column(name, "text=") for name in as_list(options.text)]
        self._resolve_metadata()
        self._resolve_texts()
        if options.fields is None:
            names = [name for name in self._get_free_columns() if not self._is_ignored(name)]
            roles.fields = {name: self._get_category(name) for name in names}
        self._create_cleaners()
        return roles

    def _resolve_metadata(self) -> None:
        table, options, roles = self._table, self._options, self._roles
        for role in ("id", "date", "title"):
            if (name := getattr(options, role)) is not None:
                setattr(roles, role, table.require_column(name, f"{role}="))
        for role in ("id", "date", "title"):
            names = find_profile_columns(table, getattr(self._profile, role))
            names = [name for name in names if name not in (*roles.text, roles.id, roles.date)]
            if role == "date" and self._profile.date == self._profile.id:
                names = find_profile_columns(table, self._profile.date)
            setattr(roles, role, getattr(roles, role) or next(iter(names), None))
        candidates = {
            name: column
            for name, column in table.columns.items()
            if name not in (*roles.text, roles.id, roles.date)
            and column.packed_batches
            and not self._is_ignored(name)
        }
        roles.id = roles.id or self._find_id_column(list(candidates))
        roles.date = roles.date or column_types.find_date_column(candidates)
        title_candidates = (name for name in table.columns if not self._is_ignored(name))
        roles.title = roles.title or column_types.find_by_name(
            title_candidates, column_types.TITLE_NAMES
        )

    def _find_id_column(self, names: list[str]) -> str | None:
        columns = self._table.columns
        # A nested id that repeats, such as an author's, is not the row's own.
        id_names = (
            name
            for name in names
            if column_types.find_by_name([name], column_types.ID_NAMES)
            and ("." not in ".".join(columns[name].path) or column_types.is_unique(columns[name]))
        )
        if name := column_types.find_by_name(id_names, column_types.ID_NAMES):
            return name
        # Only the first column is a key by a name like "report no". A later one is a reference.
        name = next(iter(columns), "")
        is_free = name in names and name not in self._roles.fields
        if is_free and _KEY_NAME.fullmatch(normalize_column_name(name)):
            return name if column_types.is_unique(columns[name]) else None
        return None

    def _resolve_texts(self) -> None:
        options, roles = self._options, self._roles
        is_headline = roles.title == "headline"  # Unlike "title", this never names labels.
        min_words = column_types.MIN_ANSWER_WORDS if is_headline else column_types.MIN_TITLE_WORDS
        has_prose_title = roles.title in self._get_free_columns() and (
            bool(self._profile.title)
            or column_types.is_prose(self._table.columns[roles.title], min_words)
        )
        self._prose_title = roles.title if has_prose_title else None
        # An explicit text= lists all that is analysed, unless title= is explicit too.
        is_requested = options.text is None or bool(options.text and options.title)
        roles.is_title_analysed = has_prose_title and is_requested
        if options.text is None:
            free_names = self._get_free_columns()
            roles.text_alternatives = [
                name
                for name in find_profile_columns(self._table, self._profile.text)
                if name in free_names
            ]
            roles.text = list(filter(self._is_text, self._get_free_columns()))

    def _get_free_columns(self) -> list[str]:
        """Return the columns that have no role so far. A title of labels is an attribute too."""
        roles = self._roles
        used_names = {roles.id, roles.date, *roles.text, *roles.text_alternatives, *roles.fields}
        return [
            name
            for name, column in self._table.columns.items()
            if name not in used_names
            and name != self._prose_title
            and not column_types.is_row_index(name, column)
        ]

    def _is_ignored(self, name: str) -> bool:
        key, profile = self._keys[name], self._profile
        if key in profile.fields or not profile.ignored_columns:
            return False
        return key in profile.text or bool(re.fullmatch(profile.ignored_columns, key))

    def _is_text(self, name: str) -> bool:
        column, profile = self._table.columns[name], self._profile
        if self._is_ignored(name) or self._keys[name] in profile.fields:
            return False
        if name == "text":
            return True
        if self._has_description(name, profile.open_question):
            return column_types.is_prose(column, column_types.MIN_ANSWER_WORDS)
        if self._has_description(name, profile.closed_question) or self._is_checkbox(name):
            return False
        is_question = any(map(column_types.is_question, (name, *column.descriptions)))
        is_named = column_types.has_text_name(name)
        min_words = column_types.MIN_NAMED_WORDS if is_named or is_question else None
        if not column_types.is_prose(column, min_words or column_types.MIN_WORDS):
            return False
        return is_named or column_types.has_sentences(column) or not self._detect_separator(name)

    def _has_description(self, name: str, pattern: str | None) -> bool:
        descriptions = self._table.columns[name].descriptions
        return bool(pattern) and any(re.fullmatch(str(pattern), text) for text in descriptions)

    def _is_checkbox(self, name: str) -> bool:
        """Return whether a survey's column holds only the option that its subheader names."""
        column = self._table.columns[name]
        if not (self._profile.generic_subheader and column.descriptions):
            return False
        return set(column.sample_values) == {column.descriptions[0]}

    def _get_category(self, name: str) -> str:
        column = self._table.columns[name]
        if self._is_checkbox(name):
            return normalize_value(column.path[0].removesuffix(f" - {column.descriptions[0]}"))
        return self._profile.categories.get(self._keys[name], name)

    def _detect_separator(self, name: str) -> str | None:
        if self._options.split is False:
            return None
        return self._profile.fields.get(self._keys[name], self._detected_separators.get(name))

    @cached_property
    def _detected_separators(self) -> dict[str, str | None]:
        names = (*self._roles.fields, *self._get_free_columns())
        return detect_separators(
            {name: self._table.columns[name] for name in names if not self._is_ignored(name)}
        )

    def _create_cleaners(self) -> None:
        roles = self._roles
        split_options, missing_options = map(self._resolve_column_option, ("split", "missing"))
        metadata_names = filter(None, (roles.id, roles.date, roles.title))
        for name in (*metadata_names, *roles.text, *roles.text_alternatives, *roles.fields):
            missing_values = {normalize_value(str(v)) for v in as_list(missing_options.get(name))}
            missing_values.update(self._profile.missing)
            split_option, separator = split_options.get(name), None
            if name in roles.fields and split_option is not False:
                missing_values |= EMPTY_LISTS
                separator = (
                    re.escape(split_option) if split_option else self._detect_separator(name)
                )
                if separator and not split_option and self._keys[name] not in self._profile.fields:
                    roles.split_columns.append(name)
            roles.cleaners[name] = CellCleaner(frozenset(missing_values), separator)

    def _resolve_column_option(self, option: str) -> dict[str, Any]:
        """Return an option's value by column. A mapping may use the new names of `fields`."""
        value = getattr(self._options, option)
        if not isinstance(value, Mapping):
            return dict.fromkeys(self._table.columns, value)
        values_by_column: dict[str, Any] = {}
        for name, column_value in value.items():
            category = normalize_value(str(name))
            names = [
                column for column in self._roles.fields if self._roles.fields[column] == category
            ]
            if not names or self._table.find_column(name):
                names.append(self._table.require_column(name, f"{option}="))
            values_by_column |= dict.fromkeys(names, column_value)
        return values_by_column
