import math
from itertools import pairwise, product

import numpy as np
import pytest
from pytest import approx
from scipy.special import logsumexp

from whodid.inference.chain import best_paths, chain_marginals


def parts(path, labels):
    """Which emission cells a path uses, and how often each transition."""
    emission, transition = np.zeros((len(path), labels)), np.zeros((labels + 1, labels + 1))
    emission[range(len(path)), path] = 1
    for step in pairwise([labels, *path, labels]):
        transition[step] += 1
    return emission, transition


@pytest.mark.parametrize("forbidden", [False, True])
@pytest.mark.parametrize("scale", [1, 1000])  # 1000 underflows probabilities
@pytest.mark.parametrize("n, labels", [(0, 2), (1, 1), (1, 3), (2, 2), (4, 3), (5, 3)])
def test_chain_matches_enumeration(n, labels, scale, forbidden, rng):
    paths = list(map(list, product(range(labels), repeat=n)))
    used = [parts(path, labels) for path in paths]
    for _ in range(5):
        emission = rng.normal(size=(n, labels)) * scale
        transition = rng.normal(size=(labels + 1, labels + 1)) * scale
        if forbidden and n > 2:
            emission[rng.integers(n), rng.integers(labels)] = -np.inf
            transition[:, 0] = transition[1, 2] = -np.inf
            emission[:, 2] = rng.normal(size=n)
        scores = np.array([emission[e > 0].sum() + transition[t > 0] @ t[t > 0] for e, t in used])
        shares = np.exp(scores - logsumexp(scores))

        found = chain_marginals(emission, transition, np.array([n]))
        assert found.log_total[0] == approx(logsumexp(scores))
        assert found.emission == approx(np.tensordot(shares, [e for e, _ in used], 1), abs=1e-9)
        expected = np.tensordot(shares, [t for _, t in used], 1)
        assert found.transition[0] == approx(expected, abs=1e-9)

        best = chain_marginals(emission, transition, np.array([n]), best=True)
        assert best.log_total[0] == approx(scores.max())
        assert best.transition[0].tolist() == used[scores.argmax()][1].tolist()
        assert best_paths(emission, transition, np.array([n])).tolist() == paths[scores.argmax()]


def test_a_batch_equals_its_chains_alone(rng):
    lengths, transition = [3, 0, 1, 6], rng.normal(size=(5, 5))
    emissions = [rng.normal(size=(n, 4)) for n in lengths]
    alone = [
        chain_marginals(chain_emission, transition, np.array([len(chain_emission)]))
        for chain_emission in emissions
    ]
    together = chain_marginals(np.concatenate(emissions), transition, np.array(lengths))
    for field, pieces in zip(together, zip(*alone, strict=True), strict=True):
        assert field.tolist() == np.concatenate(pieces).tolist()


def test_no_allowed_path_gives_minus_infinity_and_no_nan():
    emission = np.zeros((3, 2))
    emission[1] = -np.inf
    found = chain_marginals(emission, np.zeros((3, 3)), np.array([3]))
    assert found.log_total[0] == -np.inf
    assert not found.emission.any() and not found.transition.any()


def test_a_long_chain_counts_its_paths():
    found = chain_marginals(np.zeros((5000, 7)), np.zeros((8, 8)), np.array([5000]))
    assert found.log_total[0] == approx(5000 * math.log(7))


@pytest.mark.parametrize("scale", [1, 300])
def test_a_long_chain_neither_underflows_nor_overflows(scale, rng):
    emission, transition = rng.normal(size=(5000, 7)) * scale, rng.normal(size=(8, 8)) * scale
    found = chain_marginals(emission, transition, np.array([5000]))
    assert np.isfinite(found.log_total[0])
    assert found.emission.sum(1) == approx(np.ones(5000))


@pytest.mark.parametrize("size, lengths", [(3, [4]), (2, [3]), (3, [4, -1])])
def test_scores_that_do_not_fit_are_refused(size, lengths):
    with pytest.raises(ValueError, match="do not fit"):
        chain_marginals(np.zeros((3, 2)), np.zeros((size, size)), np.array(lengths))
