from itertools import combinations

import numpy as np
import pytest
from scipy.special import logsumexp

from whodid.families.constituents.candidates import as_features, thinned
from whodid.families.constituents.linear import score_gradients
from whodid.learn.features.featurizer import Dropout

LOSSES = {
    "maxent": lambda margin: np.log1p(np.exp(-margin)),
    "svm": lambda margin: max(1 - margin, 0),
    "rrm": lambda margin: -margin if margin < -1 else max(1 - margin, 0) ** 2 / 4,
}
WIDTH = 4


def loss_of(scores, gold, loss, scheme):
    if scheme == "multinomial":
        return logsumexp(scores) - scores[gold]
    if scheme == "one-against-all":
        return sum(LOSSES[loss](score if k == gold else -score) for k, score in enumerate(scores))
    duels = zip(combinations(range(WIDTH), 2), scores, strict=True)
    return sum(LOSSES[loss](s if gold == pair[0] else -s) for pair, s in duels if gold in pair)


@pytest.mark.parametrize(
    ("loss", "scheme"),
    [("maxent", "multinomial"), *((k, s) for k in LOSSES for s in ("one-against-all", "pairwise"))],
)
def test_slopes_match_finite_differences(loss, scheme, rng):
    scores = rng.normal(size=(12, 6 if scheme == "pairwise" else WIDTH)) * 2
    gold = rng.integers(WIDTH, size=len(scores))
    measured = [
        [
            loss_of(row + step, label, loss, scheme) - loss_of(row - step, label, loss, scheme)
            for step in np.eye(len(row)) * 1e-5
        ]
        for row, label in zip(scores, gold, strict=True)
    ]
    found = score_gradients(scores, gold, loss, scheme, WIDTH)
    assert found == pytest.approx(np.array(measured) / 2e-5, abs=1e-4)


def test_absent_features_are_left_out():
    features = as_features(np.array([[7, 0, 8], [0, 0, 0], [0, 9, 0]], np.uint32))
    assert features.hashes.tolist() == [7, 8, 9]
    assert features.bounds.tolist() == [0, 0, 0, 0, 0, 2, 2, 3]


def test_dropout_hides_its_share_whatever_the_company(rng):
    hashes, dropout = rng.integers(1, 2**32, size=(100, 50), dtype=np.uint32), Dropout(0.3, 5)
    whole = thinned(hashes, np.arange(100), dropout)
    assert (whole == 0).mean() == pytest.approx(0.3, abs=0.03)
    assert (thinned(hashes, np.array([60, 3]), dropout) == whole[[60, 3]]).all()
