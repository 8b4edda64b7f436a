"""Read a message or a mailbox. Each message is a document, and so is each attachment."""

import codecs
import re
from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import NamedTuple

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input
from whodid.formats.documents.charsets import declared_codec
from whodid.formats.documents.mail import mime
from whodid.formats.documents.mail.lines import Line, html_lines, paragraphs, plain_lines
from whodid.formats.documents.mail.mime import MimePart
from whodid.formats.documents.mail.replies import is_reply, sections
from whodid.formats.documents.passages import Attachment, Document, Part
from whodid.runtime.omissions import Omissions

# A message in a mailbox opens with its sender and a time. If those are written in an unusual way,
# the line may be prose, unless a field of the header comes next.
_USUAL_FROM_LINE = rb"From \S[^\n]{0,200}? [A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d "
_FROM_LINE = rb"From \S[^\n]{0,200}?\d:\d\d[^\n]{0,80}\n"
_NEXT_MESSAGE = re.compile(rb"\n(?=%s|%s[!-9;-~]+:)" % (_USUAL_FROM_LINE, _FROM_LINE))
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_BYTES_AT_A_TIME = 1 << 20
_FIELD = rb"([!-9;-~]+):.*\n(?:[ \t].*\n)*"
_HEADER = re.compile(rb"(%s)?((?:%s)+)" % (_FROM_LINE, _FIELD))
_PROGRAMS_FIELDS = {b"message-id", b"mime-version", b"received", b"content-transfer-encoding"}
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_NOT_DOCUMENTS = re.compile(
    r"^(?:image|audio|video)/|signature|pgp|vcard|calendar|/ics|status|headers"
)
_STRIKES = re.compile(rb"<(?:s|strike|del)[\s>]|line-through", re.IGNORECASE)
_POINTS_TO_HTML = re.compile(r"\bHTML\b|\bbrowser\b", re.IGNORECASE)
_LONGEST_STUB = 500  # characters of a plain copy that may only stand in for the HTML


class _Source(NamedTuple):
    """The bytes of one message, and the line of the file on which they start."""

    data: bytes
    line: int
    file: Input


def is_mail(file: Input) -> bool:
    """Tell whether a file starts with a header that a program wrote, rather than a memo's."""
    if not (header := _HEADER.match(file.head.removeprefix(codecs.BOM_UTF8))):
        return False
    names = {name.lower() for name in re.findall(_FIELD, header[2])}
    return len(names) > 1 and bool(header[1] or names & _PROGRAMS_FIELDS)


def read_mail(file: Input) -> Iterator[Part]:
    start = file.head.removeprefix(codecs.BOM_UTF8).lstrip()
    if start.startswith(b"From "):
        for number, source in enumerate(_mailbox(file), 1):
            yield from _read_source(source, f"{file.name}:{number}")
        return
    with file.binary() as stream:
        data = stream.read(limits.LARGEST_MESSAGE + 1)
    _check_size(len(data), Place(file.name))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as Notepad saves it again
        data = file.text().encode()
    message = data.removeprefix(codecs.BOM_UTF8).lstrip()
    line = 1 + data.count(b"\n", 0, len(data) - len(message))
    yield from _read_source(_Source(message, line, file), None)


def _mailbox(file: Input) -> Iterator[_Source]:
    """Split a mailbox at the "From " lines between its messages, holding one at a time."""
    held, line, searched = bytearray(), 1, 0
    with file.binary() as stream:
        while True:
            held += (block := stream.read(_BYTES_AT_A_TIME) + stream.readline(_BYTES_AT_A_TIME))
            starts = [found.start() + 1 for found in _NEXT_MESSAGE.finditer(held, searched)]
            cuts = [0, *starts] if block else [0, len(held)]
            for start, end in pairwise(cuts):
                entry = bytes(held[start:end])
                if message := entry.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")[2]:
                    first = line + entry.count(b"\n", 0, len(entry) - len(message))
                    yield _Source(_ESCAPED_FROM.sub(rb"\n\1", message), first, file)
                line += entry.count(b"\n")
            if not block:
                return
            del held[: cuts[-1]]
            searched = max(0, len(held) - 1)
            _check_size(len(held), Place(file.name, line))


def _check_size(size: int, place: Place) -> None:
    if size > limits.LARGEST_MESSAGE:
        cause = f"this message passes the limit of {limits.LARGEST_MESSAGE:,} bytes"
        raise limits.LimitError(cause, "Save its attachments as files", place)


def _read_source(source: _Source, name: str | None) -> Iterator[Part]:
    place = Place(source.file.name, source.line)
    try:
        yield from _read_message(mime.parse_message(source.data), name, source)
    except limits.LimitError as error:
        raise limits.LimitError(error.cause, error.remedy, place) from None
    except WhodidError as error:
        yield WhodidError(error.cause, error.remedy, place)


