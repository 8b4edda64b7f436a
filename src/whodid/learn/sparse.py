"""Kernels between rows of hashed features and a vector of weights.

A feature's hash picks where its run of weights starts, one weight a label. Runs overlap freely,
which spreads the busy "no role" weights over the whole vector. The vector is cut into shards that
no run crosses, so that threads can update it without locks.

Scoring waits on memory, so it reads weights as 16-bit multiples of QUANTUM. Training keeps the
exact ones in `state`.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from whodid.core.arrays import Floats, Hashes, Ints
from whodid.runtime.kernel import inner_kernel, kernel
from whodid.runtime.vectors import instruction, load, store

SHARD_BITS = 4
SHARD_MARGIN = 512  # room for the longest run that starts in a shard's last place
QUANTUM = 2.0**-11
GRADIENT_QUANTUM = 2.0**-14
_LANES = 16
_QUEUE = 4096
_SCALARS_AHEAD, _RUNS_AHEAD = 128, 32

Indices = NDArray[np.uint32]
Quanta = NDArray[np.int16]
Sums = NDArray[np.int32]

# The columns of `state`, side by side so that an update touches one cache line.
STATE_COLUMNS = 4
_GRADIENT, _SQUARED_GRADIENTS, _WEIGHT, AVERAGE = range(STATE_COLUMNS)


class Rows(NamedTuple):
    """Features for each p, each a, then each pair; and which pairs there are."""

    hashes: Hashes
    bounds: Ints
    start: Ints  # of each p: its first partner among the a
    size: Ints  # of each p: how many partners


class Gradient(NamedTuple):
    """For each row of features, the labels with a gradient worth following."""

    hashes: Hashes
    bounds: Ints
    gradient_bounds: Ints
    labels: Indices
    score_gradients: Floats


def _emit_vector_add(builder: Any, total: Any, more: Any) -> None:
    sums = load(builder, total, _LANES)
    store(builder, builder.add(sums, builder.sext(load(builder, more, _LANES), sums.type)), total)


def _emit_prefetch(builder: Any, address: Any) -> None:
    number = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
    prefetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    reading, keep_close, data = number(0), number(3), number(1)
    builder.call(prefetch, [builder.bitcast(address, cgutils.voidptr_t), reading, keep_close, data])


@instruction(_emit_vector_add)
def _add_lanes(places: tuple[Sums, int, Quanta, np.int64], _: tuple[()]) -> None:
    total, at, weights, start = places
    total[at : at + _LANES] += weights[start : start + _LANES]


@instruction(_emit_prefetch)
def _prefetch(place: tuple[NDArray[Any], np.int64], _: tuple[()]) -> None:
    """Start loading what will be read soon."""


@inner_kernel
def _run_start(feature: np.uint32, bits: int) -> np.int64:
    place = np.uint32(feature >> np.uint32(32 - bits))
    return np.int64(place + np.uint32(feature >> np.uint32(32 - SHARD_BITS)) * SHARD_MARGIN)


@inner_kernel
def _add_row(weights: Quanta, bits: int, rows: Rows, row: int, total: Sums) -> None:
    hashes, last = rows.hashes, len(rows.hashes) - 1
    for k in range(rows.bounds[row], rows.bounds[row + 1]):
        start = _run_start(hashes[np.uint64(k)], bits)
        ahead = _run_start(hashes[np.uint64(min(k + _RUNS_AHEAD, last))], bits)
        _prefetch((weights, ahead + len(total) - 1), ())
        for lane in range(0, len(total), _LANES):
            _prefetch((weights, ahead + lane), ())
            _add_lanes((total, lane, weights, start + lane), ())


@inner_kernel
def _score_rows(weights: Quanta, bits: int, rows: Rows, words: Sums, out: Floats) -> None:
    total, pair = words[-1], 0
    for row in range(len(words) - 1):
        _add_row(weights, bits, rows, row, words[row])
    for p in range(len(rows.start)):
        for a in range(rows.start[p], rows.start[p] + rows.size[p]):
            of_p, of_a, of_pair = words[p], words[len(rows.start) + a], out[pair]
            for label in range(len(total)):
                total[label] = of_p[label] + of_a[label]
            _add_row(weights, bits, rows, len(words) - 1 + pair, total)
            for label in range(len(of_pair)):
                of_pair[label] = np.float32(total[label]) * np.float32(QUANTUM)
            pair += 1


@inner_kernel
def _score_one_label(weights: Quanta, bits: int, rows: Rows, sums: Sums, out: Floats) -> None:
    hashes, last, firsts = rows.hashes, len(rows.hashes) - 1, len(rows.start)
    for row in range(len(sums)):
        total = np.int64(0)
        for k in range(rows.bounds[row], rows.bounds[row + 1]):
            ahead = hashes[np.uint64(min(k + _SCALARS_AHEAD, last))]
            _prefetch((weights, _run_start(ahead, bits)), ())
            total += weights[np.uint64(_run_start(hashes[np.uint64(k)], bits))]
        sums[row] = total
    pair = 0
    for p in range(firsts):
        of_a, both = sums[firsts + rows.start[p] :], sums[len(sums) - len(out) + pair :]
        for a in range(rows.size[p]):
            out[np.uint64(pair + a)] = np.float32(sums[p] + of_a[a] + both[a]) * np.float32(QUANTUM)
        pair += rows.size[p]


@kernel
def score(weights: Quanta, bits: int, rows: Rows, width: int) -> Floats:
    """[pair, label]: the sum of the pair's features' weights."""
    out, count = np.empty((rows.size.sum(), width), np.float32), len(rows.bounds) - 1
    if width == 1:
        _score_one_label(weights, bits, rows, np.empty(count, np.int32), out.reshape(-1))
    else:
        lanes = -(-width // _LANES) * _LANES
        _score_rows(weights, bits, rows, np.zeros((count + 1 - len(out), lanes), np.int32), out)
    return out


@inner_kernel
def _keep_steep(score_gradients: Floats, least: np.float32, row: int, gradient: Gradient) -> None:
    size, matters = gradient.gradient_bounds[row], False
    for value in score_gradients:
        matters |= abs(value) > least
    for label in range(len(score_gradients) if matters else 0):
        gradient.labels[size], gradient.score_gradients[size] = label, score_gradients[label]
        size += abs(score_gradients[label]) > least
    gradient.gradient_bounds[row + 1] = size


@inner_kernel
def _sparsify(
    rows: Rows, score_gradients: Floats, least: np.float32, words: Floats, gradient: Gradient
) -> None:
    pair = 0
    for p in range(len(rows.start)):
        for a in range(rows.start[p], rows.start[p] + rows.size[p]):
            of_p, of_a, of_pair = words[p], words[len(rows.start) + a], score_gradients[pair]
            for label in range(len(of_pair)):
                of_p[label] += of_pair[label]
            for label in range(len(of_pair)):
                of_a[label] += of_pair[label]
            pair += 1
    for row in range(len(rows.bounds) - 1):
        _keep_steep(
            words[row] if row < len(words) else score_gradients[row - len(words)],
            least,
            row,
            gradient,
        )


@kernel
def sparse_gradient(rows: Rows, score_gradients: Floats, least: float) -> Gradient:
    """From the gradient of each [pair, label] score, ignoring those within `least` of zero."""
    count, width = len(rows.bounds) - 1, score_gradients.shape[1]
    gradient = Gradient(
        rows.hashes,
        rows.bounds,
        np.zeros(count + 1, np.int64),
        np.empty(count * width + 1, np.uint32),
        np.empty(count * width + 1, np.float32),
    )
    words = np.zeros((count - len(score_gradients), width), np.float32)
    _sparsify(rows, score_gradients, np.float32(least), words, gradient)
    return gradient


class Share(NamedTuple):
    """One thread's part in an update."""

    first_shard: int
    shards: int
    touched: Indices  # the weights that have a gradient to follow; the last place counts them


