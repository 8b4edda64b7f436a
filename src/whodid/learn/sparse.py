"""Kernels that score rows of hashed features against a weight vector, and update the weights.

A feature's hash picks where its run of weights starts, one weight a label. Runs overlap freely,
which spreads the busy "no role" weights over the whole vector. The vector is cut into shards that
no run crosses, so that threads can update it without locks.

Scoring is limited by memory speed, so it reads weights as 16-bit multiples of QUANTUM. Training
keeps the exact weights in `state`.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from whodid.core.arrays import Floats, Hashes, Ints
from whodid.runtime.kernel import inner_kernel, kernel
from whodid.runtime.vectors import instruction, load, store, variable

SHARD_BITS = 4
SHARD_MARGIN = 512  # room for the longest run that starts in a shard's last place
QUANTUM = 2.0**-11
GRADIENT_QUANTUM = 2.0**-14
_LANES, _MOST_VECTORS = 8, 8  # This many vectors of sums fit in registers.
_LINE = 32  # weights in a cache line
_QUEUE = 4096
_STRETCH = 64  # gradients that one mask covers
_SCALARS_AHEAD, _RUNS_AHEAD = 128, 64

Indices = NDArray[np.uint32]
Quanta = NDArray[np.int16]
Sums = NDArray[np.int32]

# The columns of `state`, side by side so that an update touches one cache line.
STATE_COLUMNS = 4
_GRADIENT, _SQUARED_GRADIENTS, _WEIGHT, AVERAGE = range(STATE_COLUMNS)


class Rows(NamedTuple):
    """A row of features for each p, each a and then each pair, and the pairs themselves."""

    hashes: Hashes
    bounds: Ints
    start: Ints  # of each p: its first partner among the a
    size: Ints  # of each p: how many partners


class Gradient(NamedTuple):
    """The score gradients that are not negligible, in row order, and those rows' features."""

    hashes: Hashes
    bounds: Ints
    rows: Indices
    labels: Indices
    score_gradients: Floats


def _emit_prefetch(builder: Any, address: Any) -> None:
    number = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
    prefetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    reading, keep_close, data = number(0), number(3), number(1)
    builder.call(prefetch, [builder.bitcast(address, cgutils.voidptr_t), reading, keep_close, data])


def _emit_runs(builder: Any, total: Any, weights: Any, starts: Any, count: Any, lanes: Any) -> None:
    """Emit a separate loop for each width, so that the sums stay in registers."""

    def at(address: Any, offset: int) -> Any:
        return builder.gep(address, [count.type(offset)])

    for width in range(_LANES, _LANES * _MOST_VECTORS + 1, _LANES):
        with builder.if_then(builder.icmp_signed("==", lanes, lanes.type(width))):
            sums = {
                lane: variable(builder, load(builder, at(total, lane), _LANES))
                for lane in range(0, width, _LANES)
            }
            with cgutils.for_range(builder, count) as loop:
                start = builder.gep(starts, [loop.index])
                run, ahead = (
                    builder.gep(weights, [builder.zext(builder.load(at(start, k)), count.type)])
                    for k in (0, _RUNS_AHEAD)
                )
                for lane in (*range(0, width, _LINE), width - 1):
                    _emit_prefetch(builder, at(ahead, lane))
                for lane, held in sums.items():
                    more = builder.sext(load(builder, at(run, lane), _LANES), held.type.pointee)
                    builder.store(builder.add(builder.load(held), more), held)
            for lane, held in sums.items():
                store(builder, builder.load(held), at(total, lane))


@instruction(_emit_runs)
def _add_runs(places: tuple[Any, ...], numbers: tuple[int, int]) -> None:
    """Add the weights of `count` features to `lanes` lanes of a total."""
    (total, at, weights, lane, starts, first), (count, lanes) = places, numbers
    for start in starts[first : first + count]:
        total[at : at + lanes] += weights[start + lane : start + lane + lanes]


@instruction(_emit_prefetch)
def _prefetch(place: tuple[NDArray[Any], np.int64], _: tuple[()]) -> None:
    """Ask the processor to start loading an array element that will be read soon."""


@instruction(lambda builder, mask: builder.cttz(mask, cgutils.true_bit), types.int64)
def _lowest_bit(_: tuple[()], mask: tuple[np.uint64]) -> int:
    return (int(mask[0]) & -int(mask[0])).bit_length() - 1


@inner_kernel
def _run_start(feature: np.uint32, bits: int) -> np.int64:
    place = np.uint32(feature >> np.uint32((32 - bits) & 31))  # the mask keeps it in 32 bits
    return np.int64(place + np.uint32(feature >> np.uint32(32 - SHARD_BITS)) * SHARD_MARGIN)


