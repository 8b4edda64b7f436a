from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from gradients import check_gradient, random_weights
from scipy.special import log_softmax
from toy_candidates import random_candidates
from toy_phrases import corpus

import whodid
from whodid.families.constituents import training
from whodid.families.constituents.classifier import TrainingSet
from whodid.families.constituents.reranker import LIST_LENGTH, Lists, Reranker, train_reranker
from whodid.inference.constraints import Constraints
from whodid.learn.weights import Weights
from whodid.runtime.threads import Workers

ROLES, TEMPLATES = ("A0", "A1", "R-A0", "AM-TMP"), [("type",), ("lemma",), ("voice",)]
RULES, COLUMNS = Constraints.of(ROLES), {"type": 0, "lemma": 1, "voice": 2}


@pytest.fixture
def scored(rng):
    candidates = random_candidates(rng, [3, 0, 1, 2, 3, 2, 0])
    return candidates, log_softmax(rng.normal(size=(len(candidates), 1 + len(ROLES))), axis=1)


def test_a_list_is_the_best_legal_sets_in_order(scored):
    candidates, found = scored
    lists = Lists.of(candidates, found, RULES)
    for frame in range(len(candidates.predicates)):
        rows = candidates.rows_of(np.array([frame]))
        legal = [
            (found[rows, list(labels)].sum(), labels)
            for labels in product(range(found.shape[1]), repeat=len(rows))
            if not RULES.broken(np.array(labels), candidates.spans[rows])
        ]
        sets = range(*lists.frame_bounds[frame : frame + 2])
        for label_set, (score, labels) in zip(sets, sorted(legal)[::-1][:LIST_LENGTH], strict=True):
            listed = np.zeros(len(candidates), int)
            listed[lists.rows[lists.sets == label_set]] = lists.labels[lists.sets == label_set]
            assert tuple(listed[rows]) == labels
            assert lists.log_probability[label_set] == pytest.approx(score)


@pytest.mark.parametrize(
    "chances, expected",
    [
        ([[0.5, 0.46, 0.02, 0.01, 0.01]], [1]),  # worth giving, though not the likeliest
        ([[0.3, 0.35, 0.33, 0.01, 0.01]], [0]),  # the likeliest, but more often wrong than right
        ([[0.01, 0.96, 0.01, 0.01, 0.01], [0.01, 0.8, 0.17, 0.01, 0.01]], [1, 2]),
        ([[1, 1e-9, 1e-9, 1e-9, 1e-9]], [0]),
        ([], []),
    ],
)
def test_the_choice_is_by_minimum_risk(chances, expected, rng):
    candidates, found = random_candidates(rng, [len(chances)]), np.log(chances).reshape(-1, 5)
    reranker = Reranker(ROLES, COLUMNS, Weights.zeros(0))
    assert reranker.choose(candidates, found, RULES).tolist() == expected


def test_the_gradient_matches_finite_differences(scored, rng):
    reranker, lists = Reranker(ROLES, COLUMNS, random_weights(rng)), Lists.of(*scored, RULES)
    asked = lists, reranker.tables(scored[0], lists), np.array([4, 0, 1, 2]), np.array([3, 0, 0, 1])

    def outcome():
        return reranker.loss_and_gradients(*asked)

    check_gradient(reranker.weights, lambda: outcome()[0], outcome()[1], rng)


def test_it_learns_that_two_roles_go_together(rng):
    """The first label is clear, and the second, which follows from it, is a toss-up."""

    def frames(count):
        kinds = rng.integers(2, size=count)
        gold = np.array([[1, 2], [2, 4]])[kinds].ravel()
        scores = rng.normal(size=(count, 2, 5)) * 0.1
        scores[np.arange(count), 0, 1 + kinds] += 6
        scores[:, 1, [0, 2, 4]] += 6
        return log_softmax(scores.reshape(-1, 5), axis=1), gold

    candidates, (found, gold) = random_candidates(rng, [2] * 300), frames(300)
    training_set = TrainingSet(candidates, gold, 5, 0, Workers(1))
    stored = train_reranker(training_set, found, ROLES, RULES, TEMPLATES).store()
    found, gold = frames(300)
    assert np.mean(found.argmax(1) == gold) < 0.8
    chosen = Reranker.restore(stored, ROLES, TEMPLATES).choose(candidates, found, RULES)
    assert np.mean(chosen == gold) > 0.98


def test_no_training_list_comes_from_a_classifier_that_saw_its_document(monkeypatch):
    """Each document has a role of its own, which only a classifier that saw it would give."""

    def renamed(number, sentence):
        (frame,), name = sentence.frames, f"only-{'abcd'[number % 4]}"
        arguments = [replace(frame.arguments[0], role=name)]
        return replace(sentence, document=name, frames=[replace(frame, arguments=arguments)])

    def spy(training_set, found, *others):
        rows = np.flatnonzero(training_set.gold)
        chances.extend(np.exp(found[rows, training_set.gold[rows]]))
        return train_reranker(training_set, found, *others)

    chances = []
    monkeypatch.setattr(training, "train_reranker", spy)
    sentences = [renamed(*numbered) for numbered in enumerate(corpus(40))]
    whodid.train(sentences, syntax="constituents", inference="rerank", threads=1)
    assert len(chances) == 40
    assert max(chances) < 0.1
