from collections import Counter
from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from pytest import approx

from whodid.learn.tree_kernels import Forest, TreeKernel

DECAY = 0.6


def random_tree(rng, depth=3):
    arity = rng.integers(0, 4) if depth else 0
    return (int(rng.integers(1, 3)), *(random_tree(rng, depth - 1) for _ in range(arity)))


def forest_of(trees):
    def add(tree, nodes):
        nodes.append((tree[0], [add(child, nodes) for child in tree[1:]]))
        return len(nodes) - 1

    flat = [[] for _ in trees]
    for tree, nodes in zip(trees, flat, strict=True):
        add(tree, nodes)
    return Forest.of(flat)


def subset_trees(tree, decay):
    """Each fragment rooted here, and its weight: the root of the decay for every production."""
    label, *children = tree
    choices = [[((child[0],), 1), *subset_trees(child, decay)] for child in children]
    for chosen in product(*choices) if children else ():
        yield (label, *(part for part, _ in chosen)), decay**0.5 * prod(w for _, w in chosen)


def partial_trees(tree, decay):
    label, *children = tree
    yield (label,), decay**1.5
    for size in range(1, len(children) + 1):
        for kept in combinations(range(len(children)), size):
            for chosen in product(*(list(partial_trees(children[k], decay)) for k in kept)):
                weight = decay ** (0.5 + kept[-1] - kept[0]) * prod(w for _, w in chosen)
                yield (label, *(part for part, _ in chosen)), weight


def fragments(tree, partial, decay=DECAY):
    found, waiting = Counter(), [tree]
    while waiting:
        node = waiting.pop()
        waiting += node[1:]
        for fragment, weight in (partial_trees if partial else subset_trees)(node, decay):
            found[fragment] += weight
    return found


@pytest.mark.parametrize("partial", [False, True])
def test_kernels_agree_with_enumerating_fragments(partial, rng):
    trees = [tree for _ in range(80) if str(tree := random_tree(rng)).count("(") <= 11]
    trees += [trees[0], (1, *[(2,), (1,)] * 3), (1, (2,), (2,), (1,), (1,), (2,))]
    vectors = [fragments(tree, partial) for tree in trees]
    expected = np.array([[sum(w * b[f] for f, w in a.items()) for b in vectors] for a in vectors])
    forest, kernel = forest_of(trees), TreeKernel(partial, DECAY)
    assert kernel.between(forest, kernel.indexed(forest)) == approx(expected)
    assert kernel.with_itself(forest) == approx(expected.diagonal())
    rows, columns = np.array([9, 2, 2, 30]), np.arange(len(trees))[::-2]
    found = kernel.between(forest.take(rows), kernel.indexed(forest.take(columns)))
    assert found == approx(expected[np.ix_(rows, columns)])


def test_a_verb_phrase_has_seventeen_subset_trees():
    vp, v, brought, np_, d, a, n, cat = range(8)
    tree = (vp, (v, (brought,)), (np_, (d, (a,)), (n, (cat,))))
    assert TreeKernel(False, 1.0).with_itself(forest_of([tree])) == approx([17])


@pytest.mark.parametrize("partial", [False, True])
def test_a_very_deep_tree_needs_no_stack(partial):
    chain = [(node, [node - 1] if node else []) for node in range(5000)]
    # Labels differ, so a node shares with itself the chains that hang from it, and no more.
    shared, total = (DECAY**3 if partial else 0), 0
    for _ in chain:
        total, shared = total + shared, DECAY * ((DECAY**2 if partial else 1) + shared)
    assert TreeKernel(partial, DECAY).with_itself(Forest.of([chain])) == approx([total])


@pytest.mark.parametrize(
    "name, values",
    [
        ("children", [0, 0]),  # in another tree
        ("children", [1, 2]),  # itself
        ("children", [-1, 2]),
        ("children", [0.0, 2.0]),
        ("tree_bounds", [0, 2, 5]),
        ("tree_bounds", [0, 5, 4]),
        ("child_bounds", [0, 0, 1, 2]),
    ],
)
def test_a_damaged_forest_is_refused(name, values):
    stored = forest_of([(1, (2,)), (1, (2,))]).store()
    Forest.restore(stored)
    with pytest.raises(ValueError, match="trees"):
        Forest.restore(stored | {name: np.array(values)})
