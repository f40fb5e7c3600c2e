"""Removal of quoted replies and embedded header blocks from a mail body."""

import re

_FORWARD_MARKER = re.compile(
    r"[-_ ]*(?:begin forwarded message:|forwarded (?:message|by\b.*)|weitergeleitete nachricht"
    r"|anfang der weitergeleiteten nachricht:|message transféré|début du message \w+ ?:"
    r"|(?:inicio del )?mensaje reenviado:?"
    r"|[\d/: ]*[AP]M -----)[-_ ]*",  # The wrapped end of Lotus Notes' "Forwarded by ... on".
    re.IGNORECASE,
)
_ORIGINAL_MARKER = re.compile(
    r"[-_]{2,} ?(?:original message|reply message|ursprüngliche nachricht|message d'origine"
    r"|mensaje original) ?[-_]{2,}",
    re.IGNORECASE,
)
_HEADER_LINE = re.compile(
    r"\*?(from|sent|date|to|cc|bcc|subject|reply-to|importance|attachments|organization"
    r"|von|gesendet|datum|an|kopie|betreff|de|envoyé|à|pour|objet|sujet"
    r"|enviado(?: el)?|fecha|para|asunto)\s?:\*?(?:\s|$)(.*)",
    re.IGNORECASE,
)
_SUBJECT_HEADERS = {"subject", "betreff", "objet", "sujet", "asunto"}
# The two ends of an attribution line: "On 5 May, Bo wrote:".
_ATTRIBUTION_START = re.compile(r"(?:On|Am|Le|El) (?=.*\d).*(?:,|\d:\d)")
_ATTRIBUTION_END = re.compile(r".*\b(?:wrote|writes|schrieb .*|a écrit|escribió)\s?:")
# Lotus Notes has no "From:" line. The time follows the sender, after "on" or on the next line.
_NOTES_SENDER = re.compile(
    r"^.{1,100}(?: on |\n[ \t]*+)\d\d/\d\d/\d{2,4} \d\d:\d\d(?::\d\d)?(?: [AP]M)? *\n"
    r"(?:\s*+Please respond to.*\n)?(?=\s*+To:.*\n(?:.+\n){0,20}?\s*+cc:)",
    re.MULTILINE,
)
# Not anchored, because gateways and mailing lists prepend tags: "EXTERNAL: RE: ...".
_SUBJECT_PREFIX = re.compile(r"\b(?:(fwd?|wg|tr|rv)|(re|aw|sv))(?:\[\d+\])?\s*:", re.IGNORECASE)
# What mail clients write in plain text for an image, and after a linked address.
_PLACEHOLDER = re.compile(r"\[(?:cid:|image: )[^\[\]\n]*\]|(?<=\S) ?<(?:mailto|tel):[^<>\s]*>")
_SEPARATOR_OR_BLANK = re.compile(r"[-_]{5,}|")
#: Markers and header lines are no longer than this, so the rest of a line is not searched.
_MAX_MARKER_LENGTH = 300
_MAX_HEADER_LINE_COUNT = 60


def strip_quoted_text(body: str, subject: str) -> str:
    r"""Return `body` without quoted replies and header blocks. Forwarded text is retained.

    Parameters
    ----------
    body
        Plain text.
    subject
        Distinguishes a reply from a forward, which Outlook marks identically in the body.

    Returns
    -------
    str

    Examples
    --------
    >>> strip_quoted_text("Agreed.\n\nOn 5 May, Bo wrote:\n> Shall we?", "Re: Oslo")
    'Agreed.'
    """
    lines = _NOTES_SENDER.sub("From: \n", _PLACEHOLDER.sub("", body)).split("\n")
    output_lines: list[str] = []
    follows_forward_marker = False
    index = 0
    while index < len(lines):
        line = " ".join(lines[index][:_MAX_MARKER_LENGTH].split())
        header_end, embedded_subject = _match_header_block(lines, index)
        prefix = _SUBJECT_PREFIX.search(subject)
        is_forward, is_reply = map(bool, prefix.groups()) if prefix else (False, False)
        if _FORWARD_MARKER.fullmatch(line) or (is_forward and _ORIGINAL_MARKER.fullmatch(line)):
            follows_forward_marker = True
        elif _ORIGINAL_MARKER.fullmatch(line):
            break
        elif header_end > index:
            if is_reply and not follows_forward_marker:
                break
            follows_forward_marker, subject, index = False, embedded_subject, header_end - 1
            _remove_trailing_separators(output_lines)
            output_lines.append("")
        elif line.startswith(">"):
            if follows_forward_marker or is_forward:
                _remove_quote_level(lines, index)
                follows_forward_marker, subject, index = False, "", index - 1
            _remove_attribution(output_lines)
            output_lines.append("")
        elif is_reply and _ATTRIBUTION_START.match(line) and _starts_unmarked_quote(lines, index):
            break
        else:
            follows_forward_marker &= not line
            output_lines.append(lines[index])
        index += 1
    _remove_trailing_separators(output_lines)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(output_lines)).strip()


def _match_header_block(lines: list[str], start: int) -> tuple[int, str]:
    """Return the end index and subject of the header block at `start`, or `start` if none."""
    headers: dict[str, str] = {}
    end = start
    for index in range(start, min(start + _MAX_HEADER_LINE_COUNT, len(lines))):
        line = lines[index].strip()
        if (header := _HEADER_LINE.match(line)) and header[1].lower() not in headers:
            headers[header[1].lower()] = header[2]
            end = index + 1
        elif not headers:
            break
        elif line and (headers.keys() & _SUBJECT_HEADERS or not lines[index - 1].strip()):
            break  # Recipient lists wrap onto further lines, but the subject is the last header.
    subject = next((headers[name] for name in _SUBJECT_HEADERS if name in headers), None)
    # "From: Oslo", "To: Bergen" and "Date: 5 May" may be an itinerary.
    is_mail = subject is not None or "sent" in headers or "@" in headers.get("from", "")
    return (end, subject or "") if is_mail and len(headers) >= 2 else (start, "")


def _remove_quote_level(lines: list[str], start: int) -> None:
    """Remove one ``>`` from each line of the quotation at `start`, in place."""
    for index in range(start, len(lines)):
        if lines[index].strip() and not lines[index].lstrip().startswith(">"):
            return
        lines[index] = lines[index].lstrip()[1:].removeprefix(" ")


def _starts_unmarked_quote(lines: list[str], start: int) -> bool:
    """Return whether an attribution of one or two lines at `start` precedes text without ``>``."""
    return any(
        _ATTRIBUTION_END.fullmatch(" ".join(lines[start:end]).strip()[-_MAX_MARKER_LENGTH:])
        and not "".join(lines[end : start + 6]).lstrip().startswith(">")
        for end in (start + 1, start + 2)
    )


def _remove_trailing_separators(lines: list[str]) -> None:
    while lines and _SEPARATOR_OR_BLANK.fullmatch(lines[-1].strip()):
        lines.pop()


def _remove_attribution(lines: list[str]) -> None:
    """Remove a trailing attribution of one or two lines from `lines`, in place."""
    _remove_trailing_separators(lines)
    if lines and _ATTRIBUTION_END.fullmatch(lines[-1].strip()[-_MAX_MARKER_LENGTH:]):
        is_wrapped = not _ATTRIBUTION_START.match(lines.pop())
        previous_line = lines[-1].rstrip() if lines else ""
        if is_wrapped and _ATTRIBUTION_START.match(previous_line) and previous_line[-1] != ".":
            lines.pop()
