"""Worksheets: sentences for a person to correct in a text editor, with one frame per line."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Frame, Sentence
from whodid.formats.base import Input, Lines, Output, Reader, Record, too_many_lines
from whodid.formats.columns.layout import UNLABELLED
from whodid.formats.jsonl.line import Json, json_object
from whodid.formats.jsonl.reader import sentence_of
from whodid.formats.jsonl.writer import write_jsonl
from whodid.formats.unchecked import UNCHECKED, Suggested
from whodid.formats.worksheet import markup
from whodid.runtime.files import check_text

_LINE = re.compile(r"(roles|status|sentence|frame|partial|data)\s*:(.*)", re.DOTALL | re.IGNORECASE)
_STATUS = re.compile(rf"({UNCHECKED}|{UNLABELLED}|done)(\s*,\s*partial)?")
_PREFIX = re.compile("^[CR]-")  # This marks a continuation or a reference.
_NOT_DATA = ("words", "frames", "partial", UNCHECKED)

_INSTRUCTIONS = r"""
# Correct a sentence's frames, then change its status to 'done'. No other sentence is learnt from.
#   [V ran]  [V=run.02 ran]   the predicate, without or with its sense     [C-V off]   its particle
#   [V?=zap.01 zapped]        a guessed sense, which the model knows from nowhere
#   [ARG0 the *kids]          an argument's words; the * on its head is optional
#   {ARG0 kids}               an argument's head alone
# Add a missing predicate: copy the words to a new 'frame:' line. Delete a wrong one's line.
# Unsure of a frame? Write 'partial:' for 'frame:' and bracket what you know; [- words] is no role.
# Unsure that all predicates are marked? Make the status 'done, partial'.
# Write \[ \] \{ \} \* \\ for those characters in a word. Leave 'data:' lines as they are.
""".lstrip()


class _Entry(NamedTuple):
    key: str
    value: str
    place: Place


def is_worksheet(lines: Sequence[str]) -> bool:
    """Return whether the first two lines, apart from comments and roles, begin a worksheet."""
    found = (_LINE.match(line.strip()) for line in lines if not line.lstrip().startswith("#"))
    keys = [match and match[1].lower() for match in found]
    return [key for key in keys if key != "roles"][:2] == ["status", "sentence"]


def open_worksheet(file: Input) -> Reader:
    def has_frames() -> bool:
        entries = (_LINE.match(_stripped(line).lower()) for _, line in file.peek())
        return any(e and e[1] == "status" and UNLABELLED not in e[2] for e in entries)

    return Reader(lambda: _records(file.raw(), file.name), has_frames)


def _records(lines: Lines, file: str) -> Iterator[Record]:
    """Split a worksheet into records at its status lines. Blank lines have no meaning."""
    roles: set[str] | None = None
    record_lines: list[str] = []
    first = 0

    def record() -> Record:
        text = "\n".join(record_lines)
        return Record(text, Place(file, first), partial(_sentences, roles), text.count(" "))

    for number, line in lines:
        match = _LINE.match(text := _stripped(line))
        key = match and match[1].lower()
        if key == "status" and record_lines:
            yield record()
            record_lines = []
        if match and key == "roles":
            check_text(line, Place(file, number))
            roles = (roles or set()).union(map(markup.role_of, match[2].split())) or None
        if record_lines or (text and not text.startswith("#") and key != "roles"):
            first = first if record_lines else number
            record_lines.append(line.rstrip("\r\n"))
            if len(record_lines) > limits.LONGEST_RECORD:
                raise too_many_lines(Place(file, first))
    if record_lines:
        yield record()


def _stripped(line: str) -> str:
    # Worksheets that were concatenated have a byte-order mark at each join.
    return line.lstrip("\ufeff").strip()


def _entries(text: str, place: Place) -> Iterator[_Entry]:
    for number, line in enumerate(map(_stripped, text.split("\n")), place.line or 1):
        if not line or line.startswith("#"):
            continue
        if not (match := _LINE.match(line)):
            raise WhodidError(
                f"this line starts with {line.split()[0][:30]!r}, and not with "
                "status:, sentence:, frame:, partial:, data: or roles:",
                "Keep each of those on one line, and start a comment with #",
                Place(place.file, number),
            )
        if (key := match[1].lower()) != "roles":
            yield _Entry(key, match[2].strip(), Place(place.file, number))


def _sentences(roles: set[str] | None, text: str, place: Place) -> list[Sentence]:
    block: list[_Entry] = []
    for entry in _entries(text, place):
        is_repeated = entry.key in ("sentence", "data") and entry.key in [e.key for e in block]
        expected = ("status", "sentence")[len(block)] if len(block) < 2 else entry.key
        if is_repeated or entry.key != expected:
            raise WhodidError(
                f"this '{entry.key}:' line is out of place",
                "Give each sentence one status: line, one sentence: line, then its frames",
                entry.place,
            )
        block.append(entry)
    return [_sentence(block, roles)]


def _sentence(block: list[_Entry], roles: set[str] | None) -> Sentence:
    (_, written, place), *rest = block
    if not (status := _STATUS.fullmatch(written.lower())):
        remedy = f"Make it 'done', 'done, partial', '{UNCHECKED}' or '{UNLABELLED}'"
        raise WhodidError(f"the status is {written!r}", remedy, place)
    if not rest:
        raise WhodidError("this status has no sentence", "Add a sentence: line after it", place)
    words, frames = _words_and_marks(rest[0])
    data: Json = {}
    framed_at: dict[int, int | None] = {}
    for entry in rest[1:]:
        if entry.key == "data":
            data = _data(entry, words)
            continue
        frame = _frame(entry, words, roles)
        index = frame["predicate"]["index"]
        if index in framed_at:
            raise WhodidError(
                f"{words[index]!r} already has a frame, on line {framed_at[index]}",
                "Merge the two, or move this line's [V ] to its own predicate",
                entry.place,
            )
        frames[index], framed_at[index] = frame, entry.place.line
    data |= {"words": words, "partial": bool(status[2])}
    if frames or status[1] != UNLABELLED:
        data["frames"] = [frames[index] for index in sorted(frames)]
        data |= {} if status[1] == "done" else {UNCHECKED: True}
    return sentence_of(data, place)


def _words_and_marks(entry: _Entry) -> tuple[list[str], dict[int, Json]]:
    """Parse a sentence line. A predicate marked there gets a frame whose roles are unknown."""
    words, marks = markup.parse(entry.value, entry.place)
    if not all(map(markup.is_predicate, marks)):
        cause = "a sentence: line may mark predicates, but not roles"
        raise WhodidError(cause, "Copy it to a frame: line, and give roles there", entry.place)
    return words, {m.start: markup.frame_of([m], entry.place) | {"partial": True} for m in marks}


def _data(entry: _Entry, words: list[str]) -> Json:
    line = json_object(entry.value, entry.place)
    data = {key: value for key, value in line.items() if key not in _NOT_DATA}
    try:
        sentence_of(data | {"words": words}, entry.place)
    except WhodidError as error:
        remedy = "Undo the change to this line or to the words, or else delete this line"
        raise WhodidError(error.cause, remedy, entry.place) from None
    return data


def _frame(entry: _Entry, words: list[str], roles: set[str] | None) -> Json:
    marked_words, brackets = markup.parse(entry.value, entry.place)
    for number, pair in enumerate(zip_longest(marked_words, words), 1):
        if pair[0] != pair[1]:
            here, there = ("missing" if word is None else repr(word) for word in pair)
            raise WhodidError(
                f"word {number} is {here} here, but {there} in the sentence: line",
                "Keep the same words in both, and start each bracket with a label and a space",
                entry.place,
            )
    frame = markup.frame_of(brackets, entry.place)
    if frame["no_role"] and entry.key == "frame":
        frame["no_role"] = []  # a complete frame says that of every word outside its brackets
    for argument in frame["arguments"]:
        if roles is not None:
            _check_role(argument["role"], roles, entry.place)
    return frame | {"partial": entry.key == "partial"}


def _check_role(role: str, roles: set[str], place: Place) -> None:
    """Refuse a role that is not listed, since a mistyped one would be learnt as a new role."""
    if role in roles or _PREFIX.sub("", role) in roles:
        return
    by_spelling = {known.upper(): known for known in sorted(roles)}
    near = get_close_matches(role.upper(), by_spelling, 1)
    raise WhodidError(
        f"{role!r} is not on the roles: line"
        + (f", which has {by_spelling[near[0]]!r}" if near else ""),
        "Correct it, or add it to that line at the top of the file",
        place,
    )


def write_worksheet(sentences: Iterable[Sentence], out: Output) -> Iterator[str]:
    """Write a worksheet. No sentence is marked done, since its frames may be a model's."""
    every = list(sentences)
    roles = {a.role for s in every for frame in s.frames or () for a in frame.arguments}
    roles.update(*(s._source.roles for s in every if isinstance(s._source, Suggested)))
    plain = {role for role in roles if not _PREFIX.match(role)}
    roles = plain | {role for role in roles if _PREFIX.sub("", role) not in plain}
    yield _INSTRUCTIONS
    yield " ".join(["\nroles:", *map(markup.label_of, sorted(roles))]) + "\n"
    for sentence in every:
        yield "\n" + "".join(f"{line}\n" for line in _lines(sentence, out))


