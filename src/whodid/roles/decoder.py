"""Turn role marginals into frames, and tune that decoding for F1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from whodid.core.arrays import Ints, Scores
from whodid.core.limits import MOST_LABELS
from whodid.core.sentence import Argument, Frame, Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.inference.constraints import Constraints, is_core_role
from whodid.inference.decoding import choose_roles
from whodid.inference.roles import NO_ROLE
from whodid.roles.layout import Layout

_RARE = 0.1
_THRESHOLDS = (0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)


def seldom_repeats_core_roles(sentences: Sequence[Sentence]) -> bool:
    """Tell whether at most a tenth of the frames have the same core role twice."""
    cores = [
        [argument.role for argument in frame.arguments if is_core_role(argument.role)]
        for sentence in sentences
        for frame in sentence.frames or ()
    ]
    return sum(len(set(core)) < len(core) for core in cores) <= _RARE * len(cores)


@dataclass(frozen=True)
class RoleDecoder:
    """Chooses each frame's roles from their marginal probabilities."""

    roles: tuple[str, ...]
    threshold: float = 0.35
    unique: bool = True  # at most one of each core role in a frame

    @property
    def label_of(self) -> dict[str, int]:
        return {role: label for label, role in enumerate(self.roles, 1)}

    @cached_property
    def _rules(self) -> Constraints:
        return Constraints.of(self.roles, ["repeats"] if self.unique else [])

    def labels(self, probability: Scores, frame_bounds: Ints) -> Ints:
        return choose_roles(probability, frame_bounds, self.threshold, self._rules.unique)

    def frames(self, sentences: Sequence[Sentence], probability: Scores) -> list[tuple[Frame, ...]]:
        """Return each sentence's frames, with heads chosen from the [pair, label] marginals."""
        frame_bounds = Layout.of(sentences).frame_bounds
        labels = self.labels(probability, frame_bounds)
        pairs = np.flatnonzero(labels)
        frames = np.searchsorted(frame_bounds, pairs, side="right") - 1
        arguments: list[list[Argument]] = [[] for _ in frame_bounds[1:]]
        for frame, head, label, p in zip(
            frames.tolist(),
            (pairs - frame_bounds[frames]).tolist(),
            labels[pairs].tolist(),
            probability[pairs, labels[pairs]].tolist(),
            strict=True,
        ):
            role = self.roles[label - 1]
            arguments[frame].append(Argument(role, head=head, probability=round(p, 4)))
        found = iter(arguments)
        return [
            tuple(Frame(frame.predicate, tuple(next(found))) for frame in sentence.frames or ())
            for sentence in sentences
        ]

    def f1(self, probability: Scores, frame_bounds: Ints, gold: Ints) -> float:
        labels = self.labels(probability, frame_bounds)
        correct = np.count_nonzero((labels == gold) & (gold != NO_ROLE))
        return 200 * int(correct) / max(int(np.count_nonzero(labels) + np.count_nonzero(gold)), 1)

    def tuned(
        self, probability: Scores, frame_bounds: Ints, gold: Ints, *, unique: bool | None
    ) -> Self:
        """Return the decoder with the best F1 on held-out pairs. `unique=None` tunes that too.

        A tie keeps the settings nearest to this decoder's, since small samples often tie.
        """
        candidates = [
            replace(self, threshold=threshold, unique=flag)
            for flag in ((True, False) if unique is None else (unique,))
            for threshold in sorted(_THRESHOLDS, key=lambda t: abs(t - self.threshold))
        ]
        return max(candidates, key=lambda decoder: decoder.f1(probability, frame_bounds, gold))

    def store(self) -> Stored:
        return {"roles": self.roles, "threshold": self.threshold, "unique": self.unique}

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        if len(stored["roles"]) >= MOST_LABELS:
            raise ValueError("it has too many roles")
        return cls(
            checked_strings(stored["roles"]), float(stored["threshold"]), bool(stored["unique"])
        )
