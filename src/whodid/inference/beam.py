"""The n best legal label sets of each frame, by beam search from left to right."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whodid.core.arrays import Doubles, Ints, Scores
from whodid.core.kernel import inner_kernel, kernel
from whodid.inference.constraints import Constraints, Scored

# What a hypothesis knows of a label. An R- or C- role leaves its base owed until that is given.
_OWED, _GIVEN = 1, 2
# The columns of a hypothesis: where its arguments end, its last role, how many bases it owes.
_REACH, _LAST, _DEBTS = range(3)


class NBest(NamedTuple):
    labels: Ints  # [rank, candidate]
    score: Doubles  # [frame, rank]: mean log probability; -inf past a frame's last set


class _Previous(NamedTuple):
    bonus: Doubles  # [previous role, label]
    log_total: Doubles  # [candidate, previous role], to renormalize
    first: int  # the first label that is renormalized


class _Beam(NamedTuple):
    """Hypotheses, best first. The last place is kept for the best one that owes nothing."""

    score: Doubles
    facts: Ints
    known: NDArray[np.uint8]  # [hypothesis, label]


@inner_kernel
def _debts(beam: _Beam, source: int, label: int, base: int) -> int:
    """How many bases a hypothesis would owe after giving a role."""
    paid = beam.known[source, label] == _OWED
    incurred = base != 0 and beam.known[source, base] == 0
    return int(beam.facts[source, _DEBTS] - paid + incurred)


@inner_kernel
def _insert(
    scores: Doubles, steps: Ints, place: int, score: float, source: int, label: int
) -> None:
    while place > 0 and scores[place - 1] < score:
        scores[place] = scores[place - 1]
        steps[place, 0], steps[place, 1] = steps[place - 1, 0], steps[place - 1, 1]
        place -= 1
    scores[place], steps[place, 0], steps[place, 1] = score, source, label


@inner_kernel
def _choose_steps(
    asked: tuple[Scored, Constraints, _Previous],
    candidate: int,
    closing: bool,
    beam: _Beam,
    scores: Doubles,
    steps: Ints,
) -> None:
    """Fill `steps` with the best (hypothesis, label) pairs, and `scores` with their scores."""
    candidates, rules, previous = asked
    own, spare = candidates.log_probability[candidate], len(scores) - 1
    for place in range(len(scores)):
        scores[place] = -math.inf
    spare_score, spare_source, spare_label = -math.inf, 0, 0
    for source in range(len(beam.score)):
        if beam.score[source] == -math.inf:
            continue
        last = beam.facts[source, _LAST]
        covered = rules.disjoint and candidates.spans[candidate, 0] < beam.facts[source, _REACH]
        for label in range(1 if covered else len(own)):
            score = beam.score[source] + own[label]
            if label >= previous.first:
                score += previous.bonus[last, label] - previous.log_total[candidate, last]
            if score <= scores[spare - 1] and score <= spare_score:
                continue
            if rules.baseless[label] or (
                rules.unique[label] and beam.known[source, label] == _GIVEN
            ):
                continue
            debts = _debts(beam, source, label, rules.base[label])
            if debts == 0 and score > spare_score:
                spare_score, spare_source, spare_label = score, source, label
            if score > scores[spare - 1] and not (closing and debts > 0):
                _insert(scores, steps, spare - 1, score, source, label)
    for place in range(spare):
        same = steps[place, 0] == spare_source and steps[place, 1] == spare_label
        if same and scores[place] > -math.inf:
            return
    scores[spare], steps[spare, 0], steps[spare, 1] = spare_score, spare_source, spare_label


@inner_kernel
def _take_steps(beam: _Beam, steps: Ints, base: Ints, end: int, after: _Beam) -> None:
    for place in range(len(after.score)):
        if after.score[place] == -math.inf:
            continue
        source, label = steps[place, 0], steps[place, 1]
        for k in range(beam.known.shape[1]):
            after.known[place, k] = beam.known[source, k]
        for k in range(beam.facts.shape[1]):
            after.facts[place, k] = beam.facts[source, k]
        if label != 0:
            after.facts[place, _REACH], after.facts[place, _LAST] = end, label
            after.facts[place, _DEBTS] = _debts(beam, source, label, base[label])
            after.known[place, label] = _GIVEN
            if base[label] != 0 and after.known[place, base[label]] == 0:
                after.known[place, base[label]] = _OWED


@kernel
def _search(
    asked: tuple[Scored, Constraints, _Previous], beams: tuple[_Beam, _Beam], best: NBest
) -> None:
    candidates, rules, _ = asked
    beam, after = beams
    for frame in range(len(candidates.frames) - 1):
        first = candidates.frames[frame]
        count = candidates.frames[frame + 1] - first
        trail = np.zeros((count, len(beam.score), 2), np.int64)
        beam.score[:] = -math.inf
        beam.score[0] = 0.0
        beam.facts[0], beam.known[0] = 0, 0
        for k in range(count):
            _choose_steps(asked, first + k, k == count - 1, beam, after.score, trail[k])
            _take_steps(beam, trail[k], rules.base, candidates.spans[first + k, 1], after)
            beam, after = after, beam
        for rank in range(len(best.labels)):
            best.score[frame, rank] = beam.score[rank] / max(count, 1)
            place = rank
            for k in range(count - 1 if beam.score[rank] > -math.inf else -1, -1, -1):
                place, best.labels[rank, first + k] = trail[k, place, 0], trail[k, place, 1]


def _conditioned(log_probability: Scores, previous: Scores | None) -> _Previous:
    labels = log_probability.shape[1]
    if previous is None:
        return _Previous(np.zeros((0, 0)), np.zeros((0, 0)), labels)
    first = labels - previous.shape[1]
    if len(previous) != labels or first not in (0, 1) or not np.isfinite(previous).all():
        raise ValueError("the scores for the previous role do not fit the labels")
    bonus = np.zeros((labels, labels))
    bonus[:, first:] = previous - previous.max(1, keepdims=True, initial=0)
    shares = np.exp(log_probability[:, first:])
    tiny = np.finfo(float).tiny
    after = np.log(shares @ np.exp(bonus[:, first:]).T + tiny)
    return _Previous(bonus, after - np.log(shares.sum(1, keepdims=True) + tiny), first)


def beam_search(
    candidates: Scored,
    constraints: Constraints,
    *,
    n: int = 1,
    width: int = 32,
    previous: Scores | None = None,
) -> NBest:
    """Each frame's `n` legal label sets of highest mean log probability. There is always one.

    `previous[i, j]` is the weight for label j of the feature "the last role to the left is i",
    where row 0 means none yet. It is added to each candidate's scores, which are renormalized.
    Without a column for "no role", it only moves probability among the roles.
    """
    if n < 1:
        raise ValueError(f"cannot list {n} label sets")
    labels, places = len(constraints.base), max(width, n) + 1
    candidates = candidates.checked(labels)
    beam, after = (
        _Beam(
            np.zeros(places), np.zeros((places, 3), np.int64), np.zeros((places, labels), np.uint8)
        )
        for _ in range(2)
    )
    best = NBest(
        np.zeros((n, len(candidates.spans)), np.int64), np.zeros((len(candidates.frames) - 1, n))
    )
    conditioned = _conditioned(candidates.log_probability, previous)
    _search((candidates, constraints, conditioned), (beam, after), best)
    return best
