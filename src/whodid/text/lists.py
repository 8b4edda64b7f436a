"""Items of a list, which say what they mean only when they are read behind their lead-in.

Under "The tenant shall not:", the item "(b) keep pets;" is a sentence of its own. Its
`with_lead_in` is a second sentence, "The tenant shall not keep pets;", whose words keep their
offsets in the document. A model labels that one, and the table of events is made from it.
"""

# ruff: noqa: SIM905

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from whodid.core.sentence import Argument, Frame, Sentence, Span, extent_of
from whodid.text.marks import (
    AWAITS_VERB,
    FIRST_COUNTERS,
    MODALS,
    awaiting_verb,
    follows,
    mark_length,
)

LONGEST_LEAD_IN = 120  # Only the last so many words of a longer lead-in are used.
_DEEPEST = 20  # open lists that are remembered

_LEADS_IN = AWAITS_VERB | {":", ",", "—", "–"}
_AWAITS_CLAUSE = frozenset("if unless that when where whether".split())
_AWAITS_MORE = AWAITS_VERB | frozenset(
    "from for of by in with without be is are was were has have had either also then".split()
)
_SUBJECTS = frozenset(
    "the a an we you they he she it i this these each all any no there our your neither".split()
)
_RULING = re.compile(r"prohibit|forbid|permit|allow|requir|ban(?:ned)?$|agree|den(?:y|ie[sd])$")
# "Must not do any of the following things" leads in as "must not" does.
_THE_FOLLOWING = re.compile(
    r" (?:(?:do|doing|perform|take) )?(?:(?:any|each|all|one|either)(?: or more)? of )?"
    r"(?:the following|these)(?: \w+)?$"
)
_OF_THE_ITEM = ("document", "extra", "place", "_keeps_place", "partial")
_ROMAN = re.compile(r"[ivxl]+", re.IGNORECASE)
_COUNTER = re.compile(r"\w+")


class _Word(NamedTuple):
    text: str
    written: str
    gap: str  # before it
    offsets: Span


@dataclass
class _Level:
    """An open list. Its `kind` is that of its items, and is None until the first one comes."""

    lead_in: list[_Word]
    kind: tuple[int, str] | None = None
    counter: str = ""


class Lists:
    """A tracker of the open lists in one document, which is given its sentences in order."""

    def __init__(self) -> None:
        self._levels: list[_Level] = []

    def placed(
        self, sentence: Sentence, *, opens: bool, depth: int, is_item: bool = False
    ) -> Sentence:
        """Take the next sentence, and return it with its lead-in if it has one.

        `opens` says that it begins a line or a passage. `depth` is its indent, or the depth of its
        list. `is_item` is for an item whose mark is not among its words.
        """
        words, levels = sentence.words, self._levels
        if not levels and ":" not in words and words[-1].lower() not in _LEADS_IN:
            return sentence
        if (length := mark_length(words)) == len(words):  # a mark with no item after it
            return sentence
        mark = "".join(words[:length])
        is_awaited = bool(levels) and (levels[-1].kind or (0, ""))[1] == ""
        lead_in: list[_Word] = []
        if length or is_item or (opens and is_awaited and words[0].islower()):
            lead_in = self._enter(mark, depth)
        elif opens and not depth:
            levels.clear()
        elif levels and levels[-1].kind is None:
            levels.pop()
        joined = _joined(lead_in, _words_of(sentence)[length:])
        self._open(joined)
        if len(joined) <= len(words) - length:
            return sentence
        return replace(sentence, with_lead_in=_sentence(joined))

    def _enter(self, mark: str, depth: int) -> list[_Word]:
        """Find the list that an item belongs to, and return that list's lead-in."""
        levels = self._levels
        kind, counter = self._kind(mark, depth)
        same = next((k for k in reversed(range(len(levels))) if levels[k].kind == kind), None)
        is_first = counter in FIRST_COUNTERS and counter in kind[1]
        if levels and levels[-1].kind is None and (same is None or is_first):
            levels[-1].kind = kind
        elif same is not None and not is_first:
            del levels[same + 1 :]
        else:  # a list with no lead-in, which may lie within an item or may end the open lists
            del levels[len(levels) if same is None else same :]
            while levels and (levels[-1].kind is None or levels[-1].kind[0] > depth):
                levels.pop()
            levels.append(_Level([], kind))
        levels[-1].counter = counter
        return levels[-1].lead_in

    def _kind(self, mark: str, depth: int) -> tuple[tuple[int, str], str]:
        """Return an item's depth and style, with "(c)" written as "(a)", and its counter."""
        counters = _COUNTER.findall(mark)
        if not counters:
            return (depth, mark), ""
        counter = counters[-1]
        counted = (level.counter for level in self._levels if len(level.counter) == 1)
        follows_letter = len(counter) == 1 and any(follows(counter, last) for last in counted)
        first = "i" if _ROMAN.fullmatch(counter) and not follows_letter else "a"
        if counter.isdecimal():
            first = "1"
        elif counter.isupper():
            first = first.upper()
        # Numbered items are often aligned on their right, so their indent tells nothing.
        return (0, _COUNTER.sub(first, mark)), counter

    def _open(self, words: list[_Word]) -> None:
        """Open a list if a sentence leads in to one, or has the start of one in it."""
        texts = [word.text for word in words]
        if texts[-1] == "," and awaiting_verb([text.lower() for text in texts], len(texts)) is None:
            return
        if texts[-1].lower() in _LEADS_IN:
            self._levels.append(_Level(words[-LONGEST_LEAD_IN:]))
        elif ":" in texts and (length := mark_length(texts, after := texts.index(":") + 1)):
            kind, _ = self._kind("".join(texts[after : after + length]), 0)
            letters = [text for text in texts[after:] if len(text) == 1 and text.isalpha()]
            self._levels.append(
                _Level(words[:after][-LONGEST_LEAD_IN:], kind, "".join(letters[-1:]))
            )
        del self._levels[:-_DEEPEST]


