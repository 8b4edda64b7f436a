"""Each frame's best legal label set, exactly, by an integer program (Punyakanok et al. 2008)."""

from itertools import pairwise

import numpy as np

from whodid.core.arrays import Bools, Ints, Scores
from whodid.inference.constraints import Constraints, Scored
from whodid.inference.roles import NO_ROLE


def solve(candidates: Scored, constraints: Constraints) -> Ints:
    """Each candidate's label in its frame's legal set of highest mean log probability."""
    scores, spans, frames = candidates.checked(len(constraints.base))
    labels: Ints = scores.argmax(1)
    for first, end in pairwise(frames.tolist()):
        rows = slice(first, end)
        if constraints.broken(labels[rows], spans[rows]):
            labels[rows] = _solve_frame(scores[rows], spans[rows], constraints)
    return labels


def _worth_giving(gain: Scores, constraints: Constraints) -> Bools:
    """[candidate, label]. A role that gains nothing can only be wanted as another's base."""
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
    owner, label = np.nonzero(_worth_giving(gain, constraints))  # a 0/1 variable for each
    chosen = np.zeros(len(scores), np.int64)
    if not len(owner):
        return chosen
    at_most_one = [
        np.unique(owner)[:, None] == owner,
        np.unique(label[constraints.unique[label]])[:, None] == label,
    ]
    if constraints.disjoint:  # spans that overlap share the first word of one of them
        words = np.unique(spans[owner, 0])[:, None]
        at_most_one.append((spans[owner, 0] <= words) & (words < spans[owner, 1]))
    dependent = np.flatnonzero(constraints.base[label] != NO_ROLE)
    itself = dependent[:, None] == np.arange(len(label))
    its_bases = constraints.base[label[dependent]][:, None] == label
    result = milp(
        -gain[owner, label],
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(np.vstack(at_most_one), ub=1),
            LinearConstraint(itself.astype(float) - its_bases, ub=0),
        ],
        options={"mip_rel_gap": 0},
    )
    given = result.x > 0.5
    chosen[owner[given]] = label[given]
    return chosen
