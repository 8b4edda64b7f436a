"""Eisner's (1996) chart over single-root projective trees, with McDonald's sibling factors.

One recurrence serves three semirings. Its backward pass sends each item's posterior down to the
items that built it: all of it to the best under MAX, which leaves the best tree's arcs at 1.
The spans of one width lie side by side, so that each sum runs for a vector of them at once.
"""

import math
from collections.abc import Iterator
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils

from whodid.core.arrays import Doubles, Ints
from whodid.runtime.kernel import inner_kernel, kernel
from whodid.runtime.vectors import instruction, load, store, variable

PROBABILITY, LOG, MAX = 0, 1, 2

# Probabilities are several times faster than logarithms, and safe within these bounds: no factor
# exceeds 1 and 120 words have under 1e100 trees, so nothing overflows, and whatever underflowed
# is under 1e-50 of a total above 1e-150. Other sentences are redone in log space.
_LONGEST_IN_PROBABILITY = 120
_LEAST_TOTAL = 1e-150

# Planes of the chart, each [width, first word]. A span's head is its first word in a RIGHT plane,
# and its last in a LEFT one. A complete span has all its head's dependents on that side, and an
# OPEN one has the arc between its ends. MEETING: two adjoining complete spans, headed by its ends.
# SPARE holds terms for the sum in hand.
_RIGHT, _LEFT, _OPEN_RIGHT, _OPEN_LEFT, _MEETING, _SPARE = range(6)
_PLANES = 6
_LANES = 8  # Each row of the chart is padded with this many zeros.


class Chart(NamedTuple):
    """One sentence's factors and items, or, in the same shapes, their posteriors."""

    arc: Doubles  # [1 + head, dependent]
    sibling: Doubles  # [1 + inner sibling, dependent, the head's class]; may have no classes
    items: Doubles  # [plane, width, word], flat: making slices would cost more than the short sums


class _Sums(NamedTuple):
    """A run of neighbouring items, each of which is a sum over split points.

    From one term to the next, the split point moves one word to the right.
    """

    left: int  # the first item's first term: its left part, which widens
    right: int  # and its right part, which narrows
    terms: int
    size: int  # how many items
    row: int  # the length of the chart's rows


def _each_term(builder: Any, terms: Any, row: Any, *parts: Any) -> Iterator[list[Any]]:
    """Emit a loop over the terms of a sum. `parts` alternates between left and right parts."""
    with cgutils.for_range(builder, terms) as loop:
        wider = builder.mul(loop.index, row)
        moves = cycle([wider, builder.sub(loop.index, wider)])
        yield [builder.gep(part, [next(moves)]) for part in parts]


def _emit_sums(builder: Any, out: Any, left: Any, right: Any, terms: Any, row: Any) -> None:
    sums = variable(builder, load(builder, out, _LANES).type(0.0))
    for parts in _each_term(builder, terms, row, left, right):
        product = builder.fmul(*(load(builder, part, _LANES) for part in parts))
        builder.store(builder.fadd(builder.load(sums), product), sums)
    store(builder, builder.load(sums), out)


@instruction(_emit_sums)
def _sum_lanes(places: tuple[Any, ...], numbers: tuple[int, int]) -> None:
    (items, out, _, left, _, right), (terms, row) = places, numbers
    k = np.arange(terms)[:, None]
    lefts, rights = left + k * row + np.arange(_LANES), right + k * (1 - row) + np.arange(_LANES)
    items[out : out + _LANES] = (items[lefts] * items[rights]).sum(0)


def _emit_shares(builder: Any, scales: Any, *operands: Any) -> None:
    scale = load(builder, scales, _LANES)
    for left, right, *flows in _each_term(builder, *operands[-2:], *operands[:-2]):
        product = builder.fmul(load(builder, left, _LANES), load(builder, right, _LANES))
        share = builder.fmul(product, scale)
        for flow in flows:
            store(builder, builder.fadd(load(builder, flow, _LANES), share), flow)


@instruction(_emit_shares)
def _share_lanes(places: tuple[Any, ...], numbers: tuple[int, int]) -> None:
    (flows, scales, items, left, _, right, *_), (terms, row) = places, numbers
    k = np.arange(terms)[:, None]
    lefts, rights = left + k * row + np.arange(_LANES), right + k * (1 - row) + np.arange(_LANES)
    shares = items[lefts] * items[rights] * flows[scales : scales + _LANES]
    flows[lefts] += shares
    flows[rights] += shares


