"""Brown's greedy merging, over a window of clusters.

With f(n) = n log n, the objective is the sum of f over the window's bigram counts, less
`mass[a] * log(frequency[a])` for each cluster, where `mass` counts its places in those bigrams.
Merging two clusters raises the first part by `overlap[a, b]`, to which a third cluster adds
something only if it neighbours both. So a step revisits only the neighbours of what it changed.
"""

import math
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Doubles, Ints
from whodid.learn.clusters.counts import Bigrams
from whodid.runtime.kernel import inner_kernel, kernel
from whodid.runtime.progress import track

N_LOG_N = np.array([0.0, *(n * math.log(n) for n in range(1, 1 << 16))])
_STEPS_A_CALL = 100
_ROUNDING = 1e-6
_GROUP, _SMALL = 4, 256


class _Window(NamedTuple):
    counts: Ints  # [0, a, b] counts a before b, and [1] is its transpose, for contiguous reads
    frequency: Ints
    mass: Doubles
    entropy: Doubles  # mass * log(frequency)
    overlap: Doubles  # -inf on the diagonal and for empty slots
    log_joint: Doubles  # log(frequency[a] + frequency[b])
    lower_bound: Doubles  # no pair's loss is below the lower bounds of both its slots
    founder: Ints  # the item that names each slot's cluster, or -1
    slot: Ints  # of each founder
    parent: Ints  # of each item, on the way to its founder
    n_log_n: Doubles
    changes: Ints  # [(context, old count, new count), change], waiting for `_recount_contexts`
    gains: Doubles  # [change in a group, a small count]


def count_type(bigrams: Bigrams) -> type:
    """Return the narrowest integer type for the counts, since memory speed limits the loops."""
    return np.int32 if bigrams.frequencies.sum() < 2**31 else np.int64


def greedy_merges(bigrams: Bigrams, width: int, until: int) -> Ints:
    """Merge the items greedily until `until` clusters are left, and return the merges.

    Items are admitted in order, and the cheapest pair is merged whenever more than `width` clusters
    are held. Merging goes on after the last item is admitted.

    Each row of the result is a merge. A cluster is named by an item of it, and the first name of
    a row names the merged cluster from then on.
    """
    items = len(bigrams.frequencies)
    slots = min(width + 1, items)
    window = _Window(
        counts=np.zeros((2, slots, slots), count_type(bigrams)),
        frequency=np.zeros(slots, np.int64),
        mass=np.zeros(slots),
        entropy=np.zeros(slots),
        overlap=np.full((slots, slots), -np.inf),
        log_joint=np.zeros((slots, slots)),
        lower_bound=np.full(slots, np.inf),
        founder=np.full(slots, -1, np.int64),
        slot=np.zeros(items, np.int64),
        parent=np.arange(items, dtype=np.int64),
        n_log_n=N_LOG_N,
        changes=np.zeros((3, slots + _GROUP), np.int64),
        gains=np.zeros((_GROUP, _SMALL)),
    )
    merges = np.zeros((max(items - until, 0), 2), np.int64)
    steps = max(items, slots - 1 + len(merges))
    for first in track(range(0, steps, _STEPS_A_CALL), "Merging clusters"):
        if first >= items:
            window = _compacted(window)
        _run_steps(window, bigrams, merges, slots, first, min(first + _STEPS_A_CALL, steps))
    return merges


def _compacted(window: _Window) -> _Window:
    """Return the window without its empty slots, for use once every item has been admitted."""
    live = np.flatnonzero(window.founder >= 0)
    squares = {name: getattr(window, name) for name in ("counts", "overlap", "log_joint")}
    rows = ("frequency", "mass", "entropy", "lower_bound", "founder")
    return window._replace(
        **{name: square.take(live, -1).take(live, -2) for name, square in squares.items()},
        **{name: getattr(window, name)[live] for name in rows},
    )


@kernel
def _run_steps(
    window: _Window, bigrams: Bigrams, merges: Ints, slots: int, first: int, last: int
) -> None:
    listed, costs = np.empty((3, slots), np.int64), np.empty((2, slots))
    for step in range(first, last):
        if step < len(window.parent):
            _admit(window, bigrams, step, costs[0])
        done = step - (slots - 1)
        if 0 <= done < len(merges):
            kept, gone = _cheapest_pair(window)
            # Removing the lighter cluster takes less work.
            if window.mass[kept] < window.mass[gone]:
                kept, gone = gone, kept
            merges[done, 0], merges[done, 1] = window.founder[kept], window.founder[gone]
            for side in range(2):
                _join_contexts(window, side, kept, gone, listed, costs)
            _merge(window, kept, gone)


@inner_kernel
def _n_log_n(table: Doubles, count: int) -> float:
    index = np.uint64(count)
    return float(table[index] if index < np.uint64(len(table)) else count * np.log(count))


