"""Kernels that read the value of an atom, such as `pos(head(a))`, for a block of word pairs.

Stored weights depend on every value made here.
"""

from typing import Any

import numpy as np
from numba import types

from whodid.core.arrays import Hashes, Ints
from whodid.learn.features.murmur import (
    LANES,
    finish,
    mix,
)
from whodid.learn.features.tables import (
    DEPTH,
    FIRST_CHILD,
    HEAD,
    ITS_LAST,
    ITS_ROOT,
    LAST,
    RIGHT_SIBLING,
    ROOT,
    SALT,
    YES,
    A,
    P,
    Scratch,
    Table,
    Tokens,
)
from whodid.runtime.kernel import inner_kernel, kernel
from whodid.runtime.vectors import as_bits, first_lanes, instruction, load, spread, store

_NOWHERE, _BEFORE_START, _AFTER_END = 0, 1, 2  # tokens, as in `positions`
_UP, _DOWN, _STAY = 1, 2, 3

# An atom is a row of codes: indices into these tuples, into `Tokens.values` and `Tokens.steps`.
KINDS = (
    *("word", "bias", "sentence_length", "side", "distance", "binned_distance", "offset"),
    *("kinship", "morph_item", "continuity", "path_length", "path_grams"),
    *("seq", "set", "collapsed", "each", "count", "repeats"),
)
_WORD, _BIAS, _SENTENCE_LENGTH, _SIDE, _DISTANCE, _BINNED_DISTANCE, _OFFSET = range(7)
_KINSHIP, _MORPH_ITEM, _CONTINUITY, _PATH_LENGTH, _PATH_GRAMS = range(7, 12)
_SEQ, _SET, _COLLAPSED, _EACH, _COUNT, _REPEATS = range(12, 18)
LISTINGS = ("span", "between", "path", "arcs", "children", "inner_children")
_SPAN, _BETWEEN, _PATH, _ARCS, _CHILDREN, _INNER_CHILDREN = range(6)
ANCHORS = ("p", "a", "lca", "root")
_LCA = 2
POSITION_FIELDS = 7  # an anchor, then steps until a -1
_KIND, _COLUMN, _TAG_COLUMN, _LISTING, _DIRECTED, _FROM, _TO = 0, 1, 2, 3, 4, 5, 5 + POSITION_FIELDS

BINS = (2, 5, 10, 20, 30, 40)
OFFSET_BINS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 26)
HIGHEST_COUNT = 4
_MEMO_FIRST, _MEMO_SIZE, _MEMO_VALUES = range(3)
GRAMS_PER_WORD = 2 + 4 + 8


def _emit_count(builder: Any, values: Any, count: Any, wanted: Any) -> Any:
    equal = builder.icmp_unsigned(
        "==", load(builder, values, LANES), spread(builder, wanted, LANES)
    )
    return builder.ctpop(as_bits(builder, builder.and_(equal, first_lanes(builder, count, LANES))))


@instruction(_emit_count, types.int64)
def _count_equal(place: tuple[Hashes, Any], numbers: tuple[Any, np.uint32]) -> int:
    """Among the first LANES, at most, of so many values."""
    (values, at), (count, wanted) = place, numbers
    return int(np.count_nonzero(values[at : at + min(count, LANES)] == wanted))


@instruction(lambda builder, source, target: store(builder, load(builder, source, LANES), target))
def _copy(places: tuple[Hashes, int, Hashes, int], _: tuple[()]) -> None:
    source, start, target, at = places
    target[at : at + LANES] = source[start : start + LANES]


@inner_kernel
def _common_ancestor(steps: Table, x: int, y: int) -> int:
    while x != y:
        if steps[x, DEPTH] >= steps[y, DEPTH]:
            x = steps[x, HEAD]
        else:
            y = steps[y, HEAD]
    return x


@inner_kernel
def _locate(atom: Table, field: int, steps: Table, block: Hashes, out: Table) -> None:
    anchor = atom[field]
    if anchor == _LCA:
        for k in range(len(out)):
            out[k] = _common_ancestor(steps, block[P, k], block[A, k])
    else:
        tokens = block[ITS_ROOT if anchor > _LCA else anchor]
        for k in range(len(out)):
            out[k] = tokens[k]
    while atom[field + 1] >= 0:
        field += 1
        step = np.uint32(atom[field])
        for k in range(len(out)):
            out[k] = steps[np.uint32(out[k]), step]


