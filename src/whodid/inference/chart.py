"""Eisner's (1996) chart over single-root projective trees, with McDonald's sibling factors.

One recurrence serves three semirings. Its backward pass sends each item's posterior down to the
items that built it: all of it to the best under MAX, which leaves the best tree's arcs at 1.
"""

import math
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Doubles, Ints
from whodid.core.kernel import inner_kernel, kernel

PROBABILITY, LOG, MAX = 0, 1, 2

# Probabilities are several times faster than logarithms, and safe within these bounds: no factor
# exceeds 1 and 120 words have under 1e100 trees, so nothing overflows, and whatever underflowed
# is under 1e-50 of a total above 1e-150. Other sentences are redone in log space.
_LONGEST_IN_PROBABILITY = 120
_LEAST_TOTAL = 1e-150

# Planes of the chart. COMPLETE[h, e]: h with all its dependents out to the edge word e, which
# BY_EDGE[e, h] repeats so that every sum runs along rows. OPEN[h, d]: the arc h -> d and all
# between. MEETING[i, j]: i's right half and j's left half, adjoining. SPARE holds a row of terms.
_COMPLETE, _BY_EDGE, _OPEN, _MEETING, _SPARE = 0, 1, 2, 3, 4
_PLANES = 5


class Chart(NamedTuple):
    """One sentence's factors and items, or, in the same shapes, their posteriors."""

    arc: Doubles  # [1 + head, dependent]
    sibling: Doubles  # [1 + inner sibling, dependent, the head's class]; may have no classes
    items: Doubles  # [plane, word, word]


@inner_kernel
def _times(semiring: int, left: float, right: float) -> float:
    return left * right if semiring == PROBABILITY else left + right


@inner_kernel
def _total(semiring: int, left: Doubles, right: Doubles) -> float:
    """The semiring's dot product."""
    total = 0.0
    if semiring == PROBABILITY:
        for k in range(len(left)):
            total += left[k] * right[k]
        return total
    best = -math.inf
    for k in range(len(left)):
        best = max(best, left[k] + right[k])
    if semiring == MAX or best == -math.inf:
        return best
    for k in range(len(left)):
        total += math.exp(left[k] + right[k] - best)
    return best + math.log(total)


@inner_kernel
def _share(
    semiring: int,
    flow: float,
    total: float,
    terms: tuple[Doubles, Doubles],
    into: tuple[Doubles, Doubles],
) -> None:
    """Divide an item's posterior among the terms of its `total`, crediting both parts of each."""
    (left, right), (to_left, to_right) = terms, into
    if semiring == PROBABILITY:
        scale = flow / total
        for k in range(len(left)):
            share = left[k] * right[k] * scale
            to_left[k] += share
            to_right[k] += share
    elif semiring == LOG:
        for k in range(len(left)):
            share = flow * math.exp(left[k] + right[k] - total)
            to_left[k] += share
            to_right[k] += share
    else:
        best = 0
        for k in range(len(left)):
            if left[k] + right[k] > left[best] + right[best]:
                best = k
        to_left[best] += flow
        to_right[best] += flow


@inner_kernel
def _sibling_terms(
    semiring: int, chart: Chart, head_class: int, head: int, word: int
) -> tuple[int, int]:
    """Put in SPARE, for each inner sibling that `word` might have, what joins the two.

    The head stands in for "none", under the last class; its OPEN item is the semiring's one.
    """
    items, sibling = chart.items, chart.sibling
    step = 1 if head < word else -1
    items[_SPARE, 0, head] = _times(
        semiring, items[_COMPLETE, word, head + step], sibling[head + 1, word, sibling.shape[2] - 1]
    )
    for inner in range(head + step, word, step):
        items[_SPARE, 0, inner] = _times(
            semiring, items[_MEETING, word, inner], sibling[inner + 1, word, head_class]
        )
    return (head, word) if head < word else (word + 1, head + 1)


@inner_kernel
def _inside(semiring: int, chart: Chart, classes: Ints) -> float:
    arc, items, n = chart.arc, chart.items, chart.arc.shape[1]
    complete, by_edge, opened = items[_COMPLETE], items[_BY_EDGE], items[_OPEN]
    for i in range(n):
        complete[i, i] = by_edge[i, i] = opened[i, i] = 1.0 if semiring == PROBABILITY else 0.0
    for width in range(1, n):
        for i in range(n - width):
            j = i + width
            rightward = leftward = _total(semiring, complete[i, i:j], complete[j, i + 1 : j + 1])
            items[_MEETING, i, j] = items[_MEETING, j, i] = rightward
            if chart.sibling.shape[2]:
                low, high = _sibling_terms(semiring, chart, classes[i], i, j)
                rightward = _total(semiring, opened[i, low:high], items[_SPARE, 0, low:high])
                low, high = _sibling_terms(semiring, chart, classes[j], j, i)
                leftward = _total(semiring, opened[j, low:high], items[_SPARE, 0, low:high])
            opened[i, j] = _times(semiring, rightward, arc[i + 1, j])
            opened[j, i] = _times(semiring, leftward, arc[j + 1, i])
            complete[i, j] = by_edge[j, i] = _total(
                semiring, opened[i, i + 1 : j + 1], by_edge[j, i + 1 : j + 1]
            )
            complete[j, i] = by_edge[i, j] = _total(semiring, opened[j, i:j], by_edge[i, i:j])
    for root in range(n):
        items[_SPARE, 0, root] = _times(semiring, by_edge[0, root], by_edge[n - 1, root])
    return _total(semiring, arc[0], items[_SPARE, 0])


