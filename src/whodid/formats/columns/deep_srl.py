"""A frame a line, as deep_srl has it: `1 Owls hunt mice ||| B-A0 B-V B-A1`."""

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
    """Tags alone tell too, so that a line which has lost its bars is not taken for prose."""
    return bool(("|||" in line and _BARS.match(line)) or ("B-V" in line and _TAGS.search(line)))


def open_deep_srl(file: Input) -> Reader:
    return Reader(lambda: _records(file), lambda: True)


def _fields(line: str) -> tuple[str, list[str], list[str]]:
    left, _, right = line.rpartition("|||")
    index, *words = spaced_cells(left) or [""]
    return index, words, spaced_cells(right)


def _records(file: Input) -> Iterator[Record]:
    """Lines with the same words are one sentence, until a predicate comes a second time."""
    held: dict[str, str] = {}
    first, shared = 0, list[str]()

    def record() -> Record:
        text = "\n".join(held.values())
        return Record(text, Place(file.name, first), _sentences, len(shared), is_plain=True)

    for number, line in file.raw():
        index, words, _ = _fields(line := line.rstrip("\r\n"))
        if not line.strip():
            if held:
                held[f" {number}"] = ""  # so that the lines after it keep their numbers
        else:
            if held and (words != shared or index in held):
                yield record()
                held = {}
            if not held:
                first, shared = number, words
            held[index] = line
        if len(held) > limits.LONGEST_RECORD:
            raise too_many_lines(Place(file.name, first))
    if held:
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
