"""Recognize mail, and cut a file into its messages."""

import codecs
import re
from collections.abc import Iterator
from itertools import pairwise

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input
from whodid.formats.documents.passages import Part

# A message in a mailbox opens with its sender and a time. If those are written in an unusual way,
# the line may be prose, unless a field of the header comes next.
_USUAL_FROM_LINE = rb"From \S[^\n]{0,200}? [A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d "
_FROM_LINE = rb"From \S[^\n]{0,200}?\d:\d\d[^\n]{0,80}\n"
_NEXT_MESSAGE = re.compile(rb"\n(?=%s|%s[!-9;-~]+:)" % (_USUAL_FROM_LINE, _FROM_LINE))
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_BYTES_AT_A_TIME = 1 << 20
_FIELD = rb"([!-9;-~]+):.*\n(?:[ \t].*\n)*"
_HEADER = re.compile(rb"(%s)?((?:%s)+)" % (_FROM_LINE, _FIELD))
_PROGRAMS_FIELDS = {
    b"message-id",
    b"mime-version",
    b"return-path",
    b"dkim-signature",
    b"x-mailer",
    b"content-transfer-encoding",
}


def is_mail(file: Input) -> bool:
    """Return whether a file starts with a header that a program wrote, rather than a memo's."""
    if not (header := _HEADER.match(file.head.removeprefix(codecs.BOM_UTF8))):
        return False
    names = {name.lower() for name in re.findall(_FIELD, header[2])}
    return len(names) > 1 and bool(header[1] or names & _PROGRAMS_FIELDS)


def read_mail(file: Input) -> Iterator[Part]:
    from whodid.formats.documents.mail.messages import Source, read_source  # slow to import

    if file.head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"From "):
        if b"\r" in file.head and b"\n" not in file.head:
            cause = "this mailbox ends its lines with a bare carriage return, as Mac OS 9 did"
            raise WhodidError(cause, "Convert its line endings", Place(file.name))
        for number, (data, line) in enumerate(_messages(file), 1):
            yield from read_source(Source(data, line, file), f"{file.name}:{number}")
    else:
        yield from read_source(Source(*_single_message(file), file), None)


def _single_message(file: Input) -> tuple[bytes, int]:
    """Return the bytes of a file's one message, and the line on which they start."""
    with file.binary() as stream:
        data = stream.read(limits.LARGEST_MESSAGE + 1)
    _check_size(len(data), Place(file.name))
    if b"\0" in data[:4]:  # UTF-16, as Notepad may save it again
        data, file.encoding = file.text().encode(), "utf-8"
    message = data.removeprefix(codecs.BOM_UTF8).lstrip()
    return message, 1 + data.count(b"\n", 0, len(data) - len(message))


def _messages(file: Input) -> Iterator[tuple[bytes, int]]:
    """Split a mailbox at the "From " lines between its messages, holding one at a time."""
    buffer, line, searched = bytearray(), 1, 0
    with file.binary() as stream:
        while True:
            buffer += (block := stream.read(_BYTES_AT_A_TIME) + stream.readline(_BYTES_AT_A_TIME))
            starts = [found.start() + 1 for found in _NEXT_MESSAGE.finditer(buffer, searched)]
            cuts = [0, *starts] if block else [0, len(buffer)]
            for start, end in pairwise(cuts):
                entry = bytes(buffer[start:end])
                if message := entry.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")[2]:
                    first = line + entry.count(b"\n", 0, len(entry) - len(message))
                    yield _ESCAPED_FROM.sub(rb"\n\1", message), first
                line += entry.count(b"\n")
            if not block:
                return
            del buffer[: cuts[-1]]
            searched = max(0, len(buffer) - 1)
            _check_size(len(buffer), Place(file.name, line))


def _check_size(size: int, place: Place) -> None:
    if size > limits.LARGEST_MESSAGE:
        cause = f"this message passes the limit of {limits.LARGEST_MESSAGE:,} bytes"
        raise limits.LimitError(cause, "Save its attachments as files", place)
