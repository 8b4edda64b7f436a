"""Exact inference in the role model (Gormley et al. 2014, sections 3.1 and 3.2).

Each predicate-word pair has one variable over the labels; label 0 is "no role". With a latent
tree, a factor joins that variable to the arc from the predicate to the word. Summing the variable
out leaves a score on that arc, so one pass of inside-outside makes the whole model exact.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Ints, Scores, bounds

NO_ROLE = 0


class LatentTree(NamedTuple):
    """The part of a batch's potentials, or of its marginals, that concerns the tree."""

    arc: Scores  # laid out as `inference.trees` says
    link: Scores  # [pair, label]: the bonus for the label when the pair's arc is in the tree
    arc_of_pair: Ints  # A predicate paired with itself gets the diagonal cell, which is in no tree.
    lengths: Ints


class Potentials(NamedTuple):
    """The log potentials of a batch of sentences. Marginals and gradients have the same shapes."""

    role: Scores  # [pair, label]; -inf forbids a label
    tree: LatentTree | None = None


class PartialLabels(NamedTuple):
    """The pairs whose gold label is unknown, and so is summed over."""

    pairs: Ints
    evidence: Scores  # [unknown pair, label]: its log weight in that sum; -inf rules a label out

    @classmethod
    def joined(cls, parts: Sequence[Self], sizes: Sequence[int]) -> Self:
        """Concatenate the partial labels of sentences that have `sizes` pairs each."""
        pairs = [part.pairs + first for part, first in zip(parts, bounds(sizes), strict=False)]
        return cls(np.concatenate(pairs), np.concatenate([part.evidence for part in parts]))

    def masked(self, probability: Scores) -> Scores:
        """Return role marginals that are fair for scoring a decoder against partial labels.

        A pair with an unknown label keeps only the roles that are ruled out for it, and the rest of
        its probability goes to "no role".
        """
        masked = probability.copy() if len(self.pairs) else probability
        masked[self.pairs] *= self.evidence == -np.inf
        masked[self.pairs, NO_ROLE] = 1 - masked[self.pairs].sum(1)
        return masked


def softmax(scores: Scores) -> tuple[Scores, Scores]:
    """Return each row's probabilities and its log total."""
    if scores.shape[1] == 1:
        return np.ones_like(scores), scores[:, 0]
    best = scores.argmax(1) + np.arange(0, scores.size, scores.shape[1])  # faster than max(1)
    top = scores.ravel()[best, None]
    shares = scores - top
    np.exp(shares, out=shares)
    total = np.einsum("ij->i", shares)
    shares *= (1 / total)[:, None]
    return shares, top[:, 0] + np.log(total)


def marginals(potentials: Potentials) -> tuple[float, Potentials]:
    """Return the batch's log partition function and its gradient, which is the marginals."""
    role, tree = potentials
    if tree is None:
        probability, totals = softmax(role)
        return float(totals.sum(dtype=np.float64)), Potentials(probability)
    # Imported here so that labelling without a tree never waits for Numba.
    from whodid.inference.links import mix, summed_out
    from whodid.inference.trees import tree_marginals

    weights, sums, (off, on) = summed_out(*map(np.ascontiguousarray, (role, tree.link)))
    arc = tree.arc.astype(np.float64)
    arc[tree.arc_of_pair] += on - off
    trees = tree_marginals(arc, tree.lengths)
    in_tree = trees.arc[tree.arc_of_pair].astype(role.dtype)
    mix(weights, np.stack([1 - in_tree, in_tree]) / sums)
    either, linked = weights
    log_total = off.sum(dtype=np.float64) + trees.log_total.sum()
    return float(log_total), Potentials(either, tree._replace(arc=trees.arc, link=linked))


def loss_and_gradient(
    potentials: Potentials,
    gold: Ints | Callable[[Scores], Ints],
    partial_labels: PartialLabels | None = None,
) -> tuple[float, Potentials]:
    """Return the gold labels' negative log probability and its gradient, summing out the tree.

    Where the gold heads are latent, `gold` is a function that picks them from the role marginals.
    `gold` is not read at the pairs of `partial_labels`, whose labels are summed out too.
    """
    role, tree = potentials
    log_total, gradient = marginals(potentials)
    at_gold = np.arange(len(role)), gold(gradient.role) if callable(gold) else gold
    # The numerator is the same model with one label left to each pair.
    off, bonus = role[at_gold], np.zeros(0) if tree is None else tree.link[at_gold]
    unknown = np.zeros(0, np.int64) if partial_labels is None else partial_labels.pairs
    if partial_labels is not None and len(unknown):
        # For a pair with an unknown label, that one label scores the sum over the possible labels,
        # with the pair's arc and without it.
        possible = role[unknown] + partial_labels.evidence
        unlinked, off[unknown] = softmax(possible)
        if tree is not None:
            linked, on = softmax(possible + tree.link[unknown])
            bonus[unknown] = on - off[unknown]
        at_gold = np.delete(at_gold[0], unknown), np.delete(at_gold[1], unknown)
    clamped_tree = None if tree is None else tree._replace(link=bonus[:, None])
    log_gold, clamped = marginals(Potentials(off[:, None], clamped_tree))
    gradient.role[at_gold] -= 1
    if gradient.tree is not None and clamped.tree is not None:
        gradient.tree.link[at_gold] -= clamped.tree.link[at_gold[0], 0]
        gradient.tree.arc[:] -= clamped.tree.arc
        if len(unknown):
            in_tree = clamped.tree.link[unknown]
            gradient.tree.link[unknown] -= in_tree * linked
            unlinked += in_tree * (linked - unlinked)
    if len(unknown):
        gradient.role[unknown] -= unlinked
    return log_total - log_gold, gradient
