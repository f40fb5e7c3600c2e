"""Reading a table of settings, such as a namelist, into a DataFrame."""

import os
from collections.abc import Sequence
from pathlib import Path

lazy import pandas as pd

from workbench.core.errors import WorkbenchError
from workbench.core.garbage_collection import pause_garbage_collection
from workbench.readers.input_file import InputFile
from workbench.readers.isolation import ReaderRunner
from workbench.readers.options import PathLike, ReadOptions
from workbench.readers.registry import detect_format
from workbench.readers.tabular.formats import LOADERS
from workbench.readers.tabular.table import Table, normalize_column_name


@pause_garbage_collection()
def read_table(path: PathLike, required: Sequence[str] = ("category", "value")) -> pd.DataFrame:
    """Read a CSV file or spreadsheet as trimmed strings, from each sheet with `required` columns.

    Returns
    -------
    pandas.DataFrame
        Column names are in lower case, and the index holds the row numbers.

    Raises
    ------
    WorkbenchError
        If the file or one of its rows cannot be read, or a required column is absent.
    """
    source = os.fspath(path)
    try:
        tables = _load_tables(InputFile(source, source, Path(source).expanduser()), required)
        tables = [table for table in tables if all(map(table.find_column, required))] or tables
        return pd.concat([_convert_to_frame(table, required) for table in tables]).fillna("")
    except OSError as error:
        raise WorkbenchError(f"{source}: {error.strerror}.") from error
    except WorkbenchError as error:
        raise WorkbenchError(f"{source}: {error}") from error


def _load_tables(file: InputFile, required: Sequence[str]) -> list[Table]:
    options = ReadOptions(header=1)
    file_format = detect_format(file, options)
    load_tables = LOADERS.get(file_format.name, LOADERS["csv"])
    names = set(map(normalize_column_name, required))
    if file_format.is_isolated:
        runner = ReaderRunner(options, executor=None)
        return list(runner.call_isolated(load_tables, file.load_content(), options, names).values())
    return list(load_tables(file, options, names).values())


def _convert_to_frame(table: Table, required: Sequence[str]) -> pd.DataFrame:
    if table.errors:
        raise WorkbenchError(table.errors[0])
    if not all(map(table.find_column, required)):
        raise WorkbenchError(
            f"It needs a header row with the columns {' and '.join(required)}, and then one entry "
            f"on each row. Its columns: {', '.join(table.columns)}."
        )
    required_names = {table.find_column(name): name for name in required}
    columns = {
        required_names.get(name, name): [
            (cell if type(cell) is str else "|".join(cell)).strip() for cell in column
        ]
        for name, column in table.columns.items()
    }
    return pd.DataFrame(columns, table.row_numbers.tolist(), dtype="str")
