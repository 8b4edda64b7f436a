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
    """Where each of several runs starts when they are laid end to end, then where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=starts[1:])  # with less overhead than cumsum
    return starts


def runs(starts: Ints, sizes: Ints) -> Ints:
    """`sizes[0]` integers counting up from `starts[0]`, then the same for the next, and so on."""
    limits = bounds(sizes)
    shifts: Ints = (starts - limits[:-1]).repeat(sizes)
    return np.arange(limits[-1]) + shifts


def batches_of(sizes: Ints, total: int = 20_000) -> list[Ints]:
    """Runs of indices whose sizes add up to about `total`, to keep memory flat."""
    filled = np.cumsum(sizes) // total
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(filled)) + 1)
