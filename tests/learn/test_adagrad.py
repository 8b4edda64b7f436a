from dataclasses import replace

import numpy as np
import pytest

from whodid.learn.adagrad import AdaGrad, Problem, fit
from whodid.learn.features.corpus import one_to_one
from whodid.learn.features.featurizer import Features
from whodid.learn.suffix_rules import SuffixLemmatizer
from whodid.learn.weights import gradient_of
from whodid.runtime.threads import Workers

TARGETS = np.array([1.0, 2.0, 3.0, 6.0])


def one_feature(count):
    """`count` examples that each have the same single feature."""
    edges = np.concatenate([np.zeros(2 * count, np.int64), np.arange(count + 1)])
    tokens = np.arange(count)
    return Features(np.full(count, 0x12345678, np.uint32), edges, one_to_one(tokens, tokens))


def squared_error(weights, examples, _):
    features = one_feature(len(examples))
    return [gradient_of(features, weights.score(features, 1)[:, 0] - TARGETS[examples], 0)]


def learnt(settings, held_out_score=None):
    problem = Problem("mean", np.ones(4, np.int64), squared_error, 0, held_out_score)
    with Workers(1) as workers:
        weights, epoch = fit(problem, settings, workers)
    return weights.score(one_feature(1), 1).item(), epoch


def test_one_step_is_adagrads():
    settings = AdaGrad(epochs=1, batch_size=4, rate=0.5, epsilon=25, l2=0)
    assert learnt(settings)[0] == pytest.approx(0.5 * 12 / 13, abs=1e-3)


@pytest.mark.parametrize("l2", [0, 2])
def test_it_reaches_the_regularized_optimum(l2):
    settings = AdaGrad(epochs=600, batch_size=4, rate=0.5, l2=l2)
    assert learnt(settings)[0] == pytest.approx(TARGETS.sum() / (4 + l2), abs=0.02)


def test_early_stopping_keeps_the_best_epoch():
    scores, settings = iter([10, 30, 20, 25, 99]), AdaGrad(batch_size=4, patience=2)
    assert learnt(settings, lambda _: next(scores)) == learnt(replace(settings, epochs=2))


def test_unseen_words_are_rewritten_like_their_likes():
    seen = {"walked": "walk", "jumped": "jump", "carried": "carry", "tried": "try", "went": "go"}
    rewriter = SuffixLemmatizer(seen | {"bakes": "bake", "run": "run"})
    guesses = [rewriter.base(word) for word in ("went", "marked", "hurried", "jumps", "swim")]
    assert guesses == ["go", "mark", "hurry", "jump", "swim"]
