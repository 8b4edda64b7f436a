"""A batch of phrases that may be arguments: what every classifier and every search is given."""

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
    """Each frame's candidates are adjacent, by first word and then longest first.

    No two of a frame have the same span, none holds the predicate, and a frame may have none.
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
        """Each candidate's frame."""
        return np.repeat(np.arange(len(self.predicates)), np.diff(self.frame_bounds))

    def rows_of(self, frames: Ints) -> Ints:
        starts = self.frame_bounds[frames]
        return runs(starts, self.frame_bounds[frames + 1] - starts)

    def take(self, rows: Ints) -> Self:
        """Some candidates, in ascending order. Every frame stays."""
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
    """The features present, and where each row's start."""
    count, size = len(hashes), 0
    present, row_bounds = np.empty(hashes.size + 1, np.uint32), np.zeros(count + 1, np.int64)
    for row in range(count):
        for feature in hashes[row]:
            present[np.uint64(size)] = feature
            size += feature != 0
        row_bounds[row + 1] = size
    return present[:size], row_bounds


def as_features(hashes: Hashes) -> Features:
    """A [row, template] table in the form that `Weights.score` and `gradient_of` take."""
    return Features.of_rows(*_packed(np.ascontiguousarray(hashes)))


def thinned(hashes: Hashes, rows: Ints, dropout: Dropout) -> Hashes:
    """These rows, less a share of their features. Which go depends on no other row."""
    row_hashes = hashes[rows]
    draws = row_hashes * np.uint32(2 * dropout.seed + 1)
    draws += rows.astype(np.uint32)[:, None] * np.uint32(0x9E3779B1)
    row_hashes *= draws >= np.uint32(dropout.share * 2**32)
    return row_hashes