@inner_kernel
def _add_row(weights: Quanta, starts: Indices, rows: Rows, row: int, total: Sums) -> None:
    first, count = rows.bounds[row], rows.bounds[row + 1] - rows.bounds[row]
    for lane in range(0, len(total), _LANES * _MOST_VECTORS):
        lanes = min(len(total) - lane, _LANES * _MOST_VECTORS)
        _add_runs((total, lane, weights, lane, starts, first), (count, lanes))


@inner_kernel
def _score_rows(weights: Quanta, starts: Indices, rows: Rows, words: Sums, out: Floats) -> None:
    total, pair = words[-1], 0
    for row in range(len(words) - 1):
        _add_row(weights, starts, rows, row, words[row])
    for p in range(len(rows.start)):
        for a in range(rows.start[p], rows.start[p] + rows.size[p]):
            of_p, of_a, of_pair = words[p], words[len(rows.start) + a], out[pair]
            for label in range(len(total)):
                total[label] = of_p[label] + of_a[label]
            _add_row(weights, starts, rows, len(words) - 1 + pair, total)
            for label in range(len(of_pair)):
                of_pair[label] = np.float32(total[label]) * np.float32(QUANTUM)
            pair += 1


@inner_kernel
def _sum_rows(
    weights: Quanta, bits: int, rows: Rows, starts: Indices, running: Sums, sums: Sums
) -> None:
    """Sum each row's weights when there is only one label.

    The rows are too short for a loop each, so each sum is the difference between two running
    totals.
    """
    row, total, before, ahead = 0, np.int32(0), np.int32(0), starts[_SCALARS_AHEAD:]
    for first in range(0, len(rows.hashes) + 1, _QUEUE):
        hashes, running[0] = rows.hashes[first : first + len(starts)], total
        for k in range(len(hashes)):
            starts[k] = _run_start(hashes[k], bits)
        for k in range(min(len(hashes), _QUEUE)):
            _prefetch((weights, np.int64(ahead[k])), ())
            running[k + 1] = total = np.int32(total + weights[starts[k]])
        while row < len(sums) and rows.bounds[np.uint64(row + 1)] - first <= _QUEUE:
            after = running[np.uint64(rows.bounds[np.uint64(row + 1)] - first)]
            sums[np.uint64(row)], before, row = after - before, after, row + 1


@inner_kernel
def _score_one_label(rows: Rows, sums: Sums, out: Floats) -> None:
    firsts = len(rows.start)
    pair = 0
    for p in range(firsts):
        of_a, both = sums[firsts + rows.start[p] :], sums[len(sums) - len(out) + pair :]
        for a in range(rows.size[p]):
            out[np.uint64(pair + a)] = np.float32(sums[p] + of_a[a] + both[a]) * np.float32(QUANTUM)
        pair += rows.size[p]


