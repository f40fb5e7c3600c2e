"""The registry entries of captions, transcripts and chats."""

from workbench.readers.content import Content
from workbench.readers.conversations.captions import is_captions, parse_captions
from workbench.readers.conversations.transcripts import is_transcript, read_transcript
from workbench.readers.conversations.whatsapp import is_whatsapp, parse_whatsapp
from workbench.readers.file_format import FileFormat
from workbench.readers.input_file import InputFile
from workbench.readers.options import ReadOptions
from workbench.readers.record import collect_records
from workbench.readers.result import ReadResult


def _read_captions(file: InputFile, options: ReadOptions) -> ReadResult:
    record, errors = parse_captions(file.read_text())
    return collect_records(file, [record], route="transcript", errors=errors, is_file_record=True)


def _read_whatsapp(file: InputFile, options: ReadOptions) -> ReadResult:
    records, notes = parse_whatsapp(file.read_text(), options.date_format)
    return collect_records(file, records, route="whatsapp", notes=notes)


def _read_transcript(file: InputFile, options: ReadOptions) -> ReadResult | Content:
    text = file.read_text()
    return read_transcript(file, text) or Content([text], route="text")


FORMATS = (
    FileFormat(
        name="captions",
        read=_read_captions,
        suffixes=(".vtt", ".srt"),
        sniff=lambda sample: is_captions(sample.text),
        is_text=True,
    ),
    FileFormat(
        name="whatsapp",
        read=_read_whatsapp,
        sniff=lambda sample: is_whatsapp(sample.text, sample.name),
        is_text=True,
        has_records=True,
        options=("date_format",),
    ),
    FileFormat(
        name="transcript",
        read=_read_transcript,
        sniff=lambda sample: is_transcript(sample.text),
        is_text=True,
    ),
)
