r"""One frame as a line of bracketed words: `[ARG0 The *kids] [V=run.02 ran] {ARGM-TMP today} .`

Square brackets hold a span, whose head is starred, and braces a head alone.
"""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Frame
from whodid.core.spelling import PARTICLE
from whodid.formats.base import Output
from whodid.formats.columns.brackets import runs
from whodid.formats.jsonl.line import Json

PREDICATE, _GUESSED, _NO_ROLE = "V", "V?", "-"
_RESERVED = re.compile(r"V|V\??=.*|C-V|-")
_CLOSERS = {"[": "]", "{": "}"}

_TEXT = r"(?:\\(?:u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|[][{}*\\_e])|[^\s\][{}*\\])+"
_TOKEN = re.compile(
    rf"(?P<open>[\[{{])(?P<label>{_TEXT})|(?P<close>[\]}}])|(?P<star>\*)?(?P<word>{_TEXT})|\S"
)
_NAMED_ESCAPES = {"_": " ", "e": ""}


class Bracket(NamedTuple):
    opener: str
    label: str  # as written, with its escapes
    start: int
    end: int
    head: int | None = None


def _escaped(text: str) -> str:
    text = re.sub(r"[][{}*\\]", r"\\\g<0>", text).replace(" ", r"\_")
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]", lambda found: rf"\u{ord(found[0]):04x}", text) or r"\e"


def _unescaped(text: str) -> str:
    def meaning(found: re.Match[str]) -> str:
        return chr(int(found[1], 16)) if found[1] else _NAMED_ESCAPES.get(found[2], found[2])

    return re.sub(r"\\(?:u(.{4})|(.))", meaning, text)


def marked_up(words: Sequence[str], brackets: Sequence[Bracket]) -> str:
    """Return the words with their brackets, which must not cross.

    Of two brackets around the same words, the earlier is outermost.
    """
    cells = list(map(_escaped, words))
    for bracket in brackets:
        if bracket.head is not None and bracket.end - bracket.start > 1:
            cells[bracket.head] = "*" + cells[bracket.head]
    outermost_first = sorted(brackets, key=lambda bracket: bracket.start - bracket.end)
    for opener, label, start, end, _ in reversed(outermost_first):
        cells[start] = f"{opener}{label} {cells[start]}"
        cells[end - 1] += _CLOSERS[opener]
    return " ".join(cells)


def parse(line: str, place: Place) -> tuple[list[str], list[Bracket]]:
    """Return a line's words, and its brackets from left to right."""

    def error(cause: str, remedy: str) -> WhodidError:
        return WhodidError(cause + (f", after {words[-1]!r}" if words else ""), remedy, place)

    words: list[str] = []
    unclosed: list[Bracket] = []
    closed: list[Bracket] = []
    for token in _TOKEN.finditer(line):
        if token["open"]:
            unclosed.append(Bracket(token["open"], token["label"], len(words), len(words)))
        elif token["close"]:
            if not unclosed or _CLOSERS[unclosed[-1].opener] != token["close"]:
                raise error(f"a {token['close']} closes nothing", "Balance the brackets")
            if unclosed[-1].start == len(words):
                raise error("a bracket has no word", "Write a label, a space and words: [ARG0 we]")
            closed.append(unclosed.pop()._replace(end=len(words)))
        elif token["word"]:
            if token["star"]:
                spans = [k for k, bracket in enumerate(unclosed) if _is_span(bracket)]
                if not spans or unclosed[spans[-1]].head is not None:
                    raise error("a * is out of place", "Star one head in an argument's [ ]")
                unclosed[spans[-1]] = unclosed[spans[-1]]._replace(head=len(words))
            words.append(_unescaped(token["word"]))
        else:
            raise error(
                f"a {token[0]} stands alone",
                "Join a bracket to its label and a * to its word, or escape it with \\",
            )
    if unclosed:
        cause = f"the bracket {unclosed[-1].opener}{unclosed[-1].label} is never closed"
        raise WhodidError(cause, "Balance the brackets", place)
    return words, sorted(closed, key=lambda bracket: (bracket.start, -bracket.end))


