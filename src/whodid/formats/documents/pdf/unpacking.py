"""Refusing a PDF whose pages would exhaust the memory, before PDFium unpacks them.

PDFium has no limits that a caller can set, so the file's streams are measured here first.
"""

import re
import zlib
from base64 import a85decode
from collections.abc import Iterator
from typing import IO

from whodid.core import limits
from whodid.core.errors import Place

_CHUNK = 1 << 20
_LONGEST_DICTIONARY = 2048
_STREAM_START = re.compile(rb"stream\r?\n")
# Images and attached files are never unpacked, since only text is read.
_UNREAD = re.compile(rb"/(?:Subtype\s*/Image|Type\s*/EmbeddedFile)\b")
_NOT_A_PAGE = re.compile(rb"/(?:Length1|Type\s*/(?:ObjStm|XRef)|Subtype\s*/(?!Form))")
_FILTER = re.compile(rb"/(FlateDecode|ASCII85Decode)")
_SHOWN_STRING = re.compile(rb"(?:\([^()]*+\)|<[0-9A-Fa-f]++>)(?=\s*+(?:Tj|'|[-\d. ]*+[(<\]]))")
_BYTES_PER_CHARACTER = 6  # at most, as in "<0041>"


def check_streams(file: IO[bytes], name: str) -> None:
    """Raise an error if a stream unpacks past the limit, or shows too much text for one page."""
    most_shown = _BYTES_PER_CHARACTER * limits.LONGEST_PDF_PAGE
    for dictionary, packed in _streams(file):
        content = _unpacked(packed, _FILTER.findall(dictionary)[:4])
        if len(content) > limits.LARGEST_PDF_STREAM:
            limit = f"{limits.LARGEST_PDF_STREAM:,} bytes"
            raise _too_large(f"a page or font of this PDF unpacks past the limit of {limit}", name)
        if len(content) > most_shown and not _NOT_A_PAGE.search(dictionary):
            shown = 0
            for string in _SHOWN_STRING.finditer(content):
                if (shown := shown + len(string[0])) > most_shown:
                    raise too_much_text(name)


def too_much_text(name: str, page: int | None = None) -> limits.LimitError:
    limit = f"{limits.LONGEST_PDF_PAGE:,} characters"
    return _too_large(f"a page of this PDF passes the limit of {limit}", name, page)


def _too_large(cause: str, name: str, page: int | None = None) -> limits.LimitError:
    remedy = "Print the pages that you need to a new PDF"
    return limits.LimitError(cause, remedy, Place(name, page=page))


def _streams(file: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Yield the dictionary and the bytes of each stream that PDFium may unpack."""
    file.seek(0)
    buffer, at = bytearray(), 0
    while True:
        found = _STREAM_START.search(buffer, at)
        if not found:
            del buffer[: max(at, len(buffer) - _LONGEST_DICTIONARY)]
            at, length = 0, len(buffer)
            buffer += file.read(_CHUNK)
            if len(buffer) == length:
                return
            continue
        before = buffer[max(at, found.start() - _LONGEST_DICTIONARY) : found.start()]
        dictionary, at = bytes(before.rpartition(b" obj")[2]), found.end()
        if dictionary.rstrip().endswith(b">>") and not _UNREAD.search(dictionary):
            end = _read_to_end_of_stream(file, buffer, at)
            yield dictionary, bytes(buffer[at:end])
            at = end


def _read_to_end_of_stream(file: IO[bytes], buffer: bytearray, start: int) -> int:
    """Extend the buffer until it holds the end of a stream, and return where that is."""
    searched = start
    while (end := buffer.find(b"endstream", searched)) < 0:
        searched = max(start, len(buffer) - len(b"endstream"))
        if len(buffer) - start > limits.LARGEST_PDF_STREAM or not (more := file.read(_CHUNK)):
            return len(buffer)
        buffer += more
    return end


def _unpacked(content: bytes, filters: list[bytes]) -> bytes:
    """Undo a stream's filters, stopping just past the limit. What cannot be undone is empty."""
    most = limits.LARGEST_PDF_STREAM
    try:
        for name in filters:
            if len(content) > most:
                break
            if name == b"FlateDecode":
                content = zlib.decompressobj().decompress(content, most + 1)
            elif len(content) < 5000:
                return b""  # Decoding ASCII85 is slow, and an ordinary page is this small.
            else:
                content = a85decode(content.strip(), adobe=True)
    except (ValueError, zlib.error):
        return b""
    return content