@kernel
def _admit(window: _Window, bigrams: Bigrams, item: int, costs: Doubles) -> None:
    counts, overlap, parent, changes = window.counts, window.overlap, window.parent, window.changes
    new = 0
    while window.founder[new] >= 0:
        new += 1
    window.founder[new], window.slot[item] = item, new
    window.frequency[new] = bigrams.frequencies[item]
    for side in range(2):
        for entry in range(bigrams.starts[2 * item + side], bigrams.starts[2 * item + side + 1]):
            other = bigrams.neighbours[entry]
            if other > item:
                continue
            while parent[other] != other:
                parent[other] = parent[parent[other]]
                other = parent[other]
            counts[side, new, window.slot[other]] += bigrams.counts[entry]

    for b in range(len(overlap)):
        overlap[new, b] = 0.0 if window.founder[b] >= 0 and b != new else -np.inf
    for side in range(2):
        found = 0
        for a in range(len(overlap)):
            count = counts[side, new, a]
            window.mass[new] += count
            if count and a != new:
                counts[1 - side, a, new] = count
                window.mass[a] += count
                window.entropy[a] = window.mass[a] * np.log(window.frequency[a])
                changes[0, found], changes[1, found], changes[2, found] = a, 0, count
                found += 1
        _recount_contexts(window, overlap[new], counts[1 - side], found)
        _add_context(window, found, costs)
    _finish_row(window, new)


@inner_kernel
def _add_context(window: _Window, found: int, gains: Doubles) -> None:
    """Add a new cluster as a context of each pair of its neighbours.

    Many neighbours have the same count, so the gains are computed once for each count.
    """
    neighbours, is_done, counts = window.changes[0], window.changes[1], window.changes[2]
    table = window.n_log_n
    for first in range(found):
        count = counts[first]
        if is_done[first]:
            continue
        for j in range(found):
            gains[j] = (
                _n_log_n(table, count + counts[j])
                - _n_log_n(table, count)
                - _n_log_n(table, counts[j])
            )
        for i in range(first, found):
            if counts[i] == count:
                row = window.overlap[neighbours[i]]
                for j in range(found):
                    row[np.uint64(neighbours[j])] += gains[j]
                is_done[i] = 1


@inner_kernel
def _gain(table: Doubles, other: int, old: int, new: int) -> float:
    return (
        _n_log_n(table, other + new)
        - _n_log_n(table, other + old)
        - (_n_log_n(table, new) - _n_log_n(table, old))
    )


@kernel
def _table_gains(table: Doubles, old: int, new: int, gains: Doubles) -> None:
    if max(old, new) + _SMALL > len(table):
        for other in range(_SMALL):
            gains[other] = _gain(table, other, old, new)
        return
    before, after, change = table[old:], table[new:], table[new] - table[old]
    for other in range(_SMALL):  # the same, in a form that vectorizes
        gains[other] = after[other] - before[other] - change


@kernel
def _recount_contexts(window: _Window, overlap: Doubles, others: Ints, found: int) -> None:
    """Update a cluster's overlaps for the changes in its counts beside other clusters.

    Most counts are small, so their gains are tabled, and a pass serves a group of changes.
    """
    table, gains, (contexts, old, new) = window.n_log_n, window.gains, window.changes
    window.changes[:, found : found + _GROUP] = 0  # no change
    for at in range(0, found, _GROUP):
        for k in range(_GROUP):
            _table_gains(table, old[at + k], new[at + k], gains[k])
        ws, xs, ys, zs = (
            others[contexts[at]],
            others[contexts[at + 1]],
            others[contexts[at + 2]],
            others[contexts[at + 3]],
        )
        for b in range(len(overlap)):
            w, x, y, z = np.uint64(ws[b]), np.uint64(xs[b]), np.uint64(ys[b]), np.uint64(zs[b])
            if w | x | y | z < _SMALL:
                overlap[b] = overlap[b] + gains[0, w] + gains[1, x] + gains[2, y] + gains[3, z]
            else:
                total = overlap[b] + _gain(table, ws[b], old[at], new[at])
                total += _gain(table, xs[b], old[at + 1], new[at + 1])
                total += _gain(table, ys[b], old[at + 2], new[at + 2])
                overlap[b] = total + _gain(table, zs[b], old[at + 3], new[at + 3])


@inner_kernel
def _add_inner_bigrams(window: _Window, a: int, sign: float) -> None:
    """Correct the overlaps of cluster `a` for the bigrams within each of its pairs.

    After a merge those bigrams collapse into one count, rather than acting as contexts.
    """
    counts, table = window.counts, window.n_log_n
    aa = counts[0, a, a]
    for b in range(len(window.overlap)):
        ab, ba, bb = counts[0, a, b], counts[1, a, b], counts[0, b, b]
        gain = _n_log_n(table, aa + ab + ba + bb) - _n_log_n(table, aa) + _n_log_n(table, bb)
        window.overlap[a, b] += sign * (gain - _n_log_n(table, ab + bb) - _n_log_n(table, ba + bb))


