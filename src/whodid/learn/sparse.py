"""Kernels between rows of hashed features and a vector of weights.

A feature's hash picks where its run of weights starts, one weight a label. Runs overlap freely,
which spreads the busy "no role" weights over the whole vector. The vector is cut into shards that
no run crosses, so that threads can update it without locks, always in the same order.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from whodid.core.arrays import Floats, Hashes, Ints
from whodid.core.kernel import inner_kernel, kernel

SHARD_BITS = 4
SHARD_MARGIN = 512  # room for the longest run that starts in a shard's last place
_LANES = 16

Indices = NDArray[np.uint32]


class Rows(NamedTuple):
    """Features for each p, each a, then each pair; and which pairs there are."""

    hashes: Hashes
    bounds: Ints
    start: Ints  # of each p: its first partner among the a
    size: Ints  # of each p: how many partners


class Gradient(NamedTuple):
    """For each row of features, the labels with a slope worth following."""

    hashes: Hashes
    bounds: Ints
    slope_bounds: Ints
    labels: Indices
    slopes: Floats


def _add_lanes(total: Floats, at: int, weights: Floats, start: np.int64) -> None:
    total[at : at + _LANES] += weights[start : start + _LANES]


@intrinsic
def _vector_add(_: Any, total: Any, at: Any, weights: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def lanes(array: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, values[array]).data
            vector = ir.VectorType(ir.FloatType(), _LANES).as_pointer()
            return builder.bitcast(builder.gep(data, [values[array + 1]]), vector)

        both = builder.fadd(builder.load(lanes(0), align=4), builder.load(lanes(2), align=4))
        builder.store(both, lanes(0), align=4)

    return types.void(total, types.int64, weights, types.int64), generate


@overload(_add_lanes, strict=False)
def _compiled_add_lanes(total: Any, at: Any, weights: Any, start: Any) -> Callable[..., None]:
    """As one vector instruction: a short loop leaves room for many cache misses in flight."""
    add: Any = _vector_add
    return lambda total, at, weights, start: add(total, at, weights, start)


@inner_kernel
def _run_start(feature: np.uint32, bits: int) -> np.uint32:
    place = np.uint32(feature >> np.uint32(32 - bits))
    return np.uint32(place + np.uint32(feature >> np.uint32(32 - SHARD_BITS)) * SHARD_MARGIN)


@inner_kernel
def _add_row(weights: Floats, bits: int, features: Hashes, width: int, total: Floats) -> None:
    if width == 1:
        alone = np.float32(0)
        for feature in features:
            alone += weights[_run_start(feature, bits)]
        total[0] += alone
        return
    for feature in features:
        start = np.int64(_run_start(feature, bits))
        for lane in range(0, width, _LANES):
            _add_lanes(total, lane, weights, start + lane)


@inner_kernel
def _score_rows(weights: Floats, bits: int, rows: Rows, words: Floats, out: Floats) -> None:
    hashes, edges, width = rows.hashes, rows.bounds, out.shape[1]
    total, pair = words[-1], 0
    for row in range(len(words) - 1):
        _add_row(weights, bits, hashes[edges[row] : edges[row + 1]], width, words[row])
    for p in range(len(rows.start)):
        for a in range(rows.start[p], rows.start[p] + rows.size[p]):
            of_p, of_a, row = words[p], words[len(rows.start) + a], len(words) - 1 + pair
            for label in range(width):
                total[label] = 0
            _add_row(weights, bits, hashes[edges[row] : edges[row + 1]], width, total)
            for label in range(width):
                out[pair, label] = total[label] + (of_p[label] + of_a[label])
            pair += 1


@kernel
def score(weights: Floats, bits: int, rows: Rows, width: int) -> Floats:
    """[pair, label]: the sum of the pair's features' weights."""
    out = np.empty((rows.size.sum(), width), np.float32)
    lanes = 1 if width == 1 else -(-width // _LANES) * _LANES
    _score_rows(
        weights, bits, rows, np.zeros((len(rows.bounds) - len(out), lanes), np.float32), out
    )
    return out


@inner_kernel
def _keep_steep(slopes: Floats, least: np.float32, row: int, gradient: Gradient) -> None:
    size, steep = gradient.slope_bounds[row], False
    for slope in slopes:
        steep |= abs(slope) > least
    for label in range(len(slopes) if steep else 0):
        gradient.labels[size], gradient.slopes[size] = label, slopes[label]
        size += abs(slopes[label]) > least
    gradient.slope_bounds[row + 1] = size


@inner_kernel
def _sparsify(
    rows: Rows, slopes: Floats, least: np.float32, words: Floats, gradient: Gradient
) -> None:
    pair = 0
    for p in range(len(rows.start)):
        for a in range(rows.start[p], rows.start[p] + rows.size[p]):
            of_p, of_a, own = words[p], words[len(rows.start) + a], slopes[pair]
            for label in range(len(own)):
                of_p[label] += own[label]
            for label in range(len(own)):
                of_a[label] += own[label]
            pair += 1
    for row in range(len(rows.bounds) - 1):
        _keep_steep(
            words[row] if row < len(words) else slopes[row - len(words)], least, row, gradient
        )


@kernel
def sparse_gradient(rows: Rows, slopes: Floats, least: float) -> Gradient:
    """From the loss's slope in each [pair, label] score, ignoring those within `least` of zero."""
    count, width = len(rows.bounds) - 1, slopes.shape[1]
    gradient = Gradient(
        rows.hashes,
        rows.bounds,
        np.zeros(count + 1, np.int64),
        np.empty(count * width + 1, np.uint32),
        np.empty(count * width + 1, np.float32),
    )
    words = np.zeros((count - len(slopes), width), np.float32)
    _sparsify(rows, slopes, np.float32(least), words, gradient)
    return gradient


