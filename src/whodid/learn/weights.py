"""The hashed weight vector that every linear model uses."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from whodid.core.arrays import Floats, Scores
from whodid.core.stored import Stored
from whodid.learn import sparse
from whodid.learn.features.featurizer import Features
from whodid.learn.sparse import SHARD_BITS, SHARD_MARGIN, Gradient, Quanta, Rows

HASH_VERSION = 1
_FEWEST_BITS, _MOST_BITS = 14, 24

# After a little training, nine gradients in ten are smaller than this. Skipping them accounts for
# most of the speed of an update.
NEGLIGIBLE_GRADIENT = 0.02


def hash_size(examples: int, scale: int) -> int:
    """Return how many weights to allocate for a corpus with this many examples.

    A small corpus gets more weights for its size. Most features of new text are then unseen, and
    they are harmless only if they land on weights that are still zero.
    """
    return int(scale * examples**0.5)


def _length(bits: int) -> int:
    return (1 << bits) + (SHARD_MARGIN << SHARD_BITS)


def _rows(features: Features) -> Rows:
    return Rows(features.hashes, features.bounds, features.pairs.start, features.pairs.size)


@dataclass(frozen=True)
class Weights:
    """A vector of 2**bits quantized weights, plus a margin for each shard."""

    vector: Quanta
    bits: int

    @classmethod
    def zeros(cls, wanted: int) -> Self:
        """Make a vector of at least `wanted` zero weights, up to a limit."""
        bits = min(max(wanted.bit_length(), _FEWEST_BITS), _MOST_BITS)
        return cls(np.zeros(_length(bits), np.int16), bits)

    def score(self, features: Features, width: int) -> Floats:
        """Return the scores [pair, label] for `width` labels."""
        if not 0 < width <= SHARD_MARGIN:
            raise ValueError(f"cannot score {width} labels")
        return sparse.score(self.vector, self.bits, _rows(features), width)

    def store(self) -> Stored:
        return {"vector": self.vector, "bits": self.bits, "hash_version": HASH_VERSION}

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        vector, bits = stored["vector"], stored["bits"]
        if stored["hash_version"] != HASH_VERSION:
            raise ValueError(f"its features have hash version {stored['hash_version']}")
        fits = bits in range(SHARD_BITS, 32) and vector.shape == (_length(bits),)
        if not fits or vector.dtype != np.int16:
            raise ValueError("its weights are not the vector that it describes")
        return cls(vector, int(bits))


def gradient_of(
    features: Features, score_gradients: Scores, least: float = NEGLIGIBLE_GRADIENT
) -> Gradient:
    """Return the gradient of the weights, given that of each score from `Weights.score`."""
    pairs = len(features.bounds) - 1 - len(features.pairs.p) - len(features.pairs.a)
    if len(score_gradients) != pairs:
        raise ValueError("the gradients do not fit the features")
    table = score_gradients if score_gradients.ndim == 2 else score_gradients[:, None]
    return sparse.sparse_gradient(_rows(features), np.ascontiguousarray(table, np.float32), least)