@inner_kernel
def _times(semiring: int, left: float, right: float) -> float:
    return left * right if semiring == PROBABILITY else left + right


@inner_kernel
def _parts(sums: _Sums, item: int, term: int) -> tuple[np.uint64, np.uint64]:
    """Return the indices of a term's two parts, unsigned so that Numba skips its sign check."""
    left, right = sums.left + term * sums.row, sums.right + term * (1 - sums.row)
    return np.uint64(left + item), np.uint64(right + item)


@inner_kernel
def _log_term(items: Doubles, sums: _Sums, item: int, term: int) -> float:
    left, right = _parts(sums, item, term)
    return float(items[left] + items[right])


@inner_kernel
def _credit(flows: Doubles, sums: _Sums, item: int, term: int, share: float) -> None:
    left, right = _parts(sums, item, term)
    flows[left] += share
    flows[right] += share


@inner_kernel
def _total(semiring: int, items: Doubles, sums: _Sums, out: int) -> None:
    if semiring == PROBABILITY:
        for i in range(0, sums.size, _LANES):
            places = items, out + i, items, sums.left + i, items, sums.right + i
            _sum_lanes(places, (sums.terms, sums.row))
        return
    bests, totals = items[out : out + sums.size], items[len(items) - sums.row :]
    for i in range(sums.size):
        bests[i], totals[i] = -math.inf, 0.0
    for k in range(sums.terms):
        for i in range(sums.size):
            bests[i] = max(bests[i], _log_term(items, sums, i, k))
    if semiring == MAX:
        return
    for k in range(sums.terms):
        for i in range(sums.size):
            totals[i] += math.exp(_log_term(items, sums, i, k) - bests[i])
    for i in range(sums.size):
        bests[i] += math.log(totals[i]) if bests[i] > -math.inf else 0.0


@inner_kernel
def _share(semiring: int, items: Doubles, flows: Doubles, sums: _Sums, out: int) -> None:
    """Divide the posteriors at `out` among their terms, crediting both parts of each."""
    if semiring == PROBABILITY:
        for i in range(sums.size):
            at = np.uint64(out + i)
            # These posteriors are not read again, so they are scaled in place.
            flows[at] = flows[at] / items[at] if flows[at] > 0 else 0.0
        for i in range(0, sums.size, _LANES):
            left, right = sums.left + i, sums.right + i
            places = flows, out + i, items, left, items, right, flows, left, flows, right
            _share_lanes(places, (sums.terms, sums.row))
    elif semiring == LOG:
        for k in range(sums.terms):
            for i in range(sums.size):
                flow, total = flows[np.uint64(out + i)], items[np.uint64(out + i)]
                if flow > 0:
                    _credit(
                        flows, sums, i, k, flow * math.exp(_log_term(items, sums, i, k) - total)
                    )
    else:
        for i in range(sums.size):
            for k in range(sums.terms if flows[out + i] > 0 else 0):
                if _log_term(items, sums, i, k) == items[out + i]:
                    _credit(flows, sums, i, k, flows[out + i])
                    break


@inner_kernel
def _at(n: int, plane: int, width: int, first: int) -> int:
    return (plane * n + width) * (n + _LANES) + first


@inner_kernel
def _splits(n: int, width: int, left: int, least: int, right: int, gap: int) -> _Sums:
    """Describe the sums over split points for all the spans of one width.

    The left part is at least `least` wide, and the right part starts `gap` words after its end.
    """
    first = _at(n, left, least, 0), _at(n, right, width - least - gap, least + gap)
    return _Sums(first[0], first[1], width, n - width, n + _LANES)


@inner_kernel
def _terms_of(n: int, plane: int, width: int) -> _Sums:
    """Describe the sums that fill a plane at one width.

    A complete span splits at its head's farthest dependent, and an open span splits at an inner
    sibling.
    """
    if plane == _RIGHT:
        return _splits(n, width, _OPEN_RIGHT, 1, _RIGHT, 0)
    if plane == _LEFT:
        return _splits(n, width, _LEFT, 0, _OPEN_LEFT, 0)
    if plane == _OPEN_RIGHT:
        return _splits(n, width, _OPEN_RIGHT, 0, _SPARE, 0)
    if plane == _OPEN_LEFT:
        return _splits(n, width, _SPARE, 1, _OPEN_LEFT, 0)
    return _splits(n, width, _RIGHT, 0, _LEFT, 1)