class Share(NamedTuple):
    """One thread's part in an update."""

    first_shard: int
    shards: int
    touched: Indices  # the weights that have a slope to follow; the last place counts them


@inner_kernel
def _accumulate(state: Floats, bits: int, gradient: Gradient, share: Share, own: Indices) -> None:
    touched, last = share.touched, len(share.touched) - 1
    count = np.uint64(touched[last])
    for row in range(len(gradient.bounds) - 1):
        first, end = gradient.slope_bounds[row], gradient.slope_bounds[row + 1]
        if first == end:
            continue
        size = np.uint32(0)
        for feature in gradient.hashes[gradient.bounds[row] : gradient.bounds[row + 1]]:
            own[size] = _run_start(feature, bits)
            shard = np.uint32(feature >> np.uint32(32 - SHARD_BITS))
            size = np.uint32(size + (np.uint32(shard - share.first_shard) < share.shards))
        for entry in range(first, end):
            label, slope = gradient.labels[entry], gradient.slopes[entry]
            for start in own[:size]:
                weight = np.uint32(start + label)
                before = state[weight, 0]
                after = before + slope
                # Zero means untouched, so a sum that cancels must not pass for it.
                state[weight, 0] = after if after != 0 else np.float32(1e-30)
                touched[count] = weight
                count += np.uint64(before == 0)
    touched[last] = count


@kernel
def accumulate(state: Floats, bits: int, gradient: Gradient, share: Share) -> None:
    """Add to `state[weight, 0]`, the mini-batch's slope, within this thread's shards."""
    longest = 0
    for row in range(len(gradient.bounds) - 1):
        longest = max(longest, gradient.bounds[row + 1] - gradient.bounds[row])
    _accumulate(state, bits, gradient, share, np.empty(longest + 1, np.uint32))


@kernel
def descend(weights: Floats, state: Floats, touched: Indices, rate: float, floor: float) -> None:
    """One AdaGrad step on the touched weights. `state[weight, 1]` sums the squared slopes."""
    for k in range(touched[-1]):
        weight = touched[k]
        slope, state[weight, 0] = state[weight, 0], 0
        state[weight, 1] += slope * slope
        weights[weight] -= np.float32(rate) * slope / np.sqrt(state[weight, 1] + np.float32(floor))
    touched[-1] = 0


@kernel
def shrink_and_average(
    weights: Floats, state: Floats, average: Floats, settings: tuple[float, float, float]
) -> None:
    """Take L2's proximal step on every weight, then move the average toward the weights."""
    decay, floor, pull = np.float32(settings[0]), np.float32(settings[1]), np.float32(settings[2])
    for weight in range(len(weights)):
        weights[weight] /= np.float32(1) + decay / np.sqrt(state[weight, 1] + floor)
        average[weight] += pull * (weights[weight] - average[weight])
