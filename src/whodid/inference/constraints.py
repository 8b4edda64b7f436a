"""The constraints that make a predicate's set of labels legal (Punyakanok et al. 2008).

Label 0 is "no role", and label k is `roles[k - 1]`. Giving no role at all is always legal.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Bools, Ints, Scores
from whodid.core.spelling import CONTINUATION, REFERENCE
from whodid.inference.roles import NO_ROLE

CONSTRAINTS = ("overlap", "repeats", "bases")

_CORE_ROLE = re.compile(r"(?![RC]-)\D*\d")
_PREDICATE = "V"


def is_core_role(role: str) -> bool:
    """Tell whether a role is numbered (A0, ARG1, PBArg_2, arg0-agt) and has no R- or C- prefix."""
    return _CORE_ROLE.match(role) is not None


class Scored(NamedTuple):
    """The scored candidates of several frames, concatenated.

    Within a frame, the candidates are in order of their first word.
    """

    log_probability: Scores  # [candidate, label]; -inf forbids a role
    spans: Ints  # [candidate, 2], half-open
    frames: Ints  # each frame's first candidate, then the end

    def checked(self, labels: int) -> Self:
        """Return a copy in which "no role" is always allowed.

        The shapes are validated here, because the kernels do not check their indices.
        """
        count, sizes = len(self.spans), np.diff(self.frames)
        fits = self.log_probability.shape == (count, labels) and self.spans.shape == (count, 2)
        if not fits or self.frames[0] != 0 or self.frames[-1] != count or (sizes < 0).any():
            raise ValueError("the scores do not fit the candidates")
        if not np.isin(np.flatnonzero(np.diff(self.spans[:, 0]) < 0) + 1, self.frames).all():
            raise ValueError("a frame's candidates are out of order")
        scores = np.array(self.log_probability, np.float64, order="C")
        scores[:, NO_ROLE] = np.maximum(scores[:, NO_ROLE], np.log(np.finfo(float).tiny))
        if not (scores < np.inf).all():
            raise ValueError("a score is not a log probability")
        return type(self)(scores, np.ascontiguousarray(self.spans, np.int64), self.frames)


class Breach(NamedTuple):
    """A constraint that a frame's labels break."""

    constraint: str
    candidates: tuple[int, ...]  # the two that clash, or the one that lacks its base


class Constraints(NamedTuple):
    """The constraints to enforce, as arrays over the labels that kernels can read."""

    disjoint: bool  # "overlap": no two arguments share a word
    unique: Bools  # "repeats": the labels that a frame may give only once
    base: Ints  # "bases": the label that must be given beside each, or NO_ROLE
    baseless: Bools  # labels whose base is not among the roles, so that they can never be given

    @classmethod
    def of(cls, roles: Sequence[str], enforced: Collection[str] = CONSTRAINTS) -> Self:
        if not (on := set(enforced)) <= set(CONSTRAINTS):
            raise ValueError(f"the constraints are {', '.join(CONSTRAINTS)}")
        label_of = {role: label for label, role in enumerate(roles, 1)} | {_PREDICATE: NO_ROLE}
        unique = [False, *("repeats" in on and is_core_role(role) for role in roles)]
        base = np.zeros(len(unique), np.int64)
        for label, role in enumerate(roles, 1):
            if "bases" in on and role.startswith((REFERENCE, CONTINUATION)):
                base[label] = label_of.get(role[2:], -1)
        return cls("overlap" in on, np.array(unique), np.maximum(base, NO_ROLE), base < 0)

    def broken(self, labels: Ints, spans: Ints) -> list[Breach]:
        """List the constraints that one frame's labels break."""
        given = [(k, label) for k, label in enumerate(labels.tolist()) if label != NO_ROLE]
        present, extents = {NO_ROLE, *(label for _, label in given)}, spans.tolist()
        breaches = []
        for place, (k, label) in enumerate(given):
            start, end = extents[k]
            for j, earlier in given[:place]:
                if self.disjoint and start < extents[j][1] and extents[j][0] < end:
                    breaches.append(Breach("overlap", (j, k)))
                if label == earlier and self.unique[label]:
                    breaches.append(Breach("repeats", (j, k)))
            if self.baseless[label] or self.base[label] not in present:
                breaches.append(Breach("bases", (k,)))
        return breaches
