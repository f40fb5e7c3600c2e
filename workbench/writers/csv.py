"""CSV that a spreadsheet opens with its accents and numbers intact, and without running a cell."""

import codecs
import io
import os
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from workbench.core.atomic_files import open_atomic
from workbench.core.errors import WorkbenchError
from workbench.core.input_files import PathLike, validate_output_path
from workbench.core.validation import validate_choice

_OTHER_SUFFIXES = """.gexf .graphml .gz .ipynb .json .ods .parquet .toml .xls .xlsx .xml
    .zip""".split()
# The leading characters that make a spreadsheet run a cell (OWASP), with their full-width forms.
_FORMULA_PATTERN = r"^[\t\r]|^\s*[=+\-@＝＋－＠]"
_NAMELIST_COLUMNS = {"category", "value"}


def to_csv(
    frame: pd.DataFrame | pd.Series,
    path: PathLike | BinaryIO | None = None,
    *,
    excel: bool = True,
    decimal: str = ".",
    sep: str | None = None,
) -> str | None:
    """Write all rows of a frame as UTF-8 CSV.

    The index is written if it contains labels, as that of a crosstab does.

    Parameters
    ----------
    frame
        The table to write.
    path
        A file, which is replaced atomically, or a binary stream.
    excel
        Start with a byte order mark, so that Excel shows accents, and put an apostrophe before
        text that it would run as a formula. Numbers stay numbers. Turn it off for a program.
    decimal
        The decimal mark: ``","`` for Excel in most of continental Europe and Latin America.
    sep
        The column separator. By default ``","``, or ``";"`` with a decimal comma.

    Returns
    -------
    str or None
        The CSV text if `path` is None.

    Raises
    ------
    WorkbenchError
        If `path` has the suffix of another format, or is a file that a corpus was read from.

    Examples
    --------
    >>> frame = pd.DataFrame({"value": ["=1+1"], "score": [-0.5]})
    >>> print(to_csv(frame)[1:])
    "value","score"
    "'=1+1",-0.5
    >>> print(to_csv(frame, decimal=",")[1:])
    "value";"score"
    "'=1+1";"-0,5"
    """
    if not isinstance(frame, pd.DataFrame | pd.Series):
        raise TypeError(
            f"to_csv takes a frame, such as corpus.pairs(), not {type(frame).__name__}."
        )
    validate_choice("decimal", decimal, (".", ","))
    sep = validate_choice("sep", sep or (";" if decimal == "," else ","), (",", ";", "\t", "|"))
    table = _build_table(pd.DataFrame(frame), excel, decimal)

    def write_table(stream: BinaryIO) -> None:
        stream.write(codecs.BOM_UTF8 if excel else b"")
        csv.write_csv(table, stream, csv.WriteOptions(delimiter=sep))

    if path is None:
        write_table(buffer := io.BytesIO())
        return buffer.getvalue().decode()
    if not isinstance(path, str | os.PathLike):
        write_table(path)
        return None
    output_path = Path(path).expanduser()
    if output_path.suffix.lower() in _OTHER_SUFFIXES:
        raise WorkbenchError(f"This writes CSV, so {output_path.name!r} should end in .csv.")
    column_names = {name.lower() for name in table.column_names}
    validate_output_path(output_path, is_namelist=column_names >= _NAMELIST_COLUMNS)
    output_path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomic(output_path) as stream:
        write_table(stream)
    return None


def _build_table(frame: pd.DataFrame, excel: bool, decimal: str) -> pa.Table:
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    labels = pd.Series(frame.columns.to_flat_index(), dtype=object).map(_format_cell)
    return pa.table(
        [_convert_column(column, excel, decimal) for _, column in frame.items()],
        names=_convert_column(labels, excel, decimal).to_pylist(),
    )


def _convert_column(column: pd.Series, excel: bool, decimal: str) -> pa.Array:
    """Return `column` as Arrow numbers or strings, with formulas escaped if `excel`."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = _convert_column(column.cat.categories.to_series(), excel, decimal)
        return categories.take(pa.array(column.cat.codes, mask=column.isna().to_numpy()))
    column = column.infer_objects()
    if pd.api.types.is_numeric_dtype(column):
        numbers = pa.array(column)
        if decimal == "." or not pa.types.is_floating(numbers.type):
            return numbers
        return pc.replace_substring(numbers.cast(pa.string()), ".", decimal)
    is_number = pa.scalar(False)
    if column.dtype == object:
        is_number = pa.array(column.map(pd.api.types.is_number), pa.bool_())
        column = column.map(_format_cell, na_action="ignore")
    text = pa.array(column.astype("str"))
    if decimal != ".":
        text = pc.if_else(is_number, pc.replace_substring(text, ".", decimal), text)
    if not excel:
        return text
    is_formula = pc.and_not(pc.match_substring_regex(text, _FORMULA_PATTERN), is_number)
    if not pc.any(is_formula).as_py():
        return text
    return pc.if_else(is_formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)


def _format_cell(cell: object) -> str:
    return " | ".join(map(str, cell)) if isinstance(cell, list | tuple) else str(cell)
