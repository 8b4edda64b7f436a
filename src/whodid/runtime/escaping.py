"""Showing users' text on a terminal, which would obey its control characters."""

import codecs
import io
import re
from typing import Any, TextIO

# All but tab and line feed, and those that reorder the text after them.
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class _Escaping(io.RawIOBase):
    """Below the text layer, so that a binary format is covered too."""

    def __init__(self, terminal: TextIO) -> None:
        self._terminal = terminal
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        text = self._decoder.decode(bytes(data))
        # As JSON spells them, so that JSON Lines on the screen still mean the same.
        self._terminal.write(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text))
        return len(data)


def escaping(stream: TextIO) -> TextIO:
    """A file or a pipe comes back as it is."""
    if not stream.isatty():
        return stream
    escaped: Any = _Escaping(stream)
    return io.TextIOWrapper(escaped, "utf-8", newline="\n", write_through=True)
