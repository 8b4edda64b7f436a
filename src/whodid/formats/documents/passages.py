"""What a reader of documents yields: passages of plain text that know their places.

A reader is a function from an `Input` to a stream of parts, most of which are passages:

    def read_notes(file: Input) -> Iterator[Part]:
        for number, line in file.lines():
            if line.startswith("%"):
                file.leave_out("comments")
            else:
                yield Passage(line, line=number)

docs/contributing.md says how to register one.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from operator import itemgetter
from typing import Any, NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence, Span
from whodid.text.sentences import split_text

_SPACE = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\n\f]")
_LINE_END = re.compile(r"\r\n?|\n")


class _Run(NamedTuple):
    """A run of a passage's text that begins at index `at` and is `start:end` in the source."""

    at: int
    start: int
    end: int
    is_verbatim: bool


class _Mark(NamedTuple):
    """The line and page of a passage's text from index `at` onwards."""

    at: int
    line: int | None
    page: int | None


class Passage:
    """A paragraph, heading, list item or cell. No sentence runs from one passage to the next.

    `line` and `page` say where it begins, counted from 1. `depth` is 0 outside lists, 1 for an
    item of a list, and 2 for an item of a list within that. A line break in the text is read as
    in a text file, where it may end a sentence, so a reader joins wrapped lines with a space.
    """

    def __init__(
        self, text: str = "", *, line: int | None = None, page: int | None = None, depth: int = 0
    ) -> None:
        self.depth = depth
        self._pieces: list[str] = []
        self._length = 0
        self._runs: list[_Run] = []
        self._marks = [_Mark(0, line, page)]
        self.add(text)

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"Passage({self.text!r}, line={self.line}, page={self.page}, depth={self.depth})"

    @property
    def text(self) -> str:
        self._pieces = ["".join(self._pieces)] if self._pieces else []
        return self._pieces[0] if self._pieces else ""

    @property
    def line(self) -> int | None:
        return self._mark_at(0).line

    @property
    def page(self) -> int | None:
        return self._mark_at(0).page

    def add(self, text: str, start: int | None = None, end: int | None = None) -> None:
        """Append text. Give `start`, its offset in the source, for all of a file or for none.

        Give `end` too if the source writes it in another way, as "&amp;" writes "&".
        """
        if not text:
            return
        if start is not None:
            run = _Run(self._length, start, start + len(text) if end is None else end, end is None)
            last = self._runs[-1] if self._runs else None
            if last and last.is_verbatim and run.is_verbatim and last.end == start:
                self._runs[-1] = last._replace(end=run.end)
            else:
                self._runs.append(run)
        self._pieces.append(text)
        self._length += len(text)

    def add_collapsed(self, text: str, start: int | None = None) -> None:
        """Append text as a browser shows it, with one space for each run of white space."""
        reached = 0
        for space in (*_SPACE.finditer(text), None):
            piece = text[reached : space.start()] + " " if space else text[reached:]
            if not self._pieces or self._pieces[-1][-1].isspace():
                reached += piece.startswith(" ")
                piece = piece.removeprefix(" ")
            self.add(piece, None if start is None else start + reached)
            reached = space.end() if space else reached

    def add_lines(self, text: str) -> None:
        """Append text whose line breaks are in the file too, counting a new line at each."""
        for line in re.split(r"(?<=\n)|(?<=\r)(?!\n)", text):
            self.add(line)
            if line.endswith(("\n", "\r")) and (number := self._marks[-1].line):
                self.move_to(line=number + 1)

    def move_to(self, *, line: int | None = None, page: int | None = None) -> None:
        """Say that the text which is added next stands on another line or page."""
        last = self._marks[-1]
        self._marks.append(_Mark(self._length, line or last.line, page or last.page))

    def truncate(self, length: int) -> None:
        """Remove everything after the first `length` characters."""
        while self._length > length:
            piece = self._pieces.pop()
            self._length -= len(piece)
            if self._length < length:
                self.add(piece[: length - self._length])
        while self._runs and self._runs[-1].at >= length:
            self._runs.pop()
        if self._runs and (last := self._runs[-1]).is_verbatim:
            self._runs[-1] = last._replace(end=last.start + length - last.at)
        while self._marks[-1].at > length:
            self._marks.pop()

    def shift(self, distance: int) -> None:
        """Add `distance` to the offsets of a passage that was read from a slice of the source."""
        self._runs = [
            run._replace(start=run.start + distance, end=run.end + distance) for run in self._runs
        ]

    def mark_lines(self, line_starts: list[int]) -> None:
        """Compute the passage's line numbers, given the offset at which each line starts."""
        marks = []
        for run in self._runs:
            line = bisect_right(line_starts, run.start)
            marks.append(_Mark(run.at, line, None))
            while run.is_verbatim and line < len(line_starts) and line_starts[line] < run.end:
                marks.append(_Mark(run.at + line_starts[line] - run.start, line + 1, None))
                line += 1
        self._marks = marks or self._marks

    def sentences(
        self, file: str, start: int = 0, abbreviations: frozenset[str] = frozenset()
    ) -> Iterator[Sentence]:
        """Split the passage into sentences. Without source offsets, offsets count from `start`."""
        for sentence in split_text(self.text, abbreviations=abbreviations):
            seen, first = sentence.offsets or (), sentence.start or 0
            if self._runs:
                offsets = tuple(map(self._in_source, seen))
            else:
                offsets = tuple((start + left, start + right) for left, right in seen)
            distance = offsets[0][0] - first
            is_verbatim = offsets == tuple((a + distance, b + distance) for a, b in seen)
            mark = self._mark_at(first)
            yield replace(
                sentence,
                start=offsets[0][0],
                offsets=offsets,
                _shown=None if is_verbatim else tuple((a - first, b - first) for a, b in seen),
                place=Place(file, mark.line, mark.page),
                _keeps_place=True,
                with_lead_in=None,  # Its offsets would be the passage's, so parts.py adds it later.
            )

    def _mark_at(self, at: int) -> _Mark:
        return self._marks[max(0, bisect_right(self._marks, at, key=itemgetter(0)) - 1)]

    def _in_source(self, word: Span) -> Span:
        first, last = (
            self._runs[max(0, bisect_right(self._runs, at, key=itemgetter(0)) - 1)]
            for at in (word[0], word[1] - 1)
        )
        return (
            first.start + word[0] - first.at if first.is_verbatim else first.start,
            last.start + word[1] - last.at if last.is_verbatim else last.end,
        )


class Document(NamedTuple):
    """The start of a document, such as a message in a mailbox. The parts after it belong to it.

    Each of its sentences gets the `extra` fields, such as `date`, whose values must suit JSON.
    Without an `id`, the document is named as its file is.
    """

    id: str | None = None
    extra: Mapping[str, Any] | None = None


class Attachment(NamedTuple):
    """A file within a document. It is read as a document of its own, or counted as left out."""

    name: str
    data: bytes
    encoding: str | None = None  # as the enclosing document declares it


# A reader yields an error for a damaged part that it can read past, such as one message of many.
# That follows `on_error`, like any bad record. An error that it raises ends the file.
Part = Passage | Document | Attachment | WhodidError


def with_lines(passages: Iterable[Passage], source: str) -> Iterator[Passage]:
    """Give each passage the lines on which its offsets fall in the source."""
    line_starts = [0, *(found.end() for found in _LINE_END.finditer(source))]
    for passage in passages:
        passage.mark_lines(line_starts)
        yield passage