@inner_kernel
def _place(atom: Table, steps: Table, block: Hashes, size: int, ends: Table) -> None:
    """An atom's two tokens in each row; or a span's first word, step to the next and length."""
    starts, stops, lengths = ends[0, :size], ends[1, :size], ends[2, :size]
    _locate(atom, _FROM, steps, block, starts)
    if atom[_KIND] in (_WORD, _MORPH_ITEM):
        return
    _locate(atom, _TO, steps, block, stops)
    trim, roots, lasts = np.int32(atom[_LISTING] == _BETWEEN), block[ITS_ROOT], block[ITS_LAST]
    for k in range(size if atom[_LISTING] < _PATH else 0):
        x, y, root, last = starts[k], stops[k], np.int32(roots[k]), np.int32(lasts[k])
        is_span = (max(x, y) > _AFTER_END) & (min(x, y) != _NOWHERE)  # one end may be off the edge
        x = root if x == _BEFORE_START else np.int32(last + 1) if x == _AFTER_END else x
        y = root if y == _BEFORE_START else np.int32(last + 1) if y == _AFTER_END else y
        low = max(np.int32(min(x, y) + trim), np.int32(root + 1))
        high = min(np.int32(max(x, y) - trim), last)
        starts[k], stops[k] = (low, 1) if x <= y else (high, -1)
        lengths[k] = np.int32(high - low + 1) if is_span & (low <= high) else np.int32(0)


@inner_kernel
def _count_in_spans(kind: int, column: Hashes, ends: Table, out: Hashes) -> None:
    for k in range(len(out)):
        first, step, size = ends[0, k], ends[1, k], ends[2, k]
        low, count = np.uint32(first if step > 0 else first - size + 1), 0
        wanted = column[np.uint32(first)] if kind == _REPEATS and size else np.uint32(YES)
        for done in range(0, size, LANES):
            count += _count_equal((column, low + done), (size - done, wanted))
        out[k] = 1 + min(max(count - (kind == _REPEATS), 0), HIGHEST_COUNT)


@inner_kernel
def clear_memos(memos: Hashes) -> None:
    for atom in range(len(memos)):
        for way in range(2):
            memo = memos[atom, way]
            memo[_MEMO_FIRST], memo[_MEMO_SIZE], memo[_MEMO_VALUES] = 0, 0, 1


@inner_kernel
def _hash_spans(kind: int, column: Hashes, ends: Table, memos: Hashes, out: Hashes) -> None:
    """Spans from one p share their beginnings, so each way's running values are kept."""
    for k in range(len(out)):
        first, step, size = ends[0, k], ends[1, k], ends[2, k]
        memo = memos[np.uint32(step > 0)]
        if size and memo[_MEMO_FIRST] != first:
            memo[_MEMO_FIRST], memo[_MEMO_SIZE] = first, 0
        known = np.int32(memo[_MEMO_SIZE])
        running = memo[np.uint32(_MEMO_VALUES + min(known, size))]
        while known < size:
            word = np.uint32(first + known * step)
            is_new = (
                (kind == _SEQ) | (known == 0) | (column[word] != column[np.uint32(word - step)])
            )
            running, known = mix(running, column[word]) if is_new else running, np.int32(known + 1)
            memo[np.uint32(_MEMO_VALUES + known)], memo[_MEMO_SIZE] = running, known
        out[k] = running


