"""The chart of the Dependency Model with Valence (Klein and Manning, 2004).

Trees are projective, with one root. A word's two sides grow outwards apart from each other (Eisner
and Satta, 1999), which takes cubic time. Scores stay in log space, so no length underflows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Doubles, Ints, bounds
from whodid.runtime.kernel import inner_kernel, kernel

LEFT, RIGHT = 0, 1
STOP, GO = 0, 1
_NEGLIGIBLE = -37.0  # the exponential of this vanishes beside 1 in double precision


class Rules(NamedTuple):
    """A number for each event: its log probability, or its count.

    Each array's last axis lists the outcomes of one choice.
    """

    root: Doubles  # [class]
    child: Doubles  # [head's class, side, child's class]
    decision: Doubles  # [head's class, side, whether that side has a child yet, STOP or GO]

    def cover(self, classes: int) -> bool:
        shapes = [(classes,), (classes, 2, classes), (classes, 2, 2, 2)]
        return [table.shape for table in self] == shapes


class Batch(NamedTuple):
    """Several sentences concatenated into flat arrays, as `pack` lays them out."""

    classes: Ints
    starts: Ints
    arcs: Doubles
    arc_starts: Ints


class _Chart(NamedTuple):
    """The chart's items, indexed by [side, head, how many words the item reaches from its head]."""

    going: Doubles  # a half (the head's subtrees so far) that has decided on another child
    stopped: Doubles  # a half that has decided to stop
    link: Doubles  # a going half, and the inner half of its new child at the item's far end


def pack(classes: Sequence[Ints], arcs: Sequence[Doubles]) -> Batch:
    """Pack sentences into a batch. Each is given as its words' classes, and has at least one word.

    `arcs[i][h, d]` is added to the score of each tree of sentence `i` that has that arc. Index 0
    is the root, and -inf forbids an arc.
    """
    for words, arc in zip(classes, arcs, strict=True):
        if not len(words) or arc.shape != (len(words) + 1, len(words) + 1):
            raise ValueError(f"arcs of shape {arc.shape} for {len(words)} words")
    return Batch(
        np.concatenate(classes, dtype=np.int64),
        bounds([len(words) for words in classes]),
        np.concatenate([arc.ravel() for arc in arcs], dtype=np.float64),
        bounds([arc.size for arc in arcs]),
    )


def zero_rules(classes: int) -> Rules:
    """Return rules for this many word classes, with every number zero."""
    return Rules(np.zeros(classes), np.zeros((classes, 2, classes)), np.zeros((classes, 2, 2, 2)))


def best_trees(rules: Rules, batch: Batch) -> tuple[Doubles, Ints]:
    """Return each sentence's best score, and each word's head in the best tree.

    Heads count from 0, and the root's head is -1.

    A sentence without any tree scores -inf, and all its heads are -1.
    """
    return _parse(rules, batch, soft=False)[:2]


def expected_counts(rules: Rules, batch: Batch, *, soft: bool) -> tuple[Doubles, Rules]:
    """Return each sentence's log sum over trees, and the expected count of each event.

    If `soft` is false, return the best scores and the counts in the best trees instead. A sentence
    that has no tree adds no counts.
    """
    totals, _, counts = _parse(rules, batch, soft=soft)
    return totals, counts


def _parse(rules: Rules, batch: Batch, *, soft: bool) -> tuple[Doubles, Ints, Rules]:
    if not rules.cover(len(rules.root)):
        raise ValueError("the rules disagree on the number of classes")
    if not 0 <= batch.classes.min() <= batch.classes.max() < len(rules.root):
        raise ValueError("a word's class has no rules")
    counts, heads = zero_rules(len(rules.root)), np.full(len(batch.classes), -1, np.int64)
    return _parse_batch(rules, batch, soft, counts, heads), heads, counts


@kernel
def _parse_batch(rules: Rules, batch: Batch, soft: bool, counts: Rules, heads: Ints) -> Doubles:
    totals = np.empty(len(batch.starts) - 1)
    for index in range(len(totals)):
        first, last = batch.starts[index], batch.starts[index + 1]
        classes, n = batch.classes[first:last], last - first
        arcs = batch.arcs[batch.arc_starts[index] : batch.arc_starts[index + 1]].reshape(n + 1, -1)
        cells = np.zeros((6, 2, n, n))
        inside, used = _Chart(cells[0], cells[1], cells[2]), _Chart(cells[3], cells[4], cells[5])
        terms = np.empty(n)
        _fill(rules, classes, arcs, inside, terms, soft)
        for h in range(n):
            halves = inside.stopped[LEFT, h, h] + inside.stopped[RIGHT, h, n - 1 - h]
            terms[h] = rules.root[classes[h]] + arcs[0, h + 1] + halves
        totals[index] = _total(terms, n, soft)
        if totals[index] == -np.inf:
            continue
        _share(terms, n, 1.0, soft)
        for h in range(n):
            counts.root[classes[h]] += terms[h]
            used.stopped[LEFT, h, h] = used.stopped[RIGHT, h, n - 1 - h] = terms[h]
        _trace(inside, used, terms, soft)
        _count(used, classes, counts, heads[first:last])
    return totals


