"""Kernels that read the value of an atom, such as `pos(head(a))`, for a block of word pairs.

Stored weights depend on every value made here.
"""

from typing import Any

import numpy as np

from whodid.core.arrays import Hashes, Ints
from whodid.learn.features.codes import (
    BETWEEN,
    BIAS,
    BINNED_DISTANCE,
    BINS,
    CHILDREN,
    COLLAPSED,
    COLUMN,
    CONTINUITY,
    COUNT,
    DIRECTED,
    EACH,
    FROM,
    HIGHEST_COUNT,
    KIND,
    KINSHIP,
    LCA,
    LISTING,
    MORPH_ITEM,
    OFFSET,
    OFFSET_BINS,
    PATH,
    PATH_GRAMS,
    PATH_LENGTH,
    REPEATS,
    SEQ,
    SET,
    SIDE,
    TAG_COLUMN,
    TO,
    WORD,
)
from whodid.learn.features.murmur import LANES, finish, mix
from whodid.learn.features.positions import AFTER_END, BEFORE_START, NOWHERE
from whodid.learn.features.spans import copy_lanes, count_in_spans, distinct_in_span, hash_spans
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

_UP, _DOWN, _STAY = 1, 2, 3
GRAMS_PER_WORD = 2 + 4 + 8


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
    if anchor == LCA:
        for k in range(len(out)):
            out[k] = _common_ancestor(steps, block[P, k], block[A, k])
    else:
        tokens = block[ITS_ROOT if anchor > LCA else anchor]
        for k in range(len(out)):
            out[k] = tokens[k]
    while atom[field + 1] >= 0:
        field += 1
        step = np.uint32(atom[field])
        for k in range(len(out)):
            out[k] = steps[np.uint32(out[k]), step]


@inner_kernel
def _place(atom: Table, steps: Table, block: Hashes, size: int, ends: Table) -> None:
    """Write an atom's two tokens for each row into `ends`.

    For a span, write its first word, the step to the next word, and its length.
    """
    starts, stops, lengths = ends[0, :size], ends[1, :size], ends[2, :size]
    _locate(atom, FROM, steps, block, starts)
    if atom[KIND] in (WORD, MORPH_ITEM):
        return
    _locate(atom, TO, steps, block, stops)
    trim, roots, lasts = np.int32(atom[LISTING] == BETWEEN), block[ITS_ROOT], block[ITS_LAST]
    for k in range(size if atom[LISTING] < PATH else 0):
        x, y, root, last = starts[k], stops[k], np.int32(roots[k]), np.int32(lasts[k])
        is_span = (max(x, y) > AFTER_END) & (min(x, y) != NOWHERE)  # one end may be off the edge
        x = root if x == BEFORE_START else np.int32(last + 1) if x == AFTER_END else x
        y = root if y == BEFORE_START else np.int32(last + 1) if y == AFTER_END else y
        low = max(np.int32(min(x, y) + trim), np.int32(root + 1))
        high = min(np.int32(max(x, y) - trim), last)
        starts[k], stops[k] = (low, 1) if x <= y else (high, -1)
        lengths[k] = np.int32(high - low + 1) if is_span & (low <= high) else np.int32(0)


@inner_kernel
def _list_path(steps: Table, x: int, y: int, with_top: bool, words: Ints) -> int:
    """List the words on the path from x up and then down to y, and return how many there are.

    With `with_top`, the common ancestor is listed too, and a word's direction is that of the next
    step.
    """
    if min(x, y) <= AFTER_END:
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
    """List the words of a path or some of a word's children, and return how many there are."""
    x = ends[0]
    if listing < CHILDREN:
        return _list_path(steps, x, ends[1], listing == PATH, words)
    size, first = 0, steps[x, FIRST_CHILD]
    child = first
    while child != NOWHERE:
        following = steps[child, RIGHT_SIBLING]
        outermost = child == first if child < x else following == NOWHERE
        if listing == CHILDREN or not outermost:
            words[0, size] = child
            size += 1
        child = following
    return size


@inner_kernel
def list_values(
    index: int, atom: Table, tokens: Tokens, k: int, scratch: Scratch, out: Hashes
) -> int:
    """Write out an atom's values for a row in order, without repeats if its kind drops them."""
    kind, values, words, ends = atom[KIND], tokens.values, scratch.words, scratch.ends[index, :, k]
    if kind == MORPH_ITEM:
        first = tokens.item_bounds[np.uint32(ends[0])]
        size = tokens.item_bounds[np.uint32(ends[0] + 1)] - first
        for done in range(0, size, LANES):
            copy_lanes((tokens.items, first + done, out, done), ())
        return int(size)
    if atom[LISTING] < PATH:
        return distinct_in_span(values[np.uint32(atom[COLUMN])], ends, scratch.memos[index], out)
    length = _list_words(atom[LISTING], tokens.steps, ends, words)
    return _list_in_tree(atom, values, words, length, out)


