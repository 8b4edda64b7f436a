"""The three totals behind every precision, recall and F-score."""

import math
from dataclasses import dataclass

from whodid.core.errors import WhodidError


def f_measure(precision: float, recall: float, beta: float = 1.0) -> float:
    """Return the F-score that weighs recall `beta` times as much as precision."""
    if not (beta > 0 and math.isfinite(beta * beta)):
        raise WhodidError(f"beta is {beta}", "Give a positive number, such as 0.5 or 2")
    weighted = beta**2 * precision + recall
    return (1 + beta**2) * precision * recall / weighted if weighted else 0.0


@dataclass(frozen=True, slots=True)
class Counts:
    """How many items were right, how many the system gave, and how many the gold has.

    Counts add up, also with `sum`. Rates are percentages, and 0 where nothing was counted.

    >>> Counts(correct=1, system=1, gold=3).f1
    50.0
    """

    correct: int = 0
    system: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        if not isinstance(other, Counts):
            return NotImplemented
        return Counts(
            self.correct + other.correct, self.system + other.system, self.gold + other.gold
        )

    def __radd__(self, other: int) -> "Counts":
        return self if other == 0 else NotImplemented

    @property
    def precision(self) -> float:
        return 100 * self.correct / self.system if self.system else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 200 * self.correct / (self.system + self.gold) if self.correct else 0.0

    def f_beta(self, beta: float) -> float:
        """Return the F-score that weighs recall `beta` times as much as precision."""
        return f_measure(self.precision, self.recall, beta)

    @property
    def perfect(self) -> bool:
        return self.correct == self.system == self.gold


def accuracy(correct: int, total: int) -> Counts:
    """Return counts for items that both sides have, so that precision, recall and F1 are equal."""
    return Counts(int(correct), total, total)
