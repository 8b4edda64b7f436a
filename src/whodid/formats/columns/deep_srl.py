"""The deep_srl format, with one frame per line: `1 Owls hunt mice ||| B-A0 B-V B-A1`."""

import re
from collections.abc import Iterator

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Frame, Sentence
from whodid.formats.base import Input, Reader, Record, too_many_lines
from whodid.formats.columns.bio_spans import TAG_REMEDY, is_tag, tagged_frame
from whodid.formats.columns.table import spaced_cells

_BARS = re.compile(r"\s*\d+\s.*\s\|\|\|\s+(?:O(?!\S)|[BISE]-)")
_TAGS = re.compile(r"\b(?:[BI]-A\S*|O) B-V\b|\bB-V (?:B-A|O\b)")
_SHAPE = "Write the predicate's index from 0, the words, |||, and a tag for each word"


def is_frame_line(line: str) -> bool:
    """Return whether a line is in this format.

    Tags alone are enough, so that a line which has lost its bars is not taken for prose.
    """
    return bool(("|||" in line and _BARS.match(line)) or ("B-V" in line and _TAGS.search(line)))


def open_deep_srl(file: Input) -> Reader:
    return Reader(lambda: _records(file), lambda: True)


def _fields(line: str) -> tuple[str, list[str], list[str]]:
    left, _, right = line.rpartition("|||")
    index, *words = spaced_cells(left) or [""]
    return index, words, spaced_cells(right)


def _records(file: Input) -> Iterator[Record]:
    """Group consecutive lines with the same words into a sentence, until a predicate repeats."""
    lines: dict[str, str] = {}
    first, sentence_words = 0, list[str]()

    def record() -> Record:
        text = "\n".join(lines.values())
        return Record(text, Place(file.name, first), _sentences, len(sentence_words), is_plain=True)

    for number, line in file.raw():
        index, words, _ = _fields(line := line.rstrip("\r\n"))
        if not line.strip():
            if lines:
                lines[f" {number}"] = ""  # A blank entry lets the later lines keep their numbers.
        else:
            if lines and (words != sentence_words or index in lines):
                yield record()
                lines = {}
            if not lines:
                first, sentence_words = number, words
            lines[index] = line
        if len(lines) > limits.LONGEST_RECORD:
            raise too_many_lines(Place(file.name, first))
    if lines:
        yield record()


def _sentences(text: str, place: Place) -> list[Sentence]:
    lines = list(enumerate(text.split("\n"), place.line or 1))
    frames = [_frame(line, Place(place.file, number)) for number, line in lines if line]
    frames.sort(key=lambda frame: frame.predicate.index)
    return [Sentence(tuple(_fields(lines[0][1])[1]), frames=tuple(frames), place=place)]


def _frame(line: str, place: Place) -> Frame:
    index, words, tags = _fields(line)
    if "|||" not in line:
        raise WhodidError("this line has no ||| between its words and its tags", _SHAPE, place)
    if not (index.isdecimal() and len(index) < 10 and int(index) < len(words)):
        cause = f"{index[:40]!r} is not the index of one of this line's {len(words)} words"
        raise WhodidError(cause, _SHAPE, place)
    if len(tags) != len(words):
        raise WhodidError(f"this line has {len(words)} words but {len(tags)} tags", _SHAPE, place)
    for tag in tags:
        if not is_tag(tag) or "|" in tag:
            raise WhodidError(f"{tag[:40]!r} is not a BIO tag", TAG_REMEDY, place)
    return tagged_frame(int(index), tags)
