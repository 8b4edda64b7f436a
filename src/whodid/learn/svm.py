"""One-against-all kernel SVMs, trained by rounds on a sample whose size is capped.

Every label shares one Gram matrix, and each round starts from the last one's solution. LIBSVM can
do neither, so the dual is solved here, by coordinate descent (Hsieh et al. 2008).
There is no bias term: a kernel that wants one adds a constant.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from whodid.core.arrays import Floats, Ints
from whodid.runtime.kernel import kernel
from whodid.runtime.progress import track
from whodid.runtime.threads import Workers

logger = logging.getLogger(__name__)

# This takes some examples, and returns a function that compares other examples with them and gives
# the kernel matrix [other, given].
Against = Callable[[Ints], Callable[[Ints], Floats]]

# The Gram matrix holds 16-bit multiples of this, so a kernel's values must lie within ±2.
_QUANTUM = 2.0**-14
_MOST_SWEEPS = 1000
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, kw_only=True)
class Rounds:
    """The settings for `fit_by_rounds`."""

    cost: float = 1.0  # C, of a unit of hinge loss
    tolerance: float = 0.1  # in a margin
    first_sample: int = 2000
    most_examples: int = 32_000  # the Gram matrix takes 2 bytes for each pair of them
    lead: float = 1.0  # an example is misclassified unless its label wins by this much


def in_blocks(rows: Ints) -> list[Ints]:
    """Split the rows of a kernel matrix into blocks that are small enough to bound memory."""
    return np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))


@kernel
def _descend(
    gram: NDArray[np.int16],
    signs: Floats,
    weights: Floats,
    scores: Floats,
    cost: float,
    tolerance: float,
) -> None:
    """Improve one label's signed dual weights, and the scores that they give, in place."""
    for _ in range(_MOST_SWEEPS):
        settled = True
        for i in range(len(signs)):
            shortfall, held = 1 - signs[i] * scores[i], signs[i] * weights[i]
            wanted = np.float32(min(max(held + shortfall / (gram[i, i] * _QUANTUM), 0.0), cost))
            if abs(shortfall) > tolerance and wanted != held:
                step, settled = np.float32(signs[i] * (wanted - held) * _QUANTUM), False
                weights[i] = signs[i] * wanted
                for j in range(len(scores)):
                    scores[j] += step * np.float32(gram[i, j])
        if settled:
            return


class _Sample:
    """The examples used for training so far, their Gram matrix, and the SVMs fitted to them."""

    def __init__(self, against: Against, width: int, capacity: int, workers: Workers) -> None:
        self._against, self._workers = against, workers
        self._gram = np.empty((capacity, capacity), np.int16)
        self._scores = np.zeros((width, capacity), np.float32)
        self._weights = np.zeros((width, capacity), np.float32)
        self.examples = np.zeros(0, np.int64)

    def add(self, examples: Ints) -> None:
        old, size = len(self.examples), len(self.examples) + len(examples)
        self.examples = np.concatenate([self.examples, examples])
        compare = self._against(self.examples)

        def fill(rows: Ints) -> None:
            added, block = slice(rows[0], rows[-1] + 1), compare(self.examples[rows])
            if not -2 < block.min() <= block.max() < 2 - _QUANTUM:
                raise ValueError("the kernel is not normalized")
            self._scores[:, added] = self._weights[:, :old] @ block[:, :old].T
            self._gram[added, :size] = np.rint(block / _QUANTUM)
            for first in range(0, old, _ROWS_AT_ONCE):  # Square blocks fit in the cache.
                earlier = slice(first, min(first + _ROWS_AT_ONCE, old))
                self._gram[earlier, added] = self._gram[added, earlier].T

        self._workers.map(fill, in_blocks(np.arange(old, size)))

    def fit(self, gold: Ints, settings: Rounds) -> None:
        def fit_label(label: int) -> None:
            signs = np.where(gold[self.examples] == label, np.float32(1), np.float32(-1))
            state = self._weights[label, : len(signs)], self._scores[label, : len(signs)]
            _descend(self._gram, signs, *state, settings.cost, settings.tolerance)

        self._workers.map(fit_label, range(len(self._weights)))

    def support(self) -> tuple[Ints, Floats]:
        used = np.flatnonzero(self._weights.any(0))
        return self.examples[used], np.ascontiguousarray(self._weights[:, used].T)


def _margins(compare: Callable[[Ints], Floats], weights: Floats, gold: Ints, rows: Ints) -> Floats:
    """Return how far each example's gold label scores above the best other label."""
    scores, at_gold = compare(rows) @ weights, (np.arange(len(rows)), gold[rows])
    right = scores[at_gold]
    scores[at_gold] = -np.inf
    margins: Floats = right - scores.max(1)
    return margins


def fit_by_rounds(
    against: Against, gold: Ints, width: int, settings: Rounds, seed: int, workers: Workers
) -> tuple[Ints, Floats]:
    """Train, and return the support vectors and their weights [support vector, label].

    A round tests a portion of the examples outside the sample, adds the misclassified ones, and
    retrains. Each portion may fill its share of the remaining capacity, worst examples first.
    """
    order = np.random.default_rng(seed).permutation(len(gold))
    capacity = min(settings.most_examples, len(gold))
    sample = _Sample(against, width, capacity, workers)
    if capacity:
        sample.add(order[: min(settings.first_sample, capacity)])
        sample.fit(gold, settings)
    step = 2 * settings.first_sample
    starts = range(len(sample.examples), len(gold), step)
    for start in track(starts, "kernel SVM", len(starts)):
        portion = order[start : start + step]
        quota = (capacity - len(sample.examples)) * len(portion) // (len(gold) - start)
        vectors, weights = sample.support()
        test = partial(_margins, against(vectors), weights, gold)
        margins = np.concatenate(workers.map(test, in_blocks(portion)))
        worst = np.argsort(margins, kind="stable")[:quota]
        if len(wrong := np.sort(worst[margins[worst] < settings.lead])):
            sample.add(portion[wrong])
            sample.fit(gold, settings)
    vectors, weights = sample.support()
    counts = len(vectors), len(sample.examples), len(gold)
    logger.info("kernel SVM: %d support vectors in a sample of %d from %d examples", *counts)
    return vectors, weights
