"""The tables in each kind of file, and the Documents of those tables."""

from collections.abc import Callable, Collection, Iterable, Sequence

from workbench.core.errors import WorkbenchError
from workbench.core.garbage_collection import pause_garbage_collection
from workbench.readers.expansion_limit import ExpansionLimit
from workbench.readers.input_file import InputFile
from workbench.readers.memory_limit import limit_memory
from workbench.readers.office_container import prepare_office_file
from workbench.readers.options import ReadOptions
from workbench.readers.result import ReadResult
from workbench.readers.tabular.delimited import allow_long_cells, iter_delimited_rows
from workbench.readers.tabular.grids import build_grid_table
from workbench.readers.tabular.json_records import load_json_table
from workbench.readers.tabular.roles import Roles, get_expected_names, resolve_roles
from workbench.readers.tabular.row_documents import RowOrigin, build_row_documents
from workbench.readers.tabular.spreadsheets import Grid, iter_html_grids, iter_sheet_grids
from workbench.readers.tabular.table import Table, normalize_column_name
lazy from workbench.readers.tabular.parquet import load_parquet_table

#: Returns a file's tables by sheet name. The normalized column names identify the header.
type TableLoader = Callable[[InputFile, ReadOptions, Collection[str]], dict[str, Table]]


def load_delimited(
    file: InputFile, options: ReadOptions, names: Collection[str]
) -> dict[str, Table]:
    """Return the table of a CSV file."""
    notes: list[str] = []
    with allow_long_cells():
        table = build_grid_table(iter_delimited_rows(file, names, notes), options.header, names)
    table.notes += notes
    return {"": table}


def load_json(file: InputFile, options: ReadOptions, names: Collection[str]) -> dict[str, Table]:
    """Return the table of a JSON or JSON Lines file."""
    return {"": load_json_table(file)}


def load_parquet(file: InputFile, options: ReadOptions, names: Collection[str]) -> dict[str, Table]:
    """Return the table of a Parquet file."""
    return {"": load_parquet_table(file.read(), _create_limit(file, options))}


def load_html(file: InputFile, options: ReadOptions, names: Collection[str]) -> dict[str, Table]:
    """Return the tables of a web page."""
    return _build_sheet_tables(iter_html_grids(file.read_text()), options, names)


def load_workbook(
    file: InputFile, options: ReadOptions, names: Collection[str]
) -> dict[str, Table]:
    """Return the sheets of a workbook. This must run in a worker process."""
    limit = _create_limit(file, options)
    data = prepare_office_file(file.read(), options)
    # calamine expands repeated cells and shared strings before they can be counted.
    with limit_memory(limit):
        return _build_sheet_tables(iter_sheet_grids(data, options.sheet, limit), options, names)


@pause_garbage_collection()
def read_tables(load_tables: TableLoader, file: InputFile, options: ReadOptions) -> ReadResult:
    """Return one Document per row of each readable table of `file`."""
    tables = load_tables(file, options, {*map(normalize_column_name, get_expected_names(options))})
    has_wide_table = any(len(table.columns) > 1 and table for table in tables.values())
    roles_by_sheet: dict[str, Roles] = {}
    errors_by_sheet: dict[str, WorkbenchError] = {}
    for sheet, table in tables.items():
        try:
            _validate_sheet(table, options, has_wide_table)
            roles_by_sheet[sheet] = resolve_roles(table, options)
        except WorkbenchError as error:
            errors_by_sheet[sheet] = error
    if not roles_by_sheet:
        raise next(iter(errors_by_sheet.values()))
    result = ReadResult(
        notes=[f"Sheet {sheet!r} was left out. {error}" for sheet, error in errors_by_sheet.items()]
    )
    has_several_sheets = len(roles_by_sheet) > 1
    for sheet, roles in roles_by_sheet.items():
        id_prefix = f"{file.id}#{sheet}/" if has_several_sheets else f"{file.id}#"
        origin = RowOrigin(source=file.source, id_prefix=id_prefix)
        rows = build_row_documents(tables[sheet], roles, origin, options.date_format)
        if has_several_sheets:
            rows.notes = [f"Sheet {sheet!r}: {note}" for note in rows.notes]
        result.add(rows)
    return result


def read_table_rows(
    table: Table, options: ReadOptions, origin: RowOrigin, labels: Sequence[str] | None = None
) -> ReadResult:
    """Return one Document per row of a single table. `labels` are the default ids."""
    roles = resolve_roles(table, options)
    return build_row_documents(table, roles, origin, options.date_format, labels)


def _create_limit(file: InputFile, options: ReadOptions) -> ExpansionLimit:
    return ExpansionLimit.from_file_size(file.get_size(), options.max_bytes)


def _build_sheet_tables(
    grids: Iterable[tuple[str, Grid]], options: ReadOptions, names: Collection[str]
) -> dict[str, Table]:
    tables = {
        sheet: build_grid_table(grid, options.header, names)
        for sheet, grid in grids
        if any(cell.strip() for row in grid for cell in row)
    }
    if not tables:
        raise WorkbenchError("The spreadsheet is empty.")
    return tables


def _validate_sheet(table: Table, options: ReadOptions, has_wide_table: bool) -> None:
    if not table:
        raise WorkbenchError(next(iter(table.errors), "The table is empty: it has no rows."))
    is_requested = options.sheet or options.text or table.find_column("text")
    if has_wide_table and len(table.columns) == 1 and not is_requested:
        raise WorkbenchError("It has one column, like a sheet of notes. sheet= reads it.")
