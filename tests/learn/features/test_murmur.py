"""The vector code for hashes gives what its plain definition does."""

import numba
import numpy as np
import pytest

from whodid.learn.features.murmur import FRONT_FIRST, LANES, put_features, put_values


def of_templates(rows, part_of, out, numbers):
    parts = rows, LANES, rows, 2 * LANES, rows, 3 * LANES, part_of, 0
    return put_features((rows, 0, *parts, FRONT_FIRST, 0, out, 1), numbers)


def of_values(rows, _, out, numbers):
    return put_values((rows, LANES, FRONT_FIRST, 0, out, 1), (rows[0, 0], *numbers))


@pytest.mark.parametrize("put", [of_templates, of_values])
@pytest.mark.parametrize("dropped", [0, 2**31])
def test_compiled_and_plain_keep_the_same_features(rng, put, dropped):
    compiled, counts = numba.njit(put), set()
    for _ in range(300):
        rows = rng.integers(2**32, size=(5, LANES), dtype=np.uint32)
        rows[rng.random(rows.shape) < 0.05] = 0
        part_of = rng.integers(2, size=LANES).cumsum(dtype=np.int32)
        numbers = int(rng.integers(1, 12)), np.uint32(rng.integers(2**32) | 1), np.uint32(dropped)
        one, other = np.zeros((2, LANES + 1), np.uint32)
        count = compiled(rows, part_of, one, numbers)
        with np.errstate(over="ignore"):  # hashes wrap around
            assert count == put(rows, part_of, other, numbers)
        assert one[: count + 1].tolist() == other[: count + 1].tolist()
        counts.add(count)
    assert len(counts) > 6
