import numpy as np
import pytest
from pytest import approx

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.metrics import score


def labelled(right):
    """Sentences of one argument each, so that F1 is the share of true values."""
    frames = (Frame(Predicate(1), (Argument("A0" if each else "A1", head=0),)) for each in right)
    return [Sentence(("Owls", "hoot"), frames=(frame,)) for frame in frames]


def scored(right, **options):
    return score(labelled([True] * len(right)), labelled(right), **options)


def test_the_interval_is_the_binomial_one_and_follows_its_seed():
    scores = scored(np.arange(400) < 300)
    margin = 196 * np.sqrt(0.75 * 0.25 / 400)
    assert scores.interval() == approx((75 - margin, 75 + margin), abs=0.3)
    assert scores.interval("with_senses").low > 80
    assert scores.interval(samples=30, seed=1) == scores.interval(samples=30, seed=1)
    assert scores.interval(samples=30, seed=1) != scores.interval(samples=30, seed=2)


def test_pairing_finds_a_gain_that_the_intervals_hide():
    better, worse = scored(np.arange(400) < 212), scored(np.arange(400) < 200)
    assert better.interval().low < worse.arguments.f1
    gain = better.compare(worse)
    assert gain.difference == approx(3)
    assert 0 < gain.low < 3 < gain.high
    assert gain.p_value < 0.01
    assert worse.compare(better).difference == approx(-3)
    assert better.compare(better) == (0, 0, 0, 1)


def test_the_p_value_agrees_with_the_normal_approximation():
    sentence = np.arange(2000)
    gain = scored(sentence < 1220).compare(scored((sentence < 1000) | (sentence >= 1820)))
    assert gain.p_value == approx(0.0455, abs=0.01)  # 220 wins and 180 losses: z is 2


def test_what_cannot_be_resampled_is_refused():
    scores = scored([True, False])
    for attempt, message in [
        (lambda: scores.compare(scored([True] * 3)), "different gold"),
        (lambda: scores.compare(scored([True] * 2, rules="conll08")), "different ways"),
        (lambda: scores.interval("roles"), "cannot resample"),
        (lambda: scores.interval(samples=0), "0 samples"),
        (lambda: scores.interval(seed=-1), "seed -1"),
        (lambda: scored([True]).interval(), "two annotated sentences"),
    ]:
        with pytest.raises(WhodidError, match=message):
            attempt()
