"""A batch of phrases that may be arguments, which is the input to every classifier and search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from whodid.core.arrays import Hashes, Ints, bounds, runs
from whodid.families.constituents.tree import Tree
from whodid.learn.features.featurizer import Dropout, Features
from whodid.runtime.kernel import kernel


@dataclass(frozen=True)
class Candidates:
    """The candidate phrases of several frames, concatenated.

    A frame's candidates are ordered by first word, and then longest first. They all have different
    spans, and none contains the predicate. A frame may have no candidates.
    """

    trees: Sequence[Tree]  # of each frame
    predicates: Ints  # of each frame: its word, which is also its node
    frame_bounds: Ints
    nodes: Ints
    spans: Ints  # [candidate, 2]
    hashes: Hashes  # [candidate, template]; NOTHING where the template gives no feature

    @classmethod
    def end_to_end(cls, parts: Sequence[Self]) -> Self:
        return cls(
            [tree for part in parts for tree in part.trees],
            np.concatenate([part.predicates for part in parts]),
            bounds(np.concatenate([np.diff(part.frame_bounds) for part in parts])),
            np.concatenate([part.nodes for part in parts]),
            np.concatenate([part.spans for part in parts]),
            np.concatenate([part.hashes for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def frames(self) -> Ints:
        """The index of each candidate's frame."""
        return np.repeat(np.arange(len(self.predicates)), np.diff(self.frame_bounds))

    def rows_of(self, frames: Ints) -> Ints:
        starts = self.frame_bounds[frames]
        return runs(starts, self.frame_bounds[frames + 1] - starts)

    def take(self, rows: Ints) -> Self:
        """Keep the candidates at the ascending `rows`. Every frame is kept, even if left empty."""
        return replace(
            self,
            frame_bounds=np.searchsorted(rows, self.frame_bounds),
            nodes=self.nodes[rows],
            spans=self.spans[rows],
            hashes=self.hashes[rows],
        )

    def take_frames(self, frames: Ints) -> Self:
        return replace(
            self.take(self.rows_of(frames)),
            trees=[self.trees[frame] for frame in frames.tolist()],
            predicates=self.predicates[frames],
            frame_bounds=bounds(self.frame_bounds[frames + 1] - self.frame_bounds[frames]),
        )


@kernel
def _packed(hashes: Hashes) -> tuple[Hashes, Ints]:
    """Return the features that are present, and the index at which each row's features start."""
    count, size = len(hashes), 0
    present, row_bounds = np.empty(hashes.size + 1, np.uint32), np.zeros(count + 1, np.int64)
    for row in range(count):
        for feature in hashes[row]:
            present[np.uint64(size)] = feature
            size += feature != 0
        row_bounds[row + 1] = size
    return present[:size], row_bounds


def as_features(hashes: Hashes) -> Features:
    """Convert a [row, template] table to the form that `Weights.score` and `gradient_of` take."""
    return Features.of_rows(*_packed(np.ascontiguousarray(hashes)))


def thinned(hashes: Hashes, rows: Ints, dropout: Dropout) -> Hashes:
    """Return these rows after dropout. What a row loses does not depend on the other rows."""
    row_hashes = hashes[rows]
    draws = row_hashes * np.uint32(2 * dropout.seed + 1)
    draws += rows.astype(np.uint32)[:, None] * np.uint32(0x9E3779B1)
    row_hashes *= draws >= np.uint32(dropout.share * 2**32)
    return row_hashes
