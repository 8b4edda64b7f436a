"""What a reader sees of marked-up text, with each character's place in the file."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Reader, Record
from whodid.formats.text.sentences import split_text

_SPACE_OR_WORD = re.compile(r"([ \t\r\n\f]+)|[^ \t\r\n\f]+")


@dataclass
class Passage:
    """A paragraph, a heading or a cell. No sentence runs from one to the next."""

    line: int = 1
    letters: list[str] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)

    def add(self, text: str, start: int) -> None:
        """Text as it is written from `start` on. A run of white space shows as one space."""
        for found in _SPACE_OR_WORD.finditer(text):
            first, last = start + found.start(), start + found.end()
            if not found[1]:
                self.letters += found[0]
                self.spans += zip(range(first, last), range(first + 1, last + 1), strict=True)
            elif self.letters and not self.letters[-1].isspace():
                self.add_sign(" ", first, last)

    def add_sign(self, shown: str, start: int, end: int) -> None:
        """What is written in another way, as "&" is by "&amp;"."""
        self.letters += shown
        self.spans += [(start, end)] * len(shown)

    def sentences(self, file: str) -> Iterator[Sentence]:
        for own in split_text("".join(self.letters)):
            seen, first = own.offsets or (), own.start or 0
            offsets = tuple((self.spans[start][0], self.spans[end - 1][1]) for start, end in seen)
            shown = tuple((start - first, end - first) for start, end in seen)
            begin, place = offsets[0][0], Place(file, self.line)
            is_verbatim = offsets == tuple((start + begin, end + begin) for start, end in shown)
            yield replace(
                own,
                start=begin,
                offsets=offsets,
                _shown=None if is_verbatim else shown,
                place=place,
            )


def page_opener(passages: Callable[[str], Iterable[Passage]]) -> Callable[[Input], Reader]:
    def records(file: Input) -> Iterator[Record]:
        is_empty = True
        for passage in passages(whole_text(file)):
            for sentence in passage.sentences(file.name):
                is_empty = False
                yield Record.of(sentence)
        if is_empty:
            logging.getLogger(__name__).warning("%s: this shows no prose.", file.name)

    return lambda file: Reader(lambda: records(file), lambda: False)


def whole_text(file: Input) -> str:
    lines, length = [], 0
    for _, line in file.lines():
        lines.append(line)
        if (length := length + len(line)) > limits.LONGEST_PAGE:
            cause = f"this passes the limit of {limits.LONGEST_PAGE:,} characters for such a file"
            raise WhodidError(cause, "Split it into several", Place(file.name))
    return "".join(lines)
