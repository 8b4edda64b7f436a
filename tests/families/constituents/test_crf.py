from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from gradients import check_gradient, random_weights
from scipy.special import logsumexp, softmax
from toy_candidates import random_candidates

from whodid import WhodidError
from whodid.core.limits import MOST_LABELS
from whodid.families.constituents.candidates import as_features
from whodid.families.constituents.classifier import TrainingSet
from whodid.families.constituents.crf import Crf, train_crf
from whodid.families.constituents.linear import OPTIMIZER, train_linear
from whodid.learn.crf import chain_loss, transitions
from whodid.runtime.threads import Workers

SIZES, WIDTH = [3, 0, 1, 4, 0], 3


def every_labelling(crf, candidates, frame):
    rows = candidates.rows_of(np.array([frame]))
    emission = [crf.feature_weights(row).sum(0) for row in candidates.hashes[rows]]
    steps, chains = transitions(crf.weights, WIDTH), list(product(range(WIDTH), repeat=len(rows)))
    scores = [
        sum(row[label] for row, label in zip(emission, chain, strict=True))
        + steps[(WIDTH, *chain), (*chain, WIDTH)].sum()
        for chain in chains
    ]
    return rows, chains, np.array(scores)


def test_marginals_and_loss_agree_with_enumeration(rng):
    crf, candidates = Crf(random_weights(rng), WIDTH), random_candidates(rng, SIZES)
    gold, expected, loss = rng.integers(WIDTH, size=sum(SIZES)), np.zeros((sum(SIZES), WIDTH)), 0
    for frame in range(len(SIZES)):
        rows, chains, scores = every_labelling(crf, candidates, frame)
        loss += logsumexp(scores) - scores[chains.index(tuple(gold[rows]))]
        for chain, chance in zip(chains, softmax(scores), strict=True):
            expected[rows, list(chain)] += chance
    assert np.exp(crf.log_probabilities(candidates)) == pytest.approx(expected, abs=1e-5)
    asked = crf.weights, as_features(candidates.hashes), np.array(SIZES), gold
    assert chain_loss(*asked, width=WIDTH)[0] == pytest.approx(loss, abs=1e-4)


@pytest.mark.parametrize("kept", [1, 0.7])
def test_the_gradient_matches_finite_differences(kept, rng):
    weights, features = random_weights(rng), as_features(random_candidates(rng, SIZES).hashes)
    gold = rng.integers(WIDTH, size=sum(SIZES))

    def outcome():
        return chain_loss(weights, features, np.array(SIZES), gold, width=WIDTH, kept=kept, least=0)

    check_gradient(weights, lambda: outcome()[0], outcome()[1], rng)


def test_it_learns_an_order_that_no_feature_shows(rng):
    candidates, gold = random_candidates(rng, [3] * 200, values=1), np.tile([1, 0, 2], 200)
    training_set, settings = (
        TrainingSet(candidates, gold, WIDTH, 0, Workers(1)),
        replace(OPTIMIZER, dropout=0),
    )

    def accuracy(classifier):
        return np.mean(classifier.log_probabilities(candidates).argmax(1) == gold)

    assert accuracy(Crf.restore(train_crf(training_set, settings).store())) == 1
    assert accuracy(train_linear(training_set, settings=settings)) < 0.5


def test_too_many_labels_are_refused(rng):
    training_set = TrainingSet(
        random_candidates(rng, [1]), np.array([1]), MOST_LABELS, 0, Workers(1)
    )
    with pytest.raises(WhodidError, match="Use another classifier"):
        train_crf(training_set, OPTIMIZER)
    with pytest.raises(ValueError, match="labels"):
        Crf.restore(Crf(random_weights(rng), MOST_LABELS).store())
