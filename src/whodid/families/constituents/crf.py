"""A chain CRF over each predicate's candidates, from left to right."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from whodid.core.arrays import Floats, Hashes, Ints, batches_of
from whodid.core.errors import WhodidError
from whodid.core.limits import MOST_LABELS
from whodid.core.stored import Stored
from whodid.families.constituents.candidates import Candidates, as_features, thinned
from whodid.families.constituents.classifier import TrainingSet
from whodid.inference.chain import chain_marginals
from whodid.learn.adagrad import AdaGrad, Problem, fit
from whodid.learn.crf import chain_loss, transitions
from whodid.learn.features.featurizer import Dropout
from whodid.learn.sparse import Gradient
from whodid.learn.weights import Weights, hash_size

_FRAMES_A_STEP = 24
_HASH_SIZE = 20_000
_CELLS_AT_ONCE = 2**22
_LEAST_MARGINAL = 1e-30


@dataclass(frozen=True)
class Crf:
    """A classifier that scores a frame's candidates together, as a linear chain."""

    weights: Weights
    width: int

    def log_probabilities(self, candidates: Candidates) -> Floats:
        """Return each candidate's log marginals, to which any search can apply the constraints."""
        found = np.empty((len(candidates), self.width), np.float32)
        lengths = np.diff(candidates.frame_bounds)
        transition = transitions(self.weights, self.width)
        for frames in batches_of((lengths + self.width) * self.width, _CELLS_AT_ONCE):
            rows = candidates.rows_of(frames)
            emission = self.weights.score(as_features(candidates.hashes[rows]), self.width)
            marginals = chain_marginals(emission, transition, lengths[frames]).emission
            found[rows] = np.log(np.maximum(marginals, _LEAST_MARGINAL))
        return found

    def feature_weights(self, hashes: Hashes) -> Floats:
        """Return the weights [feature, label]."""
        return self.weights.score(as_features(hashes[:, None]), self.width)

    def store(self) -> Stored:
        return {"weights": self.weights.store(), "width": self.width}

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        width = int(stored["width"])
        if not 0 < width < MOST_LABELS:
            raise ValueError(f"its CRF has {width} labels")
        return cls(Weights.restore(stored["weights"]), width)


def check_width(width: int) -> None:
    """Raise an error if there are too many labels for a CRF."""
    if width >= MOST_LABELS:  # One extra label stands for the chain's ends.
        raise WhodidError(
            f"the CRF can tell {MOST_LABELS - 2} roles apart, not {width - 1}",
            "Use another classifier, or merge rare roles",
        )


def train_crf(training_set: TrainingSet, settings: AdaGrad) -> Crf:
    """Train a CRF by conditional likelihood."""
    candidates, width = training_set.candidates, training_set.width
    check_width(width)
    lengths = np.diff(candidates.frame_bounds)

    def gradients(weights: Weights, frames: Ints, dropout: Dropout) -> list[Gradient]:
        rows = candidates.rows_of(frames)
        features = as_features(thinned(candidates.hashes, rows, dropout))
        gold, kept = training_set.gold[rows], 1 - dropout.share
        return chain_loss(weights, features, lengths[frames], gold, width=width, kept=kept)[1]

    problem = Problem("roles", lengths, gradients, hash_size(len(candidates), _HASH_SIZE))
    settings = replace(settings, batch_size=_FRAMES_A_STEP, seed=training_set.seed)
    return Crf(fit(problem, settings, training_set.workers)[0], width)