@inner_kernel
def _distinct_in_span(column: Hashes, span: Table, memos: Hashes, out: Hashes) -> int:
    """As in `_hash_spans`, a span adds to the one before. The memo counts its distinct values."""
    first, step, size = span[0], span[1], span[2]
    memo = memos[np.uint32(step > 0)]
    if size and memo[_MEMO_FIRST] != first:
        memo[_MEMO_FIRST], memo[_MEMO_SIZE] = first, 0
    known, distinct = np.int32(memo[_MEMO_SIZE]), memo[len(memo) // 2 :]
    count = np.int64(memo[np.uint32(_MEMO_VALUES + min(known, size))]) - 1
    while known < size:
        value, seen = column[np.uint32(first + known * step)], 0
        for done in range(0, count, LANES):
            seen += _count_equal((distinct, done), (count - done, value))
        distinct[np.uint64(count)] = value
        count, known = count + (seen == 0), np.int32(known + 1)
        memo[np.uint32(_MEMO_VALUES + known)], memo[_MEMO_SIZE] = count + 1, known
    for done in range(0, count, LANES):
        _copy((distinct, done, out, done), ())
    return int(count)


@inner_kernel
def _list_path(steps: Table, x: int, y: int, with_top: bool, words: Ints) -> int:
    """From x up and then down to y. With the top, a word's direction is that of the next step."""
    if min(x, y) <= _AFTER_END:
        return 0
    top, size = _common_ancestor(steps, x, y), 0
    while x != top:
        words[0, size], words[1, size] = x, _UP
        x, size = steps[x, HEAD], size + 1
    if with_top:
        words[0, size], words[1, size] = top, _DOWN
        size += 1
    size += steps[y, DEPTH] - steps[top, DEPTH]
    place = size
    while y != top:
        place -= 1
        words[0, place], words[1, place] = y, _DOWN
        y = steps[y, HEAD]
    if with_top:
        words[1, size - 1] = _STAY
    return int(size)


@inner_kernel
def _list_words(listing: int, steps: Table, ends: Table, words: Ints) -> int:
    """Those of a path, or some of a word's children."""
    x = ends[0]
    if listing < _CHILDREN:
        return _list_path(steps, x, ends[1], listing == _PATH, words)
    size, first = 0, steps[x, FIRST_CHILD]
    child = first
    while child != _NOWHERE:
        following = steps[child, RIGHT_SIBLING]
        outermost = child == first if child < x else following == _NOWHERE
        if listing == _CHILDREN or not outermost:
            words[0, size] = child
            size += 1
        child = following
    return size


@inner_kernel
def list_values(
    index: int, atom: Table, tokens: Tokens, k: int, scratch: Scratch, out: Hashes
) -> int:
    """Write out an atom's values for a row in order, without repeats if its kind drops them."""
    kind, values, words, ends = atom[_KIND], tokens.values, scratch.words, scratch.ends[index, :, k]
    if kind == _MORPH_ITEM:
        first = tokens.item_bounds[np.uint32(ends[0])]
        size = tokens.item_bounds[np.uint32(ends[0] + 1)] - first
        for done in range(0, size, LANES):
            _copy((tokens.items, first + done, out, done), ())
        return int(size)
    if atom[_LISTING] < _PATH:
        return _distinct_in_span(values[np.uint32(atom[_COLUMN])], ends, scratch.memos[index], out)
    length = _list_words(atom[_LISTING], tokens.steps, ends, words)
    return _list_in_tree(atom, values, words, length, out)


@inner_kernel
def _list_in_tree(atom: Table, values: Hashes, words: Ints, length: int, out: Hashes) -> int:
    kind, size = atom[_KIND], 0
    if kind == _PATH_GRAMS:
        for width in range(1, 4):
            for first in range(length - width + 1):
                for pattern in range(1 << width):
                    value = np.uint32(8 * width + pattern)
                    for k in range(width):
                        column = atom[_TAG_COLUMN if pattern >> k & 1 else _COLUMN]
                        value = mix(value, values[column, words[0, first + k]])
                    out[size] = value
                    size += 1
        return size
    if kind in (_CONTINUITY, _PATH_LENGTH):
        return length
    column = atom[_COLUMN]
    for k in range(length):
        out[k] = values[column, words[0, k]]
    if atom[_DIRECTED]:
        for k in range(length):
            out[k] = mix(out[k], np.uint32(words[1, k]))
    if kind in (_SEQ, _COUNT, _REPEATS):
        return length
    for k in range(length):
        value, seen = out[k], False
        for earlier in range(max(size - 1, 0) if kind == _COLLAPSED else 0, size):
            seen |= out[earlier] == value
        out[size] = value
        size += not seen
    return size


@inner_kernel
def _bin(number: np.int32, thresholds: tuple[int, ...]) -> np.int32:
    reached = np.int32(0)
    for threshold in thresholds:
        reached = np.int32(reached + (number >= np.int32(threshold)))
    return reached


@inner_kernel
def _kinship(steps: Table, p: int, a: int) -> int:
    top = _common_ancestor(steps, p, a)
    rise, fall = steps[p, DEPTH] - steps[top, DEPTH], steps[a, DEPTH] - steps[top, DEPTH]
    if rise == 0 or fall == 0:  # self, then parent and ancestor, child and descendant
        return int(min(fall, 2) + 3 * min(rise, 2))
    return 7 if rise == fall == 1 else 8


@inner_kernel
def _read_standalone(kind: int, steps: Table, block: Hashes, out: Hashes) -> None:
    p, a, root, last = block[P], block[A], block[ITS_ROOT], block[ITS_LAST]
    if kind == _KINSHIP:
        for k in range(len(out)):
            out[k] = 1 + _kinship(steps, p[k], a[k])
    elif kind < _SIDE:
        for k in range(len(out)):
            out[k] = 1 + (0 if kind == _BIAS else _bin(np.int32(last[k] - root[k]), BINS))
    else:
        for k in range(len(out)):
            side = np.int32(0 if p[k] == a[k] else 1 if p[k] < a[k] else 2)
            code = distance = np.int32(max(p[k], a[k]) - min(p[k], a[k]))
            if kind == _SIDE:
                code = side
            elif kind == _OFFSET:
                code = np.int32(3 * _bin(distance, OFFSET_BINS) + side)
            elif kind == _BINNED_DISTANCE:
                code = _bin(distance, BINS)
            out[k] = 1 + (1 << 20 if p[k] == root[k] else code)  # the root is on no side


@inner_kernel
def _list_value(kind: int, listed: Hashes, size: int, words: Ints) -> np.uint32:
    """The one value of an atom that reads a list of words."""
    count = 0
    value = np.uint32(size + 1)
    if kind in (_SEQ, _COLLAPSED):
        for k in range(size):
            value = mix(value, listed[k])
        return value
    if kind == _SET:  # a sum ignores order
        for k in range(size):
            value = np.uint32(value + finish(listed[k]))
        return value
    if kind == _PATH_LENGTH:
        return np.uint32(1 + _bin(np.int32(size), BINS))
    if kind == _CONTINUITY:
        for k in range(1, size):
            count += abs(words[0, k] - words[0, k - 1]) != 1
        return np.uint32(1 + count)
    for k in range(0 if kind == _COUNT else 1, size):
        count += listed[k] == (YES if kind == _COUNT else listed[0])
    return np.uint32(1 + min(count, HIGHEST_COUNT))


@inner_kernel
def enter_pair(block: Hashes, k: int | np.uint64, steps: Table, p: int, a: int) -> None:
    token = np.uint64(a)
    block[P, k], block[A, k] = p, a
    block[ITS_ROOT, k], block[ITS_LAST, k] = steps[token, ROOT], steps[token, LAST]


@kernel
def reading(atom: Table, steps: Table, p: int, a: int) -> tuple[Ints, Any]:
    """What an atom reads, as [(token, direction), word]; or a standalone one's value."""
    kind, words = atom[_KIND], np.zeros((2, len(steps)), np.int64)
    block, ends = np.zeros((SALT, 1), np.uint32), np.zeros((3, 1), np.int32)
    enter_pair(block, 0, steps, p, a)
    if _WORD < kind <= _KINSHIP:
        value = np.zeros(1, np.uint32)
        _read_standalone(kind, steps, block, value)
        return words[:, :0], np.int64(value[0]) - 1
    _place(atom, steps, block, 1, ends)
    if kind in (_WORD, _MORPH_ITEM) or atom[_LISTING] < _PATH:
        size = 1 if kind in (_WORD, _MORPH_ITEM) else ends[2, 0]
        words[0, :size] = ends[0, 0] + ends[1, 0] * np.arange(size)
        return words[:, :size], 0
    return words[:, : _list_words(atom[_LISTING], steps, ends[:, 0], words)], 0


@inner_kernel
def read_atom(index: int, atom: Table, tokens: Tokens, scratch: Scratch, size: int) -> None:
    """An atom's values throughout the block, so that its kind is looked at once."""
    kind, ends, out = atom[_KIND], scratch.ends[index], scratch.atom[index, :size]
    if _WORD < kind <= _KINSHIP:
        _read_standalone(kind, tokens.steps, scratch.block, out)
        return
    _place(atom, tokens.steps, scratch.block, size, ends)
    column, is_span = tokens.values[atom[_COLUMN]], atom[_LISTING] < _PATH
    if kind == _WORD:
        for k in range(size):
            out[k] = column[np.uint32(ends[0, k])]
    elif is_span and kind in (_COUNT, _REPEATS):
        _count_in_spans(kind, column, ends, out)
    elif is_span and kind in (_SEQ, _COLLAPSED):
        _hash_spans(kind, column, ends, scratch.memos[index], out)
    elif kind not in (_MORPH_ITEM, _PATH_GRAMS, _EACH):  # those wait for their row's turn
        for k in range(size):
            length = list_values(index, atom, tokens, k, scratch, scratch.lists[0])
            out[k] = _list_value(kind, scratch.lists[0], length, scratch.words)
