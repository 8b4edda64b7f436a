"""Sum or maximize over the single-root projective trees of a batch of sentences, in cubic time.

A sentence of n words has n + 1 rows of n arc scores: row 0 is the root's, and row 1 + h scores
word h as the head of each word. The sentences' rows lie end to end in one flat array. A word's
score as its own head is ignored, and -inf forbids an arc.
"""

from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Doubles, Ints, Scores, bounds
from whodid.inference.chart import run_charts

Heads = tuple[int | None, ...]


class Siblings(NamedTuple):
    """Second-order scores, laid out as arcs are, with a column for each class of head.

    The cell (s, d) scores s as d's nearest sibling on the side of their head. Its last column
    instead scores s as the head of d with no other dependent between them.
    """

    scores: Scores
    classes: Ints  # of each word of the batch


class TreeMarginals(NamedTuple):
    log_total: Doubles  # of each sentence; -inf, with zero marginals, if no tree is allowed
    arc: Doubles
    sibling: Doubles


def arc_bounds(lengths: Ints) -> Ints:
    """Return the index at which each sentence's arcs start, followed by the total."""
    return bounds(lengths * (lengths + 1))


def tree_marginals(
    arc: Scores, lengths: Ints, siblings: Siblings | None = None, *, best: bool = False
) -> TreeMarginals:
    """Sum over trees. With `best`, maximize instead, so that the marginals are 0 or 1."""
    if siblings is None:
        siblings = Siblings(np.empty((len(arc), 0)), np.zeros(lengths.sum(), np.int64))
    if not len(arc) == len(siblings.scores) == arc_bounds(lengths)[-1]:
        raise ValueError("the scores do not fit the sentence lengths")
    return TreeMarginals(
        *run_charts(
            np.ascontiguousarray(arc, np.float64),
            np.ascontiguousarray(siblings.scores, np.float64),
            siblings.classes,
            lengths,
            best,
        )
    )


def best_trees(arc: Scores, lengths: Ints) -> list[Heads]:
    """Return each sentence's highest-scoring tree.

    Given arc marginals as scores, this returns the minimum-risk tree.
    """
    chosen, starts = tree_marginals(arc, lengths, best=True).arc, arc_bounds(lengths)
    return [
        tuple(
            row - 1 if row else None
            for row in chosen[start : start + (n + 1) * n].reshape(n + 1, n).argmax(0).tolist()
        )
        for start, n in zip(starts, lengths, strict=False)
    ]
