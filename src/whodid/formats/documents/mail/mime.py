"""The structure of a message: its header, its body and its attachments."""

import email
import mimetypes
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any

from whodid.core import limits

_WEEKDAY_OR_AT = re.compile(r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w*,? |\bat ")
_BODY_TYPES = ("text/plain", "text/html")
_MOST_PARTS = 5 * limits.MOST_ATTACHMENTS  # Parts include bodies and their pictures.
_DEEPEST_PART = 3 * limits.DEEPEST_ATTACHMENT  # An attached message adds about three levels.


class MimePart(Message):
    """A message or a part of one. It stops the parser as soon as the parts pass a limit."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[MimePart] = []
        self.written = ""  # This is the body before it is decoded.
        self._level = 0
        self._counter = count(1)  # This counts all the parts in the message.

    def attach(self, payload: Any) -> None:
        payload._level, payload._counter = self._level + 1, self._counter
        if payload._level > _DEEPEST_PART:
            cause = f"attachments are nested past the limit of {limits.DEEPEST_ATTACHMENT} levels"
            raise limits.LimitError(cause, "Save them as files")
        if next(self._counter) > _MOST_PARTS:
            cause = f"a message here passes the limit of {limits.MOST_ATTACHMENTS:,} attachments"
            raise limits.LimitError(cause, "Save them as files")
        self.parts.append(payload)
        super().attach(payload)

    def set_payload(self, payload: Any, charset: Any = None) -> None:
        self.written = payload if isinstance(payload, str) else ""
        super().set_payload(payload, charset)


def parse_message(data: bytes) -> MimePart:
    return email.message_from_bytes(data, MimePart)


def enclosed_message(part: MimePart) -> MimePart:
    """Return the message that is attached as `part`. Some programs encode it, against the rules."""
    message = part.parts[0]
    if header(part, "content-transfer-encoding").lower() == "base64" and not message.keys():
        message["Content-Transfer-Encoding"] = "base64"
        return parse_message(content(message))
    return message


def content(part: MimePart) -> bytes:
    """Return a part's bytes, without their encoding for transfer."""
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def header(message: MimePart, name: str) -> str:
    """Return a field of the header, on one line and with its encoded words decoded."""
    values = (value for key, value in message.raw_items() if key.lower() == name)
    return decoded(str(next(values, "")))


def decoded(text: str) -> str:
    text = " ".join(text.split())
    if "=?" in text or not text.isascii():
        text = str(HeaderRegistry()("subject", text[:2000]))
    return text


def iso_date(text: str) -> str | None:
    """Convert a date as a header writes it, or as a forwarded message shows it, to ISO 8601."""
    # The standard parser would misread a time with AM or PM.
    if not re.search(r"\d\s?[AP]M\b", text, re.IGNORECASE):
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(text).isoformat()
    day = " ".join(_WEEKDAY_OR_AT.sub("", text).replace(",", " ").split()[:3])
    for pattern in ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y"):
        with suppress(ValueError):
            return datetime.strptime(day, pattern).date().isoformat()
    return day[:10] if re.match(r"\d{4}-\d\d-\d\d", day) else None


@dataclass
class Contents:
    """A message's parts. `plain` and `html` each list the pieces of one copy of the body."""

    plain: list[MimePart] = field(default_factory=list)
    html: list[MimePart] = field(default_factory=list)
    attachments: list[MimePart] = field(default_factory=list)


def contents(message: MimePart) -> Contents:
    kind = message.get_content_type()
    if message.get_content_maintype() != "multipart" or not message.parts:
        is_attached = message.get_content_disposition() == "attachment" or message.get_filename()
        if kind in _BODY_TYPES and not is_attached:
            return Contents([message], [message])
        return Contents(attachments=[message])
    parts = [contents(part) for part in message.parts]
    attachments = [attachment for part in parts for attachment in part.attachments]
    if kind == "multipart/alternative":  # Its copies run from the plainest to the richest.
        copies = [part for part in parts if part.plain] or [Contents()]
        named = [attachment for attachment in attachments if attachment.get_filename()]
        return Contents(copies[0].plain, copies[-1].html, named)
    if kind == "multipart/related" and parts and parts[0].plain:  # a body, and what it displays
        documents = [part for part in attachments if part.get_content_maintype() == "application"]
        return Contents(parts[0].plain, parts[0].html, documents)
    plain = [piece for part in parts for piece in part.plain]
    return Contents(plain, [piece for part in parts for piece in part.html], attachments)


def attachment_name(part: MimePart, number: int) -> str:
    """Return the name that an attachment was sent under, or make one that tells its type."""
    name = re.split(r"[/\\]", decoded(part.get_filename() or ""))[-1] or f"attachment-{number}"
    if "." in name or part.get_content_type() == "application/octet-stream":
        return name
    return name + (mimetypes.guess_extension(part.get_content_type()) or "")
