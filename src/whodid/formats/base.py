"""What every reader and writer is handed, and what it hands back."""

import logging
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.runtime.files import check_text, checked_lines, raw_lines
from whodid.runtime.paths import FilePath, display_name

log = logging.getLogger(__name__)

Lines = Iterator[tuple[int, str]]


class Input:
    """A file's numbered lines, with their endings, and any amount of looking ahead.

    A pipe can be read only once, so what is seen of it ahead waits in a temporary file.
    """

    def __init__(self, path: FilePath, *, predicted_columns: bool = False) -> None:
        self.path = path
        self.name = display_name(path)
        self.predicted_columns = predicted_columns
        self.treebank: FilePath | None = None  # the CoNLL-U file with its words
        self.columns: tuple[str | None, str | None] = None, None  # of a table's text and ids
        self.is_one_of_many = False  # so that a row's number alone does not name it
        self._pipe: Lines | None = None
        self._spent = False
        if path == "-" or not Path(path).is_file():
            self._pipe = raw_lines(path)
            self._seen = SpooledTemporaryFile(  # noqa: SIM115
                1 << 20, "w+", encoding="utf-8", errors="surrogateescape", newline=""
            )
            weakref.finalize(self, self._seen.close)

    @property
    def is_pipe(self) -> bool:
        return self._pipe is not None

    def peek(self) -> Lines:
        """The lines from the first on. Abandon one peek before starting the next."""
        return self._lines(keep=True)

    def raw(self) -> Lines:
        """The lines from the first on, for records to check; of a pipe, for the last time."""
        return self._lines(keep=False)

    def lines(self) -> Lines:
        """The same, stopping at one that is not text."""
        return checked_lines(self.raw(), self.name)

    def _lines(self, *, keep: bool) -> Lines:
        if self._pipe is None:
            return raw_lines(self.path)
        if self._spent:
            raise WhodidError(
                "this can be read only once", "Save it to a file first", Place(self.name)
            )
        self._spent = not keep
        return self._replay(self._pipe, keep=keep)

    def _replay(self, pipe: Lines, *, keep: bool) -> Lines:
        self._seen.seek(0)
        yield from enumerate(iter(self._seen.readline, ""), 1)
        for number, line in pipe:
            if keep:
                self._seen.write(line)
            yield number, line


class Record(NamedTuple):
    """A stretch of a file that can be parsed, or rejected, by itself and in any process."""

    text: str
    place: Place
    parse: Callable[[str, Place], list[Sentence]]
    size: int  # in words, roughly
    is_plain: bool = False  # known to hold one sentence, and not an unchecked one

    @classmethod
    def of(cls, sentence: Sentence) -> "Record":
        """For a reader that has to go through its file in order."""
        assert sentence.place is not None
        text = sentence.text or " ".join(sentence.words)
        return cls(text, sentence.place, partial(_parsed, sentence), len(sentence.words) + 1)

    @classmethod
    def failing(cls, error: WhodidError, text: str, place: Place) -> "Record":
        return cls(text, place, partial(_fail, error), 0)

    def sentences(self) -> list[Sentence]:
        check_text(self.text, self.place)
        return self.parse(self.text, self.place)


def _parsed(sentence: Sentence, text: str, place: Place) -> list[Sentence]:
    return [sentence]


def _fail(error: WhodidError, text: str, place: Place) -> list[Sentence]:
    raise error


def too_many_lines(place: Place) -> WhodidError:
    return WhodidError(
        f"the sentence that starts here passes the limit of {limits.LONGEST_RECORD:,} lines",
        "Look for missing blank lines or brackets, or check `format`",
        place,
    )


class Reader(NamedTuple):
    """An opened file. Both are functions, since either may have to go through all of it."""

    records: Callable[[], Iterator[Record]]
    has_frames: Callable[[], bool]

    def sentences(self) -> Iterator[Sentence]:
        return (sentence for record in self.records() for sentence in record.sentences())

    def rewritten(self, rewrite: Callable[[Iterator[Sentence]], Iterable[Sentence]]) -> "Reader":
        return Reader(lambda: map(Record.of, rewrite(self.sentences())), self.has_frames)


@dataclass
class Output:
    """Where sentences are going. It gives each warning once."""

    name: str
    format: str
    layout: str | None = None
    _said: set[str] = field(default_factory=set)

    def warn(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            log.warning("%s: %s", self.name, message)

    def drop(self, *things: str) -> None:
        new = [thing for thing in dict.fromkeys(things) if thing not in self._said]
        if new:
            self._said.update(new)
            self.warn(f"left out of the {self.format} output: {', '.join(new)}")


@dataclass
class Piece(Output):
    """A part of an output, written apart from the rest. Its warnings wait for the whole."""

    first: Sentence | None = None  # the whole output's
    document_before: str | None = None
    warnings: dict[str, None] = field(default_factory=dict)
    dropped: dict[str, None] = field(default_factory=dict)

    def warn(self, message: str) -> None:
        self.warnings[message] = None

    def drop(self, *things: str) -> None:
        self.dropped.update(dict.fromkeys(things))