@inner_kernel
def _add_gradients(sums: Sums, queue: Sums, size: int, touched: Indices) -> None:
    """Whole numbers add up alike in any order. A sum's lowest bit marks its weight as touched."""
    count = np.uint64(touched[-1])
    for k in range(size):
        _prefetch((sums, np.int64(queue[0, min(k + _SCALARS_AHEAD, size - 1)]) * STATE_COLUMNS), ())
        weight = np.uint64(np.uint32(queue[0, k]))
        before = sums[weight * np.uint64(STATE_COLUMNS)]
        sums[weight * np.uint64(STATE_COLUMNS)] = (before | 1) + 2 * queue[1, k]
        touched[count] = weight
        count += np.uint64(before == 0)
    touched[-1] = count


@inner_kernel
def _accumulate(sums: Sums, bits: int, gradient: Gradient, share: Share, queue: Sums) -> None:
    """Queue (weight, gradient) first, so that the loop which waits on memory can look ahead."""
    places, queued = queue[2], 0
    for row in range(len(gradient.bounds) - 1):
        first, end = gradient.gradient_bounds[row], gradient.gradient_bounds[row + 1]
        if first == end:
            continue
        size = np.uint32(0)
        for feature in gradient.hashes[gradient.bounds[row] : gradient.bounds[row + 1]]:
            places[size] = _run_start(feature, bits)
            shard = np.uint32(feature >> np.uint32(32 - SHARD_BITS))
            size = np.uint32(size + (np.uint32(shard - share.first_shard) < share.shards))
        for entry in range(first, end):
            label = gradient.labels[entry]
            quanta = np.int32(
                np.rint(gradient.score_gradients[entry] / np.float32(GRADIENT_QUANTUM))
            )
            for k in range(size):
                queue[0, np.uint64(queued + k)] = places[k] + label
                queue[1, np.uint64(queued + k)] = quanta
            queued += int(size)
            if queued >= _QUEUE:
                _add_gradients(sums, queue, queued, share.touched)
                queued = 0
    _add_gradients(sums, queue, queued, share.touched)


