"""The registry entries of mail messages."""

import re

from workbench.readers.content import Content
from workbench.readers.file_format import UNKNOWN_SUFFIX, FileFormat, FileSample
from workbench.readers.input_file import InputFile
from workbench.readers.mail.message import parse_mail
from workbench.readers.options import ReadOptions
lazy from workbench.readers.mail.outlook import convert_to_mime

_HEADER_BLOCK = re.compile(r"\s*((?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++)")
_HEADER_NAME = re.compile(r"^([!-9;-~]+):", re.MULTILINE)
_TRANSPORT_HEADERS = {"return-path", "received", "delivered-to", "message-id", "mime-version"}
_MESSAGE_HEADERS = {"from", "to", "subject", "date", "sent", "content-type", "newsgroups"}
_SENDER_ADDRESS = re.compile(r"^from:.*\S@\S", re.IGNORECASE | re.MULTILINE)
_MAILDIR_FLAGS = re.compile(r"[:;!]2,[A-Za-z]*$")
# A Maildir file name ends in a host name, so its suffix may be that of any format.
_HOST_SUFFIXES = (".org", ".md")


def _is_mail(sample: FileSample) -> bool:
    """Return whether `sample` starts with mail headers. A memo's heading has no addresses."""
    header_block = _HEADER_BLOCK.match(sample.text)
    if not header_block:
        return False
    if _MAILDIR_FLAGS.search(sample.name):
        return True
    names = {name.lower() for name in _HEADER_NAME.findall(header_block[1])}
    if len(names & _TRANSPORT_HEADERS) > 1:
        return True
    if "from" not in names:
        return False
    # "Received:" alone is also a stamp on letters. "Sent:" is what Outlook saves as text.
    return bool(
        names & (_TRANSPORT_HEADERS - {"received"})
        or {"sent", "subject"} <= names
        or (len(names & _MESSAGE_HEADERS) > 1 and _SENDER_ADDRESS.search(header_block[1]))
    )


def _read_eml(file: InputFile, options: ReadOptions) -> Content:
    data = file.read()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # Saved by a text editor as UTF-16.
        data = data.decode("utf-16", "replace").encode()
    return parse_mail(data, options.keep_quoted)


def _read_msg(file: InputFile, options: ReadOptions) -> Content:
    return parse_mail(convert_to_mime(file.read()), options.keep_quoted)


FORMATS = (
    FileFormat(
        name="eml",
        read=_read_eml,
        suffixes=(".eml", ".mht", ".mhtml"),
        sniff=_is_mail,
        sniff_suffixes=(UNKNOWN_SUFFIX, ".txt", ".msg", *_HOST_SUFFIXES),
        is_isolated=True,
        options=("keep_quoted",),
    ),
    FileFormat(
        name="msg", read=_read_msg, suffixes=(".msg",), is_isolated=True, options=("keep_quoted",)
    ),
)