@inner_kernel
def _finish_row(window: _Window, a: int) -> None:
    _add_inner_bigrams(window, a, 1.0)
    for b in range(len(window.overlap)):
        window.overlap[b, a] = window.overlap[a, b]
        joint = np.log(window.frequency[a] + window.frequency[b])
        window.log_joint[a, b] = window.log_joint[b, a] = joint
    window.entropy[a] = window.mass[a] * np.log(window.frequency[a])
    window.lower_bound[a] = -np.inf


@inner_kernel
def _cheapest_pair(window: _Window) -> tuple[int, int]:
    """Return the two slots whose merge loses the least.

    Admitting an item never lowers another pair's loss, so most lower bounds hold from step to step.
    """
    mass, entropy = window.mass, window.entropy
    least, pair = np.inf, (0, 0)
    for a in range(len(mass)):
        if window.lower_bound[a] >= least:
            continue
        log_joint, overlap = window.log_joint[a], window.overlap[a]
        best, partner = np.inf, 0
        for b in range(len(mass)):
            loss = (mass[a] + mass[b]) * log_joint[b] - entropy[b] - overlap[b]
            if loss < best:
                best, partner = loss, b
        window.lower_bound[a] = best - entropy[a]
        if window.lower_bound[a] < least:
            least, pair = window.lower_bound[a], (a, partner)
    return pair


@inner_kernel
def _join_contexts(
    window: _Window, side: int, kept: int, gone: int, listed: Ints, scratch: Doubles
) -> None:
    """Update the other pairs' overlaps, now that two of their contexts become one.

    A pair is affected only if one member neighbours `gone` and the other neighbours either cluster.
    """
    overlap, table = window.overlap, window.n_log_n
    by_kept, by_gone = window.counts[side, kept], window.counts[side, gone]
    costs, most = scratch[0], scratch[1]  # most: the greatest gain among a cluster's pairs
    found = near = 0
    for beside_gone in (True, False):
        near = found
        for a in range(len(overlap)):
            x, y = by_kept[a], by_gone[a]
            if x + y and (y > 0) == beside_gone and a != kept and a != gone:
                listed[0, found], listed[1, found], listed[2, found] = a, x, y
                costs[found] = _n_log_n(table, x + y) - _n_log_n(table, x) - _n_log_n(table, y)
                most[found] = 0.0
                found += 1
    for i in range(near):
        a, x, y = listed[0, i], listed[1, i], listed[2, i]
        term = 0.0
        for j in range(near):
            xs, ys = x + listed[1, j], y + listed[2, j]
            gain = (
                _n_log_n(table, xs + ys)
                - _n_log_n(table, xs)
                - _n_log_n(table, ys)
                - costs[i]
                - costs[j]
            )
            overlap[a, np.uint64(listed[0, j])] += gain
            term = max(term, gain if j != i else 0.0)
        alone = _n_log_n(table, y) + costs[i]
        for j in range(near, found):
            b, xs = np.uint64(listed[0, j]), x + listed[1, j]
            gain = _n_log_n(table, xs + y) - _n_log_n(table, xs) - alone
            overlap[a, b] += gain
            overlap[b, a] = overlap[a, b]
            term, most[j] = max(term, gain), max(most[j], gain)
        most[i] = term
    for i in range(found):
        window.lower_bound[listed[0, i]] -= most[i] + _ROUNDING


@kernel
def _merge(window: _Window, kept: int, gone: int) -> None:
    counts, overlap = window.counts, window.overlap
    _add_inner_bigrams(window, kept, -1.0)
    for side in range(2):
        found, changes = 0, window.changes
        for c in range(len(overlap)):
            old = counts[side, kept, c]
            new = 0 if c == gone else old + counts[side, gone, c]
            if new != old and c != kept:
                changes[0, found], changes[1, found], changes[2, found] = c, old, new
                found += 1
        _recount_contexts(window, overlap[kept], counts[1 - side], found)
    within = counts[0, kept, gone] + counts[0, gone, kept] + counts[0, gone, gone]
    for side in range(2):
        counts[side, kept, kept] += within
        for c in range(len(overlap)):
            moved = counts[side, gone, c]
            if moved:
                counts[side, gone, c] = 0
                if c != gone:
                    counts[1 - side, c, gone] = 0
                if c != gone and c != kept:
                    counts[side, kept, c] += moved
                    counts[1 - side, c, kept] += moved
    for b in range(len(overlap)):
        overlap[gone, b] = overlap[b, gone] = -np.inf
    window.frequency[kept] += window.frequency[gone]
    window.mass[kept] += window.mass[gone]
    window.parent[window.founder[gone]] = window.founder[kept]
    window.founder[gone], window.mass[gone], window.lower_bound[gone] = -1, 0.0, np.inf
    _finish_row(window, kept)
