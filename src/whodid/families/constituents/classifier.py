"""What every classifier of candidates is, and how one is trained."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, Protocol

from whodid.core.arrays import Floats, Hashes, Ints
from whodid.core.errors import WhodidError
from whodid.core.stored import Stored
from whodid.families.constituents.candidates import Candidates
from whodid.runtime.threads import Workers


class Classifier(Protocol):
    """Each class also has a `restore(stored)` that undoes `store`."""

    @property
    def width(self) -> int:
        """How many labels it tells apart. Label 0 is "no role"."""
        ...

    def log_probabilities(self, candidates: Candidates) -> Floats:
        """[candidate, label], all finite. Safe to call from several threads at once."""
        ...

    def store(self) -> Stored: ...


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


# The kinds that a stored model can hold. Their names never change.
_CLASSES = {
    "linear": "linear:Linear",
    "two-stage": "two_stages:TwoStages",
    "crf": "crf:Crf",
    "kernel-svm": "kernel_svm:KernelSvm",
}
_KINDS = {name.partition(":")[2]: kind for kind, name in _CLASSES.items()}


def store_classifier(classifier: Classifier) -> Stored:
    return {"kind": _KINDS[type(classifier).__name__], **classifier.store()}


def restore_classifier(stored: Stored) -> Classifier:
    if (kind := stored["kind"]) not in _CLASSES:
        cause = f"the model has a classifier of the unknown kind {kind!r}"
        raise WhodidError(cause, "Upgrade whodid")
    module, name = _CLASSES[kind].split(":")
    found: Classifier = getattr(import_module(f"{__package__}.{module}"), name).restore(stored)
    return found
