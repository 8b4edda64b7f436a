"""Matching two sides' frames and arguments one to one, after Wu and Palmer (2011).

The similarity of a sentence pair follows MEANT (Lo and Wu, 2011), with word links as the judge
of whether two fillers mean the same.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from whodid.core.sentence import Sentence
from whodid.core.spelling import standard_role
from whodid.metrics.counts import f_measure
from whodid.roles.subtrees import heads_to_spans
from whodid.tasks.crosslingual.fillers import Event, Filler, events, overlap
from whodid.tasks.crosslingual.links import Links

Item = TypeVar("Item")

# Two arguments that overlap less share only a stray link or a word inside a clause.
_LEAST_OVERLAP = 0.25
_LEAST_UNLINKED = 0.5  # Two frames whose predicates are not linked must overlap this much to match.
_TIE_BREAK = 1e-6


class ArgumentMatch(NamedTuple):
    """Two matched arguments, or an unmatched one, which is `implicit` if left unsaid."""

    source: Filler | None
    target: Filler | None
    overlap: float = 0.0
    implicit: bool = False


class FrameMatch(NamedTuple):
    """Two matched frames, or an unmatched one."""

    source: Event | None
    target: Event | None
    overlap: float = 0.0
    arguments: Sequence[ArgumentMatch] = ()


class Similarity(NamedTuple):
    """Scores from 0 to 1. Precision is the share of the target that the source supports."""

    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return f_measure(self.precision, self.recall)


class PairMatch(NamedTuple):
    source: Sentence
    target: Sentence
    links: Links
    frames: list[FrameMatch]

    def similarity(self, *, labelled: bool = True) -> Similarity | None:
        """Return the pair's similarity, or None if it has no frames or a side is unannotated.

        A frame earns the share of its predicate and arguments that are matched, and weighs as
        much as the words that it covers.
        """
        if not self.frames or self.source.frames is None or self.target.frames is None:
            return None
        credits = [_credit(match, labelled) for match in self.frames]
        return Similarity(
            _weighted([match.target for match in self.frames], credits),
            _weighted([match.source for match in self.frames], credits),
        )


def _credit(match: FrameMatch, labelled: bool) -> float:
    if match.source is None or match.target is None:
        return 0.0
    return overlap(match.source.predicate, match.target.predicate) + sum(
        share
        for source, target, share, _ in match.arguments
        if source and target and (source.has_role_of(target) or not labelled)
    )


def _weighted(side: list[Event | None], credits: list[float]) -> float:
    present = [(event, credit) for event, credit in zip(side, credits, strict=True) if event]
    earned = sum(event.size * credit / (1 + len(event.arguments)) for event, credit in present)
    return earned / sum(event.size for event, _ in present) if present else 0.0


def match_pair(source: Sentence, target: Sentence, links: Links) -> PairMatch:
    """Find the matching with the greatest total overlap. A tree first turns heads into spans."""
    source, target = (s if s.heads is None else heads_to_spans(s) for s in (source, target))
    sources, targets = events(source, target, links)
    tried = [[_match_frames(one, other) for other in targets] for one in sources]
    weights = [[match.overlap for match in row] for row in tried]
    frames = [
        FrameMatch(_at(sources, i), _at(targets, j)) if i is None or j is None else tried[i][j]
        for i, j in best_matching(weights, len(targets))
    ]
    return PairMatch(source, target, links, frames)


def best_matching(
    weights: list[list[float]], columns: int
) -> Iterator[tuple[int | None, int | None]]:
    """Yield each row with its column or None, then the unmatched columns. Zero is no match."""
    table = np.array(weights, np.float64).reshape(len(weights), columns)
    best = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    chosen = {int(i): int(j) for i, j in best if table[i, j] > 0}
    yield from ((i, chosen.get(i)) for i in range(len(weights)))
    yield from ((None, j) for j in sorted(set(range(columns)) - set(chosen.values())))


def _at(items: list[Item], index: int | None) -> Item | None:
    return None if index is None else items[index]


def _match_frames(source: Event, target: Event) -> FrameMatch:
    """Match two frames, giving zero overlap if they cannot be the same event.

    One shared argument is not enough, since neighbouring verbs often share one.
    """
    shares = [[overlap(one, other) for other in target.arguments] for one in source.arguments]
    predicates = overlap(source.predicate, target.predicate)
    if not (predicates or any(map(any, shares))):
        return FrameMatch(source, target)
    weights = [
        [
            (share + _TIE_BREAK * one.has_role_of(other)) * (share >= _LEAST_OVERLAP)
            for other, share in zip(target.arguments, row, strict=True)
        ]
        for one, row in zip(source.arguments, shares, strict=True)
    ]
    arguments = [
        ArgumentMatch(
            _at(source.arguments, i),
            _at(target.arguments, j),
            0.0 if i is None or j is None else shares[i][j],
        )
        for i, j in best_matching(weights, len(target.arguments))
    ]
    matched = [match.overlap for match in arguments if match.overlap]
    total = 2 * (predicates + sum(matched)) / (2 + len(source.arguments) + len(target.arguments))
    if not predicates and (len(matched) < 2 or total < _LEAST_UNLINKED):
        return FrameMatch(source, target)
    return FrameMatch(source, target, total, _with_implicit(arguments, source, target))


def _with_implicit(
    matches: list[ArgumentMatch], source: Event, target: Event
) -> list[ArgumentMatch]:
    spare_sources = [match.source for match in matches if match.source and not match.target]
    spare_targets = [match.target for match in matches if match.target and not match.source]
    implicit = [filler for filler in spare_sources if _is_unsaid(filler, target, spare_targets)]
    implicit += [filler for filler in spare_targets if _is_unsaid(filler, source, spare_sources)]
    return [
        match._replace(implicit=(match.source or match.target) in implicit) for match in matches
    ]


def _is_unsaid(filler: Filler, other: Event, spare: list[Filler]) -> bool:
    """Return whether a core argument has no translation and no unlinked counterpart.

    Aligners often link a dropped pronoun to its verb, which is no translation of it.
    """
    is_translated = not other.predicate.words.issuperset(filler.linked)
    if is_translated or not _is_core(filler) or other.frame.partial:
        return False
    return not any(
        rival.has_role_of(filler) or (_is_core(rival) and not rival.reach) for rival in spare
    )


def _is_core(filler: Filler) -> bool:
    return not standard_role(filler.role).startswith("ARGM")
