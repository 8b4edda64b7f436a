"""Checking a hashed model's gradient against finite differences."""

import numpy as np
from pytest import approx

from whodid.learn import sparse
from whodid.learn.weights import Weights

STEP = 32  # in quanta


def random_weights(rng):
    weights = Weights.zeros(0)
    weights.vector[:] = rng.integers(-200, 200, size=len(weights.vector))
    return weights


def dense(weights, gradients):
    state = np.zeros((len(weights.vector), sparse.STATE_COLUMNS), np.float32)
    share = sparse.Share(0, 1 << sparse.SHARD_BITS, np.zeros(len(state) + 2, np.uint32))
    for gradient in gradients:
        sparse.accumulate(state, weights.bits, gradient, share)
    return (state.view(np.int32)[:, 0] >> 1) * sparse.GRADIENT_QUANTUM


def check_gradient(weights, loss, gradients, rng):
    """`loss()` reads `weights`. Tries the steepest weights, some others in use, and any at all."""
    score_gradients = dense(weights, gradients)
    steepest = np.argsort(-abs(score_gradients))[:15]
    assert abs(score_gradients[steepest]).min() > 0.05
    for index in [
        *steepest,
        *rng.choice(np.flatnonzero(score_gradients), 15),
        *rng.choice(len(score_gradients), 5),
    ]:
        losses = []
        for change in (STEP, -2 * STEP):
            weights.vector[index] += change
            losses.append(loss())
        weights.vector[index] += STEP
        measured = (losses[0] - losses[1]) / (2 * STEP * sparse.QUANTUM)
        assert score_gradients[index] == approx(measured, rel=0.01, abs=0.005)
