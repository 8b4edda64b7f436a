"""Eisner's (1996) chart over single-root projective trees, with McDonald's sibling factors.

One recurrence serves three semirings. Its backward pass sends each item's posterior down to the
items that built it: all of it to the best under MAX, which leaves the best tree's arcs at 1.
"""

import math
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Doubles, Ints
from whodid.runtime.kernel import inner_kernel, kernel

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
    items: Doubles  # [plane, word, word], flat: making slices would cost more than the short sums


@inner_kernel
def _times(semiring: int, left: float, right: float) -> float:
    return left * right if semiring == PROBABILITY else left + right


@inner_kernel
def _total(semiring: int, items: Doubles, left: int, right: int, count: int) -> float:
    """The semiring's dot product of two runs of items. Unsigned indices skip Numba's wrapping."""
    total = 0.0
    if semiring == PROBABILITY:
        for k in range(count):
            total += items[np.uint64(left + k)] * items[np.uint64(right + k)]
        return total
    best = -math.inf
    for k in range(count):
        best = max(best, items[left + k] + items[right + k])
    if semiring == MAX or best == -math.inf:
        return best
    for k in range(count):
        total += math.exp(items[left + k] + items[right + k] - best)
    return best + math.log(total)


@inner_kernel
def _share(
    semiring: int,
    items: Doubles,
    flows: Doubles,
    terms: tuple[int, int, int],
    flow: float,
    total: float,
) -> None:
    """Divide an item's posterior among the terms of its `total`, crediting both parts of each."""
    left, right, count = terms
    if flow <= 0:
        return
    if semiring == PROBABILITY:
        scale = flow / total
        for k in range(count):
            one, other = np.uint64(left + k), np.uint64(right + k)
            share = items[one] * items[other] * scale
            flows[one] += share
            flows[other] += share
    elif semiring == LOG:
        for k in range(count):
            share = flow * math.exp(items[left + k] + items[right + k] - total)
            flows[left + k] += share
            flows[right + k] += share
    else:
        best = 0
        for k in range(count):
            if items[left + k] + items[right + k] > items[left + best] + items[right + best]:
                best = k
        flows[left + best] += flow
        flows[right + best] += flow


@inner_kernel
def _at(n: int, plane: int, row: int, column: int) -> int:
    return (plane * n + row) * n + column


@inner_kernel
def _meeting_terms(n: int, i: int, j: int) -> tuple[int, int, int]:
    return _at(n, _COMPLETE, i, i), _at(n, _COMPLETE, j, i + 1), j - i


@inner_kernel
def _complete_terms(n: int, head: int, end: int) -> tuple[int, int, int]:
    """The head's farthest dependent may be any word out to the edge."""
    first = min(head + 1, end)
    return _at(n, _OPEN, head, first), _at(n, _BY_EDGE, end, first), abs(head - end)


@inner_kernel
def _sibling_terms(
    semiring: int, chart: Chart, head_class: int, head: int, word: int
) -> tuple[int, int, int]:
    """Put in SPARE, for each inner sibling that `word` might have, what joins the two.

    The head stands in for "none", under the last class; its OPEN item is the semiring's one.
    """
    items, sibling, n = chart.items, chart.sibling, chart.arc.shape[1]
    step, spare = 1 if head < word else -1, _at(n, _SPARE, 0, 0)
    first = sibling[head + 1, word, sibling.shape[2] - 1]
    items[spare + head] = _times(semiring, items[_at(n, _COMPLETE, word, head + step)], first)
    for inner in range(head + step, word, step):
        later = sibling[inner + 1, word, head_class]
        items[spare + inner] = _times(semiring, items[_at(n, _MEETING, word, inner)], later)
    low = min(head, word + 1)
    return _at(n, _OPEN, head, low), spare + low, abs(head - word)


