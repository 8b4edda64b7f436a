"""An SVM that labels arguments by a tree kernel added to a kernel over their flat features.

The tree is the smallest that holds the predicate and the argument, with the argument's node
marked (Moschitti, Pighin and Basili 2008). Stored support vectors depend on its definition.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from whodid.core.arrays import Floats, Ints
from whodid.core.limits import MOST_LABELS
from whodid.core.stored import Stored
from whodid.families.constituents.candidates import Candidates
from whodid.families.constituents.classifier import TrainingSet
from whodid.families.constituents.tree import Tree
from whodid.learn.features.murmur import NOTHING
from whodid.learn.features.program import hash_text
from whodid.learn.svm import Rounds, fit_by_rounds, in_blocks
from whodid.learn.tree_kernels import Forest, Node, TreeKernel
from whodid.runtime.checkpoints import checkpointed
from whodid.runtime.kernel import inner_kernel, kernel

# Features are only compared within a template, so 16 bits of their hashes are enough. The code 0
# means no feature.
Codes = NDArray[np.uint16]

ROUNDS = Rounds(cost=3.0)
_LOG_ODDS = 3.0  # for a unit of score
_TILE = 512  # examples whose features stay in the cache together
_BIAS = 0.25  # as much as the flat kernel gives two examples with nothing in common
_MARK = " argument"
_DEPTH = 2  # of the levels kept below the argument's node
# A long path or row of children keeps this many nodes at each end. That bounds the time for a pair
# of trees, and keeps their count of fragments within a float's range.
_END = 5


class Similarity(NamedTuple):
    """The settings of the kernel, which is tree * T + ((1 + F) / 2)^2.

    T is the cosine of two trees, and F is the cosine of their flat features.
    """

    partial: bool  # partial trees, or else subset trees
    tree: float = 0.2
    flat: bool = True  # else F counts as 0
    decay: float = 0.4

    @property
    def tree_kernel(self) -> TreeKernel:
        return TreeKernel(self.partial, self.decay)


def _ends(nodes: list[int]) -> list[int]:
    return nodes if len(nodes) <= 2 * _END else nodes[:_END] + nodes[-_END:]


def argument_tree(tree: Tree, predicate: int, argument: int) -> list[tuple[str, list[int]]]:
    """Return the predicate-argument subtree as each node's label and children, children first."""
    nodes: list[tuple[str, list[int]]] = []

    def add(label: str, children: list[int]) -> int:
        nodes.append((label, children))
        return len(nodes) - 1

    def below(node: int, levels: int) -> list[int]:
        if not levels:
            return []
        if node < len(tree.words):
            return [add(tree.words[node], [])]
        return [add(tree.labels[c], below(c, levels - 1)) for c in _ends(tree.children[node])]

    def branch(line: list[int], mark: str) -> int:
        top = add(tree.labels[line[0]] + mark, below(line[0], _DEPTH))
        for node in _ends(line[1:]):
            top = add(tree.labels[node], [top])
        return top

    to_predicate, to_argument = tree.ancestry(predicate), tree.ancestry(argument)
    common = len(set(to_predicate) & set(to_argument))
    tops = [branch(to_predicate[:-common], ""), branch(to_argument[:-common], _MARK)]
    add(tree.labels[to_argument[-common]], tops[:: -1 if tree.heads[argument] < predicate else 1])
    return nodes


class Examples(NamedTuple):
    """Candidates as the kernels read them: a tree and a row of flat features for each."""

    forest: Forest
    codes: Codes  # [example, template]
    tree_scale: Floats  # 1 / norm
    flat_scale: Floats

    @classmethod
    def scaled(cls, forest: Forest, codes: Codes, similarity: Similarity) -> Self:
        squares = similarity.tree_kernel.with_itself(forest), np.count_nonzero(codes, axis=1)
        scales = ((np.where(k > 0, k, 1) ** -0.5).astype(np.float32) for k in squares)
        return cls(forest, np.ascontiguousarray(codes), *scales)

    @classmethod
    def of(cls, candidates: Candidates, similarity: Similarity) -> Self:
        def nodes(frame: int, argument: int) -> list[Node]:
            tree, predicate = candidates.trees[frame], int(candidates.predicates[frame])
            found = argument_tree(tree, predicate, argument)
            return [(hash_text(label), children) for label, children in found]

        forest = Forest.of(map(nodes, candidates.frames.tolist(), candidates.nodes.tolist()))
        codes = np.maximum(candidates.hashes.astype(np.uint16), candidates.hashes != NOTHING)
        return cls.scaled(forest, codes, similarity)

    def take(self, rows: Ints) -> Self:
        scales = self.tree_scale[rows], self.flat_scale[rows]
        return type(self)(self.forest.take(rows), self.codes[rows], *scales)