def _read_message(message: MimePart, name: str | None, source: _Source) -> Iterator[Part]:
    file = source.file
    if message.get_content_type() in _ENCRYPTED:
        raise WhodidError(
            "this message is encrypted", "Save a decrypted copy from your mail program"
        )
    if message.get_content_maintype() == "multipart" and not message.parts:
        raise WhodidError("the parts of this message are missing", "Save it again, whole")
    header = {field: mime.header(message, field) for field in ("date", "from", "subject")}
    document, contents = _document(name, header), mime.contents(message)
    body = _body(contents, source, is_reply(header["subject"]))
    own, *forwards = sections(body, header["subject"], file.omissions)
    yield document
    yield from paragraphs(own.lines)
    enclosed = []
    for part, part_name in _named(contents.attachments):
        if _NOT_DOCUMENTS.search(part.get_content_type()):
            file.leave_out("attachments that cannot be read")
        elif part.parts:
            enclosed.append((mime.enclosed_message(part), part_name))
        else:
            data = mime.content(part)
            yield Attachment(part_name, data, declared_codec(part.get_content_charset(), data))
    for number, forward in enumerate(forwards, 1):
        yield _document(f"{name or file.name}/forwarded-{number}", forward.header or {})
        yield from paragraphs(forward.lines)
    for inner, part_name in enclosed:
        yield from _read_message(inner, f"{name or file.name}/{part_name}", source)


def _document(name: str | None, header: dict[str, str]) -> Document:
    fields = {
        "date": mime.iso_date(header.get("date", "")),
        "from": header.get("from"),
        "subject": header.get("subject"),
    }
    return Document(name, {field: value for field, value in fields.items() if value})


def _named(attachments: list[MimePart]) -> Iterator[tuple[MimePart, str]]:
    """Give each attachment a name that no other in its message has."""
    taken: set[str] = set()
    for number, part in enumerate(attachments, 1):
        name = mime.attachment_name(part, number)
        yield part, f"{number}-{name}" if name in taken else name
        taken.add(name)


def _body(contents: mime.Contents, source: _Source, replies: bool) -> list[Line]:
    """Read the plain copy, unless it only stands in for the HTML or hides what that strikes out."""
    plain_omissions, html_omissions = Omissions(), Omissions()
    lines = _lines(contents.plain, source, plain_omissions, replies)
    omissions = plain_omissions
    if contents.html != contents.plain:
        text = " ".join(line.text for line in lines if not line.quote_level)
        has_strikes = any(_STRIKES.search(mime.content(part)) for part in contents.html)
        if has_strikes or len(text) < _LONGEST_STUB:
            richer = _lines(contents.html, source, html_omissions, replies)
            length = sum(len(line.text) for line in richer if not line.quote_level)
            is_stub = length > 2 * len(text.strip()) or _POINTS_TO_HTML.search(text)
            if length and (has_strikes or is_stub):
                lines, omissions = richer, html_omissions
    omissions.move_to(source.file.omissions)
    return lines


def _lines(
    parts: list[MimePart], source: _Source, left_out: Omissions, replies: bool
) -> list[Line]:
    lines: list[Line] = []
    for part in parts:
        text, numbers = _text(part, source.file), _line_numbers(part, source)
        if part.get_content_subtype() == "html":
            lines += html_lines(text, next(numbers), left_out, is_reply=replies)
        else:
            is_flowed = str(part.get_param("format")).lower() == "flowed"
            deletes_space = str(part.get_param("delsp")).lower() == "yes"
            lines += plain_lines(
                f"{text}\n", numbers, is_flowed=is_flowed, deletes_space=deletes_space
            )
    return lines


def _line_numbers(part: MimePart, source: _Source) -> Iterator[int]:
    """Yield the line of the file on which each line of a part starts, once it is decoded."""
    opening = part.written[:200].encode("ascii", "surrogateescape")
    blank_line = b"\n\r\n" if b"\n\r\n" + opening in source.data else b"\n\n"
    start = source.data.find(blank_line + opening) + len(blank_line)
    number = source.line + source.data.count(b"\n", 0, start)
    encoding = mime.header(part, "content-transfer-encoding").lower()
    if encoding != "base64":
        yield number
        for line in part.written.split("\n")[:-1]:
            number += 1
            if encoding != "quoted-printable" or not line.rstrip().endswith("="):
                yield number
    yield from repeat(number)


def _text(part: MimePart, file: Input) -> str:
    data = mime.content(part)
    if codec := file.encoding or declared_codec(part.get_content_charset(), data):
        text = data.decode(codec, "replace")
        file.leave_out("letters that their message's encoding lacks", text.count("\ufffd"))
        return text
    return Input(file.name, data=data).text()
