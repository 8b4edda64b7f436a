"""Move single words to better clusters, under the objective that `merging` states.

Threads propose moves for a batch of words against fixed counts. The moves are then tried in
order and kept only if they help, so the objective never falls and threads cannot change the result.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Doubles, Ints
from whodid.learn.clusters.counts import Bigrams, grouped
from whodid.learn.clusters.merging import N_LOG_N, count_type
from whodid.runtime.kernel import inner_kernel, kernel
from whodid.runtime.progress import track
from whodid.runtime.threads import Workers

_BATCH = 256
_JOB = 16
_SMALL = 64
_ROUNDING = 1e-4  # a smaller gain may be nothing but rounding error


class _Partition(NamedTuple):
    classes: Ints  # of each word
    counts: Ints  # [0, a, b] counts a before b, and [1] is its transpose
    frequency: Ints
    mass: Ints
    n_log_n: Doubles


def exchange_words(bigrams: Bigrams, classes: Ints, passes: int, workers: Workers) -> Ints:
    """Return improved classes for the words. No class is left empty."""
    totals = grouped(bigrams, classes)
    size = len(totals.frequencies)
    counts: Ints = np.zeros((2, size, size), count_type(bigrams))
    rows = np.repeat(np.arange(2 * size), np.diff(totals.starts))
    counts[rows % 2, rows // 2, totals.neighbours] = totals.counts
    partition = _Partition(
        classes.copy(), counts, totals.frequencies, counts.sum((0, 2), np.int64), N_LOG_N
    )
    words = np.arange(len(classes), dtype=np.int64)
    batches = np.split(words, range(_BATCH, len(words), _BATCH))
    for batch in track(batches * passes, "Exchanging words"):
        jobs = np.split(batch, range(_JOB, len(batch), _JOB))
        targets = workers.map(partial(_propose, partition, bigrams), jobs)
        _try_moves(partition, bigrams, batch, np.concatenate(targets))
    return partition.classes


@inner_kernel
def _growth(table: Doubles, count: int, added: int) -> float:
    """Return how much n log n grows when `added` is added to `count`."""
    total = count + added
    if max(total, count) < len(table):
        return float(table[np.uint64(total)] - table[np.uint64(count)])
    return float(total * np.log(max(total, 1)) - count * np.log(max(count, 1)))


@inner_kernel
def _add_growth(table: Doubles, counts: Ints, added: int, small: Doubles, gains: Doubles) -> None:
    """Add each count's growth to `gains`.

    Most counts are small, so their growth is computed once, in `small`.
    """
    for count in range(_SMALL):
        small[count] = _growth(table, count, added)
    for b in range(len(gains)):
        count = counts[b]
        gains[b] += small[np.uint64(count)] if count < _SMALL else _growth(table, count, added)


@kernel
def _propose(partition: _Partition, bigrams: Bigrams, words: Ints) -> Ints:
    """Return each word's best other class, estimated without removing it from its class."""
    size, table = len(partition.mass), partition.n_log_n
    targets = np.empty_like(words)
    gains, beside, small = np.empty(size), np.empty(size, np.int64), np.empty(_SMALL)
    for index, word in enumerate(words):
        gains[:] = 0.0
        mass = 0
        for side in range(2):
            beside[:] = 0
            row = 2 * word + side
            for entry in range(bigrams.starts[row], bigrams.starts[row + 1]):
                beside[partition.classes[bigrams.neighbours[entry]]] += bigrams.counts[entry]
            for context in range(size):
                added = beside[context]
                if added:
                    mass += added
                    _add_growth(table, partition.counts[1 - side, context], added, small, gains)
        for b in range(size):
            joint = np.log(partition.frequency[b] + bigrams.frequencies[word])
            gains[b] -= mass * joint + partition.mass[b] * (joint - np.log(partition.frequency[b]))
        gains[partition.classes[word]] = -np.inf
        targets[index] = np.argmax(gains)
    return targets


@inner_kernel
def _shift(partition: _Partition, bigrams: Bigrams, word: int, sign: int) -> float:
    """Add a word's counts to its class or subtract them, and return the objective's change."""
    counts, home = partition.counts, partition.classes[word]
    change = float(partition.mass[home] * np.log(partition.frequency[home]))
    for side in range(2):
        for entry in range(bigrams.starts[2 * word + side], bigrams.starts[2 * word + side + 1]):
            neighbour, added = bigrams.neighbours[entry], sign * bigrams.counts[entry]
            partition.mass[home] += added
            if neighbour != word or side == 0:  # a word beside itself is in both of its rows
                context = partition.classes[neighbour]
                change += _growth(partition.n_log_n, counts[side, home, context], added)
                counts[side, home, context] += added
                counts[1 - side, context, home] += added
    partition.frequency[home] += sign * bigrams.frequencies[word]
    return change - float(partition.mass[home] * np.log(partition.frequency[home]))


@kernel
def _try_moves(partition: _Partition, bigrams: Bigrams, words: Ints, targets: Ints) -> None:
    for index, word in enumerate(words):
        home = partition.classes[word]
        if partition.frequency[home] == bigrams.frequencies[word]:
            continue
        for target in (targets[index], home):  # the second move undoes the first
            change = _shift(partition, bigrams, word, -1)
            partition.classes[word] = target
            if change + _shift(partition, bigrams, word, 1) > _ROUNDING:
                break