@inner_kernel
def _count_shared(codes: Codes, tile: Codes, same: Codes) -> None:
    for j in range(_TILE):
        same[j] = 0
    for template in range(len(codes)):
        code = codes[template]
        if code:
            for j in range(_TILE):
                same[j] += np.uint16(tile[template, j] == code)


@kernel
def _add_flat_kernel(
    codes: Codes, scale: Floats, tiles: Codes, scales: Floats, out: Floats
) -> None:
    """Add the kernel over flat features to `out`.

    `tiles` is [tile, template, example], so that a feature is compared with many examples at once.
    """
    same, half = np.empty(_TILE, np.uint16), np.float32(0.5)
    for tile in range(len(tiles)):
        block = slice(tile * _TILE, (tile + 1) * _TILE)
        for i in range(len(out)):
            _count_shared(codes[i], tiles[tile], same)
            row, theirs, ours = out[i, block], scales[block], half * scale[i]
            for j in range(len(row)):
                root = half + np.float32(same[j]) * ours * theirs[j]
                row[j] += root * root


def _tiled(codes: Codes) -> Codes:
    padded = np.pad(codes, ((0, -len(codes) % _TILE), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, _TILE, codes.shape[1]).transpose(0, 2, 1))


def against(theirs: Examples, similarity: Similarity) -> Callable[[Examples], Floats]:
    """Return a function that gives the kernel matrix between other examples and `theirs`."""
    index, tiles = similarity.tree_kernel.indexed(theirs.forest), _tiled(theirs.codes)

    def compare(ours: Examples) -> Floats:
        if ours.codes.shape[1] != theirs.codes.shape[1]:
            raise ValueError("the support vectors have other templates than the candidates")
        if similarity.tree:
            out = similarity.tree_kernel.between(ours.forest, index).astype(np.float32)
            out *= similarity.tree * ours.tree_scale[:, None]
            out *= theirs.tree_scale
        else:
            out = np.zeros((len(ours.codes), len(theirs.codes)), np.float32)
        if similarity.flat:
            _add_flat_kernel(ours.codes, ours.flat_scale, tiles, theirs.flat_scale, out)
        else:
            out += _BIAS
        return out

    return compare


@dataclass(frozen=True)
class KernelSvm:
    """A classifier that compares each candidate with its support vectors."""

    similarity: Similarity
    vectors: Examples
    weights: Floats  # [support vector, label]

    @property
    def width(self) -> int:
        return int(self.weights.shape[1])

    @property
    def templates(self) -> int:
        return int(self.vectors.codes.shape[1])

    @cached_property
    def _compare(self) -> Callable[[Examples], Floats]:
        return against(self.vectors, self.similarity)

    def log_probabilities(self, candidates: Candidates) -> Floats:
        examples = Examples.of(candidates, self.similarity)
        blocks = in_blocks(np.arange(len(candidates)))
        scores = np.vstack([self._compare(examples.take(rows)) @ self.weights for rows in blocks])
        found: Floats = log_softmax(_LOG_ODDS * scores, axis=1)
        return found

    def store(self) -> Stored:
        return {
            "similarity": self.similarity._asdict(),
            "trees": self.vectors.forest.store(),
            "codes": self.vectors.codes,
            "weights": self.weights,
        }

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        kinds = Similarity.__annotations__
        similarity = Similarity(*(kind(stored["similarity"][name]) for name, kind in kinds.items()))
        if not (0 < similarity.decay <= 1 and 0 <= similarity.tree < np.inf):
            raise ValueError("its kernel's settings are out of range")
        forest, codes, weights = Forest.restore(stored["trees"]), stored["codes"], stored["weights"]
        for table, kind in ((codes, np.uint16), (weights, np.float32)):
            if table.dtype != kind or table.ndim != 2 or len(table) != len(forest.tree_bounds) - 1:
                raise ValueError("its support vectors' trees, features and weights do not fit")
        if not 0 < weights.shape[1] <= MOST_LABELS or not np.isfinite(weights).all():
            raise ValueError("its support vectors' weights are not usable")
        return cls(similarity, Examples.scaled(forest, codes, similarity), weights)


def train_kernel_svm(
    training_set: TrainingSet, similarity: Similarity, rounds: Rounds = ROUNDS
) -> KernelSvm:
    """Train one-against-all SVMs, and keep their support vectors."""
    examples = Examples.of(training_set.candidates, similarity)

    def among(columns: Ints) -> Callable[[Ints], Floats]:
        compare = against(examples.take(columns), similarity)
        return lambda rows: compare(examples.take(rows))

    _, gold, width, seed, workers = training_set
    vectors, weights = checkpointed(
        lambda: fit_by_rounds(among, gold, width, rounds, seed, workers),
        "kernel SVM",
        zlib.crc32(gold.tobytes()),
    )
    return KernelSvm(similarity, examples.take(vectors), weights)
