"""The vector code for hashes gives what its plain definition does."""

import numba
import numpy as np
import pytest

from whodid.learn.features.murmur import FRONT_FIRST, LANES, put_features


def put(parts, out, *numbers):
    rows = parts, 0, parts, LANES, parts, 2 * LANES, parts, 3 * LANES
    return put_features((*rows, FRONT_FIRST, 0, out, 1), numbers)


@pytest.mark.parametrize("dropped", [0, 2**31])
def test_compiled_and_plain_keep_the_same_features(rng, dropped):
    compiled, counts = numba.njit(put), set()
    for _ in range(300):
        parts = rng.integers(2**32, size=(4, LANES), dtype=np.uint32)
        parts[rng.random(parts.shape) < 0.05] = 0
        numbers = int(rng.integers(1, 12)), np.uint32(rng.integers(2**32) | 1), np.uint32(dropped)
        one, other = np.zeros((2, LANES + 1), np.uint32)
        count = compiled(parts, one, *numbers)
        assert count == put(parts, other, *numbers)
        assert one[: count + 1].tolist() == other[: count + 1].tolist()
        counts.add(count)
    assert len(counts) > 6
