"""Names for the array types in signatures."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint32]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


def bounds(sizes: Ints | Sequence[int]) -> Ints:
    """Where each of several runs starts when they are laid end to end, then where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts
