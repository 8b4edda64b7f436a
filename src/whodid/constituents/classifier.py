"""What every classifier of candidates is, and how one is trained."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from whodid.constituents.candidates import Candidates
from whodid.core.annotator import Stored
from whodid.core.arrays import Floats, Ints
from whodid.core.threads import Workers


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


class Lesson(NamedTuple):
    """What a classifier learns from. Some labels may never occur."""

    candidates: Candidates
    gold: Ints
    width: int
    seed: int
    workers: Workers


Trainer = Callable[[Lesson], Classifier]
