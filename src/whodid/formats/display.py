"""Helpers for the HTML and terminal displays: a frame's pieces, and text that is safe to show."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from whodid.core.sentence import Argument, Frame, Sentence, Span, extent_of
from whodid.core.spelling import CONTINUATION
from whodid.formats.columns.brackets import verb_pieces

# These characters would reorder the labels around them.
_BIDI_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
_SPACE = re.compile(r"\s+")
_NUMBERED = re.compile(r"(?:[CR]-)?(?:PB)?A(?:RG)?_?(\d)", re.IGNORECASE)
_MODIFIER = re.compile(r"(?:[CR]-)?(?:PB)?A(?:RG)?M(?![a-z])", re.IGNORECASE)
_CORE_COLOURS = ("blue", "green", "orange", "purple")


class Piece(NamedTuple):
    """An argument, or words of the predicate. `head` is given only within a longer span."""

    role: str
    span: Span
    colour: str
    head: int | None = None
    description: str = ""
    probability: str = ""
    mark: str = ""


def pieces(frame: Frame, marks: Mapping[Argument, str] | None = None) -> list[Piece]:
    """Return a frame's pieces in sentence order. An argument without a span is its head word."""
    found = [Piece(role, span, "red") for role, span in verb_pieces(frame.predicate)]
    for argument in frame.arguments:
        head, probability = argument.head, argument.probability
        start, end = extent_of(argument)
        found.append(
            Piece(
                printable(argument.role),
                (start, end),
                colour(argument.role),
                head if head is not None and start <= head < end and end - start > 1 else None,
                printable(argument.description or ""),
                "" if probability is None else f"{probability:.2f}",
                marks.get(argument, "") if marks else "",
            )
        )
    return sorted(found, key=lambda piece: (piece.span[0], -piece.span[1]))


def colour(role: str) -> str:
    if _MODIFIER.match(role):
        return "grey"
    if numbered := _NUMBERED.match(role):
        return _CORE_COLOURS[min(int(numbered[1]), 3)]
    return _CORE_COLOURS[sum(map(ord, role.removeprefix(CONTINUATION))) % len(_CORE_COLOURS)]


def title(frame: Frame) -> str:
    predicate = frame.predicate
    name = printable(predicate.sense or predicate.lemma or predicate.text)
    return f"{name} (guessed)" if predicate.guessed else name


def absence(sentence: Sentence) -> str:
    """Return the message that says why a sentence shows no frame."""
    return "Not labelled" if sentence.frames is None else "No frames"


def stretch(sentence: Sentence, start: int, end: int) -> str:
    """Return the text of a span of words, with the original spacing if it is known."""
    return printable(sentence.text_of((start, end))) if start < end else ""


def around_head(sentence: Sentence, piece: Piece) -> tuple[str, str, str]:
    """Split a piece's text into the part before its head, the head, and the part after it."""
    (start, end), head = piece.span, piece.head
    whole = stretch(sentence, start, end)
    if head is None:
        return whole, "", ""
    word, through = stretch(sentence, head, head + 1), stretch(sentence, start, head + 1)
    return through.removesuffix(word), word, whole[len(through) :]


def whole_text(sentence: Sentence) -> str:
    return printable(sentence.text or " ".join(sentence.words)).strip()


def printable(text: str) -> str:
    """Return the text on one line, with U+FFFD in place of each control character."""
    return _CONTROL.sub("\ufffd", _SPACE.sub(" ", _BIDI_CONTROLS.sub("", text)))
