"""The registry entries of tables."""

import re
from functools import partial

from workbench.core.validation import as_list
from workbench.readers.file_format import UNKNOWN_SUFFIX, FileFormat, FileSample
from workbench.readers.office_container import OLE_MAGIC, ZIP_MAGIC
from workbench.readers.options import TABLE_OPTIONS
from workbench.readers.tabular import loaders
from workbench.readers.tabular.delimited import count_expected_names
from workbench.readers.tabular.json_records import ARCHIVE_PREFIX
from workbench.readers.tabular.table import normalize_column_name

#: The loader behind each format, by the format's name.
LOADERS: dict[str, loaders.TableLoader] = {
    "html table": loaders.load_html,
    "csv": loaders.load_delimited,
    "json": loaders.load_json,
    "spreadsheet": loaders.load_workbook,
    "parquet": loaders.load_parquet,
}

_HTML_TAG = re.compile(r"<(?:html|table|head|meta)\b", re.IGNORECASE)
# Collectors of tweets often write JSON to a .txt file.
_TWEETS = re.compile(r'[\s\[]*\{\s*".*"(?:id_str|edit_history_tweet_ids)":', re.DOTALL)


def _is_html_table(sample: FileSample) -> bool:
    """Return whether an ``.xls`` file is HTML, which web applications export under that name."""
    if sample.head.startswith((OLE_MAGIC, ZIP_MAGIC)):
        return False
    head = sample.text[:1024]
    return bool(_HTML_TAG.search(head)) and "<Workbook" not in head


def _is_delimited(sample: FileSample) -> bool:
    """Return whether a file without a CSV suffix is a table, by its first line and the options."""
    if sample.suffix == ".xls":
        is_workbook = sample.head.startswith((OLE_MAGIC, ZIP_MAGIC))
        return not is_workbook and "\t" in sample.text.partition("\n")[0]
    if not (column_names := as_list(sample.options.text) + as_list(sample.options.fields)):
        return False
    first_line = sample.text.partition("\n")[0]
    names = {normalize_column_name(str(name)) for name in column_names}
    cells = [cell.strip('" ') for cell in re.split("[\t;,|]", first_line)]
    is_tab_delimited = "\t" in first_line and sample.suffix in (".txt", ".text", ".log")
    return is_tab_delimited or count_expected_names(cells, names) == len(names)


def _create_format(name: str, *options: str, **attributes: object) -> FileFormat:
    return FileFormat(
        name=name,
        read=partial(loaders.read_tables, LOADERS[name]),
        has_records=True,
        options=(*TABLE_OPTIONS, *options),
        **attributes,  # type: ignore[arg-type]
    )


FORMATS = (
    _create_format(
        "html table", "header", sniff=_is_html_table, sniff_suffixes=(".xls",), is_text=True
    ),
    _create_format(
        "csv",
        "header",
        suffixes=(".csv", ".tsv", ".tab", ".psv"),
        sniff=_is_delimited,
        sniff_suffixes=(UNKNOWN_SUFFIX, ".xls", ".txt", ".text", ".log"),
        is_text=True,
    ),
    _create_format(
        "json",
        suffixes=(".json", ".jsonl", ".ndjson"),
        magic=ARCHIVE_PREFIX.encode(),
        sniff=lambda sample: _TWEETS.match(sample.text),
        is_text=True,
    ),
    _create_format(
        "spreadsheet",
        *("header", "sheet", "passwords"),
        suffixes=(".xlsx", ".xlsm", ".xlsb", ".xltx", ".xltm", ".xls", ".ods", ".ots"),
        is_isolated=True,
    ),
    _create_format("parquet", suffixes=(".parquet",), is_isolated=True),
)
