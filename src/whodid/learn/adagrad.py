"""AdaGrad (Duchi et al. 2011) over mini-batches, with L2, averaging and early stopping.

Threads first divide a mini-batch's sentences among them, and then the weight vector's shards.
Gradients are summed as integers, so the result does not depend on the number of threads. If a
mini-batch is too small to divide, one thread learns while the others extract the features of the
next mini-batches.
"""

import json
import logging
import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from whodid.core.arrays import Ints
from whodid.learn import sparse
from whodid.learn.features.featurizer import Dropout, Features
from whodid.learn.sparse import SHARD_BITS, Gradient, Share
from whodid.learn.weights import Weights
from whodid.runtime.checkpoints import Arrays, Checkpoint
from whodid.runtime.progress import track
from whodid.runtime.threads import Workers

logger = logging.getLogger(__name__)

# L2 and averaging touch every weight, so they are applied in a "sweep" after this many
# mini-batches, and at the end of each epoch.
_BATCHES_PER_SWEEP = 100
_LEAST_GAIN = 0.05


@dataclass(frozen=True, kw_only=True)
class AdaGrad:
    """The settings for training with AdaGrad."""

    epochs: int = 20
    patience: int = 2  # epochs without gain on the held-out sentences before stopping
    batch_size: int = 24
    rate: float = 0.05
    # This is added to the squared gradients, so that a small first gradient gives a small step.
    epsilon: float = 0.1
    l2: float = 0.1  # the objective adds l2 / 2 * |w|^2 to the whole corpus's loss
    dropout: float = 0.0  # share of features hidden in each step
    seed: int = 0


class Problem(NamedTuple):
    """A training problem. `costs[i]` is the relative time that example i takes."""

    name: str
    costs: Ints
    # Given examples and their Dropout, this returns a gradient for each kind of factor. An
    # example's gradient must not depend on which other examples come with it.
    gradients: Callable[[Weights, Ints, Any], Sequence[Gradient]]
    weights_wanted: int
    held_out_score: Callable[[Weights], float] | None = None
    # Set this if mini-batches are cheap. `gradients` then gets its result in place of the Dropout.
    extract: Callable[[Ints, Dropout], Features] | None = None


