"""Sum or maximize over the labellings of a batch of linear chains (Lafferty et al. 2001).

`emission` is [position, label], with the chains end to end. `transition[i, j]` scores label i
followed by label j; its last row and column stand for the chain's start and end. -inf forbids.
"""

import math
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Doubles, Ints, Scores
from whodid.runtime.kernel import inner_kernel, kernel

# Each step sums probabilities of at most 1. Above this, whatever underflowed was too small to
# matter; below it, the sum is redone in log space.
_LEAST_SUM = 1e-200


class ChainMarginals(NamedTuple):
    log_total: Doubles  # of each chain; -inf, with zero marginals, if no labelling is allowed
    emission: Doubles
    transition: Doubles  # [chain, label, next label]: expected counts


class _Steps(NamedTuple):
    """The transitions, indexed by [label, previous label] so that every sum runs along a row."""

    score: Doubles
    top: Doubles  # each row's highest score
    ratio: Doubles  # exp(score - top)


class _Trellis(NamedTuple):
    """Tables indexed by [position, label], with an extra position at each end of the chain."""

    score: Doubles  # of all the paths that end here
    ratio: Doubles  # exp(score), over the position's highest
    arriving: Doubles  # the sum of ratios that gave `score`; 0 where log space did
    flow: Doubles  # the posterior


@inner_kernel
def _best_source(before: Doubles, step: Doubles) -> int:
    best = 0
    for k in range(len(step)):
        if before[k] + step[k] > before[best] + step[best]:
            best = k
    return best


@inner_kernel
def _log_total(before: Doubles, step: Doubles, best: bool) -> float:
    source = _best_source(before, step)
    top: float = before[source] + step[source]
    if best or top == -math.inf:
        return top
    total = 0.0
    for k in range(len(step)):
        total += math.exp(before[k] + step[k] - top)
    return top + math.log(total)


@inner_kernel
def _forward(steps: _Steps, trellis: _Trellis, best: bool) -> None:
    """Turn `trellis.score` from each cell's own score into that of the paths up to it."""
    for position in range(1, len(trellis.score)):
        before, ratio = trellis.score[position - 1], trellis.ratio[position - 1]
        top = -math.inf
        for score in before:
            top = max(top, score)
        summable = not best and top > -math.inf
        for k in range(len(before) if summable else 0):
            ratio[k] = math.exp(before[k] - top)
        for label in range(len(before)):
            if trellis.score[position, label] == -math.inf:
                continue
            total, step = 0.0, steps.ratio[label]
            for k in range(len(before) if summable else 0):
                total += ratio[k] * step[k]
            if total > _LEAST_SUM:
                trellis.arriving[position, label] = total
                trellis.score[position, label] += math.log(total) + top + steps.top[label]
            else:
                trellis.score[position, label] += _log_total(before, steps.score[label], best)


@inner_kernel
def _backward(steps: _Steps, trellis: _Trellis, best: bool, counts: Doubles) -> None:
    """Send each cell's posterior back to the cells that led to it, counting the steps taken."""
    for position in range(len(trellis.score) - 1, 0, -1):
        before, ratio = trellis.score[position - 1], trellis.ratio[position - 1]
        into = trellis.flow[position - 1]
        for label in range(len(before)):
            flow, taken = trellis.flow[position, label], counts[label]
            if flow == 0:
                continue
            if best:
                source = _best_source(before, steps.score[label])
                into[source] += flow
                taken[source] += flow
            elif trellis.arriving[position, label] > 0:
                scale, step = flow / trellis.arriving[position, label], steps.ratio[label]
                for k in range(len(before)):
                    share = ratio[k] * step[k] * scale
                    into[k] += share
                    taken[k] += share
            else:
                total = _log_total(before, steps.score[label], False)
                for k in range(len(before)):
                    share = flow * math.exp(before[k] + steps.score[label, k] - total)
                    into[k] += share
                    taken[k] += share


@kernel
def _run_chains(
    emission: Doubles, steps: _Steps, lengths: Ints, best: bool, counts: Doubles
) -> tuple[Doubles, Doubles]:
    """Return each chain's log total and each cell's posterior, and add transitions to `counts`.

    `counts` has a table for each chain, or a single table that all the chains add to.
    """
    totals, flows = np.zeros(len(lengths)), np.zeros_like(emission)
    first, boundary = 0, emission.shape[1]
    for chain, n in enumerate(lengths):
        planes = np.zeros((4, n + 2, boundary + 1))
        trellis = _Trellis(planes[0], planes[1], planes[2], planes[3])
        trellis.score[:] = -math.inf
        trellis.score[0, boundary] = trellis.score[n + 1, boundary] = 0.0
        for position in range(n):
            for label in range(boundary):
                trellis.score[position + 1, label] = emission[first + position, label]
        _forward(steps, trellis, best)
        totals[chain] = trellis.score[n + 1, boundary]
        if totals[chain] > -math.inf:
            trellis.flow[n + 1, boundary] = 1.0
            _backward(steps, trellis, best, counts[chain % len(counts)])
            for position in range(n):
                for label in range(boundary):
                    flows[first + position, label] = trellis.flow[position + 1, label]
        first += n
    return totals, flows


def _run(
    emission: Scores, transition: Scores, lengths: Ints, best: bool, tables: int
) -> ChainMarginals:
    size = emission.shape[1] + 1
    if len(emission) != lengths.sum() or transition.shape != (size, size) or (lengths < 0).any():
        raise ValueError("the scores do not fit the chains")
    score = np.ascontiguousarray(transition.T, np.float64)
    top = np.nan_to_num(score.max(1), neginf=0.0)
    steps, counts = _Steps(score, top, np.exp(score - top[:, None])), np.zeros((tables, size, size))
    found = _run_chains(np.ascontiguousarray(emission, np.float64), steps, lengths, best, counts)
    return ChainMarginals(*found, counts.transpose(0, 2, 1))


def chain_marginals(
    emission: Scores, transition: Scores, lengths: Ints, *, best: bool = False
) -> ChainMarginals:
    """Sum over labellings. With `best`, maximize instead, so that the marginals are counts."""
    return _run(emission, transition, lengths, best, tables=len(lengths))


def best_paths(emission: Scores, transition: Scores, lengths: Ints) -> Ints:
    """Return each position's label in its chain's best labelling, or 0 if none is allowed."""
    labels: Ints = _run(emission, transition, lengths, True, tables=1).emission.argmax(1)
    return labels
