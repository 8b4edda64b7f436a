"""Read a message. It is a document, and so is each of its attachments."""

import re
from collections.abc import Iterator
from itertools import repeat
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

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_NOT_DOCUMENTS = re.compile(
    r"^(?:image|audio|video)/|signature|pgp|vcard|calendar|/ics|status|headers"
)
_STRIKES = re.compile(rb"<(?:s|strike|del)[\s>]|line-through", re.IGNORECASE)
_POINTS_TO_HTML = re.compile(r"\bHTML\b|\bbrowser\b", re.IGNORECASE)
_SPELT_OUT_LINK = re.compile(r"[(<\[]https?://")
_MANY_LINKS = 3
_LONGEST_STUB = 500  # characters of a plain copy that may only stand in for the HTML


class Source(NamedTuple):
    """The bytes of one message, and the line of the file on which they start."""

    data: bytes
    line: int
    file: Input


def read_source(source: Source, name: str | None) -> Iterator[Part]:
    """Read one message. If it is damaged, yield the error, so that the next can be read."""
    place = Place(source.file.name, source.line)
    try:
        yield from _read_message(mime.parse_message(source.data), name, source)
    except limits.LimitError as error:
        raise limits.LimitError(error.cause, error.remedy, place) from None
    except WhodidError as error:
        yield WhodidError(error.cause, error.remedy, place)


def _read_message(message: MimePart, name: str | None, source: Source) -> Iterator[Part]:
    file = source.file
    if message.get_content_type() in _ENCRYPTED:
        raise WhodidError(
            "this message is encrypted", "Save a decrypted copy from your mail program"
        )
    if message.get_content_maintype() == "multipart" and not message.parts:
        raise WhodidError("the parts of this message are missing", "Save it again, whole")
    header = {field: mime.header(message, field) for field in ("date", "from", "subject")}
    document, contents = _document(name, header), mime.contents(message)
    if contents.html and header["from"].lstrip('<"').startswith("Saved by"):  # a browser's .mht
        page, charset = mime.content(contents.html[0]), contents.html[0].get_content_charset()
        yield Attachment("page.html", page, declared_codec(charset, page))
        return
    body = _body(contents, source, is_reply(header["subject"]))
    sender_section, *forwards = sections(body, header["subject"], file.omissions)
    yield document
    yield from paragraphs(sender_section.lines)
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


def _body(contents: mime.Contents, source: Source, replies: bool) -> list[Line]:
    """Read the plain copy, unless it is a stub, is full of links or shows what is struck out."""
    plain_omissions, html_omissions = Omissions(), Omissions()
    lines = _lines(contents.plain, source, plain_omissions, replies)
    omissions = plain_omissions
    if contents.html != contents.plain:
        text = " ".join(line.text for line in lines if not line.quote_level)
        has_strikes = any(_STRIKES.search(mime.content(part)) for part in contents.html)
        spells_out_links = len(_SPELT_OUT_LINK.findall(text)) >= _MANY_LINKS
        if has_strikes or spells_out_links or len(text) < _LONGEST_STUB:
            richer = _lines(contents.html, source, html_omissions, replies)
            length = sum(len(line.text) for line in richer if not line.quote_level)
            is_stub = length > 2 * len(text.strip()) or _POINTS_TO_HTML.search(text)
            if length and (has_strikes or spells_out_links or is_stub):
                lines, omissions = richer, html_omissions
    omissions.move_to(source.file.omissions)
    return lines


def _lines(parts: list[MimePart], source: Source, left_out: Omissions, replies: bool) -> list[Line]:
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


def _line_numbers(part: MimePart, source: Source) -> Iterator[int]:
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