@inner_kernel
def _list_in_tree(atom: Table, values: Hashes, words: Ints, length: int, out: Hashes) -> int:
    kind, size = atom[KIND], 0
    if kind == PATH_GRAMS:
        for width in range(1, 4):
            for first in range(length - width + 1):
                for pattern in range(1 << width):
                    value = np.uint32(8 * width + pattern)
                    for k in range(width):
                        column = atom[TAG_COLUMN if pattern >> k & 1 else COLUMN]
                        value = mix(value, values[column, words[0, first + k]])
                    out[size] = value
                    size += 1
        return size
    if kind in (CONTINUITY, PATH_LENGTH):
        return length
    column = atom[COLUMN]
    for k in range(length):
        out[k] = values[column, words[0, k]]
    if atom[DIRECTED]:
        for k in range(length):
            out[k] = mix(out[k], np.uint32(words[1, k]))
    if kind in (SEQ, COUNT, REPEATS):
        return length
    for k in range(length):
        value, seen = out[k], False
        for earlier in range(max(size - 1, 0) if kind == COLLAPSED else 0, size):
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
    if kind == KINSHIP:
        for k in range(len(out)):
            out[k] = 1 + _kinship(steps, p[k], a[k])
    elif kind < SIDE:
        for k in range(len(out)):
            out[k] = 1 + (0 if kind == BIAS else _bin(np.int32(last[k] - root[k]), BINS))
    else:
        for k in range(len(out)):
            side = np.int32(0 if p[k] == a[k] else 1 if p[k] < a[k] else 2)
            code = distance = np.int32(max(p[k], a[k]) - min(p[k], a[k]))
            if kind == SIDE:
                code = side
            elif kind == OFFSET:
                code = np.int32(3 * _bin(distance, OFFSET_BINS) + side)
            elif kind == BINNED_DISTANCE:
                code = _bin(distance, BINS)
            out[k] = 1 + (1 << 20 if p[k] == root[k] else code)  # the root is on no side


@inner_kernel
def _list_value(kind: int, listed: Hashes, size: int, words: Ints) -> np.uint32:
    """Return the single value of an atom that reads a list of words."""
    count = 0
    value = np.uint32(size + 1)
    if kind in (SEQ, COLLAPSED):
        for k in range(size):
            value = mix(value, listed[k])
        return value
    if kind == SET:  # a sum ignores order
        for k in range(size):
            value = np.uint32(value + finish(listed[k]))
        return value
    if kind == PATH_LENGTH:
        return np.uint32(1 + _bin(np.int32(size), BINS))
    if kind == CONTINUITY:
        for k in range(1, size):
            count += abs(words[0, k] - words[0, k - 1]) != 1
        return np.uint32(1 + count)
    for k in range(0 if kind == COUNT else 1, size):
        count += listed[k] == (YES if kind == COUNT else listed[0])
    return np.uint32(1 + min(count, HIGHEST_COUNT))


@inner_kernel
def enter_pair(block: Hashes, k: int | np.uint64, steps: Table, p: int, a: int) -> None:
    """Write a pair's two tokens and its sentence's bounds into column k of the block."""
    token = np.uint64(a)
    block[P, k], block[A, k] = p, a
    block[ITS_ROOT, k], block[ITS_LAST, k] = steps[token, ROOT], steps[token, LAST]


@kernel
def reading(atom: Table, steps: Table, p: int, a: int) -> tuple[Ints, Any]:
    """Return the words that an atom reads, as [(token, direction), word], and a value.

    A standalone atom reads no words, and only such an atom has the value.
    """
    kind, words = atom[KIND], np.zeros((2, len(steps)), np.int64)
    block, ends = np.zeros((SALT, 1), np.uint32), np.zeros((3, 1), np.int32)
    enter_pair(block, 0, steps, p, a)
    if WORD < kind <= KINSHIP:
        value = np.zeros(1, np.uint32)
        _read_standalone(kind, steps, block, value)
        return words[:, :0], np.int64(value[0]) - 1
    _place(atom, steps, block, 1, ends)
    if kind in (WORD, MORPH_ITEM) or atom[LISTING] < PATH:
        size = 1 if kind in (WORD, MORPH_ITEM) else ends[2, 0]
        words[0, :size] = ends[0, 0] + ends[1, 0] * np.arange(size)
        return words[:, :size], 0
    return words[:, : _list_words(atom[LISTING], steps, ends[:, 0], words)], 0


@inner_kernel
def read_atom(index: int, atom: Table, tokens: Tokens, scratch: Scratch, size: int) -> None:
    """Compute an atom's value for each row of the block, so that its kind is tested only once."""
    kind, ends, out = atom[KIND], scratch.ends[index], scratch.atom[index, :size]
    if WORD < kind <= KINSHIP:
        _read_standalone(kind, tokens.steps, scratch.block, out)
        return
    _place(atom, tokens.steps, scratch.block, size, ends)
    column, is_span = tokens.values[atom[COLUMN]], atom[LISTING] < PATH
    if kind == WORD:
        for k in range(size):
            out[k] = column[np.uint32(ends[0, k])]
    elif is_span and kind in (COUNT, REPEATS):
        count_in_spans(kind, column, ends, out)
    elif is_span and kind in (SEQ, COLLAPSED):
        hash_spans(kind, column, ends, scratch.memos[index], out)
    # Atoms with many values are read later, row by row.
    elif kind not in (MORPH_ITEM, PATH_GRAMS, EACH):
        for k in range(size):
            length = list_values(index, atom, tokens, k, scratch, scratch.lists[0])
            out[k] = _list_value(kind, scratch.lists[0], length, scratch.words)
