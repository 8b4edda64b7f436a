"""What every classifier of candidates is, and how one is trained."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from whodid.core.arrays import Floats, Hashes, Ints
from whodid.families.constituents.candidates import Candidates
from whodid.runtime.threads import Workers


class Classifier(Protocol):
    """It gives each candidate's labels their probabilities. `storing.py` saves one."""

    @property
    def width(self) -> int:
        """How many labels it tells apart. Label 0 is "no role"."""
        ...

    def log_probabilities(self, candidates: Candidates) -> Floats:
        """[candidate, label], all finite. Safe to call from several threads at once."""
        ...


class TrainingSet(NamedTuple):
    """What a classifier learns from. Some labels may never occur."""

    candidates: Candidates
    gold: Ints
    width: int
    seed: int
    workers: Workers

    def take(self, rows: Ints) -> "TrainingSet":
        return self._replace(candidates=self.candidates.take(rows), gold=self.gold[rows])


Trainer = Callable[[TrainingSet], Classifier]


def feature_weights(classifier: Classifier, hashes: Hashes) -> Floats | None:
    """[feature, label], from a linear classifier's method of that name. A kernel has none."""
    weigh = getattr(classifier, "feature_weights", None)
    return None if weigh is None else weigh(hashes)
