"""Choose a verb's sense by its similarity to examples of each sense.

Training teaches a network to prefer the common sense of a verb, although the middle layers of its
encoder tell the rare ones apart. A prototype is the mean of a sense's examples in those layers. The
cosine between a verb and each prototype is added to the network's own score for that sense, before
the roles are scored, so that the roles follow the sense.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from whodid.core.arrays import Floats
from whodid.core.stored import Stored, checked_strings

Layers = tuple[int, int]  # the first and the last, where layer 0 is the embeddings
LEVELS = 127  # a prototype has this length, so that it fits in int8


@dataclass(frozen=True, eq=False)
class Prototypes:
    """A mean vector for each sense, and the projection into the space of those vectors."""

    layers: Layers
    centre: Floats  # [encoder's width]
    projection: NDArray[np.float16]  # [encoder's width, width]
    senses: tuple[str, ...]
    vectors: NDArray[np.int8]  # [sense, width]
    biases: Floats  # for each sense, since the mean of few examples lies farther from new ones
    weight: float  # of a cosine, beside the network's log probabilities
    absent: float  # a sense without a prototype scores this much more than the best one with

    @classmethod
    def empty(cls, layers: Layers, width: int) -> Self:
        """Return prototypes of no sense, with which an encoder gives its vectors in `layers`."""
        centre, projection = np.zeros(width, np.float32), np.zeros((width, 0), np.float16)
        return cls(layers, centre, projection, (), np.zeros((0, 0), np.int8), centre[:0], 0, 0)

    @cached_property
    def _row_of(self) -> dict[str | None, int]:
        return {sense: row for row, sense in enumerate(self.senses)}

    @cached_property
    def _projection(self) -> Floats:
        return self.projection.astype(np.float32)

    def direction(self, context: Floats) -> Floats:
        """Return a word's vector in the space of the prototypes, with a length of one."""
        vector: Floats = (context - self.centre) @ self._projection
        vector /= max(float(np.linalg.norm(vector)), 1e-9)
        return vector

    def scores(self, context: Floats, senses: Sequence[str | None]) -> Floats:
        """Return what to add to the score of each of one verb's possible senses."""
        rows = np.array([self._row_of.get(sense, -1) for sense in senses])
        scores, has_prototype = np.zeros(len(senses), np.float32), rows >= 0
        if len(senses) > 1 and has_prototype.any():
            rows = rows[has_prototype]
            cosines = self.vectors[rows] @ self.direction(context) / LEVELS
            scores[has_prototype] = self.weight * cosines + self.biases[rows]
            scores[~has_prototype] = scores[has_prototype].max() + self.absent
        return scores

    def store(self) -> Stored:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        first, last = map(int, stored["layers"])
        prototypes = cls(
            (first, last),
            np.asarray(stored["centre"], np.float32),
            np.asarray(stored["projection"], np.float16),
            checked_strings(stored["senses"]),
            np.asarray(stored["vectors"], np.int8),
            np.asarray(stored["biases"], np.float32),
            float(stored["weight"]),
            float(stored["absent"]),
        )
        (count, width), inputs = prototypes.vectors.shape, len(prototypes.centre)
        shapes = prototypes.centre.shape, prototypes.projection.shape, prototypes.biases.shape
        if count != len(prototypes.senses) or shapes != ((inputs,), (inputs, width), (count,)):
            raise ValueError("the arrays of its prototypes do not fit each other")
        return prototypes