@inner_kernel
def _inside(semiring: int, chart: Chart, classes: Ints) -> float:
    arc, items, n = chart.arc, chart.items, chart.arc.shape[1]
    for i in range(n):
        for plane in (_COMPLETE, _BY_EDGE, _OPEN):
            items[_at(n, plane, i, i)] = 1.0 if semiring == PROBABILITY else 0.0
    for width in range(1, n):
        for i in range(n - width):
            j = i + width
            meeting = _total(semiring, items, *_meeting_terms(n, i, j))
            for head, word in ((i, j), (j, i)):
                items[_at(n, _MEETING, head, word)] = below = meeting
                if chart.sibling.shape[2]:
                    terms = _sibling_terms(semiring, chart, classes[head], head, word)
                    below = _total(semiring, items, *terms)
                items[_at(n, _OPEN, head, word)] = _times(semiring, below, arc[head + 1, word])
                whole = _total(semiring, items, *_complete_terms(n, head, word))
                items[_at(n, _COMPLETE, head, word)] = items[_at(n, _BY_EDGE, word, head)] = whole
    for root in range(n):
        rooted = _times(semiring, arc[0, root], items[_at(n, _BY_EDGE, 0, root)])
        items[_at(n, _SPARE, 0, root)] = rooted
    return _total(semiring, items, _at(n, _SPARE, 0, 0), _at(n, _BY_EDGE, n - 1, 0), n)


@inner_kernel
def _share_among_siblings(
    semiring: int, chart: Chart, flows: Chart, head_class: int, head: int, word: int
) -> None:
    n = chart.arc.shape[1]
    flow, spare = flows.arc[head + 1, word], _at(n, _SPARE, 0, 0)
    if flow <= 0:
        return
    terms = _sibling_terms(semiring, chart, head_class, head, word)
    flows.items[terms[1] : terms[1] + terms[2]] = 0.0
    _share(semiring, chart.items, flows.items, terms, flow, _total(semiring, chart.items, *terms))
    step = 1 if head < word else -1
    flows.items[_at(n, _COMPLETE, word, head + step)] += flows.items[spare + head]
    flows.sibling[head + 1, word, flows.sibling.shape[2] - 1] += flows.items[spare + head]
    for inner in range(head + step, word, step):
        flows.items[_at(n, _MEETING, word, inner)] += flows.items[spare + inner]
        flows.sibling[inner + 1, word, head_class] += flows.items[spare + inner]


@inner_kernel
def _outside(semiring: int, chart: Chart, flows: Chart, classes: Ints, total: float) -> None:
    items, into, n = chart.items, flows.items, chart.arc.shape[1]
    spare = _at(n, _SPARE, 0, 0)
    _share(semiring, items, into, (spare, _at(n, _BY_EDGE, n - 1, 0), n), 1.0, total)
    for root in range(n):
        flows.arc[0, root] = into[spare + root]
        into[_at(n, _BY_EDGE, 0, root)] += into[spare + root]
    for width in range(n - 1, 0, -1):
        for i in range(n - width):
            j, meeting = i + width, 0.0
            for head, word in ((i, j), (j, i)):
                whole = _at(n, _COMPLETE, head, word)
                flow = into[whole] + into[_at(n, _BY_EDGE, word, head)]
                _share(semiring, items, into, _complete_terms(n, head, word), flow, items[whole])
                flows.arc[head + 1, word] = into[_at(n, _OPEN, head, word)]
                if chart.sibling.shape[2]:
                    _share_among_siblings(semiring, chart, flows, classes[head], head, word)
                meeting += into[_at(n, _MEETING if chart.sibling.shape[2] else _OPEN, head, word)]
            total = items[_at(n, _MEETING, i, j)]
            _share(semiring, items, into, _meeting_terms(n, i, j), meeting, total)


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
        of_sentence = classes[word : word + n]
        cell, word = cell + (n + 1) * n, word + n
        chart = Chart(
            arc[cells].reshape(n + 1, n), sibling[cells].reshape(shape), np.empty(_PLANES * n * n)
        )
        semiring = MAX if best else LOG if n > _LONGEST_IN_PROBABILITY else PROBABILITY
        while True:
            factors, lost = _as_probabilities(chart) if semiring == PROBABILITY else (chart, 0.0)
            total = _inside(semiring, factors, of_sentence)
            if semiring != PROBABILITY or total > _LEAST_TOTAL:
                break
            semiring = LOG
        totals[sentence] = math.log(total) + lost if semiring == PROBABILITY else total
        if total > -math.inf:
            flows = Chart(
                arc_flow[cells].reshape(n + 1, n),
                sibling_flow[cells].reshape(shape),
                np.zeros(_PLANES * n * n),
            )
            _outside(semiring, factors, flows, of_sentence, total)
    return totals, arc_flow, sibling_flow
