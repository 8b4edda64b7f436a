"""Splitting raw text into sentences whose words keep their offsets."""

import io
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise

from whodid.core.errors import Place
from whodid.core.limits import LONGEST_SENTENCE
from whodid.core.sentence import Sentence
from whodid.text.abbreviations import is_abbreviated_before
from whodid.text.boundaries import (
    RunInList,
    Word,
    ends_before,
    in_brackets,
    is_abbreviation,
    opening_lines,
)
from whodid.text.englishness import is_english
from whodid.text.lists import Lists
from whodid.text.margins import Line, Lines, without_margins
from whodid.text.typesetting import HYPHENS, SOFT_HYPHEN, is_one_word, is_suspended
from whodid.text.words import is_prefix, split_words

log = logging.getLogger(__name__)

_LINES_AT_ONCE = 100  # This many lines of a paragraph are enough to judge its layout.
_WORDS_HELD = 32


def split_text(
    text: str, *, document: str | None = None, abbreviations: frozenset[str] = frozenset()
) -> Iterator[Sentence]:
    """Split text into sentences and words, with offsets in code points. Blank text has none."""
    return split_lines(
        enumerate(io.StringIO(text, newline=""), 1), document, None, abbreviations=abbreviations
    )


def split_document(
    text: str, place: Place, abbreviations: frozenset[str] = frozenset()
) -> Iterator[Sentence]:
    """Split a text that is all on one line of a file, such as a cell, into sentences."""
    lines = ((place.line or 1, line) for line in io.StringIO(text, newline=""))
    return split_lines(lines, None, place.file, abbreviations=abbreviations)


def line_sentences(
    lines: Sequence[str], file: str | None, *, at_spaces: bool
) -> Iterator[Sentence]:
    """Yield exactly one sentence per line, as parallel text needs. A blank line has no words."""
    english = is_english(lines[:_LINES_AT_ONCE])
    start = 0
    for number, line in enumerate(lines, 1):
        spaced = ((*found.span(), found[0]) for found in re.finditer(r"\S+", line))
        words, reached = [], 0
        for first, last, text in spaced if at_spaces else split_words(line, english=english):
            gap = line[reached:first]
            words.append(Word(text, line[first:last], start + first, number, gap, opens=False))
            reached = last
        if not words:
            yield Sentence((), place=Place(file, number) if file else None)
        else:
            yield _sentence(words if at_spaces else _with_full_stop(words), None, file)
        start += len(line) if file else 0


def one_sentence(text: str) -> Sentence:
    """Return a text as one sentence, whatever its full stops and line breaks."""
    return next(line_sentences([text], None, at_spaces=False))


def split_lines(
    lines: Lines,
    document: str | None,
    file: str | None,
    start: int = 0,
    *,
    abbreviations: frozenset[str] = frozenset(),
) -> Iterator[Sentence]:
    """Split numbered lines, the first of which begins at the offset `start`."""
    english, lists = True, Lists()
    for passage, paragraph in groupby(without_margins(lines), _passage):
        if passage is None:
            start += sum(len(line.whole) for line in paragraph)
            continue
        placed = _ParagraphWords(paragraph, start, english, abbreviations)
        for number, words in enumerate(_group(placed, file)):
            opens = words[0].opens or not number
            indent = len(words[0].gap.rpartition("\n")[2].expandtabs()) if opens else 0
            yield lists.placed(_sentence(words, document, file), opens=opens, depth=indent)
        start, english = placed.end, placed.english


def _passage(line: Line) -> int | None:
    return line.passage if line.text.strip() else None


