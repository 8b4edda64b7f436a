"""Finding the same utterance in two versions of a transcript."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

import regex

from whodid.core.sentence import Sentence
from whodid.formats.field.alignment import likeness
from whodid.formats.field.interlinear import BEGIN, END, SPEAKER, TRANSLATION

_SPACE_OR_PUNCTUATION = regex.compile(r"[\s\p{P}]+")
_LEAST_LIKENESS = 0.55  # An utterance's text is at least this similar after a correction.
_NEIGHBOURS = 3  # on each side in time, which are compared with a changed utterance


class Traits(NamedTuple):
    """The properties that identify an utterance."""

    spelling: str
    times: tuple[int, int] | None
    speaker: str | None
    translation: str | None

    @classmethod
    def of(cls, sentence: Sentence) -> "Traits":
        extra = sentence.extra or {}
        begin, end = extra.get(BEGIN), extra.get(END)
        words = unicodedata.normalize("NFC", "".join(sentence.words)).casefold()
        return cls(
            _SPACE_OR_PUNCTUATION.sub("", words) or words,
            (begin, end) if isinstance(begin, int) and isinstance(end, int) else None,
            *(str(extra[key]) if key in extra else None for key in (SPEAKER, TRANSLATION)),
        )

    def could_be_said_with(self, other: "Traits") -> bool:
        """Return whether the times overlap, as far as they are known."""
        if not (self.times and other.times) or self.times == other.times:
            return True
        return max(self.times[0], other.times[0]) < min(self.times[1], other.times[1])

    def is_surely(self, other: "Traits") -> bool:
        speakers = {self.speaker, other.speaker} - {None}
        is_alike = self.spelling == other.spelling and len(speakers) < 2
        return is_alike and self.could_be_said_with(other)

    def resembles(self, other: "Traits") -> bool:
        return likeness([(self.spelling, other.spelling)]) >= _LEAST_LIKENESS


def paired(old: Sequence[Traits], new: Sequence[Traits]) -> dict[int, int]:
    """Map the index of each new utterance to that of its earlier version, if it has one."""
    pairing = _Pairing(old, new)
    pairing.by_key(lambda traits: traits)
    pairing.by_key(lambda traits: traits[:3])
    pairing.by_time(lambda one, other: one.spelling == other.spelling)
    pairing.by_key(lambda traits: (traits.spelling, traits.translation))
    pairing.by_key(lambda traits: traits.spelling)
    pairing.by_time(lambda one, other: one.speaker == other.speaker and one.resembles(other))
    pairing.by_time(Traits.resembles)
    pairing.by_key(lambda traits: traits.times and (traits.times, traits.speaker))
    pairing.by_position()
    return pairing.pairs


class _Pairing:
    """A pairing of old and new utterances. Each method pairs some that are still unpaired."""

    def __init__(self, old: Sequence[Traits], new: Sequence[Traits]) -> None:
        self._old, self._new = dict(enumerate(old)), dict(enumerate(new))
        self.pairs: dict[int, int] = {}

    def _pair_with_first(self, at: int, candidates: Iterable[int]) -> None:
        if (earlier := next(iter(candidates), None)) is not None:
            self.pairs[at] = earlier
            del self._old[earlier], self._new[at]

    def by_key(self, key: Callable[[Traits], Hashable]) -> None:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at, traits in self._old.items():
            waiting[key(traits)].append(at)
        waiting.pop(None, None)
        for at, traits in list(self._new.items()):
            if same := waiting.get(key(traits)):
                self._pair_with_first(at, [same.popleft()])

    def by_time(self, is_same: Callable[[Traits, Traits], bool]) -> None:
        timed = sorted((traits.times, at) for at, traits in self._old.items() if traits.times)
        times = [pair[0] for pair in timed]
        for at, traits in list(self._new.items()):
            if traits.times:
                first = max(bisect_left(times, traits.times) - _NEIGHBOURS, 0)
                near = timed[first : bisect_right(times, traits.times) + _NEIGHBOURS]
                alone = ((k, self._old[k]) for _, k in near if k in self._old)
                same = (k for k, x in alone if x.could_be_said_with(traits) and is_same(x, traits))
                self._pair_with_first(at, same)

    def by_position(self) -> None:
        """Pair a changed utterance with one like it that follows the same neighbour."""
        for at, traits in list(self._new.items()):
            earlier = (self.pairs[k] for k in range(at - 1, at - 20, -1) if k in self.pairs)
            first = next(earlier, -1) + 1
            near = (k for k in range(first, first + _NEIGHBOURS) if k in self._old)
            self._pair_with_first(at, (k for k in near if traits.resembles(self._old[k])))
