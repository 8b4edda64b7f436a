import math

import numpy as np
import pytest
from pytest import approx
from scipy.special import logsumexp
from trees import is_projective_tree, projective_trees

from whodid.inference.trees import Siblings, best_trees, tree_marginals

CLASSES = 2


def parts(heads, classes):
    """Which arc cells and sibling cells a tree uses."""
    n = len(heads)
    arc, sibling = np.zeros((n + 1, n)), np.zeros((n + 1, n, CLASSES + 1))
    for word, head in enumerate(heads):
        arc[0 if head is None else head + 1, word] = 1
        if head is not None:
            step = 1 if head < word else -1
            inner = [w for w in range(head + step, word, step) if heads[w] == head]
            cell = (inner[-1] + 1, word, classes[head]) if inner else (head + 1, word, CLASSES)
            sibling[cell] = 1
    return arc.ravel(), sibling.reshape(-1, CLASSES + 1)


@pytest.mark.parametrize("second_order", [False, True])
@pytest.mark.parametrize("scale", [1, 1000])  # 1000 underflows probabilities
@pytest.mark.parametrize("n, count", [(1, 1), (2, 2), (3, 7), (4, 30), (5, 143)])
def test_chart_matches_enumeration(n, count, scale, second_order, rng):
    assert len(projective_trees(n)) == count
    for _ in range(5):
        arc = rng.normal(size=(n + 1) * n) * scale
        if n > 2:
            arc[rng.integers(len(arc), size=2)] = -np.inf
        classes = rng.integers(CLASSES, size=n)
        sibling = rng.normal(size=(len(arc), CLASSES + 1)) * scale * second_order
        siblings = Siblings(sibling, classes) if second_order else None
        used = [parts(heads, classes) for heads in projective_trees(n)]
        scores = np.array([arc[a > 0].sum() + (sibling * s).sum() for a, s in used])
        shares = np.exp(scores - logsumexp(scores))

        found = tree_marginals(arc, np.array([n]), siblings)
        assert found.log_total[0] == approx(logsumexp(scores))
        assert found.arc == approx(shares @ np.array([a for a, _ in used]), abs=1e-9)
        if second_order:
            expected = np.tensordot(shares, np.array([s for _, s in used]), 1)
            assert found.sibling == approx(expected, abs=1e-9)

        best = tree_marginals(arc, np.array([n]), siblings, best=True)
        assert best.log_total[0] == approx(scores.max())
        assert best.arc.tolist() == used[scores.argmax()][0].tolist()
        if not second_order:
            assert best_trees(arc, np.array([n])) == [projective_trees(n)[scores.argmax()]]


def test_a_batch_equals_its_sentences_alone(rng):
    lengths = [3, 0, 1, 6]
    arcs = [rng.normal(size=(n + 1) * n) for n in lengths]
    alone = [tree_marginals(arc, np.array([n])) for arc, n in zip(arcs, lengths, strict=True)]
    together = tree_marginals(np.concatenate(arcs), np.array(lengths))
    assert together.arc.tolist() == np.concatenate([one.arc for one in alone]).tolist()


def test_no_allowed_tree_gives_minus_infinity_and_no_nan():
    arc = np.zeros((4, 3))
    arc[:, 1] = -np.inf
    found = tree_marginals(arc.ravel(), np.array([3]))
    assert found.log_total[0] == -np.inf
    assert not found.arc.any()


@pytest.mark.parametrize("n", [120, 400])
def test_long_sentences_count_their_trees(n):
    found = tree_marginals(np.zeros((n + 1) * n), np.array([n]))
    assert found.log_total[0] == approx(math.log(math.comb(3 * n - 2, n - 1) // n))


@pytest.mark.parametrize("n, scale", [(120, 30), (400, 1), (400, 100)])
def test_long_sentences_neither_underflow_nor_overflow(n, scale, rng):
    found = tree_marginals(rng.normal(size=(n + 1) * n) * scale, np.array([n]))
    assert np.isfinite(found.log_total[0])
    assert found.arc.reshape(n + 1, n).sum(0) == approx(np.ones(n))
    assert is_projective_tree(best_trees(found.arc, np.array([n]))[0])


@pytest.mark.parametrize("n", [9, 23])
def test_marginals_of_several_vectors_of_spans_are_the_totals_slopes(n, rng):
    lengths, classes, step = np.array([n]), rng.integers(CLASSES, size=n), 1e-5
    scores, way = rng.normal(size=(2, (n + 1) * n, CLASSES + 2))

    def found(table):
        return tree_marginals(table[:, 0], lengths, Siblings(table[:, 1:], classes))

    rise = found(scores + step * way).log_total - found(scores - step * way).log_total
    marginals = np.column_stack(found(scores)[1:])
    assert (marginals * way).sum() == approx(rise[0] / (2 * step), abs=1e-6)