def _joined(lead_in: list[_Word], item: list[_Word]) -> list[_Word]:
    """Return an item after as much of its lead-in as applies to it, which may be none."""
    if not lead_in:
        return item
    item = [item[0]._replace(gap=" "), *item[1:]]
    words = [word.text.lower() for word in lead_in]
    if words[-1] in (":", "—", "–"):
        words.pop()
    if not words:
        return item
    opener = item[0].text.lower()
    if words[-1] in _AWAITS_CLAUSE:
        return [*lead_in[: len(words)], *item]
    if opener in _SUBJECTS and words[-1] not in _AWAITS_MORE - AWAITS_VERB:
        return item  # it is a sentence of its own
    if following := _THE_FOLLOWING.search(" ".join(words)):
        shorter = words[: -following[0].count(" ")]
        if shorter[-1] in _AWAITS_MORE:
            return [*lead_in[: len(shorter)], *item]
    is_tensed = opener in MODALS or (item[0].text.islower() and opener.endswith(("ed", "s")))
    goes_on = opener in ("to", "not", "that") or (is_tensed and not _SUBJECTS.isdisjoint(words))
    is_unfinished = words[-1] in _AWAITS_MORE or words[-1].endswith((",", "ly"))

    if is_unfinished or (goes_on and not following):
        return [*lead_in[: len(words)], *item]
    is_ruling = any(word in MODALS or _RULING.match(word) for word in words)
    return [*lead_in, *item] if is_ruling else item


def _words_of(sentence: Sentence) -> list[_Word]:
    offsets = sentence.offsets or ()
    shown = sentence._shown or offsets
    return [
        _Word(
            text, sentence.text_of((k, k + 1)), " " * (not k or shown[k - 1][1] < shown[k][0]), at
        )
        for k, (text, at) in enumerate(zip(sentence.words, offsets, strict=True))
    ]


def _sentence(words: Sequence[_Word]) -> Sentence:
    pieces: list[str] = []
    shown, end = [], 0
    for word in words:
        pieces.append(word.gap + word.written if pieces else word.written)
        end += len(pieces[-1])
        shown.append((end - len(word.written), end))
    return Sentence(
        tuple(word.text for word in words),
        text="".join(pieces),
        start=words[0].offsets[0],
        offsets=tuple(word.offsets for word in words),
        _shown=tuple(shown),
    )


def behind_lead_in(sentence: Sentence) -> tuple[Sentence, int]:
    """Return the sentence with its lead-in before it, and the index where the item starts.

    A sentence that has no lead-in is returned as it is, with 0.
    """
    whole = sentence.with_lead_in
    if whole is None:
        return sentence, 0
    shift, first = len(whole.words) - len(sentence.words), mark_length(sentence.words)
    frames = whole.frames
    if sentence.frames is None:
        frames = None
    elif frames is None or _moved(frames, first + shift, -shift) != sentence.frames:
        # The item was labelled alone, or its frames have been corrected since.
        frames = _moved(sentence.frames, first, shift)
    kept = {name: getattr(sentence, name) for name in _OF_THE_ITEM}
    whole = replace(whole, frames=frames, **kept)
    return whole, first + shift


def with_frames_behind_lead_in(item: Sentence, frames: tuple[Frame, ...]) -> Sentence:
    """Give an item the frames found with its lead-in, and the parts that lie within the item."""
    assert item.with_lead_in is not None
    shift = len(item.with_lead_in.words) - len(item.words)
    in_item = _moved(frames, mark_length(item.words) + shift, -shift)
    return replace(item, frames=in_item, with_lead_in=replace(item.with_lead_in, frames=frames))


def _moved(frames: Sequence[Frame], first: int, shift: int) -> tuple[Frame, ...]:
    """Shift the frames' indices, leaving out whatever begins before the word `first`."""

    def moved(argument: Argument) -> Argument:
        head, span = argument.head, argument.span
        return replace(
            argument,
            head=None if head is None else head + shift,
            span=span and (span[0] + shift, span[1] + shift),
        )

    return tuple(
        Frame(
            replace(
                frame.predicate,
                index=frame.predicate.index + shift,
                particles=tuple(at + shift for at in frame.predicate.particles if at >= first),
            ),
            tuple(
                moved(argument) for argument in frame.arguments if extent_of(argument)[0] >= first
            ),
        )
        for frame in frames
        if frame.predicate.index >= first
    )