@inner_kernel
def _share_among_siblings(
    semiring: int, chart: Chart, flows: Chart, head_class: int, head: int, word: int
) -> None:
    flow = flows.items[_OPEN, head, word]
    if flow <= 0:
        return
    low, high = _sibling_terms(semiring, chart, head_class, head, word)
    terms = chart.items[_OPEN, head, low:high], chart.items[_SPARE, 0, low:high]
    shares = flows.items[_SPARE, 0]
    shares[low:high] = 0.0
    into = flows.items[_OPEN, head, low:high], shares[low:high]
    _share(semiring, flow, _total(semiring, terms[0], terms[1]), terms, into)
    step = 1 if head < word else -1
    flows.items[_COMPLETE, word, head + step] += shares[head]
    flows.sibling[head + 1, word, flows.sibling.shape[2] - 1] += shares[head]
    for inner in range(head + step, word, step):
        flows.items[_MEETING, word, inner] += shares[inner]
        flows.sibling[inner + 1, word, head_class] += shares[inner]


@inner_kernel
def _outside(semiring: int, chart: Chart, flows: Chart, classes: Ints, total: float) -> None:
    items, n = chart.items, chart.arc.shape[1]
    complete, by_edge, opened = items[_COMPLETE], items[_BY_EDGE], items[_OPEN]
    to_complete, to_edge, to_open = (
        flows.items[_COMPLETE],
        flows.items[_BY_EDGE],
        flows.items[_OPEN],
    )
    _share(semiring, 1.0, total, (chart.arc[0], items[_SPARE, 0]), (flows.arc[0], to_edge[0]))
    for root in range(n):
        to_edge[n - 1, root] += flows.arc[0, root]
    for width in range(n - 1, 0, -1):
        for i in range(n - width):
            j = i + width
            flow = to_complete[i, j] + to_edge[j, i]
            if flow > 0:
                terms = opened[i, i + 1 : j + 1], by_edge[j, i + 1 : j + 1]
                into = to_open[i, i + 1 : j + 1], to_edge[j, i + 1 : j + 1]
                _share(semiring, flow, complete[i, j], terms, into)
            flow = to_complete[j, i] + to_edge[i, j]
            if flow > 0:
                terms, into = (opened[j, i:j], by_edge[i, i:j]), (to_open[j, i:j], to_edge[i, i:j])
                _share(semiring, flow, complete[j, i], terms, into)
            flows.arc[i + 1, j], flows.arc[j + 1, i] = to_open[i, j], to_open[j, i]
            flow = to_open[i, j] + to_open[j, i]
            if chart.sibling.shape[2]:
                _share_among_siblings(semiring, chart, flows, classes[i], i, j)
                _share_among_siblings(semiring, chart, flows, classes[j], j, i)
                flow = flows.items[_MEETING, i, j] + flows.items[_MEETING, j, i]
            if flow > 0:
                terms = complete[i, i:j], complete[j, i + 1 : j + 1]
                into = to_complete[i, i:j], to_complete[j, i + 1 : j + 1]
                _share(semiring, flow, items[_MEETING, i, j], terms, into)


@kernel
def _as_probabilities(chart: Chart) -> tuple[Chart, float]:
    """Exponentiate, dividing each dependent's factors by their maximum, and return what was lost.

    Every tree has one arc into each word, so the posteriors stay the same.
    """
    arc, sibling = np.zeros_like(chart.arc), np.empty_like(chart.sibling)
    n, classes = arc.shape[1], sibling.shape[2]
    lost = 0.0
    for word in range(n):
        top_sibling = chart.sibling[1:, word].max() if classes else 0.0
        for inner in range(n + 1):
            for k in range(classes):
                sibling[inner, word, k] = math.exp(chart.sibling[inner, word, k] - top_sibling)
        # The root's dependent has no sibling factor, so its arc is divided in that one's place.
        top = root = chart.arc[0, word] - top_sibling
        for head in range(n):
            if head != word:
                top = max(top, chart.arc[head + 1, word])
        arc[0, word] = math.exp(root - top)
        for head in range(n):
            if head != word:
                arc[head + 1, word] = math.exp(chart.arc[head + 1, word] - top)
        lost += top + top_sibling
    return Chart(arc, sibling, chart.items), lost


@kernel
def run_charts(
    arc: Doubles, sibling: Doubles, classes: Ints, lengths: Ints, best: bool
) -> tuple[Doubles, Doubles, Doubles]:
    """Each sentence's log total or best score, then the posteriors of `arc` and `sibling`."""
    totals, arc_flow, sibling_flow = (
        np.zeros(len(lengths)),
        np.zeros_like(arc),
        np.zeros_like(sibling),
    )
    cell = word = 0
    for sentence, n in enumerate(lengths):
        if n == 0:
            continue
        cells, shape = slice(cell, cell + (n + 1) * n), (n + 1, n, sibling.shape[1])
        own_classes = classes[word : word + n]
        cell, word = cell + (n + 1) * n, word + n
        chart = Chart(
            arc[cells].reshape(n + 1, n), sibling[cells].reshape(shape), np.empty((_PLANES, n, n))
        )
        semiring = MAX if best else LOG if n > _LONGEST_IN_PROBABILITY else PROBABILITY
        while True:
            factors, lost = _as_probabilities(chart) if semiring == PROBABILITY else (chart, 0.0)
            total = _inside(semiring, factors, own_classes)
            if semiring != PROBABILITY or total > _LEAST_TOTAL:
                break
            semiring = LOG
        totals[sentence] = math.log(total) + lost if semiring == PROBABILITY else total
        if total > -math.inf:
            flows = Chart(
                arc_flow[cells].reshape(n + 1, n),
                sibling_flow[cells].reshape(shape),
                np.zeros((_PLANES, n, n)),
            )
            _outside(semiring, factors, flows, own_classes, total)
    return totals, arc_flow, sibling_flow
