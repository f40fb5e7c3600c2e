"""Plain text: the format of any file that no other format claims."""

from workbench.core.errors import WorkbenchError
from workbench.readers.content import Content
from workbench.readers.decoding import detect_encoding
from workbench.readers.file_format import FileFormat
from workbench.readers.input_file import InputFile
from workbench.readers.options import ReadOptions


def read_plain_text(file: InputFile, options: ReadOptions) -> Content:
    """Return the whole file as one text."""
    return Content([file.read_text()], route="text")


def read_unconverted(file: InputFile, options: ReadOptions) -> Content:
    """Return the whole file as one text, which must be UTF-8 unless `encoding` is set."""
    if not file.encoding and detect_encoding(file.read()) not in ("ascii", "utf-8", "utf-8-sig"):
        raise WorkbenchError("The file is not UTF-8 text, and convert=False. Pass its encoding=.")
    return read_plain_text(file, options)


TEXT_FORMAT = FileFormat(
    name="text", read=read_plain_text, suffixes=(".txt", ".text", ".log"), is_text=True
)
UNCONVERTED_FORMAT = FileFormat(name="unconverted", read=read_unconverted, options=("encoding",))
