"""Escaping control characters in users' text, which a terminal would obey."""

import codecs
import io
import re
from typing import Any, TextIO

# These are the control characters other than tab and line feed, and the characters that reorder the
# text after them.
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class _Escaping(io.RawIOBase):
    """An escaping stream below the text layer, so that binary formats are covered too."""

    def __init__(self, terminal: TextIO) -> None:
        self._terminal = terminal
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        text = self._decoder.decode(bytes(data))
        # They are written as JSON escapes, so JSON Lines on the screen keep their meaning.
        self._terminal.write(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text))
        return len(data)


def escaping(stream: TextIO) -> TextIO:
    """Wrap a terminal so that it escapes control characters. Other streams are unchanged."""
    if not stream.isatty():
        return stream
    escaped: Any = _Escaping(stream)
    return io.TextIOWrapper(escaped, "utf-8", newline="\n", write_through=True)