def _lines(sentence: Sentence, out: Output) -> Iterator[str]:
    frames = sentence.frames or ()
    marked = [
        f for f in frames if f.partial and not (f.arguments or f.no_role or f.predicate.particles)
    ]
    marks = [mark for frame in marked for mark in markup.brackets_of(frame, out)]
    status = UNLABELLED if sentence.frames is None else UNCHECKED
    yield f"status: {status}" + (", partial" if sentence.partial else "")
    yield f"sentence: {markup.marked_up(sentence.words, marks)}"
    for frame in frames:
        if frame not in marked:
            yield from _frame_lines(sentence, frame, out)
    (rest,) = map(json.loads, write_jsonl([replace(sentence, frames=())], out))
    if data := {key: value for key, value in rest.items() if key not in _NOT_DATA}:
        yield f"data: {json.dumps(data, ensure_ascii=False)}"


def _frame_lines(sentence: Sentence, frame: Frame, out: Output) -> Iterator[str]:
    key = "partial" if frame.partial else "frame"
    yield f"{key}: {markup.marked_up(sentence.words, markup.brackets_of(frame, out))}"
    notes = [
        f"{a.role} {a.probability:.0%}" + (f" ({a.description})" if a.description else "")
        for a in frame.arguments
        if a.probability is not None
    ]
    if notes:
        yield "# " + " ".join(", ".join(notes).split())
