from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.special import logsumexp
from trees import projective_trees

from whodid.inference.decoding import choose_roles, choose_spans
from whodid.inference.roles import (
    LatentTree,
    PartialLabels,
    Potentials,
    loss_and_gradient,
    marginals,
)


def random_potentials(rng, n, predicates, labels, latent=True):
    role = rng.normal(size=(len(predicates) * n, labels))
    arc_of_pair = np.array([(p + 1) * n + word for p in predicates for word in range(n)])
    tree = LatentTree(
        rng.normal(size=(n + 1) * n), rng.normal(size=role.shape), arc_of_pair, np.array([n])
    )
    return Potentials(role, tree if latent else None)


def random_gaps(rng, pairs, labels):
    """Every other pair: the first with a label ruled out, the last with no evidence at all."""
    unknown = np.arange(0, pairs, 2)
    evidence = -rng.random((len(unknown), labels))
    evidence[-1] = 0
    evidence[0, 1] = -np.inf
    return PartialLabels(unknown, evidence)


@pytest.mark.parametrize("n, predicates, labels", [(1, [0], 3), (3, [0, 2], 2), (4, [1], 3)])
def test_joint_model_matches_enumeration(n, predicates, labels, rng):
    role, tree = potentials = random_potentials(rng, n, predicates, labels)
    worlds = []
    for heads in projective_trees(n):
        arcs = np.zeros((n + 1) * n)
        arcs[[(0 if h is None else h + 1) * n + word for word, h in enumerate(heads)]] = 1
        for choice in product(range(labels), repeat=len(role)):
            roles = np.eye(labels)[list(choice)]
            worlds.append((roles, arcs, roles * arcs[tree.arc_of_pair, None]))
    scores = np.array(
        [(r * role).sum() + a @ tree.arc + (k * tree.link).sum() for r, a, k in worlds]
    )
    shares = np.exp(scores - logsumexp(scores))
    expected = [np.tensordot(shares, np.array(part), 1) for part in zip(*worlds, strict=True)]

    log_total, found = marginals(potentials)
    assert log_total == approx(logsumexp(scores))
    for mine, theirs in zip((found.role, found.tree.arc, found.tree.link), expected, strict=True):
        assert mine == approx(theirs)

    gold = rng.integers(labels, size=len(role))
    agrees = [(roles.argmax(1) == gold).all() for roles, _, _ in worlds]
    assert loss_and_gradient(potentials, gold)[0] == approx(-np.log(shares[agrees].sum()))

    partial_labels = random_gaps(rng, len(role), labels)
    weight = np.eye(labels)[gold]
    weight[partial_labels.pairs] = np.exp(partial_labels.evidence)
    chance = shares @ [(roles * weight).sum(1).prod() for roles, _, _ in worlds]
    assert loss_and_gradient(potentials, gold, partial_labels)[0] == approx(-np.log(chance))


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("latent", [False, True])
def test_gradient_matches_finite_differences(latent, partial, rng):
    potentials = random_potentials(rng, 4, [0, 2], 3, latent)
    gold = rng.integers(3, size=8)
    partial_labels = random_gaps(rng, 8, 3) if partial else None

    def arrays(of):
        return [of.role, of.tree.arc, of.tree.link] if latent else [of.role]

    gradient = loss_and_gradient(potentials, gold, partial_labels)[1]
    for scores, score_gradients in zip(arrays(potentials), arrays(gradient), strict=True):
        for cell in np.ndindex(scores.shape):
            losses = []
            for change in (1e-5, -2e-5):
                scores[cell] += change
                losses.append(loss_and_gradient(potentials, gold, partial_labels)[0])
            scores[cell] += 1e-5
            assert score_gradients[cell] == approx((losses[0] - losses[1]) / 2e-5, abs=1e-6)


@pytest.mark.parametrize("threshold", [0.1, 0.3])
def test_unique_roles_match_exhaustive_search(threshold, rng):
    unique = np.array([False, True, True, False])
    for _ in range(30):
        probability = rng.dirichlet(np.full(4, 0.6), size=7)
        labels = choose_roles(probability, np.array([0, 4, 7]), threshold, unique)
        for rows in (range(4), range(4, 7)):
            allowed = [
                c for c in product(range(4), repeat=len(rows)) if c.count(1) < 2 > c.count(2)
            ]
            gains = [
                sum(probability[w, k] - threshold for w, k in zip(rows, c, strict=True) if k)
                for c in allowed
            ]
            assert tuple(labels[rows]) == allowed[np.argmax(gains)]


def test_roles_may_repeat_when_none_is_unique():
    probability = np.array([[0.1, 0.9], [0.2, 0.8], [0.7, 0.3]])
    labels = choose_roles(probability, np.array([0, 3]), 0.4, np.zeros(2, bool))
    assert labels.tolist() == [1, 1, 0]


def test_spans_match_exhaustive_search(rng):
    n = 7
    for _ in range(30):
        predicate, *heads = rng.permutation(n)[:4]
        heads = np.sort(heads)
        start, end = rng.normal(size=(2, 3, n))
        options = [list(product(range(head + 1), range(head + 1, n + 1))) for head in heads]
        allowed = [
            spans
            for spans in product(*options)
            if len(words := [predicate, *(w for s in spans for w in range(*s))]) == len(set(words))
        ]
        scores = [sum(start[k, a] + end[k, b - 1] for k, (a, b) in enumerate(s)) for s in allowed]
        found = choose_spans(start.tolist(), end.tolist(), heads.tolist(), predicate)
        assert tuple(found) == allowed[np.argmax(scores)]


def test_a_self_argument_is_the_predicate_alone():
    assert choose_spans([[0.0] * 3], [[0.0] * 3], [1], 1) == [(1, 2)]
