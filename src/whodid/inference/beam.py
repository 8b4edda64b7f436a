"""Find the n best legal label sets of each frame, by beam search from left to right."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whodid.core.arrays import Doubles, Ints
from whodid.inference.constraints import Constraints, Scored
from whodid.runtime.kernel import inner_kernel, kernel

# These are the states of a label in a hypothesis. An R- or C- role needs its base role, which is
# "owed" until the hypothesis gives that role to a candidate.
_OWED, _GIVEN = 1, 2
# A hypothesis records where its last argument ends, and how many base roles it owes.
_REACH, _DEBTS = range(2)


class NBest(NamedTuple):
    """The best label sets of each frame, in order of rank."""

    labels: Ints  # [rank, candidate]
    score: Doubles  # [frame, rank]: mean log probability; -inf past a frame's last set


class _Beam(NamedTuple):
    """The hypotheses, best first.

    The last place is kept for the best one that owes no base role.
    """

    score: Doubles
    facts: Ints
    known: NDArray[np.uint8]  # [hypothesis, label]


@inner_kernel
def _debts(beam: _Beam, source: int, label: int, base: int) -> int:
    """Count the base roles that a hypothesis would owe after giving a candidate this label."""
    paid = beam.known[source, label] == _OWED
    incurred = base != 0 and beam.known[source, base] == 0
    return int(beam.facts[source, _DEBTS] - paid + incurred)


@inner_kernel
def _insert(
    scores: Doubles, steps: Ints, place: int, score: float, source: int, label: int
) -> None:
    """Insert a step at `place` or before it, keeping `scores` in descending order."""
    while place > 0 and scores[place - 1] < score:
        scores[place] = scores[place - 1]
        steps[place, 0], steps[place, 1] = steps[place - 1, 0], steps[place - 1, 1]
        place -= 1
    scores[place], steps[place, 0], steps[place, 1] = score, source, label


@inner_kernel
def _choose_steps(
    problem: tuple[Scored, Constraints],
    candidate: int,
    is_last: bool,
    beam: _Beam,
    scores: Doubles,
    steps: Ints,
) -> None:
    """Fill `steps` with the best (hypothesis, label) pairs, and `scores` with their scores."""
    candidates, rules = problem
    log_probability, spare = candidates.log_probability[candidate], len(scores) - 1
    for place in range(len(scores)):
        scores[place] = -math.inf
    spare_score, spare_source, spare_label = -math.inf, 0, 0
    for source in range(len(beam.score)):
        if beam.score[source] == -math.inf:
            continue
        covered = rules.disjoint and candidates.spans[candidate, 0] < beam.facts[source, _REACH]
        for label in range(1 if covered else len(log_probability)):
            score = beam.score[source] + log_probability[label]
            if score <= scores[spare - 1] and score <= spare_score:
                continue
            repeated = rules.unique[label] and beam.known[source, label] == _GIVEN
            if rules.baseless[label] or repeated:
                continue
            debts = _debts(beam, source, label, rules.base[label])
            if debts == 0 and score > spare_score:
                spare_score, spare_source, spare_label = score, source, label
            if score > scores[spare - 1] and not (is_last and debts > 0):
                _insert(scores, steps, spare - 1, score, source, label)
    for place in range(spare):
        same = steps[place, 0] == spare_source and steps[place, 1] == spare_label
        if same and scores[place] > -math.inf:
            return
    scores[spare], steps[spare, 0], steps[spare, 1] = spare_score, spare_source, spare_label


@inner_kernel
def _take_steps(beam: _Beam, steps: Ints, base: Ints, end: int, after: _Beam) -> None:
    """Fill `after` with the hypotheses that result from applying `steps` to `beam`."""
    for place in range(len(after.score)):
        if after.score[place] == -math.inf:
            continue
        source, label = steps[place, 0], steps[place, 1]
        for k in range(beam.known.shape[1]):
            after.known[place, k] = beam.known[source, k]
        for k in range(beam.facts.shape[1]):
            after.facts[place, k] = beam.facts[source, k]
        if label != 0:
            after.facts[place, _REACH] = end
            after.facts[place, _DEBTS] = _debts(beam, source, label, base[label])
            after.known[place, label] = _GIVEN
            if base[label] != 0 and after.known[place, base[label]] == 0:
                after.known[place, base[label]] = _OWED


@kernel
def _search(problem: tuple[Scored, Constraints], beams: tuple[_Beam, _Beam], best: NBest) -> None:
    candidates, rules = problem
    beam, after = beams
    for frame in range(len(candidates.frames) - 1):
        first = candidates.frames[frame]
        count = candidates.frames[frame + 1] - first
        backpointers = np.zeros((count, len(beam.score), 2), np.int64)
        beam.score[:] = -math.inf
        beam.score[0] = 0.0
        beam.facts[0], beam.known[0] = 0, 0
        for k in range(count):
            _choose_steps(problem, first + k, k == count - 1, beam, after.score, backpointers[k])
            _take_steps(beam, backpointers[k], rules.base, candidates.spans[first + k, 1], after)
            beam, after = after, beam
        for rank in range(len(best.labels)):
            best.score[frame, rank] = beam.score[rank] / max(count, 1)
            place = rank
            for k in range(count - 1 if beam.score[rank] > -math.inf else -1, -1, -1):
                place, best.labels[rank, first + k] = (
                    backpointers[k, place, 0],
                    backpointers[k, place, 1],
                )


def beam_search(
    candidates: Scored, constraints: Constraints, *, n: int = 1, width: int = 32
) -> NBest:
    """Return each frame's `n` legal label sets with the highest mean log probability.

    Every frame has at least one legal set.
    """
    if n < 1:
        raise ValueError(f"cannot list {n} label sets")
    labels, places = len(constraints.base), max(width, n) + 1
    candidates = candidates.checked(labels)
    beam, after = (
        _Beam(
            np.zeros(places), np.zeros((places, 2), np.int64), np.zeros((places, labels), np.uint8)
        )
        for _ in range(2)
    )
    best = NBest(
        np.zeros((n, len(candidates.spans)), np.int64), np.zeros((len(candidates.frames) - 1, n))
    )
    _search((candidates, constraints), (beam, after), best)
    return best
