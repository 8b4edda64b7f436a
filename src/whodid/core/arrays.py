"""Names for the array types in signatures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint32]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Scores = NDArray[np.floating[Any]]  # of either precision


def bounds(sizes: Ints | Sequence[int]) -> Ints:
    """Return where each run starts when runs are laid end to end, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=starts[1:])  # with less overhead than cumsum
    return starts


def runs(starts: Ints, sizes: Ints) -> Ints:
    """Concatenate `range(start, start + size)` for each start and size."""
    limits = bounds(sizes)
    shifts: Ints = (starts - limits[:-1]).repeat(sizes)
    return np.arange(limits[-1]) + shifts


def batches_of(sizes: Ints, total: int = 20_000) -> list[Ints]:
    """Split indices into consecutive batches whose sizes add up to about `total`."""
    filled = np.cumsum(sizes) // total
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(filled)) + 1)
