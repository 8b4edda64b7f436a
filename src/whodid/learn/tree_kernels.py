"""Tree kernels, which count the fragments that two trees share and discount the larger ones.

Subset trees (Collins and Duffy 2002) keep or drop all of a node's children:
    shared(x, y) = decay * product(1 + shared(child of x, child of y))    if productions are equal
Partial trees (Moschitti 2006) keep any subsequence of them, I of x's and J of y's:
    shared(x, y) = decay * (decay^2 + sum(decay^(length I + length J) * product(shared(children))))
if labels are equal, where a length is the last position less the first. A kernel is the sum over
all pairs of nodes.

Equal subtrees are kept once, sorted by production or label, so that a node meets only the distinct
subtrees that it can match.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from whodid.core.arrays import Doubles, Hashes, Ints, bounds, runs
from whodid.core.stored import Stored
from whodid.runtime.kernel import inner_kernel, kernel

Keys = NDArray[np.uint64]
Node = tuple[int, Sequence[int]]  # a label's hash, and the children's places in their tree

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Forest(NamedTuple):
    """Ordered trees, concatenated into flat arrays. A node comes after its children."""

    tree_bounds: Ints
    labels: Hashes
    child_bounds: Ints
    children: Ints

    @classmethod
    def of(cls, trees: Iterable[Sequence[Node]]) -> Self:
        sizes: list[int] = []
        labels: list[int] = []
        arities: list[int] = []
        children: list[int] = []
        for tree in trees:
            first = len(labels)
            sizes.append(len(tree))
            labels += [label for label, _ in tree]
            arities += [len(below) for _, below in tree]
            children += [first + child for _, below in tree for child in below]
        return cls(
            bounds(sizes),
            np.array(labels, np.uint32),
            bounds(arities),
            np.array(children, np.int64),
        )

    @property
    def owners(self) -> Ints:
        """The index of the tree that each node belongs to."""
        return np.repeat(np.arange(len(self.tree_bounds) - 1), np.diff(self.tree_bounds))

    def below(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Return how many children each of these nodes has, and all those children in one array."""
        arities = self.child_bounds[nodes + 1] - self.child_bounds[nodes]
        return arities, self.children[runs(self.child_bounds[nodes], arities)]

    def take(self, trees: Ints) -> Self:
        sizes = self.tree_bounds[trees + 1] - self.tree_bounds[trees]
        nodes = runs(self.tree_bounds[trees], sizes)
        arities, children = self.below(nodes)
        moved = np.repeat(np.arange(len(nodes)) - nodes, arities)
        return type(self)(bounds(sizes), self.labels[nodes], bounds(arities), children + moved)

    def store(self) -> Stored:
        return self._asdict()

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        forest = cls(*(stored[name] for name in cls._fields))
        for name, kind in zip(cls._fields, (np.int64, np.uint32, np.int64, np.int64), strict=True):
            if stored[name].dtype != kind or stored[name].ndim != 1:
                raise ValueError("its trees are not arrays of the right kind")
        for run_bounds, end in (
            (forest.tree_bounds, len(forest.labels)),
            (forest.child_bounds, len(forest.children)),
        ):
            covers_all = len(run_bounds) > 0 and run_bounds[0] == 0 and run_bounds[-1] == end
            if not covers_all or (run_bounds[1:] < run_bounds[:-1]).any():
                raise ValueError("its trees' bounds are out of order")
        if len(forest.child_bounds) != len(forest.labels) + 1:
            raise ValueError("its trees' nodes and labels differ in number")
        parents = np.repeat(np.arange(len(forest.labels)), np.diff(forest.child_bounds))
        first = forest.tree_bounds[forest.owners[parents]]
        if not ((first <= forest.children) & (forest.children < parents)).all():
            raise ValueError("a node of its trees has a child that is not below it")
        return forest


class Index(NamedTuple):
    """A forest's distinct subtrees in order of key, and the trees that each occurs in."""

    keys: Keys
    child_bounds: Ints
    children: Ints
    owner_bounds: Ints
    owners: Ints
    columns: int


class _Matches(NamedTuple):
    """For each node of a tree, the range of subtrees with its key and its offset in `shared`."""

    first: Ints
    end: Ints
    offset: Ints
    shared: Doubles


@inner_kernel
def _mixed(state: np.uint64, more: np.uint64) -> np.uint64:
    product = (state ^ more) * _MULTIPLIER
    return np.uint64(product ^ (product >> np.uint64(29)))


@kernel
def _fingerprints(forest: Forest, labels: Keys) -> tuple[Keys, Keys]:
    """Return a hash of each node's production, and a hash of its whole subtree."""
    productions, subtrees = np.empty_like(labels), np.empty_like(labels)
    for node in range(len(labels)):
        productions[node] = subtrees[node] = _mixed(_MULTIPLIER, labels[node])
        for k in range(forest.child_bounds[node], forest.child_bounds[node + 1]):
            productions[node] = _mixed(productions[node], labels[forest.children[k]]) + np.uint64(1)
            subtrees[node] = _mixed(subtrees[node] * _MULTIPLIER, subtrees[forest.children[k]])
    return productions, subtrees


@inner_kernel
def _shared(matches: _Matches, node: int, subtree: int) -> float:
    """Look up what a node shares with a subtree, which is 0 if their keys differ.

    A branch here could not be predicted, so a mismatch reads `shared[0]`, which stays 0.
    """
    is_match = (matches.first[node] <= subtree) & (subtree < matches.end[node])
    return float(matches.shared[np.uint64(is_match * (matches.offset[node] + subtree))])


