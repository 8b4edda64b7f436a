"""Linear classifiers, with three losses and three ways to extend two classes to many."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, log_softmax

from whodid.core.arrays import Floats, Hashes, Ints
from whodid.core.errors import WhodidError
from whodid.core.limits import MOST_LABELS
from whodid.core.stored import Stored
from whodid.families.constituents.candidates import Candidates, as_features, thinned
from whodid.families.constituents.classifier import TrainingSet
from whodid.learn.adagrad import AdaGrad, Problem, fit
from whodid.learn.features.featurizer import Dropout, Features
from whodid.learn.features.murmur import joined
from whodid.learn.features.program import hash_text
from whodid.learn.sparse import SHARD_MARGIN, Gradient
from whodid.learn.weights import Weights, gradient_of, hash_size

# Each loss's derivative in the margin m: of log(1 + exp(-m)), of the hinge, and of Zhang's
# modified Huber loss, which is (1 - m)^2 / 4 between -1 and 1 and goes on straight below.
LOSSES: dict[str, Callable[[Floats], Floats]] = {
    "maxent": lambda margin: -expit(-margin),
    "svm": lambda margin: -(margin < 1).astype(np.float32),
    "rrm": lambda margin: np.clip((margin - 1) / 2, -1, 0),
}
SCHEMES = ("multinomial", "one-against-all", "pairwise")
OPTIMIZER = AdaGrad(epochs=5, batch_size=256, rate=0.05, epsilon=0.1, l2=0.3, dropout=0.3)
MOST_PAIRWISE_LABELS = 128
_LOG_ODDS = {"maxent": 1.0, "svm": 2.5, "rrm": 4.5}  # for a unit of score
_HASH_SIZE = 20_000
_SCORES_AT_ONCE = 2**21


def _machines(scheme: str, width: int) -> int:
    return width * (width - 1) // 2 if scheme == "pairwise" else width


def _blocks(hashes: Hashes, machines: int) -> Iterator[tuple[Features, slice]]:
    """Yield the features for each block of binary classifiers ("machines"), and its slice.

    A feature has at most SHARD_MARGIN weights, so later blocks see it under other hashes.
    """
    features = as_features(hashes)
    for first in range(0, machines, SHARD_MARGIN):
        if first:
            salt = np.full_like(features.hashes, hash_text(str(first)))
            features = features._replace(hashes=joined(features.hashes, salt))
        yield features, slice(first, min(first + SHARD_MARGIN, machines))


def score_gradients(scores: Floats, gold: Ints, loss: str, scheme: str, width: int) -> Floats:
    """Return the gradient of the loss with respect to each [candidate, machine] score."""
    is_gold = (gold[:, None] == np.arange(width)).astype(np.float32)
    if scheme == "multinomial":
        shares = np.exp(scores - scores.max(1, keepdims=True))
        found: Floats = shares / shares.sum(1, keepdims=True) - is_gold
        return found
    if scheme == "pairwise":
        first, second = np.triu_indices(width, 1)
        signs = is_gold[:, first] - is_gold[:, second]
    else:
        signs = 2 * is_gold - 1
    return np.asarray(signs * LOSSES[loss](signs * scores))


@dataclass(frozen=True)
class Linear:
    """A linear classifier over a candidate's hashed features."""

    weights: Weights
    width: int
    loss: str
    scheme: str

    def _scores(self, hashes: Hashes) -> Floats:
        """Return the scores [row, machine], with a machine for each label or label pair."""
        blocks = _blocks(hashes, _machines(self.scheme, self.width))
        return np.hstack([self.weights.score(f, part.stop - part.start) for f, part in blocks])

    def _pairwise_table(self, scores: Floats) -> Floats:
        """Arrange pairwise scores as [row, label, rival label]."""
        table = np.zeros((len(scores), self.width, self.width), np.float32)
        first, second = np.triu_indices(self.width, 1)
        table[:, first, second], table[:, second, first] = scores, -scores
        return table

    def log_probabilities(self, candidates: Candidates) -> Floats:
        found = np.empty((len(candidates), self.width), np.float32)
        step = _SCORES_AT_ONCE // _machines(self.scheme, self.width)
        for first in range(0, len(candidates), step):
            odds = _LOG_ODDS[self.loss] * self._scores(candidates.hashes[first : first + step])
            if self.scheme == "pairwise":  # coupled as by Price et al. (1994)
                odds = -np.log(np.exp(np.minimum(-self._pairwise_table(odds), 60)).sum(2))
            elif self.scheme == "one-against-all":
                odds = -np.logaddexp(0, -odds)
            found[first : first + step] = log_softmax(odds, axis=1)
        return found

    def feature_weights(self, hashes: Hashes) -> Floats:
        """Return the weights [feature, label]. Pairwise weights are averaged over the rivals."""
        scores = self._scores(hashes[:, None])
        is_pairwise = self.scheme == "pairwise"
        return self._pairwise_table(scores).sum(2) / (self.width - 1) if is_pairwise else scores

    def store(self) -> Stored:
        return {**vars(self), "weights": self.weights.store()}

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        width, loss, scheme = int(stored["width"]), stored["loss"], stored["scheme"]
        if not 1 < width <= MOST_LABELS or loss not in LOSSES or scheme not in SCHEMES:
            raise ValueError(f"it has a {scheme} {loss} classifier of {width} labels")
        return cls(Weights.restore(stored["weights"]), width, loss, scheme)


def check_scheme(scheme: str, width: int) -> None:
    """Raise an error if there are too many labels for this multiclass scheme."""
    if scheme == "pairwise" and width > MOST_PAIRWISE_LABELS:
        raise WhodidError(
            f"pairwise classifiers take up to {MOST_PAIRWISE_LABELS - 1} roles, not {width - 1}",
            "Use one-against-all, or merge rare roles",
        )


def train_linear(
    training_set: TrainingSet,
    loss: str = "maxent",
    scheme: str = "multinomial",
    settings: AdaGrad = OPTIMIZER,
) -> Linear:
    """Train a linear classifier with this loss and multiclass scheme."""
    hashes, gold, width = training_set.candidates.hashes, training_set.gold, training_set.width
    check_scheme(scheme, width)
    machines = _machines(scheme, width)

    def gradients(weights: Weights, rows: Ints, dropout: Dropout) -> list[Gradient]:
        blocks = list(_blocks(thinned(hashes, rows, dropout), machines))
        scores = np.hstack([weights.score(f, part.stop - part.start) for f, part in blocks])
        found = score_gradients(scores, gold[rows], loss, scheme, width)
        return [gradient_of(features, found[:, part]) for features, part in blocks]

    costs = np.ones(len(gold), np.int64)
    problem = Problem("roles", costs, gradients, hash_size(len(gold), _HASH_SIZE))
    weights, _ = fit(problem, replace(settings, seed=training_set.seed), training_set.workers)
    return Linear(weights, width, loss, scheme)
