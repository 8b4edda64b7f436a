"""Calibrate argument probabilities, and measure how well they are calibrated."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Bools, Doubles
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.roles.partial_labels import unknown_words

_SUREST = 1 - 1e-4


class Outcomes(NamedTuple):
    """Each system argument's probability, and whether it was right."""

    probability: Doubles
    right: Bools

    @classmethod
    def of(cls, gold: Iterable[Sentence], system: Iterable[Sentence]) -> Self:
        """Compare each system argument with the gold.

        It is right if its predicate, role and span match. If either side lacks a span, the heads
        are compared instead.

        An argument is skipped if partial annotation leaves the label of its head unknown.
        """
        probability, right = [], []
        for expected, found in zip(gold, system, strict=True):
            frames = {frame.predicate.index: frame for frame in expected.frames or ()}
            for frame in found.frames or ():
                unlisted = Frame(Predicate(frame.predicate.index), partial=expected.partial)
                known = frames.get(frame.predicate.index, unlisted)
                unknown = unknown_words(known, len(expected.words))
                for argument in frame.arguments:
                    if argument.head is None or not unknown[argument.head]:
                        probability.append(argument.probability)
                        right.append(any(_same(argument, a) for a in known.arguments))
        return cls(np.array(probability, np.float64), np.array(right, np.bool_))

    def calibration_error(self, bins: int = 10) -> float:
        """Return the mean gap between probability and accuracy, over bins of equal width."""
        bin_of = np.minimum(self.probability * bins, bins - 1).astype(np.int64)
        gaps = np.bincount(bin_of, self.probability - self.right)
        return float(np.abs(gaps).sum() / max(len(bin_of), 1))


def _same(found: Argument, gold: Argument) -> bool:
    by_span = found.span is not None and gold.span is not None
    return found.role == gold.role and (
        found.span == gold.span if by_span else found.head == gold.head
    )


class Calibration(NamedTuple):
    """Platt scaling, which applies a linear function to the log odds."""

    slope: float = 1.0
    shift: float = 0.0

    def apply(self, probability: Doubles) -> Doubles:
        scaled: Doubles = 1 / (1 + np.exp(-self.slope * _log_odds(probability) - self.shift))
        return scaled

    @classmethod
    def fit(cls, outcomes: Outcomes) -> Self:
        """Fit by maximum likelihood, with a prior so that a few outcomes cannot move it far."""
        from scipy.optimize import minimize  # slow to import, and labelling does not need it

        odds, sign = _log_odds(outcomes.probability), np.where(outcomes.right, 1, -1)

        def loss(line: Doubles) -> float:
            misfit = np.logaddexp(0, -sign * (line[0] * odds + line[1])).sum()
            return float(misfit + 2 * np.square(line - cls()).sum())

        slope, shift = minimize(loss, cls(), bounds=[(0.05, 10), (-10, 10)]).x
        return cls(float(slope), float(shift))


def _log_odds(probability: Doubles) -> Doubles:
    clipped = np.clip(probability, 1 - _SUREST, _SUREST)
    return np.log(clipped / (1 - clipped))
