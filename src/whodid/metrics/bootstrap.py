"""Estimate the uncertainty of an F1 score by resampling sentences with replacement.

Rows are sentences; their columns are the correct, system and gold counts.
"""

from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Doubles, Ints
from whodid.core.errors import WhodidError

SAMPLES = 10_000
_TAILS = (2.5, 97.5)


class Interval(NamedTuple):
    """The middle 95% of the resampled F1 scores."""

    low: float
    high: float


class Comparison(NamedTuple):
    """A system's F1 minus a baseline's, with its 95% interval and two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


def interval(rows: Ints, samples: int, seed: int) -> Interval:
    """Return the 95% bootstrap interval of the F1 of these rows."""
    return Interval(*np.percentile(_f1(_resampled_totals(rows, samples, seed)), _TAILS).tolist())


def paired_test(system: Ints, baseline: Ints, samples: int, seed: int) -> Comparison:
    """Compare two systems' F1 scores, resampling the same sentences for both."""
    if not np.array_equal(system[:, 2], baseline[:, 2]):
        raise WhodidError(
            "the systems were scored against different gold", "Score both against one gold file"
        )
    totals = _resampled_totals(np.hstack([system, baseline]), samples, seed)
    differences = _f1(totals[:, :3]) - _f1(totals[:, 3:])
    observed = float(_f1(system.sum(0)) - _f1(baseline.sum(0)))
    # The resampled differences centre on the observed one. Shifted to centre on zero, they show
    # what chance alone would give.
    as_extreme = int((np.abs(differences - observed) >= abs(observed) - 1e-9).sum())
    low, high = np.percentile(differences, _TAILS).tolist()
    return Comparison(observed, low, high, (as_extreme + 1) / (samples + 1))


def _resampled_totals(rows: Ints, samples: int, seed: int) -> Ints:
    if samples < 1 or seed < 0:
        raise WhodidError(
            f"cannot draw {samples} samples with seed {seed}",
            "Ask for 1 sample or more, and a seed of 0 or more",
        )
    if len(rows) < 2:
        raise WhodidError(
            "resampling needs at least two annotated sentences", "Score a larger gold file"
        )
    # Most sentences share their counts with others, so draw how often each distinct row comes up.
    distinct, frequency = np.unique(rows, axis=0, return_counts=True)
    rng, probabilities = np.random.default_rng(seed), frequency / len(rows)
    return np.array([rng.multinomial(len(rows), probabilities) @ distinct for _ in range(samples)])


def _f1(totals: Ints) -> Doubles:
    return np.asarray(200 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1))