@kernel
def score(weights: Quanta, bits: int, rows: Rows, width: int) -> Floats:
    """Return the scores [pair, label], each the sum of the weights of the pair's features."""
    out, count = np.empty((sum(rows.size), width), np.float32), len(rows.bounds) - 1
    if width == 1:
        starts, sums = np.zeros(_QUEUE + _SCALARS_AHEAD, np.uint32), np.empty(count, np.int32)
        _sum_rows(weights, bits, rows, starts, np.empty(_QUEUE + 1, np.int32), sums)
        _score_one_label(rows, sums, out.reshape(-1))
        return out
    lanes = -(-width // _LANES) * _LANES
    starts = np.empty(len(rows.hashes) + _RUNS_AHEAD, np.uint32)
    for k in range(len(rows.hashes)):
        starts[k] = _run_start(rows.hashes[k], bits)
    starts[len(rows.hashes) :] = 0
    _score_rows(weights, starts, rows, np.zeros((count + 1 - len(out), lanes), np.int32), out)
    return out


@inner_kernel
def _append_large(
    values: Floats, width: int, least: np.float32, first_row: int, gradient: Gradient, size: int
) -> int:
    """Append the `values` whose magnitude exceeds `least` to `gradient`, and return its size."""
    for first in range(0, len(values), _STRETCH):
        stretch, large = values[first : first + _STRETCH], np.uint64(0)
        for k in range(len(stretch)):
            large |= np.uint64(abs(stretch[k]) > least) << np.uint64(k)
        while large:
            at, large = first + _lowest_bit((), (large,)), large & (large - np.uint64(1))
            row, label = divmod(np.uint64(at), np.uint64(width))
            gradient.rows[size], gradient.labels[size] = first_row + row, label
            gradient.score_gradients[size], size = values[np.uint64(at)], size + 1
    return size


@inner_kernel
def _sum_by_word(rows: Rows, pairs: Floats, width: int, words: Floats) -> None:
    """Add each pair's gradients to the rows of its two words. Both tables are flat."""
    first = 0
    for p in range(len(rows.start)):
        of_pairs = pairs[first : first + rows.size[p] * width]
        of_p = words[p * width : (p + 1) * width]
        of_a = words[(len(rows.start) + rows.start[p]) * width :]
        for k in range(len(of_pairs)):
            of_a[k] += of_pairs[k]
        for pair in range(0, len(of_pairs), width):
            for label in range(width):
                of_p[label] += of_pairs[np.uint64(pair + label)]
        first += len(of_pairs)


@kernel
def sparse_gradient(rows: Rows, score_gradients: Floats, least: float) -> Gradient:
    """Build a Gradient from [pair, label] score gradients, skipping those within `least` of 0."""
    count, (pairs, width) = len(rows.bounds) - 1, score_gradients.shape
    of_pairs, of_words = score_gradients.reshape(-1), np.zeros((count - pairs) * width, np.float32)
    _sum_by_word(rows, of_pairs, width, of_words)
    places, values = np.empty((2, count * width), np.uint32), np.empty(count * width, np.float32)
    room = Gradient(rows.hashes, rows.bounds, places[0], places[1], values)
    size = _append_large(of_words, width, np.float32(least), 0, room, 0)
    size = _append_large(of_pairs, width, np.float32(least), count - pairs, room, size)
    return Gradient(rows.hashes, rows.bounds, places[0, :size], places[1, :size], values[:size])


class Share(NamedTuple):
    """The shards of the weight vector that one thread updates."""

    first_shard: int
    shards: int
    touched: Indices  # the weights that have a gradient to follow; the last place counts them


@inner_kernel
def _add_gradients(sums: Sums, queue: Sums, size: int, touched: Indices) -> None:
    """Add the queued gradients to their sums.

    The sums are integers, so the order does not matter. A sum's lowest bit marks its weight as
    touched.
    """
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
    """Queue (weight, gradient) pairs before adding them, so that the weights can be prefetched."""
    places, queued, size = queue[2], 0, np.uint32(0)
    for entry, row in enumerate(gradient.rows):
        if entry == 0 or row != gradient.rows[entry - 1]:
            size = np.uint32(0)
            for feature in gradient.hashes[gradient.bounds[row] : gradient.bounds[row + 1]]:
                places[size] = _run_start(feature, bits)
                shard = np.uint32(feature >> np.uint32(32 - SHARD_BITS))
                size = np.uint32(size + (np.uint32(shard - share.first_shard) < share.shards))
        label = gradient.labels[entry]
        quanta = np.int32(np.rint(gradient.score_gradients[entry] / np.float32(GRADIENT_QUANTUM)))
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
    """Add a gradient to the mini-batch's sums, within this thread's shards."""
    longest = 0
    for row in gradient.rows:
        longest = max(longest, gradient.bounds[row + 1] - gradient.bounds[row])
    queue = np.empty((3, _QUEUE + longest + 1), np.int32)
    _accumulate(state.view(np.int32).reshape(-1)[_GRADIENT:], bits, gradient, share, queue)


@inner_kernel
def _quanta(weight: np.float32) -> np.int16:
    return np.int16(min(max(np.rint(weight / np.float32(QUANTUM)), -32767), 32767))


@kernel
def quantized(exact: Floats, scale: float) -> Quanta:
    """Return the weights times `scale`, as 16-bit multiples of QUANTUM."""
    weights = np.empty(len(exact), np.int16)
    for weight in range(len(exact)):
        weights[weight] = _quanta(exact[weight] * np.float32(scale))
    return weights


@kernel
def descend(weights: Quanta, state: Floats, touched: Indices, rate: float, epsilon: float) -> None:
    """Take one AdaGrad step on the touched weights."""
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
    cells = state.reshape(-1)  # A constant stride lets the compiler vectorize the loop.
    for weight in range(len(weights)):
        at = weight * STATE_COLUMNS
        damping = np.sqrt(cells[at + _SQUARED_GRADIENTS] + epsilon)
        exact, average = cells[at + _WEIGHT] * (damping / (damping + decay)), cells[at + AVERAGE]
        cells[at + _WEIGHT], cells[at + AVERAGE] = exact, average + pull * (exact - average)
        weights[weight] = _quanta(exact)
