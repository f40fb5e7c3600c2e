"""Bytes to Documents: a registry of file formats, and the pipeline that applies their readers."""

from workbench.readers.dates import parse_dates
from workbench.readers.decoding import decode_text
from workbench.readers.directory_walker import escape_file_name, walk_directory
from workbench.readers.input_file import InputFile
from workbench.readers.metadata import merge_metadata
from workbench.readers.names import deduplicate_names
from workbench.readers.options import ReadOptions
from workbench.readers.pipeline import read_documents, read_files, read_frame
from workbench.readers.result import ReadResult
from workbench.readers.scanner import find_files
from workbench.readers.table_loading import read_table

__all__ = [
    "InputFile",
    "ReadOptions",
    "ReadResult",
    "decode_text",
    "deduplicate_names",
    "escape_file_name",
    "find_files",
    "merge_metadata",
    "parse_dates",
    "read_documents",
    "read_files",
    "read_frame",
    "read_table",
    "walk_directory",
]
