"""Average scores over seeds, with intervals from resampling the test sentences."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from whodid.core.arrays import Doubles
from whodid.experiments.runs import Result

_SAMPLES = 2000


@lru_cache(8)
def _draws(sentences: int) -> Doubles:
    """Return how often each sample takes each sentence. The first sample is the test set itself."""
    counts = np.random.default_rng(0).multinomial(sentences, [1 / sentences] * sentences, _SAMPLES)
    return np.vstack([np.ones(sentences), counts])


@dataclass(frozen=True)
class Estimate:
    """A score for each [seed, sample]. Estimates share their samples, so differences are paired."""

    values: Doubles

    @classmethod
    def of(cls, results: list[Result], measure: str) -> Self | None:
        """Estimate F1, which for attachment equals accuracy. Return None if nothing was scored."""
        if not results[0].get(measure):
            return None
        rows = np.array([result[measure] for result in results], np.float64)
        correct, system, gold = np.moveaxis(_draws(rows.shape[1]) @ rows, 2, 0)
        return cls(200 * correct / np.maximum(system + gold, 1))

    def __sub__(self, other: Self) -> "Estimate":
        return Estimate(self.values - other.values)

    @property
    def by_seed(self) -> list[float]:
        return list(self.values[:, 0].tolist())

    @property
    def mean(self) -> float:
        return float(self.values[:, 0].mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the mean. Each sample also resamples the seeds."""
        seeds = len(self.values)
        drawn = np.random.default_rng(0).integers(seeds, size=(seeds, _SAMPLES))
        means = np.take_along_axis(self.values[:, 1:], drawn, 0).mean(0)
        low, high = np.percentile(means, [2.5, 97.5])
        return float(low), float(high)

    @property
    def margin(self) -> float:
        low, high = self.interval
        return (high - low) / 2
