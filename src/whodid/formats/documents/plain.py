"""Plain text files."""

from collections.abc import Iterator
from itertools import groupby

from whodid.core.errors import Place
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Lines, Reader, Record
from whodid.runtime.files import is_text
from whodid.text.sentences import line_sentences, split_lines


def open_text(file: Input) -> Reader:
    def records() -> Iterator[Record]:
        """Yield the sentences, and a bad record for each line that is not text."""
        reached = 0

        def counted(lines: Lines) -> Lines:
            nonlocal reached
            for number, line in lines:
                reached += len(line)
                yield number, line

        for is_good, run in groupby(file.raw(), lambda line: is_text(line[1])):
            if is_good:
                sentences = split_lines(
                    counted(run), None, file.name, reached, abbreviations=file.abbreviations
                )
                yield from map(Record.of, sentences)
            else:
                yield from (Record(x, Place(file.name, n), _nothing, 1) for n, x in counted(run))

    return Reader(records, lambda: False)


def _nothing(text: str, place: Place) -> list[Sentence]:
    return []


def open_lines(file: Input, *, at_spaces: bool) -> Reader:
    """Open a text that has one sentence on each line."""

    def records() -> Iterator[Record]:
        lines = [line for _, line in file.lines()]
        return map(Record.of, line_sentences(lines, file.name, at_spaces=at_spaces))

    return Reader(records, lambda: False)
