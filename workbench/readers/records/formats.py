"""The registry entries of bibliographic exports and news downloads."""

from workbench.readers.content import Content
from workbench.readers.file_format import FileFormat
from workbench.readers.input_file import InputFile
from workbench.readers.options import ReadOptions
from workbench.readers.record import collect_records
from workbench.readers.records import citations
from workbench.readers.records.news import is_news_download, read_news_download
from workbench.readers.result import ReadResult


def _read_ris(file: InputFile, options: ReadOptions) -> ReadResult:
    return collect_records(file, citations.parse_ris(file.read_text()), route="ris")


def _read_pubmed(file: InputFile, options: ReadOptions) -> ReadResult:
    return collect_records(file, citations.parse_pubmed(file.read_text()), route="pubmed")


def _read_web_of_science(file: InputFile, options: ReadOptions) -> ReadResult:
    records = citations.parse_web_of_science(file.read_text())
    return collect_records(file, records, route="web of science")


def _read_news(file: InputFile, options: ReadOptions) -> ReadResult | Content:
    text = file.read_text()
    return read_news_download(file, text) or Content([text], route="text")


FORMATS = (
    FileFormat(
        name="ris",
        read=_read_ris,
        suffixes=(".ris",),
        sniff=lambda sample: citations.is_ris(sample.text),
        is_text=True,
        has_records=True,
    ),
    FileFormat(
        name="pubmed",
        read=_read_pubmed,
        sniff=lambda sample: citations.is_pubmed(sample.text),
        is_text=True,
        has_records=True,
    ),
    FileFormat(
        name="web of science",
        read=_read_web_of_science,
        sniff=lambda sample: citations.is_web_of_science(sample.text),
        is_text=True,
        has_records=True,
    ),
    FileFormat(
        name="news",
        read=_read_news,
        sniff=lambda sample: is_news_download(sample.text),
        is_text=True,
    ),
)
