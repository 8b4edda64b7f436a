"""Find each piece of a parsed page's text in its source.

The parser keeps no offsets, and it may move text, as it does out of a table. So an anchor that
holds the offset is written before each run of text. An anchor is text too, so it goes wherever
its run goes and leaves the tree as it was. From there, the run is aligned with the source.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

# Unicode keeps these code points for a program's internal use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
LITERALS = {"<": "\ufdd2", "&": "\ufdd3"}  # stand for a sign that must not be taken for markup

_ANCHOR = re.compile(f"{_OPEN}([0-9]{{1,12}}){_CLOSE}")
_BEFORE_TEXT = re.compile(r"(?:\A|>)[ \t\r\n\f]*+(?=[^<]|<[^A-Za-z/!?])")
_WRITTEN = re.compile(r"(&#?\w{1,32};?)|(\r\n?)|[^&\r\0<]+|.", re.DOTALL | re.ASCII)


class Run(NamedTuple):
    """Text as it is shown, and where it starts in the source, if it stands there."""

    text: str
    start: int | None = None
    keeps_lines: bool = False  # If this is false, each run of white space shows as one space.


class Piece(NamedTuple):
    """Text as it is shown, and its span in the source."""

    text: str
    start: int
    end: int


def anchor(offset: int) -> str:
    return f"{_OPEN}{offset}{_CLOSE}"


def with_anchors(html: str, offset: int = 0) -> str:
    """Write an anchor before each run of text. `offset` is where this HTML starts in the source."""
    return _BEFORE_TEXT.sub(lambda found: found[0] + anchor(offset + found.end()), html)


def runs_of(text: str) -> list[Run]:
    """Cut the text of a parsed node at its anchors."""
    for sign, stand_in in LITERALS.items():
        text = text.replace(stand_in, sign)
    first, *rest = _ANCHOR.split(text)
    runs = [Run(first)] if first else []
    runs += [Run(rest[at + 1], int(rest[at])) for at in range(0, len(rest), 2) if rest[at + 1]]
    return runs


def without_anchors(text: str) -> str:
    return _ANCHOR.sub("", text)


def aligned(text: str, source: str, start: int) -> Iterator[Piece]:
    """Cut a run into pieces that the source has letter for letter, and signs such as "&amp;"."""
    if "&" not in text and source.startswith(text, start):
        yield Piece(text, start, start + len(text))
        return
    done = 0
    while done < len(text) and (found := _WRITTEN.match(source, start, start + len(text) + 40)):
        written, reference, line_end = found[0], found[1], found[2]
        shown = written
        if reference or line_end:
            shown = unescape(written) if reference else "\n"
        is_as_written = shown == written or text.startswith(written, done)
        if is_as_written or not text.startswith(shown, done):
            shown = written = written[: len(text) - done]
        if text.startswith(shown, done):
            yield Piece(shown, start, start + len(written))
            done += len(shown)
        elif written != "\0":  # The parser drops NUL characters.
            break
        start += len(written)
    if done < len(text):
        start = min(start, len(source))
        yield Piece(text[done:], start, start)
