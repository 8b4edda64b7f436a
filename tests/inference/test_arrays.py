"""The public functions, against enumeration and finite differences."""

from itertools import product

import numpy as np
import pytest
import toy
from scipy.special import logsumexp

import whodid
from whodid import inference


def trees(length):
    """Each word's head, where a root is its own."""

    def above(heads, word):
        path = [word]
        while heads[path[-1]] not in path:
            path.append(heads[path[-1]])
        return path

    for heads in product(range(length), repeat=length):
        roots = [word for word, head in enumerate(heads) if word == head]
        paths = [above(heads, word) for word in range(length)]
        between = ((h, w) for d, h in enumerate(heads) for w in range(min(d, h), max(d, h)))
        is_tree = len(roots) == 1 and all(path[-1] == roots[0] for path in paths)
        if is_tree and all(head in paths[word] for head, word in between):
            yield heads


@pytest.fixture
def scores(rng):
    return rng.normal(size=(2, 3, 2)), rng.normal(size=(2, 3, 2)), rng.normal(size=(3, 3)), [2, 0]


def test_joint_marginals_match_enumeration(scores):
    role, link, arc, predicates = scores
    weights, tables = [], []
    for heads, labels in product(trees(3), product(range(2), repeat=6)):
        chosen, in_tree = np.eye(2)[list(labels)].reshape(role.shape), np.eye(3)[list(heads)].T
        linked = chosen * (in_tree * (1 - np.eye(3)))[predicates][..., None]
        tables.append((chosen, linked, in_tree))
        weights.append((role * chosen).sum() + (link * linked).sum() + (arc * in_tree).sum())
    found = inference.joint_marginals(*scores)
    assert found.value == pytest.approx(logsumexp(weights))
    for ours, each in zip(found[1:], zip(*tables, strict=True), strict=True):
        assert ours == pytest.approx(np.tensordot(np.exp(np.array(weights) - found.value), each, 1))


def test_the_loss_has_its_gradient(scores):
    *tables, predicates = scores
    gold = [[1, 0, 0], [0, 1, 1]]
    found = inference.joint_loss(*scores, gold)
    for table, gradient in zip(tables, found[1:], strict=True):
        for cell in np.ndindex(table.shape):
            table[cell] += 1e-6
            slope = (inference.joint_loss(*tables, predicates, gold).value - found.value) / 1e-6
            table[cell] -= 1e-6
            assert gradient[cell] == pytest.approx(slope, abs=1e-4)


def test_trees_and_decoders(rng):
    arc = rng.normal(size=(4, 4))
    weights = {heads: arc[heads, range(4)].sum() for heads in trees(4)}
    assert inference.tree_marginals(arc)[0] == pytest.approx(logsumexp(list(weights.values())))
    best = [word if head is None else head for word, head in enumerate(inference.best_tree(arc))]
    assert tuple(best) == max(weights, key=weights.get)
    role = [[[0.2, 0.8], [0.1, 0.9], [0.9, 0.1]]]
    assert inference.best_roles(role).tolist() == [[1, 1, 0]]
    assert inference.best_roles(role, unique=[1]).tolist() == [[0, 1, 0]]
    assert inference.best_spans([[1, 0, 0]], [[0, 0, 9]], [1], 2).tolist() == [[0, 2]]


@pytest.mark.parametrize(
    "arc", [np.ones((2, 3)), np.full((2, 2), np.nan), np.full((2, 2), -np.inf)]
)
def test_scores_that_do_not_fit_are_refused(arc):
    with pytest.raises(whodid.WhodidError):
        inference.best_tree(arc)


@pytest.mark.parametrize("syntax", ["joint", "none", "gold", "english"])
def test_a_models_marginals_are_those_behind_its_labels(syntax):
    corpus = toy.corpus(30)
    model = (
        whodid.load(syntax)
        if syntax == "english"
        else whodid.train(corpus, syntax=syntax, epochs=3)
    )
    (labelled,), found = model.label(corpus[0]), model.marginals(corpus[0])
    assert found.predicates.tolist() == [frame.predicate.index for frame in labelled.frames]
    assert found.role.sum(-1) == pytest.approx(1)
    for table, frame in zip(found.role, labelled.frames, strict=True):
        assert frame.arguments
        for argument in frame.arguments:
            probability = table[argument.head, found.roles.index(argument.role)]
            expected = argument.probability if syntax != "english" else table[argument.head].max()
            assert probability == pytest.approx(expected, abs=1e-4)
    assert (found.arc is None) == (syntax in ("none", "english"))
    if found.arc is not None:
        assert found.arc.sum(0) == pytest.approx(1)
        assert inference.best_tree(found.arc) == labelled.heads
