"""Parsing of an Internet (RFC 5322) message: its body, addresses and attachments."""

import base64
import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from datetime import datetime
from email.message import Message
from email.utils import parsedate_to_datetime

from workbench.core.errors import WorkbenchError
from workbench.readers.content import Content, EmbeddedFile
from workbench.readers.dates import convert_to_utc, parse_date
from workbench.readers.documents.html import parse_html
from workbench.readers.mail.charsets import decode_body, decode_encoded_words, decode_raw_header
from workbench.readers.mail.quotes import strip_quoted_text
from workbench.readers.mail.smime import SMIME_FILENAME, extract_signed_content

# `email.utils.getaddresses` rejects a whole list for one invalid entry, such as "Berg, Ada <a@b>".
_ADDRESS = re.compile(r'"[^"]*"|(?<![^\s<,;:(\[])([^\s<>,;:"()@\[]+@[^\s<>,;:"()\]]+)')
_IGNORED_TYPES = ("pkcs7-signature", "pgp-signature", "delivery-status", "rfc822-headers")


class _RawHeaderPolicy(email.policy.Compat32):
    """Compat32 is several times faster than the default policy, and accepts malformed headers."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        """Return `value` with its 8-bit bytes as surrogate escapes, not as a `Header` object."""
        return value


def parse_mail(data: bytes, keep_quoted: bool) -> Content:
    """Return the body, metadata and attachments of a message.

    Parameters
    ----------
    data
        A message in Internet format.
    keep_quoted
        Retain quoted replies and embedded header blocks.

    Returns
    -------
    Content

    Raises
    ------
    WorkbenchError
        If `data` has no headers, or the message is encrypted.
    """
    message = _parse_entity(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    if not message.keys():
        raise WorkbenchError("The file is corrupt, or not a mail: it has no headers.")
    charset = next(filter(None, message.get_charsets()), None)
    parts = list(_iter_parts(message, charset))
    subject = decode_encoded_words(decode_raw_header(message.get("subject", ""), charset))
    body = _join_texts(parts).strip()
    text = body if keep_quoted else strip_quoted_text(body, subject)
    return Content(
        [text],
        route="mail",
        title=subject or None,
        date=_parse_date_header(
            decode_raw_header(message.get("date") or message.get("sent", ""), charset)
        ),
        fields={name: _get_addresses(message, name, charset) for name in ("from", "to", "cc")},
        embedded_files=[part for part in parts if isinstance(part, EmbeddedFile)],
        quoted_character_count=len(" ".join(body.split())) - len(" ".join(text.split())),
    )


def _parse_entity(data: bytes) -> Message:
    return email.message_from_bytes(data, policy=_RawHeaderPolicy())


def _parse_date_header(value: str) -> datetime | None:
    try:
        # `parsedate_to_datetime` ignores the AM or PM of a mail client's display format.
        if not value.upper().endswith((" AM", " PM")):
            return convert_to_utc(parsedate_to_datetime(value))
    except ValueError, OverflowError:
        pass
    return parse_date(value)


def _iter_parts(part: Message, header_charset: str | None) -> Iterator[str | EmbeddedFile]:
    """Yield the body texts and the attachments of a MIME entity."""
    content_type = part.get_content_type()
    filename = decode_encoded_words(decode_raw_header(part.get_filename() or "", header_charset))
    is_attachment = part.get_content_disposition() == "attachment"
    payload = part.get_payload() if part.is_multipart() else []
    children = [child for child in payload if isinstance(child, Message)]
    is_smime = filename.lower() == SMIME_FILENAME or (
        content_type.endswith("pkcs7-mime") and not filename
    )
    if content_type.endswith(_IGNORED_TYPES):
        return
    if content_type == "multipart/encrypted":
        raise WorkbenchError("The mail is encrypted. Decrypt and save it in a mail program first.")
    if is_smime:
        signed_entity = _parse_entity(extract_signed_content(_get_payload(part)))
        yield from _iter_parts(signed_entity, header_charset)
    elif content_type == "message/rfc822" and children:
        data = children[0].as_bytes()
        # RFC 2046 forbids encoding a whole message, so the parser has not decoded it.
        if "base64" in part.get("content-transfer-encoding", "").lower() and not children[0]:
            data = base64.b64decode(data + b"==")
        yield EmbeddedFile(f"{(filename or 'message').removesuffix('.eml')}.eml", data)
    elif content_type == "multipart/alternative":
        yield from _select_alternative(
            [list(_iter_parts(child, header_charset)) for child in children]
        )
    elif part.is_multipart():
        for child in children:
            yield from _iter_parts(child, header_charset)
    elif content_type in ("text/plain", "text/html") and not is_attachment and not filename:
        text = decode_body(_get_payload(part), part.get_content_charset())
        yield parse_html(text, mark_quotes=True).text if content_type == "text/html" else text
    elif is_attachment or not _is_inline_resource(part):
        filename = filename or "attachment" + (mimetypes.guess_extension(content_type) or "")
        yield EmbeddedFile(filename, _get_attachment_data(part))


def _select_alternative(
    alternatives: list[list[str | EmbeddedFile]],
) -> Iterator[str | EmbeddedFile]:
    """Yield the text of one alternative, and the attachments of all."""
    texts = list(map(_join_texts, alternatives))
    # Plain text comes first and marks quotations best, but may only say "View this as HTML".
    word_counts = [len(text.replace(">", " ").split()) for text in texts]
    for text, word_count in zip(texts, word_counts, strict=True):
        if 1.5 * word_count >= max(word_counts):
            yield text
            break
    yield from (part for parts in alternatives for part in parts if isinstance(part, EmbeddedFile))


def _is_inline_resource(part: Message) -> bool:
    """Return whether `part` is an image or stylesheet that the HTML body references."""
    is_referenced = "content-id" in part or "content-location" in part
    return is_referenced and part.get_content_type().startswith(("image/", "text/css"))


def _join_texts(parts: list[str | EmbeddedFile]) -> str:
    return "\n\n".join(part for part in parts if isinstance(part, str))


def _get_payload(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _get_attachment_data(part: Message) -> bytes:
    """Return an attachment's bytes. Text is transcoded, or its declared charset would be lost."""
    data, charset = _get_payload(part), part.get_content_charset()
    is_text = part.get_content_type() in ("text/plain", "text/csv", "text/html")
    # Some clients label every attachment text/plain, so binary data is left as it is.
    if is_text and charset and not data.isascii() and b"\0" not in data:
        return decode_body(data, charset).encode("utf-8-sig")
    return data


def _get_addresses(message: Message, header_name: str, charset: str | None) -> list[str]:
    """Return the addresses in a header, or the display name of an entry that has none."""
    header = decode_raw_header(";".join(message.get_all(header_name, [])), charset)
    entries = []
    for entry in re.findall(r'(?:"[^"]*"|[^;])+', header):
        if not entry.lower().startswith("undisclosed"):
            addresses = [address.strip("'") for address in _ADDRESS.findall(entry) if address]
            entries += addresses or [decode_encoded_words(entry).strip(' "')]
    return list(dict.fromkeys(filter(None, entries)))
