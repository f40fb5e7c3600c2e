"""Conversion of an Outlook .msg file to Internet format, so that one parser serves both."""

import io
import struct
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.utils import format_datetime
from typing import Any

import olefile

from workbench.core.errors import WorkbenchError
from workbench.readers.documents.office import parse_office
from workbench.readers.mail.charsets import decode_body
from workbench.readers.mail.smime import SMIME_FILENAME

# Property ids from Microsoft's [MS-OXPROPS]. A tuple is in order of preference.
_SUBJECT, _PLAIN_BODY, _RTF_BODY, _HTML_BODY, _ATTACHMENT_DATA = (
    0x37,
    0x1000,
    0x1009,
    0x1013,
    0x3701,
)
_SENDER = (0x5D01, 0x5D02, 0x0C1F, 0x0065, 0x0C1A, 0x0042)
_RECIPIENT = (0x39FE, 0x3003, 0x3001)
_FILENAME = (0x3707, 0x3704, 0x3001)
_SUBMIT_TIME, _DELIVERY_TIME, _RECIPIENT_TYPE, _ATTACHMENT_HIDDEN = 0x0039, 0x0E06, 0x0C15, 0x7FFE
_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE, _MIME_TYPE = 0x3FFD, 0x3FDE, 0x370E
# Property types from [MS-OXCDATA].
_OBJECT, _STRING8, _UNICODE, _BINARY = 0x000D, 0x001E, 0x001F, 0x0102
# The header sizes of the property stream, from [MS-OXMSG].
_ROOT_HEADER_SIZE, _EMBEDDED_HEADER_SIZE, _CHILD_HEADER_SIZE = 32, 24, 8
_PROPERTY_STREAM = "__properties_version1.0"
#: The Windows code pages whose Python codec is not named "cp" and the number.
_CHARSETS = {
    10000: "mac-roman",
    20127: "ascii",
    20866: "koi8-r",
    21866: "koi8-u",
    **{28590 + number: f"iso-8859-{number}" for number in range(1, 16)},
    **dict.fromkeys((50220, 50221, 50222), "iso-2022-jp"),
    51932: "euc-jp",
    51949: "euc-kr",
    54936: "gb18030",
    65001: "utf-8",
}


def convert_to_mime(data: bytes) -> bytes:
    """Return the headers, body and attachments of the .msg file `data` in Internet format.

    Raises
    ------
    WorkbenchError
        If `data` is not an Outlook message.
    """
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as ole_file:
            if not ole_file.exists(_PROPERTY_STREAM):
                raise OSError("it has no properties")
            storage = _Storage(ole_file, ole_file.root, "", _ROOT_HEADER_SIZE, None)
            return _build_message(storage, data).as_bytes()
    except (OSError, struct.error) as error:
        raise WorkbenchError(f"The file is corrupt, or not an Outlook message: {error}.") from error


class _Storage:
    """The properties of a message, a recipient or an attachment."""

    def __init__(
        self, ole_file: Any, entry: Any, path: str, header_size: int, parent_charset: str | None
    ) -> None:
        self._ole_file, self._path = ole_file, path
        self._entries = {child.name: child for child in entry.kids}
        table = self._read_stream(_PROPERTY_STREAM)[header_size:]
        rows = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        self._fixed_values = {property_id: value for _, property_id, _, value in rows}
        # The Internet code page also applies to 8-bit strings, unless it is a transport encoding.
        self.html_charset = self._get_charset(_INTERNET_CODE_PAGE)
        fallback = None if self.html_charset in ("utf-8", "iso-2022-jp") else self.html_charset
        self._charset = self._get_charset(_MESSAGE_CODE_PAGE) or fallback or parent_charset

    def list_children(self, prefix: str, header_size: int = _CHILD_HEADER_SIZE) -> list[_Storage]:
        return [
            _Storage(self._ole_file, entry, f"{self._path}{name}/", header_size, self._charset)
            for name, entry in sorted(self._entries.items())
            if name.startswith(prefix)
        ]

    def get_integer(self, property_id: int) -> int:
        return self._fixed_values.get(property_id, 0) & 0xFFFFFFFF  # The rest is padding.

    def get_time(self, property_id: int) -> datetime | None:
        ticks = self._fixed_values.get(property_id, 0)  # Units of 100 ns since 1601.
        if not 0 < ticks < 2**60:
            return None
        return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10_000_000)

    def get_bytes(self, property_id: int, property_type: int = _BINARY) -> bytes:
        return self._read_stream(_format_stream_name(property_id, property_type))

    def get_string(self, *property_ids: int) -> str:
        """Return the first non-empty string among `property_ids`."""
        for property_id in property_ids:
            text = self.get_bytes(property_id, _UNICODE).decode("utf-16-le", "replace")
            if not text and (data := self.get_bytes(property_id, _STRING8).rstrip(b"\0")):
                text = decode_body(data, self._charset)
            # The display name is preferred to an Exchange address ("/O=FIRM/CN=...").
            if text.strip("\0") and not text.upper().startswith("/O="):
                return text.rstrip("\0")
        return ""

    def _get_charset(self, property_id: int) -> str | None:
        code_page = self.get_integer(property_id)
        return _CHARSETS.get(code_page, f"cp{code_page}") if code_page else None

    def _read_stream(self, name: str) -> bytes:
        return self._ole_file.openstream(self._path + name).read() if name in self._entries else b""


