"""The evidence for one frame's roles, in a form that every model family can give."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Floats, Ints, Scores
from whodid.core.sentence import Span

NO_ROLE_NAME = "no role"


@dataclass(frozen=True)
class Feature:
    text: str
    weight: float


@dataclass(frozen=True)
class Factor:
    """One linear score. A positive weight favours `outcome`, and a negative one `rival`."""

    name: str
    outcome: str
    rival: str
    score: float
    features: tuple[Feature, ...]  # all of them, heaviest first

    @classmethod
    def of(cls, name: str, sides: tuple[str, str], texts: Iterable[str], weights: Floats) -> Self:
        features = sorted(map(Feature, texts, weights.tolist()), key=lambda f: -abs(f.weight))
        return cls(name, *sides, float(weights.sum(dtype=np.float64)), tuple(features))


@dataclass(frozen=True)
class Overruling:
    """A reason why a candidate did not get its most likely label."""

    constraint: str
    reason: str


class Details(NamedTuple):
    """The scores and constraints behind one candidate's label."""

    factors: Sequence[Factor] = ()
    overrulings: Sequence[Overruling] = ()
    notes: Sequence[str] = ()
    link_probability: float | None = None


class Evidence(NamedTuple):
    """One frame's candidate arguments, with their probabilities and chosen labels."""

    names: tuple[str, ...]  # of the labels, "no role" first
    spans: Sequence[Span]
    heads: Sequence[int]
    probabilities: Scores  # [candidate, label], before any constraint
    labels: Ints  # the labels that the model finally gave
    details: Callable[[int, int], Details]  # of a candidate, against a rival label
    of_phrases: bool = False  # If this is false, each candidate is the head word of its argument.


def cited(text: str, span: Span) -> str:
    """Quote words with their position, in the form that `--argument` accepts."""
    start, end = span
    return f'"{text}" [{start}]' if end == start + 1 else f'"{text}" [{start}:{end}]'
