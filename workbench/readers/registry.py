"""All file formats, and the detection of a file's format."""

import re
from collections.abc import Callable
from functools import cache

from workbench.core.errors import WorkbenchError
from workbench.readers import archives, plain_text
from workbench.readers.conversations import formats as conversation_formats
from workbench.readers.documents import formats as document_formats
from workbench.readers.file_format import SAMPLE_BYTES, UNKNOWN_SUFFIX, FileFormat, FileSample
from workbench.readers.input_file import InputFile
from workbench.readers.mail import formats as mail_formats
from workbench.readers.options import ReadOptions, validate_file_size
from workbench.readers.records import formats as record_formats
from workbench.readers.tabular import formats as tabular_formats
from workbench.readers.xml import formats as xml_formats

#: Sniffers are tried in this order. Those that depend on an explicit option come first.
FORMATS = (
    *xml_formats.FORMATS,
    *tabular_formats.FORMATS,
    *mail_formats.FORMATS,
    *record_formats.FORMATS,
    *conversation_formats.FORMATS,
    *document_formats.FORMATS,
    *archives.FORMATS,
    plain_text.TEXT_FORMAT,
)

#: Source code, configuration and unsupported containers. Read as prose, they would only add noise.
_UNSUPPORTED_SUFFIXES = {
    *(".xsd", ".xsl", ".xslt", ".dtd", ".css", ".js", ".py", ".ipynb", ".toml", ".yaml", ".yml"),
    *(".ini", ".svg", ".7z", ".rar", ".pst", ".ics", ".vcf", ".emlx"),
}
_FORMATS_BY_SUFFIX = {
    suffix: file_format for file_format in reversed(FORMATS) for suffix in file_format.suffixes
}
_FORMATS_BY_MAGIC = {
    re.compile(file_format.magic): file_format for file_format in FORMATS if file_format.magic
}
#: Office files are OLE compound files or ZIP archives.
_OFFICE_MAGIC = (b"\xd0\xcf", b"PK")


def detect_format(file: InputFile, options: ReadOptions) -> FileFormat:
    """Return the format of `file`. Content that matches no format is plain text.

    Raises
    ------
    WorkbenchError
        If the file is empty, exceeds `max_bytes`, or has an unsupported suffix.

    Examples
    --------
    >>> detect_format(InputFile("scan.txt", "memory", b"%PDF-1.7"), ReadOptions()).name
    'pdf'
    """
    size = file.get_size()
    if size == 0:
        raise WorkbenchError("The file is empty.")
    validate_file_size(size, options.max_bytes)
    if not options.convert:
        return plain_text.UNCONVERTED_FORMAT
    sample = FileSample(file.basename, file.suffix, file.read(SAMPLE_BYTES), options)
    for magic, file_format in _FORMATS_BY_MAGIC.items():
        if magic.match(sample.head):
            return file_format
    suffix = sample.suffix
    if suffix == ".doc" and not sample.head.startswith(_OFFICE_MAGIC):
        suffix = UNKNOWN_SUFFIX  # Wikis and report tools export HTML and text under this name.
    elif suffix in _UNSUPPORTED_SUFFIXES and suffix not in _FORMATS_BY_SUFFIX:
        raise WorkbenchError(f"There is no reader for {suffix} files.")
    elif suffix not in _FORMATS_BY_SUFFIX:
        suffix = UNKNOWN_SUFFIX
    for sniff, file_format in _find_sniffers(suffix):
        if sniff(sample):
            return file_format
    return _FORMATS_BY_SUFFIX.get(suffix, plain_text.TEXT_FORMAT)


@cache
def _find_sniffers(suffix: str) -> list[tuple[Callable[[FileSample], object], FileFormat]]:
    return [
        (file_format.sniff, file_format)
        for file_format in FORMATS
        if file_format.sniff and suffix in file_format.sniff_suffixes
    ]