@kernel
def accumulate(state: Floats, bits: int, gradient: Gradient, share: Share) -> None:
    """Add to the mini-batch's gradients, within this thread's shards."""
    longest = 0
    for row in range(len(gradient.bounds) - 1):
        longest = max(longest, gradient.bounds[row + 1] - gradient.bounds[row])
    queue = np.empty((3, _QUEUE + longest + 1), np.int32)
    _accumulate(state.view(np.int32).reshape(-1)[_GRADIENT:], bits, gradient, share, queue)


@inner_kernel
def _quanta(weight: np.float32) -> np.int16:
    return np.int16(min(max(np.rint(weight / np.float32(QUANTUM)), -32767), 32767))


@kernel
def quantized(exact: Floats, scale: float) -> Quanta:
    weights = np.empty(len(exact), np.int16)
    for weight in range(len(exact)):
        weights[weight] = _quanta(exact[weight] * np.float32(scale))
    return weights


@kernel
def descend(weights: Quanta, state: Floats, touched: Indices, rate: float, epsilon: float) -> None:
    """One AdaGrad step on the touched weights."""
    sums, cells, count = state.view(np.int32), state.reshape(-1), int(touched[-1])
    for k in range(count):
        ahead = np.int64(touched[min(k + _RUNS_AHEAD, count - 1)])
        _prefetch((cells, ahead * STATE_COLUMNS), ())
        _prefetch((weights, ahead), ())
        weight = touched[k]
        gradient = np.float32(sums[weight, _GRADIENT] >> 1) * np.float32(GRADIENT_QUANTUM)
        sums[weight, _GRADIENT] = 0
        state[weight, _SQUARED_GRADIENTS] += gradient * gradient
        damping = np.sqrt(state[weight, _SQUARED_GRADIENTS] + np.float32(epsilon))
        state[weight, _WEIGHT] -= np.float32(rate) * gradient / damping
        weights[weight] = _quanta(state[weight, _WEIGHT])
    touched[-1] = 0


@kernel
def shrink_and_average(
    weights: Quanta, state: Floats, settings: tuple[float, float, float]
) -> None:
    """Take L2's proximal step on every weight, then move the average toward the weights."""
    decay, epsilon, pull = np.float32(settings[0]), np.float32(settings[1]), np.float32(settings[2])
    for weight in range(len(weights)):
        damping = np.sqrt(state[weight, _SQUARED_GRADIENTS] + epsilon)
        state[weight, _WEIGHT] *= damping / (damping + decay)
        state[weight, AVERAGE] += pull * (state[weight, _WEIGHT] - state[weight, AVERAGE])
        weights[weight] = _quanta(state[weight, _WEIGHT])
