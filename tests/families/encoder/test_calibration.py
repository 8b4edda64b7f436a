import numpy as np
from pytest import approx

from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.families.encoder.calibration import Calibration, Outcomes


def test_the_error_is_the_weighted_gap_of_each_bin():
    outcomes = Outcomes(np.array([1.0, 0.9, 0.92, 0.3]), np.array([True, True, False, True]))
    assert outcomes.calibration_error() == approx((0.82 + 0.7) / 4)


def test_fitting_undoes_overconfidence(rng):
    truth = rng.uniform(0.3, 0.95, 5000)
    outcomes = Outcomes(Calibration(2, 0.5).apply(truth), rng.random(5000) < truth)
    calibration = Calibration.fit(outcomes)
    assert calibration == approx((0.5, -0.25), abs=0.08)
    scaled = outcomes._replace(probability=calibration.apply(outcomes.probability))
    assert scaled.calibration_error() < 0.02 < 0.1 < outcomes.calibration_error()


def test_without_outcomes_nothing_is_scaled():
    assert Calibration.fit(Outcomes.of([], [])) == approx((1, 0), abs=1e-4)


def test_an_argument_is_right_by_its_span_or_else_its_head():
    def sentence(predicate, **place):
        frame = Frame(Predicate(predicate), (Argument("A0", probability=0.5, **place),))
        return Sentence(list("abcd"), frames=(frame,))

    system = [
        sentence(3, head=0, span=(0, 2)),
        sentence(3, head=1, span=(1, 2)),
        sentence(3, head=1),
        sentence(2, head=1, span=(0, 2)),
    ]
    gold = [sentence(3, head=1, span=(0, 2))] * 4
    assert Outcomes.of(gold, system).right.tolist() == [True, False, True, False]
