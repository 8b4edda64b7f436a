"""Sum over each predicate-word pair's labels, without the pair's arc and with it.

These are compiled kernels because NumPy is slow on many short rows.
"""

import numpy as np

from whodid.core.arrays import Scores
from whodid.runtime.kernel import inner_kernel, kernel


def summed_out(role: Scores, link: Scores) -> tuple[Scores, Scores, Scores]:
    """Return the labels' weights, their sums and their log totals.

    The first axis of each result is 0 without the pair's arc and 1 with it.
    """
    weights, top = _shifted(role, link)
    np.exp(weights, out=weights)  # NumPy vectorizes exp, which a kernel would not.
    sums = np.einsum("ijk->ij", weights)
    return weights, sums, top + np.log(sums)


@inner_kernel
def _shift(role: Scores, link: Scores, out: Scores, top: Scores) -> None:
    for pair in range(len(role)):
        off, on = role[pair, 0], role[pair, 0] + link[pair, 0]
        for label in range(role.shape[1]):
            off, on = max(off, role[pair, label]), max(on, role[pair, label] + link[pair, label])
        top[0, pair], top[1, pair] = off, on
        for label in range(role.shape[1]):
            out[0, pair, label] = role[pair, label] - off
        for label in range(role.shape[1]):
            out[1, pair, label] = role[pair, label] + link[pair, label] - on


@kernel
def _shifted(role: Scores, link: Scores) -> tuple[Scores, Scores]:
    out, top = np.empty((2, *role.shape), role.dtype), np.empty((2, len(role)), role.dtype)
    _shift(role, link, out, top)
    return out, top


@kernel
def mix(weights: Scores, factors: Scores) -> None:
    """Scale each row of both tables by its factor, and add the second table to the first."""
    for pair in range(weights.shape[1]):
        off, on = factors[0, pair], factors[1, pair]
        for label in range(weights.shape[2]):
            weights[1, pair, label] *= on
        for label in range(weights.shape[2]):
            weights[0, pair, label] = weights[0, pair, label] * off + weights[1, pair, label]