@inner_kernel
def _arc(plane: int, width: int, first: int) -> tuple[np.uint64, np.uint64]:
    head, word = (first, first + width) if plane == _OPEN_RIGHT else (first + width, first)
    return np.uint64(head + 1), np.uint64(word)


@inner_kernel
def _links(chart: Chart, plane: int, width: int, apart: int) -> tuple[int, int, int, int]:
    """Locate what joins the first arc's dependent to the inner sibling `apart` words from it.

    The result is the sibling, the dependent, the item between them, and a spare place for that item
    times the sibling factor. If there is no inner sibling, the head stands in for it, under the
    last class, and its open item is the semiring's one.
    """
    n = chart.arc.shape[1]
    if plane == _OPEN_LEFT:
        item = _at(n, _RIGHT, width - 1, 0) if apart == width else _at(n, _MEETING, apart, 0)
        return apart, 0, item, _at(n, _SPARE, apart, 0)
    inner = width - apart
    item = _at(n, _LEFT, width - 1, 1) if apart == width else _at(n, _MEETING, apart, inner)
    return inner, width, item, _at(n, _SPARE, apart, inner)


@inner_kernel
def _factor(chart: Chart, classes: Ints, head: int, inner: int, word: int) -> tuple[np.uint64, ...]:
    kind = chart.sibling.shape[2] - 1 if inner == head else classes[np.uint64(head)]
    return np.uint64(1 + inner), np.uint64(word), np.uint64(kind)


@inner_kernel
def _below(semiring: int, chart: Chart, classes: Ints, plane: int, width: int) -> int:
    """Total what lies beneath each arc of this width, and return where those totals start."""
    items, n, head = chart.items, chart.arc.shape[1], width * (plane == _OPEN_LEFT)
    if not chart.sibling.shape[2]:
        return _at(n, _MEETING, width, 0)
    for apart in range(1, width + 1):
        inner, word, item, spare = _links(chart, plane, width, apart)
        for i in range(n - width):
            factor = chart.sibling[_factor(chart, classes, head + i, inner + i, word + i)]
            items[np.uint64(spare + i)] = _times(semiring, items[np.uint64(item + i)], factor)
    _total(semiring, items, _terms_of(n, plane, width), _at(n, _SPARE, 0, 0))
    return _at(n, _SPARE, 0, 0)


@inner_kernel
def _root_terms(semiring: int, chart: Chart) -> _Sums:
    """Describe the sum over roots, after putting each root's arc times its left half in SPARE."""
    items, n = chart.items, chart.arc.shape[1]
    for root in range(n):
        half = items[_at(n, _LEFT, root, 0)]
        items[_at(n, _SPARE, root, 0)] = _times(semiring, chart.arc[0, root], half)
    return _Sums(_at(n, _SPARE, 0, 0), _at(n, _RIGHT, n - 1, 0), n, 1, n + _LANES)


@inner_kernel
def _inside(semiring: int, chart: Chart, classes: Ints) -> float:
    items, n = chart.items, chart.arc.shape[1]
    for plane in range(_MEETING):
        for i in range(n):
            items[_at(n, plane, 0, i)] = 1.0 if semiring == PROBABILITY else 0.0
    for width in range(1, n):
        _total(semiring, items, _terms_of(n, _MEETING, width), _at(n, _MEETING, width, 0))
        for plane, complete in ((_OPEN_RIGHT, _RIGHT), (_OPEN_LEFT, _LEFT)):
            below, out = _below(semiring, chart, classes, plane, width), _at(n, plane, width, 0)
            for i in range(n - width):
                beneath, arc = items[np.uint64(below + i)], chart.arc[_arc(plane, width, i)]
                items[np.uint64(out + i)] = _times(semiring, beneath, arc)
            _total(semiring, items, _terms_of(n, complete, width), _at(n, complete, width, 0))
    _total(semiring, items, _root_terms(semiring, chart), _at(n, _MEETING, 0, 0))
    return float(items[_at(n, _MEETING, 0, 0)])


@inner_kernel
def _share_among_siblings(
    semiring: int, chart: Chart, flows: Chart, classes: Ints, plane: int, width: int
) -> None:
    into, n, head = flows.items, chart.arc.shape[1], width * (plane == _OPEN_LEFT)
    below = _at(n, _SPARE, 0, 0)
    has_flow = False
    for i in range(n):
        has_flow |= into[below + i] != 0
    if not has_flow:  # Under MAX, most widths have no posterior to share.
        return
    _below(semiring, chart, classes, plane, width)
    _share(semiring, chart.items, into, _terms_of(n, plane, width), below)
    for i in range(n):
        into[below + i] = 0.0
    for apart in range(1, width + 1):
        inner, word, item, spare = _links(chart, plane, width, apart)
        for i in range(n - width):
            flow, into[np.uint64(spare + i)] = into[np.uint64(spare + i)], 0.0
            into[np.uint64(item + i)] += flow
            flows.sibling[_factor(chart, classes, head + i, inner + i, word + i)] += flow


