from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from whodid.learn.svm import Rounds, fit_by_rounds
from whodid.runtime.threads import Workers


def clouds(rng, count):
    gold = rng.integers(0, 3, count)
    points = np.eye(3, 5)[gold] * 3 + rng.normal(size=(count, 5))
    points = np.c_[points / 3, np.ones(count)].astype(np.float32)
    return points / np.linalg.norm(points, axis=1, keepdims=True), gold


def planes(points, gold, settings, threads=1, asked=None):
    def against(columns):
        if asked is not None:
            asked.append(len(columns))
        return lambda rows: points[rows] @ points[columns].T

    with Workers(threads) as workers:
        vectors, weights = fit_by_rounds(against, gold, 3, settings, 0, workers)
    return weights.T @ points[vectors]


@pytest.mark.parametrize("first_sample", [200, 20])
def test_the_solution_is_liblinears(first_sample, rng):
    svm = pytest.importorskip("sklearn.svm")
    points, gold = clouds(rng, 200)
    peer = svm.LinearSVC(loss="hinge", C=0.7, fit_intercept=False, tol=1e-6, max_iter=10**6)
    settings = Rounds(cost=0.7, tolerance=1e-4, first_sample=first_sample, lead=np.inf)
    assert planes(points, gold, settings) == approx(peer.fit(points, gold).coef_, abs=0.01)


def test_rounds_keep_to_the_cap_and_improve_on_the_first_sample(rng):
    (points, gold), asked = clouds(rng, 1500), []
    settings = Rounds(first_sample=6, most_examples=300)
    first = planes(points, gold, replace(settings, most_examples=6))
    last = planes(points, gold, settings, asked=asked)
    assert 6 < max(asked) <= 300
    before, after = (np.mean((points @ weights.T).argmax(1) == gold) for weights in (first, last))
    assert after > max(before, 0.95)


def test_threads_change_nothing(rng):
    points, gold = clouds(rng, 900)
    settings = Rounds(first_sample=300)
    assert (planes(points, gold, settings) == planes(points, gold, settings, threads=3)).all()


def test_a_kernel_too_large_for_the_matrix_is_refused(rng):
    points, gold = clouds(rng, 20)
    with pytest.raises(ValueError, match="not normalized"):
        planes(points * 2, gold, Rounds())