def _format_stream_name(property_id: int, property_type: int) -> str:
    return f"__substg1.0_{property_id:04X}{property_type:04X}"


def _build_message(storage: _Storage, file_data: bytes | None) -> Message:
    """Return the message in `storage`. `file_data` is None for an embedded message."""
    message = MIMEMultipart()
    headers = [("Subject", storage.get_string(_SUBJECT)), ("From", storage.get_string(*_SENDER))]
    for recipient in storage.list_children("__recip_version1.0_"):
        header_name = {2: "Cc", 3: "Bcc"}.get(recipient.get_integer(_RECIPIENT_TYPE) & 3, "To")
        headers.append((header_name, recipient.get_string(*_RECIPIENT)))
    for name, value in headers:
        if value:  # Raw UTF-8, which the generator and the parser pass through unchanged.
            message[name] = " ".join(value.split()).encode().decode("ascii", "surrogateescape")
    if date := storage.get_time(_SUBMIT_TIME) or storage.get_time(_DELIVERY_TIME):
        message["Date"] = format_datetime(date)
    attachments = list(
        filter(None, map(_build_attachment, storage.list_children("__attach_version1.0_")))
    )
    # The only attachment of a signed message contains its body and its real attachments.
    if [(part.get_filename() or "").lower() for part in attachments] != [SMIME_FILENAME]:
        message.attach(_build_body(storage, file_data))
    for attachment in attachments:
        message.attach(attachment)
    return message


def _build_body(storage: _Storage, file_data: bytes | None) -> Message:
    if text := storage.get_string(_PLAIN_BODY):
        return MIMEText(text, "plain", "utf-8")
    if html := storage.get_string(_HTML_BODY):
        return MIMEText(html, "html", "utf-8")
    if html_data := storage.get_bytes(_HTML_BODY).rstrip(b"\0"):
        return MIMEText(decode_body(html_data, storage.html_charset), "html", "utf-8")
    if file_data and storage.get_bytes(_RTF_BODY):  # xberg decompresses the RTF.
        text = parse_office(file_data, ".msg").text.partition("\n\nAttachments:")[0]
    return MIMEText(text, "plain", "utf-8")


def _build_attachment(storage: _Storage) -> Message | None:
    """Return the MIME part of an attachment, or None for a hidden one such as an inline image."""
    filename = " ".join(storage.get_string(*_FILENAME).split())
    if storage.get_string(_MIME_TYPE).lower().startswith("multipart/signed"):
        filename = SMIME_FILENAME  # Outlook may store it without a name.
    if storage.get_integer(_ATTACHMENT_HIDDEN) & 1 and filename.lower() != SMIME_FILENAME:
        return None
    object_name = _format_stream_name(_ATTACHMENT_DATA, _OBJECT)
    if embedded_messages := storage.list_children(object_name, _EMBEDDED_HEADER_SIZE):
        part: Message = MIMEMessage(_build_message(embedded_messages[0], None))
    else:
        part = MIMEApplication(storage.get_bytes(_ATTACHMENT_DATA))
    part.add_header("Content-Disposition", "attachment", filename=("utf-8", "", filename))
    return part
