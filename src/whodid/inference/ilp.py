"""Find each frame's best legal label set with an integer program (Punyakanok et al. 2008)."""

from itertools import pairwise

import numpy as np

from whodid.core.arrays import Bools, Ints, Scores
from whodid.inference.constraints import Constraints, Scored
from whodid.inference.roles import NO_ROLE


def solve(candidates: Scored, constraints: Constraints) -> Ints:
    """Return each candidate's label in its frame's legal set of highest mean log probability."""
    scores, spans, frames = candidates.checked(len(constraints.base))
    labels: Ints = scores.argmax(1)
    for first, end in pairwise(frames.tolist()):
        rows = slice(first, end)
        if constraints.broken(labels[rows], spans[rows]):
            labels[rows] = _solve_frame(scores[rows], spans[rows], constraints)
    return labels


def _worth_giving(gain: Scores, constraints: Constraints) -> Bools:
    """Mark the [candidate, label] pairs that could be in the best solution.

    A role that scores no better than "no role" is useful only as the base of another role.
    """
    possible = (gain > -np.inf) & ~constraints.baseless
    possible[:, NO_ROLE] = False
    wanted: Bools = possible & (gain > 0)
    while True:
        bases = constraints.base[wanted.any(0)]
        if (wanted[:, bases] == possible[:, bases]).all():
            return wanted
        wanted[:, bases] = possible[:, bases]


def _solve_frame(scores: Scores, spans: Ints, constraints: Constraints) -> Ints:
    from scipy.optimize import Bounds, LinearConstraint, milp  # slow to import

    gain = scores - scores[:, [NO_ROLE]]
    # Each of these pairs gets a 0/1 variable.
    candidate, label = np.nonzero(_worth_giving(gain, constraints))
    chosen = np.zeros(len(scores), np.int64)
    if not len(candidate):
        return chosen
    at_most_one = [
        np.unique(candidate)[:, None] == candidate,
        np.unique(label[constraints.unique[label]])[:, None] == label,
    ]
    if constraints.disjoint:  # If two spans overlap, they share the first word of one of them.
        words = np.unique(spans[candidate, 0])[:, None]
        at_most_one.append((spans[candidate, 0] <= words) & (words < spans[candidate, 1]))
    dependent = np.flatnonzero(constraints.base[label] != NO_ROLE)
    itself = dependent[:, None] == np.arange(len(label))
    its_bases = constraints.base[label[dependent]][:, None] == label
    result = milp(
        -gain[candidate, label],
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(np.vstack(at_most_one), ub=1),
            LinearConstraint(itself.astype(float) - its_bases, ub=0),
        ],
        options={"mip_rel_gap": 0},
    )
    given = result.x > 0.5
    chosen[candidate[given]] = label[given]
    return chosen
