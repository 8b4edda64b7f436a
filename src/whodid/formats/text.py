"""Raw text, as sentences whose words know their places in it."""

import io
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise

from whodid.core.errors import Place
from whodid.core.files import is_text
from whodid.core.limits import LONGEST_SENTENCE
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Lines, Reader, Record
from whodid.formats.boundaries import Word, ends_before, is_abbreviation, opening_lines
from whodid.formats.languages import is_english
from whodid.formats.scripts import require_spaces, splittable
from whodid.formats.words import split_words

log = logging.getLogger(__name__)

_LINES_AT_ONCE = 100  # of a paragraph: enough to judge its layout by


def split_text(text: str, *, document: str | None = None) -> Iterator[Sentence]:
    """Split text into sentences and words, with offsets in code points. Blank text has none."""
    return _sentences(enumerate(io.StringIO(text, newline=""), 1), document, None)


def split_document(text: str, place: Place) -> Iterator[Sentence]:
    """The same for a text that stands whole on one line of a file."""
    lines = ((place.line or 1, line) for line in io.StringIO(text, newline=""))
    return _sentences(lines, None, place.file)


def open_text(file: Input) -> Reader:
    def records() -> Iterator[Record]:
        """A line that is not text is a record by itself, and still counts in later offsets."""
        reached = 0

        def counted(lines: Lines) -> Lines:
            nonlocal reached
            for number, line in lines:
                reached += len(line)
                yield number, line

        lines = splittable(file.raw(), file.name)
        for is_good, run in groupby(lines, lambda line: is_text(line[1])):
            if is_good:
                yield from map(Record.of, _sentences(counted(run), None, file.name, reached))
            else:
                yield from (Record(x, Place(file.name, n), _nothing, 1) for n, x in counted(run))

    return Reader(records, lambda: False)


def _nothing(text: str, place: Place) -> list[Sentence]:
    return []


def line_sentences(
    lines: Sequence[str], file: str | None, *, at_spaces: bool
) -> Iterator[Sentence]:
    """Exactly one sentence for each line, as parallel text needs. A blank line has no words."""
    require_spaces(lines, file)
    english = is_english(lines[:_LINES_AT_ONCE])
    start = 0
    for number, line in enumerate(lines, 1):
        spaced = ((found.start(), found[0]) for found in re.finditer(r"\S+", line))
        words, reached = [], 0
        for first, text in spaced if at_spaces else split_words(line, english=english):
            words.append(Word(text, start + first, number, line[reached:first], opens=False))
            reached = first + len(text)
        if not words:
            yield Sentence((), place=Place(file, number) if file else None)
        else:
            yield _sentence(words if at_spaces else _with_full_stop(words), None, file)
        start += len(line) if file else 0


def _sentences(
    lines: Lines, document: str | None, file: str | None, start: int = 0
) -> Iterator[Sentence]:
    english = True
    for blank, paragraph in groupby(lines, lambda line: line[1].isspace()):
        if blank:
            start += sum(len(line) for _, line in paragraph)
            continue
        placed = _Placed(paragraph, start, english)
        for words in _group(placed, file):
            yield _sentence(words, document, file)
        start, english = placed.end, placed.english


class _Placed:
    """A paragraph's words. `end` is the offset that reading has reached, `english` its language."""

    def __init__(self, lines: Lines, start: int, english: bool) -> None:
        self._lines = lines
        self.end = start
        self.english = english

    def __iter__(self) -> Iterator[Word]:
        gap = ""
        above: list[str] = []
        while block := list(islice(self._lines, _LINES_AT_ONCE)):
            texts = [*above, *(line for _, line in block)]
            openings = [False, *opening_lines(texts)][-len(block) :]
            self.english = is_english(texts, otherwise=self.english)
            above = texts[-_LINES_AT_ONCE // 2 :]
            for (number, line), opens in zip(block, openings, strict=True):
                reached = 0
                for start, text in split_words(line, english=self.english):
                    yield Word(text, self.end + start, number, gap + line[reached:start], opens)
                    gap, reached, opens = "", start + len(text), False
                gap += line[reached:]
                self.end += len(line)


def _group(paragraph: Iterable[Word], file: str | None) -> Iterator[list[Word]]:
    words: list[Word] = []
    for word, after in pairwise(chain(paragraph, [None])):
        assert word is not None
        if words and (word.opens or ends_before(words, word, after)):
            yield _with_full_stop(words)
            words = []
        elif len(words) == LONGEST_SENTENCE:
            log.warning(
                "%s: no sentence ends within %s words, so a new one starts at character %d",
                Place(file, word.line) if file else f"line {word.line} of the text",
                f"{LONGEST_SENTENCE:,}",
                word.start,
            )
            yield words
            words = []
        words.append(word)
    if words:
        yield _with_full_stop(words)


def _with_full_stop(words: list[Word]) -> list[Word]:
    """An abbreviation that ends a sentence gives up its full stop."""
    last = words[-1]
    if not is_abbreviation(last.text) or len(words) == LONGEST_SENTENCE:
        return words
    stop = last._replace(text=".", start=last.start + len(last.text) - 1, gap="")
    return [*words[:-1], last._replace(text=last.text[:-1]), stop]


def _sentence(words: list[Word], document: str | None, file: str | None) -> Sentence:
    return Sentence(
        tuple(word.text for word in words),
        text=words[0].text + "".join(word.gap + word.text for word in words[1:]),
        start=words[0].start,
        offsets=tuple((word.start, word.start + len(word.text)) for word in words),
        document=document,
        place=Place(file, words[0].line) if file else None,
    )
