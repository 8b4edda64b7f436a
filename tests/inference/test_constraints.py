from itertools import combinations, pairwise, product

import numpy as np
import pytest
from pytest import approx
from scipy.special import log_softmax

from whodid.core.arrays import bounds
from whodid.inference.beam import beam_search
from whodid.inference.constraints import CONSTRAINTS, Breach, Constraints, Scored
from whodid.inference.ilp import solve

ROLES = ("ARG0", "ARGM-TMP", "R-ARG0", "C-R-ARG0", "C-ARG3")
LABELS = len(ROLES) + 1
SUBSETS = [names for size in range(4) for names in combinations(CONSTRAINTS, size)]


def random_candidates(rng, sizes):
    starts = np.concatenate([np.sort(rng.integers(0, 7, size)) for size in sizes])
    spans = np.stack([starts, starts + rng.integers(1, 4, len(starts))], 1)
    scores = rng.normal(size=(len(starts), LABELS)) * 2
    scores[:, 1:][rng.random((len(starts), LABELS - 1)) < 0.1] = -np.inf
    return Scored(log_softmax(scores, 1), spans, bounds(sizes))


def frames_of(candidates):
    return [slice(*edges) for edges in pairwise(candidates.frames)]


def mean_log_probability(scores, labels):
    return sum(row[label] for row, label in zip(scores, labels, strict=True)) / max(len(labels), 1)


def legal_scores(scores, spans, constraints):
    found = [
        mean_log_probability(scores, labels)
        for labels in product(range(LABELS), repeat=len(scores))
        if not constraints.broken(np.array(labels, int), spans)
    ]
    return sorted(found, reverse=True)


@pytest.mark.parametrize(
    "roles, spans, breaches",
    [
        (["ARG0", "ARG1"], [(0, 2), (2, 3)], []),
        (["ARG0", "ARG1"], [(0, 3), (2, 3)], [Breach("overlap", (0, 1))]),
        (["ARG1", None, "ARG1"], [(0, 1), (0, 4), (2, 3)], [Breach("repeats", (0, 2))]),
        (["ARGM-TMP", "ARGM-TMP"], [(0, 1), (2, 3)], []),
        (["ARG0", "C-ARG1"], [(0, 1), (2, 3)], [Breach("bases", (1,))]),
        (["ARG1", "C-ARG1", "C-ARG1"], [(0, 1), (2, 3), (4, 5)], []),
        (["R-ARG0", "ARG0"], [(0, 1), (2, 3)], []),
        (["R-ARG4"], [(0, 1)], [Breach("bases", (0,))]),
        (["C-V"], [(0, 1)], []),
    ],
)
def test_a_breach_is_named_unless_its_constraint_is_off(roles, spans, breaches):
    known = [None, "ARG0", "ARG1", "ARGM-TMP", "C-ARG1", "R-ARG0", "R-ARG4", "C-V"]
    labels, spans = np.array([known.index(role) for role in roles]), np.array(spans)
    for enforced in SUBSETS:
        expected = [breach for breach in breaches if breach.constraint in enforced]
        assert Constraints.of(known[1:], enforced).broken(labels, spans) == expected


def test_an_unknown_constraint_is_refused():
    with pytest.raises(ValueError, match="overlap, repeats, bases"):
        Constraints.of(ROLES, ["overlaps"])


@pytest.mark.parametrize("enforced", SUBSETS)
def test_the_program_and_a_wide_beam_agree_with_exhaustive_search(enforced, rng):
    constraints = Constraints.of(ROLES, enforced)
    candidates = random_candidates(rng, [0, 1, 1, 2, 2, 0, 3, 3, 3, 3, 3, 3, 4, 4, 4])
    exact = solve(candidates, constraints)
    best = beam_search(candidates, constraints, n=8, width=LABELS**3)
    for frame, rows in enumerate(frames_of(candidates)):
        scores, spans = candidates.log_probability[rows], candidates.spans[rows]
        expected = (legal_scores(scores, spans, constraints) + [-np.inf] * 8)[:8]
        assert mean_log_probability(scores, exact[rows]) == approx(expected[0])
        assert best.score[frame] == approx(expected)
        listed = best.labels[np.isfinite(expected), rows]
        assert [mean_log_probability(scores, row) for row in listed] == approx(
            expected[: len(listed)]
        )


@pytest.mark.parametrize("width", [1, 2, 8])
def test_no_output_breaks_a_constraint(width, rng):
    constraints, candidates = Constraints.of(ROLES), random_candidates(rng, rng.integers(0, 14, 60))
    exact, best = (
        solve(candidates, constraints),
        beam_search(candidates, constraints, n=width, width=width),
    )
    for frame, rows in enumerate(frames_of(candidates)):
        listed = best.labels[np.isfinite(best.score[frame]), rows]
        assert len({tuple(row) for row in listed}) == len(listed) > 0
        for labels in (exact[rows], *listed):
            assert not constraints.broken(labels, candidates.spans[rows])
        optimum = mean_log_probability(candidates.log_probability[rows], exact[rows])
        assert optimum >= best.score[frame, 0] - 1e-9


def test_certain_roles_that_clash_still_give_a_legal_set():
    scores = np.full((2, LABELS), -np.inf)
    scores[:, 1] = 0
    candidates = Scored(scores, np.array([[0, 1], [1, 2]]), bounds([2]))
    assert sorted(solve(candidates, Constraints.of(ROLES))) == [0, 1]
    assert sorted(beam_search(candidates, Constraints.of(ROLES)).labels[0]) == [0, 1]


def test_candidates_out_of_order_are_refused():
    candidates = Scored(np.zeros((2, LABELS)), np.array([[3, 4], [1, 2]]), bounds([2]))
    with pytest.raises(ValueError, match="out of order"):
        beam_search(candidates, Constraints.of(ROLES))
