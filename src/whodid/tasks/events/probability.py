"""The probability that a row is right, from those of its arguments and a model's calibration."""

from collections.abc import Sequence
from math import exp, log, prod
from operator import mul
from typing import Any

from whodid.tasks.events.merging import Event

# For a model that stores no calibration. These were fitted to the first English model.
DEFAULT_WEIGHTS = 0.84, 0.19, 1.66, -0.61


def evidence_of(event: Event) -> tuple[float, ...] | None:
    """Return the log odds of all its arguments together, their number, whether it has none, and 1.

    The result is None unless a model has labelled the event and says how sure it is.
    """
    each: list[Any] = [p for participant in event.participants for p in participant.probabilities]
    if None in each or not (each or event.predicate.happened is not None):
        return None
    together = min(max(prod(each), 1e-4), 0.999) if each else 0.5
    return log(together / (1 - together)), len(each), not each, 1.0


def probability_of(event: Event, weights: Sequence[float]) -> float | None:
    """Return the probability that all of an event's arguments are right, and none is missing."""
    if (evidence := evidence_of(event)) is None:
        return None
    log_odds = sum(map(mul, weights, evidence))
    return round(1 / (1 + exp(min(-log_odds, 50))), 4)
