import math

import numpy as np
import pytest
from pytest import approx
from scipy.special import logsumexp
from trees import is_projective_tree, projective_trees

from whodid.inference.valence import (
    GO,
    LEFT,
    RIGHT,
    STOP,
    Rules,
    best_trees,
    expected_counts,
    pack,
    zero_rules,
)

CLASSES = 3


def random_rules(rng):
    return Rules(*(rng.normal(size=table.shape) for table in zero_rules(CLASSES)))


def events(classes, heads):
    """The generative story, told word by word."""
    counts = zero_rules(CLASSES)
    counts.root[classes[heads.index(None)]] += 1
    for head, head_class in enumerate(classes):
        for side, words in (LEFT, range(head - 1, -1, -1)), (RIGHT, range(head + 1, len(heads))):
            children = [word for word in words if heads[word] == head]
            for number, child in enumerate(children):
                counts.decision[head_class, side, min(number, 1), GO] += 1
                counts.child[head_class, side, classes[child]] += 1
            counts.decision[head_class, side, min(len(children), 1), STOP] += 1
    return counts


def flat(rules):
    return np.concatenate([table.ravel() for table in rules])


def tree_score(rules, classes, arcs, heads):
    bias = sum(arcs[0 if head is None else head + 1, d + 1] for d, head in enumerate(heads))
    return flat(rules) @ flat(events(classes, heads)) + bias


def as_tree(heads):
    return tuple(None if head < 0 else head for head in heads.tolist())


@pytest.mark.parametrize("forbidden", [0.0, 0.3, 0.6])
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5])
def test_chart_matches_enumeration(n, forbidden, rng):
    for _ in range(8):
        rules, classes = random_rules(rng), rng.integers(CLASSES, size=n)
        arcs = rng.normal(size=(n + 1, n + 1))
        arcs[rng.random(arcs.shape) < forbidden] = -np.inf
        trees = projective_trees(n)
        scores = np.array([tree_score(rules, classes, arcs, tree) for tree in trees])
        batch = pack([classes], [arcs])
        (total,), expected = expected_counts(rules, batch, soft=True)
        (hard_total,), hard = expected_counts(rules, batch, soft=False)
        (best,), heads = best_trees(rules, batch)
        assert best == hard_total == approx(scores.max())
        assert total == approx(logsumexp(scores))
        if scores.max() == -np.inf:
            assert not flat(expected).any() and not flat(hard).any() and set(heads) == {-1}
            continue
        each = np.array([flat(events(classes, tree)) for tree in trees])
        assert flat(expected) == approx(np.exp(scores - total) @ each)
        assert as_tree(heads) == trees[scores.argmax()]
        assert flat(hard).tolist() == each[scores.argmax()].tolist()


def test_counts_are_the_gradient_of_a_batch(rng):
    rules, lengths = random_rules(rng), [6, 1, 9]
    batch = pack(
        [rng.integers(CLASSES, size=n) for n in lengths],
        [rng.normal(size=(n + 1, n + 1)) for n in lengths],
    )
    direction = random_rules(rng)

    def total(step):
        moved = Rules(*(table + step * way for table, way in zip(rules, direction, strict=True)))
        return expected_counts(moved, batch, soft=True)[0].sum()

    slope = flat(expected_counts(rules, batch, soft=True)[1]) @ flat(direction)
    assert slope == approx((total(1e-5) - total(-1e-5)) / 2e-5, rel=1e-6)


def test_400_improbable_words_do_not_underflow():
    n, each = 400, -30.0
    rules = Rules(*(table + each for table in zero_rules(CLASSES)))
    batch = pack([np.arange(n) % CLASSES], [np.zeros((n + 1, n + 1))])
    (total,), counts = expected_counts(rules, batch, soft=True)
    trees = math.comb(3 * n - 2, n - 1) // n
    assert total == approx(math.log(trees) + each * (4 * n - 1), rel=1e-10)
    assert [table.sum() for table in counts] == approx([1, n - 1, 3 * n - 1])


def test_ties_still_give_a_tree():
    _, heads = best_trees(zero_rules(1), pack([np.zeros(12, int)], [np.zeros((13, 13))]))
    assert is_projective_tree(as_tree(heads))


def test_what_would_index_out_of_bounds_is_refused():
    with pytest.raises(ValueError, match="shape"):
        pack([np.zeros(2, int)], [np.zeros((2, 2))])
    batch = pack([np.array([2])], [np.zeros((2, 2))])
    with pytest.raises(ValueError, match="no rules"):
        best_trees(zero_rules(2), batch)
    with pytest.raises(ValueError, match="disagree"):
        best_trees(zero_rules(2)._replace(root=np.zeros(3)), batch)
