"""A classifier that first identifies the arguments and then labels them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from whodid.core.arrays import Floats
from whodid.families.constituents.candidates import Candidates
from whodid.families.constituents.classifier import Classifier, Trainer, TrainingSet

_LEAST_PROBABILITY = 0.05  # of being an argument, for a candidate to reach the labeller
_RULED_OUT = -30.0


@dataclass(frozen=True)
class TwoStages:
    """Scores a role as P(argument) times P(role | argument)."""

    identifier: Classifier
    labeller: Classifier

    @property
    def width(self) -> int:
        return self.labeller.width

    def log_probabilities(self, candidates: Candidates) -> Floats:
        identified = self.identifier.log_probabilities(candidates)
        rows = np.flatnonzero(identified[:, 1] > np.log(_LEAST_PROBABILITY))
        roles = self.labeller.log_probabilities(candidates.take(rows))[:, 1:]
        found = np.full((len(candidates), self.width), _RULED_OUT, np.float32)
        found[:, 0] = identified[:, 0]
        found[rows, 1:] = identified[rows, 1:] + log_softmax(roles, axis=1)
        return found


def train_two_stages(
    training_set: TrainingSet, identifier: Trainer, labeller: Trainer
) -> TwoStages:
    """Train the identifier on all the candidates, and the labeller on the arguments only."""
    yes_or_no = training_set._replace(gold=np.minimum(training_set.gold, 1), width=2)
    arguments = training_set.take(np.flatnonzero(training_set.gold))
    return TwoStages(identifier(yes_or_no), labeller(arguments))
