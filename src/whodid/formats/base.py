"""The types that all readers and writers take and return."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.input import Input, Lines
from whodid.runtime.files import check_text

log = logging.getLogger(__name__)

__all__ = ["Input", "Lines", "Output", "Piece", "Reader", "Record", "too_many_lines"]


class Record(NamedTuple):
    """A part of a file that can be parsed or rejected separately, in any process."""

    text: str
    place: Place
    parse: Callable[[str, Place], list[Sentence]]
    size: int  # in words, roughly
    # This is true if the record is known to hold exactly one checked sentence.
    is_plain: bool = False

    @classmethod
    def of(cls, sentence: Sentence) -> "Record":
        """Wrap a sentence that is already parsed, for readers that must work in file order."""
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
    """An opened file. Its fields are functions because each may have to read the whole file."""

    records: Callable[[], Iterator[Record]]
    has_frames: Callable[[], bool]

    def sentences(self) -> Iterator[Sentence]:
        return (sentence for record in self.records() for sentence in record.sentences())

    def rewritten(self, rewrite: Callable[[Iterator[Sentence]], Iterable[Sentence]]) -> "Reader":
        return Reader(lambda: map(Record.of, rewrite(self.sentences())), self.has_frames)


@dataclass
class Output:
    """The destination of written sentences. It logs each warning only once."""

    name: str
    format: str
    layout: str | None = None
    _reported: set[str] = field(default_factory=set)

    def warn(self, message: str) -> None:
        if message not in self._reported:
            self._reported.add(message)
            log.warning("%s: %s", self.name, message)

    def drop(self, *things: str) -> None:
        new = [thing for thing in dict.fromkeys(things) if thing not in self._reported]
        if new:
            self._reported.update(new)
            self.warn(f"left out of the {self.format} output: {', '.join(new)}")


@dataclass
class Piece(Output):
    """A part of an output that is written separately. It collects its warnings for later."""

    first: Sentence | None = None  # This is the first sentence of the whole output.
    document_before: str | None = None
    warnings: dict[str, None] = field(default_factory=dict)
    dropped: dict[str, None] = field(default_factory=dict)

    def warn(self, message: str) -> None:
        self.warnings[message] = None

    def drop(self, *things: str) -> None:
        self.dropped.update(dict.fromkeys(things))