def _is_span(bracket: Bracket) -> bool:
    return bracket.opener == "[" and not _RESERVED.fullmatch(bracket.label)


def is_predicate(bracket: Bracket) -> bool:
    return bracket.label == PREDICATE or bracket.label.startswith((f"{PREDICATE}=", f"{_GUESSED}="))


def label_of(role: str) -> str:
    """Return a role's label. A role spelled like a reserved label begins with an empty escape."""
    label = _escaped(role)
    return rf"\e{label}" if _RESERVED.fullmatch(label) else label


def role_of(label: str) -> str:
    return _unescaped(label)


def brackets_of(frame: Frame, out: Output) -> list[Bracket]:
    brackets: list[Bracket] = []
    taken: set[int] = set()
    for argument in sorted(frame.arguments, key=lambda argument: argument.span is None):
        label, head, span = label_of(argument.role), argument.head, argument.span
        if span and taken.isdisjoint(range(*span)):
            taken.update(range(*span))
            if head is not None and head not in range(*span):
                out.drop("heads outside their spans")
            brackets.append(Bracket("[", label, *span, head if head in range(*span) else None))
            continue
        if span:
            out.drop("spans that overlap an earlier one of their frame")
        if head is not None:
            brackets.append(Bracket("{", label, head, head + 1))
    taken.update(argument.head for argument in frame.arguments if argument.head is not None)
    no_role = sorted(set(frame.no_role) - taken) if frame.partial else []
    brackets += [Bracket("[", _NO_ROLE, *span) for span in runs(no_role)]
    predicate = frame.predicate
    label = PREDICATE
    if predicate.sense:
        label = f"{_GUESSED if predicate.guessed else PREDICATE}={_escaped(predicate.sense)}"
    brackets += [Bracket("[", PARTICLE, word, word + 1) for word in set(predicate.particles)]
    return [*brackets, Bracket("[", label, predicate.index, predicate.index + 1)]


def frame_of(brackets: Sequence[Bracket], place: Place) -> Json:
    """Return the frame as a JSON Lines object. A span of one word is its own head."""
    verbs = list(filter(is_predicate, brackets))
    if len(verbs) != 1 or verbs[0].end - verbs[0].start != 1:
        raise WhodidError(
            "a frame needs exactly one predicate, of one word",
            "Mark it as [V ran] or [V=run.02 ran], and any particle as [C-V off]",
            place,
        )
    if verbs[0].label in (f"{PREDICATE}=", f"{_GUESSED}="):
        raise WhodidError(
            "V= has no sense", "Write [V=run.02 ran] without spaces, or [V ran]", place
        )
    words: dict[str, list[int]] = {PARTICLE: [], _NO_ROLE: []}
    _check_overlaps(brackets, place)
    arguments = []
    for bracket in brackets:
        opener, label, start, end, head = bracket
        if label in words:
            words[label] += range(start, end)
        elif not is_predicate(bracket):
            if opener == "{" and end - start > 1:
                cause = f"the braces of {label} hold {end - start} words"
                raise WhodidError(cause, "Put { } around a head alone, or [ ] around a span", place)
            head = start if end - start == 1 else head
            span = [start, end] if opener == "[" else None
            arguments.append({"role": role_of(label), "head": head, "span": span})
    sense = _unescaped(verbs[0].label.partition("=")[2]) or None
    predicate = {"index": verbs[0].start, "sense": sense, "particles": words[PARTICLE]}
    predicate["guessed"] = verbs[0].label.startswith(_GUESSED)
    return {"predicate": predicate, "arguments": arguments, "no_role": words[_NO_ROLE]}


def _check_overlaps(brackets: Sequence[Bracket], place: Place) -> None:
    """Refuse overlapping spans, which mean a misplaced bracket. Heads may be anywhere but [- ]."""
    for first, second in combinations(brackets, 2):
        kinds = {b.label if _RESERVED.fullmatch(b.label) else b.opener for b in (first, second)}
        if second.start < first.end and kinds in ({"["}, {"[", _NO_ROLE}, {"{", _NO_ROLE}):
            raise WhodidError(
                f"the brackets of {first.label} and {second.label} overlap",
                "Close one before opening the other",
                place,
            )
