"""Reading a namelist from a file, DataFrame or mapping into a table of entries."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.attribute_names import normalize_value
from workbench.core.errors import WorkbenchError
from workbench.core.fields import format_value, replace_surrogates
from workbench.core.input_files import register_input_files
from workbench.readers import read_table

COLUMNS = ["category", "value", "aliases"]

#: A CSV file or spreadsheet, a DataFrame, or ``{category: values}``.
type Entries = str | os.PathLike[str] | pd.DataFrame | Mapping[str, Any]

_ALIAS_HEADER = re.compile(r"(alias(es)?|synonyms?|variants?|aka|also known as)[ _]?\(?\d*\)?")
_PLACEHOLDER = re.compile(r"[-–—?./_\s]*")
#: A placeholder as a whole cell, and an ordinary alias in a list.
_NOT_APPLICABLE = "n/a"
_LIST_DELIMITER = re.compile(r"[;|\n]")
_DELIMITING_COMMA = re.compile(
    r"(?i),(?!\d|\s*(?:inc|ltd|llc|llp|plc|co|corp|gmbh|s\.?a|jr|sr|ii|iii|d\.?c)\.?\s*(?:,|$))"
)


def read_entries(source: Entries) -> pd.DataFrame:
    """Return the columns category, value and aliases as trimmed strings, grouped by category.

    >>> read_entries({"Company": {"Acme": ["Acme Corp", "Acme, Inc."]}, "city": ["Oslo"]})
      category value                aliases
    0  company  Acme  Acme Corp; Acme, Inc.
    1     city  Oslo
    """
    source_name = "The namelist"
    if isinstance(source, str | os.PathLike):
        source_name, table = os.fspath(source), read_table(source)
        table = table.apply(_remove_formula_escapes)
        register_input_files([source], is_namelist=True)
    elif isinstance(source, Mapping):
        table = _convert_mapping(source)
    elif isinstance(source, pd.DataFrame):
        table = source.rename(columns=lambda name: normalize_value(str(name)))
    else:
        raise WorkbenchError(
            f"A namelist cannot be a {type(source).__name__}. Pass a CSV file, a spreadsheet, a "
            "DataFrame or a dict such as {'person': ['mary', 'john']}."
        )
    alias_columns = [name for name in table.columns.unique() if _ALIAS_HEADER.fullmatch(name)]
    if len(alias_columns) > 1:
        rows = zip(*(_convert_to_strings(table[name]) for name in alias_columns), strict=True)
        joined = [
            join_aliases(alias for cell in row for alias in split_aliases(cell, "")) for row in rows
        ]
        table = table.assign(aliases=joined)
    elif alias_columns != ["aliases"]:
        table = table.assign(aliases=table[alias_columns[0]] if alias_columns else "")
    if any(list(table.columns).count(name) != 1 for name in COLUMNS):
        raise WorkbenchError(
            f"{source_name} needs one column named category and one named value. "
            f"It has: {', '.join(table.columns.drop('aliases'))}."
        )
    table = pd.DataFrame({name: _convert_to_strings(table[name]) for name in COLUMNS})
    table = table[(table["value"] != "") | (table["aliases"] != "")]
    for name in ("category", "value"):
        if len(incomplete_rows := table[table[name] == ""]):
            cells = ", ".join(filter(None, incomplete_rows.iloc[0]))
            raise WorkbenchError(
                f"{source_name} has no {name} in row {incomplete_rows.index[0]} ({cells})."
            )
    codes, categories = table["category"].factorize()
    normalized = pd.array(
        [normalize_value(name).replace(":", "_") for name in categories], dtype="str"
    )
    order = np.argsort(pd.factorize(normalized)[0][codes], kind="stable")
    return table.assign(category=normalized[codes]).take(order).reset_index(drop=True)


def split_aliases(cell: str, value: str) -> list[str]:
    """Split at semicolons, bars and line breaks or, failing those, at commas between names.

    >>> split_aliases("Acme Corp, Acme, Inc.", "acme"), split_aliases("Lee, Ada", "Ada Lee")
    (['Acme Corp', 'Acme, Inc.'], ['Lee, Ada'])
    """
    if cell.lower() == _NOT_APPLICABLE:
        return []
    parts = _LIST_DELIMITER.split(cell)
    if len(parts) == 1 and "," in cell:
        inverted = " ".join(reversed(cell.split(",")))
        if normalize_value(inverted) != normalize_value(value):
            parts = _DELIMITING_COMMA.split(cell)
    return [part.strip() for part in parts if not _PLACEHOLDER.fullmatch(part.strip())]


def join_aliases(aliases: Iterable[str]) -> str:
    """Return a cell that `split_aliases` reads back."""
    cell = "; ".join(aliases)
    is_ambiguous = ("," in cell and ";" not in cell) or cell.lower() == _NOT_APPLICABLE
    return cell + ";" if is_ambiguous else cell


def list_spellings(entries: pd.DataFrame) -> pd.Series:
    """Return every value and then every alias, indexed by the row of its entry."""
    rows = entries[entries["aliases"] != ""]
    cells = zip(rows["aliases"].tolist(), rows["value"].tolist(), strict=True)
    aliases = pd.Series([split_aliases(*cell) for cell in cells], rows.index, object)
    return pd.concat([entries["value"], aliases.explode().dropna().astype("str")])


def _convert_mapping(namelist: Mapping[str, Any]) -> pd.DataFrame:
    categories: list[str] = []
    values: list[Any] = []
    aliases: dict[int, Any] = {}
    for category, items in namelist.items():
        for item in items if isinstance(items, list | tuple) else [items]:
            if isinstance(item, str) or not pd.api.types.is_list_like(item):
                values.append(item)
                continue
            if isinstance(item, Mapping):
                aliases.update(enumerate(item.values(), len(values)))
            values += sorted(item, key=str) if isinstance(item, set | frozenset) else list(item)
        categories += [category] * (len(values) - len(categories))
    columns = {"category": categories, "value": values, "aliases": aliases}
    table = {
        name: _convert_to_strings(pd.Series(cells, dtype=object)) for name, cells in columns.items()
    }
    return pd.DataFrame(table, pd.RangeIndex(len(values)))


def _convert_to_strings(column: pd.Series) -> pd.Series:
    if column.dtype != "str":
        cells = [
            cell if type(cell) is str and cell.isascii() else replace_surrogates(_format_cell(cell))
            for cell in column.tolist()
        ]
        column = pd.Series(cells, column.index, "str")
    return column.fillna("").str.strip()


def _remove_formula_escapes(column: pd.Series) -> pd.Series:
    """Remove the apostrophe with which an export escapes "@acme" against formula injection."""
    if not column.str.startswith("'").any():
        return column
    return column.str.replace(r"^'([=+@-])", r"\1", regex=True)


def _format_cell(cell: Any) -> str:
    return (
        join_aliases(map(format_value, cell))
        if pd.api.types.is_list_like(cell)
        else format_value(cell)
    )