@inner_kernel
def _total(terms: Doubles, count: int, soft: bool) -> float:
    best = -np.inf
    for k in range(count):
        best = max(best, terms[k])
    if not soft or best == -np.inf:
        return best
    total = 0.0
    for k in range(count):
        if terms[k] - best > _NEGLIGIBLE:
            total += np.exp(terms[k] - best)
    return float(best + np.log(total))


@inner_kernel
def _share(terms: Doubles, count: int, use: float, soft: bool) -> None:
    """Replace each derivation's score by its share of the item's expected count."""
    winner = 0
    for k in range(count):
        if terms[k] > terms[winner]:
            winner = k
    best, total = terms[winner], 0.0
    for k in range(count):
        shares = soft and terms[k] - best > _NEGLIGIBLE
        terms[k] = np.exp(terms[k] - best) if shares else 1.0 * (k == winner)
        total += terms[k]
    for k in range(count):
        terms[k] *= use / total


@inner_kernel
def _link_terms(chart: _Chart, side: int, h: int, width: int, terms: Doubles) -> None:
    child = h + (2 * side - 1) * width
    for k in range(width):
        terms[k] = chart.going[side, h, k] + chart.stopped[1 - side, child, width - 1 - k]


@inner_kernel
def _half_terms(chart: _Chart, side: int, h: int, width: int, terms: Doubles) -> None:
    for k in range(width):
        child = h + (2 * side - 1) * (k + 1)
        terms[k] = chart.link[side, h, k + 1] + chart.stopped[side, child, width - 1 - k]


@inner_kernel
def _fill(
    rules: Rules, classes: Ints, arcs: Doubles, chart: _Chart, terms: Doubles, soft: bool
) -> None:
    """Fill the chart with inside scores, from the narrowest spans to the widest."""
    for width in range(len(classes)):
        for start in range(len(classes) - width):
            for side in range(2):
                h, end = (start, start + width) if side == RIGHT else (start + width, start)
                half = 0.0
                if width:
                    link = arcs[h + 1, end + 1] + rules.child[classes[h], side, classes[end]]
                    if link > -np.inf:
                        _link_terms(chart, side, h, width, terms)
                        link += _total(terms, width, soft)
                    chart.link[side, h, width] = link
                    _half_terms(chart, side, h, width, terms)
                    half = _total(terms, width, soft)
                valence = min(width, 1)
                chart.going[side, h, width] = half + rules.decision[classes[h], side, valence, GO]
                stop = rules.decision[classes[h], side, valence, STOP]
                chart.stopped[side, h, width] = half + stop


@inner_kernel
def _trace(inside: _Chart, used: _Chart, terms: Doubles, soft: bool) -> None:
    """Pass each item's expected count down to its parts.

    This is the outside pass if `soft` is true, and a walk along the best tree otherwise.
    """
    n = len(terms)
    for width in range(n - 1, 0, -1):
        for start in range(n - width):
            for side in range(2):
                h, end = (start, start + width) if side == RIGHT else (start + width, start)
                use = used.going[side, h, width] + used.stopped[side, h, width]
                if use > 0:
                    _half_terms(inside, side, h, width, terms)
                    _share(terms, width, use, soft)
                    for k in range(width):
                        used.link[side, h, k + 1] += terms[k]
                        used.stopped[side, h + (2 * side - 1) * (k + 1), width - 1 - k] += terms[k]
                if used.link[side, h, width] > 0:
                    _link_terms(inside, side, h, width, terms)
                    _share(terms, width, used.link[side, h, width], soft)
                    for k in range(width):
                        used.going[side, h, k] += terms[k]
                        used.stopped[1 - side, end, width - 1 - k] += terms[k]


@inner_kernel
def _count(used: _Chart, classes: Ints, counts: Rules, heads: Ints) -> None:
    """Add the events that the chart's items used to `counts`, and record the heads."""
    for h in range(len(classes)):
        for side in range(2):
            for width in range(len(classes) - h if side == RIGHT else h + 1):
                end, valence = h + (2 * side - 1) * width, min(width, 1)
                counts.decision[classes[h], side, valence, GO] += used.going[side, h, width]
                counts.decision[classes[h], side, valence, STOP] += used.stopped[side, h, width]
                counts.child[classes[h], side, classes[end]] += used.link[side, h, width]
                if used.link[side, h, width] > 0.5:
                    heads[end] = h