class _ParagraphWords:
    """An iterable of a paragraph's words, which tracks the offset `end` and the language."""

    def __init__(
        self, lines: Iterator[Line], start: int, english: bool, abbreviations: frozenset[str]
    ) -> None:
        self._lines, self._abbreviations = lines, abbreviations
        self.end = start
        self.english = english

    def __iter__(self) -> Iterator[Word]:
        gap = ""
        above: list[str] = []
        held: list[Word] = []  # the last few, which the next line may complete
        while block := list(islice(self._lines, _LINES_AT_ONCE)):
            texts = [*above, *(line.text for line in block)]
            openings = [False, *opening_lines(texts)][-len(block) :]
            self.english = is_english(texts, otherwise=self.english)
            above = texts[-_LINES_AT_ONCE // 2 :]
            for line, opens in zip(block, openings, strict=True):
                text, origin, reached = line.text, self.end + line.start, 0
                gap += line.whole[: line.start]
                for start, end, plain in split_words(
                    text, self._abbreviations, english=self.english
                ):
                    gap += text[reached:start]
                    word = Word(plain, text[start:end], origin + start, line.number, gap, opens)
                    held.append(word)
                    if not reached:
                        held = _rejoined(held, self.english)
                    elif len(held) > _WORDS_HELD:
                        yield from held[:-2]
                        del held[:-2]
                    gap, reached, opens = "", end, False
                gap += line.whole[line.start + reached :]
                self.end += len(line.whole)
            yield from held[:-2]
            del held[:-2]
        yield from held


def _rejoined(words: list[Word], english: bool) -> list[Word]:
    """Repair the words before a line break, given words whose last one begins a new line.

    A word that a hyphen broke is joined, and an abbreviation before a number gets its full stop.
    """
    last = words[-1]
    has_stop = len(words) > 2 and words[-2].text == "." and not words[-2].gap
    if english and has_stop and is_abbreviated_before(words[-3].text, last.text):
        whole = words[-3]._replace(text=words[-3].text + ".", written=_as_written(words[-3:-1]))
        return [*words[:-3], whole, last]
    if len(words) > 1 and last.gap.startswith(SOFT_HYPHEN) and last.text[0].isalpha():
        count, text = 2, words[-2].text + last.text
    elif len(words) > 1 and words[-2].text[-1] in HYPHENS:
        count = 3 if len(words[-2].text) == 1 and not words[-2].gap else 2
        broken = "".join(word.text for word in words[-count:-1])
        first = broken[:-1]
        if not first[-1:].isalpha() or not last.text[0].isalpha():
            return words
        if is_one_word(first, last.text, english=english):
            text = first + last.text
        elif (is_prefix(first) or not english) and not is_suspended(last.text):
            text = broken + last.text
        else:
            return words
    else:
        return words
    parts = words[-count:]
    return [*words[:-count], parts[0]._replace(text=text, written=_as_written(parts))]


def _as_written(words: list[Word]) -> str:
    return words[0].written + "".join([word.gap + word.written for word in words[1:]])


def _group(paragraph: Iterable[Word], file: str | None) -> Iterator[list[Word]]:
    words: list[Word] = []
    run_in = RunInList()
    for this, following in pairwise(chain(in_brackets(paragraph), [None])):
        assert this is not None
        (word, bracket), after = this, following and following[0]
        # Brackets that open a sentence hold whole sentences. Any others hold an aside.
        is_in_aside = bracket is not None and bracket > words[0].start
        is_free = bool(words) and not is_in_aside
        opens_item = is_free and run_in.opens_item(words, word, after)
        if opens_item or (words and word.opens) or (is_free and ends_before(words, word, after)):
            run_in.counter = run_in.counter if opens_item else None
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
    """Split the full stop off an abbreviation that ends a sentence."""
    last = words[-1]
    if not is_abbreviation(last.text) or len(words) == LONGEST_SENTENCE:
        return words
    stop = last._replace(text=".", written=".", start=last.start + len(last.written) - 1, gap="")
    return [*words[:-1], last._replace(text=last.text[:-1], written=last.written[:-1]), stop]


def _sentence(words: list[Word], document: str | None, file: str | None) -> Sentence:
    return Sentence(
        tuple([word.text for word in words]),
        text=_as_written(words),
        start=words[0].start,
        offsets=tuple([(word.start, word.start + len(word.written)) for word in words]),
        document=document,
        place=Place(file, words[0].line) if file else None,
        _keeps_place=bool(file),
    )
