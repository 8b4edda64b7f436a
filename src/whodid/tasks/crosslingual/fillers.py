"""Representing frames as sets of words, and measuring how well two sets translate each other."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from whodid.core.sentence import Argument, Frame, Sentence, extent_of
from whodid.core.spelling import standard_role
from whodid.core.tags import is_punctuation
from whodid.metrics.counts import f_measure
from whodid.tasks.crosslingual.english import is_auxiliary, is_support
from whodid.tasks.crosslingual.links import Links, counterparts

_FURTHER_PIECE = re.compile("^(?:[RC]-)+")


@dataclass(frozen=True, eq=False)
class Filler:
    """An argument with its continuations and relative pronouns, or the predicate's own words.

    `reach` holds, for each of its words that has links, the words on the other side.
    """

    role: str
    pieces: tuple[Argument, ...]
    words: frozenset[int]
    reach: tuple[set[int], ...]

    @property
    def is_heads_only(self) -> bool:
        return bool(self.pieces) and all(piece.span is None for piece in self.pieces)

    @property
    def linked(self) -> list[int]:
        return sorted(set().union(*self.reach))

    def has_role_of(self, other: "Filler") -> bool:
        return standard_role(self.role) == standard_role(other.role)


class Event(NamedTuple):
    """A frame with its fillers."""

    frame: Frame
    predicate: Filler
    arguments: list[Filler]

    @property
    def size(self) -> int:
        """The number of words that the frame covers."""
        return len(self.predicate.words.union(*(filler.words for filler in self.arguments)))


def events(source: Sentence, target: Sentence, links: Links) -> tuple[list[Event], list[Event]]:
    """Return each side's frames, without auxiliaries and light verbs. Punctuation is ignored."""
    links = frozenset(
        (i, j)
        for i, j in links
        if not (is_punctuation(source.words[i]) and is_punctuation(target.words[j]))
    )
    return (
        _events(source, counterparts(links, 0, len(source.words))),
        _events(target, counterparts(links, 1, len(target.words))),
    )


def _events(sentence: Sentence, linked: list[set[int]]) -> list[Event]:
    def filler(role: str, pieces: list[Argument], words: set[int]) -> Filler:
        reach = tuple(linked[word] for word in words if linked[word])
        return Filler(role, tuple(pieces), frozenset(words), reach)

    found = []
    for frame in sentence.frames or ():
        arguments = [argument for argument in frame.arguments if not is_support(argument.role)]
        roles = {standard_role(argument.role) for argument in frame.arguments}
        if is_auxiliary(frame) or roles == {"ARGM-PRR"}:
            continue
        predicate = filler("V", [], {frame.predicate.index, *frame.predicate.particles})
        fillers = [
            filler(role, pieces, {word for piece in pieces for word in extent(piece)})
            for role, pieces in _grouped(arguments)
        ]
        found.append(Event(frame, predicate, fillers))
    return found


def _grouped(arguments: list[Argument]) -> list[tuple[str, list[Argument]]]:
    """Group each `C-X` or `R-X` with the last `X` before it, or else the first one after it."""
    groups = {i: (a.role, [a]) for i, a in enumerate(arguments) if not _FURTHER_PIECE.match(a.role)}
    for index, argument in enumerate(arguments):
        if index not in groups:
            role = _FURTHER_PIECE.sub("", argument.role)
            hosts = [i for i in groups if groups[i][0] == role]
            host = max((i for i in hosts if i < index), default=min(hosts, default=index))
            groups.setdefault(host, (role, []))[1].append(argument)
    return [groups[index] for index in sorted(groups)]


def extent(argument: Argument) -> range:
    return range(*extent_of(argument))


def overlap(source: Filler, target: Filler) -> float:
    """Return the harmonic mean of the share of each filler's links that go into the other.

    Unlinked words cost nothing, since articles and particles rarely have a translation. A lone
    head stands for a phrase of unknown extent, so it need only link into the other's span.
    """
    there, back = _share(source, target), _share(target, source)
    if source.is_heads_only != target.is_heads_only:
        return there if source.is_heads_only else back
    return f_measure(there, back)


def _share(filler: Filler, other: Filler) -> float:
    inside = sum(not other.words.isdisjoint(words) for words in filler.reach)
    return inside and inside / len(filler.reach)
