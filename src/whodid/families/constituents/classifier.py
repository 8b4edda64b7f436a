"""The interface of a classifier of candidates, and the data that one is trained on."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from whodid.core.arrays import Floats, Hashes, Ints
from whodid.families.constituents.candidates import Candidates
from whodid.runtime.threads import Workers


class Classifier(Protocol):
    """Gives a probability to each label of each candidate. `storing.py` saves classifiers."""

    @property
    def width(self) -> int:
        """The number of labels. Label 0 is "no role"."""
        ...

    def log_probabilities(self, candidates: Candidates) -> Floats:
        """Return finite log probabilities [candidate, label]. This is thread-safe."""
        ...


class TrainingSet(NamedTuple):
    """The candidates and gold labels that a classifier learns from. A label may never occur."""

    candidates: Candidates
    gold: Ints
    width: int
    seed: int
    workers: Workers

    def take(self, rows: Ints) -> "TrainingSet":
        return self._replace(candidates=self.candidates.take(rows), gold=self.gold[rows])


Trainer = Callable[[TrainingSet], Classifier]


def feature_weights(classifier: Classifier, hashes: Hashes) -> Floats | None:
    """Return a linear classifier's weights [feature, label], or None for a kernel machine."""
    weigh = getattr(classifier, "feature_weights", None)
    return None if weigh is None else weigh(hashes)