class Optimizer:
    """Holds the weights and AdaGrad's state, and updates them an epoch at a time."""

    def __init__(self, problem: Problem, settings: AdaGrad, workers: Workers) -> None:
        self._problem, self._settings, self._workers = problem, settings, workers
        self._rng = np.random.default_rng(settings.seed)
        self._weights = Weights.zeros(problem.weights_wanted)
        size = len(self._weights.vector)
        self._state = np.zeros((size, sparse.STATE_COLUMNS), np.float32)
        self._sweeps = 0
        shares = 1 if problem.extract else min(workers.count, 1 << SHARD_BITS)
        cuts = np.linspace(0, 1 << SHARD_BITS, shares + 1).astype(int)
        self._shares = [
            Share(first, end - first, np.zeros((end - first) * (size >> SHARD_BITS) + 2, np.uint32))
            for first, end in pairwise(cuts.tolist())
        ]

    def averaged(self) -> Weights:
        """Return the averaged weights, scaled down because labelling drops no features."""
        vector = sparse.quantized(self._state[:, sparse.AVERAGE], 1 - self._settings.dropout)
        return Weights(vector, self._weights.bits)

    def snapshot(self) -> Arrays:
        """Return all the state that the next epoch depends on."""
        counters = json.dumps([self._sweeps, self._rng.bit_generator.state])
        return {
            "vector": self._weights.vector,
            "state": self._state,
            "counters": np.array(counters),
        }

    def restore(self, snapshot: Arrays) -> None:
        self._weights.vector[:], self._state[:] = snapshot["vector"], snapshot["state"]
        self._sweeps, self._rng.bit_generator.state = json.loads(str(snapshot["counters"]))

    def run_epoch(self, description: str) -> None:
        settings, order = self._settings, self._rng.permutation(len(self._problem.costs))
        batches = np.array_split(order, max(-(-len(order) // settings.batch_size), 1))
        dropouts = [Dropout(settings.dropout, int(self._rng.integers(2**31))) for _ in batches]
        unswept, steps = 0, self._steps(list(zip(batches, dropouts, strict=True)))
        for number, batch in enumerate(track(steps, description, len(batches)), 1):
            unswept += len(batch)
            if number % _BATCHES_PER_SWEEP == 0 or number == len(batches):
                self._sweep(unswept / max(len(order), 1))
                unswept = 0

    def _steps(self, plans: list[tuple[Ints, Dropout]]) -> Iterator[Ints]:
        """Learn from each mini-batch, and then yield it."""
        workers, extract = self._workers, self._problem.extract
        if extract is None:
            for batch, dropout in plans:
                found = workers.map(partial(self._gradients, dropout), self._split(batch))
                workers.map(partial(self._update, list(chain(*found))), self._shares)
                yield batch
            return
        for batch, features in workers.ahead(lambda plan: (plan[0], extract(*plan)), plans):
            self._update(self._gradients(features, batch), self._shares[0])
            yield batch

    def _split(self, batch: Ints) -> list[Ints]:
        """Split a batch into parts of similar cost, one for each thread.

        The examples are taken in order of falling cost, and each joins the cheapest part.
        """
        count, costs = min(self._workers.count, len(batch)), self._problem.costs[batch]
        if count < 2:
            return [batch] * count
        if costs.min() == costs.max():
            return np.array_split(batch, count)
        parts: list[list[int]] = [[] for _ in range(count)]
        loads = [0] * count
        for cost, example in sorted(zip(costs.tolist(), batch.tolist(), strict=True), reverse=True):
            parts[cheapest := loads.index(min(loads))].append(example)
            loads[cheapest] += cost + 1
        return [np.array(part, np.int64) for part in parts]

    def _gradients(self, given: Dropout | Features, examples: Ints) -> Sequence[Gradient]:
        return self._problem.gradients(self._weights, examples, given)

    def _update(self, gradients: Sequence[Gradient], share: Share) -> None:
        for gradient in gradients:
            sparse.accumulate(self._state, self._weights.bits, gradient, share)
        rate, epsilon = self._settings.rate, self._settings.epsilon
        sparse.descend(self._weights.vector, self._state, share.touched, rate, epsilon)

    def _sweep(self, share_of_corpus: float) -> None:
        self._sweeps += 1
        decay = self._settings.rate * self._settings.l2 * share_of_corpus
        # The k-th sweep counts in proportion to k * (k + 1), so the poor early weights fade.
        settings = decay, self._settings.epsilon, 3 / (self._sweeps + 2)
        shard = len(self._state) >> SHARD_BITS

        def sweep(share: Share) -> None:
            part = slice(share.first_shard * shard, (share.first_shard + share.shards) * shard)
            sparse.shrink_and_average(self._weights.vector[part], self._state[part], settings)

        self._workers.map(sweep, self._shares)


@dataclass
class _Progress:
    """How far training has come, and which epoch has been best."""

    epoch: int = 0
    best_epoch: int = 0
    best_score: float = -math.inf
    last_gain: int = 0
    is_over: bool = False

    def note(self, score: float) -> bool:
        """Record this epoch's held-out score, and return whether it is the best so far."""
        # A score of 0 does not use up patience, because the model has not started to learn.
        if score > self.best_score + _LEAST_GAIN or score == 0:
            self.last_gain = self.epoch
        if score >= self.best_score:
            self.best_score, self.best_epoch = float(score), self.epoch
        return self.best_epoch == self.epoch


def fit(problem: Problem, settings: AdaGrad, workers: Workers) -> tuple[Weights, int]:
    """Train, and return the best epoch's weights and that epoch's number.

    If nothing is held out, the last epoch counts as the best.
    """
    optimizer, progress = Optimizer(problem, settings, workers), _Progress()
    best = Weights.zeros(problem.weights_wanted)
    checkpoint = Checkpoint(problem.name, zlib.crc32(problem.costs.tobytes()), settings)
    if saved := checkpoint.load():
        best, progress = (
            replace(best, vector=saved["best"]),
            _Progress(**json.loads(str(saved["course"]))),
        )
        if not progress.is_over:
            optimizer.restore(saved)
    while not progress.is_over:
        progress.epoch += 1
        optimizer.run_epoch(f"{problem.name}, epoch {progress.epoch}")
        progress.is_over = progress.epoch >= settings.epochs
        if problem.held_out_score is not None:
            score = problem.held_out_score(weights := optimizer.averaged())
            logger.info(
                "%s, epoch %d: %.2f on held-out sentences", problem.name, progress.epoch, score
            )
            best = weights if progress.note(score) else best
            progress.is_over |= progress.epoch - progress.last_gain >= settings.patience
        elif progress.is_over:
            best, progress.best_epoch = optimizer.averaged(), progress.epoch
        arrays = {"best": best.vector, "course": np.array(json.dumps(asdict(progress)))}
        arrays |= {} if progress.is_over else optimizer.snapshot()
        if progress.is_over or checkpoint.is_due(arrays):
            checkpoint.save(arrays)
    return best, progress.best_epoch