@inner_kernel
def _subset_trees(matches: _Matches, ours: Ints, theirs: Ints, decay: float) -> float:
    total = decay
    for k in range(min(len(ours), len(theirs))):
        total *= 1 + _shared(matches, ours[k], theirs[k])
    return total


@inner_kernel
def _partial_trees(
    matches: _Matches, ours: Ints, theirs: Ints, decay: float, ends: Doubles
) -> float:
    """Sum over child subsequences of all lengths, in one pass over the pairs of children.

    `ends[j]` sums the pairs of subsequences that end before our child and no later than their
    j-th, each decayed by its distance from there.
    """
    total = square = decay * decay
    for j in range(len(theirs)):
        ends[j] = 0.0
    for child in ours:
        in_row = diagonal = 0.0
        for j in range(len(theirs)):
            here = _shared(matches, child, theirs[j]) * (1 + square * diagonal)
            total += here
            in_row, diagonal = here + decay * in_row, ends[j]
            ends[j] = in_row + decay * diagonal
    return decay * total


@inner_kernel
def _compare_node(
    node: int, ours: Ints, index: Index, matches: _Matches, settings: "TreeKernel", ends: Doubles
) -> None:
    for subtree in range(matches.first[node], matches.end[node]):
        theirs = index.children[index.child_bounds[subtree] : index.child_bounds[subtree + 1]]
        matches.shared[matches.offset[node] + subtree] = (
            _partial_trees(matches, ours, theirs, settings.decay, ends)
            if settings.partial
            else _subset_trees(matches, ours, theirs, settings.decay)
        )


@inner_kernel
def _share_out(nodes: Ints, index: Index, matches: _Matches, sums: Doubles, out: Doubles) -> None:
    """Add the nodes' matches to the total of each tree that contains the matched subtree.

    The matches are summed by subtree first, so that each subtree's trees are visited once.
    """
    for node in nodes:
        for subtree in range(matches.first[node], matches.end[node]):
            sums[subtree] += matches.shared[matches.offset[node] + subtree]
    for node in nodes:
        if matches.first[node] == matches.end[node] or sums[matches.first[node]] == 0:
            continue
        for subtree in range(matches.first[node], matches.end[node]):
            for k in range(index.owner_bounds[subtree], index.owner_bounds[subtree + 1]):
                out[np.uint64(index.owners[k])] += sums[subtree]
            sums[subtree] = 0.0


@kernel
def _compare(
    forest: Forest, first: Ints, end: Ints, index: Index, settings: "TreeKernel"
) -> Doubles:
    out = np.zeros((len(forest.tree_bounds) - 1, index.columns))
    offset, capacity, widest = np.zeros_like(first), 0, 0
    for tree in range(len(out)):
        used = 1
        for node in range(forest.tree_bounds[tree], forest.tree_bounds[tree + 1]):
            offset[node] = used - first[node]
            used += end[node] - first[node]
        capacity = max(capacity, used)
    for subtree in range(len(index.keys)):
        widest = max(widest, index.child_bounds[subtree + 1] - index.child_bounds[subtree])
    matches = _Matches(first, end, offset, np.zeros(capacity))
    sums, ends = np.zeros(len(index.keys)), np.empty(widest)
    for tree in range(len(out)):
        nodes = np.arange(forest.tree_bounds[tree], forest.tree_bounds[tree + 1])
        for node in nodes:
            ours = forest.children[forest.child_bounds[node] : forest.child_bounds[node + 1]]
            _compare_node(node, ours, index, matches, settings, ends)
        _share_out(nodes, index, matches, sums, out[tree])
    return out


class TreeKernel(NamedTuple):
    """The partial tree kernel if `partial` is true, and otherwise the subset tree kernel."""

    partial: bool
    decay: float = 0.4

    def indexed(self, forest: Forest) -> Index:
        return self._index(forest, forest.labels.astype(np.uint64))

    def between(self, forest: Forest, index: Index) -> Doubles:
        """Return the kernel matrix [tree of the forest, tree of the index]."""
        return self._compared(forest, forest.labels.astype(np.uint64), index)

    def with_itself(self, forest: Forest) -> Doubles:
        """Return each tree's kernel with itself.

        Each tree's labels are made unique, so that it matches no other tree.
        """
        labels = forest.labels + (forest.owners.astype(np.uint64) << np.uint64(32))
        index = self._index(forest, labels)
        one_column = index._replace(owners=np.zeros_like(index.owners), columns=1)
        return self._compared(forest, labels, one_column)[:, 0]

    def _index(self, forest: Forest, labels: Keys) -> Index:
        productions, subtrees = _fingerprints(forest, labels)
        keys = labels if self.partial else productions
        # Subtrees of one arity lie together, which makes the loops over children predictable.
        order = np.lexsort((subtrees, productions, np.diff(forest.child_bounds), keys))
        is_new = np.ones(len(order), bool)
        is_new[1:] = np.diff(subtrees[order]) != 0
        numbers = np.empty_like(order)
        numbers[order] = np.cumsum(is_new) - 1
        arities, children = forest.below(order[is_new])
        return Index(
            keys[order[is_new]],
            bounds(arities),
            numbers[children],
            np.append(np.flatnonzero(is_new), len(order)),
            forest.owners[order],
            len(forest.tree_bounds) - 1,
        )

    def _compared(self, forest: Forest, labels: Keys, index: Index) -> Doubles:
        keys = labels if self.partial else _fingerprints(forest, labels)[0]
        first, end = np.searchsorted(index.keys, keys), np.searchsorted(index.keys, keys, "right")
        if not self.partial:  # a leaf has no production
            end = np.where(np.diff(forest.child_bounds) == 0, first, end)
        return _compare(forest, first, end, index, self)
