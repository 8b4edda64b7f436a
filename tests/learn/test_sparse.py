"""The kernels between hashed features and weights, against NumPy's indexing."""

import numpy as np
import pytest
from gradients import dense, random_weights
from pytest import approx

from whodid.core.arrays import bounds, runs
from whodid.learn.features.featurizer import Features
from whodid.learn.features.tables import Pairs
from whodid.learn.sparse import QUANTUM, SHARD_BITS, SHARD_MARGIN
from whodid.learn.weights import gradient_of

PAIRS = Pairs(np.arange(3), np.arange(9), np.array([0, 4, 2]), np.array([9, 0, 6]))
WIDTHS = [1, 2, 8, 49, 64, 65, 130, SHARD_MARGIN]


@pytest.fixture
def features(rng):
    """Some rows are empty, one ends where the kernels' buffer does, and one is longer than that."""
    sizes = rng.integers(0, 4, 3 + 9 + 15) ** 3
    sizes[0], sizes[20] = 4096, 5000
    return Features(rng.integers(2**32, size=sizes.sum(), dtype=np.uint32), bounds(sizes), PAIRS)


def places(weights, features, width):
    """For each pair, its weights by feature and label."""
    starts = features.hashes >> 32 - weights.bits
    starts += (features.hashes >> 32 - SHARD_BITS) * SHARD_MARGIN
    rows = np.split(starts, features.bounds[1:-1])
    pairs = zip(np.repeat(PAIRS.p, PAIRS.size), runs(PAIRS.start, PAIRS.size), strict=True)
    for pair, (p, a) in enumerate(pairs):
        yield np.concatenate([rows[p], rows[3 + a], rows[12 + pair]])[:, None] + np.arange(width)


@pytest.mark.parametrize("width", WIDTHS)
def test_a_score_sums_the_weights_of_a_pair_and_its_words(features, width, rng):
    weights = random_weights(rng)
    sums = [weights.vector[indices].sum(0) for indices in places(weights, features, width)]
    assert np.array_equal(weights.score(features, width), np.array(sums) * QUANTUM)


@pytest.mark.parametrize("width", WIDTHS[:-1])
def test_each_steep_gradient_reaches_its_weights(features, width, rng):
    weights = random_weights(rng)
    steep = rng.integers(1, 5, (15, width)) * (rng.random((15, width)) < 0.3) / 4
    expected = np.zeros(len(weights.vector))
    for indices, row in zip(places(weights, features, width), steep, strict=True):
        np.add.at(expected, indices, np.broadcast_to(row, indices.shape))
    assert dense(weights, [gradient_of(features, steep)]) == approx(expected)
    assert not dense(weights, [gradient_of(features, steep / 1000)]).any()