@inner_kernel
def _outside(semiring: int, chart: Chart, flows: Chart, classes: Ints) -> None:
    items, into, n = chart.items, flows.items, chart.arc.shape[1]
    into[_at(n, _MEETING, 0, 0)] = 1.0
    _share(semiring, items, into, _root_terms(semiring, chart), _at(n, _MEETING, 0, 0))
    for root in range(n):
        flows.arc[0, root] = into[_at(n, _LEFT, root, 0)] = into[_at(n, _SPARE, root, 0)]
        into[_at(n, _SPARE, root, 0)] = 0.0
    for width in range(n - 1, 0, -1):
        for plane, complete in ((_OPEN_RIGHT, _RIGHT), (_OPEN_LEFT, _LEFT)):
            sums = _terms_of(n, complete, width)
            _share(semiring, items, into, sums, _at(n, complete, width, 0))
            arcs = _at(n, plane, width, 0)
            below = _at(n, _SPARE, 0, 0) if chart.sibling.shape[2] else _at(n, _MEETING, width, 0)
            for i in range(n - width):
                flows.arc[_arc(plane, width, i)] = flow = into[np.uint64(arcs + i)]
                into[np.uint64(below + i)] += flow
            if chart.sibling.shape[2]:
                _share_among_siblings(semiring, chart, flows, classes, plane, width)
        _share(semiring, items, into, _terms_of(n, _MEETING, width), _at(n, _MEETING, width, 0))


@kernel
def _as_probabilities(chart: Chart) -> tuple[Chart, float]:
    """Exponentiate the factors, dividing each dependent's by their maximum.

    The second result is the log of all the divisors.

    Every tree has one arc into each word, so the posteriors stay the same.
    """
    arc, sibling = np.zeros(chart.arc.shape), np.zeros(chart.sibling.shape)
    n, classes = chart.arc.shape[1], chart.sibling.shape[2]
    log_scale = 0.0
    for word in range(n):
        top_sibling = -math.inf if classes else 0.0
        for inner in range(1, n + 1):
            for k in range(classes):
                top_sibling = max(top_sibling, chart.sibling[inner, word, k])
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
        log_scale += top + top_sibling
    return Chart(arc, sibling, chart.items), log_scale


@kernel
def run_charts(
    arc: Doubles, sibling: Doubles, classes: Ints, lengths: Ints, best: bool
) -> tuple[Doubles, Doubles, Doubles]:
    """Return each sentence's log total or best score, and the posteriors of `arc` and `sibling`."""
    totals, arc_flow, sibling_flow = (
        np.zeros(len(lengths)),
        np.zeros(arc.shape),
        np.zeros(sibling.shape),
    )
    cell = word = 0
    for sentence, n in enumerate(lengths):
        if n == 0:
            continue
        cells, shape = slice(cell, cell + (n + 1) * n), (n + 1, n, sibling.shape[1])
        of_sentence = classes[word : word + n]
        cell, word = cell + (n + 1) * n, word + n
        size = (_PLANES * n + 1) * (n + _LANES)  # the last row is for sums of exponentials
        chart = Chart(arc[cells].reshape(n + 1, n), sibling[cells].reshape(shape), np.zeros(size))
        semiring = MAX if best else LOG if n > _LONGEST_IN_PROBABILITY else PROBABILITY
        while True:
            factors, log_scale = (
                _as_probabilities(chart) if semiring == PROBABILITY else (chart, 0.0)
            )
            total = _inside(semiring, factors, of_sentence)
            if semiring != PROBABILITY or total > _LEAST_TOTAL:
                break
            semiring = LOG
        totals[sentence] = math.log(total) + log_scale if semiring == PROBABILITY else total
        if total > -math.inf:
            flows = Chart(
                arc_flow[cells].reshape(n + 1, n),
                sibling_flow[cells].reshape(shape),
                np.zeros(size),
            )
            _outside(semiring, factors, flows, of_sentence)
    return totals, arc_flow, sibling_flow
